"""Lazy draws: any shard equals that part of the eager call."""

import inspect
import pickle

import numpy as np
import pytest
import warpdice as wd

SHAPE = (5, 7, 6)
INDICES = [
    np.s_[...],
    np.s_[1:4, 2:5, 1:3],
    np.s_[::2, ::-3, 4:0:-1],
    np.s_[-1],
    np.s_[None, 2, ..., None, -2],
    np.s_[3, -7, 5],
    np.s_[3, np.int8(1), 5, ...],
    np.s_[2:2, ::-1],
    np.s_[-100 : 100 : 10**30],
    (),
]
GIVEN = {"p": 0.3, "a": 2.5, "left": 0.5, "right": 9, "ngood": 20, "nbad": 30, "weights": [1, 0, 3]}


def assert_like_eager(call, device="cpu"):
    eager, lazy = (wd.Generator(3, device, stream=2, offset=5) for _ in range(2))
    whole, big = np.asarray(call(eager)), call(lazy.lazy)
    assert (big.shape, big.dtype, big.ndim, big.size) == (whole.shape, whole.dtype, 3, whole.size)
    assert lazy.offset == eager.offset
    for index in INDICES:
        shard = big[index]
        assert isinstance(shard, np.generic) == isinstance(whole[index], np.generic)
        assert np.asarray(shard).shape == whole[index].shape
        assert np.asarray(shard).tobytes() == whole[index].tobytes()


@pytest.mark.parametrize("name", dir(wd.Generator(1).lazy))
def test_every_distribution_with_numbers_and_with_arrays(name, cpu_or_cuda):
    parameters = inspect.signature(getattr(wd.Generator(1), name)).parameters.values()
    numbers = {p.name: GIVEN.get(p.name, 4) for p in parameters if p.default is p.empty}
    if name == "categorical":
        numbers = {"weights": GIVEN["weights"]}
    assert_like_eager(lambda rng: getattr(rng, name)(**numbers, size=SHAPE), cpu_or_cuda)
    if numbers and name != "categorical":
        first, value = next(iter(numbers.items()))
        column = np.arange(7)[:, None] % 3 * (1 if isinstance(value, int) else 0.125) + value
        arrays = numbers | {first: column}
        assert_like_eager(lambda rng: getattr(rng, name)(**arrays, size=SHAPE), cpu_or_cuda)


def test_the_list_has_every_distribution_of_single_values():
    assert {"normal", "random", "standard_gamma", "integers", "zipf"} < set(
        dir(wd.Generator(1).lazy)
    )


@pytest.mark.parametrize(
    "call",
    [
        lambda rng: rng.normal(np.arange(30.0).reshape(5, 1, 6), np.ones((7, 1)), dtype="float32"),
        lambda rng: rng.uniform(np.broadcast_to(np.float32(-1), SHAPE), [1] * 6, dtype=np.float16),
        lambda rng: rng.weibull(np.array(2.0), SHAPE, scale=np.arange(1, 7)[::-1]),
        lambda rng: rng.integers(-3, [4] * 6, SHAPE, "int8", True),
        lambda rng: rng.integers([0, 2**63, 5] * 2, 2**64, SHAPE, np.uint64),
        lambda rng: rng.bernoulli(0.5, SHAPE, bool),
        lambda rng: rng.standard_exponential(SHAPE, method="inv"),
    ],
)
def test_awkward_arguments(call, device):
    assert_like_eager(call, device)


def test_parameters_on_a_gpu_put_the_shards_there(cuda):
    loc = wd.Generator(1, cuda).random((7, 1))
    assert_like_eager(lambda rng: rng.normal(loc, size=SHAPE))
    assert wd.Generator(1).lazy.normal(loc)[1:].device == "cuda:0"


def test_a_huge_array_costs_nothing_until_it_is_indexed():
    rng = wd.Generator(1)
    big = rng.lazy.normal(size=(10**9, 10**9))
    assert (rng.offset, len(big)) == (10**18, 10**9)
    alone = wd.Generator(1, offset=10**18 - 3).normal(size=3)
    assert big[-1, -3:].tolist() == alone.tolist()
    assert wd.Generator(1).lazy.normal()[()] == wd.Generator(1).normal()
    assert np.asarray(rng.lazy.normal(np.ones((0, 1)), size=(0, 3))).shape == (0, 3)


def test_later_changes_to_a_parameter_or_the_generator_change_nothing():
    rng, loc = wd.Generator(1), np.zeros(4)
    big = rng.lazy.normal(loc)
    loc += 1
    rng.bit_generator.state = wd.Philox(2).state
    assert np.asarray(big).tolist() == wd.Generator(1).normal(size=4).tolist()


def test_it_pickles_without_its_values():
    big = wd.Generator(1).lazy.gamma(np.broadcast_to([1.0, 2.0], (10**6, 2)), dtype="float32")
    stored = pickle.dumps(big)
    assert len(stored) < 1000
    assert b"_lazy" not in stored
    assert pickle.loads(stored)[-5:].tobytes() == big.to("cpu")[-5:].tobytes()


def test_dask_gives_the_same_values_in_any_chunks():
    da = pytest.importorskip("dask.array")
    big = wd.Generator(1).lazy.normal(np.arange(30.0), size=(20, 30))
    whole = wd.Generator(1).normal(np.arange(30.0), size=(20, 30))
    for chunks in ((7, 11), (20, 1), "auto"):
        array = da.from_array(big, chunks=chunks)
        assert np.array_equal(array.compute(), whole)
        assert np.array_equal(array[::-3, [4, 1, 25]].compute(), whole[::-3, [4, 1, 25]])


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda lazy: lazy.normal(0, -1, 5), ValueError, "scale"),
        (lambda lazy: lazy.normal([1, 2], size=3), ValueError, "broadcast"),
        (lambda lazy: lazy.normal(size=3, dtype="int32"), TypeError, "dtype"),
        (lambda lazy: lazy.normal(sigma=3), TypeError, "sigma"),
        (lambda lazy: lazy.normal(out=np.empty(3)), ValueError, "no out"),
        (lambda lazy: lazy.normal(size=(2**40, 2**40)), ValueError, "too large"),
        (lambda lazy: lazy.integers(0, 300, 5, "uint8"), ValueError, "255"),
        (lambda lazy: lazy.categorical(logits=[1, 2]), ValueError, "no logits"),
        (lambda lazy: lazy.dirichlet([1, 2]), AttributeError, "rows"),
    ],
)
def test_a_bad_call_raises_at_once_and_uses_no_draws(call, error, words):
    rng = wd.Generator(1)
    with pytest.raises(error, match=words):
        call(rng.lazy)
    assert rng.offset == 0


@pytest.mark.parametrize("index", [3, -4, (0, 0, 0), (..., ...), [0], np.array([0]), True, 1.0])
def test_other_indices_are_refused(index):
    with pytest.raises(IndexError):
        wd.Generator(1).lazy.random((3, 3))[index]
