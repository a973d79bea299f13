"""Reads an output folder of the program."""
import json
import os
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, Iterator, Union

import numpy as np

from .arrays import Array, Named, as_complex, join_modes
from .errors import InputError

Json = dict[str, Any]

FORMAT = 1


def check_format(path: Path, number: Any) -> None:
    if number != FORMAT:
        raise InputError(f"{path} has format {number}, and this release reads format {FORMAT}")


def read_json(path: Path) -> Json:
    """Empty if there is no such file."""
    try:
        content = json.loads(path.read_bytes())
    except FileNotFoundError:
        return {}
    except (OSError, ValueError) as error:
        raise InputError(f"cannot read {path}: {error}") from error
    if not isinstance(content, dict) or "format" not in content:
        raise InputError(f"{path} is not nekadj's: it has no format number")
    check_format(path, content["format"])
    return content


class Folder:
    """The results of any command, finished or not, under the names that a Case's results have.
    Files are read when they are first needed, and what a folder lacks is empty."""

    def __init__(self, path: Path) -> None:
        if not path.is_dir():
            raise InputError(f"{path} is not a folder" if path.exists()
                             else f"{path} does not exist")
        self.path = path.absolute()
        self.name = path.resolve().name
        self.summary = read_json(path / "summary.json")
        self.bench = read_json(path / "bench.json")
        # A run that is under way, or was killed, has no summary yet.
        self.holds_run = bool(self.summary) or (path / "run.json").exists()
        if not self.holds_run and not self.bench:
            raise InputError(f"{path} is not an output folder of nekadj: "
                             "it has no summary.json, run.json or bench.json")
        self.objective = float(self.summary.get("objective", "nan"))
        self.terms: Named[float] = Named(self.summary.get("terms", {}))
        self.eigenvalues = as_complex(self.summary.get("eigenvalues", ()))
        self.multipliers = as_complex(self.summary.get("multipliers", ()))

    def text(self, name: str) -> str:
        """Empty if there is no such file."""
        path = self.path / name
        return path.read_text(encoding="utf-8", errors="replace") if path.exists() else ""

    def table(self, name: str, words: tuple[str, ...] = ()) -> dict[str, Array]:
        """The columns by name, as numbers but for `words`. Empty if there are no rows."""
        # What follows the last newline is a row that was still being written.
        lines = self.text(name).split("\n")[:-1]
        if len(lines) < 2:
            return {}
        names: list[str] = []
        for column in lines[0].split(","):
            # In iterations.csv a parameter may have the name of one of the columns before it.
            names.append(f"parameter {column}" if column in names else column)
        kinds = [(f"column{index}", "U16" if column in words else "f8")
                 for index, column in enumerate(names)]
        try:
            rows = np.loadtxt(lines[1:], dtype=kinds, delimiter=",", comments=None, ndmin=1)
        except ValueError as error:
            raise InputError(f"cannot read {self.path / name}: {error}") from error
        return {column: rows[key] for column, (key, _) in zip(names, kinds)}

    @cached_property
    def history(self) -> Named[Array]:
        return Named(self.table("history.csv"))

    @property
    def frames(self) -> list[str]:
        """The files of fields that were written along the way, in order."""
        return sorted((path.name for path in self.path.glob("fields[0-9]*.h5")),
                      key=lambda name: (len(name), name))

    @contextmanager
    def open(self, file: str = "fields.h5") -> Iterator[Any]:
        """Gives a file of fields as an h5py.File, to read a large one in parts."""
        import h5py
        path = self.path / file
        if not path.exists() and any(self.path.glob("*.nek5000")):
            raise InputError(f"{self.path} has its fields in Nek5000's format alone; run the case "
                             "with format = both in [OUTPUT]")
        try:
            # Files are replaced whole, never changed, and cluster file systems often have no locks.
            fields = h5py.File(path, "r", locking=False)
        except OSError as error:
            raise InputError(f"cannot read {path}: {error}") from error
        with fields:
            check_format(path, fields.attrs.get("format"))
            yield fields

    def field(self, name: str, file: str = "fields.h5") -> Array:
        """Returns one dataset, such as "/final/velocity"."""
        with self.open(file) as fields:
            if not hasattr(fields.get(name), "shape"):
                raise InputError(f"{self.path / file} has no dataset {name}")
            return np.asarray(fields[name])

    def group(self, name: str, file: str = "fields.h5") -> Named[Array]:
        """Returns all datasets under one, such as "final" or "optimum"."""
        found: Named[Array] = Named()

        def take(key: str, item: Any) -> None:
            if hasattr(item, "shape"):
                found[key] = np.asarray(item)
        if (self.path / file).exists() or file != "fields.h5" or any(self.path.glob("*.nek5000")):
            with self.open(file) as fields:
                if name in fields:
                    fields[name].visititems(take)
        return found

    @cached_property
    def points(self) -> Array:
        return self.field("/mesh/points")

    @cached_property
    def mass(self) -> Array:
        return self.field("/mesh/mass")

    @cached_property
    def initial(self) -> Named[Array]:
        return self.group("initial")

    @cached_property
    def final(self) -> Named[Array]:
        return self.group("final")

    @cached_property
    def mean(self) -> Named[Array]:
        return self.group("mean")

    @cached_property
    def modes(self) -> Named[Array]:
        return join_modes(self.group("modes"))

    @cached_property
    def gradient(self) -> Named[Any]:
        """By each control, whether it is a field, a number or a signal."""
        listed = self.summary.get("gradient", {})
        signals = {name: np.array(slopes) for name, slopes in listed.get("signals", {}).items()}
        numbers = {name: slope for name, slope in listed.items() if not isinstance(slope, dict)}
        return Named({**self.group("gradient"), **numbers, **listed.get("parameters", {}),
                      **signals})


def load(folder: Union[str, "os.PathLike[str]"]) -> Folder:
    """Opens an output folder, such as cavity.out. It needs neither MPI nor the solver."""
    return Folder(Path(folder))
