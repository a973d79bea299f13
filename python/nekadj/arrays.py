"""Arrays of doubles, as the package takes them from its callers and gives them back."""
from typing import Any, Mapping, TypeVar

import numpy as np
from numpy.typing import NDArray

from .errors import InputError

Array = NDArray[Any]
Value = TypeVar("Value")


class Named(dict[str, Value]):
    """A dictionary that, like a case file, does not mind the letter case of a name."""

    def __missing__(self, name: str) -> Value:
        for own, value in self.items():
            if own.lower() == str(name).lower():
                return value
        raise KeyError(f"{name!r} is not among {', '.join(self) or 'none'}")

    def __contains__(self, name: object) -> bool:
        return str(name).lower() in map(str.lower, self)

    def get(self, name: str, default: Any = None) -> Any:
        return self[name] if name in self else default


def as_doubles(name: str, value: object) -> Array:
    """Refuses all but real numbers. An entry that is masked becomes NaN."""
    try:
        array = np.asarray(value)
    except Exception as error:
        raise InputError(f"'{name}' is no array of numbers: {error}") from error
    if array.dtype.kind not in "fiu":
        found = f"holds {array.dtype}" if array.ndim else f"is {value!r}"
        raise InputError(f"'{name}' must be made of real numbers, and {found}")
    if isinstance(value, np.ma.MaskedArray):
        array = np.where(value.mask, np.nan, array)
    return array.astype(float, order="C", copy=False)


def group(arrays: Mapping[str, Array], name: str) -> Named[Any]:
    """Those that are called NAME/KEY, by their keys. A number is a float."""
    start = name + "/"
    return Named({key[len(start):]: array if array.ndim else float(array)
                  for key, array in arrays.items() if key.startswith(start)})


def as_complex(pairs: Any) -> Array:
    """From rows of a real and an imaginary part."""
    return np.array([complex(*pair) for pair in pairs], dtype=complex)


def join_modes(parts: Mapping[str, Array]) -> Named[Array]:
    """Joins direct1/real and direct1/imaginary into direct1, and direct1/real_temperature and its
    twin into direct1_temperature. Others keep their names."""
    modes: Named[Array] = Named()
    for name, values in parts.items():
        if "/real" in name:
            modes[name.replace("/real", "")] = (
                values + 1j * parts[name.replace("/real", "/imaginary")])
        elif "/imaginary" not in name:
            modes[name] = values
    return modes
