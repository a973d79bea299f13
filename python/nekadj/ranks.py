"""Keeps the ranks of a case in step, so that what goes wrong on one is raised on all."""
from typing import Any, Callable, Optional, TypeVar

from .errors import Error, InputError, RunError

Value = TypeVar("Value")

LEAVING = "the end of the callback"


def echo(failure: BaseException, rank: int) -> BaseException:
    """What the other ranks raise for one's exception."""
    if isinstance(failure, KeyboardInterrupt):
        return KeyboardInterrupt()
    if isinstance(failure, Error):
        return (InputError if isinstance(failure, InputError) else RunError)(
            f"on rank {rank}: {failure}")
    return RunError(f"on rank {rank}: {type(failure).__name__}: {failure}")


class Ranks:
    """An mpi4py communicator's, or with None this process alone. All its methods are collective."""

    def __init__(self, comm: Any) -> None:
        if comm is not None and not (hasattr(comm, "py2f") and hasattr(comm, "Dup") and comm):
            raise InputError(f"comm must be a communicator of mpi4py, and is {comm!r}")
        self.comm = comm.Dup() if comm is not None and comm.size > 1 else None
        self.rank: int = self.comm.rank if self.comm else 0

    def close(self) -> None:
        if self.comm:
            from mpi4py import MPI
            if not MPI.Is_finalized():  # a case may stay open until the program exits
                self.comm.Free()
            self.comm = None

    def exchange(self, place: object, failure: Optional[BaseException] = None,
                 value: Any = None) -> list[Any]:
        """Returns every rank's value, if all have come to the same place and none has failed."""
        if not self.comm:
            reports = [(place, None, value)]
        else:
            reports = self.comm.allgather((place, failure and echo(failure, self.rank), value))
        for cause in (failure, *(report[1] for report in reports)):
            if cause:
                raise cause
        for rank, (other, _, _) in enumerate(reports):
            if other != reports[0][0]:
                raise InputError("every rank must make the same call, but rank 0 is at "
                                 f"{reports[0][0]} and rank {rank} at {other}")
        return [report[2] for report in reports]

    def prepare(self, place: str, work: Callable[[], tuple[Value, str]]) -> Value:
        """Does a call's local work. That returns its outcome, and words for the arguments that must
        be the same on every rank."""
        try:
            outcome, arguments = work()
        except Exception as failure:
            self.exchange(place, failure)
            raise
        self.exchange(f"{place}({arguments})")
        return outcome

    def leave_callback(self, failure: Optional[BaseException]) -> None:
        """Waits for all to leave it, and fails the calls that any still make from inside."""
        report = (LEAVING, failure and echo(failure, self.rank), None)
        while self.comm and any(place != LEAVING for place, _, _ in self.comm.allgather(report)):
            pass
