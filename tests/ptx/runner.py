"""Drives the simulator, through the program that run_ptx.c becomes."""

import json
import os
import subprocess
from types import SimpleNamespace

import pytest

HEADER = ".version 8.5\n.target sm_90\n.address_size 64\n"

# Settings under which a correct kernel must give the same answers.
MODES = (
    {"checks": False, "host_threads": 2},
    {"checks": True, "counts": True, "seed": 7},
)


class Value(bytes):
    """An argument that is passed as it is. Plain bytes are put in device memory."""


class OnHost(bytes):
    """An argument that stays in the simulator's own memory, and whose address is passed."""


def launch(kernel, *arguments, grid=1, block=1, **settings):
    """The settings are named as in be_sim_launch: checks, counts, seed, shared_bytes and so on."""

    def sides(shape):
        return (shape, 1, 1) if isinstance(shape, int) else shape

    shape = {"grid": sides(grid), "block": sides(block)}
    return {"kernel": kernel, "arguments": arguments, **shape, **settings}


class Simulator:
    def __init__(self, program, **environment):
        self.program = program
        self.environment = environment

    def ask(self, request, data=b""):
        text = json.dumps(request).encode() + b"\0" + data
        env = {**os.environ, **self.environment}
        done = subprocess.run([self.program], input=text, env=env, capture_output=True, timeout=300)
        assert done.returncode == 0, done.stderr.decode(errors="replace")
        reply, _, data = done.stdout.partition(b"\0")
        text = reply.decode(errors="replace")
        return json.loads(text, object_hook=lambda fields: SimpleNamespace(**fields)), data

    def try_compiling(self, cuda, is_optimised=False, capability=75, path="test.cu", **flags):
        """The status, message and ptx. The flags are nvrtc and all_on_device."""
        settings = {"is_optimised": is_optimised, "capability": capability, "path": str(path)}
        return self.ask({"cuda": cuda, **settings, **flags})[0]

    def compile(self, cuda, is_optimised=False, **settings):
        """The PTX. Skips the test if the compiler is missing."""
        reply = self.try_compiling(cuda, is_optimised, **settings)
        if reply.status == "unsupported":
            pytest.skip(reply.message)
        assert reply.status == "ok", reply.message
        return reply.ptx

    def load(self, ptx):
        """The status and message of loading it."""
        return self.ask({"ptx": ptx, "launches": []})[0]

    def attempt(self, ptx, launches):
        """For each launch: status, message, findings, printed, and its arguments afterwards."""
        data = bytearray()

        def place(argument):
            kinds = {Value: "is_value", OnHost: "is_on_host", bytes: "is_on_device"}
            data.extend(argument)
            at = len(data) - len(argument)
            return {kinds[type(argument)]: True, "at": at, "size": len(argument)}

        placed = [{**each, "arguments": list(map(place, each["arguments"]))} for each in launches]
        reply, after = self.ask({"ptx": ptx, "launches": placed}, data)
        assert reply.status == "ok", reply.message
        for wanted, outcome in zip(placed, reply.launches):
            outcome.arguments = [after[a["at"] : a["at"] + a["size"]] for a in wanted["arguments"]]
        return reply.launches

    def run(self, ptx, launches):
        """The same, for launches that must have no finding and no warning."""
        outcomes = self.attempt(ptx, launches)
        for wanted, outcome in zip(launches, outcomes):
            assert (outcome.status, outcome.findings) == ("ok", []), (
                f"{wanted['kernel']}: {outcome.message}"
            )
        return outcomes
