"""What a program for NumPy's Generator relies on: seeds, ranges, errors and small calls."""

import copy
import inspect
import math
import pickle
import threading
from pathlib import Path

import numpy as np
import pytest
import warpdice as wd
from numpy.exceptions import AxisError

DESCRIPTIONS = Path(__file__).parents[2] / "include/warpdice/kernel/distributions"
LISTED = [path.stem for path in DESCRIPTIONS.glob("*.inc")]
KEY_OF_LIST = (12997252459554536576, 4810247055756232647)


def key(rng):
    return rng.seed, rng.stream


def test_a_seed_of_64_bits_is_itself_in_every_spelling():
    for seed in (0, 42, 2**64 - 1):
        for given in (seed, np.uint64(seed), np.random.SeedSequence(seed), wd.Philox(seed)):
            assert key(wd.default_rng(given)) == (seed, 0)


def test_other_seeds_are_hashed_as_numpy_hashes_them():
    child = np.random.SeedSequence(5).spawn(2)[1]
    for given in (2**64, 2**200 + 1, [1, 2, 3], (7,), np.arange(3), [2**100, 5], child):
        sequence = given if given is child else np.random.SeedSequence(given)
        first, second = sequence.generate_state(2, np.uint64).tolist()
        assert key(wd.Generator(given)) == (first, second)
        assert key(wd.Generator(given, stream=3)) == (first, (second + 3) % 2**64)
    assert key(wd.Generator([1, 2, 3])) == KEY_OF_LIST
    assert np.array_equal(
        wd.sobol(4, 2, seed=[1, 2, 3]), wd.sobol(4, 2, seed=KEY_OF_LIST[0], stream=KEY_OF_LIST[1])
    )


def test_default_rng_takes_any_generator():
    ours = wd.default_rng(1)
    assert wd.default_rng(ours) is ours
    assert np.random.default_rng(ours) is ours
    for make in (np.random.PCG64, np.random.default_rng, np.random.RandomState):
        source = make(1)
        assert key(wd.default_rng(source)) == key(wd.default_rng(make(1)))
        assert key(wd.default_rng(source)) != key(wd.default_rng(make(1)))


def test_no_method_is_left_to_numpy():
    names = [name for name in vars(np.random.Generator) if name[0] != "_"]
    inherited = [name for name in names if not inspect.isfunction(getattr(wd.Generator, name))]
    assert inherited == ["bit_generator"]


def test_the_bit_generator_has_the_words_of_bits_and_shares_the_position():
    words = wd.Generator(3, stream=4, offset=1).bits(12)
    rng = wd.Generator(3, stream=4, offset=1)
    theirs = np.random.Generator(rng.bit_generator)
    assert np.array_equal(rng.bit_generator.random_raw(3), words[:6].view(np.uint64))
    assert rng.bits() == words[6]
    assert theirs.integers(2**32, dtype=np.uint32) == words[7]
    state = rng.bit_generator.state
    assert theirs.random() == int(words[8:10].view(np.uint64)[0] >> 11) * 2.0**-53
    assert rng.offset == 11
    rng.bit_generator.state = state
    assert rng.bits() == words[8]
    rng.bit_generator.state = wd.Philox(9, offset=8).state
    assert theirs.integers(2**32, dtype=np.uint32) == wd.Generator(9, offset=8).bits()
    with pytest.raises(ValueError, match="state"):
        rng.bit_generator.state = np.random.PCG64(1).state


def test_numpys_samplers_and_ours_never_share_a_draw():
    rng = wd.Generator(1)
    other = threading.Thread(target=np.random.Generator(rng.bit_generator).random, args=(10**6,))
    other.start()
    for _ in range(10**5):
        rng.random()
    other.join()
    assert rng.offset == 2 * 10**6 + 10**5


@pytest.mark.parametrize("protocol", [0, 2, 5])
def test_pickles_keep_the_position_and_the_children_spawned(protocol):
    rng = wd.Generator([1, 2])
    rng.random(3)
    rng.bit_generator.spawn(2)
    for original in (rng, np.random.Generator(copy.deepcopy(rng.bit_generator))):
        clone = pickle.loads(pickle.dumps(original, protocol))
        assert type(clone) is type(original)
        assert clone.random() == original.random()
        assert clone.bit_generator.random_raw() == original.bit_generator.random_raw()
        assert clone.bit_generator.spawn(1)[0].state == original.bit_generator.spawn(1)[0].state


