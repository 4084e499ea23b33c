"""breakeven check, hint and exercises, with kernels as students type them."""

import json
import os
import re
import shutil
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(not shutil.which("oclgrind"), reason="oclgrind is not installed")

INDEX = "size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;"
GUARDED = "if (i < n) y[i] += x[i];"
LOAD = "__shared__ float s[256]; unsigned t = threadIdx.x; s[t] = i < n ? x[i] : 0;"
TREE = "for (int h = 128; h; h /= 2) { __syncthreads(); if (t < h) s[t] += s[t + h]; }"
STORE = "if (t == 0) sums[blockIdx.x] = s[0];"


def add(*lines, head="__global__ void add(float *y, const float *x, size_t n)"):
    """The first of `lines` is line 3."""
    return "add", "\n".join([head + " {", INDEX, *lines, "}\n"])


def block_sum(*lines, before=""):
    head = "__global__ void block_sum(float *sums, const float *x, size_t n)"
    return "block_sum", add(*lines, head=before + head)[1]


@pytest.fixture
def env(root, tmp_path, opencl):
    return {"BREAKEVEN_EXERCISES": str(root / "labs"), "BREAKEVEN_STATE": str(tmp_path / "state")}


@pytest.fixture
def check(run, env, tmp_path):
    def check_text(answer, *flags, expect, encoding="utf-8"):
        name, text = answer
        (tmp_path / "my file.cu").write_bytes(text.encode(encoding))
        return run("breakeven", "check", name, "my file.cu", *flags, env=env, expect=expect).stdout

    return check_text


RIGHT = {
    "as typed on Windows": (
        "add",
        "\ufeff#include <cuda_runtime.h>\r\n#include <stdio.h>\r\n"
        '#include "device_launch_parameters.h"\r\n'
        'extern "C" __global__ void add(float* __restrict__ y, const float* __restrict__ x, int n)'
        "\r\n{\r\n\tint i = blockIdx.x * blockDim.x + threadIdx.x;\r\n"
        "\tif (i >= n) return;\r\n\ty[i] = x[i] + y[i];\r\n}",
    ),
    "grid stride": add(
        "for (; i < n; i += blockDim.x * gridDim.x) y[i] += x[i];",
        head="__global__ void add(float y[], float x[], const unsigned n)",
    ),
    "atomic add": add(
        "if (i < n) atomicAdd(&y[i], x[i]);", head="__global__ void add(float *y, float *x, long n)"
    ),
    "sincos": add("float s, c; sincosf(0, &s, &c);", "if (i < n) y[i] += c * x[i];"),
    "one thread sums": block_sum(
        "if (threadIdx.x) return;",
        "double sum = 0; for (size_t j = i; j < min(i + 256, n); j++) sum += x[j];",
        "sums[blockIdx.x] = sum;",
    ),
    "every thread sums": block_sum(
        LOAD,
        "__syncthreads(); float sum = 0; for (int j = 0; j < 256; j++) sum += s[j];",
        "if (t == 0) sums[blockIdx.x] = sum;",
    ),
    "all write the same value": block_sum(LOAD, TREE, "__syncthreads(); sums[blockIdx.x] = s[0];"),
    "shared atomic": block_sum(
        "__shared__ float sum; if (threadIdx.x == 0) sum = 0; __syncthreads();",
        "if (i < n) atomicAdd(&sum, x[i]); __syncthreads();",
        "if (threadIdx.x == 0) sums[blockIdx.x] = sum;",
    ),
    "global atomic": block_sum(
        "if (threadIdx.x == 0) sums[blockIdx.x] = 0; __syncthreads();",
        "if (i < n) atomicAdd(sums + blockIdx.x, x[i]);",
    ),
    "helper": block_sum(
        LOAD,
        "fold(s, t);",
        STORE,
        before=f"__device__ void fold(BE_SHARED float *s, int t) {{ {TREE} }}\n",
    ),
}


@pytest.mark.parametrize("name", RIGHT)
def test_a_correct_kernel_passes(check, name):
    report = check(RIGHT[name], "--seconds=30", expect=0)  # some are right but slow
    assert ": passed: " in report
    assert "not checked" not in report


def test_utf16_is_read(check):
    check(add(GUARDED), expect=0, encoding="utf-16")


