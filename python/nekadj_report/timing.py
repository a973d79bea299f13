"""The section on where the time went."""
from typing import Iterator

from nekadj import Folder
from nekadj.folder import Json

from . import style
from .content import Facts, Item, Picture, Table

PROFILE_BARS = 30


def phases(summary: Json) -> dict[str, float]:
    seconds = summary.get("seconds", {})
    forward_wait, reverse_wait = (seconds.get(f"{sweep}_io_wait", 0)
                                  for sweep in ("forward", "reverse"))
    parts = {label: seconds[key] for key, label in (
        ("setup", "set-up"), ("steady", "search for the steady flow"),
        ("orbit", "search for the cycle"), ("modes", "search for modes")) if key in seconds}
    if "forward" in seconds:
        parts["first sweep"] = seconds["forward"] - forward_wait
    if "reverse" in seconds:
        adjoint = seconds.get("adjoint_step", 0) * summary.get("reversed_steps", summary["steps"])
        reverse = seconds["reverse"] - reverse_wait
        # A resumed run's steps were not all reversed in these seconds.
        if "resumed" in summary or not 0 < adjoint <= reverse:
            parts["reverse sweep"] = reverse
        else:
            parts.update({"replays and copies": reverse - adjoint, "adjoint steps": adjoint})
        parts["waiting for the disk"] = forward_wait + reverse_wait
    return parts if any(parts.values()) else {}


def bars(labels: list[str], seconds: list[float]) -> tuple[style.Figure, style.Axes]:
    figure, (axes,) = style.new_figure(height=0.8 + 0.28 * len(labels))
    drawn = axes.barh(range(len(labels)), seconds, tick_label=list(map(style.plain, labels)))
    axes.bar_label(drawn, [f"{each:.3g} s" for each in seconds], padding=4, fontsize=9.5)
    axes.set(xlabel="wall time, s", ylim=(len(labels) - 0.4, -0.6))
    axes.margins(x=0.1)
    axes.grid(False, axis="y")
    return figure, axes


def profile(regions: list[Json]) -> Iterator[Item]:
    least = sorted(region["mean"] for region in regions)[-PROFILE_BARS:][0]
    shown = [region for region in regions if region["mean"] >= least]
    figure, axes = bars([region["path"] for region in shown], [region["mean"] for region in shown])
    for bar, region in zip(axes.patches, shown):
        bar.set_color(style.SKY if "/" in region["path"] else style.BLUE)
    yield Picture("profile", figure, "The costliest regions of the profile, as means over the "
                  "ranks. A region's time includes that of the regions inside it.")
    yield Table(["region", "calls", "fastest rank, s", "mean, s", "slowest rank, s"],
                [[region[key] for key in ("path", "calls", "min", "mean", "max")]
                 for region in regions])


def section(folder: Folder) -> Iterator[Item]:
    summary = folder.summary
    seconds = summary.get("seconds", {})
    rows = [(f"{sweep} step", f"{1e3 * seconds[f'{sweep}_step']:.3g} ms")
            for sweep in ("forward", "adjoint") if f"{sweep}_step" in seconds]
    if "normalized_runtime" in summary:
        rows.append(("reverse / forward time", f"{summary['normalized_runtime']:.2f}"))
    if rows:
        yield Facts(rows)
    if parts := phases(summary):
        subject = ("the last run, at the best controls" if "optimize" in summary else
                   "the run since it was resumed" if "resumed" in summary else "the run")
        yield Picture("time", bars(list(parts), list(parts.values()))[0],
                      f"The phases of {subject}.")
    if summary.get("profile"):
        yield from profile(summary["profile"])
