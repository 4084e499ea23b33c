"""The public headers keep what was released, stand alone, and take no name of a user's."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

HEADERS = sorted(path.name for path in (Path(__file__).parents[1] / "include/breakeven").iterdir())
STRICT = ["-fsyntax-only", "-Wall", "-Wextra", "-Werror", "-pedantic-errors"]
LANGUAGES = {"c": ["cc", "-std=c11", "-xc"], "c++": ["c++", "-std=c++11", "-xc++"]}


def complaints(include, text, language="c"):
    command = [*LANGUAGES[language], *STRICT, f"-I{include}", "-"]
    done = subprocess.run(command, input=text, capture_output=True, text=True, check=False)
    return done.stderr or done.returncode


@pytest.fixture
def released(root):
    return (root / "tests/data/released_api.c").read_text()


def test_the_released_api_is_unchanged(root, released):
    assert not complaints(root / "include", released)


@pytest.mark.parametrize(
    ("header", "old", "new", "named"),
    [
        ("device.h", "void be_wait(be_device *gpu);", "", "be_wait"),
        ("kepler.h", "size_t n)", "int n)", "be_kepler"),
        ("array.h", "BE_MIN, BE_MAX", "BE_MAX, BE_MIN", "BE_MIN"),
        ("benchmark.h", "bytes, flops;", "flops, bytes;", "flops"),
        ("lift.h", "double timeout;", "float timeout;", "timeout"),
    ],
)
def test_a_change_is_noticed(root, released, tmp_path, header, old, new, named):
    path = shutil.copytree(root / "include", tmp_path / "include") / "breakeven" / header
    path.write_text(path.read_text().replace(old, new))
    assert named in str(complaints(tmp_path / "include", released))


def test_every_public_function_is_pinned(root, released):
    for header in HEADERS:
        text = (root / "include/breakeven" / header).read_text()
        for name in re.findall(r"^(?!static)\w[\w ]* \**(be_\w+)\(", text, re.M):
            assert f", {name}," in released, f"add {name} to tests/data/released_api.c"


# launch_macros.h is the last part of device.h, and not for direct use.
@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("header", [name for name in HEADERS if name != "launch_macros.h"])
def test_a_header_compiles_alone_and_twice(root, header, language):
    assert not complaints(root / "include", f"#include <breakeven/{header}>\n" * 2, language)


def test_a_macro_is_promised_or_marked_as_internal(root):
    texts = "".join((root / "include/breakeven" / header).read_text() for header in HEADERS)
    macros = re.findall(r"^#define (\w+)", texts, re.M)
    internal = re.compile(r"BREAKEVEN_\w+_H|BE_\w+_\d*")
    assert {name for name in macros if not internal.fullmatch(name)} == {"be_launch", "BE_WITH"}
