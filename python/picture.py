#!/usr/bin/python3
"""Draws the README's picture: a run's final flow beside its gradient by the initial field."""
import argparse
import io
import sys
from pathlib import Path

from PIL import Image  # type: ignore[import]

from nekadj_report import maps, style
from nekadj_report.folder import BadFolder
from nekadj_report.plane import open_plane


def draw(folder: Path) -> style.Figure:
    with open_plane(folder / "fields.h5") as plane:
        if "/gradient/initial" not in plane.file:
            raise BadFolder(f"{folder} holds no gradient by the initial field")
        figure, (left, right) = maps.new_maps(plane, 2)
        maps.draw_magnitude(left, plane, plane.image("/final/velocity"),
                            f"The flow at time {plane.file.attrs['time']:g}: speed")
        maps.draw_scalar(right, plane, plane.image("/gradient/initial")[..., 0],
                         "The gradient by the initial x velocity")
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="an output folder")
    parser.add_argument("picture", type=Path, help="the PNG file to write")
    arguments = parser.parse_args()
    # A palette of 256 colors makes the file a third of the size.
    image = Image.open(io.BytesIO(style.png(draw(arguments.folder)))).convert("RGB")
    image.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=1).save(arguments.picture, optimize=True)


if __name__ == "__main__":
    try:
        main()
    except (BadFolder, OSError) as failure:
        sys.exit(f"picture.py: {failure}")
