"""Random kernels must give what the same C gives on the host."""

import os
import subprocess
from array import array

import pytest

from .random_code import PRELUDE, Writer
from .runner import MODES, launch

KERNELS_IN_A_BATCH = 4
BATCHES = int(os.environ.get("BREAKEVEN_TEST_BATCHES", "1"))
BLOCKS, BLOCK = 2, 45

COMPILERS = {
    "clang": {"is_optimised": False},
    "clang optimised": {"is_optimised": True},
    "nvrtc -G sm_75": {"nvrtc": True, "is_optimised": False},
    "nvrtc sm_75": {"nvrtc": True, "is_optimised": True},
    "nvrtc -G sm_90": {"nvrtc": True, "is_optimised": False, "capability": 90},
    "nvrtc sm_90": {"nvrtc": True, "is_optimised": True, "capability": 90},
}


def answers_on_host(text, seeds, folder):
    calls = "".join(
        f'for (u32 t = 0; t < {BLOCKS * BLOCK}; t++) printf("%llu ", entry_{seed}(t)); puts("");'
        for seed in seeds
    )
    source = f"#define ON_HOST\n#include <stdio.h>\n{text} int main(void) {{ {calls} }}"
    command = [
        "cc",
        "-std=c11",
        "-w",
        "-ffp-contract=off",
        "-xc",
        "-",
        "-lm",
        "-o",
        folder / "host",
    ]
    subprocess.run(command, input=source, text=True, check=True)
    lines = subprocess.check_output([folder / "host"], text=True).splitlines()
    return {seed: list(map(int, line.split())) for seed, line in zip(seeds, lines)}


@pytest.fixture(scope="module", params=range(BATCHES))
def batch(request, tmp_path_factory):
    """The CUDA text, and for each seed what every thread should get."""
    seeds = range(request.param * KERNELS_IN_A_BATCH, (request.param + 1) * KERNELS_IN_A_BATCH)
    text = PRELUDE + "".join(Writer(seed).text() for seed in seeds)
    kernels = "".join(
        f"""extern "C" __global__ void kernel_{seed}(u64 *out) {{
        u32 t = blockIdx.x * blockDim.x + threadIdx.x; out[t] = entry_{seed}(t); }}\n"""
        for seed in seeds
    )
    return text + kernels, answers_on_host(text, seeds, tmp_path_factory.mktemp("host"))


@pytest.mark.parametrize("compiler", COMPILERS)
def test_random_kernels_agree_with_the_host(simulator, batch, compiler):
    cuda, answers = batch
    ptx = simulator.compile(cuda, **COMPILERS[compiler])
    runs = [(seed, mode) for seed in answers for mode in MODES]
    out = bytes(8 * BLOCKS * BLOCK)
    launches = [launch(f"kernel_{seed}", out, grid=BLOCKS, block=BLOCK, **m) for seed, m in runs]
    for (seed, mode), outcome in zip(runs, simulator.run(ptx, launches)):
        assert len(set(answers[seed])) == BLOCKS * BLOCK
        assert list(array("Q", outcome.arguments[0])) == answers[seed], f"seed {seed}, {mode}"
