"""A service that logs, on SIGUSR1, how many bytes its objects hold. Resident size is too coarse for that."""

import gc
import signal
import sys
import tracemalloc

from hoopcast_cli.commands.serve import serve


def report(*_):
    gc.collect()
    print("held", tracemalloc.get_traced_memory()[0], file=sys.stderr, flush=True)
    tracemalloc.start()  # so the next report counts what was allocated since the first, and kept


signal.signal(signal.SIGUSR1, report)
serve(sys.argv[1])
