"""Reads the kernels in planted/ and correct/, and runs them with launch.c.

The comment above a kernel gives its launch, any sizes, and the right answer in Python:

    // <<<2, (8, 8)>>> n=100 y=2; y[i] == sum(x[50 * i : 50 * i + 50])

An answer that mentions y[i] must hold for every i. Each array has n elements, which is one for each
thread unless it is given. A parameter's name says what it gets:

    y        zeros; it comes first, and may have a size of its own
    x        varied numbers from 1 to 127, of which any 127 neighbours differ
    unset    memory that nothing has written
    freed, on_host, nothing    memory that was freed, the host's memory, and a null pointer
    n        that number
    others   zeros

BUG(faulty, mended) gives a planted bug and its twin. The lines of one finding end in the same
capital letter, and one of them adds the kind and what the message must name. An index may be a
range, where any of them is at fault:

    tile[t] = x[t];      // A
    y[t] = tile[63 - t]; // A race: tile[0..63], __syncthreads
"""

import ast
import json
import math
import re
import struct
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

FOLDER = Path(__file__).parent
FAULTY = "#define BUG(faulty, mended) faulty"
MENDED = "#define BUG(faulty, mended) mended"
HEADING = re.compile(
    r"^// <<<(?P<launch>.*)>>>(?P<sizes>(?: \w+=\d+)*);? (?P<answer>.*)\n"
    r"__global__ void (?P<name>\w+)\((?P<parameters>[^)]*)\)\n\{\n(?s:.*?)^\}\n",
    re.MULTILINE,
)
MARK = re.compile(r"// ([A-Z])(?: (\w+)( warning)?(?:: (.*))?)?$")
# The library's name for each type, and the struct module's.
TYPES = {
    "int": ("i32", "i"),
    "unsigned": ("u32", "I"),
    "float": ("f32", "f"),
    "unsigned char": ("u8", "B"),
}


@dataclass
class Expected:
    kind: str = ""
    is_warning: bool = False
    lines: set[int] = field(default_factory=set)
    phrases: list[str] = field(default_factory=list)


@dataclass
class Case:
    path: Path
    name: str
    launch: dict
    x: list[int]
    y_code: str
    answer: str
    expected: list[Expected]
    is_portable: bool  # it stands before the file's #ifndef BE_OPENCL

    def y(self, outcome):
        return [each for (each,) in struct.iter_unpack(self.y_code, bytes.fromhex(outcome["y"]))]

    def is_right(self, outcome):
        y = self.y(outcome)
        test = self.answer
        if "y[i]" in test:
            test = f"all({test} for i in range(len(y)))"
        return eval(test, {"x": self.x, "y": y})


def three(extents):
    return [*(extents if isinstance(extents, tuple) else [extents]), 1, 1][:3]


def read_marks(text, start, end):
    expected = {}
    for number, line in enumerate(text[start:end].splitlines(), text.count("\n", 0, start) + 1):
        if mark := MARK.search(line):
            letter, kind, warning, phrases = mark.groups()
            finding = expected.setdefault(letter, Expected())
            finding.lines.add(number)
            if kind:
                finding.kind, finding.is_warning = kind, bool(warning)
                finding.phrases = phrases.split(", ") if phrases else []
    return list(expected.values())


def read_case(path, text, heading, start):
    grid, block, *shared = ast.literal_eval(heading["launch"])
    sizes = {name: int(size) for name, size in re.findall(r"(\w+)=(\d+)", heading["sizes"])}
    n = sizes.get("n", math.prod(three(grid) + three(block)))
    x = [(29 * (i + i // 127) ** 5 + 11) % 127 + 1 for i in range(n)]
    arguments, codes = [], []
    for parameter in heading["parameters"].split(","):
        *words, name = re.findall(r"\b(?!const|volatile)\w+", parameter)
        kind, code = TYPES[" ".join(words)]
        values = {"x": x, "n": [n]}.get(name, [0] * sizes.get(name, n))
        packed = struct.pack(f"{len(values)}{code}", *values)
        arguments.append({"name": name, "type": kind, "bytes": packed.hex()})
        codes.append(code)
    launch = {
        "kernel": heading["name"],
        "grid": three(grid),
        "block": three(block),
        "shared_bytes": sum(shared),
        "cooperative": sizes.get("cooperative", 0),
        "arguments": arguments,
    }
    marks = read_marks(text, start, heading.end())
    is_portable = "#ifndef BE_OPENCL" in text[heading.end() :]
    return Case(path, heading["name"], launch, x, codes[0], heading["answer"], marks, is_portable)


def read_cases(pattern):
    """The cases of the files that match, such as planted/*.cu."""
    cases = []
    for path in sorted(FOLDER.glob(pattern)):
        text, start = path.read_text("utf-8"), 0
        headings = list(HEADING.finditer(text))
        assert len(headings) == text.count("__global__"), f"a heading in {path} is malformed"
        for heading in headings:
            cases.append(read_case(path, text, heading, start))
            start = heading.end()
    return cases


def source_of(path, is_mended):
    text = path.read_text("utf-8").replace("__global__", 'extern "C" __global__')
    return text.replace(FAULTY, MENDED) if is_mended else text


def run_cases(command, cases, settings, is_mended=False):
    """The outcomes of each case, by its name, with one for each of the settings."""
    outcomes = {}
    for path in sorted({case.path for case in cases}):
        chosen = [case for case in cases if case.path == path]
        job = {
            "path": str(path),
            "text": source_of(path, is_mended),
            "launches": [case.launch for case in chosen],
            "settings": settings,
        }
        done = subprocess.run(
            command, input=json.dumps(job), capture_output=True, text=True, timeout=300, check=False
        )
        assert done.returncode == 0, done.stderr
        for case, *each in zip(chosen, *json.loads(done.stdout)):
            outcomes[case.name] = each
    return outcomes
