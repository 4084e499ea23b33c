"""A cache that is damaged, shared or another user's changes no answer, and is never trusted."""

import os
import shutil
import stat
from concurrent.futures import ThreadPoolExecutor

import pytest
from faults_jobs import EXHAUSTIVE, Bench

NOBODY = 65534
as_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")


def with_own_cache(request, name, top):
    bench = Bench(request, name, top)
    cache = top / "home/.cache/breakeven"
    bench.env["BREAKEVEN_CACHE"] = str(cache)
    bench.learn()
    return bench, cache


def replace_by(make):
    def damage(entry, _):
        entry.unlink()
        make(entry)

    return damage


DAMAGE = {
    "truncated": lambda entry, _: os.truncate(entry, entry.stat().st_size // 2),
    "garbage": lambda entry, _: entry.write_bytes(b"\xff" * entry.stat().st_size),
    "another's": lambda entry, other: entry.write_bytes(other),
    "folder": replace_by(os.mkdir),
    "pipe": replace_by(os.mkfifo),
}


@pytest.mark.parametrize("name", ["lift", "lab_cuda"] if EXHAUSTIVE else ["lift"])
def test_damaged_entries_are_made_again(request, tmp_path, name):
    """Host code, and then kernels and ceilings."""
    bench, cache = with_own_cache(request, name, tmp_path)
    _, elsewhere = with_own_cache(request, "ssa", tmp_path / "other")
    other = next(elsewhere.iterdir()).read_bytes()
    entries = sorted(cache.iterdir())
    kinds = list(DAMAGE.values())
    # Each entry gets another kind of damage in each round.
    for first in range(0, len(kinds), len(entries)):
        for index, entry in enumerate(entries):
            kinds[(first + index) % len(kinds)](entry, other)
        bench.reset()
        bench.assert_succeeded(bench.run())
        assert sorted(cache.iterdir()) == entries
        for entry in entries:
            assert entry.is_file() and entry.read_bytes() != other
            assert not entry.read_bytes().endswith(b"\xff" * 64)


def test_damaged_kernels_and_ceilings_are_made_again(request, tmp_path):
    bench = Bench(request, "lab_cuda", tmp_path)
    bench.recall()
    cache = shutil.copytree(bench.env["BREAKEVEN_CACHE"], tmp_path / "cache")
    bench.env["BREAKEVEN_CACHE"] = str(cache)
    entries = [entry for entry in cache.iterdir() if entry.is_file()]
    contents = [entry.read_bytes() for entry in entries]
    swapped = dict(zip(entries, contents[1:] + contents[:1]))
    for entry, other in swapped.items():
        entry.write_bytes(other)
    done = bench.run()
    bench.assert_succeeded(done)
    assert "Measuring" in done.stderr
    assert any(
        b"add_strided" in new for entry in entries if (new := entry.read_bytes()) != swapped[entry]
    )


@pytest.mark.parametrize("kind", DAMAGE)
def test_damaged_progress_is_no_progress(request, tmp_path, kind):
    bench = Bench(request, "hint", tmp_path)
    first = bench.learn().stdout
    bench.run()
    DAMAGE[kind](bench.state / "add.progress", b"9999999999999999999999 -1\n")
    done = bench.run()
    assert done.returncode == 0 and done.stdout.startswith(first.splitlines()[0])
    assert not done.stderr or "progress was not saved" in done.stderr


# Notes the modes of the folder that cc builds in, and where its own temporary files go.
SPY = """#!/bin/sh
for word; do
    [ "$previous" != -o ] || { ls -ld "${word%/*}"; echo "$TMPDIR"; echo "${word%/*}"; } >>"$NOTES"
    previous=$word
done
PATH=${PATH#*:} # or a cc that is itself a wrapper, as ccache is, would call this one again
exec cc "$@"
"""


def spy_on_cc(top):
    spy = top / "bin/cc"
    spy.parent.mkdir()
    spy.write_text(SPY)
    spy.chmod(0o755)
    (top / "notes").touch()
    path = f"{spy.parent}:{os.environ['PATH']}"
    return {"PATH": path, "NOTES": str(top / "notes")}


# A umask that takes the owner's right to write would stop cc itself, for anyone but root.
@pytest.mark.parametrize(("name", "umask"), [("lift", 0), ("lift", 0o177), ("check", 0)])
def test_everything_is_created_private(request, tmp_path, name, umask):
    bench = Bench(request, name, tmp_path)
    bench.reset()
    env = {**spy_on_cc(tmp_path), "BREAKEVEN_CACHE": str(tmp_path / "home/.cache/breakeven")}
    assert bench.run(env, umask=umask).returncode == 0
    created = [tmp_path / "home", *(tmp_path / "home").rglob("*")]
    modes = {(path.is_dir(), stat.S_IMODE(path.stat().st_mode)) for path in created}
    assert modes == {(True, 0o700), (False, 0o600)}
    listing, temporary, folder = (tmp_path / "notes").read_text().splitlines()[:3]
    assert listing.startswith("drwx------") and temporary == folder


def move_and_link(path):
    path.symlink_to(path.rename(path.with_name("moved")))


def link_as_another(cache):
    move_and_link(cache)
    os.lchown(cache, NOBODY, NOBODY)


@pytest.mark.parametrize(
    "expose",
    [
        pytest.param(lambda cache: cache.chmod(0o1777), id="shared"),
        pytest.param(lambda cache: os.chown(cache, NOBODY, NOBODY), id="owned", marks=as_root),
        pytest.param(link_as_another, id="linked", marks=as_root),
    ],
)
def test_a_folder_that_others_control_is_left_alone(request, tmp_path, expose):
    bench, cache = with_own_cache(request, "lift", tmp_path)
    before = {path.name: path.stat().st_ino for path in cache.iterdir()}
    expose(cache)
    bench.tmp.chmod(0o777)  # and not sticky, so it will not do either
    done = bench.run(spy_on_cc(tmp_path))
    bench.assert_succeeded(done)
    assert done.stderr.count("the cache could not be used") == 1
    assert {path.name: path.stat().st_ino for path in cache.iterdir()} == before
    listing, _, folder = (tmp_path / "notes").read_text().splitlines()[:3]
    assert listing.startswith("drwx------") and folder.startswith("/tmp/breakeven-")


@pytest.mark.parametrize(
    "expose",
    [
        pytest.param(lambda folder: folder.chmod(0o777), id="shared"),
        pytest.param(lambda folder: os.chown(folder, NOBODY, 0), id="owned", marks=as_root),
    ],
)
def test_nothing_is_built_below_a_folder_that_others_control(request, tmp_path, expose):
    """They could rename the folder between the compiler's writing and our loading."""
    bench = Bench(request, "lift", tmp_path)
    bench.recall()
    (tmp_path / "project").mkdir()
    expose(tmp_path / "project")
    env = {**spy_on_cc(tmp_path), "BREAKEVEN_CACHE": str(tmp_path / "project/mine/cache")}
    bench.assert_succeeded(bench.run(env))
    assert "project" not in (tmp_path / "notes").read_text().replace(tmp_path.name, "")
    assert len(list((tmp_path / "project/mine/cache").iterdir())) == 1


@pytest.mark.parametrize(
    ("change", "is_loaded"),
    [
        pytest.param(lambda entry: move_and_link(entry.parent), True, id="in our linked folder"),
        pytest.param(lambda entry: entry.chmod(0o666), False, id="writable"),
        pytest.param(move_and_link, False, id="a link"),
        pytest.param(lambda entry: os.chown(entry, NOBODY, 0), False, id="owned", marks=as_root),
    ],
)
def test_only_an_entry_that_is_ours_is_loaded(request, tmp_path, change, is_loaded):
    bench, cache = with_own_cache(request, "lift", tmp_path)
    (entry,) = cache.iterdir()
    change(entry)
    bench.assert_succeeded(bench.run(spy_on_cc(tmp_path)))
    assert ((tmp_path / "notes").read_text() == "") == is_loaded
    status = entry.lstat()
    assert (status.st_mode, status.st_uid) == (stat.S_IFREG | 0o600, os.geteuid())


def test_runs_that_fill_one_cache_at_once_agree(request, tmp_path):
    bench = Bench(request, "lift", tmp_path)
    bench.learn()
    bench.env["BREAKEVEN_CACHE"] = str(tmp_path / "new/cache")
    with ThreadPoolExecutor(4) as pool:
        for done in list(pool.map(lambda _: bench.run(), range(4))):
            bench.assert_succeeded(done)
            assert "cache" not in done.stderr
    assert len(list((tmp_path / "new/cache").iterdir())) == 1
