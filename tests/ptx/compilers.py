"""The compilers whose PTX must run. NVRTC has NVIDIA's headers, so it checks the answers too."""

import shutil

import pytest

from .runner import Simulator

NEWER_CLANG = next(filter(shutil.which, (f"clang-{n}" for n in range(40, 15, -1))), None)


class Compiler:
    def __init__(self, name, capability, is_optimised):
        self.name, self.capability, self.is_optimised = name, capability, is_optimised
        self.is_nvrtc = name == "nvrtc"

    def __str__(self):
        return f"{self.name}-sm_{self.capability}-{'O3' if self.is_optimised else 'O0'}"

    def compile(self, simulator, cuda, **settings):
        if self.name == "newer_clang":
            if not NEWER_CLANG:
                pytest.skip("needs a clang-N on PATH, with N at least 16")
            simulator = Simulator(simulator.program, BREAKEVEN_CLANG=NEWER_CLANG)
        return simulator.compile(
            cuda, self.is_optimised, capability=self.capability, nvrtc=self.is_nvrtc, **settings
        )


COMPILERS = [
    Compiler("clang", 75, False),
    Compiler("clang", 86, True),
    Compiler("newer_clang", 90, False),
    Compiler("newer_clang", 75, True),
    Compiler("nvrtc", 90, False),
    Compiler("nvrtc", 80, True),
]
TWO_CLANGS = [COMPILERS[0], COMPILERS[3]]
