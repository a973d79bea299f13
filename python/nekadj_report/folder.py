"""Reads an output folder's summaries and tables."""
import json
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Json = dict[str, Any]

FORMAT = 1


class BadFolder(Exception):
    pass


def check_format(path: Path, number: Any) -> None:
    if number != FORMAT:
        raise BadFolder(f"{path} has format {number}, and this release reads format {FORMAT}")


def read_json(path: Path) -> Json:
    """Empty if there is no such file."""
    try:
        content = json.loads(path.read_bytes())
    except FileNotFoundError:
        return {}
    except (OSError, ValueError) as error:
        raise BadFolder(f"cannot read {path}: {error}") from error
    if not isinstance(content, dict) or "format" not in content:
        raise BadFolder(f"{path} is not nekadj's: it has no format number")
    check_format(path, content["format"])
    return content


class Folder:
    def __init__(self, path: Path, normal: int = 2) -> None:
        """`normal` is the axis across which 3D fields are cut."""
        if not path.is_dir():
            raise BadFolder(f"{path} is not a folder" if path.exists()
                            else f"{path} does not exist")
        self.path, self.normal = path, normal
        self.name = path.resolve().name
        self.summary = read_json(path / "summary.json")
        self.bench = read_json(path / "bench.json")
        # A run that is under way, or was killed, has no summary yet.
        self.holds_run = bool(self.summary) or (path / "run.json").exists()
        if not self.holds_run and not self.bench:
            raise BadFolder(f"{path} is not an output folder of nekadj: "
                            "it has no summary.json, run.json or bench.json")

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
            raise BadFolder(f"cannot read {self.path / name}: {error}") from error
        return {column: rows[key] for column, (key, _) in zip(names, kinds)}