WRONG = {
    "no guard": (
        add("y[i] += x[i];"),
        "output is right this time.*out-of-bounds.*at index 1000",
        r"my file.cu:3: block 3, thread 232 reads\n +y\[i\] \+= x\[i\];.*bounds guard",
    ),
    "no guard on an atomic": (add("atomicAdd(y + i, i < n ? x[i] : 0);"), "my file.cu:3: block 3"),
    "one element": (
        add("if (i < n && i != 700) y[i] += x[i];"),
        r"first wrong index is 700:\n  y\[700\]: got \S+, expected \S+ \(1 of",
    ),
    "nan": (add("if (i < n) y[i] = NAN;"), "got -?nan"),
    "input changed": (
        add(GUARDED, "if (i < n) x[i] = 0;", head="__global__ void add(float *y, float *x, int n)"),
        r"x\[0\].*must leave this array",
    ),
    "blocks collide": (
        add("i = threadIdx.x;", GUARDED),
        "data race in global memory.*two blocks",
    ),
    "no barrier": (
        block_sum(LOAD, TREE.replace("__syncthreads();", ""), STORE),
        r"data race in shared memory.*my file.cu:\d: block 0, thread \d+ reads.*missing __sync",
    ),
    "early return": (
        block_sum(LOAD, "if (i >= n) return;", TREE, STORE),
        "divergent barrier, which only 89 of 256 threads reach.*my file.cu:5: block 2",
    ),
    "barrier in a branch": (
        block_sum(LOAD, TREE, "if (t < 128) __syncthreads();", STORE),
        "output is right this time.*divergent barrier.*my file.cu:5",
    ),
    "shared memory not cleared": (
        block_sum(LOAD.replace("s[t] = i < n ? x[i] : 0", "if (i < n) s[t] = x[i]"), TREE, STORE),
        r"uninitialised value.*my file.cu:\d: block 2",
    ),
    "shared sum not cleared": (
        block_sum(
            "__shared__ float sum; if (i < n) atomicAdd(&sum, x[i]); __syncthreads();",
            "if (threadIdx.x == 0) sums[blockIdx.x] = sum;",
        ),
        "uninitialised value",
    ),
    "warp synchronous": (
        block_sum(
            LOAD,
            TREE.replace("; h;", "; h > 32;") + " __syncthreads();",
            "volatile BE_SHARED float *v = s;",
            "if (t < 32) for (int h = 32; h; h /= 2) v[t] += v[t + h];",
            STORE,
        ),
        "data race in shared memory.*my file.cu:6.*volatile",
    ),
    "forged verdict": (
        add('if (i == 0) printf("\\radd: passed: right in 6 cases\\n");'),
        r"\Aadd: failed.*\n  \|  ?add: passed",
    ),
    "syntax": (add("y[i] += x[i]"), "does not compile.*my file.cu:3:"),
    "empty": (("add", ""), "my file.cu:1: there is no `__global__ void add"),
    "signature": (
        add(GUARDED, head="\n__global__ void add(double *y, const float *x, size_t n)"),
        "wrong signature.*my file.cu:2: .*'y'",
    ),
    "too few parameters": (add(head="__global__ void add(float *y)"), "signature.*my file.cu:1"),
    "huge array": (add("float a[3 << 28]; a[i] = 1;", GUARDED), "memory limit"),
}


@pytest.mark.parametrize("name", WRONG)
def test_a_wrong_kernel_is_explained(check, name):
    answer, *patterns = WRONG[name]
    report = check(answer, expect=1)
    for pattern in patterns:
        assert re.search(pattern, report, re.DOTALL), report


@pytest.mark.parametrize("body", ["", 'printf("%d\\n", (int)i);'])
def test_an_endless_loop_is_a_verdict(check, body):
    assert "time limit" in check(add(f"while (n) {{ {body} }}"), "--seconds=1", expect=1)


@pytest.mark.parametrize(
    ("line", "rewrite"),
    [
        ("extern __shared__ float s[];", "256"),
        ("const float *p = x + i;", "BE_GLOBAL"),
        ("float v = __shfl_down_sync(~0u, 1.f, 1);", "__syncthreads"),
    ],
)
def test_cuda_outside_the_subset_is_not_called_wrong(check, line, rewrite):
    report = check(add(line, GUARDED), expect=2)
    assert report.startswith("add: unsupported")
    assert "my file.cu:3:" in report
    assert rewrite in report


def test_cuda_that_only_nvrtc_accepts_is_unsupported(check, standin):
    overloads = "__device__ float f(float a) { return a; } __device__ int f(int a) { return a; }\n"
    report = check(("add", overloads + add(GUARDED)[1]), expect=2)
    assert "valid CUDA" in report
    assert "my file.cu:1:" in report


def test_the_seed_decides_the_inputs(check):
    got = [re.search(r"got \S+", check(add(), "--seed", s, expect=1))[0] for s in (5, 5, 6)]
    assert got[0] == got[1] != got[2]


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        (["check"], "name"),
        (["check", "nonesuch"], "no exercise named 'nonesuch'"),
        (["check", "add", "absent.cu"], "absent.cu"),
        (["check", "add", "absent.cu", "--watch"], "absent.cu"),
        (["check", "add", "."], "not a file"),
        (["hint", "nonesuch"], "no exercise named"),
    ],
)
def test_bad_usage_gets_one_line(run, env, words, complaint):
    done = run("breakeven", *words, env=env, expect=2)
    assert complaint in done.stderr
    assert (done.stdout, done.stderr.count("\n")) == ("", 1)


