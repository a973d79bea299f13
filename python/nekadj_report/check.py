"""The section on the gradient check: the adjoint beside finite differences."""
from typing import Iterator

import numpy as np

from nekadj import Folder
from nekadj.folder import Json

from . import style
from .content import Facts, Item, Notice, Picture, Table

VERDICTS = {
    "passed": Notice("Passed: the gradient agrees with finite differences.", "good"),
    "failed": Notice("Failed: the gradient disagrees with finite differences.", "bad"),
    "unresolved": Notice("No verdict: the finite differences cannot judge the gradient.")}
FLAWS = {"kink": "the objective has a kink here", "jump": "the objective jumps here",
         "erratic": "the differences converge at no distance"}


def draw_directions(axes: style.Axes, rows: list[tuple[str, Json]]) -> None:
    places = np.arange(len(rows))
    axes.barh(places, [row.get("differences", np.nan) for _, row in rows], 0.6,
              color=style.SKY, label="finite differences")
    axes.plot([row["adjoint"] for _, row in rows], places, "D", color="black", label="adjoint")
    axes.set_yticks(places, [style.plain(name) for name, _ in rows])
    axes.set(xlabel="derivative of the objective along the direction")
    axes.use_sticky_edges = False
    axes.invert_yaxis()
    axes.legend()


def draw_taylor(axes: style.Axes, rows: list[Json]) -> None:
    points = [(row["distance"], abs(row["remainder"])) for row in rows if row["remainder"]]
    axes.set(xlabel="distance h along the gradient", ylabel="|J(u + h d) - J(u) - h <g, d>|")
    if not points:
        return
    distance, remainder = np.array(points).T
    for order, line in ((1, ":"), (2, "--")):
        axes.loglog(distance, remainder[0] * (distance / distance[0])**order, line,
                    color=style.GRAY, label=f"order {order}")
    axes.loglog(distance, remainder, "o-", color=style.BLUE, label="Taylor remainder")
    axes.legend()


def facts(check: Json) -> Iterator[tuple[str, str]]:
    for key, label, form in (("relative_error", "relative error", ".1e"),
                             ("taylor_order", "Taylor order", ".2f"),
                             ("dot_product", "dot-product test", ".1e")):
        if key in check:
            yield label, format(check[key], form)
    for key, label in (("from_discrete", "from the discrete gradient"),
                       ("from_pointwise", "from pointwise differences")):
        if "l2" in check.get(key, {}):
            yield label, f"{check[key]['l2']:.1e}"
    for control, found in check["controls"].items():
        if "zero_within" in found:
            yield f"by {control}", f"both are zero to within {found['zero_within']:.1e}"
        if "no_derivative" in found:
            yield f"by {control}", FLAWS[found["no_derivative"]]


def section(folder: Folder) -> Iterator[Item]:
    check = folder.summary.get("check")
    if not check:
        return
    yield VERDICTS[check["verdict"]]
    yield Facts(list(facts(check)))
    rows = [(control if len(found["directions"]) == 1 else f"{control}: {row['name']}", row)
            for control, found in check["controls"].items() for row in found["directions"]]
    figure, (left, right) = style.new_figure(2, height=max(3.6, 0.25 * len(rows)))
    draw_directions(left, rows)
    draw_taylor(right, check["taylor"])
    yield Picture("check", figure,
                  "Left: derivatives along directions of unit norm. Right: the Taylor remainder, "
                  "which falls at order 2 until the gradient's error, or rounding, shows.")
    yield Table(["direction", "finite differences", "adjoint"],
                [[name, f"{row.get('differences', np.nan):.10e}", f"{row['adjoint']:.10e}"]
                 for name, row in rows])
