import os

# Set before NumPy loads. The matrices are small, and each test worker already has a core:
# more threads only wait for each other.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("OMP_NUM_THREADS", "1")