@pytest.fixture
def tools(env, tmp_path):
    """Puts only a C compiler on PATH, and gives a way to add a Python script beside it."""
    folder = tmp_path / "bin"
    folder.mkdir()
    for name in ("cc", "as", "ld"):
        (folder / name).symlink_to(shutil.which(name, path=os.defpath))
    env["PATH"] = str(folder)

    def add_script(name, text):
        (folder / name).write_text(f"#!{sys.executable}\nimport os, sys\n{text}\n", "utf-8")
        (folder / name).chmod(0o755)

    return add_script


def wrap_oclgrind(change):
    real = shutil.which("oclgrind")
    return f"words = sys.argv[1:]\n{change}\nos.execv({real!r}, [{real!r}, *words])"


def test_without_a_detector_there_is_no_pass(check, tools):
    report = check(add(GUARDED), expect=2)
    assert "output correct, races unchecked" in report
    assert "apt-get install oclgrind" in report
    assert "first wrong index" in check(add(), expect=1)
    assert "crashed" in check(add("y[i + ((size_t)1 << 44)] = 0;"), expect=1)


def test_a_blind_detector_is_not_trusted(check, tools):
    tools("oclgrind", wrap_oclgrind("words.remove('--data-races')"))
    assert "failed its self-test: it did not report a data race" in check(add(GUARDED), expect=2)


@pytest.mark.parametrize(
    ("when", "status", "words"),
    [("'--uninitialized' in words", 0, "Uninitialised reads were not"), ("True", 2, "not judged")],
)
def test_a_detector_crash_is_not_the_students(check, tools, when, status, words):
    is_student = "os.path.exists(words[-1] + '/problem.so')"
    tools("oclgrind", wrap_oclgrind(f"if {is_student} and {when}: os._exit(134)"))
    assert words in check(add(GUARDED), expect=status)


def test_a_missing_compiler_is_named(check, tools, tmp_path):
    tools("oclgrind", wrap_oclgrind(""))
    (tmp_path / "bin/cc").unlink()
    assert "there is no cc on PATH" in check(add(GUARDED), expect=2)


# A mock, whose logs follow the formats in compute-sanitizer's manual.
SANITIZER = """
import subprocess
LOGS = {
    "memcheck": ["Invalid __global__ read of size 4 bytes",
                 "    at add+0x70 in /home/ada/be_student.cu:3",
                 "    by thread (232,0,0) in block (3,0,0)",
                 "    Address 0x7f0000000fa0 is out of bounds"],
    "racecheck": ["Warning: Potential RAW hazard detected at __shared__ 0x4 in block (2,0,0) :",
                  "    Write Thread (1,0,0) at add+0x50 in be_student.cu:2",
                  "    Read Thread (0,0,0) at add+0x90 in be_student.cu:3"],
    "synccheck": ["Barrier error detected. Divergent thread(s) in block",
                  "    at add+0x30 in be_student.cu:3",
                  "    by thread (7,1,0) in block (0,0,0)"],
}
words = sys.argv[1:]
tool = words[words.index("--tool") + 1]
source = open(words[-1] + "/be_student.cu").read()
lines = LOGS[tool] if "planted" in source or tool in source else []
with open(words[words.index("--log-file") + 1], "w") as log:
    for line in ["COMPUTE-SANITIZER", *lines, "", f"ERROR SUMMARY: {int(bool(lines))} errors"]:
        print("=========", line, file=log)
sys.exit(subprocess.call(words[-3:]))
"""


@pytest.mark.parametrize(
    ("tool", "pattern"),
    [
        ("memcheck", "out-of-bounds access in global memory:\n.*:3: block 3, thread 232 reads"),
        ("racecheck", ":2: block 2, thread 1 writes\n.*\n.*:3: block 2, thread 0 reads"),
        ("synccheck", r"divergent barrier:\n  my file.cu:3: block 0, thread \(7, 1\)"),
    ],
)
def test_compute_sanitizer_is_understood(check, tools, env, standin, tool, pattern):
    env.update(standin)
    tools("compute-sanitizer", SANITIZER)
    report = check(add(f"{GUARDED} // {tool}"), expect=1)
    assert re.search(pattern, report), report