def test_streams_of_a_seed_have_different_children():
    parents = [wd.Philox(1), wd.Philox(1, stream=1), wd.Philox([1], stream=1), wd.Philox(2**64 + 1)]
    assert len({child.random_raw() for parent in parents for child in parent.spawn(2)}) == 8


@pytest.mark.parametrize("endpoint", [False, True])
def test_array_ends_span_all_of_uint64(endpoint, device):
    lows = [0, 5, 2**63 - 2, 2**63, 2**64 - 1, 0]
    highs = [last + (not endpoint) for last in (2**64 - 1, 9, 2**63 + 2, 2**63, 2**64 - 1, 2**63)]
    single = wd.Generator(1)
    expected = [
        single.integers(low, high, None, "u8", endpoint)
        for _ in range(9)
        for low, high in zip(lows, highs, strict=True)
    ]
    for ends in ((lows, highs), (np.array(lows, np.uint64), np.array(highs, object))):
        values = np.asarray(wd.Generator(1, device).integers(*ends, (9, 6), "u8", endpoint))
        assert values.dtype == np.uint64
        assert values.ravel().tolist() == expected
    assert len(set(expected[2::6])) > 2
    assert max(expected[::6]) > 2**63


def test_integers_take_numpys_other_ranges(device):
    rng = wd.Generator(1, device)
    assert set(np.asarray(rng.integers([0, 0], [2, 2], (50, 2), bool)).flat) == {False, True}
    assert np.asarray(rng.integers([2**63 - 1], 2**63)).tolist() == [2**63 - 1]
    assert np.asarray(rng.integers(np.array([4.0, 7.0]), np.array([5, 8], "u8"))).tolist() == [4, 7]
    assert rng.integers(0, size=0).shape == (0,)
    assert rng.integers(5, -5, (3, 0)).shape == (3, 0)
    assert [type(rng.integers(2, dtype=kind)) for kind in (None, int, bool, "i1")] == [
        int,
        int,
        bool,
        np.int8,
    ]


@pytest.mark.parametrize(
    ("call", "error"),
    [
        (lambda rng: rng.integers([-1], [2**64], dtype="u8"), ValueError),
        (lambda rng: rng.integers([2**63], [2**63], dtype="u8"), ValueError),
        (lambda rng: rng.integers([0, 0], [2**64, 0], dtype="u8"), ValueError),
        (lambda rng: rng.integers([2**64, 0], [2**64], dtype="u8"), ValueError),
        (lambda rng: rng.integers([0, 2**64 + 1], dtype="u8"), ValueError),
        (lambda rng: rng.integers(3, dtype=float), TypeError),
        (lambda rng: rng.random(2.0), TypeError),
        (lambda rng: rng.random(out=np.zeros(2), dtype="f4"), TypeError),
        (lambda rng: rng.normal(1j), TypeError),
        (lambda rng: rng.uniform(0, np.inf), OverflowError),
        (lambda rng: rng.uniform([-1e308], 1e308), OverflowError),
        (lambda rng: rng.permutation(np.arange(3), 1), AxisError),
        (lambda rng: rng.shuffle([[1], [2]], 1), NotImplementedError),
        (lambda rng: rng.shuffle(np.array(3)), TypeError),
        (lambda rng: rng.permuted(np.ones(2), out=np.ones(2, int)), TypeError),
        (
            lambda rng: rng.multivariate_normal([0], [[-1]], method="cholesky"),
            np.linalg.LinAlgError,
        ),
        (lambda rng: rng.multivariate_normal([0], [[1]], check_valid="no"), ValueError),
        (lambda rng: type(rng)([1, -1]), ValueError),
    ],
)
def test_errors_have_numpys_types_and_cost_no_draws(call, error):
    ours = wd.default_rng(1)
    with pytest.raises(error):
        call(ours)
    assert ours.offset == 0


def example_of(name):
    """The parameters in the docstring's example."""
    call = getattr(wd.Generator, name).__doc__.partition(f".{name}(")[2].partition("size=")[0]
    return eval(f"dict({call})", {"math": math})


