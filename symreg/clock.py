"""The clock that deadlines are set on."""

import time

# The thread's own processor time, so that a busy machine changes no verdict.
now = time.thread_time
