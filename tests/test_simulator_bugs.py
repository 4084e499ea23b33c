"""The simulator finds each planted bug, and passes its mended twin."""

import re

import pytest
from kernels.cases import read_cases, run_cases

CASES = read_cases("planted/*.cu")
CHECKED = [{"checks": True, "seed": seed} for seed in (0, 1, 2)]
OTHERWISE = [{"checks": True, "optimised": True}, {"optimised": True, "host_threads": 3}]
each_case = pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)


@pytest.fixture(scope="module")
def faulty(launcher):
    return run_cases([launcher], CASES, CHECKED)


@pytest.fixture(scope="module")
def mended(launcher):
    return run_cases([launcher], CASES, CHECKED + OTHERWISE, is_mended=True)


def names(message, phrase):
    """Whether the message holds the phrase, in which a[2..5] stands for any of a[2] to a[5]."""
    choices = [phrase]
    if span := re.fullmatch(r"(\w+)\[(\d+)\.\.(\d+)\]", phrase):
        choices = [f"{span[1]}[{index}]" for index in range(int(span[2]), int(span[3]) + 1)]
    return any(re.search(rf"(?<!\w){re.escape(choice)}(?!\w)", message) for choice in choices)


@each_case
def test_the_bug_is_reported_once_with_its_lines_and_array(case, faulty):
    expected = sorted(case.expected, key=lambda each: sorted(each.lines))
    assert expected
    for outcome in faulty[case.name]:
        for finding in outcome["findings"]:
            finding["lines"] = {finding["line"], finding["other_line"]} - {0}
        findings = sorted(outcome["findings"], key=lambda each: sorted(each["lines"]))
        assert [(each["kind"], each["is_warning"], each["lines"]) for each in findings] == [
            (each.kind, each.is_warning, each.lines) for each in expected
        ], findings
        for finding, wanted in zip(findings, expected):
            assert finding["file"] == str(case.path)
            for phrase in wanted.phrases:
                assert names(finding["message"], phrase), finding["message"]
        assert outcome["passed"] == all(each.is_warning for each in expected)
        assert not outcome["passed"] or case.is_right(outcome)


@each_case
def test_the_twin_is_clean_and_right(case, mended):
    for outcome in mended[case.name]:
        assert outcome["findings"] == []
        assert outcome["passed"], outcome["error"]
        assert case.is_right(outcome), case.y(outcome)
