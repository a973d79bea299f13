"""The shared library, through CFFI, which takes its declarations from the C header."""
import math
import re
from functools import cache
from pathlib import Path
from typing import Any, Mapping

import numpy as np

from .arrays import Array
from .errors import InputError

HERE = Path(__file__).parent
FOR_THE_COMPILER = re.compile(r"^#ifdef __cplusplus.*?^#endif|^#.*?$", re.MULTILINE | re.DOTALL)


@cache
def load_library() -> tuple[Any, Any]:
    """Returns CFFI's interface and the library. Only a Case needs them, so they load late."""
    from cffi import FFI
    if not (HERE / "libnekadj.so").exists():
        raise ImportError(f"{HERE} has no libnekadj.so: install nekadj, or build it and put "
                          "build/python on the PYTHONPATH")
    ffi = FFI()
    ffi.cdef("typedef ... MPI_Comm; typedef int MPI_Fint;"
             + FOR_THE_COMPILER.sub("", (HERE / "nekadj.h").read_text()))
    return ffi, ffi.dlopen(str(HERE / "libnekadj.so"))


def encode(text: str) -> bytes:
    if "\0" in text:
        raise InputError(f"a text cannot hold a NUL character, as {text[:40]!r} does")
    return text.encode(errors="surrogateescape")


def decode(text: Any) -> str:
    ffi, _ = load_library()
    return str(ffi.string(text).decode(errors="replace"))


def view(pointer: Any, shape: tuple[int, ...]) -> Array:
    """The library's doubles, in place."""
    ffi, _ = load_library()
    return np.frombuffer(ffi.buffer(pointer, 8 * math.prod(shape))).reshape(shape)


def pack(arrays: Mapping[str, Array], keep: list[Any]) -> Any:
    """Returns a C array of nekadj_array, which points at what it adds to `keep`."""
    ffi, _ = load_library()
    packed = ffi.new("nekadj_array[]", len(arrays))
    for item, (name, array) in zip(packed, arrays.items()):
        keep += [ffi.new("char[]", encode(name)), ffi.from_buffer("double[]", array)]
        item.name, item.values = keep[-2:]
        item.dimensions, item.shape = array.ndim, array.shape[:2]
    return packed


def unpack(result: Any) -> dict[str, Array]:
    """Copies the arrays of a nekadj_result."""
    _, library = load_library()
    arrays: dict[str, Array] = {}
    index = 0
    while item := library.nekadj_item(result, index):
        arrays[decode(item.name)] = view(item.values, tuple(item.shape)[:item.dimensions]).copy()
        index += 1
    return arrays
