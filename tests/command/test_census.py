"""The census as a user runs it. tests/life checks its counts against a slow one."""

import csv
import json
import signal
import subprocess
import time
from xml.etree import ElementTree

import pytest
from support import command, output, refusal, run

SOUPS = "--rule 5766 --soup 0.28 --seed 1"
TIMES = ("seconds", "device", "ranks")


def census(line, *more):
    found = json.loads(output(f"census --json {line}", *more))
    return {key: value for key, value in found.items() if key not in TIMES}


def fate(line, *more):
    return json.loads(output(f"life --until-stable --json --boundary unbounded {line}", *more))


def test_each_object_has_its_soup_its_file_and_its_picture(tmp_path):
    files = f"-o {tmp_path}/t.csv --page {tmp_path}/p.html --patterns {tmp_path}/objects"
    found = census(f"{SOUPS} -n 2000 {files}")
    objects = found["objects"]
    assert found["settled"] == found["soups"] == 2000
    assert {each["kind"] for each in objects} == {"still", "oscillator", "spaceship"}
    assert [each["count"] for each in objects] == sorted(
        (o["count"] for o in objects), reverse=True
    )
    (ship,) = (each for each in objects if each["kind"] == "spaceship")
    assert (ship["period"], ship["population"]) == (4, 10)
    escaped = fate(f"{SOUPS} --soup-size 16 --stream {ship['soup']['stream']}")["spaceships"]
    assert [each["code"] for each in escaped] == [ship["code"]]
    for each in (ship, *objects[:5], objects[-1]):
        alone = fate("", tmp_path / "objects" / f"{each['code']}.rle3")
        assert (alone["since"], alone["period"]) == (0, each["period"])
        assert alone["displacement"] == each["displacement"]

    rows = list(csv.DictReader((tmp_path / "t.csv").open()))
    assert [(row["code"], int(row["count"])) for row in rows] == [
        (each["code"], each["count"]) for each in objects
    ]
    figures = [line for line in (tmp_path / "p.html").open() if line.startswith("<figure>")]
    assert len(figures) == len(objects)
    first = ElementTree.fromstring(figures[0].replace("<br>", "<br/>"))
    assert first.findtext(".//code") == ship["code"]
    assert len(first.findall(".//{*}use")) == 10
    assert ship["code"] in output(f"census {SOUPS} -n 2000").decode()


def test_a_killed_search_goes_on_from_its_checkpoint(tmp_path):
    file = tmp_path / "state"
    with subprocess.Popen(command(f"census {SOUPS} -n 1e12 --threads 1 --checkpoint", file)) as job:
        deadline = time.monotonic() + 60
        while time.monotonic() < deadline and (not file.exists() or "soups 0" in file.read_text()):
            time.sleep(0.05)
        job.send_signal(signal.SIGKILL)
    done = int(file.read_text().split("soups ")[1].split()[0])
    assert done > 0
    assert census(f"-n {done + 500} --checkpoint", file) == census(f"{SOUPS} -n {done + 500}")


def test_a_checkpoint_is_never_mixed_or_lost(tmp_path):
    file = tmp_path / "state"
    expected = census(f"{SOUPS} -n 100 --checkpoint", file)
    saved = file.read_bytes()
    assert "with seed 1, got seed 2" in refusal("census --seed 2 --checkpoint", file)
    assert "with size 16 16 16" in refusal("census --soup-size 9 --checkpoint", file)
    assert file.read_bytes() == saved
    for text, words in (
        (saved[:-40], "cut short"),
        (saved.replace(b"soups 100", b"soups 101"), "edited"),
        (saved.replace(b"census 1", b"census 2"), "version 1"),
        (b"my notes\n", "no saved census"),
    ):
        file.write_bytes(text)
        assert words in refusal("census --checkpoint", file)
        assert file.read_bytes() == text
    file.write_bytes(b"\xef\xbb\xbf" + saved.replace(b"\n", b" \r\n"))
    assert census("-n 100 --checkpoint", file) == expected
    assert b"already holds 100" in run("census -n 99 --checkpoint", file, status=2).stderr


def test_growth_is_counted_and_rules_are_ranked():
    grown = census("--rule 4533 -n 4 --seed 1 --stream 7")
    assert (grown["growing"], grown["growing_soup"]["stream"], grown["objects"]) == (4, 7, [])
    ranking = census("--rules 4533;9999;5766 --soup 0.28 --seed 1")["rules"]
    assert [(each["rule"], each["settles"], len(each["spaceships"])) for each in ranking] == [
        ("3D5..7/6", True, 1),
        ("3D9/9", True, 0),
        ("3D4,5/3", False, 0),
    ]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("--rule B0/S", "birth on 0"),
        ("--rule 3333H --symmetry Oh", "does not have the symmetry"),
        ("--symmetry D8", "one of C1"),
        ("--soup 28", "from 0 to 1"),
        ("-n 0", "at least 1"),
        ("--rules 4555:5766 --rule 4555", "takes none of"),
        ("--rules 4555:x", "must be like"),
        ("-o table.rle3", ".csv"),
        ("-n 2 --stream 18446744073709551615", "below 2^64"),
    ],
)
def test_bad_options_are_refused_before_the_search(tmp_path, line, words):
    assert words in refusal(f"census --seed 1 {line}", cwd=tmp_path)
    assert not list(tmp_path.iterdir())


def test_an_output_that_cannot_be_written_is_found_at_once(tmp_path):
    assert "no/such" in refusal(
        "census --seed 1 -n 1e12 --page no/such.html", status=1, cwd=tmp_path
    )
