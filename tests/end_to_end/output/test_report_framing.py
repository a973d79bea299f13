"""What the report's pictures show, and how they are framed. Few are rendered, which takes long."""
import io

import numpy as np
import pytest
from PIL import Image

import nekadj
from harness import Runner
from nekadj_report import command, fields, fit, optimizer, signals, spectrum
from nekadj_report.field_file import Curl
from nekadj_report.framing import Framing
from nekadj_report.plane import Cut, open_plane

# Streaks whose mid-plane in z is a nodal one.
STREAKS = ["cavity3d.par", "GENERAL.numSteps=0", "OBJECTIVE.type=", "BOUNDARY.ymax=wall",
           "MESH.elements=2, 2, 2", "VELOCITY.initial=sin(pi*y)*sin(2*pi*z)*(1 + 0.1*x), 0, 0"]


def pictures(items, *names):
    """The first of each name. What follows the last is not made."""
    found = {}
    for item in items:
        if getattr(item, "name", None) in names:
            found.setdefault(item.name, item)
        if len(found) == len(names):
            return [found[name] for name in names]
    raise AssertionError(f"only {list(found)} of {names}")


def panels(picture):
    return {axes.get_title() or axes.get_ylabel(): axes for axes in picture.figure.axes}


def of_fields(result, name, **framing):
    return pictures(fields.section(nekadj.load(result.folder), Framing(**framing)), name)[0]


@pytest.fixture(scope="module")
def wake(tmp_path_factory):
    run = Runner(tmp_path_factory.mktemp("wake"))
    coarse = ["wake.par", "GENERAL.polynomialOrder=4", "MODES.tolerance=1e-4"]
    return run(*coarse, run(*coarse, command="steady").as_start, command="eigen")


def test_a_small_body_is_enlarged_beside_the_whole_domain(wake):
    shown = panels(of_fields(wake, "flow"))
    assert np.ptp(shown["the whole domain"].get_xlim()) > 30
    left, right = shown["vorticity"].get_xlim()
    assert left < -0.5 and 2 < right < 8
    box, = shown["the whole domain"].patches
    assert (box.get_x(), box.get_x() + box.get_width()) == pytest.approx((left, right))


def test_a_view_is_taken_as_given(wake):
    assert panels(of_fields(wake, "flow", view=(-3, 1, 0, 2)))["vorticity"].axis() == (-3, 1, 0, 2)
    assert "the whole domain" not in panels(of_fields(wake, "flow", zooms=False))
    with pytest.raises(nekadj.InputError, match="holds no part of the domain"):
        of_fields(wake, "flow", view=(100, 101, 0, 1))


def test_modes_keep_their_peaks_and_the_control_map_its_sign(wake):
    found = list(fields.section(nekadj.load(wake.folder)))
    assert [item.name for item in found] == ["flow", "mode", "mode", "wavemaker", "mode", "mode"]
    for picture, name in zip(found[1:3] + found[4:], ("direct", "adjoint", "by_force", "by_base")):
        title = f"{'growth rate' if name.startswith('by_') else 'real'}, y component"
        peak = np.abs(wake.field(f"/modes/{name}1/real")[:, 1]).max()
        assert 0.97 * peak < panels(picture)[title].images[0].get_clim()[1] < 1.2 * peak, name
    drag = -np.sum(wake.field("/modes/by_force1/real") * wake.field("/initial/velocity"), axis=1)
    image = panels(found[3])["control map of the growth rate"].images[0].get_array()
    assert (image.min(), image.max()) == pytest.approx((drag.min(), drag.max()), rel=0.1)


def test_one_eigenvalue_has_a_readable_axis_with_the_neutral_line(wake):
    axes, = next(spectrum.section(nekadj.load(wake.folder))).figure.axes
    growth, frequency = wake.summary["eigenvalues"][0]
    left, right, bottom, top = axes.axis()
    assert left < 0 < frequency < right < 2 * frequency
    assert -2 * abs(growth) < bottom < min(0, growth) and max(0, growth) < top < 2 * abs(growth)
    assert "neutral" in [line.get_label() for line in axes.lines]


def test_floquet_multipliers_lie_in_the_unit_circle(run):
    result = run("poiseuille-stability.par", "MESH.elements=2, 2", "GENERAL.polynomialOrder=4",
                 "VELOCITY.viscosity=0.1", "VELOCITY.force=0.2, 0", "GENERAL.endTime=1",
                 "MODES.baseFlow=evolving", "MODES.adjoint=no", command="eigen")
    axes = panels(next(spectrum.section(nekadj.load(result.folder))))["Floquet multipliers"]
    assert axes.lines[0].get_xydata() == pytest.approx(np.array(result.summary["multipliers"]))
    assert np.linalg.norm(axes.patches[-1].get_xy(), axis=1) == pytest.approx(1)


def test_a_3d_field_is_cut_where_it_is_largest_or_where_asked(run):
    result = run(*STREAKS)

    def shown(**framing):
        picture = of_fields(result, "flow", **framing)
        speed = panels(picture)["speed and streamlines"].images[0].get_array().max()
        return picture.caption.split("plane ")[1], speed
    assert shown() == ("x = 1.", pytest.approx(1.1, rel=0.01))
    assert shown(cut=Cut(2, 0.25)) == ("z = 0.25.", pytest.approx(1.1, rel=0.01))
    assert shown(cut=Cut(2)) == ("z = 0.5.", pytest.approx(0, abs=1e-5))
    with pytest.raises(nekadj.InputError, match="z = 2 misses the domain, which goes from 0 to 1"):
        shown(cut=Cut(2, 2))


