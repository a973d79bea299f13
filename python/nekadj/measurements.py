"""Reads a table of measurements with the program's own reader."""
import os
import warnings
from numbers import Integral
from typing import Union

from .arrays import Array
from .errors import InputError, RunWarning
from .handle import ONE_THREAD
from .library import decode, encode, load_library, unpack


def read_probes(path: Union[str, "os.PathLike[str]"], probes: int,
                dimension: int = 2) -> tuple[Array, Array]:
    """Returns the times, and the velocities as times x probes x components with NaN for a gap.

    `probes` is how many there are. The table has the columns `time`, `probe1_u` and so on, in any
    form that the objective `tracking` takes, such as a spreadsheet's with decimal commas.
    """
    if not isinstance(probes, Integral) or not isinstance(dimension, Integral):
        raise InputError("probes and dimension must be whole numbers: how many of each there are")
    ffi, library = load_library()
    doubts: list[str] = []
    log = ffi.callback("void(void *, bool, const char *)",
                       lambda _context, _warning, line: doubts.append(decode(line)))
    result = ffi.new("nekadj_result **")
    with ONE_THREAD:
        reader = ffi.new("nekadj_case **", library.nekadj_create_from_handle(ffi.NULL))
        library.nekadj_set_log(reader[0], log, ffi.NULL)
        try:
            if library.nekadj_read_probes(reader[0], encode(os.fspath(path)), dimension, probes,
                                          result):
                raise InputError(decode(library.nekadj_message(reader[0])))
            table = unpack(result[0])
        finally:
            library.nekadj_free(result)
            library.nekadj_destroy(reader)
    for doubt in doubts:
        warnings.warn(doubt, RunWarning, stacklevel=2)
    return table["time"], table["velocities"].reshape(-1, probes, dimension)
