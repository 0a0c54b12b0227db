"""Runs a command, and prints its seconds, CPU seconds and peak gigabytes.

Linux counts a parent's peak memory as its child's too, so the parent must be a process as small as this one.
"""

import resource
import subprocess
import sys
import time

if __name__ == "__main__":
    start = time.perf_counter()
    code = subprocess.call(sys.argv[1:], stdout=sys.stderr)
    seconds, usage = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    print(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e9)
    sys.exit(code)
