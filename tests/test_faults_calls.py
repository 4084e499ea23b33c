"""Each allocation and each device call fails in turn, and so do cc and gnuplot. A program may work
round the fault or report it, but never crash, hang or pass off a wrong answer.

Each job tries the few sites that are least like those already tried. BREAKEVEN_FAULTS=all tries
them all, and adds the later labs."""

import os
import platform
import shutil
import subprocess

import pytest
from faults_jobs import EXHAUSTIVE, JOBS, ROOT, Bench, lab

DEPTH = 3

# The slower the job, the fewer sites it is given.
SITES = {"lab_host": 60, "lab_opencl": 30, "lab_cuda": 30, "export": 30, "crossover": 30}
SITES |= {"grade": 6, "check": 8, "report": 8, "arrays_opencl": 8, "lift_api": 5, "explain": 6}
USUAL_SITES = 12

# These start each run with an empty cache, so that they compile.
COLD = {"ssa", "lift"}

LATER_LABS = {
    f"lab{number}": lab(f"lab{number} --size {size} --device opencl", "opencl")
    for number, size in {6: 33, 7: 5, 9: 33, 10: 33, 11: 33, 12: 9, 13: 4, 14: 4, 15: 9}.items()
}
CAUSE = r"(?i)memory|no room|OpenCL could not|CUDA could not|NVRTC"

tried: set[tuple] = set()


@pytest.fixture(scope="session")
def shim(tmp_path_factory, programs):
    if platform.libc_ver()[0] != "glibc" or platform.architecture()[0] != "64bit":
        pytest.skip("needs a 64-bit glibc")
    if b"__asan_init" in (programs / "lab1").read_bytes():
        pytest.skip("AddressSanitizer has its own malloc")
    library = tmp_path_factory.mktemp("shim") / "shim.so"
    source = ROOT / "tests/faults/shim.c"
    flags = ["-O2", "-D_GNU_SOURCE", "-shared", "-fPIC"]
    subprocess.run(["cc", *flags, source, "-o", library, "-ldl"], check=True)
    return library


def choose(program, sites, most):
    """Yields new calls first, then those with a new caller, and so on."""
    for depth in range(2, DEPTH + 2):
        for site in sites:
            parts = (program, *site.split(","))
            if parts[: depth + 1] not in tried and (most > 0 or EXHAUSTIVE):
                tried.update(parts[: end + 1] for end in range(len(parts)))
                most -= 1
                yield site


def locate(program, site):
    function, *offsets = site.split(",")
    if not shutil.which("addr2line"):
        return site
    command = ["addr2line", "-se", program, *offsets]
    lines = subprocess.run(command, capture_output=True, text=True, check=False).stdout
    return " < ".join([function, *(line.split()[0] for line in lines.splitlines())])


def judge(bench, done):
    if done.returncode == 0 and bench.outputs().keys() == bench.written.keys():
        bench.assert_succeeded(done)
    else:
        # Status 2 is also for a job that does not fit, and for a file that could not be judged.
        bench.assert_failed(done, CAUSE, statuses=(1, 2))


@pytest.mark.parametrize("name", [*JOBS, *(LATER_LABS if EXHAUSTIVE else [])])
def test_each_call_fails_in_turn(request, shim, tmp_path, name):
    bench = Bench(request, name, tmp_path, LATER_LABS.get(name))
    log = tmp_path / "sites"
    cache = tmp_path / "cache"
    env = {"LD_PRELOAD": str(shim), "FAULT_PROGRAM": str(bench.program)}
    env |= {"FAULT_DEPTH": str(DEPTH), "FAULT_LOG": str(log)}
    if name in COLD or name == "arrays_cuda" and EXHAUSTIVE:
        bench.env["BREAKEVEN_CACHE"] = str(cache)
    else:
        bench.recall()  # fills the cache
    bench.learn(env)
    sites = log.read_text().split()
    assert sites

    findings, struck = [], 0
    chosen = list(choose(bench.program, sites, SITES.get(name, USUAL_SITES))) or sites[:1]
    for site in chosen:
        log.unlink(missing_ok=True)
        shutil.rmtree(cache, ignore_errors=True)
        bench.reset()
        try:
            done = bench.run({**env, "FAULT_SITE": site})
            struck += log.exists()
            judge(bench, done)
        except (AssertionError, subprocess.TimeoutExpired) as finding:
            findings.append(f"{locate(bench.program, site)}: {str(finding)[:300]}")
    print(f"{name}: {struck} faults at {len(sites)} sites")
    assert not findings, "\n".join(findings)
    assert struck > len(chosen) / 2  # a few sites depend on the timings

    bench.reset()
    bench.assert_succeeded(bench.run())  # nothing bad was cached


def replace_tool(bench, name, script):
    """Puts a script first on PATH, in which $real is the tool itself."""
    tool = bench.top / "bin" / name
    tool.parent.mkdir(exist_ok=True)
    tool.write_text(f"#!/bin/sh\nPATH=${{PATH#*:}}\nreal='{shutil.which(name)}'\n{script}\n")
    tool.chmod(0o755)
    return {"PATH": f"{tool.parent}:{os.environ['PATH']}"}


LINKING = 'case "$*" in *-shared*) {} ;; esac; exec "$real" "$@"'
BROKEN_COMPILERS = {
    "kill -9 $$": "cc",
    LINKING.format("kill -9 $$"): "cc ended with status 137",
    LINKING.format("echo 'ld: No space left on device' >&2; exit 1"): "No space left",
    LINKING.format("exit 0"): "cc wrote no library",
}


@pytest.mark.parametrize("name", ["lift", "arrays_host", "ssa", "check"])
def test_a_failing_cc_is_named_and_poisons_no_cache(request, tmp_path, name):
    bench = Bench(request, name, tmp_path)
    bench.recall()
    bench.env["BREAKEVEN_CACHE"] = str(tmp_path / "cache")
    for script, cause in BROKEN_COMPILERS.items():
        done = bench.run(replace_tool(bench, "cc", script))
        if name == "ssa" and done.returncode == 0:  # it has a slower way
            bench.assert_succeeded(done)
        else:
            bench.assert_failed(done, cause, statuses=(2,) if name == "check" else (1,))
        bench.reset()
    bench.assert_succeeded(bench.run())


@pytest.mark.parametrize("name", ["plot", "report", "ssa_plot"])
def test_a_failing_gnuplot_leaves_the_earlier_figures(request, tmp_path, name):
    bench = Bench(request, name, tmp_path)
    bench.recall()
    for script in ("kill -SEGV $$", "exit 0", '"$real" "$@" | head -c 2000'):
        bench.assert_failed(bench.run(replace_tool(bench, "gnuplot", script)), "gnuplot")
