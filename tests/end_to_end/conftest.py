import pytest

from harness import Runner


@pytest.fixture
def run(tmp_path):
    return Runner(tmp_path)
