"""nekadj-report, and the scripts beside it."""
import base64
import fcntl
import json
import os
import shutil
import subprocess
import sys
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pytest

from harness import HERE, Runner, at_step, checkpoint

REPORT = HERE.parent.parent / "python"
sys.path.insert(0, str(REPORT))
from nekadj import Folder  # noqa: E402
from nekadj_report import check, fields, optimizer, schedule, signals, style, timing  # noqa: E402
from nekadj_report.framing import Framing  # noqa: E402
from nekadj_report.plane import Cut, open_plane  # noqa: E402

MARKUP = '<script>alert("&amp;")</script><img src=x>'
SMALL = ["cavity.par", "MESH.elements=2, 2", "GENERAL.polynomialOrder=5", "GENERAL.numSteps=40",
         "ADJOINT.method=discrete", *checkpoint(stride=10, snapshots=3)]


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.path, self.tags, self.texts = Path(path), [], []
        self.feed(self.path.read_text())

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.texts.append(data)

    def after(self, label):
        return self.texts[self.texts.index(label) + 1]

    def says(self, text):
        return any(text in each for each in self.texts)

    @property
    def pictures(self):
        return [attributes["alt"] for tag, attributes in self.tags if tag == "img"]


def call(*words, expect=0, **how):
    done = subprocess.run(list(map(str, words)), capture_output=True, text=True, **how)
    assert done.returncode == expect, done.stderr
    assert "Traceback" not in done.stderr
    return done


def report(*words, expect=0):
    done = call(REPORT / "nekadj-report", *words, expect=expect)
    assert bool(done.stderr) == bool(expect), done.stderr
    return Page(done.stdout.strip())


def bench_folder(path, ranks, **parts):
    path.mkdir()
    (path / "bench.json").write_text(json.dumps({"format": 1, "ranks": ranks, **parts}))
    return path


def scaling(runtime):
    return {"points_per_rank": 1000, "forward_step": 0.1, "adjoint_step": 0.2,
            "normalized_runtime": runtime, "predicted_normalized_runtime": 3.0}


@pytest.fixture(scope="module")
def checked(tmp_path_factory):
    return Runner(tmp_path_factory.mktemp("checked"))(
        *SMALL, "ADJOINT.controls=initial, boundary, viscosity", "OUTPUT.probes=(0.5, 0.5)",
        command="check", flags=["--pointwise"])


@pytest.fixture(scope="module")
def page(checked):
    return report(checked.folder)


def test_the_page_shows_what_the_folder_holds(checked, page):
    summary = checked.summary
    assert page.path == checked.folder / "report.html"
    assert page.pictures == ["check", "flow", "gradient-initial", "gradient-boundary", "pointwise",
                             "histories", "schedule", "time"]
    assert float(page.after("objective")) == pytest.approx(summary["objective"], rel=1e-8)
    assert float(page.after("derivative by viscosity")) == pytest.approx(
        summary["gradient"]["viscosity"], rel=1e-8)
    assert int(page.after("steps replayed")) == summary["checkpoint"]["replayed_steps"]
    assert page.after("snapshot").endswith("kB") and "$" not in page.after("snapshot")
    assert page.says("Passed") and (checked.folder / "case.par").read_text() in page.texts


def test_the_page_stands_alone_and_its_figures_lie_beside_it(page):
    anchors = {"#" + attributes["id"] for _, attributes in page.tags if "id" in attributes}
    assert {attributes["href"] for _, attributes in page.tags if "href" in attributes} == anchors
    assert not page.says("url(") and not page.says("@import")
    sources = [attributes["src"] for _, attributes in page.tags if "src" in attributes]
    assert sources == ["data:image/png;base64," + base64.b64encode(path.read_bytes()).decode()
                       for path in sorted((page.path.parent / "report-figures").iterdir())]


def test_the_diagram_accounts_for_every_step(checked):
    motions = schedule.sweeps(Folder(checked.folder).table("schedule.csv", ("action", "tier")))
    steps = {name: np.diff(each[..., 1]).sum() for name, each in motions.items()}
    assert steps == {"first sweep": 40, "adjoint": -40,
                     "replay": checked.summary["checkpoint"]["replayed_steps"]}
    assert all((np.diff(each[..., 0]) > 0).all() for each in motions.values())


