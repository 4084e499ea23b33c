import pytest

from .runner import Simulator


@pytest.fixture(scope="session")
def simulator(build):
    return Simulator(build / "tests/run_ptx")
