"""`breakeven lab N` does what labN does."""

import pytest


@pytest.mark.parametrize("name", ["3", "03", "lab3", "Lab03"])
def test_a_lab_is_named_in_several_ways(run, name):
    assert run("breakeven", "lab", name, "--list").stdout == run("lab3", "--list").stdout


def test_every_lab_is_listed_and_can_be_chosen(run, root):
    numbers = sorted(int(folder.name[:2]) for folder in root.glob("labs/[0-9][0-9]_*"))
    rows = run("breakeven", "lab").stdout.split("\n\n")[0].splitlines()
    assert [int(row.split()[0]) for row in rows] == numbers
    for number, row in zip(numbers, rows, strict=True):
        title = row.split(maxsplit=1)[1]
        assert f"lab{number}: {title}" in run("breakeven", "lab", number, "--help").stdout


def test_it_measures_and_saves_the_same_cases(run, load):
    def saved(*command):
        run(*command, "--quick", "--size", 1009, "--device", "none")
        results = load("results/lab3.json")
        return results["context"]["command"], {row["name"] for row in results["benchmarks"]}

    assert saved("breakeven", "lab", 3) == saved("lab3")


def test_it_explains_the_same(run, simulator):
    flags = ["--explain", "--size", 256]
    assert run("breakeven", "lab", 3, *flags).stdout == run("lab3", *flags).stdout


@pytest.mark.parametrize("name", ["99", "", "lab", "3x", "--quick"])
def test_an_unknown_lab_gets_one_line(run, name):
    [line] = run("breakeven", "lab", name, expect=2).stderr.splitlines()
    assert f"'{name}'" in line


def test_a_labs_own_error_and_status_come_through(run):
    assert (
        run("breakeven", "lab", 3, "--no", expect=2).stderr == run("lab3", "--no", expect=2).stderr
    )


def test_it_runs_on_two_ranks(mpirun, load):
    mpirun(2, "breakeven", "lab", 16, "--quick", "--size", 64, "--device", "none")
    assert any("ranks=2" in row["name"] for row in load("results/lab16.json")["benchmarks"])