def test_the_phases_add_up(checked):
    seconds = checked.summary["seconds"]
    assert sum(timing.phases(checked.summary).values()) == pytest.approx(
        seconds["setup"] + seconds["forward"] + seconds["reverse"])


def test_signed_fields_have_colors_centered_on_zero(checked):
    figure = next(fields.section(Folder(checked.folder))).figure
    speed, *signed = (axes.images[0] for axes in figure.axes)
    assert speed.get_clim()[0] == 0 and len(signed) == 4
    for image in signed:
        low, high = image.get_clim()
        assert low == -high < 0 and image.get_cmap().name == "RdBu_r"


@pytest.mark.parametrize("width,drawn", [(8, 8), (1000, 10), (0.01, 1 / 3)])
def test_only_a_slender_domain_is_stretched(run, width, drawn):
    result = run(*SMALL, "GENERAL.numSteps=0", "OBJECTIVE.type=", f"MESH.x=0, {width}")
    axes = next(fields.section(Folder(result.folder), Framing(zooms=False))).figure.axes[0]
    assert width / axes.get_aspect() == pytest.approx(drawn)


def test_fields_are_read_without_a_lock(checked):
    """A lock that is held fails other locks, as a file system without any does."""
    with open(checked.folder / "fields.h5") as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        with open_plane(Folder(checked.folder)) as plane:
            assert plane.fields.order == 5


def test_a_parameter_with_the_name_of_a_column(tmp_path):
    (tmp_path / "run.json").touch()
    (tmp_path / "iterations.csv").write_text(
        "iteration,objective,gradient_norm,step,evaluations,objective,step\n0,1,2,3,4,5,6\n")
    picture, _ = optimizer.section(Folder(tmp_path))
    assert {axes.get_ylabel(): axes.lines[0].get_ydata()[0] for axes in picture.figure.axes} == {
        "objective": 1, "norm of the gradient": 2, "parameter objective": 5, "parameter step": 6}


def curves_of(picture):
    return {axes.get_ylabel(): list(axes.lines[0].get_ydata()) for axes in picture.figure.axes}


def test_terms_signals_and_a_shape(run):
    result = run("bump.par", "OPTIMIZE.iterations=2", "TERM_STEP.type=energy",
                 "OBJECTIVE.value=drag + enstrophy + step", command="optimize")
    page, summary, table = report(result.folder), result.summary, result.table("iterations.csv")
    assert page.pictures[:5] == ["optimizer", "signals", "shape", "flow", "gradient-normal"]
    for name, value in summary["terms"].items():
        assert float(page.after(f"term {name}")) == pytest.approx(value, rel=1e-8)
    derivatives = summary["gradient"]["signals"]["push"]
    assert float(page.after("gradient norm, push")) == pytest.approx(np.linalg.norm(derivatives))
    assert curves_of(next(signals.section(Folder(result.folder)))) == {
        "best push": summary["optimize"]["signals"]["push"], "derivative by push": derivatives}
    # Terms are told from controls even while the search is under way.
    (result.folder / "summary.json").unlink()
    assert curves_of(next(optimizer.section(Folder(result.folder)))) == {
        label: list(table[column]) for label, column in {
            "objective": "objective", "norm of the gradient": "gradient_norm", "length": "length",
            "bump": "bump", "term drag": "drag", "term enstrophy": "enstrophy",
            "term step": "term_step"}.items()}


def test_a_check_by_signals_and_a_shape(run):
    folder = Folder(run("bump.par", command="check").folder)
    items = [*check.section(folder), *signals.section(folder)]
    assert [item.name for item in items if hasattr(item, "figure")] == ["check", "signals"]
    assert list(curves_of(items[-1])) == ["signal push", "derivative by push"]


def test_the_changes_of_a_search_to_fields(run):
    controls = ["initial", "boundary", "initialTemperature", "source"]
    result = run(*SMALL, "GENERAL.numSteps=5", "OPTIMIZE.iterations=1", "OPTIMIZE.goal=minimize",
                 "TEMPERATURE.conductivity=0.1", "TEMPERATURE.initial=x", "VELOCITY.force=0, temp",
                 "ADJOINT.controls=" + ", ".join(controls), command="optimize")
    assert {item.name for item in fields.section(Folder(result.folder)) if "-" in item.name} == {
        f"{group}-{control}" for group in ("gradient", "change") for control in controls}


