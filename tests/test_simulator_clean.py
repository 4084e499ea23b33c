"""Correct kernels that a careless checker would report, or a careless scheduler would hang on."""

import pytest
from kernels.cases import read_cases, run_cases

CASES = read_cases("correct/*.cu")
SETTINGS = [
    *({"checks": True, "seed": seed} for seed in (0, 1, 2)),
    {"checks": True, "optimised": True},
    {"optimised": True, "host_threads": 3, "seed": 3},
]


@pytest.fixture(scope="module")
def outcomes(launcher):
    return run_cases([launcher], CASES, SETTINGS)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_the_kernel_is_clean_and_right(case, outcomes):
    for setting, outcome in zip(SETTINGS, outcomes[case.name], strict=True):
        assert outcome["findings"] == [], setting
        assert outcome["passed"], outcome["error"]
        assert case.is_right(outcome), (setting, case.y(outcome))


def run_named(launcher, names, settings):
    cases = [case for case in CASES if case.name in names]
    return run_cases([launcher], cases, settings)


def test_a_run_is_the_same_on_any_number_of_host_threads(launcher):
    names = ["tickets", "sum_of_floats", "greetings"]
    settings = [{"optimised": True, "host_threads": n, "seed": 5} for n in (1, 2, 3, 3)]
    for name, outcomes in run_named(launcher, names, settings).items():
        assert all(outcome == outcomes[0] for outcome in outcomes), name


def test_a_seed_changes_the_order_of_warps_and_of_blocks(launcher):
    settings = [{"optimised": True, "seed": seed} for seed in (0, 1, 2, 1)]
    outcomes = run_named(launcher, ["tickets_in_one_block", "greetings"], settings)
    warps = [outcome["y"] for outcome in outcomes["tickets_in_one_block"]]
    blocks = [tuple(outcome["printed"].split()[::4]) for outcome in outcomes["greetings"]]
    assert blocks[0] == tuple(map(str, range(600)))
    for orders in (warps, blocks):
        assert len(set(orders)) == 3
        assert orders[1] == orders[3]