@pytest.mark.parametrize("name", [*LISTED, "integers"])
def test_small_calls_give_the_values_of_a_large_one(name):
    given = {"low": -5, "high": 2**40} if name == "integers" else example_of(name)
    start = 2**32 - 301
    expected = getattr(wd.Generator(7, offset=start), name)(**given, size=3000)
    rng, stranger = wd.Generator(7, offset=start), wd.Generator(8)
    sizes = [None, 1, 2, 3, (2, 5), 23, 24, None, 70]
    # A stranger's calls keep values from being drawn ahead. Without them they are, across gaps too.
    for is_disturbed, gap in ((True, 0), (False, 0), (False, 3), (False, 20)):
        for size in sizes * 3:
            first = rng.offset - start
            values = np.ravel(getattr(rng, name)(**given, size=size))
            assert values.tobytes() == expected[first : first + len(values)].tobytes()
            rng.discard(gap)
            if is_disturbed:
                getattr(stranger, name)(**given)


def test_values_drawn_ahead_are_dropped_when_anything_changes():
    unit = wd.Generator(1).exponential(size=400)
    rng = wd.Generator(1)
    assert [rng.exponential() for _ in range(100)] == unit[:100].tolist()
    assert rng.exponential(2.0) == 2 * unit[100]
    assert [rng.exponential() for _ in range(99)] == unit[101:200].tolist()
    other = wd.Generator(1, stream=1, offset=200)
    assert other.exponential() == wd.Generator(1, stream=1).exponential(size=2000)[200]
    assert [rng.exponential() for _ in range(100)] == unit[200:300].tolist()
    assert wd.Generator(1, offset=3).exponential() == unit[3]
    last = wd.Generator(1, offset=2**64 - 2)
    last.exponential()
    with pytest.raises(ValueError, match="offset"):
        last.exponential()


def test_check_valid_and_tol_decide_about_a_bad_covariance():
    rng, mean, cov = wd.Generator(1), [0, 0], [[1, 1.001], [1.001, 1]]
    quiet = rng.multivariate_normal(mean, cov, 10**5, check_valid="ignore")
    assert np.allclose(np.cov(quiet.T), cov, atol=0.02)
    for _ in range(2):
        with pytest.warns(RuntimeWarning, match="semidefinite"):
            warned = wd.Generator(1).multivariate_normal(mean, cov, 9, check_valid="warn")
        assert np.array_equal(warned, quiet[:9])
    assert rng.multivariate_normal(mean, cov, tol=2e-3).shape == (2,)
    with pytest.raises(ValueError, match="semidefinite"):
        rng.multivariate_normal(mean, cov)
    with pytest.raises(ValueError, match="finite"):
        rng.multivariate_normal(mean, [[1, 0], [0, np.nan]], check_valid="ignore")
    assert rng.multivariate_normal([0, 3], [[1, 0], [0, -1e-17]])[1] == 3


def test_a_kept_factor_follows_changes_to_its_arrays(device):
    rng, mean, cov = wd.Generator(1, device), np.zeros(40), np.eye(40) + 1
    for array in (mean, cov, cov):
        for _ in range(2):
            expected = rng.to("cpu").multivariate_normal(mean, cov, 3)
            assert np.array_equal(rng.multivariate_normal(mean, cov, 3), expected)
        array.flat[0] += 1


def test_tables_and_wide_ends_may_be_on_the_gpu(cuda):
    rng, host = wd.Generator(1, cuda), wd.Generator(1)
    mean, variance = rng.random(1), rng.random((1, 1), "float32")
    expected = host.multivariate_normal(host.random(1), host.random((1, 1), "float32"), 5)
    assert np.array_equal(rng.multivariate_normal(mean, variance, 5), expected)
    ends, out = rng.integers(2**64, size=9, dtype="u8"), rng.integers(1, size=9, dtype="u8")
    host = rng.to("cpu")
    assert rng.integers(ends, out=out) is out
    assert np.array_equal(out, host.integers(np.asarray(ends), dtype="u8"))


def test_many_long_rows_on_the_gpu_are_the_cpus(cuda):
    cov, alpha = np.eye(130) + 1, np.linspace(0.1, 3, 1030)
    for draw in (
        lambda rng: rng.multivariate_normal(cov[0], cov, 70001, dtype="float32"),
        lambda rng: rng.dirichlet(alpha, 17001, "float32"),
        lambda rng: rng.dirichlet(np.outer(np.linspace(0.01, 1, 9001), alpha)),
    ):
        assert np.array_equal(
            draw(wd.Generator(1, cuda, offset=3)), draw(wd.Generator(1, offset=3))
        )
