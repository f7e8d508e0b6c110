"""Generator's categorical draws by row, dropout and stochastic rounding, and weights on a GPU."""

import numpy as np
import pytest
import warpdice as wd
from scipy import special, stats


def test_rows_are_broadcast_and_each_element_takes_one_draw(cpu_or_cuda):
    logits = wd.Generator(1).normal(size=(3, 700))
    rng = wd.Generator(2, cpu_or_cuda, offset=9)
    drawn = np.asarray(rng.categorical(logits=logits, size=(20, 3)))
    assert rng.offset == 69
    one = wd.Generator(2, cpu_or_cuda, offset=9)
    assert drawn.ravel().tolist() == [one.categorical(logits=logits[k % 3]) for k in range(60)]
    out = np.empty((3, 20), np.int32).T
    assert wd.Generator(2, offset=9).categorical(logits=np.asfortranarray(logits), out=out) is out
    assert np.array_equal(out, drawn)


@pytest.mark.parametrize("form", ["logits", "probs"])
def test_draws_follow_scipys_softmax(form):
    logits = np.array([1, -2, 0, 3, 1], np.int8)
    p = special.softmax(logits.astype(float))
    drawn = wd.Generator(1).categorical(**{form: logits if form == "logits" else 7 * p}, size=10**5)
    assert stats.chisquare(np.bincount(drawn), 10**5 * p).pvalue > 1e-4


def test_a_row_that_numpy_has_broadcast_keeps_its_length(cpu_or_cuda):
    drawn = wd.Generator(1, cpu_or_cuda).categorical(probs=np.broadcast_to(1.0, (99, 3)))
    assert set(np.asarray(drawn).tolist()) == {0, 1, 2}


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64", ">f4", "int32", "longdouble"])
def test_dropout_has_one_mask_for_every_type(dtype, cpu_or_cuda):
    x = np.full((50, 40), 3, dtype)
    rng = wd.Generator(1, cpu_or_cuda)
    dropped = np.asarray(rng.dropout(x, 0.25))
    assert dropped.dtype == {">f4": "float32", "int32": "float64", "longdouble": "float64"}.get(
        dtype, dtype
    )
    assert rng.offset == x.size
    ones = np.ones(x.shape)
    assert wd.Generator(1).dropout(ones, 0.25, out=ones) is ones
    assert np.array_equal(dropped, 4 * (ones != 0))
    assert stats.binomtest(int((ones == 0).sum()), x.size, 0.25).pvalue > 1e-4


def test_small_steps_add_up_only_with_stochastic_rounding(cpu_or_cuda):
    rng, sums = wd.Generator(1, cpu_or_cuda), np.ones(1000, np.float16)
    for _ in range(100):
        sums = np.asarray(rng.stochastic_round(sums.astype(np.float32) + 1e-4, "float16"))
    assert sums.mean(dtype=float) == pytest.approx(1.01, abs=4e-4)


