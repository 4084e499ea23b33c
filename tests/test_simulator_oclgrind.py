"""Oclgrind is a second opinion on the planted bugs that OpenCL can express, and on their twins."""

import re
import shutil

import pytest
from kernels.cases import read_cases, run_cases

pytestmark = pytest.mark.skipif(not shutil.which("oclgrind"), reason="oclgrind is not installed")

CASES = [case for case in read_cases("planted/*.cu") if case.is_portable]
KINDS = {
    "data race": "race",
    "is not aligned": "misaligned",
    "Invalid read": "out_of_bounds",
    "Invalid write": "out_of_bounds",
    "exceeds static array size": "out_of_bounds",
    "ninitialized": "uninitialised",
    "divergence": "barrier",
}


def verdicts_of(launcher, log, is_mended):
    """For each kernel, the kinds of fault that Oclgrind reports, and its outcome."""
    kinds, outcomes = {case.name: set() for case in CASES}, {}
    for path in {case.path for case in CASES}:
        checks = ["--data-races", "--uninitialized", "--max-errors", "1000000", "--log", log]
        cases = [case for case in CASES if case.path == path]
        outcomes |= run_cases(["oclgrind", *checks, launcher], cases, [{"opencl": True}], is_mended)
        for heading, kernel in re.findall(r"^(\S.*)\n\tKernel: +(\w+)", log.read_text(), re.M):
            name = max((name for name in kinds if name in kernel), key=len)
            kinds[name].add(next(kind for words, kind in KINDS.items() if words in heading))
    return kinds, outcomes


@pytest.fixture(scope="module")
def faulty(launcher, tmp_path_factory):
    return verdicts_of(launcher, tmp_path_factory.mktemp("faulty") / "log", False)[0]


@pytest.fixture(scope="module")
def mended(launcher, tmp_path_factory):
    return verdicts_of(launcher, tmp_path_factory.mktemp("mended") / "log", True)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_oclgrind_finds_the_same_kind_of_bug(case, faulty):
    assert {finding.kind for finding in case.expected} <= faulty[case.name]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_oclgrind_passes_the_twin(case, mended):
    kinds, outcomes = mended
    assert kinds[case.name] == set()
    assert case.is_right(outcomes[case.name][0])
