"""A case's objective as a function of one vector, for SciPy's optimizers and others like them."""
from typing import Any, Mapping, Optional, Union

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Array, Named, as_doubles
from .case import Case
from .errors import InputError
from .objectives import Objective
from .results import Gradient, Steady


def with_shape(shape: tuple[int, ...], name: str, values: object) -> Array:
    array = as_doubles(name, values)
    if array.shape != shape:
        raise InputError(f"'{name}' must have the shape {shape}, not {array.shape}")
    return array


class Part:
    """The coordinates of a number or a signal. A signal's weights are the trapezoidal rule's."""

    def __init__(self, case: Case, name: str, origin: Any) -> None:
        self.origin = origin
        self.roots = np.ones(np.shape(origin))
        if np.ndim(origin):
            self.roots *= np.sqrt(np.diff(case.knots[name][:2]))
            self.roots[[0, -1]] /= np.sqrt(2)
        self.size = self.roots.size

    def change(self, coordinates: Array) -> Any:
        return coordinates.reshape(self.roots.shape) / self.roots

    def coordinates(self, change: Any) -> Array:
        return np.ravel(change * self.roots)

    def slopes(self, gradient: Any) -> Array:
        return np.ravel(gradient / self.roots)


class FieldPart:
    """Those of a field: its values at all ranks' points, times the roots of their weights. Points
    with no weight have none, nor has z in 2D."""

    def __init__(self, case: Case, name: str, origin: Array) -> None:
        self.case, self.name, self.origin = case, name, origin
        weights = case.gather(case.weights(name))
        if origin.ndim > 1:
            weights = np.outer(weights, np.arange(3) < case.dimension)
        self.kept = weights > 0
        self.roots = np.sqrt(weights[self.kept])
        self.size = self.roots.size

    def change(self, coordinates: Array) -> Array:
        whole = np.zeros(self.kept.shape)
        whole[self.kept] = coordinates / self.roots
        return self.case.project(self.case.scatter(whole), self.name)

    def coordinates(self, change: Array) -> Array:
        projected = self.case.gather(self.case.project(change, self.name))
        return np.asarray(self.roots * projected[self.kept])

    slopes = coordinates


class ReducedFunctional:
    """The objective and its gradient by some controls, in the form that SciPy takes:

        function = nekadj.ReducedFunctional(case, "initial")
        best = scipy.optimize.minimize(function, function.start, jac=True, method="L-BFGS-B")
        initial = function.controls(best.x)["initial"]

    The vector is a change of the controls, by default of those that [ADJOINT] lists. Its Euclidean
    product is their L2 one, so an optimizer's steps do not depend on the mesh, and `x @ x` is the
    squared norm of the change. A field's change is projected, as `Case.project` does.

    `at` gives controls other values than the case's: to start from, or to hold throughout. With
    `maximize`, the sign of the objective is turned. On several ranks each has the whole vector, and
    runs the same optimizer. With `steady`, each evaluation finds the steady flow.
    """

    def __init__(self, case: Case, *controls: str, objective: Optional[Objective] = None,
                 at: Optional[Mapping[str, ArrayLike]] = None, maximize: bool = False,
                 steady: bool = False) -> None:
        self.case, self.objective, self.sign = case, objective, -1 if maximize else 1
        self.steady = steady
        given = {name.lower(): (name, value) for name, value in (at or {}).items()}
        self.parts: Named[Any] = Named()
        for name in controls or case.controls:
            if not isinstance(name, str):
                raise InputError(f"each control is an argument of its own, a name, not {name!r}")
            if name in self.parts:
                raise InputError(f"'{name}' is given twice")
            own = case.value(name)
            origin = with_shape(np.shape(own), name, given.pop(name.lower(), (name, own))[1])
            is_field = np.ndim(own) > 0 and name not in case.knots
            self.parts[name] = (FieldPart if is_field else Part)(case, name, origin)
        self.held = dict(given.values())
        self.ends = np.cumsum([part.size for part in self.parts.values()])
        self.latest: Union[Gradient, Steady, None] = None
        """The result of the last evaluation."""

    @property
    def start(self) -> Array:
        """The vector of no change."""
        return np.zeros(self.ends[-1])

    def controls(self, vector: ArrayLike) -> dict[str, Any]:
        """Returns the keywords that a vector stands for."""
        array = as_doubles("vector", vector)
        if array.shape != (self.ends[-1],):
            raise InputError(f"the vector must have {self.ends[-1]} entries, and has the shape "
                             f"{array.shape}")
        return {**self.held, **{name: part.origin + part.change(piece) for (name, part), piece
                                in zip(self.parts.items(), np.split(array, self.ends[:-1]))}}

    def vector(self, **controls: ArrayLike) -> Array:
        """Returns the vector of some controls' values, as for bounds. The others do not change.
        One number serves all knots of a signal."""
        return np.concatenate([part.coordinates(values - part.origin)
                               for part, values in self._pair(controls, 1)])

    def slopes(self, **gradients: ArrayLike) -> Array:
        """Returns the gradient by the vector, from those by some controls, such as a prior's."""
        return np.concatenate([part.slopes(values) for part, values in self._pair(gradients, 0)])

    def _pair(self, given: Mapping[str, ArrayLike], default: int) -> list[tuple[Any, Array]]:
        """Each part with its given values, or else with a multiple of its origin."""
        for name in given:
            if name not in self.parts:
                raise InputError(f"'{name}' is not among {', '.join(self.parts)}")
        values = Named({name: value if np.ndim(value)
                        else np.full(self.parts[name].origin.shape, as_doubles(name, value))
                        for name, value in given.items()})
        return [(part, with_shape(part.origin.shape, name, values.get(name, default * part.origin)))
                for name, part in self.parts.items()]

    def __call__(self, vector: ArrayLike) -> tuple[float, Array]:
        keywords: dict[str, Any] = {"objective": self.objective, **self.controls(vector)}
        result: Union[Gradient, Steady] = (self.case.steady(**keywords) if self.steady
                                           else self.case.gradient(**keywords))
        self.latest = result
        if not result.gradient:
            raise InputError("a gradient needs an [OBJECTIVE], or an objective in the call")
        for name in self.parts:
            if name not in result.gradient:
                raise InputError(f"there is no gradient by '{name}', as a steady flow has "
                                 "forgotten its start; name the controls")
        slopes = self.slopes(**{name: result.gradient[name] for name in self.parts})
        return self.sign * result.objective, self.sign * slopes
