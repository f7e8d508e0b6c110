"""The census, escaping spaceships, planar rules and pictures, from Python."""

import json
import pickle
from xml.etree import ElementTree

import numpy as np
import pytest
import warpdice
from support import output


def test_the_census_is_the_commands(tmp_path):
    line = "census --rule 5766 --soup 0.28 --soup-size 16x12x10 --symmetry Cs --seed 1 -n 900"
    expected = json.loads(output(line, "--json", "--checkpoint", tmp_path / "state"))
    census = warpdice.census("5766", 900, 0.28, box=(10, 12, 16), symmetry="cs", seed=1)
    assert [(o.code, o.count, o.stream, [*o.displacement[::-1]]) for o in census.objects] == [
        (o["code"], o["count"], o["soup"]["stream"], o["displacement"]) for o in expected["objects"]
    ]
    assert (census.extinct, census.growing) == (expected["extinct"], expected["growing"])
    assert warpdice.Census.load(tmp_path / "state").objects == census.objects
    assert pickle.loads(pickle.dumps(census)).objects == census.objects

    ship = next(each for each in census.objects if each.kind == "spaceship")
    assert ship.code in {s.code for s in census.soup(ship.stream).run_until_stable(999).spaceships}
    alone = warpdice.Life.from_code(ship.code, census.rule).run_until_stable(99)
    assert alone == warpdice.Fate(0, False, ship.period, ship.displacement)
    census.save_patterns(tmp_path / "objects")
    census.save_page(tmp_path / "page.html")
    assert warpdice.Life.load(tmp_path / "objects" / f"{ship.code}.rle3").population == 10
    assert ship.code in (tmp_path / "page.html").read_text()


def test_an_interrupted_census_goes_on(tmp_path):
    def interrupt(soups):
        if soups > 50:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        warpdice.Census("4555", seed=2).run(10**12, checkpoint=tmp_path / "a", progress=interrupt)
    with pytest.raises(ValueError, match="holds another census, or more of this one"):
        warpdice.Census("4555", seed=2).run(1, checkpoint=tmp_path / "a")
    census = warpdice.Census.load(tmp_path / "a")
    census.run(100, checkpoint=tmp_path / "a")
    assert census.soups > 150
    assert census.objects == warpdice.census("4555", census.soups, seed=2).objects


def test_rules_are_ranked():
    first, second = warpdice.scan_rules(["4533", "5766"], 1000, 0.28, seed=1)
    assert (first.rule, first.settles, len(first.spaceships)) == ("3D5..7/6", True, 1)
    assert (second.settles, second.growing) == (False, second.soups)


def test_a_planar_rule_takes_a_2d_array(tmp_path):
    life = warpdice.Life([[0, 1, 1], [1, 1, 0], [0, 1, 0]], "B3/S23P", boundary="unbounded")
    fate = life.run_until_stable(5000)
    assert (fate.generation, fate.period, len(fate.spaceships)) == (1103, 2, 6)
    life.save(tmp_path / "a.rle")
    assert np.array_equal(warpdice.Life.load(tmp_path / "a.rle").cells(), life.cells())
    assert warpdice.Life.soup(20, 0.5, "Life").shape == (1, 20, 20)


@pytest.mark.parametrize("rule", ["Pyroclastic", "Clouds 1", "Life"])
def test_a_notebook_gets_a_small_picture(rule):
    life = warpdice.Life.example(rule)
    life.step(3)
    assert life.population == json.loads(output("life --steps 3 --json --rule", rule))["population"]
    picture = life._repr_svg_()
    assert len(picture) < 1e6
    assert len(ElementTree.fromstring(picture).findall("{*}use")) > 20
    assert not ElementTree.fromstring(warpdice.Life([[[0]]])._repr_svg_()).findall("{*}use")
