"""breakeven ssa, as a user runs it."""

import csv
import math
import os
import re
import resource
import shutil
import signal
import statistics
import subprocess
import sys
from collections import Counter
from xml.etree import ElementTree

import pytest

DECAY = "@species X(t)=40\n@parameters d=1\nd, X --> 0\n"

needs_gnuplot = pytest.mark.skipif(not shutil.which("gnuplot"), reason="gnuplot is missing")


@pytest.fixture
def ssa(run, tmp_path):
    def run_ssa(*flags, model=DECAY, device="none", **options):
        (tmp_path / "model.jl").write_text(model, "utf-8")
        return run("breakeven", "ssa", "model.jl", "--device", device, *flags, **options)

    return run_ssa


def column(text, name):
    return [float(row[name]) for row in csv.DictReader(text.splitlines())]


def test_a_shipped_model_runs_by_name(run, tmp_path):
    flags = "--init S=499 --init I=1 --param k=1e-4 --until 25 --saveat 10 --runs 1e2 --csv out.csv"
    done = run("breakeven", "ssa", "sir", *flags.split())
    text = (tmp_path / "out.csv").read_text()
    assert done.stdout == ""
    assert text.splitlines()[:2] == ["time,S_mean,S_sd,I_mean,I_sd,R_mean,R_sd", "0,499,0,1,0,0,0"]
    assert column(text, "time") == [0, 10, 20, 25]
    assert sum(column(text, f"{name}_mean")[-1] for name in "SIR") == pytest.approx(500)


def test_decay_is_binomial(ssa):
    runs, alive = 20000, math.exp(-0.5)
    text = ssa("--until", 2, "--param", "d=1/4", "--runs", runs).stdout
    sd = math.sqrt(40 * alive * (1 - alive))
    assert column(text, "X_mean")[-1] == pytest.approx(40 * alive, abs=5 * sd / math.sqrt(runs))
    assert column(text, "X_sd")[-1] == pytest.approx(sd, rel=5 / math.sqrt(2 * runs))


@pytest.mark.parametrize(
    ("flags", "times"),
    [
        ("--until 0.7 --saveat 0.1", "0 0.1 0.2 0.3 0.4 0.5 0.6 0.7"),
        ("--until 2.1 --saveat 0.7", "0 0.7 1.4 2.1"),
        ("--until 1 --saveat 0.4", "0 0.4 0.8 1"),
        ("--until 1 --saveat 5", "0 1"),
        ("--until 0", "0"),
        ("--until 100", " ".join(map(str, range(101)))),
    ],
)
def test_save_times(ssa, flags, times):
    rows = ssa(*flags.split(), "--runs", 1).stdout.splitlines()[1:]
    assert [row.split(",")[0] for row in rows] == times.split()
    assert all(row.endswith(",0") for row in rows)


def test_an_odd_count_stops_at_one_and_fills_the_rows(ssa):
    done = ssa("--init", "X=7", "--until", 300, "--saveat", 100, model="1, 2X --> ∅")
    assert done.stdout == "time,X_mean,X_sd\n0,7,0\n100,1,0\n200,1,0\n300,1,0\n"


@pytest.mark.parametrize("device", ["none", "opencl"])
def test_threads_and_batches_change_no_byte(ssa, tmp_path, request, device):
    if device == "opencl":
        request.getfixturevalue("opencl")

    def outputs(*flags):
        common = ("--until", 2, "--saveat", 0.5, "--runs", 331, "--trajectories", "all.csv")
        return ssa(*common, *flags, device=device).stdout, (tmp_path / "all.csv").read_text()

    first = outputs("--threads", 1)
    for threads, batch in [(2, 7), (3, 330), (1, "1M")]:
        assert outputs("--threads", threads, "--batch", batch) == first
    assert outputs("--seed", 2)[0] != first[0]


def test_the_statistics_are_those_of_the_trajectories(ssa, tmp_path):
    done = ssa("--until", 1, "--saveat", 1, "--runs", 53, "--trajectories", "all.csv")
    text = (tmp_path / "all.csv").read_text()
    assert text.startswith("run,time,X\n0,0,40\n0,1,")
    assert column(text, "run")[1::2] == list(range(53))
    final = column(text, "X")[1::2]
    assert column(done.stdout, "X_mean")[1] == statistics.mean(final)
    assert column(done.stdout, "X_sd")[1] == pytest.approx(statistics.stdev(final), rel=1e-15)


