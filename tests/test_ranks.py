"""ssa and lift under a real mpirun, on this machine alone. One process gives the right answer."""

import os
import re
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

SIR = ["ssa", "sir", "--until", 60, "--saveat", 5, "--device", "none"]
ENDLESS_SIR = [*SIR, "--runs", "1e12", "--trajectories", "all.csv"]
PAIR = "void sample(be_rng *rng, double *out) {\n"
PAIR += "out[0] = be_uniform(rng); out[1] = be_normal(rng) + be_data(rng, 1); }\n"
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs /proc")


def files(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def take_files(folder):
    found = files(folder)
    for name in found:
        (folder / name).unlink()
    return found


def messages(done):
    return re.findall(r"^breakeven \w+: .*", done.stderr, re.MULTILINE)


def each(programs, *ranks):
    """The launcher's arguments for one rank from each (settings, arguments)."""
    words = []
    for settings, arguments in ranks:
        words += [":", "-n", 1, "env", *settings, programs / "breakeven", *arguments]
    return words[1:]


def without_times(report):
    """A lift report, less its machines and its times."""
    return report[report.index("\n\n") : report.index("\nhost ")]


# --- The same bytes


@pytest.mark.parametrize("ranks, runs", [(1, 1009), (2, 1009), (3, 1009), (3, 2), (3, 1)])
def test_ssa_writes_the_same_files(run, mpirun, tmp_path, ranks, runs):
    command = [*SIR, "--runs", runs, "--csv", "sums.csv", "--trajectories", "all.csv"]
    command += ["--plot", "runs.svg"] if shutil.which("gnuplot") else []
    run("breakeven", *command)
    alone = take_files(tmp_path)
    done = mpirun(ranks, "breakeven", *command)
    assert files(tmp_path) == alone
    assert len(re.findall(r"runs? in ", done.stderr)) == 1
    assert (f"on {ranks} ranks" in done.stderr) == (ranks > 1)


def test_ssa_prints_wide_statistics_once_from_standard_input(run, mpirun):
    model = "5.0, 0 --> X\n0.1, X --> 0\n"
    command = ["ssa", "/dev/stdin", "--until", 50, "--saveat", 0.01, "--runs", 101, "--batch", 7]
    alone = run("breakeven", *command, input=model)
    assert mpirun(3, "breakeven", *command, stdin=model).stdout == alone.stdout


def test_ssa_on_a_device(run, mpirun, opencl):
    command = [*SIR, "--runs", 203, "--device", "opencl"]
    assert mpirun(2, "breakeven", *command).stdout == run("breakeven", *command).stdout


@pytest.mark.parametrize("ranks, runs", [(1, 1009), (2, 100003), (3, 1009), (3, 2)])
def test_lift_writes_the_same_samples_and_summary(run, mpirun, tmp_path, ranks, runs):
    (tmp_path / "pair.c").write_text(PAIR)
    command = ["lift", "pair.c", "--outputs", 2, "--runs", runs, "--data", "/dev/stdin"]
    command += ["--device", "auto" if ranks == 2 else "none", "--csv"]
    alone = run("breakeven", *command, "alone.csv", input="1\n20\n")
    done = mpirun(ranks, "breakeven", *command, "ranks.csv", stdin="1\n20\n")
    assert (tmp_path / "ranks.csv").read_bytes() == (tmp_path / "alone.csv").read_bytes()
    assert without_times(done.stdout) == without_times(alone.stdout)
    assert done.stdout.count("seed 1") == 1


def test_ranks_fill_an_empty_cache_at_once(run, mpirun, root, tmp_path):
    source = (root / "examples/lift/pi.c").read_text()
    command = ["lift", "/dev/stdin", "--runs", 1000, "--device", "none"]
    cache = {"BREAKEVEN_CACHE": str(tmp_path / "cache")}
    done = mpirun(3, "breakeven", *command, stdin=source, env=cache)
    alone = run("breakeven", *command, input=source, env=cache)
    assert "from the cache" in alone.stdout
    assert without_times(done.stdout) == without_times(alone.stdout)
    assert len(list((tmp_path / "cache").iterdir())) == 1


def test_help_is_printed_once(mpirun):
    assert mpirun(2, "breakeven", "ssa", "--help").stdout.count("Usage:") == 1


# --- Cores and GPUs


@linux_only
def test_ranks_share_the_cores_unless_told(run, mpirun):
    def threads(done):
        return int(re.search(r"with (\d+) thread", done.stderr)[1])

    every = threads(run("breakeven", *SIR))
    share = threads(mpirun(2, "breakeven", *SIR))
    assert 1 <= share <= min(every, max(1, len(os.sched_getaffinity(0)) // 2))
    told = [*SIR, "--threads", 3]
    assert threads(mpirun(2, "breakeven", *told)) == threads(run("breakeven", *told))


def test_a_device_missing_on_one_rank_ends_all(mpirun, programs, opencl, tmp_path):
    command = [*ENDLESS_SIR, "--device", "opencl"]
    hidden = [f"OCL_ICD_VENDORS={tmp_path}", "OCL_ICD_FILENAMES="]
    done = mpirun.finish(mpirun.start(*each(programs, ([], command), (hidden, command))), expect=2)
    (message,) = messages(done)
    assert "device opencl is not available" in message and "rank 1" in message
    assert files(tmp_path) == {}


def test_lift_leaves_out_a_device_that_one_rank_lacks(mpirun, programs, opencl, root, tmp_path):
    command = ["lift", root / "examples/lift/pi.c", "--runs", 100]
    hidden = [f"OCL_ICD_VENDORS={tmp_path}", "OCL_ICD_FILENAMES=", "CUDA_VISIBLE_DEVICES="]
    done = mpirun.finish(mpirun.start(*each(programs, ([], command), (hidden, command))))
    assert "No device ran" in done.stdout and "another rank" in done.stderr


@pytest.fixture
def driver(mpirun, root, build, sanitizers, programs, tmp_path):
    """Builds tests/data/ranks_driver.c, and gives a function that runs it."""
    if not (build / "libbreakeven.a").exists():
        pytest.skip("needs libbreakeven.a")
    (tmp_path / "bin").mkdir()
    (tmp_path / "lib/breakeven").mkdir(parents=True)
    shutil.copy(programs / "breakeven-mpi.so", tmp_path / "lib/breakeven")
    config = (build / "config.mk").read_text()
    compiler, openmp, libraries = (
        re.search(f"^{name} :?= (.*)", config, re.MULTILINE)[1].split()
        for name in ("# CC", "CONFIG_OPENMP", "CONFIG_LDLIBS")
    )
    program = tmp_path / "bin/driver"
    compiler += sanitizers
    command = [*compiler, *openmp, "-O2", f"-I{root}", f"-I{root}/include", "-o", program]
    command += [root / "tests/data/ranks_driver.c", build / "libbreakeven.a", *libraries]
    subprocess.run([*command, "-lcjson", "-lutf8proc", "-lpthread", "-ldl", "-lm"], check=True)
    return lambda ranks, *arguments, **options: mpirun(ranks, program, *arguments, **options)


@pytest.mark.parametrize(
    "gpus, choice, expected",
    [
        (2, "auto", "cuda:0 cuda:1 cuda:0"),
        (3, "CUDA", "cuda:0 cuda:1 cuda:2"),
        (3, "cuda:2", "cuda:2 cuda:2 cuda:2"),
        (1, "auto", "auto auto auto"),
    ],
)
def test_each_rank_takes_its_own_gpu(driver, standin, gpus, choice, expected):
    done = driver(3, "device", choice, env={**standin, "STANDIN_GPUS": str(gpus)})
    assert done.stdout.split() == expected.split()


@pytest.mark.parametrize("ranks, items", [(1, 5), (2, 1009), (3, 1009), (3, 2), (3, 0)])
def test_messages_arrive_whole(driver, ranks, items):
    assert driver(ranks, "talk", items).stdout == "all arrived\n"


@linux_only
def test_messages_past_two_gigabytes(driver):
    free = int(re.search(r"MemAvailable: *(\d+)", Path("/proc/meminfo").read_text())[1])
    if not os.environ.get("BREAKEVEN_TEST_LARGE") or free < 5 << 20:
        pytest.skip("needs BREAKEVEN_TEST_LARGE=1 and 5 GB of free memory")
    assert driver(2, "talk", 2**28 + 3).stdout == "all arrived\n"


# --- Independent commands


def test_different_commands_each_work_alone(run, mpirun, programs, tmp_path):
    commands = [[*SIR, "--seed", seed, "--csv", f"{seed}.csv"] for seed in (1, 2)]
    for command in commands:
        run("breakeven", *command)
    alone = take_files(tmp_path)
    mpirun.finish(mpirun.start(*each(programs, *(([], command) for command in commands))))
    assert files(tmp_path) == alone


@linux_only
def test_a_script_may_run_any_commands_on_any_rank(mpirun, programs, tmp_path):
    rank = "${OMPI_COMM_WORLD_RANK:-$PMI_RANK}"
    script = f'for seed in $(seq {rank}); do "$0" {" ".join(map(str, SIR))} --seed $seed '
    script += f"--csv {rank}-$seed.csv || exit; done"
    mpirun.finish(mpirun.start("-n", 3, "sh", "-c", script, programs / "breakeven"))
    found = files(tmp_path)
    assert sorted(found) == ["1-1.csv", "2-1.csv", "2-2.csv"]
    assert found["1-1.csv"] == found["2-1.csv"] != found["2-2.csv"]


@linux_only
def test_a_wrapper_or_a_setting_shares_the_runs(mpirun, programs):
    program = programs / "breakeven"
    wrapped = mpirun.start("-n", 2, "sh", "-c", '"$@"; exit', "wrapper", program, *SIR)
    assert "on 2 ranks" in mpirun.finish(wrapped).stderr
    script = ["-n", 2, "sh", "-c", f'"$0" {" ".join(map(str, SIR))}; exit', program]
    assert "each rank works alone" in mpirun.finish(mpirun.start(*script)).stderr
    assert "on 2 ranks" in mpirun.finish(mpirun.start(*script, env={"BREAKEVEN_MPI": "yes"})).stderr


def test_it_can_be_turned_off(mpirun):
    done = mpirun(2, "breakeven", *SIR, env={"BREAKEVEN_MPI": "no"})
    assert done.stdout.count("time,") == 2


@pytest.mark.parametrize(
    "launcher",
    [
        {"OMPI_COMM_WORLD_RANK": "0", "OMPI_COMM_WORLD_SIZE": "2"},
        {"PMI_RANK": "0", "PMI_SIZE": "2"},
        {"SLURM_PROCID": "0", "SLURM_STEP_NUM_TASKS": "2"},
    ],
)
def test_several_ranks_without_mpi_are_refused(run, programs, tmp_path, launcher):
    (tmp_path / "bin").mkdir()
    program = shutil.copy(programs / "breakeven", tmp_path / "bin")
    done = run(program, *SIR, "--csv", "sums.csv", env=launcher, expect=2)
    assert "no MPI" in done.stderr and "BREAKEVEN_MPI=no" in done.stderr
    assert files(tmp_path) == {}


def test_a_batch_script_is_no_launcher(run):
    done = run("breakeven", *SIR, env={"SLURM_PROCID": "0", "SLURM_NTASKS": "4"})
    assert "ranks" not in done.stderr


def test_a_process_that_finds_itself_alone_is_refused(mpirun, programs, tmp_path):
    command = [*SIR, "--csv", "sums.csv"]
    claim = ["OMPI_COMM_WORLD_RANK=0", "OMPI_COMM_WORLD_SIZE=2"]
    done = mpirun.finish(mpirun.start(*each(programs, (claim, command))), expect=2)
    assert "not of the MPI that this build uses" in done.stderr
    assert files(tmp_path) == {}


# --- Errors


@pytest.mark.parametrize(
    "arguments, status",
    [
        ("ssa sir --until soon", 2),
        ("ssa absent.txt --until 1", 2),
        ("ssa sir --until 1 --csv .", 1),
        ("ssa sir --until 250 --runs 1e12 --max-jumps 1500 --trajectories all.csv", 1),
        ("ssa sir --until 250 --runs 1e12 --trajectories /dev/full", 1),
        ("lift absent.c", 2),
    ],
)
def test_an_error_is_given_once_as_one_process_gives_it(run, mpirun, tmp_path, arguments, status):
    (tmp_path / "all.csv").write_text("earlier")
    command = [*arguments.split(), "--device", "none"]
    alone = run("breakeven", *command, expect=status)
    assert messages(mpirun(3, "breakeven", *command, expect=status)) == messages(alone)
    assert files(tmp_path) == {"all.csv": b"earlier"}


@pytest.mark.parametrize(
    "fault, message",
    [
        ("volatile int a[2], far = 1 << 30; a[far] = 1;", "crashed"),
        ("for (volatile int i = 0;; i = 0);", "timeout of 1 s"),
    ],
)
def test_a_lifted_function_fails_on_the_last_rank(run, mpirun, tmp_path, fault, message):
    source = "double sample(be_rng *rng) { double u = be_uniform(rng); %s return u; }\n"
    command = ["lift", "f.c", "--runs", 3, "--device", "none", "--csv", "out.csv", "--timeout", 1]
    (tmp_path / "f.c").write_text(source % "")
    run("breakeven", *command)
    last = (tmp_path / "out.csv").read_text().split()[-1]
    (tmp_path / "f.c").write_text(source % f"if (u == {last}) {{ {fault} }}")
    before = files(tmp_path)
    (found,) = messages(mpirun(3, "breakeven", *command, expect=1))
    assert message in found
    assert files(tmp_path) == before


def is_writing(pid, folder):
    links = Path(f"/proc/{pid}/fd").iterdir()
    return any(os.path.realpath(link).startswith(f"{folder}/") for link in links)


@linux_only
@pytest.mark.parametrize(
    "victim, number", [(0, signal.SIGKILL), (1, signal.SIGKILL), (0, signal.SIGTERM)]
)
def test_a_killed_rank_leaves_nothing(mpirun, programs, tmp_path, victim, number):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/all.csv").write_text("earlier")
    script = 'echo $$ >${OMPI_COMM_WORLD_RANK:-$PMI_RANK}.pid; cd out; exec "$@"'
    job = mpirun.start("-n", 2, "sh", "-c", script, "sh", programs / "breakeven", *ENDLESS_SIR)
    deadline = time.monotonic() + 60
    pids = []
    while len(pids) < 2 or not is_writing(pids[0], tmp_path / "out"):
        assert time.monotonic() < deadline and job.poll() is None
        time.sleep(0.05)
        pids = "".join(path.read_text() for path in sorted(tmp_path.glob("*.pid"))).split()
    os.kill(int(pids[victim]), number)
    assert mpirun.finish(job, expect=None, timeout=30).returncode != 0
    assert files(tmp_path / "out") == {"all.csv": b"earlier"}
