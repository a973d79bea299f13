"""The section on checkpointing: the schedule as a diagram of step against time."""
import math
from typing import Any, Iterator

import numpy as np
from matplotlib.ticker import EngFormatter  # type: ignore[import]

from nekadj import Folder
from nekadj.arrays import Array
from nekadj.folder import Json

from . import style
from .content import Facts, Item, Picture

ACTIONS = ["advance", "store", "restore", "tape", "untape", "reverse"]
# The label, the rows' actions, the marker and its color.
TRANSFERS = [("write", ["write", "write_final"], "v", "black"),
             ("read", ["read", "read_final", "read_adjoint"], "^", style.GREEN),
             ("write of the adjoint", ["write_adjoint"], "D", style.PURPLE),
             ("move to the archive", ["move"], "s", style.ORANGE),
             ("copy to the archive", ["copy"], "P", style.ORANGE),
             ("failed transfer", ["fail"], "X", "red")]
# There is one of these for each step, so they are drawn small.
TAPE_TRANSFERS = [("tape entry written", "write_tape", "black"),
                  ("tape entry read", "read_tape", style.GREEN)]
CLOSE_UP_STEPS = 300


def sweeps(table: dict[str, Array]) -> dict[str, Array]:
    """Each kind of motion as segments x 2 ends x (seconds, step).

    A row has only its start. It ends when the solver next acts, or begins to wait.
    """
    action, seconds = table["action"], table["seconds"]
    starts = np.sort(seconds[np.isin(action, [*ACTIONS, "wait"])])
    ends = np.append(starts, seconds.max())[np.searchsorted(starts, seconds, "right")]
    advance, reverse = action == "advance", action == "reverse"
    if reverse.sum() > 1:
        # Nothing need follow the last reversal, so it is given the length of the one before.
        before, last = np.flatnonzero(reverse)[-2:]
        ends[last] = seconds[last] + ends[before] - seconds[before]
    segments = np.stack([seconds, table["from_step"], ends, table["to_step"]], 1).reshape(-1, 2, 2)
    reached = np.maximum.accumulate(np.where(advance, table["to_step"], 0))
    first = advance & (np.diff(reached, prepend=0) > 0) & (np.cumsum(reverse) == 0)
    return {"first sweep": segments[first], "replay": segments[advance & ~first],
            "adjoint": segments[reverse]}


def draw(axes: style.Axes, table: dict[str, Array], motions: dict[str, Array]) -> None:
    def mark(label: str, rows: Array, **look: Any) -> None:
        if rows.any():
            axes.plot(table["seconds"][rows], table["from_step"][rows], linestyle="", label=label,
                      **look)

    for (label, segments), color in zip(motions.items(), (style.BLUE, style.SKY, style.RED)):
        if len(segments):
            style.draw_segments(axes, segments, color=color, label=label, solid_capstyle="round")
    mark("snapshot in memory", table["action"] == "store", marker=".", markersize=3,
         color=style.GRAY)
    for label, action, color in TAPE_TRANSFERS:
        mark(label, table["action"] == action, marker=".", markersize=2, color=color)
    for label, actions, marker, color in TRANSFERS:
        mark(label, np.isin(table["action"], actions), marker=marker, color=color)
    axes.set(xlabel="wall time, s", ylabel="step")
    style.whole_ticks(axes.yaxis)


def diagram(table: dict[str, Array], strides: list[int]) -> Picture:
    motions = sweeps(table)
    adjoint = motions["adjoint"]
    steps = min(strides[0], CLOSE_UP_STEPS) if strides else CLOSE_UP_STEPS
    close_up = 2 <= steps < len(adjoint) / 2
    figure, panels = style.new_figure(1 + close_up, height=4.4)
    for axes in panels:
        draw(axes, table, motions)
    handles, labels = panels[0].get_legend_handles_labels()
    figure.legend(handles, labels, loc="upper center", ncol=4)
    figure.get_layout_engine().set(rect=(0, 0, 1, 0.97 - 0.05 * math.ceil(len(labels) / 4)))
    if close_up:
        (start, high), (end, low) = adjoint[-steps - 1, 1], adjoint[-1, 1]
        panels[0].set_title("the whole run")
        panels[1].set(xlim=(start, end), ylim=(low - 0.03 * steps, high + 0.03 * steps),
                      title=f"the last {steps} steps of the adjoint")
        panels[1].locator_params("x", nbins=5)
    return Picture("schedule", figure,
                   "The state that the solver holds, against time, on the first rank. The markers "
                   "of disk transfers stand where each began; they run in the background.")


def in_bytes(count: float) -> str:
    return str(EngFormatter("B", useMathText=False)(float(f"{count:.4g}")))


def facts(checkpoint: Json) -> Iterator[tuple[str, Any]]:
    if strides := checkpoint.get("strides"):
        yield "strides", len(strides)
        yield "longest stride, steps", max(strides)
    for key, label in (("replayed_steps", "steps replayed"),
                       ("predicted_replayed_steps", "replays predicted"),
                       ("tape_entries_written", "tape entries written"),
                       ("tape_entries_read", "tape entries read"),
                       ("snapshot_bytes", "snapshot"), ("tape_bytes", "tape entry"),
                       ("peak_memory_bytes", "peak memory"), ("stored_bytes", "written to disk")):
        if key in checkpoint:
            yield label, in_bytes(checkpoint[key]) if key.endswith("bytes") else checkpoint[key]


def section(folder: Folder) -> Iterator[Item]:
    checkpoint = folder.summary.get("checkpoint", {})
    if checkpoint:
        yield Facts(list(facts(checkpoint)))
    if table := folder.table("schedule.csv", words=("action", "tier")):
        yield diagram(table, checkpoint.get("strides", []))
