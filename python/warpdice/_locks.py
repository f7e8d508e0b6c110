"""A lock that never hangs a forked child."""

import os
import threading
import weakref

from ._core import Error


class ForkSafeLock:
    """A re-entrant lock. If another thread holds it during a fork, the child's copy of the guarded
    object is half changed and nobody will finish it, so the child gets an error."""

    def __init__(self, guarded: str) -> None:
        self._guarded = guarded
        self._lock = threading.RLock()
        self._is_orphaned = False
        _all_locks.add(self)

    def __enter__(self) -> None:
        if self._is_orphaned:
            raise Error(
                f"another thread was using this {self._guarded} when the process was forked, so "
                "the child cannot use it; fork between its calls, or use the start method 'spawn'"
            )
        self._lock.acquire()

    def __exit__(self, *_: object) -> None:
        self._lock.release()

    def check_after_fork(self) -> None:
        if self._lock.acquire(blocking=False):
            self._lock.release()
        else:
            self._is_orphaned = True


_all_locks: weakref.WeakSet[ForkSafeLock] = weakref.WeakSet()


def _check_all_locks() -> None:
    for lock in _all_locks:
        lock.check_after_fork()


os.register_at_fork(after_in_child=_check_all_locks)
