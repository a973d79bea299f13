"""What the calls of a Case return. Fields have a row for each of this rank's points, and all else
is the same on every rank. Names are those of the output folder."""
from typing import Any, Mapping, Optional

from .arrays import Array, Named, as_complex, group, join_modes

Arrays = Mapping[str, Array]


class Result:
    def __init__(self, arrays: Arrays) -> None:
        self.points: Array = arrays["mesh/points"]
        """The mesh that the call ran on: the case's, unless a control has moved it."""
        self.mass: Array = arrays["mesh/mass"]

    def __repr__(self) -> str:
        def brief(value: Any) -> str:
            if isinstance(value, dict):
                return f"{{{', '.join(value)}}}"
            return f"array{value.shape}" if getattr(value, "size", 1) > 6 else str(value)
        return f"{type(self).__name__}(" + ", ".join(
            f"{name}={brief(value)}" for name, value in vars(self).items()) + ")"


class Run(Result):
    """A run of the flow."""

    def __init__(self, arrays: Arrays) -> None:
        super().__init__(arrays)
        self.objective: float = float(arrays.get("objective", "nan"))
        """NaN if there is none."""
        self.terms: Named[float] = group(arrays, "terms")
        self.final: Named[Array] = group(arrays, "final")
        """The velocity, the pressure, each scalar, and what [OUTPUT] fields derives."""
        self.mean: Named[Array] = group(arrays, "mean")
        self.history: Named[Array] = group(arrays, "history")
        """The columns of history.csv."""


class Gradient(Run):
    """A run, and its objective's gradient."""

    def __init__(self, arrays: Arrays) -> None:
        super().__init__(arrays)
        self.gradient: Named[Any] = group(arrays, "gradient")
        """By each control: an L2 gradient for a field, a float for a number, and the derivatives by
        its knots for a signal."""
        self.seconds: Named[float] = group(arrays, "seconds")
        """Of the forward and the reverse sweep."""


class Tangent(Run):
    """A run, and its derivative along a direction."""

    def __init__(self, arrays: Arrays) -> None:
        super().__init__(arrays)
        self.derivative: float = float(arrays.get("derivative", "nan"))
        """Of the objective."""
        self.tangent: Named[Array] = group(arrays, "tangent")
        """Of the final velocity, and of each scalar."""


class Steady(Run):
    """A steady flow, under `final`."""

    def __init__(self, arrays: Arrays) -> None:
        super().__init__(arrays)
        self.residual = float(arrays["residual"])
        """The RMS of du/dt."""
        self.iterations = int(arrays["iterations"])
        self.gradient: Named[Any] = group(arrays, "gradient")
        """As a Gradient's. It is empty if there is no objective."""


class Modes(Result):
    def __init__(self, arrays: Arrays) -> None:
        super().__init__(arrays)
        self.base_residual = float(arrays["base_residual"])
        """How far the base flow is from steady, or from periodic."""
        self.horizon = float(arrays["horizon"])
        self.residuals: Array = arrays["residuals"]
        self.modes = join_modes(group(arrays, "modes"))


class Spectrum(Modes):
    """The least stable eigenmodes first. `modes` has the complex fields direct1, adjoint1, by_base1
    and by_force1, the real one wavemaker1, and so on; a scalar's is as direct1_temperature."""

    def __init__(self, arrays: Arrays) -> None:
        super().__init__(arrays)
        self.eigenvalues = as_complex(arrays["eigenvalues"])
        self.multipliers = as_complex(arrays["multipliers"])
        self.adjoint_eigenvalues: Optional[Array] = (
            as_complex(arrays["adjoint_eigenvalues"]) if "adjoint_eigenvalues" in arrays else None)


class Growth(Modes):
    """The disturbances that grow the most first. `modes` has growth1/initial, growth1/final, and so
    on."""

    def __init__(self, arrays: Arrays) -> None:
        super().__init__(arrays)
        self.growths: Array = arrays["growths"]
        """The final energies over the initial ones."""