def test_the_vorticity_is_the_programs(run):
    result = run(*STREAKS, "OUTPUT.fields=vorticity", "MESH.map=x + 0.2*y*z, y + 0.1*x*x, z",
                 "VELOCITY.initial=y*z, x*sin(z), x*y*y")
    with open_plane(nekadj.load(result.folder)) as plane:
        drawn = plane.fields.read(Curl("/final/velocity"), plane.fields.all)
    assert drawn == pytest.approx(result.field("/final/vorticity"), abs=1e-10)


@pytest.mark.parametrize("words, wanted", [
    ("--view -2,10,-3,3 --plane Z=-0.5", (Framing(view=(-2, 10, -3, 3)), Cut(2, -0.5))),
    ("--view=all --plane x", (Framing(zooms=False), Cut(0))), ("", (Framing(), None)),
    ("--view 1,0,0,1", None), ("--view 0,1,0", None), ("--view 0,inf,0,1", None),
    ("--plane w", None), ("--plane z=", None), ("--plane z=nan", None)])
def test_options(monkeypatch, capsys, words, wanted):
    monkeypatch.setattr("sys.argv", ["nekadj-report", *words.split(), "a.out"])
    if wanted:
        arguments = command.parse_arguments()
        assert (arguments.view, arguments.plane) == wanted
    else:
        with pytest.raises(SystemExit):
            command.parse_arguments()
        assert "expected" in capsys.readouterr().err


def test_scalars_an_animation_and_a_parallel_flows_profiles(run):
    result = run("poiseuille-growth.par", "GENERAL.polynomialOrder=5", "GENERAL.endTime=0.15",
                 "GENERAL.writeInterval=2", "OUTPUT.averageFrom=0", "TEMPERATURE.conductivity=1",
                 "TEMPERATURE.initial=3 + y")
    scalars, animation, profiles = pictures(fields.section(nekadj.load(result.folder)),
                                            "scalars", "animation", "profiles")
    temperature = result.field("/final/temperature")
    assert panels(scalars)["temperature"].images[0].get_clim() == pytest.approx(
        (temperature.min(), temperature.max()), abs=0.01)
    assert Image.open(io.BytesIO(animation.png)).n_frames == 3
    y, u = panels(profiles)["mean velocity"].lines[0].get_data()
    assert len(y) == 21 and u == pytest.approx(1 - y**2, abs=1e-3)


def test_other_means_have_profiles_along_lines(run):
    result = run("cavity.par", "GENERAL.numSteps=2", "OBJECTIVE.type=", "OUTPUT.averageFrom=0")
    lines = panels(of_fields(result, "profiles", zooms=False))["y"].lines
    assert [round(float(line.get_label()[4:]), 1) for line in lines] == [0.2, 0.4, 0.6, 0.8]


def test_a_shape_before_and_after_within_its_constraint(run):
    result = run("least-drag.par", "OPTIMIZE.iterations=2", "GENERAL.polynomialOrder=4",
                 "BOUNDS.a2=-inf, 0.3", command="optimize")
    shown = panels(of_fields(result, "shape"))
    before, after = (np.linalg.norm(line.get_xydata(), axis=1)
                     for line in shown["the boundaries"].lines[:2])
    assert np.nanmin(before) == pytest.approx(1, abs=1e-3) and np.nanmin(after) < 0.9
    assert np.ptp(shown["the boundaries"].get_xlim()) < 8
    curves = panels(pictures(optimizer.section(nekadj.load(result.folder)), "optimizer")[0])
    limits = {name: [line.get_ydata()[0] for line in axes.lines[1:]]
              for name, axes in curves.items() if axes.lines[1:]}
    assert limits == {"a2": [0.3], "term area": [np.pi]}


def test_a_signal_is_drawn_in_time_within_its_bounds(run):
    result = run("bump.par", "OPTIMIZE.iterations=1", "SIGNAL_PUSH.window=0.01, 0.03",
                 "BOUNDS.push=-5, 6", command="optimize")
    curve, *bounds = panels(next(signals.section(nekadj.load(result.folder))))["best push"].lines
    assert list(curve.get_xdata()[[0, -1]]) == [0.01, 0.03]
    assert sorted(line.get_ydata()[0] for line in bounds) == [-5, 6]


def test_the_fit_to_a_spreadsheets_table(run, tmp_path):
    table = tmp_path / "my readings.csv"
    table.write_text("time;probe1_u;probe2_v\n0;0,1;0,3\n0,02;;0,4\n0,04;0,2;0,5\n1;9;9\n")
    result = run("recovery.par", "GENERAL.numSteps=4", f"OBJECTIVE.target=file({table})",
                 "PARAMETERS.swirl=0.5", "OUTPUT.probes=(0.2, 0.2), (0.7, 0.4)")
    picture, = fit.section(nekadj.load(result.folder))
    history = result.table("history.csv")
    assert panels(picture)["all readings"].lines[-1].get_xydata() == pytest.approx(np.array(
        [[0.1, history["probe1_u"][0]], [0.3, history["probe2_v"][0]],
         [0.4, history["probe2_v"][2]], [0.2, history["probe1_u"][4]],
         [0.5, history["probe2_v"][4]]]))
    table.unlink()
    notice, = fit.section(nekadj.load(result.folder))
    assert "cannot be shown" in notice.text and "my readings.csv" in notice.text
