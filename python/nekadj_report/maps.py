"""Draws a plane's images as color maps."""
from dataclasses import dataclass
from typing import Any, Callable, Optional

import numpy as np
from matplotlib.colors import FuncNorm, Normalize  # type: ignore[import]
from matplotlib.patches import Rectangle  # type: ignore[import]

from nekadj.arrays import Array

from . import style
from .field_file import Quantity
from .framing import Shot
from .plane import Plane
from .style import Axes, Figure

COLOR_MAPS = {"signed": "RdBu_r", "size": "viridis", "range": "inferno"}
OUTLINED_ELEMENTS = 1500  # more would hide the field
ASPECTS = (1 / 3, 10)  # width over height; a domain beyond these is stretched, to stay readable
SHARP_PEAK = 5  # times the 99th percentile; a linear scale up to it would bleach the rest


def aspect_of(plane: Plane) -> float:
    left, right, bottom, top = plane.raster.extent
    return float(np.clip((right - left) / (top - bottom), *ASPECTS))


def row_height(plane: Plane, columns: int) -> float:
    return float(np.clip((style.WIDTH / columns - 1.4) / aspect_of(plane), 0.6, 3.6) + 0.85)


def columns_for(plane: Plane, count: int) -> int:
    aspect = aspect_of(plane)
    return min(count, 1 if aspect > 3.5 else 2 if aspect > 1.4 or count == 4 else 3)


def new_maps(plane: Plane, count: int) -> tuple[Figure, list[Axes]]:
    """As many panels abreast as suit the domain's shape."""
    columns = columns_for(plane, count)
    return style.new_figure(count, columns, row_height(plane, columns))


