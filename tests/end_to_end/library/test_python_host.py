"""The package as a guest in a Python process. Each test is a program of its own."""
import subprocess
import textwrap

import pytest

from harness import SHIPPED
from library.hosting import python

START = """
import os, sys, time
import numpy as np
import nekadj

def cavity(steps, **keys):
    return nekadj.Case(nekadj.CASES / "cavity.par", {
        "GENERAL.numSteps": steps, **{key.replace("_", "."): value for key, value in keys.items()}})
"""
SMALL = "GENERAL_polynomialOrder=4, MESH_elements=(2, 2)"


@pytest.fixture
def script(tmp_path):
    (tmp_path / "scratch").mkdir()

    def script(text, **environment):
        return python(tmp_path, "-c", START + textwrap.dedent(text),
                      TMPDIR=str(tmp_path / "scratch"), **environment)
    return script


def test_it_is_silent_needs_no_mpi4py_and_leaves_nothing(script, tmp_path):
    assert script("""
        case = cavity(20, CHECKPOINT_stride=5)
        seen = []
        case.gradient(objective=lambda u: (seen.extend(os.walk("scratch")), (0, u))[1])
        assert any(files for _, _, files in seen), "the checkpoints are not under TMPDIR"
        assert not {"mpi4py", "h5py", "matplotlib"} & set(sys.modules)
        """) == ""
    assert [path.name for path in tmp_path.rglob("*")] == ["scratch"]


def test_memory_descriptors_threads_and_files_stay_flat(script):
    script(f"""
        import ctypes, gc
        class Heap(ctypes.Structure):
            _fields_ = [("fields", ctypes.c_size_t * 10)]
        mallinfo = ctypes.CDLL(None).mallinfo2
        mallinfo.restype = Heap

        def usage():
            gc.collect()
            heap = mallinfo().fields
            return np.array([heap[4] + heap[7], len(gc.get_objects()),
                             len(os.listdir("/proc/self/fd")), len(os.listdir("/proc/self/task")),
                             sum(1 + len(files) for _, _, files in os.walk("scratch"))])

        def assert_flat(action, count):
            for index in range(count):  # until the allocators' own caches are full
                action(index)
            before = usage()
            for index in range(count):
                action(index)
            growth = usage() - before
            assert growth[0] < 20000 and growth[1] < 50 and not growth[2:].any(), growth

        def call(index):
            keywords = [{{}}, {{"initial": 0.9 * case.initial}}, {{"viscosity": 0.02}},
                        {{"force": case.initial, "objective": lambda u: (0, u)}}, {{"typo": 1}}]
            try:
                case.gradient(**keywords[index % 5])
            except nekadj.InputError:
                assert index % 5 == 4

        def open_and_close(index):
            other = cavity(4, CHECKPOINT_stride=2, GENERAL_solver=["auto", "iterative"][index % 2],
                           {SMALL})
            other.gradient()
            if index % 3:  # or else the collector does
                other.close()

        with cavity(4, CHECKPOINT_stride=2, {SMALL}) as case:
            assert_flat(call, 1000)
            assert_flat(open_and_close, 100)
        assert os.listdir("scratch") == []
        """)


def test_two_cases_are_open_at_once_and_share_a_folder_of_checkpoints(script):
    script("""
        keys = {"CHECKPOINT_stride": 4, "CHECKPOINT_directory": os.path.abspath("shared")}
        first, second = cavity(20, **keys), cavity(12, VELOCITY_viscosity=0.1, **keys)
        alone = [case.gradient(objective=lambda u: (0, u)).gradient["initial"]
                 for case in (first, second)]

        def with_the_other(velocity):
            assert os.listdir("shared")
            inner = second.gradient(objective=lambda u: (0, u)).gradient["initial"]
            assert np.array_equal(inner, alone[1])
            return 0, velocity
        outer = first.gradient(objective=with_the_other).gradient["initial"]
        assert np.array_equal(outer, alone[0])
        assert not np.array_equal(*alone) and os.listdir("scratch") == []
        """)