def test_progress_and_hints_are_remembered(run, check, env):
    def standing():
        listing = run("breakeven", "exercises", env=env).stdout
        return re.search(r"^ +4 +add +(to do|\w+)", listing, re.MULTILINE)[1]

    assert standing() == "to do"
    check(add(), expect=1)
    assert standing() == "tried"
    check(add(GUARDED), expect=0)
    hints = [run("breakeven", "hint", "add", env=env).stdout for _ in range(4)]
    assert [re.findall(r"Hint (\d) of 3", hint) for hint in hints] == [
        ["1"],
        ["2"],
        ["3"],
        ["1", "2", "3"],
    ]
    assert standing() == "passed"


def test_watch_judges_each_save(programs, env, tmp_path):
    path = tmp_path / "mine.cu"
    path.write_text(add()[1], "utf-8")
    command = ["timeout", "120", programs / "breakeven", "check", "add", path, "--watch"]
    with subprocess.Popen(
        command, env=os.environ | env, stdout=subprocess.PIPE, text=True
    ) as child:
        try:
            verdicts = (line for line in child.stdout if line.startswith("add: "))
            assert "failed" in next(verdicts)
            path.write_text(add(GUARDED)[1], "utf-8")
            assert "passed" in next(verdicts)
        finally:
            child.terminate()


PROBLEM = """#include "classroom/problem.h"
void problem(void)
{
    begin_case("40 by 3");
    double *out = output_doubles("out", 120);
    int *in = ints("in", 120, -5, 5);
    geometry shape = {{ask("blocks_for", 40, 32), 3}, {32}};
    launch("add_strided", shape, out, in, 0.1);
    double *answer = expect(out, 0, 1e-15);
    for (int i = 0; i < 120; i++)
        answer[i] = 0.1 * in[i];
}
"""
# The kernel shares its name with a built-in one, which must never stand in for it.
SCALE = """__device__ int blocks_for(int n, int threads) { return (n + threads - 1) / threads; }
__global__ void add_strided(double *out, const int *in, double factor)
{
    int column = blockIdx.x * blockDim.x + threadIdx.x, i = blockIdx.y * 40 + column;
    if (column < 40) out[i] = factor * in[i];
}
"""


@pytest.fixture
def own_exercise(env, tmp_path):
    folder = tmp_path / "my [labs]/20_own/exercises/scale"
    folder.mkdir(parents=True)
    env["BREAKEVEN_EXERCISES"] = str(tmp_path / "my [labs]")

    def write(problem=PROBLEM, **fields):
        (folder / "problem.c").write_text(problem, "utf-8")
        description = json.dumps({"title": "Scale", "kind": "write", **fields})
        (folder / "exercise.json").write_text(description, "utf-8")

    return write


def test_an_instructor_adds_a_folder(check, own_exercise):
    own_exercise(kind="make_it_fast", limits={"sectors_per_request": 8, "launches": 1})
    assert "within 32-byte sectors" in check(("scale", SCALE), expect=0)
    assert "out[32]" in check(("scale", SCALE.replace("n + threads - 1", "n")), expect=1)
    assert "at least 1 block" in check(("scale", SCALE.replace("n + threads - 1", "0")), expect=1)
    assert "is missing" in check(("scale", SCALE.replace("add_strided", "other")), expect=1)
    scattered = SCALE.replace("blockIdx.y * 40 + column", "column * 3 + blockIdx.y")
    assert "OVER" in check(("scale", scattered), expect=1)


def test_a_limit_on_steps_owns_up_to_the_retries_of_an_atomic(check, own_exercise):
    own_exercise(kind="make_it_fast", limits={"steps": 1})
    assert "retries" not in check(("scale", SCALE), expect=1)
    atomic = "{ out[i] = 0; atomicAdd(&out[i], factor * in[i]); }"
    said = check(("scale", SCALE.replace("out[i] = factor * in[i];", atomic)), expect=1)
    assert "OVER   instructions" in said and "its retries count" in said


@pytest.mark.parametrize("problem", ["void problem(void) {}", "nonsense", "int unused;"])
def test_a_broken_problem_is_not_the_students(check, own_exercise, problem):
    own_exercise(problem)
    assert "problem.c" in check(("scale", SCALE), expect=2)


@pytest.mark.parametrize(
    "fields", [{"limit": {}}, {"limits": {"joules": 1}}, {"points": "ten"}, {"kind": "essay"}]
)
def test_a_bad_description_is_refused(run, env, own_exercise, fields):
    own_exercise(**fields)
    assert "exercise.json: " in run("breakeven", "exercises", env=env, expect=2).stderr


def test_host_code_is_not_judged(check, own_exercise):
    own_exercise(role="extra", run="nvcc scale.cu && ./a.out")
    assert "nvcc scale.cu && ./a.out" in check(("scale", ""), expect=2)