def test_without_a_compiler_the_bytes_are_the_same(ssa, tmp_path):
    bare = ssa("--until", 1, env={"PATH": "", "BREAKEVEN_CACHE": str(tmp_path / "cache")})
    assert "plain method" in bare.stderr
    assert bare.stdout == ssa("--until", 1).stdout


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_from_windows(ssa, run, tmp_path, encoding):
    (tmp_path / "windows.jl").write_bytes(DECAY.replace("\n", "\r\n").encode(encoding))
    done = run("breakeven", "ssa", "windows.jl", "--until", 1, "--device", "none")
    assert done.stdout == ssa("--until", 1).stdout


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("", "--until"),
        ("--until -1", "--until needs a time"),
        ("--until nan", "--until needs a time"),
        ("--until 1 --saveat 0", "--saveat must be above 0"),
        ("--until 1 --saveat 1e-300", "raise --saveat"),
        ("--until 1 --runs 0", "--runs must be"),
        ("--until 1 --threads 5000", "--threads"),
        ("--until 1 --device tpu", "unknown device 'tpu'"),
        ("--until 1 --device opencl:99", "not available"),
        ("--until 1 --init Y=1", "unknown species 'Y'"),
        ("--until 1 --init X=1.5", "whole number"),
        ("--until 1 --param q=1", "unknown parameter 'q'"),
        ("--until 1 --param d=-2", "model.jl, line 3, column 1: the rate at 'd' is negative"),
        ("--until 1 --csv ./model.jl", "same file"),
        ("--until 1 --csv a.csv --trajectories ./a.csv", "same file"),
        ("--until 1 --plot a.jpg", ".svg, .png or .pdf"),
        ("--until 1 --plot svg", ".svg, .png or .pdf"),
        ("--until 1 --plot a.svg --csv a.svg", "same file"),
        ("--until 1 --plot a.svg --species X,Y", "unknown species 'Y'"),
        ("--until 1 --plot a.svg --species ,", "names no species"),
        ("--until 1 --species X", "needs --plot"),
        ("--until 1 other.jl", "one model"),
    ],
)
def test_bad_input_gets_one_line(ssa, tmp_path, flags, cause):
    done = ssa(*flags.split(), expect=2)
    assert cause in done.stderr
    assert (done.stdout, done.stderr.count("\n")) == ("", 1)
    assert os.listdir(tmp_path) == ["model.jl"]
    assert (tmp_path / "model.jl").read_text() == DECAY


def test_a_missing_model_is_named(run):
    assert "absent.jl" in run("breakeven", "ssa", "absent.jl", "--until", 1, expect=2).stderr


def test_explosive_growth_fails_and_keeps_earlier_files(ssa, tmp_path):
    for name in ("out.csv", "all.csv"):
        (tmp_path / name).write_text("earlier")
    flags = "--init X=5 --until 99 --max-jumps 1e4 --csv out.csv --trajectories all.csv"
    done = ssa(*flags.split(), model="1, X --> 2X", expect=1)
    assert "explosive" in done.stderr
    assert sorted(os.listdir(tmp_path)) == ["all.csv", "model.jl", "out.csv"]
    assert (tmp_path / "out.csv").read_text() == (tmp_path / "all.csv").read_text() == "earlier"


def test_a_long_run_shows_progress_and_stops_at_a_signal(programs, tmp_path):
    flags = "ssa birth_death --until 10 --saveat 10 --runs 1e12 --trajectories all.csv"
    command = [programs / "breakeven", *flags.split(), "--device", "none"]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert any("of 1,000,000,000,000 runs" in line for line in process.stderr)
            process.terminate()
            assert process.wait(60) == -signal.SIGTERM
        finally:
            process.kill()
    assert os.listdir(tmp_path) == []


@pytest.mark.skipif(sys.platform != "linux", reason="sets Linux's limit on data")
def test_memory_does_not_grow_with_the_runs(ssa):
    def limit_memory():
        resource.setrlimit(resource.RLIMIT_DATA, (256 << 20, 256 << 20))

    # The trajectories would take 404 MB.
    flags = ("--init", "X=1", "--until", 1, "--runs", "1e6", "--threads", 1)
    text = ssa(*flags, preexec_fn=limit_memory).stdout
    assert column(text, "X_mean")[-1] == pytest.approx(math.exp(-1), abs=0.003)


def labels(path):
    texts = ElementTree.parse(path).iter("{http://www.w3.org/2000/svg}text")
    return ["".join(text.itertext()).strip() for text in texts]


@needs_gnuplot
@pytest.mark.parametrize(
    ("name", "start", "flags"),
    [
        ("a.svg", b"<?xml", "--until 0 --runs 1"),
        ("b.c.PNG", b"\x89PNG", "--until 1 --init X=0"),
        ("a.pdf", b"%PDF", "--until 1 --init X=2e9 --param d=0"),
    ],
)
def test_a_plot_has_its_format_and_changes_no_number(ssa, tmp_path, name, start, flags):
    assert ssa(*flags.split(), "--plot", name).stdout == ssa(*flags.split()).stdout
    assert (tmp_path / name).read_bytes().startswith(start)


