"""A case in memory, which runs as often as it is asked to."""
import os
import textwrap
import weakref
from functools import wraps
from numbers import Integral, Real
from types import TracebackType
from typing import Any, Callable, Iterable, Mapping, Optional, TypeVar, Union, cast

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Array, Named, as_doubles, group
from .errors import InputError
from .handle import Handle
from .library import encode, pack
from .objectives import Bridge, Objective
from .results import Gradient, Growth, Run, Spectrum, Steady, Tangent

PathLike = Union[str, "os.PathLike[str]"]
Overrides = Optional[Mapping[str, object]]
Method = TypeVar("Method", bound=Callable[..., Any])


def as_case_text(value: object) -> str:
    """A value as a case file would have it. A list inside a list is a point."""
    if value is None or isinstance(value, str):
        return value or ""
    if isinstance(value, (bool, np.bool_)):
        return "yes" if value else "no"
    if isinstance(value, Real):
        return str(value) if isinstance(value, Integral) else repr(float(value))
    if isinstance(value, os.PathLike):
        return str(os.path.abspath(value))
    if isinstance(value, np.ndarray):
        return as_case_text(value.tolist())
    if isinstance(value, (list, tuple)):
        return ", ".join(f"({as_case_text(item)})" if np.ndim(item) else as_case_text(item)
                         for item in value)
    raise InputError(f"an override must be a text, a number, a path or a list, and is {value!r}")


def as_controls(values: object) -> dict[str, Array]:
    """In one order, whichever each rank has."""
    if not isinstance(values, Mapping) or not all(isinstance(name, str) for name in values):
        raise InputError("a direction must be a dictionary from the names of controls to changes")
    return {name: as_doubles(name, values[name]) for name in sorted(values)}


def outline(controls: Mapping[str, Array]) -> str:
    return ", ".join(name if value.ndim else f"{name}={value}" for name, value in controls.items())


def as_table(array: Array) -> Array:
    """With all axes but the first as one."""
    return array.reshape(len(array), int(np.prod(array.shape[1:]))) if array.ndim > 2 else array


def linear(method: Method) -> Method:
    """Lets a method that is linear in its field take a complex one, such as a mode."""
    @wraps(method)
    def by_parts(case: "Case", field: Any, *arguments: Any, **keywords: Any) -> Any:
        if not (isinstance(field, np.ndarray) and np.iscomplexobj(field)):
            return method(case, field, *arguments, **keywords)
        return (method(case, field.real, *arguments, **keywords)
                + 1j * method(case, field.imag, *arguments, **keywords))
    return cast(Method, by_parts)


