"""The command nekadj-report."""
import argparse
import math
import sys
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Callable, Iterator

from nekadj import Folder, InputError, load

from . import (bench, check, fields, fit, histories, optimizer, overview, schedule, signals,
               spectrum, timing)
from .content import Item, Notice
from .framing import Framing
from .page import Page
from .plane import Cut

# Each is a generator, which yields nothing for a folder that has nothing for it.
SECTIONS: dict[str, Callable[[Folder], Iterator[Item]]] = {
    "Results": overview.section, "Gradient check": check.section, "Optimizer": optimizer.section,
    "Signals": signals.section, "Fit": fit.section, "Spectrum": spectrum.section,
    "Fields": fields.section, "Histories": histories.section, "Checkpointing": schedule.section,
    "Time": timing.section, "Benchmarks": bench.section}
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


def as_cut(text: str) -> Cut:
    name, given, level = text.lower().replace(" ", "").partition("=")
    with suppress(ValueError):
        if math.isfinite(float(level if given else 0)):
            return Cut(["x", "y", "z"].index(name), float(level) if given else None)
    raise argparse.ArgumentTypeError(f"expected x, y or z, or a place as in z=0.25, not '{text}'")


def as_framing(text: str) -> Framing:
    if text.lower() == "all":
        return Framing(zooms=False)
    with suppress(ValueError):
        left, right, bottom, top = map(float, text.split(","))
        if -math.inf < left < right < math.inf and -math.inf < bottom < top < math.inf:
            return Framing(view=(left, right, bottom, top))
    raise argparse.ArgumentTypeError(
        f"expected all, or LEFT,RIGHT,BOTTOM,TOP as in -2,10,-3,3, not '{text}'")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="nekadj-report", allow_abbrev=False,
        description="Writes report.html, with figures, from output folders of nekadj, and prints "
                    "its path.")
    parser.add_argument("folders", metavar="DIR", nargs="+", type=Path, help="an output folder")
    parser.add_argument("--out", metavar="DIR", type=Path,
                        help="where the report goes (the first output folder)")
    parser.add_argument("--plane", metavar="AXIS[=PLACE]", type=as_cut,
                        help="where 3D fields are cut, as z=0.25, or z for the middle (where each "
                             "is largest)")
    parser.add_argument("--view", metavar="LEFT,RIGHT,BOTTOM,TOP", type=as_framing,
                        default=Framing(),
                        help="the part that is enlarged, or all for none (where each field lives)")
    # A view may start with a minus sign, which argparse would take for an option.
    words = sys.argv[1:]
    while "--view" in words[:-1]:
        at = words.index("--view")
        words[at:at + 2] = ["=".join(words[at:at + 2])]
    return parser.parse_args(words)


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
    sections["Fields"] = partial(fields.section,
                                 framing=replace(arguments.view, cut=arguments.plane))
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