@needs_gnuplot
def test_threads_and_batches_change_no_byte_of_the_plot(ssa, tmp_path):
    def figure(*flags):
        ssa("--until", 1, "--init", "X=2000", "--runs", 331, "--plot", "a.svg", *flags)
        return (tmp_path / "a.svg").read_bytes()

    assert figure("--threads", 1) == figure("--threads", 2, "--batch", 3) == figure("--batch", 1)


@needs_gnuplot
def test_a_plot_names_its_species_and_says_what_it_leaves_out(ssa, tmp_path):
    names = ["γ₁", "m_RNA", *(f"X{i}" for i in range(11))]
    model = "".join(f"1, 0 --> {name}\n" for name in names)
    flags = ("--until", 1, "--runs", 1200, "--seed", 77, "--plot", "a.svg")
    ssa(*flags, model=model)
    shown = labels(tmp_path / "a.svg")
    assert [label for label in shown if label in names] == names[:12]
    for part in ("model.jl", "1,200 runs", "seed 77", "mean ± sd", "12 of 13 species"):
        assert any(part in label for label in shown)
    ssa(*flags, "--species", "X10, γ₁,X10", model=model)
    assert [label for label in labels(tmp_path / "a.svg") if label in names] == ["X10", "γ₁"]
    assert "at most 12" in ssa(*flags, "--species", ",".join(names), model=model, expect=2).stderr


@pytest.mark.parametrize(("saveat", "stride"), [(1, 1), (1 / 2000, 1), (1 / 4001, 3)])
def test_the_plot_holds_the_runs_and_their_final_counts(ssa, tmp_path, saveat, stride):
    # This gnuplot gives back its script, data and all, and then ends as a whole figure does.
    (tmp_path / "gnuplot").write_text("#!/bin/sh\ncat\necho '</svg>'\n")
    (tmp_path / "gnuplot").chmod(0o755)
    flags = "--init X=9000 --until 1 --runs 41 --batch 3 --plot a.svg --trajectories all.csv"
    path = f"{tmp_path}:{os.environ['PATH']}"
    done = ssa(*flags.split(), "--saveat", saveat, env={"PATH": path})
    script = (tmp_path / "a.svg").read_text("utf-8")

    def block(name):
        lines = script.split(f"${name} << END\n")[1].split("END")[0].strip().splitlines()
        return [[float(word) for word in line.split()] for line in lines]

    table = [column(done.stdout, name) for name in ("time", "X_mean", "X_sd")]
    counts, times = column((tmp_path / "all.csv").read_text(), "X"), len(table[0])
    assert block("paths") == [
        [values[k] for values in table] + counts[k::times][:5]
        for k in [*range(0, times - 1, stride), times - 1]
    ]
    width = int(re.search(r"bar_width\[1\] = (\d+)", script)[1])
    expected = Counter(count // width * width for count in counts[times - 1 :: times])
    assert {least: runs for least, runs in block("bars") if runs} == expected
    assert width > 1
    assert 32 < len(block("bars")) <= 64


def test_a_missing_gnuplot_is_reported_before_simulating(ssa, tmp_path):
    done = ssa("--until", 1, "--runs", "1e12", "--plot", "a.svg", env={"PATH": ""}, expect=1)
    assert "gnuplot is missing" in done.stderr
    assert os.listdir(tmp_path) == ["model.jl"]


def test_a_failing_gnuplot_loses_neither_the_numbers_nor_the_old_figure(ssa, tmp_path):
    (tmp_path / "gnuplot").write_text("#!/bin/sh\necho half; echo no fonts >&2; exit 1\n")
    (tmp_path / "gnuplot").chmod(0o755)
    (tmp_path / "a.svg").write_text("earlier")
    path = f"{tmp_path}:{os.environ['PATH']}"
    done = ssa("--until", 1, "--plot", "a.svg", env={"PATH": path}, expect=1)
    assert "no fonts" in done.stderr
    assert done.stdout == ssa("--until", 1).stdout
    assert (tmp_path / "a.svg").read_text() == "earlier"


def test_it_says_when_nothing_can_fire(ssa):
    model = "1e-4, S + I --> 2I\n0.01, I --> R"
    assert "These counts are 0: I, R." in ssa("--init", "S=9", "--until", 5, model=model).stderr
    assert "can fire" not in ssa("--init", "I=1", "--until", 5, model=model).stderr


def test_flags_find_a_name_in_either_spelling(ssa):
    text = ssa("--init", "\u00b5=7", "--until", 0, model="1, \u03bc --> 0").stdout
    assert column(text, "\u03bc_mean") == [7]
