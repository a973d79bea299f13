"""The section on an optimizer's progress."""
from typing import Iterator

from . import style
from .content import Facts, Item, Picture
from .folder import Folder

FIXED_COLUMNS = ("iteration", "objective", "gradient_norm", "step", "evaluations")
CONTROLS_SHOWN = 8


def section(folder: Folder) -> Iterator[Item]:
    if outcome := folder.summary.get("optimize"):
        yield Facts([(key.replace("_", " "), value) for key, value in outcome.items()
                     if not isinstance(value, (dict, list))])
    table = folder.table("iterations.csv")
    if not table:
        return
    controls = [name for name in table if name not in FIXED_COLUMNS]
    curves = {"objective": table["objective"], "norm of the gradient": table["gradient_norm"],
              **{name: table[name] for name in controls[:CONTROLS_SHOWN]}}
    figure, panels = style.new_charts(len(curves))
    for axes, (label, values) in zip(panels, curves.items()):
        axes.plot(table["iteration"], values, "o-", markersize=3.5)
        axes.set(xlabel="iteration", ylabel=style.plain(label), yscale=style.scale_for(values))
        style.whole_ticks(axes.xaxis)
    yield Picture("optimizer", figure, "The objective, its gradient and the controls that are "
                  "numbers, at each iteration.")
    if controls:
        yield Facts([(f"last {name}", table[name][-1]) for name in controls])
