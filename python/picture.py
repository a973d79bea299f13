#!/usr/bin/python3
"""Draws a picture of the README or the manual from output folders."""
import argparse
import inspect
import sys
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules

import figures
from nekadj import Folder, InputError
from nekadj_report import style

STUDIES = [module.name.replace("_", "-") for module in iter_modules(figures.__path__)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--of", choices=STUDIES, default="cavity", help="the study (cavity)")
    parser.add_argument("folders", type=Path, nargs="+", help="as the study's page lists them")
    parser.add_argument("picture", type=Path, help="the PNG file to write")
    arguments = parser.parse_args()
    draw = import_module("figures." + arguments.of.replace("-", "_")).draw
    try:
        inspect.signature(draw).bind(*arguments.folders)
    except TypeError:
        parser.error(f"{arguments.of} takes the folders: "
                     + ", ".join(inspect.signature(draw).parameters))
    arguments.picture.write_bytes(style.small_png(draw(*map(Folder, arguments.folders))))


if __name__ == "__main__":
    try:
        main()
    except (InputError, OSError) as failure:
        sys.exit(f"picture.py: {failure}")
