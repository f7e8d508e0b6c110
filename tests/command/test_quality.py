import subprocess

import pytest
from support import BIN, ROOT

RUNNER = BIN / "warpdice-quality"
pytestmark = pytest.mark.skipif(not RUNNER.exists(), reason="built without TestU01")


def quality(line, *more, status=0):
    done = subprocess.run(
        [RUNNER, *line.split(), *more], capture_output=True, text=True, timeout=250
    )
    assert done.returncode == status, done.stderr
    return done


def test_a_weak_engine_fails():
    assert (
        "failed  test 1, BirthdaySpacings"
        in quality("smallcrush --engine park-miller --tests 1").stdout
    )


@pytest.mark.parametrize(
    ("options", "name"), [("", ""), ("--lane 0", ".lane-0"), ("--streams 64", ".streams-64")]
)
def test_a_run_resumes_and_gives_the_published_results(options, name, tmp_path):
    results = tmp_path / "results.csv"
    line = f"smallcrush --engine warp {options} --jobs 2 --tests"
    quality(line, "7", "--results", results)
    resumed = quality(line, "4,7", "--results", results)
    assert "test 4 " in resumed.stderr
    assert "test 7 " not in resumed.stderr
    assert "2 of 10 tests, 2 statistics, 0 failed" in resumed.stdout
    published = (
        (ROOT / f"docs/quality/smallcrush/warp.smallcrush{name}.csv").read_text().splitlines()
    )
    assert results.read_text().splitlines() == [
        row for row in published if row.startswith(("#", "test", "4,", "7,"))
    ]


def test_results_that_a_spreadsheet_saved_are_read_and_a_cut_row_is_run_again(tmp_path):
    results = tmp_path / "results.csv"
    line = "smallcrush --engine warp --tests 4,7 --jobs 2 --results"
    quality(line, results)
    whole = results.read_text()
    results.write_text(whole.replace(",", ";").replace("0.", "0,").replace("\n", ";;\n"), "utf-16")
    assert "done" not in quality(line, results).stderr
    results.write_text(whole[:-9])
    assert "test 7 " in quality(line, results).stderr
    assert results.read_text() == whole
    for text, words in [
        (whole + "11,Gap,0.5\n", "a test from 1 to 10"),
        (whole.replace(",p\n", ",p,seed\n"), "the only columns"),
    ]:
        results.write_text(text)
        assert words in quality(line, results, status=2).stderr


def test_other_results_are_refused_and_kept(tmp_path):
    results = tmp_path / "results.csv"
    quality("smallcrush --engine warp --tests 7 --results", results)
    before = results.read_text()
    assert (
        "engine=philox" in quality("smallcrush --engine philox --results", results, status=2).stderr
    )
    assert results.read_text() == before


@pytest.mark.parametrize(
    "line",
    ["crunch --engine warp", "crush --engine warp --tests 97", "crush --engine philox --lane 1"],
)
def test_bad_usage_is_refused(line):
    assert "got" in quality(line, status=2).stderr