class Case:
    """A case file, read and set up. Close it when done, or use it in a `with` statement.

    `overrides` are as the program's --set: `{"GENERAL.numSteps": 50}`, where None removes a key.
    With `comm`, a communicator of mpi4py, each rank has the rows of its own elements, and every
    call is collective. Without one the case runs in this process alone. Unless `progress` is off, a
    call that lasts over two seconds reports to standard error.

    The calls that run it take controls as keywords, which hold for that call alone. A parameter,
    `viscosity`, `conductivity`, a signal, `initial`, `initialTemperature` and `initialScalar01`
    replace the case's values. `force`, `boundary`, `source` and `shape` are added to the case's.
    """

    def __init__(self, path: PathLike, overrides: Overrides = None, *, comm: Any = None,
                 progress: bool = True) -> None:
        self._open(None, path, overrides, comm, progress)

    @classmethod
    def from_text(cls, text: str, overrides: Overrides = None, *, comm: Any = None,
                  progress: bool = True) -> "Case":
        """Opens the text of a case file. Its relative paths start at the current folder."""
        case = cls.__new__(cls)
        case._open([text], "<text>", overrides, comm, progress)
        return case

    def _open(self, texts: Optional[list[str]], path: PathLike, overrides: Overrides, comm: Any,
              progress: bool) -> None:
        self._handle = handle = Handle(comm, progress)

        def prepare() -> tuple[tuple[list[bytes], list[bytes]], str]:
            if not isinstance(path, (str, os.PathLike)):
                raise InputError(f"a case's path must be a text or a Path, and is {path!r}")
            if not all(isinstance(text, str) for text in texts or ()):
                raise InputError("a case's text must be a str")
            if not isinstance(overrides or {}, Mapping):
                raise InputError('overrides must be a dictionary, as {"GENERAL.numSteps": 50}')
            contents = [encode(textwrap.dedent(text)) for text in texts or ()]
            keys = [encode(f"{key}={as_case_text(value)}")
                    for key, value in (overrides or {}).items()]
            return ([*contents, encode(os.fspath(path))], keys), str(contents + keys)
        try:
            source, settings = handle.ranks.prepare("Case", prepare)
            lines = [handle.ffi.new("char[]", line) for line in settings]
            handle.call("open_text" if texts else "open", *source, len(lines), lines)
            self._describe(handle.ask("describe"))
        except BaseException:
            handle.close()
            raise
        # The collector runs at its own time on each rank, and closing is collective.
        if not handle.ranks.comm:
            weakref.finalize(self, handle.close).atexit = False

    def _describe(self, arrays: dict[str, Array]) -> None:
        for array in arrays.values():
            array.flags.writeable = False
        self._mesh = {name: arrays[name] for name in ("mesh/points", "mesh/mass")}
        self._values = group(arrays, "values")
        self._initial = group(arrays, "initial")
        self.dimension = int(arrays["dimension"])
        self.order = int(arrays["order"])
        self.points: Array = arrays["mesh/points"]
        """P x 3, as in fields.h5: the nodes of each element in turn."""
        self.mass: Array = arrays["mesh/mass"]
        """P weights of the quadrature."""
        self.elements: Array = arrays["mesh/elements"].astype(int)
        """For each point, the place of its element in fields.h5."""
        self.fields = tuple(self._initial)
        """The names of the velocity and of each scalar."""
        self.controls = tuple(group(arrays, "controls"))
        """The names that [ADJOINT] lists."""
        self.knots: Named[Array] = group(arrays, "knots")
        """The times of each signal's values."""

    @property
    def initial(self) -> Array:
        """A copy of the initial velocity, P x 3."""
        return np.array(self._initial["velocity"])

    def value(self, control: str) -> Any:
        """Returns what a control's keyword must be to change nothing."""
        try:
            value = self._values[control]
        except KeyError as error:
            raise InputError(f"the control {error.args[0]}") from None
        return np.array(value) if np.ndim(value) else value

    def close(self) -> None:
        """Frees the case's memory and its checkpoints. A second call does nothing."""
        self._handle.close()

    def __enter__(self) -> "Case":
        return self

    def __exit__(self, kind: Optional[type], error: Optional[BaseException],
                 trace: Optional[TracebackType]) -> None:
        self.close()

    def _solve(self, name: str, controls: object, objectives: Iterable[Optional[Objective]] = (),
               directions: Iterable[object] = ()) -> dict[str, Array]:
        """The last two have an item if the function takes that argument."""
        handle, keep = self._handle, list[Any]()
        handle.check_open()

        def prepare() -> tuple[list[Any], str]:
            arrays = as_controls(controls)
            arguments, words = [len(arrays), pack(arrays, keep)], [outline(arrays)]
            for objective in objectives:
                bridge = None if objective is None else Bridge(objective, handle, self.fields,
                                                               len(self.mass))
                arguments.append(bridge.pack(keep) if bridge else handle.ffi.NULL)
                words.append(f"objective={bridge}")
            for direction in map(as_controls, directions):
                arguments += [len(direction), pack(direction, keep)]
                words.append(f"along {outline(direction)}")
            return arguments, ", ".join(filter(None, words))
        arguments = handle.ranks.prepare(name, prepare)
        return {**self._mesh, **handle.ask(name, *arguments)}

    def run(self, /, *, objective: Optional[Objective] = None, **controls: ArrayLike) -> Run:
        """Runs the flow. An `objective` stands in place of the case's: a function of the final
        velocity as `AtEnd` describes it, an `AtEnd` or an `OverSteps`."""
        return Run(self._solve("run", controls, [objective]))

    def gradient(self, /, *, objective: Optional[Objective] = None,
                 **controls: ArrayLike) -> Gradient:
        """Runs the flow and its adjoint, for the gradient by the controls that [ADJOINT] lists and
        by those of this call."""
        return Gradient(self._solve("gradient", controls, [objective]))

    def tangent(self, direction: Mapping[str, ArrayLike], /, *,
                objective: Optional[Objective] = None, **controls: ArrayLike) -> Tangent:
        """Runs the flow and its linearization along a direction, such as `{"initial": change}`."""
        return Tangent(self._solve("tangent", controls, [objective], [direction]))

    def steady(self, /, *, objective: Optional[Objective] = None, **controls: ArrayLike) -> Steady:
        """Finds a steady flow from the initial field, and with an objective its gradient."""
        return Steady(self._solve("steady", controls, [objective]))

    def eigen(self, /, **controls: ArrayLike) -> Spectrum:
        """Finds the leading eigenmodes of the initial field, as [MODES] says."""
        return Spectrum(self._solve("eigen", controls))

    def growth(self, /, **controls: ArrayLike) -> Growth:
        """Finds the disturbances of the initial field that grow the most over the run."""
        return Growth(self._solve("growth", controls))

    def _take(self, place: str, **values: object) -> list[Array]:
        """Arrays that have the same shape on every rank, but for their rows."""
        def prepare() -> tuple[list[Array], str]:
            arrays = [as_doubles(name, value) for name, value in values.items()]
            return arrays, " and ".join(f"rows of the shape {array.shape[1:]}" for array in arrays)
        self._handle.check_open()
        return self._handle.ranks.prepare(place, prepare)

    def _share(self, place: str, field: ArrayLike, reduce: Callable[[Array], Any]) -> list[Any]:
        """Returns what every rank makes of its rows of a field."""
        array, = self._take(place, field=field)
        if array.shape[:1] == self.mass.shape:
            return self._handle.ranks.exchange(place, value=reduce(array))
        return self._handle.ranks.exchange(place, InputError(
            f"'field' must have {len(self.mass)} rows, and has the shape {array.shape}"))

    def _project(self, control: str, change: ArrayLike) -> dict[str, Array]:
        keep: list[Any] = []
        array, = self._take(f"project as {control}", change=change)
        return self._handle.ask("project", pack({str(control): array}, keep))

    def project(self, change: ArrayLike, control: str = "initial") -> Array:
        """Returns the nearest change of a field that a search may make. For `initial` it is
        continuous, divergence-free, and zero where the boundaries give the velocity."""
        return self._project(control, change)["values"]

    def weights(self, control: str) -> Array:
        """Returns the P weights of the inner product in which a field's gradient is one: the mass,
        or for `boundary` each point's share of its area."""
        return self._project(control, self.value(control))["weights"]

    @linear
    def differentiate(self, field: ArrayLike, *, adjoint: bool = False) -> Array:
        """Returns the derivatives along x, y and z, as a new last axis: `[:, 0, 1]` of a velocity's
        is du/dy. The adjoint takes such an array back, as a gradient does."""
        keep: list[Any] = []
        array, = self._take(f"differentiate with {adjoint=}", field=field)
        if adjoint and array.shape[1:][-1:] != (3,):
            raise InputError("the last axis of the adjoint's field must be that of x, y and z")
        shape = array.shape[:-1] if adjoint else (*array.shape, 3)
        found = self._handle.ask("differentiate", pack({"field": as_table(array)}, keep), adjoint)
        return found["values"].reshape(shape)

    @linear
    def interpolate(self, field: ArrayLike, points: ArrayLike, *, adjoint: bool = False) -> Array:
        """Returns a field's values at N points, which every rank gives and gets. The adjoint takes
        weights for those values, and returns the L2 gradient of their weighted sum."""
        keep: list[Any] = []
        array, places = self._take(f"interpolate with {adjoint=}", field=field, points=points)
        if places.ndim == 2 and places.shape[1] == self.dimension == 2:
            places = np.column_stack([places, np.zeros(len(places))])
        values = self._handle.ask("interpolate", pack({"points": places}, keep),
                                  pack({"field": as_table(array)}, keep), adjoint)["values"]
        return values.reshape(len(values), *array.shape[1:])

    @linear
    def integrate(self, field: ArrayLike) -> Any:
        """Returns the integral of a field over the whole mesh, for each of its columns."""
        return sum(self._share("integrate", field, lambda rows: np.tensordot(self.mass, rows, 1)))

    @linear
    def gather(self, field: ArrayLike) -> Array:
        """Returns on every rank the rows of all, in the order of fields.h5."""
        parts = self._share("gather", field, lambda rows: (self.elements, rows))
        order = np.argsort(np.concatenate([elements for elements, _ in parts]), kind="stable")
        return np.asarray(np.concatenate([rows for _, rows in parts])[order])

    @linear
    def scatter(self, field: ArrayLike) -> Array:
        """Returns this rank's rows of a whole field, such as one that `load` has read."""
        array, = self._take("scatter", field=field)
        size = (self.order + 1) ** self.dimension
        total = sum(self._handle.ranks.exchange("scatter", value=len(self.mass)))
        if array.shape[:1] != (total,):
            raise InputError(f"'field' must have all {total} rows, and has the shape {array.shape}")
        return np.asarray(array[self.elements * size + np.arange(len(self.mass)) % size])
