"""The sections on benchmarks: those of one folder, and weak scaling over several."""
from typing import Iterator, Sequence

from nekadj import Folder
from nekadj.folder import Json

from . import style
from .content import Facts, Item, Picture, Table

MESH_COLUMNS = {"name": "mesh", "points": "points", "solver": "solver",
                "ns_per_point": "time a point and step, ns",
                "velocity_iterations": "velocity iterations",
                "pressure_iterations": "pressure iterations",
                "bytes_per_point": "memory a point, bytes"}
DESIGN_COLUMNS = {"name": "with", "forward_ratio": "forward step over the plain one",
                  "adjoint_ratio": "adjoint step over the plain one"}


def table(columns: dict[str, str], rows: list[Json]) -> Table:
    return Table(list(columns.values()), [[row.get(key) for key in columns] for row in rows])


def draw_curve(axes: style.Axes, rows: list[Json], x: str, y: str, label: str = "") -> None:
    points = sorted((row[x], row[y]) for row in rows if y in row)
    if points:
        axes.plot(*zip(*points), "o-", label=style.plain(label))


def kernels(rows: list[Json], machine: Json) -> Picture:
    figure, (cost, rate) = style.new_figure(2, height=3.8)
    for index, name in enumerate(dict.fromkeys(row["name"] for row in rows)):
        own = [row for row in rows if row["name"] == name]
        for axes, key in ((cost, "ns_per_point"), (rate, "gflops")):
            # A kernel keeps its color even if another has no rate.
            axes.set_prop_cycle(color=[style.COLORS[index % len(style.COLORS)]])
            draw_curve(axes, own, "order", key, name)
    if "dgemm_gflops" in machine:
        rate.axhline(machine["dgemm_gflops"], linestyle="--", color=style.GRAY)
    for axes, label in ((cost, "time a point, ns"), (rate, "GFLOP/s")):
        axes.set(xlabel="polynomial order", ylabel=label, ylim=(0, None))
        style.whole_ticks(axes.xaxis)
    rate.legend(*cost.get_legend_handles_labels(), loc="upper left", bbox_to_anchor=(1, 1))
    return Picture("kernels", figure, "The kernels' cost and speed. A dashed line is the speed of "
                   "a large matrix product on the same machine.")


def orders(rows: list[Json]) -> Picture:
    figure, (axes,) = style.new_figure(height=3)
    draw_curve(axes, rows, "order", "ns_per_point")
    axes.set(xlabel="polynomial order", ylabel="time a point and step, ns", ylim=(0, None))
    style.whole_ticks(axes.xaxis)
    return Picture("orders", figure, "The cost of a whole step, by order.")


def sizes(rows: list[Json]) -> Picture:
    figure, panels = style.new_figure(3, 3, 3)
    for axes, key, label in zip(panels, ("ns_per_point", "setup_ns_per_point", "bytes_per_point"),
                                ("time a point and step, ns", "set-up a point, ns",
                                 "memory a point, bytes")):
        draw_curve(axes, rows, "points", key)
        axes.set(xlabel="points", ylabel=label, xscale="log", ylim=(0, None))
    return Picture("sizes", figure, "Cost by the size of the mesh. A level line is a cost in "
                   "proportion to the points.")


def section(folder: Folder) -> Iterator[Item]:
    bench = folder.bench
    if not bench:
        return
    machine = bench.get("machine", {})
    yield Facts([("ranks", bench["ranks"]),
                 *((label, f"{machine[key]:.3g}") for key, label in (
                     ("dgemm_gflops", "matrix product, GFLOP/s"),
                     ("memory_gb_per_second", "memory, GB/s")) if key in machine)])
    if bench.get("kernels"):
        yield kernels(bench["kernels"], machine)
    if bench.get("orders"):
        yield orders(bench["orders"])
    if bench.get("sizes"):
        yield sizes(bench["sizes"])
    for name, columns in (("meshes", MESH_COLUMNS), ("design", DESIGN_COLUMNS)):
        if bench.get(name):
            yield table(columns, bench[name])


def scaling(folders: Sequence[Folder]) -> Iterator[Item]:
    rows = sorted(({**folder.bench["scaling"], "ranks": folder.bench["ranks"]}
                   for folder in folders if folder.bench.get("scaling")),
                  key=lambda row: int(row["ranks"]))
    if not rows:
        return
    figure, (steps, ratio) = style.new_figure(2)
    draw_curve(steps, rows, "ranks", "forward_step", "forward")
    draw_curve(steps, rows, "ranks", "adjoint_step", "adjoint")
    draw_curve(ratio, rows, "ranks", "normalized_runtime", "measured")
    draw_curve(ratio, rows, "ranks", "predicted_normalized_runtime", "model")
    for axes, label in ((steps, "time a step, s"), (ratio, "reverse / forward time")):
        style.ticks_at(axes, [row["ranks"] for row in rows])
        axes.set(xlabel="ranks", ylabel=label, ylim=(0, 1.2 * axes.get_ylim()[1]))
        if axes.lines:
            axes.legend(loc="lower left", ncol=2)
    yield Picture("scaling", figure, "Weak scaling: the mesh grows with the ranks, so a level "
                  "line is ideal.")
    columns = {"ranks": "ranks", "points_per_rank": "points a rank",
               "forward_step": "forward step, s", "adjoint_step": "adjoint step, s",
               "normalized_runtime": "reverse / forward", "predicted_normalized_runtime": "model"}
    yield table(columns, rows)
