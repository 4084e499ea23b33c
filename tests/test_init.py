"""breakeven init, from the checkout. tests/test_install.py covers an installation."""

import os
import subprocess

import pytest

BRIGHTNESS = "labs/03_strided/exercises/brightness"


@pytest.fixture
def init(run, root):
    env = {"BREAKEVEN_EXERCISES": str(root / "labs")}
    return lambda *arguments, **options: run("breakeven", "init", *arguments, env=env, **options)


@pytest.fixture
def within(programs, tmp_path):
    env = {**os.environ, "BREAKEVEN_STATE": str(tmp_path / "state"), "BREAKEVEN_EXERCISES": ""}

    def run_in(folder, *arguments):
        command = [programs / "breakeven", *arguments]
        return subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)

    return run_in


def test_every_exercise_and_lesson_is_copied_and_no_answer(init, root, tmp_path):
    init("new/it's mine")
    mine = tmp_path / "new/it's mine"
    for description in root.glob("labs/*/exercises/*/exercise.json"):
        folder = description.parent
        for name in ("exercise.json", "hints.md", f"{folder.name}.cu", "../../README.md"):
            assert (mine / folder.relative_to(root) / name).read_bytes() == (
                folder / name
            ).read_bytes()
    assert (mine / BRIGHTNESS / "problem.c").exists()
    assert not [*mine.rglob("solution*"), *mine.rglob("teaching.md")]


def test_a_second_run_replaces_nothing_and_restores_what_was_deleted(init, tmp_path):
    init("mine")
    answer = tmp_path / "mine" / BRIGHTNESS / "brightness.cu"
    answer.write_text("my work")
    answer.with_name("hints.md").unlink()
    link = answer.with_name("problem.c")
    link.unlink()
    link.symlink_to(tmp_path / "elsewhere")
    assert "Wrote 1 file in mine" in init("mine").stdout
    assert answer.read_text() == "my work"
    assert answer.with_name("hints.md").exists()
    assert not (tmp_path / "elsewhere").exists()


def test_commands_use_the_copy_from_below_it(init, within, tmp_path):
    init("mine")
    folder = tmp_path.resolve() / "mine" / BRIGHTNESS
    (folder / "hints.md").write_text("## 1\nOnly in this copy.\n")
    assert "Only in this copy." in within(folder, "hint", "brightness").stdout
    assert f"edit {tmp_path.resolve()}/mine/labs/" in within(folder, "exercises").stdout
    assert "Only in this copy." not in within(tmp_path, "hint", "brightness").stdout


@pytest.mark.skipif(os.geteuid() != 0, reason="needs root, to give a file away")
def test_another_users_folder_above_is_not_trusted(init, within, tmp_path):
    init("theirs")
    (tmp_path / "theirs" / BRIGHTNESS / "hints.md").write_text("## 1\nOnly in this copy.\n")
    os.chown(tmp_path / "theirs/.breakeven-course", 65534, -1)
    assert "Only in this copy." not in within(tmp_path / "theirs/docs", "hint", "brightness").stdout


@pytest.mark.parametrize("place", [".", "labs/new/deeper", "kernels"])
def test_it_never_copies_into_the_original(init, root, place):
    assert "breakeven's own files" in init(root / place, expect=2).stderr
    assert not (root / "labs/new").exists()


@pytest.mark.parametrize("arguments", [[], [""], ["a", "b"], ["file"], ["file/below"]])
def test_bad_usage_gets_one_line(init, tmp_path, arguments):
    (tmp_path / "file").write_text("kept")
    assert len(init(*arguments, expect=2).stderr.splitlines()) == 1
    assert [path.name for path in tmp_path.iterdir()] == ["file"]
