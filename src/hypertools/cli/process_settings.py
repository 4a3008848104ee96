"""Settings of the whole process that make a command faster. The library never applies them."""

import gc
import os

_M_TRIM_THRESHOLD, _M_TOP_PAD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -2, -3, -8


def tune_process() -> None:
    # Work is spread over processes. Threads inside them would only compete, and vary the sums.
    for name in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"):
        os.environ.setdefault(name, "1")
    # With one allocator, Arrow and numpy reuse what the other has freed.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    # Imports and parsed pages make many objects and few cycles.
    gc.set_threshold(250_000, 5, 5)
    # A worker that looked for cycles among the objects it inherits would copy them all.
    os.register_at_fork(before=gc.freeze)

    import ctypes

    import numpy.ma  # noqa: F401 (Arrow would load it later, in every worker)

    # glibc would hand each large temporary array back to the system, and fault it in again.
    # The padding is address space only, until it is used.
    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
        mallopt(_M_MMAP_THRESHOLD, 32 << 20)
        mallopt(_M_TRIM_THRESHOLD, 1 << 30)
        mallopt(_M_TOP_PAD, 256 << 20)
        mallopt(_M_ARENA_MAX, 1)  # or each thread would keep what it has freed
