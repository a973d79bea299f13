"""The look that all figures share."""
import io
from typing import Any, Callable

import matplotlib  # type: ignore[import]
import numpy as np
from matplotlib.axes import Axes  # type: ignore[import]
from matplotlib.backends.backend_agg import FigureCanvasAgg  # type: ignore[import]
from matplotlib.figure import Figure  # type: ignore[import]
from matplotlib.ticker import MaxNLocator  # type: ignore[import]
from PIL import Image  # type: ignore[import]

from nekadj.arrays import Array

__all__ = ["Axes", "Figure"]

# Okabe and Ito's colors, which stay distinct for color-blind readers.
BLUE, RED, GREEN, ORANGE, PURPLE, SKY = (
    "#0072b2", "#d55e00", "#009e73", "#e69f00", "#cc79a7", "#56b4e9")
GRAY = "#666666"
COLORS = (BLUE, RED, GREEN, ORANGE, PURPLE, SKY, "black", "#aaaaaa")
WIDTH = 10.0  # inches
DOTS_PER_INCH = 130
ANIMATION_DOTS_PER_INCH = 96


def new_figure(count: int = 1, columns: int = 2, height: float = 3.4) -> tuple[Figure, list[Axes]]:
    """A page-wide figure of `count` panels, in rows of that height."""
    matplotlib.rcdefaults()
    matplotlib.rcParams.update({
        "font.size": 10.5, "axes.titlesize": 11, "legend.fontsize": 9.5,
        "axes.prop_cycle": matplotlib.cycler(color=COLORS), "axes.grid": True,
        "axes.axisbelow": True, "grid.color": "#e6e6e6", "axes.spines.top": False,
        "axes.spines.right": False, "axes.formatter.limits": (-3, 5),
        "axes.formatter.use_mathtext": True, "legend.edgecolor": "none", "lines.markersize": 5,
        "figure.constrained_layout.h_pad": 0.08, "figure.constrained_layout.w_pad": 0.08,
        "agg.path.chunksize": 10000})
    columns = max(1, min(columns, count))
    rows = max(1, -(-count // columns))
    figure = Figure((WIDTH, height * rows), DOTS_PER_INCH, layout="constrained")
    FigureCanvasAgg(figure)
    return figure, [figure.add_subplot(rows, columns, index + 1) for index in range(count)]


def new_charts(count: int) -> tuple[Figure, list[Axes]]:
    """Small panels, three abreast unless two fill their rows better."""
    return new_figure(count, 2 if count in (2, 4) else 3, 2.8)


def draw_segments(axes: Axes, segments: Array, **look: Any) -> None:
    """Segments x 2 ends x 2, as one line with gaps: a LineCollection makes an object of each."""
    gaps = np.full((len(segments), 1, 2), np.nan)
    axes.plot(*np.concatenate([segments, gaps], 1).reshape(-1, 2).T, **look)


def draw_limits(axes: Axes, limits: dict[str, float]) -> None:
    """A curve's `lowest` and `highest`. One that keeps to a limit does not show its rounding."""
    for value in set(limits.values()):
        axes.axhline(value, color=RED, linestyle="--", linewidth=1)
    low, high = axes.get_ylim()
    if limits and high - low < 1e-4 * abs(high):
        axes.set_ylim(high - 1e-2 * abs(high), high + 1e-2 * abs(high))


def scale_for(values: Array) -> str:
    """Logarithmic for positive values that span well over a decade."""
    values = values[np.isfinite(values)]
    return "log" if len(values) and 0 < 20 * values.min() < values.max() else "linear"


def plain(text: Any) -> str:
    """A label that Matplotlib will not take for mathematics."""
    return str(text).replace("$", r"\$")


def whole_ticks(axis: Any) -> None:
    axis.set_major_locator(MaxNLocator(integer=True))


def ticks_at(axes: Axes, values: Any) -> None:
    """A logarithmic x axis that is labelled at these values alone."""
    values = sorted(set(values))
    axes.set_xscale("log")
    axes.set_xticks(values, [f"{value:,}" for value in values])
    axes.set_xticks([], minor=True)


def png(figure: Figure, dots_per_inch: int = DOTS_PER_INCH) -> bytes:
    buffer = io.BytesIO()
    # Left to savefig, the layout would cost a second drawing of the whole figure.
    if layout := figure.get_layout_engine():
        layout.execute(figure)
        figure.set_layout_engine(None)
    figure.savefig(buffer, format="png", dpi=dots_per_inch, metadata={"Software": None})
    return buffer.getvalue()


def as_image(figure: Figure, dots_per_inch: int = DOTS_PER_INCH) -> Any:
    return Image.open(io.BytesIO(png(figure, dots_per_inch))).convert("RGB")


def small_png(figure: Figure) -> bytes:
    """With a palette of 256 colors, which makes the file a third of the size."""
    image, buffer = as_image(figure), io.BytesIO()
    image.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=1).save(buffer, "png", optimize=True)
    return buffer.getvalue()


def animated_png(figure: Figure, show: Callable[[int], None], count: int) -> bytes:
    """Of the figure after each call of `show`. All frames keep the layout and the colors of the
    last."""
    frames: list[Any] = []
    buffer = io.BytesIO()
    for index in reversed(range(count)):
        show(index)
        frames.insert(0, as_image(figure, ANIMATION_DOTS_PER_INCH))
    sample = Image.fromarray(np.vstack([np.asarray(frame)[::2, ::2] for frame in frames]))
    palette = sample.quantize(256, Image.Quantize.MAXCOVERAGE)
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    first.save(buffer, "png", save_all=True, append_images=rest, loop=0,
               duration=max(100, 2000 // count))
    return buffer.getvalue()
