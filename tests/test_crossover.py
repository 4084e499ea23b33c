"""`breakeven crossover`: its sentences, its JSON, and the files that it pools or refuses."""

import json
import random

import pytest

GPU = {"name": "Test GPU", "backend": "cuda", "kind": "gpu"}
SIZES = [2**power for power in range(8, 25)]
RESIDENT, ROUND_TRIP = 20000 / 0.95, 50000 / 0.5


def sweep(sizes=SIZES, dtype="f32", launch=20000, copies=True, cost=False, suffix=""):
    """The best CPU stage takes n ns, and the device launch + n / 20."""
    noise = random.Random(1)
    entries = []
    for n in sizes:
        stages = {"serial": 4 * n, "openmp": n, "tuned": launch + n / 20, "no_wait": 10}
        for stage, time in list(stages.items()) * 5:
            on_device = stage in ("tuned", "no_wait")
            entry = {
                "name": f"add/{stage}/{n}/{dtype}{suffix}",
                "operation": "add",
                "stage": stage,
                "size": n,
                "dtype": dtype,
                "target": "device" if on_device else "host",
                "real_time": time * noise.gauss(1, 0.01),
            }
            if on_device and copies:
                entry["round_trip_time"] = (50000 + n / 2) * noise.gauss(1, 0.01)
            if stage == "no_wait":
                entry["wrong_way"] = True
            if suffix:
                entry["parameters"] = dict([suffix[1:].split("=")])
            if cost:
                entry |= {"bytes": 12 * n, "flops": n, "working_set": 8 * n}
                entry |= {"bytes_in": 8 * n, "bytes_out": 4 * n}
            entries.append(entry)
    return entries


@pytest.fixture
def save(tmp_path):
    def save_run(entries, name="sweep.json", **context):
        context = {"format_version": 1, "device": GPU, **context}
        (tmp_path / name).write_text(json.dumps({"context": context, "benchmarks": entries}))
        return name

    return save_run


@pytest.fixture
def ask(run, load):
    """Gives the sentences, unwrapped, and the JSON."""

    def ask_crossover(*arguments):
        done = run("breakeven", "crossover", *arguments, "--json", "out.json")
        assert done.stderr == ""
        assert max(map(len, done.stdout.splitlines())) <= 100
        return " ".join(done.stdout.split()), load("out.json")

    return ask_crossover


def test_each_dtype_and_scenario_gets_one_entry(ask, save):
    text, out = ask(save(sweep() + sweep(dtype="f64", launch=1e9)))
    assert list(out) == ["crossovers"]
    found = {(entry["dtype"], entry["scenario"]): entry for entry in out["crossovers"]}
    assert len(found) == len(out["crossovers"]) == 4
    for scenario, truth in (("resident", RESIDENT), ("round_trip", ROUND_TRIP)):
        entry = found["f32", scenario]
        assert (entry["operation"], entry["verdict"]) == ("add", "from")
        assert entry["size"] == pytest.approx(truth, rel=0.03)
        assert truth / 1.2 < entry["low"] < truth < entry["high"] < truth * 1.2
    assert found["f64", "resident"]["verdict"] == "never"
    assert not {"size", "low", "high"} & set(found["f64", "resident"])
    for words in ("95% interval", "round trip each call", "By 10x", "serial loop", "never wins"):
        assert words in text
    assert "No GPU" not in text
    assert ask("sweep.json") == (text, out)


def test_calls_that_repay_a_round_trip_and_the_whole_programs_gain(ask, save):
    rows = [entry for entry in sweep([1000]) if entry["stage"] in ("openmp", "tuned")]
    for entry in rows:
        entry |= {"real_time": 100} if entry["stage"] == "openmp" else {"real_time": 20}
        entry["round_trip_time"] = 500
    text, _ = ask(save(rows), "--share", "0.6")
    assert "5.00x faster than the best CPU stage (openmp); with copies, 5.00x slower" in text
    assert "7 calls on resident data repay" in text  # six only draw level
    assert "the whole 1.92x faster; with copies, 3.40x slower" in text
    assert "no device can pass 2.50x" in text


def test_no_round_trip_times_give_no_round_trip_entry(ask, save):
    text, out = ask(save(sweep(copies=False)))
    assert [entry["scenario"] for entry in out["crossovers"]] == ["resident"]
    assert "no round trip was measured" in text


