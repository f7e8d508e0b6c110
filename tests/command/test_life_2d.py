"""Planar rules and 2D RLE, against a plain loop in NumPy."""

import io
import json

import numpy as np
import pytest
from support import ROOT, output, refusal

R_PENTOMINO = ROOT / "examples" / "life" / "r-pentomino.rle"
GLIDER = "bo$2bo$3o!\n"


def summary(line, text):
    return json.loads(output(f"life - --json {line}", input=text.encode()))


def test_the_r_pentomino_settles_with_six_gliders(tmp_path):
    last = json.loads(output("life --steps 1103 --json", R_PENTOMINO, "-o", tmp_path / "a.rle"))
    assert (last["population"], last["rule"], last["boundary"]) == (116, "B3/S23P", "unbounded")
    again = json.loads(output("life --steps 0 --json", tmp_path / "a.rle"))
    assert (again["generation"], again["hash"]) == (1103, last["hash"])
    fate = json.loads(output("life --until-stable --json", R_PENTOMINO))
    assert (fate["stable"], fate["since"], fate["period"]) == (True, 1103, 2)
    assert [each["code"] for each in fate["spaceships"]] == 6 * ["xq4_153"]


def test_a_torus_follows_the_plain_loop(tmp_path):
    line = "life --rule B36/S23/C4P --size 37 --soup 0.4 --seed 1 --steps"
    grid = np.load(io.BytesIO(output(line, 0, "--format", "npy")))[0]
    output(line, 0, "-o", tmp_path / "a.rle")
    assert "rule = 23/36/4:T37,37" in (tmp_path / "a.rle").read_text()
    for _ in range(9):
        ways = [(y, x) for y in (-1, 0, 1) for x in (-1, 0, 1) if x or y]
        count = sum(np.roll(grid == 1, way, (0, 1)).astype(int) for way in ways)
        lives = np.where(grid == 0, np.isin(count, [3, 6]), (grid == 1) & np.isin(count, [2, 3]))
        grid = np.where(lives, 1, np.where(grid == 0, 0, (grid + 1) % 4))
    assert grid.any()
    stepped = np.load(io.BytesIO(output("life --steps 9 --format npy", tmp_path / "a.rle")))
    assert np.array_equal(stepped, [grid])


@pytest.mark.parametrize(
    ("header", "rule"),
    [
        ("x = 3, y = 3", "B3/S23P"),
        ("#N Glider\n#C x = 9\nx=3,y=3,rule=b3s32", "B3/S23P"),
        ("x = 3, y = 3, rule = 23/36", "B36/S23P"),
        ("#r 125/36\nx = 3, y = 3", "B36/S125P"),
        ("x = 3, y = 3, rule = Life", "B3/S23P"),
        ("x = 3, y = 3, rule = 345/2/4", "B2/S345/C4P"),
        ("x = 3, y = 3, rule = /2/3", "B2/S/C3P"),
    ],
)
def test_headers_as_people_write_them(header, rule):
    found = summary("--steps 0", f"{header}\n{GLIDER}Found by Richard Guy in 1969.\n")
    assert (found["rule"], found["population"]) == (rule, 5)


def test_options_are_planar_for_a_2d_file():
    text = f"x = 3, y = 3\n{GLIDER}"
    assert summary("--steps 0 --rule B36/S23", text)["rule"] == "B36/S23P"
    assert summary("--steps 0 --rule 5766", text)["rule"] == "3D5..7/6"
    found = summary("--steps 1e12 --size 30 --boundary torus", text)
    assert (found["size"], found["bounds"]["low"]) == ([30, 30, 1], [10, 10, 0])
    found = summary("--steps 0", f"x = 3, y = 3, rule = B3/S23:P9,20\n{GLIDER}")
    assert (found["boundary"], found["bounds"]["low"]) == ("dead", [3, 9, 0])


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (f"x = 3, y = 3, rule = B2-a/S12\n{GLIDER}", "count all 8 neighbours alike"),
        (f"x = 3, y = 3, rule = B2/S34H\n{GLIDER}", "count all 8 neighbours alike"),
        (f"x = 3, y = 3, rule = LifeHistory\n{GLIDER}", "count all 8 neighbours alike"),
        (f"x = 3, y = 3, rule = B9/S\n{GLIDER}", "at most 8"),
        (f"x = 3, y = 3, rule = B3/S23:K9*,9\n{GLIDER}", "must be a torus"),
        (f"x = 3, y = 3, rule = B3/S23:T0,9\n{GLIDER}", "must be a torus"),
        ("x = 3, y = 3\nbo$2bo$", "cut short"),
        ("x = 3, y = 3\nbo/2bo!", "got '/'"),
        (2 * f"x = 3, y = 3\n{GLIDER}", "ended at its '!'"),
    ],
)
def test_what_would_be_misread_is_refused(text, words):
    assert words in refusal("life - --steps 1", input=text.encode())


def test_only_one_planar_layer_is_written_as_rle():
    line = "life --soup 0.3 --seed 1 --steps 1e9 --format rle --rule"
    assert "needs a planar rule" in refusal(line, "4533")
    assert "one layer" in refusal(line, "B3/S23P", "--size", "9x9x2")
