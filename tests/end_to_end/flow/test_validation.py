"""scripts/validate: the quick published flows, and that it notices a miss."""
import os
import subprocess

import pytest

from harness import SHIPPED


def validate(*words, **environment):
    return subprocess.run([SHIPPED.parent / "scripts" / "validate", *words], text=True,
                          capture_output=True, env={**os.environ, **environment})


def test_the_quick_flows_match_their_references():
    result = validate("--quick")
    print(result.stdout, result.stderr)
    assert result.returncode == 0
    assert result.stdout.count(" ok\n") == 23


@pytest.mark.parametrize("viscosity,verdict", [("-41", "MISS"), ("0*", "the run failed")])
def test_a_wrong_or_failed_run_is_a_miss(tmp_path, viscosity, verdict):
    program = tmp_path / "wrong"
    program.write_text(f'#!/bin/sh\nexec "$REAL" "$@" --set "VELOCITY.viscosity={viscosity}"\n')
    program.chmod(0o755)
    result = validate("kovasznay", NEKADJ=str(program), REAL=os.environ["NEKADJ"])
    assert result.returncode == 1
    assert verdict in result.stdout


def test_an_unknown_flow_is_refused():
    result = validate("cavty")
    assert result.returncode == 2
    assert "unknown flow 'cavty'" in result.stderr
