#!/usr/bin/python3
"""Redraws the results of Schanen, Marin, Zhang and Anitescu from nekadj's own runs and model."""
import argparse
import json
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Iterator, Sequence

from nekadj import Folder, InputError
from nekadj.folder import Json
from nekadj_report import bench, check, controls, style
from nekadj_report.content import Facts, Item, Picture, Table
from nekadj_report.page import Page
from nekadj_report.plane import open_plane

ROOT = Path(__file__).resolve().parent.parent
SNAPSHOTS = 50
# The paper's table: a snapshot in GB, the bandwidth in GB/s, the stride and the normalized runtime.
PUBLISHED = [(95, 1.61, 59, 3.3), (189, 2.07, 91, 3.7), (377, 2.02, 186, 4.0),
             (754, 1.87, 403, 4.3), (1507, 2.10, 717, 4.4), (7533, 2.25, 3348, 4.8)]
PUBLISHED_ADJOINT_STEP = 2.2  # in forward steps


def overrides(*settings: str) -> list[str]:
    return [word for setting in settings for word in ("--set", setting)]


class Program:
    def __init__(self, path: Path, runs: Path, quick: bool) -> None:
        self.path, self.runs, self.quick = path.resolve(), runs, quick

    def call(self, *words: object, ranks: int = 1) -> str:
        launcher = [*shlex.split(os.environ.get("MPIEXEC", "mpirun")), "-n", ranks]
        command = [*(launcher if ranks > 1 else []), self.path, *words]
        with tempfile.TemporaryDirectory() as mpi_files:
            # Open MPI then starts no daemon for a lone rank, and no other job removes its files.
            environment = {"OMPI_MCA_ess_singleton_isolated": "1",
                           "OMPI_MCA_orte_tmpdir_base": mpi_files, **os.environ}
            return subprocess.run(list(map(str, command)), check=True, stdout=subprocess.PIPE,
                                  text=True, env=environment).stdout

    def run(self, name: str, *words: object, ranks: int = 1) -> Folder:
        self.runs.mkdir(parents=True, exist_ok=True)
        self.call(*words, "--out", self.runs / name, "--quiet", ranks=ranks)
        return Folder(self.runs / name)

    def plan(self, *words: object) -> Json:
        return dict(json.loads(self.call("plan", "--json", "--snapshots", SNAPSHOTS, *words)))


def pointwise(program: Program) -> Iterator[Item]:
    smaller = overrides("MESH.elements=2, 2") if program.quick else []
    folder = program.run("pointwise", "check", ROOT / "cases/one-step.par", "--pointwise", *smaller)
    yield Facts(list(check.facts(folder.summary["check"])))
    with open_plane(folder) as plane:
        yield controls.pointwise_check(plane)


def recomputations(program: Program) -> Iterator[Item]:
    lengths = [1000, 50_000] if program.quick else [
        500, 1000, 1400, 2000, 3000, 4000, 5000, 6500, 8000, 12_000, 23_000, 35_000, 50_000]
    counts: dict[str, dict[int, int]] = {}
    for stride in (200, 250):
        for steps in lengths:
            plan = program.plan("--steps", steps, "--rerun", "--open-ended",
                                *overrides(f"CHECKPOINT.stride={stride}"))
            found = {(each["strategy"], each.get("schedule")): each["replayed_steps"]
                     for each in plan["strategies"]}
            for label, key in (("online", ("online", None)), ("offline", ("offline", "revolve")),
                               (f"twolevel, stride {stride}", ("twolevel", "revolve"))):
                counts.setdefault(label, {})[steps] = found[key]
    figure, (total, each_step) = style.new_figure(2, height=3.8)
    for label, curve in counts.items():
        total.plot(lengths, [curve[steps] / 1000 for steps in lengths], label=label)
        each_step.semilogx(lengths, [curve[steps] / steps for steps in lengths], ".-")
    total.set(xlabel="steps", ylabel="steps recomputed, thousands")
    each_step.set(xlabel="steps", ylabel="recomputations a step")
    total.legend()
    yield Picture("recomputations", figure,
                  f"Counted in dry runs of the schedules, with revolve and {SNAPSHOTS} snapshots. "
                  "As in the paper, the adjoint runs each step again to reverse it, and two "
                  "levels do not know the run's length.")
    yield Table(["steps", *counts],
                [[steps, *(curve[steps] for curve in counts.values())] for steps in lengths])


