"""Choosing and shuffling."""

import collections
import itertools

import numpy as np
import pytest
import warpdice as wd
from scipy import stats
from support import output


def test_a_permutation_is_the_commands(device):
    expected = np.frombuffer(
        output("sample permutation --size 99 -n 1 --seed 1 --format bin"), np.int64
    )
    assert np.array_equal(wd.Generator(1, device).permutation(99), expected)
    assert np.array_equal(wd.Generator(1, device).permutation(np.arange(99)), expected)
    items = list(range(99))
    wd.Generator(1, device).shuffle(items)
    assert items == expected.tolist()


def test_shuffles_move_whole_slices_and_permuted_moves_each_line():
    grid = np.arange(40).reshape(4, 10)
    shuffled = grid.copy()
    wd.Generator(2).shuffle(shuffled, axis=1)
    assert np.array_equal(shuffled, grid[:, wd.Generator(2).permutation(10)])
    lines = wd.Generator(2).permuted(grid, axis=1)
    assert np.array_equal(np.sort(lines), grid)
    assert len({tuple(line % 10) for line in lines}) == 4
    assert np.array_equal(np.sort(wd.Generator(2).permuted(grid, axis=0), axis=0), grid)
    assert wd.Generator(2).permuted(shuffled, out=shuffled) is shuffled
    assert sorted(shuffled.flat) == list(range(40))


@pytest.mark.parametrize(
    ("items", "dtype"),
    [
        ([300, 400], "int8"),
        ([-1, 2], "uint8"),
        ([0.5, 2], "int64"),
        ([2**24 + 1], "float32"),
        (["abc"], "U2"),
    ],
)
def test_permuted_refuses_an_out_that_would_change_the_values(items, dtype):
    rng, out = wd.Generator(1), np.zeros(len(items), dtype)
    with pytest.raises(ValueError, match="cannot hold"):
        rng.permuted(items, out=out)
    assert np.array_equal(out, np.zeros(len(items), dtype))
    assert rng.offset == 0
    assert sorted(rng.permuted([3, 4], out=np.zeros(2, "int8"))) == [3, 4]


@pytest.mark.parametrize("p", [None, [0.1, 0.2, 0.0, 0.3, 0.4]])
@pytest.mark.parametrize("replace", [True, False])
def test_each_ordered_pair_has_its_probability(p, replace):
    rng, probabilities, trials = wd.Generator(3), p or [0.2] * 5, 4000
    counts = collections.Counter(tuple(rng.choice(5, 2, replace, p)) for _ in range(trials))
    expected = {
        (a, b): trials
        * probabilities[a]
        * probabilities[b]
        / (1 if replace else 1 - probabilities[a])
        for a, b in itertools.product(range(5), repeat=2)
        if probabilities[a] * probabilities[b] > 0 and (replace or a != b)
    }
    assert set(counts) == set(expected)
    assert (
        stats.chisquare([counts[pair] for pair in expected], list(expected.values())).pvalue > 1e-4
    )


def test_a_small_sample_of_many_is_even_and_has_no_repeats():
    rng = wd.Generator(4)
    samples = np.array([rng.choice(330, 10, replace=False) for _ in range(3000)])
    assert all(len(set(sample)) == 10 for sample in samples)
    assert stats.chisquare(np.bincount(samples.ravel(), minlength=330)).pvalue > 1e-4
    assert len(set(rng.choice(2**62, 100, replace=False))) == 100


def test_a_seed_keeps_its_choices():
    rng = wd.Generator(5)
    drawn = [
        *rng.choice(1000, 2),
        *rng.choice(65, 2, replace=False),
        *rng.choice(64, 2, replace=False),
        *rng.choice(100, 2, p=np.full(100, 0.01)),
        *rng.choice(100, 2, replace=False, p=np.full(100, 0.01)),
        rng.spawn(1)[0].integers(1000),
    ]
    assert drawn == [122, 894, 39, 53, 10, 35, 98, 52, 54, 7, 982]


@pytest.mark.parametrize(("count", "wanted"), [(33, 1), (3300, 100), (10**6, 30000), (2**62, 999)])
def test_a_small_sample_is_the_start_of_a_plain_shuffle(count, wanted):
    for seed in range(20 if wanted < 999 else 1):
        moved, expected = {}, []
        for place, partner in enumerate(wd.Generator(seed).integers(range(wanted), count).tolist()):
            expected.append(moved.get(partner, partner))
            moved[partner] = moved.get(place, place)
        assert wd.Generator(seed).choice(count, wanted, replace=False).tolist() == expected


def test_choices_by_weight_are_those_of_the_plain_methods():
    p = wd.Generator(1).dirichlet(np.tile([0.3, 0, 2], 3000))
    rng = wd.Generator(2)
    few = [rng.choice(len(p), p=p), *rng.choice(len(p), 50, p=p), rng.categorical(p)]
    assert few == wd.Generator(2).categorical(p, 52).tolist()
    with np.errstate(divide="ignore"):
        order = np.argsort(wd.Generator(2).exponential(size=len(p)) / p, kind="stable")
    for wanted in (1, 70, 6000):
        assert np.array_equal(wd.Generator(2).choice(len(p), wanted, False, p), order[:wanted])


def test_the_tiniest_probabilities_keep_their_ratio():
    rng, p = wd.Generator(3), [-0.0, 1e-320, 1, 3e-320]
    seconds = [rng.choice(4, 2, False, p)[1] for _ in range(2000)]
    assert set(seconds) == {1, 3}
    assert stats.binomtest(seconds.count(3), 2000, 0.75).pvalue > 1e-4


def test_choices_have_numpys_shapes():
    rng = wd.Generator(5)
    assert type(rng.choice(5)) is int
    assert rng.choice(["a", "b"]) in ("a", "b")
    assert rng.choice([None], ()).shape == ()
    assert rng.choice(np.ones((3, 4)), (2, 5), axis=1).shape == (3, 2, 5)
    assert rng.choice([], 0).shape == rng.permutation(0).shape == rng.permutation([]).shape == (0,)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda rng: rng.choice([]), "cannot choose 1 of 0"),
        (lambda rng: rng.choice(3, 4, replace=False), "cannot choose 4 of 3"),
        (lambda rng: rng.choice(3, 2, False, [1, 0, 0]), "cannot choose 2 of 1"),
        (lambda rng: rng.choice(2, p=[1, 1]), "sum to 1"),
        (lambda rng: rng.choice(2, p=[np.nan, 1]), "sum to 1"),
        (lambda rng: rng.choice(2, p=[1]), "shape"),
        (lambda rng: rng.choice(2.5), "a must be an integer"),
        (lambda rng: rng.shuffle((1, 2)), "a list"),
        (lambda rng: rng.permutation([1, 2], axis=1), "axis"),
        (lambda rng: rng.permutation(-1), "x must be from 0"),
    ],
)
def test_bad_arguments_are_value_errors(call, message):
    with pytest.raises(ValueError, match=message):
        call(wd.Generator(1))