def new_shot(shot: Shot, count: int) -> tuple[Figure, list[Axes], Optional[Axes]]:
    """Panels for the near view, and one for the whole domain if that is more. A wide domain has a
    row to itself."""
    if shot.near is shot.whole:
        return *new_maps(shot.near, count), None
    if aspect_of(shot.whole) < 3:
        figure, (overview, *panels) = new_maps(shot.near, count + 1)
        return figure, panels, overview
    columns = columns_for(shot.near, count)
    heights = [row_height(shot.whole, 1), *-(-count // columns) * [row_height(shot.near, columns)]]
    figure, _ = style.new_figure(0, height=sum(heights))
    grid = figure.add_gridspec(len(heights), columns, height_ratios=heights)
    overview = figure.add_subplot(grid[0, :])
    return figure, [figure.add_subplot(grid[columns + index]) for index in range(count)], overview


def usual_limit(values: Array) -> float:
    """Leaves out the few largest values: those of a singular corner would bleach the rest."""
    sizes = np.abs(values[np.isfinite(values)])
    if not sizes.any():
        return 1.0
    usual, largest = np.percentile(sizes, 99.5), sizes.max()
    return float(usual if 0 < 2 * usual < largest else largest)


def scale_of(values: Array, kind: str, limit: Optional[float] = None) -> Normalize:
    """Without a limit it reaches the peak, and takes square roots on the way to a sharp one."""
    finite = values[np.isfinite(values)]
    if kind == "range":
        return Normalize(*(finite.min(), finite.max()) if len(finite) else ())
    peak = limit or float(np.abs(finite).max(initial=0)) or 1.0
    ends = (-peak if kind == "signed" else 0, peak)
    if limit or not finite.any() or peak < SHARP_PEAK * np.percentile(np.abs(finite), 99):
        return Normalize(*ends)
    return FuncNorm((lambda size: np.sign(size) * np.abs(size)**0.5,
                     lambda root: root * np.abs(root)), *ends)


def frame(axes: Axes, title: str, directions: list[int]) -> None:
    aspect = np.ptp(axes.get_xlim()) / np.ptp(axes.get_ylim())
    axes.set_aspect(aspect / np.clip(aspect, *ASPECTS))
    stretch = axes.get_aspect()
    labels = ["xyz"[axis] + f", stretched {factor:.2g} times" * bool(factor > 1.05)
              for axis, factor in zip(directions, (1 / stretch, stretch))]
    axes.set(title=style.plain(title), xlabel=labels[0], ylabel=labels[1].replace(", ", ",\n"))
    axes.grid(False)
    axes.spines[:].set_visible(False)


def add_color_bar(axes: Axes, drawn: Any) -> None:
    """Its pointed ends mark values beyond it."""
    values, (low, high) = drawn.get_array(), drawn.get_clim()
    slack = 0.005 * (high - low)
    below, above = values.min() < low - slack, values.max() > high + slack
    extend = "both" if below and above else "min" if below else "max" if above else "neither"
    # Round values would crowd at the ends of a scale of square roots.
    ticks = ([float(f"{share * high * 0.96:.2g}") for share in (-1, -0.25, 0, 0.25, 1)]
             if isinstance(drawn.norm, FuncNorm) else None)
    bar = axes.figure.colorbar(drawn, cax=axes.inset_axes([1.04, 0.05, 0.06, 0.85]), extend=extend,
                               ticks=ticks and [tick for tick in ticks if low <= tick <= high])
    bar.ax.set_box_aspect(16)
    bar.ax.set_anchor("W")
    bar.ax.yaxis.set_offset_position("left")
    bar.outline.set_visible(False)


def draw_outlines(axes: Axes, plane: Plane, color: str) -> None:
    if len(plane.chosen) <= OUTLINED_ELEMENTS:
        style.draw_segments(axes, plane.outlines, color=color, linewidth=0.4, alpha=0.25,
                            solid_capstyle="butt")


def draw_image(axes: Axes, plane: Plane, image: Array, title: str, kind: str,
               scale: Normalize) -> Any:
    drawn = axes.imshow(image, origin="lower", extent=plane.raster.extent, interpolation="nearest",
                        cmap=COLOR_MAPS[kind], norm=scale)
    draw_outlines(axes, plane, "black" if kind == "signed" else "white")
    axes.axis(plane.raster.extent)
    axes.set_facecolor("#a8a8a8")
    frame(axes, title, plane.axes)
    return drawn


def draw_scalar(axes: Axes, plane: Plane, image: Array, title: str, kind: str = "signed",
                limit: Optional[float] = None) -> Any:
    drawn = draw_image(axes, plane, image, title, kind, scale_of(image, kind, limit))
    add_color_bar(axes, drawn)
    return drawn


def draw_streamlines(axes: Axes, plane: Plane, image: Array) -> None:
    """Of the two components that lie in the plane, unless they are only rounding error."""
    along = image[::2, ::2, plane.axes]
    if np.nanmax(np.abs(along)) > 1e-6 * np.nanmax(np.abs(image)):
        x, y = plane.raster.x[::2], plane.raster.y[::2]
        stretch = np.clip(np.sqrt(len(x) / len(y)), 0.5, 2)
        axes.streamplot(x, y, along[..., 0], along[..., 1], color="white", linewidth=0.6,
                        arrowsize=0.7, density=(0.7 * stretch, 0.7 / np.sqrt(stretch)))


def draw_magnitude(axes: Axes, plane: Plane, image: Array, title: str) -> None:
    draw_streamlines(axes, plane, image)
    draw_scalar(axes, plane, np.linalg.norm(image, axis=-1), title, "size")


@dataclass
class Map:
    """One panel of a shot: a number that is worked out from the components of some quantities."""
    title: str
    quantities: list[Quantity]
    combine: Callable[..., Array]
    kind: str = "signed"
    clips: bool = False  # it may leave the few largest values beyond its scale
    streamlines: bool = False  # of the first quantity

    def values(self, plane: Plane) -> Array:
        return self.combine(*map(plane.at_corners, self.quantities))[..., None]


def component(title: str, quantity: Quantity, index: int = 0, **look: Any) -> Map:
    return Map(title, [quantity], lambda values: np.asarray(values[..., index]), **look)


def magnitude(title: str, quantity: Quantity, **look: Any) -> Map:
    return Map(title, [quantity], lambda values: np.asarray(np.linalg.norm(values, axis=-1)),
               "size", streamlines=True, **look)


def components(title: str, quantity: Quantity, plane: Plane, **look: Any) -> list[Map]:
    """Without those that vanish, by the dimension or to rounding by a symmetry."""
    sizes = np.abs(plane.at_corners(quantity)).max((0, 1))
    if len(sizes) == 1:
        return [component(title, quantity, **look)]
    return [component(f"{title}, {'xyz'[index]} component", quantity, index, **look)
            for index in np.flatnonzero(sizes > 1e-5 * sizes.max())]


def mark_view(axes: Axes, shot: Shot, color: str) -> None:
    left, right, bottom, top = shot.near.raster.extent
    axes.add_patch(Rectangle((left, bottom), right - left, top - bottom, fill=False, linewidth=1.3,
                             edgecolor=color, zorder=3))


def draw_mesh(axes: Axes, plane: Plane) -> None:
    """With a little room for what is then drawn on its sides."""
    draw_outlines(axes, plane, "black")
    left, right, bottom, top = plane.raster.extent
    room = 0.02 * min(right - left, top - bottom)
    axes.axis((left - room, right + room, bottom - room, top + room))


def draw_locator(axes: Optional[Axes], shot: Shot) -> None:
    """The overview of a shot that shows no field."""
    if axes:
        draw_mesh(axes, shot.whole)
        frame(axes, "the whole domain", shot.whole.axes)
        mark_view(axes, shot, style.BLUE)


def draw_overview(axes: Axes, shot: Shot, first: Map, scale: Normalize) -> None:
    image = shot.whole.raster.sample(first.values(shot.whole))[..., 0]
    draw_image(axes, shot.whole, image, "the whole domain", first.kind, scale)
    mark_view(axes, shot, "black" if first.kind == "signed" else "white")


def draw_shot(shot: Shot, panels: list[Map]) -> Figure:
    figure, all_axes, overview = new_shot(shot, len(panels))
    plane = shot.near
    left, right, bottom, top = plane.raster.extent
    seen = ((plane.corners >= (left, bottom)) & (plane.corners <= (right, top))).all(-1)
    for axes, panel in zip(all_axes, panels):
        values = panel.values(plane)
        image = plane.raster.sample(values)[..., 0]
        # A peak may fall between the pixels.
        peak = np.abs(values[seen]).max(initial=0) * (panel.kind != "range")
        scale = scale_of(np.append(image, peak or np.nan), panel.kind,
                         usual_limit(image) if panel.clips else None)
        if panel.streamlines:
            draw_streamlines(axes, plane, plane.image(panel.quantities[0]))
        add_color_bar(axes, draw_image(axes, plane, image, panel.title, panel.kind, scale))
        if overview and panel is panels[0]:
            draw_overview(overview, shot, panel, scale)
    return figure
