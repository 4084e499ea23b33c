"""`ssa`, `lift` and `doctor` with --device sim, and the cards and settings that it takes."""

import json
import re

import pytest

pytestmark = pytest.mark.usefixtures("simulator")

SIR = ("breakeven", "ssa", "sir", "--until=30", "--saveat=10")
A_TIME = r"\d (ns|us|ms|s)\b"


@pytest.fixture
def card(root, tmp_path):
    """Writes the T4's profile with these changes. None removes a figure."""

    def write_card(**changes):
        figures = {**json.loads((root / "profiles/t4.json").read_text()), **changes}
        kept = {key: value for key, value in figures.items() if value is not None}
        (tmp_path / "my card.json").write_text(json.dumps(kept))
        return "--device=sim:my card.json"

    return write_card


@pytest.mark.parametrize("checks", ["yes", "no"])
def test_ssa_gives_the_hosts_result_and_no_time(run, checks):
    simulated = run(*SIR, "--device=sim", env={"BREAKEVEN_SIM_CHECKS": checks})
    on_host = run(*SIR, "--device=none", "--runs=64")
    assert simulated.stdout == on_host.stdout
    assert re.search(A_TIME, on_host.stderr)
    assert not re.search(A_TIME, simulated.stderr)


@pytest.mark.parametrize("name", ["pi.c", "first_passage.c"])
def test_lift_compares_the_sides_and_times_only_the_host(run, root, name):
    output = run("breakeven", "lift", root / "examples/lift" / name, "--device=sim", "--runs=67")
    assert "agree" in output.stdout
    timed = [line.split()[0] for line in output.stdout.splitlines() if re.search(A_TIME, line)]
    assert timed == ["host"]


def test_lift_names_the_line_of_a_fault(run, tmp_path):
    body = "double unset[2];\nunset[0] = 1;\nreturn unset[be_uniform(rng) < 0.5] > 0 ? 1 : 2;"
    (tmp_path / "mine.c").write_text(f"double sample(be_rng *rng)\n{{\n{body}\n}}\n")
    done = run("breakeven", "lift", "mine.c", "--device=sim", expect=1)
    assert re.search(r"uninitialised.* line 5 of mine\.c", done.stderr), done.stderr


def test_a_profile_file_is_a_card(run, card):
    assert "simulated My card" in run(*SIR, card(name="My card", sms=3)).stderr


@pytest.mark.parametrize("key", ["sms", "threads_per_sm", "compute_capability"])
def test_a_profile_without_a_limit_is_refused(run, card, key):
    assert f'"{key}"' in run(*SIR, card(**{key: None}), expect=2).stderr


@pytest.mark.parametrize("choice", ["sim:t5", "sim:"])
def test_an_unknown_card_lists_the_cards(run, choice):
    assert "a100" in run(*SIR, "--device", choice, expect=2).stderr


@pytest.mark.parametrize(("name", "value"), [("SEED", "-1"), ("STEPS", "many"), ("CHECKS", "some")])
def test_a_bad_setting_is_named(run, name, value):
    variable = f"BREAKEVEN_SIM_{name}"
    assert variable in run(*SIR, "--device=sim", env={variable: value}, expect=2).stderr


def test_doctor_tries_a_kernel(run):
    assert re.search(r"^passed +simulated kernel", run("breakeven", "doctor").stdout, re.MULTILINE)


def test_without_clang_only_the_simulator_is_missing(run, tmp_path):
    nowhere = {"BREAKEVEN_CLANG": str(tmp_path / "no-clang")}
    report = run("breakeven", "doctor", env=nowhere).stdout
    assert re.search(r"^missing +--device sim", report, re.MULTILINE)
    assert "no-clang" in run(*SIR, "--device=sim", env=nowhere, expect=2).stderr