def test_variants_are_kept_apart(ask, save):
    _, out = ask(save(sweep(suffix="/layout=row") + sweep(suffix="/layout=column", launch=0)))
    verdicts = {
        e["variant"]: e["verdict"] for e in out["crossovers"] if e["scenario"] == "resident"
    }
    assert verdicts == {"layout=row": "from", "layout=column": "always"}


def test_one_machines_files_are_pooled(ask, save):
    _, out = ask(save(sweep(SIZES[:7]), "small.json"), save(sweep(SIZES[7:]), "large.json"))
    assert [entry["verdict"] for entry in out["crossovers"]] == ["from", "from"]
    assert out["crossovers"][0]["size"] == pytest.approx(RESIDENT, rel=0.03)
    assert ask("small.json", "large.json", "./large.json")[1] == out


@pytest.mark.parametrize(
    "other",
    [{"cpu": "Other"}, {"host_name": "Other"}, {"device": {**GPU, "name": "Other"}}],
)
def test_different_machines_are_never_pooled(ask, save, other):
    text, out = ask(save(sweep(), "a.json"), save(sweep(launch=0), "b.json", **other))
    first, _, second, _ = out["crossovers"]
    assert (first["verdict"], second["verdict"]) == ("from", "always")
    assert "Other" in second["machine"] and "Other" not in first["machine"]
    assert "never pooled" in text and second["machine"] in text


@pytest.mark.parametrize("device", [None, {**GPU, "backend": "opencl", "kind": "cpu"}])
def test_without_a_gpu_the_text_says_so_first(ask, save, device):
    entries = [entry for entry in sweep() if device or entry["target"] == "host"]
    text, out = ask(save(entries, device=device))
    assert text.startswith("No GPU was measured") and "--against" in text
    assert len(out["crossovers"]) == (2 if device else 0)


def test_a_bound_is_called_one_and_kept_out_of_the_crossovers(ask, save):
    entries = [entry for entry in sweep(cost=True) if entry["target"] == "host"]
    text, out = ask(save(entries, device=None), "--against", "t4")
    assert out["crossovers"] == []
    assert [entry["scenario"] for entry in out["bounds"]] == ["resident", "round_trip"]
    assert "At best it wins from n = " in text and "Source: " in text
    assert "by the bound for " + out["bounds"][0]["card"] in text


def test_an_unknown_cost_gets_no_bound(ask, save):
    text, out = ask(save(sweep()), "--against", "t4")
    assert "No bound can be given" in text and "At best" not in text
    assert out["bounds"] == [] and len(out["crossovers"]) == 2


def test_published_figures_are_labelled(ask, root):
    text, _ = ask(root / "results/published/p100.json")
    assert text.startswith("Published figures") and "Penn State" in text


def test_a_name_stays_text(ask, save):
    name = '"`<script>\x1b[2J\n- x'
    text, out = ask(save(sweep(), device={**GPU, "name": name}))
    assert "\x1b" not in text and out["crossovers"][0]["machine"].startswith('"`<script>')


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        ('{"context": {"format_version": 1', "truncated"),
        ('{"context": {"format_version": 2}, "benchmarks": []}', "format_version"),
        ('{"hello": 1}', "bad.json"),
        ("[" * 100, "deeper"),
    ],
)
def test_a_bad_file_is_named_and_nothing_is_written(run, save, tmp_path, content, cause):
    (tmp_path / "bad.json").write_text(content)
    done = run("breakeven", "crossover", save(sweep()), "bad.json", "--json=out.json", expect=2)
    assert "bad.json" in done.stderr and cause in done.stderr and done.stderr.count("\n") == 1
    assert done.stdout == "" and not (tmp_path / "out.json").exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "no results file"),
        (["missing.json"], "missing.json"),
        (["sweep.json", "--share", "7"], "--share"),
        (["sweep.json", "--against", "abacus"], "abacus"),
        (["sweep.json", "--json", "./sweep.json"], "would replace"),
    ],
)
def test_bad_usage(run, save, arguments, cause):
    save(sweep([1000]))
    assert cause in run("breakeven", "crossover", *arguments, expect=2).stderr


@pytest.mark.parametrize(("command", "flag"), [("crossover", "--json"), ("report", "--out")])
def test_an_output_does_not_replace_the_card(run, save, root, tmp_path, command, flag):
    card = (root / "profiles/t4.json").read_bytes()
    (tmp_path / "card.json").write_bytes(card)
    arguments = save(sweep([1000])), "--against", "card.json", flag, "./card.json"
    assert f"{flag} would replace" in run("breakeven", command, *arguments, expect=2).stderr
    assert (tmp_path / "card.json").read_bytes() == card
