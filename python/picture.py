#!/usr/bin/python3
"""Draws a picture of the README or the manual from output folders."""
import argparse
import inspect
import sys
from pathlib import Path
from typing import Callable

from figures import (airfoil, cavity, channel_resolvent, least_drag, minimal_seed, mode_a,
                     noisy_recovery, rotating_cylinder, wake)
from nekadj import Folder, InputError
from nekadj_report import style

STUDIES: dict[str, Callable[..., style.Figure]] = {
    "airfoil": airfoil.draw, "cavity": cavity.draw, "least-drag": least_drag.draw,
    "minimal-seed": minimal_seed.draw, "noisy-recovery": noisy_recovery.draw,
    "rotating-cylinder": rotating_cylinder.draw, "wake": wake.draw, "mode-a": mode_a.draw,
    "channel-resolvent": channel_resolvent.draw}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--of", choices=STUDIES, default="cavity", help="the study (cavity)")
    parser.add_argument("folders", type=Path, nargs="+", help="as the study's page lists them")
    parser.add_argument("picture", type=Path, help="the PNG file to write")
    arguments = parser.parse_args()
    draw = STUDIES[arguments.of]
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
