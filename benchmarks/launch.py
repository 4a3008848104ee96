"""Runs a command, then prints its wall and CPU seconds and peak megabytes on standard error."""

import os
import sys
import time

start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)
megabytes = usage.ru_maxrss / (1 << 20 if sys.platform == "darwin" else 1 << 10)
print(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, megabytes, file=sys.stderr)
sys.exit(os.waitstatus_to_exitcode(status))