def runtime_by_stride(program: Program) -> Iterator[Item]:
    steps, strides = (200, [50, 200]) if program.quick else (1000, [50, 100, 250, 500, 1000])
    case = [ROOT / "cases/cavity3d.par", "--fresh", *overrides(
        "MESH.elements=2, 2, 2", "GENERAL.polynomialOrder=5", f"GENERAL.numSteps={steps}",
        f"CHECKPOINT.snapshots={SNAPSHOTS}")]
    runs = {schedule: [program.run(f"{schedule}-{stride}", *case, *overrides(
        f"CHECKPOINT.stride={stride}", f"CHECKPOINT.schedule={schedule}")).summary
        for stride in strides] for schedule in ("revolve", "mixed")}
    adjoint = statistics.median(run["seconds"]["adjoint_step"] / run["seconds"]["forward_step"]
                                for each in runs.values() for run in each)
    figure, (axes,) = style.new_figure(height=3.8)
    rows = []
    for (schedule, each), color in zip(runs.items(), style.COLORS):
        replays = [run["checkpoint"]["predicted_replayed_steps"] / steps for run in each]
        model = [count + adjoint for count in replays]
        measured = [run["normalized_runtime"] for run in each]
        axes.plot(strides, measured, "o", color=color, label=f"{schedule}, measured")
        axes.plot(strides, model, "--", color=color, label=f"{schedule}, model")
        rows += [[schedule, stride, *(f"{value:.2f}" for value in values)]
                 for stride, *values in zip(strides, replays, model, measured)]
    style.ticks_at(axes, strides)
    axes.set(xlabel="stride, steps", ylabel="reverse / forward time", ylim=(0, None))
    axes.legend(ncol=2)
    yield Picture("runtime", figure,
                  f"One run for each point: {steps:,} steps of a small 3D cavity on one rank, with "
                  f"{SNAPSHOTS} snapshots. The model is the replays a step plus the cost of an "
                  f"adjoint step, measured here as {adjoint:.2f} forward steps.")
    yield Table(["schedule", "stride", "replays a step", "model", "measured"], rows)


def table_of_strides(program: Program) -> Iterator[Item]:
    rows = []
    for size, bandwidth, stride, runtime in PUBLISHED:
        plan = program.plan("--steps", 100_000, "--size", f"{size}GB", "--bandwidth",
                            f"{bandwidth}GB/s", "--adjoint-time", PUBLISHED_ADJOINT_STEP,
                            "--open-ended",
                            *overrides("CHECKPOINT.schedule=revolve", "CHECKPOINT.minStride=1"))
        rows.append([size, bandwidth, stride, plan["stride"], runtime,
                     round(plan["normalized_runtime"], 2)])
    _, _, their_strides, our_strides, theirs, ours = zip(*rows)
    figure, (axes,) = style.new_figure()
    axes.plot(their_strides, theirs, "o", color="black", label="the paper's table")
    axes.plot(our_strides, ours, ".--", label="our model")
    style.ticks_at(axes, their_strides)
    axes.set(xlabel="stride, steps", ylabel="reverse / forward time", ylim=(0, 5.5))
    axes.legend()
    yield Picture("strides", figure,
                  "A model, and no run of ours: nekadj plan with the paper's sizes and bandwidths, "
                  f"steps of 1 s and adjoint steps of {PUBLISHED_ADJOINT_STEP} s.")
    yield Table(["snapshot, GB", "bandwidth, GB/s", "stride: paper", "model",
                 "normalized runtime: paper", "model"], rows)


def weak_scaling(program: Program, ranks: Sequence[int], given: list[Folder]) -> Iterator[Item]:
    length = overrides(f"GENERAL.numSteps={10 if program.quick else 250}")  # one whole stride
    yield from bench.scaling(given or [
        program.run(f"scaling-{count}", "bench", "scaling", *length, ranks=count)
        for count in ranks])


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--program", type=Path, default=ROOT / "build/nekadj",
                        help="the solver (build/nekadj)")
    parser.add_argument("--out", metavar="DIR", type=Path, default=Path("paper.out"),
                        help="for the page, its figures and the runs (paper.out)")
    parser.add_argument("--quick", action="store_true", help="fewer and smaller runs")
    scaling = parser.add_mutually_exclusive_group()
    scaling.add_argument("--ranks", metavar="N", type=int, nargs="+", default=[1, 2],
                         help="rank counts for weak scaling, started by $MPIEXEC or mpirun (1 2)")
    scaling.add_argument("--bench", metavar="DIR", type=Path, nargs="+", default=[],
                         help="take weak scaling from these folders of nekadj bench")
    arguments = parser.parse_args()
    if min(arguments.ranks) < 1:
        parser.error("--ranks takes counts of 1 or more")
    if not arguments.program.is_file():
        parser.error(f"there is no {arguments.program}: build it, or name it with --program")
    try:
        arguments.bench = [Folder(path) for path in arguments.bench]
    except InputError as error:
        parser.error(str(error))
    for folder in arguments.bench:
        if not folder.bench.get("scaling"):
            parser.error(f"{folder.path} holds no result of nekadj bench scaling")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    program = Program(arguments.program, arguments.out / "runs", arguments.quick)
    page = Page("Asynchronous two-level checkpointing, redrawn")
    page.add_part("After Schanen, Marin, Zhang and Anitescu")
    for title, items in {"Pointwise gradient check": pointwise(program),
                         "Recomputations": recomputations(program),
                         "Runtime against stride": runtime_by_stride(program),
                         "Weak scaling": weak_scaling(program, arguments.ranks, arguments.bench),
                         "Table of strides": table_of_strides(program)}.items():
        print(title, file=sys.stderr)
        page.add_heading(title)
        for item in items:
            page.add(item)
    print(page.write(arguments.out))


if __name__ == "__main__":
    try:
        main()
    except (subprocess.CalledProcessError, OSError, InputError) as failure:
        sys.exit(f"paper.py: {failure}")