def test_curved_elements_are_drawn_curved(run):
    result = run("cavity.par", "GENERAL.numSteps=1", "OBJECTIVE.type=", "MESH.elements=2, 2",
                 "MESH.map=(1 + x)*cos(pi*y), (1 + x)*sin(pi*y)", "BOUNDARY.ymax=wall",
                 "VELOCITY.initial=0, 0", "VELOCITY.force=y, 0")
    with open_plane(Folder(result.folder)) as plane:
        drawn = np.isfinite(plane.image("/final/pressure")[..., 0])
    radius = np.hypot(*np.meshgrid(plane.raster.x, plane.raster.y))
    assert drawn[(radius > 1.002) & (radius < 1.998)].all()
    assert not drawn[(radius < 0.998) | (radius > 2.002)].any()
    # Arcs of radius 1, 1.5 and 2, and three spokes. Inner sides belong to two elements.
    length = np.linalg.norm(np.diff(plane.outlines, axis=1), axis=-1).sum()
    assert length == pytest.approx(6 * np.pi + 4, rel=1e-3)


@pytest.mark.parametrize("warp", [0, 0.08])
def test_a_mid_plane_is_flat_whatever_the_elements(run, warp):
    bump = f"{warp}*sin(pi*x)*sin(pi*y)*sin(pi*z)"
    result = run("cavity3d.par", "GENERAL.numSteps=1", "OBJECTIVE.type=", "MESH.elements=2, 2, 2",
                 f"MESH.map=x + {bump}, y - {bump}, z + {bump}", "BOUNDARY.ymax=wall",
                 "VELOCITY.initial=sin(pi*x)*sin(pi*y)*sin(pi*z)*(x + 2*y + 3*z), 0, 0")
    for normal in (0, 2):
        with open_plane(Folder(result.folder), Cut(normal)) as plane:
            image = plane.image("/initial/velocity")[..., 0]
        place = np.meshgrid(plane.raster.x, plane.raster.y)
        place.insert(normal, 0.5)
        x, y, z = place
        exact = np.sin(np.pi * x) * np.sin(np.pi * y) * np.sin(np.pi * z) * (x + 2 * y + 3 * z)
        assert np.abs(image - exact).max() < 0.002 * exact.max()
        assert plane.place.endswith(f"{'xyz'[normal]} = 0.5")


def test_text_stays_text(tmp_path):
    folder = tmp_path / "<script>&amp;"
    folder.mkdir()
    (folder / "case.par").write_text(f"# </pre>{MARKUP}")
    (folder / "history.csv").write_text(
        "step,time,dt,cfl,kinetic_energy,force_$\\nothing{$_x\n0,0,1,1,1,1\n1,1,1,1,1,1\n")
    (folder / "summary.json").write_text(json.dumps({
        "format": 1, "status": "failed", "error": MARKUP, "solver": MARKUP,
        "gradient": {"parameters": {MARKUP: 1.0}},
        "profile": [{"path": MARKUP, "calls": 1, "min": 1, "mean": 1, "max": 1}]}))
    page = report(folder)
    assert page.pictures == ["histories", "profile"]
    assert "script" not in dict(page.tags)
    assert sum(MARKUP in text for text in page.texts) == 5 and folder.name in page.texts


def test_unfinished_runs(run):
    failed = run(*SMALL, "GENERAL.dt=1", expect=1)
    suspended = run(*SMALL, expect=75, **at_step(60))
    killed = Path(shutil.copytree(suspended.folder, run.folder / "killed"))
    (killed / "summary.json").unlink()
    with open(killed / "history.csv", "a") as table:
        table.write("41,0.04")
    page = report(failed.folder, suspended.folder, killed, "--out", run.folder / "new" / "folder")
    assert page.path.parent == run.folder / "new" / "folder"
    assert page.says(failed.summary["error"]) and page.says("--resume") and page.says("not ended")
    assert page.pictures.count("histories") == page.pictures.count("schedule") == 3


