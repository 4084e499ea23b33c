"""--explain, on the labs' own kernels. tests/test_counts.c has the kernels worked on paper."""

import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
LABS = [f"lab{int(folder.name[:2])}" for folder in sorted(ROOT.glob("labs/[0-9][0-9]_*"))]
LABS.remove("lab16")  # which launches earlier labs' kernels, and refuses --explain


@pytest.fixture
def counter(programs):
    if not shutil.which("oclgrind") or not (programs / "breakeven-counts.so").exists():
        pytest.skip("needs oclgrind and liboclgrind-dev")


@pytest.fixture
def count(run, load, counter):
    def by_stage(lab, *arguments):
        run(lab, "--explain", "--json", "counts.json", *arguments)
        saved = load("counts.json")
        assert saved["context"]["simulated"] is True
        assert "benchmarks" not in saved
        return {entry["stage"]: entry for entry in saved["counts"]}

    return by_stage


@pytest.mark.parametrize("lab", LABS)
def test_every_lab_explains_itself_and_saves_nothing(run, counter, tmp_path, lab):
    done = run(lab, "--explain")
    assert "Simulated counts, not timings" in done.stdout or "has no kernels" in done.stdout
    assert max(map(len, done.stdout.splitlines())) <= 100
    assert done.stderr == ""
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(("dtype", "fewest"), [("f32", 4), ("f64", 8)])
def test_the_ways_to_add(count, dtype, fewest):
    stages = count("lab5", "--dtype", dtype, "--stage=single_thread,strided,chunked,tuned")
    assert stages["strided"]["sectors_per_request"] == fewest
    assert stages["chunked"]["sectors_per_request"] == 32
    assert stages["chunked"]["least_sectors"] == stages["strided"]["sectors"]
    assert stages["strided"]["requests"] == 3 * stages["strided"]["size"] / 32
    assert stages["single_thread"]["idle_share"] == 31 / 32

    tuned = stages["tuned"]
    assert tuned["sectors_per_request"] == 16
    assert tuned["sectors"] == tuned["least_sectors"] == stages["strided"]["sectors"]
    assert tuned["idle_share"] == 0


def test_the_drawing(run, counter):
    text = run("lab3", "--explain").stdout
    assert "[01234567][89abcdef][ghijklmn][opqrstuv]\n" in text
    assert "[0.......]~[1.......]~" in text
    assert "chunked touches 32 sectors in a request whose bytes would fit in 4" in text


def test_the_size_is_honoured(count):
    # Pieces of 2 floats put a warp's 32 addresses in 256 bytes.
    assert count("lab3", "--size=512")["chunked"]["sectors_per_request"] == 8


@pytest.mark.parametrize("dtype", ["f32", "f64"])
def test_the_tuned_kepler_kernel_keeps_its_lanes_busy(count, dtype):
    stages = count("lab6", "--operation=kepler", "--stage=multi_block,tuned", "--dtype", dtype)
    assert stages["tuned"]["idle_share"] < 0.01
    assert stages["multi_block"]["idle_share"] > 0.05
    assert stages["tuned"]["sectors"] == stages["tuned"]["least_sectors"]
    assert stages["tuned"]["requests"] == 4 * stages["tuned"]["warps"]


@pytest.mark.parametrize(("layout", "contiguous"), [("row", "k"), ("column", "i")])
def test_loop_orders_on_a_cube(count, layout, contiguous):
    stages = count("lab7", "--layout", layout)
    assert len(stages) == 7
    for name, entry in stages.items():
        coalesced = name == "device_auto" or name.startswith("device_" + contiguous)
        assert entry["sectors_per_request"] == (4 if coalesced else 32), name
        assert entry["parameters"]["calculated_sectors_per_request"] == (4 if coalesced else 32)


def test_loop_orders_agree_with_their_calculated_figures_on_an_awkward_shape(count):
    stages = count("lab7", "--shape=5x11x24")
    assert len(stages) == 7
    for name in ["device_ijk", "device_jik", "device_kij", "device_kji", "device_auto"]:
        calculated = stages[name]["parameters"]["calculated_sectors_per_request"]
        assert stages[name]["sectors_per_request"] == pytest.approx(calculated), name


def test_a_wrong_stage_has_no_counts(run, load, counter):
    flags = ["--operation=kepler", "--stage=multi_block", "--dtype=f32", "--size=64"]
    flags.append("--tol=1e-30")  # closer than floats can come
    done = run("lab6", "--explain", "--json=counts.json", *flags, expect=1)
    assert "FAILED" in done.stdout
    saved = load("counts.json")
    assert saved["counts"] == []
    assert saved["not_run"][0]["status"] == "failed"


def test_without_kernels_or_a_simulator(run, tmp_path):
    nowhere = {"PATH": str(tmp_path)}
    assert "This lab has no kernels" in run("lab1", "--explain", env=nowhere).stdout
    assert "have no kernels" in run("lab3", "--explain", "--stage=serial", env=nowhere).stdout
    refusal = run("lab3", "--explain", env=nowhere, expect=2).stderr
    assert "install oclgrind liboclgrind-dev" in refusal
    text = run("lab5", "--explain", "--against=t4", env=nowhere).stdout
    assert "The counts are skipped" in text
    assert "T4" in text


def test_a_plug_in_that_does_not_load_is_a_failure(run, counter, tmp_path):
    (tmp_path / "empty.so").touch()
    done = run("lab2", "--explain", env={"BREAKEVEN_PLUGIN": "empty.so"}, expect=1)
    assert "did not load the plug-in" in done.stdout


@pytest.mark.parametrize(
    "flag", ["--sweep=1:8", "--break-even", "--share=0.5", "--device=cuda", "--against=t4"]
)
def test_flags_that_do_not_go_with_it(run, flag):
    refusal = run("lab3", "--explain", flag, expect=2).stderr
    assert flag.split("=")[0] in refusal
    assert refusal.count("\n") == 1
