"""Runs each fuzz target in turn, as `make fuzz` does. What it learns is kept for the next run."""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

OWN = Path("tests/fuzz")
MOST_SEED_ROWS = 10


def shorten_run(path: Path) -> str:
    """A whole recorded run takes too long to try thousands of times."""
    run = json.loads(path.read_text("utf-8"))
    rows = [row for row in run["benchmarks"] if row.get("repetition_index") == 0]
    if "sweep" in path.name:
        stages = {row["target"]: row["stage"] for row in rows}.values()
        rows = [row for row in rows if row["stage"] in stages]
    run["benchmarks"] = rows[:MOST_SEED_ROWS]
    return json.dumps(run, separators=(",", ":"))


def sow(name: str, pattern: str, corpus: Path) -> None:
    corpus.mkdir(parents=True, exist_ok=True)
    for index, path in enumerate(sorted(Path().glob(pattern)) if pattern else []):
        shutil.copy(path, corpus / f"seed-{index}")
    if name == "results":
        for path in Path("results/recorded").glob("*/*.json"):
            (corpus / f"seed-{path.name}").write_text(shorten_run(path), "utf-8")


def search(build: Path, name: str, corpus: Path, seconds: int) -> bool:
    """Gives whether the target survived."""
    words = OWN / f"words/{name}.dict"
    command = [str(build / "fuzzer"), f"-max_total_time={seconds}", "-timeout=20"]
    command += [f"-max_len={16384 if name == 'results' else 2048}", "-print_final_stats=1"]
    command += ["-len_control=100", f"-artifact_prefix={build}/{name}-"]
    command += [f"-dict={words}"] if words.exists() else []
    command += [str(corpus), str(OWN / "inputs" / name)]
    before = os.times()
    # Many targets write a file for each input, which is far quicker in memory.
    with tempfile.TemporaryDirectory(dir="/dev/shm" if Path("/dev/shm").is_dir() else None) as temp:
        settings = {"FUZZ_TARGET": name, "TMPDIR": temp, "UBSAN_OPTIONS": "print_stacktrace=1"}
        done = subprocess.run(command, env=os.environ | settings, capture_output=True, check=False)
    after = os.times()
    cpu = after.children_user + after.children_system
    cpu -= before.children_user + before.children_system
    log = done.stderr.decode(errors="replace")
    runs = re.search(r"number_of_executed_units: (\d+)", log)
    edges = re.findall(r" cov: (\d+)", log) or ["0"]
    print(f"{name:14} {int(runs[1]) if runs else 0:11,} runs {edges[-1]:>6} edges {cpu:5.0f} s CPU")
    if done.returncode != 0:
        print(re.split(r"(?m)^#\d+\t.*\n", log)[-1])
        print(f"Once it is mended, keep that input in {OWN}/inputs/{name}/")
    sys.stdout.flush()
    return done.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=60, help="for each target")
    parser.add_argument("build", type=Path, help="the folder that holds the fuzzer")
    parser.add_argument("only", nargs="?", default="", help="targets, such as csv,size")
    options = parser.parse_args()
    if options.seconds < 1:
        parser.error("--seconds must be at least 1")
    listing = subprocess.check_output([options.build / "fuzzer"], text=True)
    seeds = dict(line.split(" ", 1) for line in listing.splitlines())
    names = options.only.split(",") if options.only else list(seeds)
    if not set(names) <= set(seeds):
        parser.error(f"the targets are {', '.join(seeds)}")
    failures = 0
    for name in names:
        corpus = options.build / "corpus" / name
        sow(name, seeds[name], corpus)
        failures += not search(options.build, name, corpus, options.seconds)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
