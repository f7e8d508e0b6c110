"""Life, against SciPy's convolution and the command."""

import pickle

import numpy as np
import pytest
import warpdice as wd
from scipy import ndimage
from support import ROOT, run

GLIDER = ROOT / "examples/life/glider-4555.rle3"


@pytest.mark.parametrize(("boundary", "mode"), [("torus", "wrap"), ("dead", "constant")])
def test_steps_as_scipy_counts(boundary, mode, cpu_or_cuda):
    cells = np.random.default_rng(1).random((9, 20, 37)) < 0.2
    life = wd.Life(cells, "5766", boundary=boundary, device=cpu_or_cuda)
    life.step(3)
    for _ in range(3):
        counts = ndimage.convolve(cells.astype(int), np.ones((3, 3, 3)), mode=mode) - cells
        cells = np.where(cells, (counts >= 5) & (counts <= 7), counts == 6)
    assert cells.any()
    assert np.array_equal(life.grid(), cells)
    assert np.array_equal(life.cells()[:, :3], np.argwhere(cells))
    assert (life.generation, life.population, life.shape) == (3, cells.sum(), (9, 20, 37))


def test_a_soup_is_the_commands(tmp_path, cpu_or_cuda):
    run(
        "life --rule 4/4/5/M --size 40x30x20 --soup 0.2 --soup-size 12x10x8 --seed 3 --steps 6 -o",
        tmp_path / "a.npy",
    )
    life = wd.Life.soup((20, 30, 40), 0.2, "4/4/5/M", seed=3, box=(8, 10, 12), device=cpu_or_cuda)
    life.step(6)
    life.save(tmp_path / "b.npy")
    assert life.summary().decaying > 0
    assert np.array_equal(life.grid(), np.load(tmp_path / "a.npy"))
    assert (tmp_path / "a.npy").read_bytes() == (tmp_path / "b.npy").read_bytes()


def test_a_glider_flies_through_an_unbounded_space():
    life = wd.Life.load(GLIDER, boundary="unbounded")
    start, cells = life.grid(), life.cells()
    fate = life.run_until_stable(100)
    assert (fate.period, fate.is_extinct) == (4, False)
    life.step(4000 - life.generation)
    assert np.array_equal(life.grid(), start)
    assert np.array_equal(life.cells()[:, :3], cells[:, :3] + 1000 * np.array(fate.displacement))


def test_a_recording_holds_each_frame(tmp_path):
    life = wd.Life.soup(24, 0.3, seed=1)
    life.record(tmp_path / "run", 5, every=2)
    assert wd.Life.load(tmp_path / "run").summary() == life.summary()
    again = wd.Life.soup(24, 0.3, seed=1)
    again.step(4)
    assert wd.Life.load(tmp_path / "run", generation=4).summary() == again.summary()


def test_recording_again_appends(tmp_path):
    file = tmp_path / "run"
    life = wd.Life.soup(24, 0.3, "4555", seed=1)
    life.record(file, 2)
    life.record(file, 2)
    life.step(2)
    life.record(file, 1)
    later = wd.Life.load(file)
    later.step(2)
    later.record(file, 1)
    again = wd.Life.soup(24, 0.3, "4555", seed=1)
    for generation in (0, 1, 2, 3, 4, 6, 7, 9, 10):
        again.step(generation - again.generation)
        assert wd.Life.load(file, generation=generation).summary() == again.summary()


def test_recording_replaces_another_file_only_by_force(tmp_path):
    life, other = (wd.Life.soup(24, 0.3, seed=seed) for seed in (1, 2))
    other.record(tmp_path / "run", 1)
    other.save(tmp_path / "other.rle3")
    life.step(2)
    for file in tmp_path.iterdir():
        before = file.read_bytes()
        with pytest.raises(ValueError, match="force=True"):
            life.record(file, 1)
        assert file.read_bytes() == before
        life.record(file, 1, force=True)
        assert wd.Life.load(file).summary() == life.summary()
    with pytest.raises(ValueError, match="force=True"):
        other.record(tmp_path / "run", 1)


def test_a_file_without_its_rule_or_space_asks_for_them(tmp_path):
    life = wd.Life.soup(12, 0.3, "4555", seed=1, boundary="dead")
    life.save(tmp_path / "a.csv")
    life.save(tmp_path / "a.npy")
    with pytest.raises(ValueError, match="give rule=, shape= and boundary="):
        wd.Life.load(tmp_path / "a.csv")
    with pytest.raises(ValueError, match="give boundary="):
        wd.Life.load(tmp_path / "a.npy", "4555")
    again = wd.Life.load(tmp_path / "a.csv", "4555", shape=12, boundary="dead")
    again.step(2)
    life.step(2)
    assert again.summary() == life.summary()


def test_a_pickle_carries_on(cpu_or_cuda):
    life = wd.Life.soup((10, 20, 30), 0.2, "4/4/5/M", seed=1, boundary="dead", device=cpu_or_cuda)
    life.step(2)
    for other in (pickle.loads(pickle.dumps(life)), life.to("cpu")):
        assert (other.generation, other.rule, other.boundary) == (2, life.rule, "dead")
        assert np.array_equal(other.grid(), life.grid())


def test_a_pickle_of_format_1_opens_without_its_device():
    life = pickle.loads((ROOT / "tests/known_answers/life_1.pickle").read_bytes())
    assert life.device == "cuda:9"
    assert life.to("cpu").summary() == wd.Life.load(GLIDER).summary()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: wd.Life(np.ones((3, 3))), "three axes"),
        (lambda: wd.Life(np.full((3, 3, 3), 0.5)), "integers"),
        (lambda: wd.Life(np.full((3, 3, 3), 257)), "integers"),
        (lambda: wd.Life(np.full((3, 3, 3), 2)), "state"),
        (lambda: wd.Life(np.ones((9, 9, 9)), shape=4), "4"),
        (lambda: wd.Life.soup((3, 3)), "one number or three"),
        (lambda: wd.Life.soup(8, 1.5), "density"),
        (lambda: wd.Life.soup(8, rule="nonsense"), "rule"),
        (lambda: wd.Life.soup(8, boundary="wall"), "boundary must be"),
        (lambda: wd.Life.soup(8).step(-1), "generations"),
        (lambda: wd.Life.soup(8).save("cells.docx"), "rle3"),
        (lambda: wd.Life.load(ROOT / "docs/images/clouds.png"), "clouds.png"),
    ],
)
def test_bad_arguments_are_value_errors(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_a_missing_file_is_not_found(tmp_path):
    with pytest.raises(FileNotFoundError):
        wd.Life.load(tmp_path / "none.rle3")
