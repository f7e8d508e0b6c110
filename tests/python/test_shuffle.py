"""Shuffle from Python. The tests in tests/tensors judge the order itself."""

import pickle

import numpy as np
import pytest
import warpdice as wd


def test_every_way_of_indexing_agrees(cpu_or_cuda):
    order = wd.Shuffle(1000, seed=1, stream=2, device=cpu_or_cuda)
    whole = np.array([order[k] for k in range(1000)])
    assert sorted(whole) == list(range(1000))
    assert list(order) == np.asarray(order).tolist() == whole.tolist()
    indices = [np.s_[10:500:7], np.s_[::-3], np.s_[5:5], np.s_[-3 :: 10**30], -1, np.uint8(7), []]
    indices += [[3, -1, 3], np.arange(12, dtype=">i2").reshape(3, 4).T, np.arange(5, dtype="u8")]
    for index in indices:
        assert np.array_equal(order[index], whole[index])
    assert np.array_equal(order.index(order[100:200]), range(100, 200))
    assert np.array_equal(order[order[:]], whole[whole])
    assert isinstance(order[:], wd.DeviceArray) == (cpu_or_cuda == "cuda")


def test_the_size_seed_and_stream_decide_the_order():
    order = wd.Shuffle(10**12, seed=42, stream=7)
    assert (len(order), order.index(order[10**12 - 1])) == (10**12, 10**12 - 1)
    assert 10**12 - 1 in order
    assert 10**12 not in order
    others = [(10**12, 42, 7), (10**12, 42, 8), (10**12, 43, 7), (10**12 + 1, 42, 7)]
    assert len({wd.Shuffle(n, seed, stream=k)[0] for n, seed, k in others}) == 4
    assert wd.Shuffle(10**12)[0] != wd.Shuffle(10**12)[0]
    assert list(wd.Shuffle(0, 1)) == []


def test_it_pickles_with_the_seed_that_it_was_given_by_the_system():
    order = wd.Shuffle(100)
    assert list(pickle.loads(pickle.dumps(order))) == list(order)
    assert list(eval(repr(order), vars(wd))) == list(order)


@pytest.mark.parametrize(
    ("call", "error"),
    [
        (lambda order: order[10], IndexError),
        (lambda order: order[-11], IndexError),
        (lambda order: order[[0, 10]], IndexError),
        (lambda order: order[[0, 2**70]], IndexError),
        (lambda order: order[np.array([2**64 - 1], "u8")], IndexError),
        (lambda order: order[1.0], IndexError),
        (lambda order: order[[True] * 10], IndexError),
        (lambda order: order[1, 2], IndexError),
        (lambda order: order.index(-1), ValueError),
        (lambda order: order.index([10]), ValueError),
        (lambda order: order.to("opencl"), ValueError),
        (lambda order: wd.Shuffle(2**63), ValueError),
    ],
)
def test_bad_input_is_refused(call, error, cpu_or_cuda):
    with pytest.raises(error):
        call(wd.Shuffle(10, 1, device=cpu_or_cuda))
