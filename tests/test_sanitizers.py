"""A sanitized run is worth something only if a fault in any process fails it."""

import os
import re
import shlex
import subprocess

import pytest

FAULTS = {
    "heap-buffer-overflow": "volatile char *block = malloc(argc); block[argc] = 0;",
    "detected memory leaks": "for (int i = 0; i < 9; i++) kept = malloc(argc);",
    "signed integer overflow": "return INT_MAX + argc;",
    "outside the range of representable values": "return (int)(1e30 * argc);",
}

pytestmark = pytest.mark.skipif(
    not os.environ.get("BREAKEVEN_SANITIZED"), reason="needs make test SANITIZE=1"
)


@pytest.fixture
def run_unnoticed(root, build, tmp_path):
    """Builds a main() as the programs were built, and runs it with its status and output lost."""
    config = dict(re.findall(r"^# (\w+) = (.*)$", (build / "config.mk").read_text(), re.M))
    compiler = shlex.split(f"{config['CC']} {config['CFLAGS']} -O0")

    def run_body(body):
        source = "#include <limits.h>\n#include <stdlib.h>\nvoid *volatile kept;\n"
        source += f"int main(int argc, char **argv) {{ {body} }}"
        program = tmp_path / "planted"
        subprocess.run([*compiler, "-xc", "-", "-o", program], input=source, text=True, check=True)
        command = [root / "scripts/with-sanitizers", "sh", "-c", '"$0" 2>/dev/null; true', program]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    return run_body


@pytest.mark.parametrize("words", FAULTS)
def test_a_planted_fault_fails_the_run(run_unnoticed, words):
    done = run_unnoticed(FAULTS[words])
    assert done.returncode == 1
    assert words in done.stdout


def test_a_sound_program_passes(run_unnoticed):
    done = run_unnoticed("kept = malloc(argc); free(kept); return 1;")
    assert (done.returncode, done.stdout) == (0, "Sanitizer reports: 0\n")
