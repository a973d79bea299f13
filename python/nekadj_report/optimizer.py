"""The section on an optimizer's progress."""
from itertools import islice
from typing import Iterator

from nekadj import Folder

from . import style
from .case_keys import read_case
from .content import Facts, Item, Picture

FIXED_COLUMNS = ("iteration", "objective", "gradient_norm", "step", "evaluations")
CURVES_SHOWN = 8  # of the controls, and again of the terms


def section(folder: Folder) -> Iterator[Item]:
    if outcome := folder.summary.get("optimize", {}):
        yield Facts([(key.replace("_", " "), value) for key, value in outcome.items()
                     if not isinstance(value, (dict, list))])
    table = folder.table("iterations.csv")
    if not table:
        return
    more = [name for name in table if name not in FIXED_COLUMNS]
    # The terms come last. A search that has not ended lists them only in its case.
    terms = [name.removeprefix("term_") for name in read_case(folder) if name.startswith("term_")]
    controls, of_terms = more[:len(more) - len(terms)], more[len(more) - len(terms):]
    numbers = {name: table[name] for name in controls}
    # A term's column has a prefix if its name is taken.
    values_of_terms = {f"term {name if name in terms else name.removeprefix('term_')}": table[name]
                       for name in of_terms}
    curves = {"objective": table["objective"], "norm of the gradient": table["gradient_norm"],
              **dict(islice(numbers.items(), CURVES_SHOWN)),
              **dict(islice(values_of_terms.items(), CURVES_SHOWN))}
    limits = {**{name.lower(): ends for name, ends in outcome.get("bounds", {}).items()},
              **{f"term {name}": ends for name, ends in outcome.get("constraints", {}).items()}}
    figure, panels = style.new_charts(len(curves))
    for axes, (label, values) in zip(panels, curves.items()):
        axes.plot(table["iteration"], values, "o-", markersize=3.5)
        axes.set(xlabel="iteration", ylabel=style.plain(label),
                 yscale="linear" if label in numbers else style.scale_for(values))
        style.draw_limits(axes, limits.get(label.lower().removeprefix("parameter "), {}))
        style.whole_ticks(axes.xaxis)
    yield Picture("optimizer", figure, "The objective, its gradient and the controls that are "
                  f"numbers, {'and the terms, ' if terms else ''}at each iteration."
                  + any(axes.lines[1:] for axes in panels)
                  * " Dashed lines are bounds and constraints.")
    if more:
        yield Facts([(f"last {name}", values[-1])
                     for name, values in {**numbers, **values_of_terms}.items()])
