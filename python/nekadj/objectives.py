"""Objectives of the caller's own, which stand in place of a case's."""
from dataclasses import dataclass
from typing import Any, Callable, Iterable, Optional, Sequence, Union

import numpy as np

from .arrays import Array, Named, as_doubles
from .errors import InputError
from .handle import Handle
from .library import view


@dataclass(frozen=True)
class AtEnd:
    """A function of the last state.

    `function(velocity)` returns J and its L2 gradient g: for a small change d of the velocity, J
    changes by `sum(mass[:, None] * g * d)`. With several `fields`, such as `("velocity",
    "temperature")`, it takes each and returns J and then a gradient for each. None is a gradient of
    zero. On several ranks each gets its own rows, and all return the whole J.
    """
    function: Callable[..., Any]
    fields: Sequence[str] = ("velocity",)


@dataclass(frozen=True)
class OverSteps:
    """The sum of a function over the states of a run, with no factor dt.

    `function(step, time, velocity)` returns what that of `AtEnd` does. It is called once for each
    of the `steps`, where 0 is the initial state; by default for 1 to the last. A gradient calls it
    on the way back, last step first.
    """
    function: Callable[..., Any]
    steps: Optional[Iterable[int]] = None
    fields: Sequence[str] = ("velocity",)

    def __post_init__(self) -> None:
        if isinstance(self.steps, Iterable):  # an iterator would serve only one call
            object.__setattr__(self, "steps", tuple(self.steps))


Objective = Union[AtEnd, OverSteps, Callable[[Array], Any]]


class Bridge:
    """An objective as the C library takes it, for one call."""

    def __init__(self, objective: Objective, handle: Handle, fields: Sequence[str],
                 rows: int) -> None:
        """`fields` are the case's, in its order."""
        self.objective = (objective if isinstance(objective, (AtEnd, OverSteps))
                          else AtEnd(objective))
        if not callable(self.objective.function):
            raise InputError("the objective must be a function, an AtEnd or an OverSteps, and is "
                             f"{self.objective.function!r}")
        self.handle = handle
        self.shape = (rows, len(fields) + 2)
        known: Named[Any] = Named({name: index + 2 if index else slice(3)
                                   for index, name in enumerate(fields)})
        wanted = self.objective.fields
        wanted = [wanted] if isinstance(wanted, str) else wanted
        try:
            self.columns = [known[name] for name in wanted]
        except KeyError as error:
            raise InputError(f"the objective's field {error.args[0]}") from None
        self.steps = self.take_steps()

    def take_steps(self) -> Optional[list[int]]:
        if not isinstance(self.objective, OverSteps) or self.objective.steps is None:
            return None
        steps = np.asarray(self.objective.steps)
        if steps.ndim != 1 or (steps.size and steps.dtype.kind not in "iu"):
            raise InputError("the objective's steps must be a list of whole numbers")
        return [int(step) for step in steps]

    def __str__(self) -> str:
        return f"{type(self.objective).__name__}{self.steps or ''}"

    def pack(self, keep: list[Any]) -> Any:
        """Returns a nekadj_objective, which points at what it adds to `keep`."""
        ffi = self.handle.ffi
        keep += [self.handle.callback("int(void *, int64_t, double, const double *, double *, "
                                      "double *)", self.evaluate, 1),
                 ffi.NULL if self.steps is None else ffi.new("int64_t[]", [*self.steps, 0])]
        return ffi.new("nekadj_objective *", {
            "function": keep[-2], "summed": isinstance(self.objective, OverSteps),
            "step_count": len(self.steps or ()), "steps": keep[-1]})

    def evaluate(self, _context: Any, step: int, time: float, fields: Any, value: Any,
                 gradient: Any) -> int:
        try:
            table = view(fields, self.shape)
            arguments = [table[:, columns].copy() for columns in self.columns]
            instant = (step, time) if isinstance(self.objective, OverSteps) else ()
            answer = self.objective.function(*instant, *arguments)
            value[0] = self.take_answer(answer, arguments,
                                        view(gradient, self.shape) if gradient else None)
        except BaseException as failure:
            self.handle.ranks.leave_callback(failure)
            raise
        self.handle.ranks.leave_callback(None)
        return 0

    def take_answer(self, answer: Any, arguments: list[Array], table: Optional[Array]) -> float:
        if not isinstance(answer, (tuple, list)) or len(answer) != 1 + len(arguments):
            raise InputError("the objective must return its value and "
                             + ("its gradient" if len(arguments) == 1
                                else f"{len(arguments)} gradients"))
        value = as_doubles("the objective's value", answer[0])
        if value.ndim:
            raise InputError(f"the objective's value must be a number, not of shape {value.shape}")
        for columns, argument, given in zip(self.columns, arguments, answer[1:]):
            if given is None:
                continue
            gradient = as_doubles("the objective's gradient", given)
            if gradient.shape != argument.shape:
                raise InputError(f"the objective's gradient must have the shape {argument.shape} "
                                 f"of its field, and has {gradient.shape}")
            if table is not None:
                table[:, columns] += gradient
        return float(value)
