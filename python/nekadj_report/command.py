"""The command nekadj-report."""
import argparse
import sys
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Callable, Iterator

from nekadj import Folder, InputError, load

from . import (bench, check, fields, histories, optimizer, overview, schedule, signals, spectrum,
               timing)
from .content import Item, Notice
from .page import Page

# Each is a generator, which yields nothing for a folder that has nothing for it.
SECTIONS: dict[str, Callable[[Folder], Iterator[Item]]] = {
    "Results": overview.section, "Gradient check": check.section, "Optimizer": optimizer.section,
    "Signals": signals.section, "Spectrum": spectrum.section, "Fields": fields.section,
    "Histories": histories.section, "Checkpointing": schedule.section, "Time": timing.section,
    "Benchmarks": bench.section}
FAILED, BAD_INPUT = 1, 2


def complain(message: object) -> None:
    print(f"nekadj-report: {message}", file=sys.stderr)


def add_section(page: Page, title: str, items: Iterator[Item], source: object) -> bool:
    """Returns whether it is whole. A damaged file costs its own section, and no other."""
    first = None
    try:
        if (first := next(items, None)) is not None:
            page.add_heading(title)
            for item in chain([first], items):
                page.add(item)
        return True
    except InputError as error:
        message = str(error)
    except (OSError, LookupError, TypeError, ValueError, AttributeError, ArithmeticError) as error:
        message = f"cannot draw '{title}' from {source}: {type(error).__name__}: {error}"
    complain(message)
    if first is None:
        page.add_heading(title)
    page.add(Notice(message, "bad"))
    return False


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="nekadj-report", allow_abbrev=False,
        description="Writes report.html, with figures, from output folders of nekadj, and prints "
                    "its path.")
    parser.add_argument("folders", metavar="DIR", nargs="+", type=Path, help="an output folder")
    parser.add_argument("--out", metavar="DIR", type=Path,
                        help="where the report goes (the first output folder)")
    parser.add_argument("--plane", choices=["x", "y", "z"], default="z",
                        help="the coordinate that is constant in the mid-plane of 3D fields (z)")
    return parser.parse_args()


def main() -> int:
    arguments = parse_arguments()
    try:
        folders = [load(path) for path in arguments.folders]
    except (InputError, OSError) as error:
        complain(error)
        return BAD_INPUT

    page, whole = Page("nekadj report"), True
    if any(folder.bench.get("scaling") for folder in folders):
        page.add_part("All benchmarks")
        whole &= add_section(page, "Weak scaling", bench.scaling(folders), "bench.json")
    sections = dict(SECTIONS)
    sections["Fields"] = partial(fields.section, normal="xyz".index(arguments.plane))
    distinct = len({folder.name for folder in folders}) == len(folders)
    for folder in folders:
        page.add_part(folder.name if distinct else str(folder.path))
        for title, section in sections.items():
            whole &= add_section(page, title, section(folder), folder.path)
    try:
        print(page.write(arguments.out or folders[0].path))
    except OSError as error:
        complain(f"cannot write the report: {error}; --out names another folder")
        return FAILED
    return 0 if whole else FAILED
