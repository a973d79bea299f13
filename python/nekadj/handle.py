"""A nekadj_case of the C library: its life, its callbacks, and its failures as exceptions."""
import atexit
import logging
import sys
import threading
import time
import warnings
from functools import cache
from typing import Any, Callable, Optional

from .arrays import Array
from .errors import InputError, RunError, RunWarning
from .library import decode, load_library, unpack
from .ranks import Ranks

LOGGER = logging.getLogger("nekadj")
QUIET_SECONDS = 2.0
"""A call shows no progress until it has lasted so long."""

ONE_THREAD = threading.RLock()
OPEN: list["Handle"] = []
"""In the order of opening, which is the same on every rank."""


@cache
def start() -> None:
    _, library = load_library()
    if library.nekadj_start_mpi():
        atexit.register(library.nekadj_stop_mpi)
    atexit.register(close_all)


def close_all() -> None:
    # A daemon thread may be in the midst of a call.
    if ONE_THREAD.acquire(blocking=False):
        for handle in list(OPEN):
            handle.close()


class Handle:
    def __init__(self, comm: Any, progress: bool) -> None:
        self.ffi, self.library = ffi, library = load_library()
        self.ranks = Ranks(comm)
        self.progress = progress
        self.depth = 0
        self.started = 0.0
        self.warnings: list[str] = []
        self.failure: Optional[BaseException] = None
        self.callbacks = [self.callback("void(void *, bool, const char *)", self.take_line, None),
                          self.callback("bool(void *)", self.should_stop, True)]
        with ONE_THREAD:
            start()
            self.case = library.nekadj_create_from_handle(
                ffi.NULL if comm is None else ffi.new("MPI_Fint *", comm.py2f()))
        if self.ranks.rank == 0:
            library.nekadj_set_log(self.case, self.callbacks[0], ffi.NULL)
        library.nekadj_set_stop(self.case, self.callbacks[1], ffi.NULL)
        OPEN.append(self)

    def callback(self, signature: str, function: Callable[..., Any], on_failure: Any) -> Any:
        """An exception cannot pass through C, so it is kept until the call has stopped. Python
        raises KeyboardInterrupt in the first callback after a Ctrl-C."""
        def keep(_kind: object, failure: BaseException, trace: Any) -> None:
            self.failure = self.failure or failure.with_traceback(trace)
        return self.ffi.callback(signature, function, error=on_failure, onerror=keep)

    def should_stop(self, _context: Any) -> bool:
        return self.failure is not None

    def take_line(self, _context: Any, warning: bool, text: Any) -> None:
        line = decode(text)
        if warning:
            self.warnings.append(line)
            return
        LOGGER.info("%s", line)
        if self.progress and time.monotonic() - self.started >= QUIET_SECONDS:
            print(line, file=sys.stderr, flush=True)

    def check_open(self) -> None:
        if not self.case:
            raise InputError("the case is closed")

    def call(self, name: str, *arguments: Any) -> None:
        """Of nekadj_NAME, with the case as its first argument."""
        with ONE_THREAD:
            self.check_open()
            outermost = self.depth == 0
            if outermost:
                self.started, self.failure, self.warnings = time.monotonic(), None, []
            self.depth += 1
            try:
                status = getattr(self.library, "nekadj_" + name)(self.case, *arguments)
            finally:
                self.depth -= 1
            message = decode(self.library.nekadj_message(self.case)) if status else ""
            if outermost:
                self.conclude()
        if status:
            raise (InputError if status == self.library.NEKADJ_ERROR_INPUT else RunError)(message)

    def conclude(self) -> None:
        failure, self.failure = self.failure, None
        try:
            for line in self.warnings:
                warnings.warn(line, RunWarning, stacklevel=6)
        except RunWarning as warning:  # a filter has made it an error, on the one rank that warns
            failure = failure or warning
        self.ranks.exchange("the end of a call", failure)

    def ask(self, name: str, *arguments: Any) -> dict[str, Array]:
        """The same for a function whose last argument takes a result."""
        result = self.ffi.new("nekadj_result **")
        try:
            self.call(name, *arguments, result)
            return unpack(result[0])
        finally:
            self.library.nekadj_free(result)

    def close(self) -> None:
        with ONE_THREAD:
            if self.depth:
                raise InputError("a callback cannot close the case that has called it")
            if self not in OPEN:
                return
            OPEN.remove(self)
            self.library.nekadj_destroy(self.ffi.new("nekadj_case **", self.case))
            self.case, self.callbacks = self.ffi.NULL, []
            self.ranks.close()
