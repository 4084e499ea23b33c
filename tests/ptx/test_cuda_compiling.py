"""The simulator's use of clang: its cache, its messages, and the files of a whole program."""

import shlex
import shutil
import struct
from pathlib import Path

import pytest

from .compilers import NEWER_CLANG, TWO_CLANGS
from .runner import Simulator, launch

KERNEL = 'extern "C" __global__ void answer(int *y) { *y = ANSWER; }\n'


def answer_of(simulator, ptx):
    (outcome,) = simulator.run(ptx, [launch("answer", bytes(4), checks=True)])
    return struct.unpack("i", outcome.arguments[0])[0]


def write_script(path, text):
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return str(path)


@pytest.fixture
def wrapped(simulator, tmp_path):
    """Gives a simulator with an empty cache, whose clang has more flags and logs its arguments."""
    clang = shutil.which("clang") or pytest.skip("needs clang on PATH")

    def wrap(*flags):
        log, command = shlex.quote(str(tmp_path / "log")), shlex.join([clang, *map(str, flags)])
        script = write_script(tmp_path / "clang", f'echo "$*" >>{log}; exec {command} "$@"')
        cache = str(tmp_path / "cache")
        return Simulator(simulator.program, BREAKEVEN_CLANG=script, BREAKEVEN_CACHE=cache)

    return wrap


def test_compiles_again_only_after_a_change(wrapped, tmp_path):
    simulator = wrapped()
    (tmp_path / "outer.h").write_text('#include "inner.h"\n')

    def build(number, **settings):
        (tmp_path / "inner.h").write_text(f"#define ANSWER {number}\n")
        text, path = f'#include "outer.h"\n{KERNEL}', tmp_path / "main.cu"
        ptx = simulator.compile(text, path=path, all_on_device=True, **settings)
        return answer_of(simulator, ptx), (tmp_path / "log").read_text().count(" -S ")

    assert [build(1), build(1), build(2), build(1)] == [(1, 1), (1, 1), (2, 2), (1, 2)]
    assert [build(1, is_optimised=True), build(1, capability=80)] == [(1, 3), (1, 4)]


def test_another_clang_does_not_get_the_first_ones_code(simulator, tmp_path):
    if not NEWER_CLANG or not shutil.which("clang-14"):
        pytest.skip("needs clang-14, and a newer clang-N")
    for name in ("clang-14", NEWER_CLANG, "clang-14"):
        chosen = Simulator(simulator.program, BREAKEVEN_CLANG=name, BREAKEVEN_CACHE=str(tmp_path))
        ptx = chosen.compile(KERNEL.replace("ANSWER", "__clang_major__"), all_on_device=True)
        assert f"clang-{answer_of(chosen, ptx)}" == name


def test_a_compile_error_names_the_users_line(simulator):
    simulator.compile("", all_on_device=True)
    reply = simulator.try_compiling(f"\n\n{KERNEL}", path="my kernels/a.cu", all_on_device=True)
    assert reply.status == "bad_input"
    assert "my kernels/a.cu:3:" in reply.message and "'ANSWER'" in reply.message


@pytest.mark.parametrize(
    "script, cause",
    [
        (None, "no such program"),
        ("echo gcc version 12.2.0 >&2", "does not say that it is clang"),
        ("echo clang version 13.0.1 >&2; echo nvptx64", "clang 13.0.1"),
        ("echo Apple clang version 17.0.0 >&2; echo arm64", "cannot compile for NVIDIA"),
    ],
)
def test_says_why_a_named_clang_does_not_serve(simulator, tmp_path, script, cause):
    if script:
        write_script(tmp_path / "mine", script)
    reply = Simulator(simulator.program, BREAKEVEN_CLANG=str(tmp_path / "mine")).try_compiling("")
    assert reply.status == "unsupported"
    assert cause in reply.message and "BREAKEVEN_CLANG" in reply.message


def test_says_how_to_install_clang(simulator, tmp_path):
    if any(Path(prefix, "opt/llvm").exists() for prefix in ("/opt/homebrew", "/usr/local")):
        pytest.skip("Homebrew's clang is found without PATH")
    reply = Simulator(simulator.program, PATH=str(tmp_path), BREAKEVEN_CLANG="").try_compiling("")
    assert reply.status == "unsupported" and "install" in reply.message


def test_a_toolkit_among_the_systems_headers_is_not_used(wrapped, tmp_path):
    for name, maker in (("cuda_fp16.h", "NVIDIA"), ("mma.h", "NVIDIA"), ("other.h", "Others")):
        (tmp_path / name).write_text(f"// By {maker}\n#define FROM_{maker}\n")
    simulator = wrapped("-idirafter", tmp_path)
    simulator.compile("#include <cuda_fp16.h>\n#include <other.h>\nhalf x;", all_on_device=True)
    reply = simulator.try_compiling("#include <mma.h>", all_on_device=True)
    assert reply.status == "bad_input" and "mma.h" in reply.message


PROGRAM = """#include <algorithm>
#include <cassert>
#include <cfloat>
#include <cmath>
#include <cstdint>
#include <iostream>
#include <limits>
#include <memory>
#include <vector>
#include <cuda.h>
#include <device_launch_parameters.h>
#include <math_constants.h>
using namespace std;
inline long min(long a, long b) { return a < b ? a : b; }
int on_host(vector<int> &v) { return ::max(v[0], 2U) + max(v[0], 1) + min(1L, 2L) + sqrt(2.0f); }
__host__ __device__ int on_both(int x) { return max(x, 3) + min(x, 9U); }
extern "C" __global__ void answer(int *y) {
    float x = *y + 4;
    assert(std::sqrt(x) == 2 && std::pow(x, 2) == 16 && pow(2, *y + 3) == 8 && sqrt(*y + 9) == 3);
    assert(std::abs(-x) == 4 && std::exp(x - 4) == 1 && std::fmax(x, 5.0) == 5 && !std::isnan(x));
    assert(x < FLT_MAX && x < INFINITY && numeric_limits<float>::infinity() == CUDART_INF_F);
    assert(CUDART_PI == M_PI && std::min<int64_t>(x, 7) == 4);
    *y = on_both(x);
}"""


@pytest.mark.parametrize("compiler", TWO_CLANGS, ids=str)
def test_kernels_stand_beside_host_code(simulator, compiler):
    assert answer_of(simulator, compiler.compile(simulator, PROGRAM)) == 8