def test_a_report_does_not_hinder_a_resume(run):
    suspended = run(*SMALL, expect=75, **at_step(5))
    report(suspended.folder)
    assert run.resume(suspended, *SMALL).summary["resumed"]


def test_a_damaged_file_costs_only_its_section(checked, page, tmp_path):
    folder = Path(shutil.copytree(checked.folder, tmp_path / "damaged"))
    os.truncate(folder / "fields.h5", 1000)
    (folder / "adjoint.csv").write_text("step,time,norm\n1,two,3\n")
    damaged = report(folder, expect=1)
    assert damaged.says(f"cannot read {folder}/fields.h5") and damaged.says("adjoint.csv")
    assert damaged.pictures == ["check", "schedule", "time"]
    assert len(list((folder / "report-figures").iterdir())) == 3


@pytest.mark.parametrize("summary,message", [
    (None, "not an output folder"), ("{", "cannot read"), ("[]", "not nekadj's"),
    ('{"format": 2}', "has format 2")])
def test_bad_folders_are_refused(tmp_path, summary, message):
    if summary:
        (tmp_path / "summary.json").write_text(summary)
    assert message in call(REPORT / "nekadj-report", tmp_path, expect=2).stderr
    assert not list(tmp_path.glob("report*"))


def test_benchmarks_with_parts_missing(tmp_path):
    page = report(
        bench_folder(tmp_path / "four", 4, scaling=scaling(3.25)),
        bench_folder(tmp_path / "none", 2),
        bench_folder(tmp_path / "one", 1, scaling=scaling(3.125),
                     kernels=[{"name": "mass", "order": 7, "ns_per_point": 1.0}],
                     orders=[{"order": 7, "points": 512, "ns_per_point": 9.0}],
                     sizes=[{"points": 512, "ns_per_point": 9.0}]))
    assert page.pictures == ["scaling", "kernels", "orders", "sizes"]
    assert page.texts.index("3.125") < page.texts.index("3.25")


def test_the_launcher_when_built_and_installed_and_with_another_python_first(tmp_path):
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.25)\nproject(only_report NONE)\n"
        f'add_subdirectory("{REPORT}" python)\n')
    call("cmake", "-S", tmp_path, "-B", tmp_path / "a build")
    call("cmake", "--install", tmp_path / "a build", "--prefix", tmp_path / "a prefix")
    (tmp_path / "link").symlink_to(tmp_path / "a prefix/bin/nekadj-report")
    (tmp_path / "numpy.py").write_text("raise SystemExit(9)")
    (tmp_path / "python3").symlink_to(shutil.which("false"))
    path = os.pathsep.join([str(tmp_path), str(Path(sys.executable).parent), os.environ["PATH"]])
    if sys.executable != "/usr/bin/python3":
        (tmp_path / "python3").unlink()
    folder = bench_folder(tmp_path / "bench", 7)
    for launcher in ("a build/nekadj-report", "link"):
        done = call(tmp_path / launcher, folder, cwd=tmp_path, env={**os.environ, "PATH": path})
        assert Page(done.stdout.strip()).after("ranks") == "7"


def test_the_picture_of_the_readme(checked, tmp_path):
    call(sys.executable, REPORT / "picture.py", checked.folder, tmp_path / "cavity.png")
    picture = (tmp_path / "cavity.png").read_bytes()
    width = int.from_bytes(picture[16:20], "big")
    assert width == style.WIDTH * style.DOTS_PER_INCH and len(picture) < 120_000


def test_the_results_of_the_paper(tmp_path):
    given = bench_folder(tmp_path / "bench", 3, scaling=scaling(3.125))
    done = call(sys.executable, REPORT / "paper.py", "--quick", "--program", os.environ["NEKADJ"],
                "--out", tmp_path / "paper", "--bench", given)
    page = Page(done.stdout.strip())
    assert page.pictures == ["pointwise", "recomputations", "runtime", "scaling", "strides"]
    assert float(page.after("from pointwise differences")) < 1e-2 and "3.125" in page.texts
    row = page.texts.index("50,000")
    online, offline, two_level = (int(page.texts[row + i].replace(",", "")) for i in (1, 2, 3))
    assert two_level < 0.75 * online and two_level < offline < online
    row = page.texts.index("7,533")
    assert page.texts[row + 2] == page.texts[row + 3] == "3,348"