def test_pytorchs_tensors_and_dtypes_are_taken(cpu_or_cuda):
    torch = pytest.importorskip("torch")
    wide = torch.linspace(-3, 3, 1000, device=cpu_or_cuda)
    narrow = torch.empty_like(wide, dtype=torch.bfloat16)
    wd.Generator(1).stochastic_round(wide, torch.bfloat16, out=narrow)
    assert (narrow.float() - wide).abs().max() < 2**-6
    before = narrow.clone()
    wd.Generator(1).dropout(narrow, 0.5, out=narrow)
    assert torch.equal(
        narrow.cpu().float(), torch.from_numpy(wd.Generator(1).dropout(before.float().cpu()))
    )
    drawn = wd.Generator(1).categorical(logits=before, size=9, dtype=torch.int32)
    assert np.array_equal(drawn, wd.Generator(1).categorical(logits=before.float().cpu(), size=9))
    rng = wd.Generator(1)
    assert rng.normal(size=2, dtype=torch.half).dtype == np.float16
    assert rng.integers(2, size=2, dtype=torch.bool).dtype == bool
    assert rng.dirichlet([1, 2], dtype=torch.float).dtype == np.float32
    assert rng.lazy.poisson(size=2, dtype=torch.int).dtype == np.int32


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda rng: rng.categorical(), "give one of"),
        (lambda rng: rng.categorical([1], probs=[1]), "give one of"),
        (lambda rng: rng.categorical(logits=1.0), "axis"),
        (lambda rng: rng.categorical(logits=[]), "at least 1 category"),
        (lambda rng: rng.categorical(logits=[[1], [2]], size=3), "broadcast"),
        (lambda rng: rng.categorical(logits=[1], dtype="int8"), "dtype"),
        (lambda rng: rng.categorical(logits=[[0, 1], [np.nan, 1]]), "element 1"),
        (lambda rng: rng.categorical(probs=[0, 0]), "not all 0"),
        (lambda rng: rng.dropout([1.0], 1.5), "from 0 to 1"),
        (lambda rng: rng.dropout([1.0], "a"), "p must be a number"),
        (lambda rng: rng.dropout([1j]), "complex"),
        (lambda rng: rng.dropout([1.0], out=np.empty(1, "f4")), "like x"),
        (lambda rng: rng.stochastic_round([1.0]), "give dtype"),
        (lambda rng: rng.stochastic_round([1.0], "int32"), "dtype"),
    ],
)
def test_bad_input_is_refused_and_uses_no_draws(call, words, cpu_or_cuda):
    rng = wd.Generator(1, cpu_or_cuda)
    with pytest.raises(ValueError, match=words):
        call(rng)
    assert rng.offset == 0


def on_gpu(array):
    return pytest.importorskip("torch").from_numpy(array).cuda()


def awkward_weights():
    rng = wd.Generator(5)
    yield np.ones(1)
    yield np.ones(3000)
    yield np.array([0, 1, 0, 3, 0, 2] * 200, np.float32)
    yield np.array([1.0, *[1e-310, -0.0] * 40])
    yield np.tile([1.0, 3.0, 2.0], 700)
    for size in (2, 33, 1024, 1025, 100_003):
        yield rng.random(size)
        yield rng.pareto(0.3, size)


def test_weights_on_a_gpu_give_the_hosts_values(cuda):
    for weights in awkward_weights():
        p = weights / weights.sum()
        few = min(np.count_nonzero(p), 30)
        for call, given in [
            (lambda rng, w: rng.categorical(w, (1000, 300), "int32"), weights),
            (lambda rng, w: rng.categorical(w, out=np.empty(9, int)), weights),
            (lambda rng, p: rng.choice(len(p), (7, 9), p=p), p),
            (lambda rng, p: rng.choice(len(p), p=p), p),
            (lambda rng, p, few=few: rng.choice(len(p), few, False, p), p),
            (lambda rng, p: rng.choice(np.arange(len(p)) * 2, int((p != 0).sum()), False, p), p),
        ]:
            host, gpu = wd.Generator(1, offset=3), wd.Generator(1, offset=3)
            assert np.array_equal(call(gpu, on_gpu(given)), call(host, given))
            assert gpu.offset == host.offset
    counts = np.arange(20)
    drawn = wd.Generator(1).categorical(on_gpu(counts)[::2], 50)
    assert drawn.device == "cuda:0"
    assert np.array_equal(drawn, wd.Generator(1).categorical(counts[::2], 50))


@pytest.mark.parametrize(
    "weights", [[], [0.0, 0.0], [1.0, -0.5, 0.5], [1.0, np.nan], [np.inf], [[1.0]], [1e-320]]
)
def test_bad_weights_on_a_gpu_get_the_hosts_messages(cuda, weights):
    for call in (
        lambda w: wd.Generator(1).categorical(w, 3),
        lambda p: wd.Generator(1).choice(len(p), 3, p=p),
    ):
        messages = []
        for given in (np.array(weights), on_gpu(np.array(weights))):
            with pytest.raises(ValueError, match=r"weight|p") as error:
                call(given)
            messages.append(str(error.value))
        assert messages[0] == messages[1]