def test_ctrl_c_stops_the_very_next_step(script):
    """The library asks after each step whether to stop, and this counts how often."""
    script(f"""
        import signal, warnings
        warnings.filterwarnings("ignore", "the base flow is not steady")
        from nekadj.handle import Handle
        asked, moment, plain = 0, -1, Handle.should_stop

        def should_stop(self, context):
            global asked
            asked += 1
            if asked == moment:
                os.kill(os.getpid(), signal.SIGINT)
                time.sleep(1)
            return plain(self, context)
        Handle.should_stop = should_stop

        case = cavity(30, CHECKPOINT_snapshots=2, CHECKPOINT_stride=10, {SMALL})
        before = case.gradient().gradient["initial"]
        steps = asked
        assert steps > 31 + 30 + 30  # forward, in reverse, and the replays
        calls = [(case.gradient, moment) for moment in range(1, steps, 7)]
        calls += [(case.run, 9), (case.eigen, 40), (case.growth, 40),
                  (lambda: case.tangent({{"initial": before}}), 40)]
        for call, moment in calls:
            asked = 0
            try:
                call()
            except KeyboardInterrupt:
                assert asked == moment
            else:
                assert False, moment
        moment = -1
        assert np.array_equal(case.gradient().gradient["initial"], before)
        """)


def test_ctrl_c_from_outside_ends_a_run_of_days(script):
    script("""
        import subprocess
        case = cavity(10**9)
        subprocess.Popen(["sh", "-c", f"sleep 0.1; kill -INT {os.getpid()}"])
        try:
            case.run()
        except KeyboardInterrupt:
            pass
        """)


def test_a_long_call_shows_its_progress(script):
    assert script("""
        import contextlib, nekadj.handle
        nekadj.handle.QUIET_SECONDS = 0.2

        def slow(step, now, velocity):
            time.sleep(0.1)
            return 0, None
        with contextlib.redirect_stderr(sys.stdout):
            cavity(3).gradient(objective=nekadj.OverSteps(slow))
            nekadj.Case(nekadj.CASES / "cavity.par", {"GENERAL.numSteps": 3},
                        progress=False).run(objective=nekadj.OverSteps(slow))
        """).split()[:3] == ["reverse", "step", "0"]


def test_a_decimal_comma_locale_changes_nothing(script, tmp_path):
    subprocess.run(["localedef", "-i", "de_DE", "-f", "ISO-8859-1", tmp_path / "de_DE"], check=True)
    text = """
        import locale
        locale.setlocale(locale.LC_ALL, "")
        point = locale.localeconv()["decimal_point"]

        def check_locale(velocity):
            assert locale.localeconv()["decimal_point"] == point
            return 0, velocity
        with nekadj.Case(nekadj.CASES / "recovery.par", {"VELOCITY.viscosity": 0.025}) as case:
            result = case.gradient(swirl=0.25)
            case.run(objective=check_locale)
            try:
                case.run(viscosity=-0.5)
            except nekadj.InputError as error:
                print(locale.localeconv()["decimal_point"], result.objective,
                      result.gradient["initial"].tolist(), error)
        """
    plain, german = (script(text, LOCPATH=str(tmp_path), LC_ALL=name) for name in ("C", "de_DE"))
    assert (plain[0], german[0]) == (".", ",") and plain[1:] == german[1:] and "-0.5" in german


def test_the_host_may_stop_mpi_while_a_case_is_open(tmp_path):
    python(tmp_path, "-c", textwrap.dedent("""
        from mpi4py import MPI
        import nekadj, os
        os.environ["TMPDIR"] = os.getcwd()
        case = nekadj.Case(nekadj.CASES / "cavity.par", {"GENERAL.numSteps": 2},
                           comm=MPI.COMM_WORLD)
        case.gradient()
        assert os.listdir()
        MPI.Finalize()
        """), ranks=2)
    assert not list(tmp_path.iterdir())


def test_the_host_may_move_and_start_mpirun(script, tmp_path):
    (tmp_path / "wake.msh").write_bytes((SHIPPED / "cylinder.msh").read_bytes())
    script("""
        import subprocess
        case = nekadj.Case.from_text((nekadj.CASES / "cylinder.par").read_text(), {
            "MESH.file": "wake.msh", "GENERAL.polynomialOrder": 3, "STEADY.tolerance": 1e3})
        os.chdir("scratch")
        case.steady()
        subprocess.run([os.environ["MPIEXEC"], "-n", "2", os.environ["NEKADJ"], "--version"],
                       check=True)
        """)
