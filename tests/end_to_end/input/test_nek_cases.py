"""Nek5000's cases as they come: what runs with a warning, and what is sent elsewhere."""
import pytest

from harness import at_step, case_path

QUICK = True


def test_replaced_keys_and_a_usr_file_warn_once_and_change_nothing(run, tmp_path):
    case = tmp_path / "my.case.par"
    text = case_path("tiny.par").read_text() + "\n[PROBLEMTYPE]\nvariableProperties = no\n"
    case.write_text(text)
    (tmp_path / "another.usr").touch()
    plain = run(case, "GENERAL.pnpnFormulation=no", ranks=3)
    assert plain.stderr == ""
    case.write_text(text.replace("Properties = no", "Properties = yes"))
    (tmp_path / "my.case.usr").touch()
    warned = run(case, "GENERAL.pnpnFormulation=true", ranks=3)
    properties, method, code = warned.stderr.splitlines()
    assert f"par:{len(text.splitlines())}: 'variableProperties = yes' has no effect" in properties
    assert "the constants that the case gives" in properties and "is PN-PN-2" in method
    assert code.startswith(f"warning: {tmp_path}/my.case.usr is not read")
    assert warned.outcome == plain.outcome


def test_a_replaced_key_may_go_before_a_resume(run):
    suspended = run("tiny.par", "GENERAL.pnpnFormulation=yes", expect=75, **at_step(2))
    assert run.resume(suspended, "tiny.par").summary["status"] == "done"


def test_a_replaced_key_is_still_a_switch(run):
    refused = run("tiny.par", "GENERAL.pnpnFormulation=7", expect=2)
    assert "pnpnFormulation: expected yes or no, not '7'" in refused.stderr


@pytest.mark.parametrize("equation,linear", [
    ("incompLinNS", True), ("INCOMPLINADJNS", True), ("lowMachNS", False)])
def test_linearized_equations_point_to_their_commands(run, equation, linear):
    message = run("tiny.par", f"PROBLEMTYPE.equation={equation}", expect=2).stderr
    assert f"'equation = {equation}' in [PROBLEMTYPE] is not supported" in message
    assert ("'nekadj eigen' or 'nekadj growth'" in message) == linear
