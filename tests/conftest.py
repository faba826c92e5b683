import os
import shutil

import pytest

# Set before NumPy loads. The matrices are small, and each test worker already has a core:
# more threads only wait for each other.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("OMP_NUM_THREADS", "1")


@pytest.fixture
def needs():
    """Finds a program on PATH. Without it a test is skipped, except in CI, where it fails."""

    def found(program):
        path = shutil.which(program)
        if path is None:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {program} on PATH")
        return path

    return found
