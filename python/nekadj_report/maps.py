"""Draws a plane's images as color maps."""
from typing import Any, Optional

import numpy as np

from nekadj.arrays import Array

from . import style
from .plane import Plane
from .style import Axes, Figure

SIGNED, UNSIGNED = "RdBu_r", "viridis"
OUTLINED_ELEMENTS = 1500  # more would hide the field
ASPECTS = (1 / 3, 10)  # width over height; a domain beyond these is stretched, to stay readable


def new_maps(plane: Plane, count: int) -> tuple[Figure, list[Axes]]:
    """As many panels abreast as suit the domain's shape."""
    left, right, bottom, top = plane.raster.extent
    aspect = np.clip((right - left) / (top - bottom), *ASPECTS)
    columns = min(count, 1 if aspect > 3.5 else 2 if aspect > 1.4 or count == 4 else 3)
    height = np.clip((style.WIDTH / columns - 1.4) / aspect, 0.6, 3.6) + 0.85
    return style.new_figure(count, columns, height)


def color_limit(values: Array) -> float:
    """Leaves out the few largest values: those of a singular corner would bleach the rest."""
    sizes = np.abs(values[np.isfinite(values)])
    if not sizes.any():
        return 1.0
    usual, largest = np.percentile(sizes, 99.5), sizes.max()
    return float(usual if 0 < 2 * usual < largest else largest)


def colors(values: Array, signed: bool, limit: Optional[float] = None) -> dict[str, Any]:
    limit = limit or color_limit(values)
    return {"cmap": SIGNED if signed else UNSIGNED, "vmin": -limit if signed else 0, "vmax": limit}


def frame(axes: Axes, drawn: Any, title: str, directions: list[int]) -> None:
    """The shape, the labels and the color bar, whose pointed ends mark values beyond it."""
    aspect = np.ptp(axes.get_xlim()) / np.ptp(axes.get_ylim())
    axes.set_aspect(aspect / np.clip(aspect, *ASPECTS))
    axes.set(title=style.plain(title), xlabel="xyz"[directions[0]], ylabel="xyz"[directions[1]])
    axes.grid(False)
    axes.spines[:].set_visible(False)
    values, (low, high) = drawn.get_array(), drawn.get_clim()
    below, above = values.min() < 1.01 * low, values.max() > 1.01 * high
    extend = "both" if below and above else "min" if below else "max" if above else "neither"
    bar = axes.figure.colorbar(drawn, cax=axes.inset_axes([1.04, 0.05, 0.06, 0.85]), extend=extend)
    bar.ax.set_box_aspect(16)
    bar.ax.set_anchor("W")
    bar.ax.yaxis.set_offset_position("left")
    bar.outline.set_visible(False)


def draw_outlines(axes: Axes, plane: Plane, color: str) -> None:
    if len(plane.chosen) <= OUTLINED_ELEMENTS:
        style.draw_segments(axes, plane.outlines, color=color, linewidth=0.4, alpha=0.3,
                            solid_capstyle="butt")


def draw_scalar(axes: Axes, plane: Plane, image: Array, title: str, signed: bool = True,
                limit: Optional[float] = None) -> None:
    drawn = axes.imshow(image, origin="lower", extent=plane.raster.extent, interpolation="nearest",
                        **colors(image, signed, limit))
    draw_outlines(axes, plane, "black" if signed else "white")
    axes.axis(plane.raster.extent)
    axes.set_facecolor("#d9d9d9")
    frame(axes, drawn, title, plane.axes)


def draw_magnitude(axes: Axes, plane: Plane, image: Array, title: str) -> None:
    """With the streamlines of the two components that lie in the plane."""
    size = np.linalg.norm(image, axis=-1)
    along = image[::2, ::2, plane.axes]
    # Components that are only rounding error have no lines worth drawing.
    if np.nanmax(np.abs(along)) > 1e-6 * np.nanmax(size):
        x, y = plane.raster.x[::2], plane.raster.y[::2]
        stretch = np.clip(np.sqrt(len(x) / len(y)), 0.5, 2)
        axes.streamplot(x, y, along[..., 0], along[..., 1], color="white", linewidth=0.6,
                        arrowsize=0.7, density=(0.7 * stretch, 0.7 / np.sqrt(stretch)))
    draw_scalar(axes, plane, size, title, signed=False)


def draw_components(panels: list[Axes], plane: Plane, image: Array, title: str) -> None:
    """One to a panel. One that vanishes by symmetry is not blown up to show its rounding error."""
    least = 1e-6 * color_limit(image)
    for index, axes in enumerate(panels):
        part = image[..., index]
        draw_scalar(axes, plane, part, f"{title}, {'xyz'[index]} component",
                    limit=max(color_limit(part), least))
