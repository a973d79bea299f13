"""Bad input and failures raise on every rank: lockstep_errors.py has the cases."""
import pytest

from library.hosting import lockstep


@pytest.mark.parametrize("ranks", [1, 3])
def test_errors(tmp_path, ranks):
    lockstep(tmp_path, "lockstep_errors.py", ranks)
