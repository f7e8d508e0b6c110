"""The distributions, against SciPy's distributions, NumPy's signatures and the command's bits."""

import copy
import inspect
import pickle
from pathlib import Path

import numpy as np
import pytest
import warpdice as wd
from scipy import stats
from support import output

# The method, its arguments, the command's words for the same, and the distribution.
REALS = [
    ("random", (), "uniform", stats.uniform()),
    ("uniform", (-2, 5), "uniform --low -2 --high 5", stats.uniform(-2, 7)),
    ("standard_normal", (), "normal", stats.norm()),
    ("normal", (3, 2), "normal --loc 3 --scale 2", stats.norm(3, 2)),
    (
        "truncated_normal",
        (1, 2, 3, 9),
        "truncated_normal --loc 1 --scale 2 --low 3 --high 9",
        stats.truncnorm(1, 4, 1, 2),
    ),
    ("lognormal", (1, 0.5), "lognormal --mean 1 --sigma 0.5", stats.lognorm(0.5, scale=np.e)),
    ("standard_exponential", (), "exponential", stats.expon()),
    ("exponential", (3,), "exponential --scale 3", stats.expon(scale=3)),
    ("standard_gamma", (0.4,), "gamma --shape 0.4", stats.gamma(0.4)),
    ("gamma", (2, 1.25), "gamma --shape 2 --scale 1.25", stats.gamma(2, scale=1.25)),
    ("log_gamma", (0.5, 2), "log_gamma --shape 0.5 --scale 2", stats.loggamma(0.5, np.log(2))),
    ("chisquare", (5,), "chisquare --df 5", stats.chi2(5)),
    ("beta", (2, 3), "beta --a 2 --b 3", stats.beta(2, 3)),
    ("standard_cauchy", (), "cauchy", stats.cauchy()),
    ("cauchy", (1, 2), "cauchy --loc 1 --scale 2", stats.cauchy(1, 2)),
    ("laplace", (1, 2), "laplace --loc 1 --scale 2", stats.laplace(1, 2)),
    ("standard_t", (4,), "standard_t --df 4", stats.t(4)),
    ("weibull", (1.5,), "weibull --a 1.5", stats.weibull_min(1.5)),
]
INTEGERS = [
    ("integers", (-3, 9), "integers --low -3 --high 9", stats.randint(-3, 9)),
    ("poisson", (10,), "poisson --lam 10", stats.poisson(10)),
    ("binomial", (40, 0.3), "binomial --trials 40 --p 0.3", stats.binom(40, 0.3)),
    (
        "negative_binomial",
        (2.5, 0.4),
        "negative_binomial --successes 2.5 --p 0.4",
        stats.nbinom(2.5, 0.4),
    ),
    ("geometric", (0.2,), "geometric --p 0.2", stats.geom(0.2)),
    ("bernoulli", (0.3,), "bernoulli --p 0.3", stats.bernoulli(0.3)),
]
ROWS = [
    ("categorical", ([1, 0, 3],), "categorical --p 1,0,3", None),
    ("dirichlet", ([1, 2, 3],), "dirichlet --alpha 1,2,3", None),
    (
        "multivariate_normal",
        ([1, 2], [[2, 1], [1, 3]]),
        "multivariate_normal --mean 1,2 --cov 2,1,1,3",
        None,
    ),
]


LISTED = [
    path.stem
    for path in (Path(__file__).parents[2] / "include/warpdice/kernel/distributions").glob("*.inc")
]


def cases(table):
    return pytest.mark.parametrize(
        ("method", "arguments", "words", "reference"), table, ids=[row[0] for row in table]
    )


@cases(REALS)
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_real_values_follow_scipys_distribution(method, arguments, words, reference, dtype):
    values = getattr(wd.Generator(1), method)(*arguments, size=50_000, dtype=dtype)
    assert values.dtype == dtype
    assert stats.kstest(values, reference.cdf).pvalue > 1e-4


@cases(INTEGERS)
def test_integers_follow_scipys_distribution(method, arguments, words, reference):
    values = getattr(wd.Generator(1), method)(*arguments, size=50_000)
    assert values.dtype == np.int64
    spread = reference.cdf(values - 1) + np.random.default_rng(1).random(
        len(values)
    ) * reference.pmf(values)
    assert stats.kstest(spread, "uniform").pvalue > 1e-4


@cases(REALS + INTEGERS + ROWS)
def test_values_have_the_commands_bits(method, arguments, words, reference, cpu_or_cuda):
    generator = wd.Generator(7, cpu_or_cuda, stream=3, offset=11)
    values = np.asarray(getattr(generator, method)(*arguments, size=1001))
    assert values.tobytes() == output(
        f"sample {words} -n 1001 --seed 7 --stream 3 --offset 11 --format bin --device cpu"
    )
    assert generator.offset == 1012


@cases([row for row in REALS + INTEGERS if row[1]])
def test_an_array_parameter_gives_what_its_numbers_would(
    method, arguments, words, reference, cpu_or_cuda
):
    expected = getattr(wd.Generator(2), method)(*arguments, size=(5, 7))
    for place, number in enumerate(arguments):
        given = [*arguments[:place], np.full((5, 1), number), *arguments[place + 1 :]]
        values = getattr(wd.Generator(2, cpu_or_cuda), method)(*given, size=(5, 7))
        assert np.array_equal(values, expected)


def test_methods_take_numpys_arguments_in_numpys_order():
    shared = [
        name
        for name in dir(np.random.Generator)
        if name[0] != "_" and inspect.isfunction(getattr(wd.Generator, name))
    ]
    assert len(shared) >= 29
    for name in shared:
        line = getattr(np.random.Generator, name).__doc__.strip().partition(")")[0]
        theirs = [word.partition("=")[0].strip() for word in line.partition("(")[2].split(",")]
        theirs = [word for word in theirs if word != "*"]
        ours = list(inspect.signature(getattr(wd.Generator, name)).parameters)[1:]
        assert ours[: len(theirs)] == theirs, name


def test_parameters_are_broadcast(device):
    loc, scale = np.arange(3).reshape(3, 1) * 100, [1, 2, 3, 4]
    values = np.asarray(wd.Generator(3, device).normal(loc, scale))
    single = wd.Generator(3)
    assert values.tolist() == [[single.normal(int(a), b) for b in scale] for a in loc[:, 0]]


def test_results_have_numpys_shapes_and_types():
    rng = wd.Generator(4)
    assert type(rng.normal()) is float
    assert type(rng.normal(np.float32(1), np.array(2))) is float
    assert type(rng.poisson(3)) is int
    assert type(rng.categorical([1, 2])) is int
    assert rng.normal(size=()).shape == ()
    assert rng.normal([], 1).shape == (0,)
    assert rng.normal(size=np.array([2, 0, 3])).shape == (2, 0, 3)
    assert rng.dirichlet([1, 2]).shape == (2,)
    assert rng.dirichlet(np.ones((4, 3)), size=(2, 4)).shape == (2, 4, 3)
    assert rng.multivariate_normal([0, 0], np.eye(2), (3, 1)).shape == (3, 1, 2)
    assert rng.bernoulli(0.5, 9, dtype=bool).dtype == bool
    assert set(rng.integers(2, size=99, dtype=bool)) == {False, True}
    assert set(rng.integers(254, 255, 99, np.uint8, endpoint=True)) == {254, 255}
    assert rng.integers(2**64, size=99, dtype=np.uint64).max() > 2**63


def test_rows_of_alpha_are_used_in_turn(cpu_or_cuda):
    values = np.asarray(wd.Generator(1, cpu_or_cuda).dirichlet([[1, 0], [0, 1]], size=(3, 2)))
    assert np.array_equal(values, np.broadcast_to(np.eye(2), (3, 2, 2)))


@pytest.mark.parametrize(
    "make",
    [
        lambda: np.zeros((4, 6), np.float32),
        lambda: np.zeros((6, 4)).T,
        lambda: np.zeros((4, 12))[::-1, ::2],
        lambda: np.zeros(193, np.uint8)[1:].view(np.float64).reshape(4, 6),
    ],
    ids=["float32", "transposed", "strided", "unaligned"],
)
def test_out_is_filled_in_the_order_of_its_indices(make, device):
    out = make()
    assert wd.Generator(5, device).gamma([1, 2, 3, 4, 5, 6], out=out) is out
    assert np.array_equal(
        out, wd.Generator(5).gamma([1, 2, 3, 4, 5, 6], size=(4, 6), dtype=out.dtype)
    )


def test_float16_is_the_float32_draw_rounded(device):
    single = wd.Generator(5).normal([1, 2, 3], 2, (999, 3), dtype="float32")
    halves = np.asarray(wd.Generator(5, device).normal([1, 2, 3], 2, (999, 3), dtype="float16"))
    assert halves.dtype == np.float16
    assert np.array_equal(halves, single.astype(np.float16))
    assert np.asarray(wd.Generator(5, device).random(10**5, dtype="float16")).max() < 1


@pytest.mark.parametrize("name", LISTED)
def test_every_distribution_has_a_method_and_a_subcommand(name):
    """Parameters that have no defaults are 1, where that is valid."""
    method = getattr(wd.Generator(3), name)
    needed = [p.name for p in inspect.signature(method).parameters.values() if p.default is p.empty]
    given = {"logseries": [0.5], "triangular": [0, 1, 3], "zipf": [2]}.get(name, [1] * len(needed))
    values = method(*given, size=100)
    words = " ".join(f"--{option} {value}" for option, value in zip(needed, given, strict=True))
    assert values.tobytes() == output(f"sample {name} {words} -n 100 --seed 3 --format bin")


def test_out_may_be_a_parameter():
    shapes = np.linspace(1, 5, 100)
    expected = wd.Generator(5).standard_gamma(shapes)
    assert np.array_equal(wd.Generator(5).standard_gamma(shapes, out=shapes), expected)


def read_only():
    array = np.zeros(3)
    array.flags.writeable = False
    return array


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda rng: rng.gamma(-1), "shape"),
        (lambda rng: rng.gamma([1, 2, np.nan]), "shape"),
        (lambda rng: rng.gamma("2"), "shape must hold real numbers"),
        (lambda rng: rng.gamma(None), "shape must hold real numbers"),
        (lambda rng: rng.gamma([1, None]), "shape must hold real numbers"),
        (lambda rng: rng.gamma(1j), "shape must not be complex"),
        (lambda rng: rng.gamma([[1], [1, 2]]), "shape: "),
        (lambda rng: rng.gamma(10**400), "shape is too large"),
        (lambda rng: rng.normal(size=-1), "size must be from 0"),
        (lambda rng: rng.normal(size=1e3), "size must be an integer"),
        (lambda rng: rng.normal(size=(2**40, 2**40)), "too big"),
        (lambda rng: rng.normal([1, 2], [1, 2, 3]), "do not broadcast together"),
        (lambda rng: rng.normal(np.ones((2, 3)), size=3), r"size \(3,\) is not compatible"),
        (
            lambda rng: rng.normal(dtype=int),
            "dtype must be float64 or float32 or float16 or bfloat16, got int64",
        ),
        (lambda rng: rng.normal(dtype="real"), "dtype must be"),
        (lambda rng: rng.normal(out=[0.0]), "out must be an array"),
        (lambda rng: rng.normal(out=read_only()), "writable"),
        (lambda rng: rng.normal(out=np.zeros(3, ">f8")), "out's dtype"),
        (lambda rng: rng.normal(out=np.zeros(3), dtype="f4"), "out's is float64"),
        (lambda rng: rng.normal(out=np.zeros(3), size=4), "out must have the shape"),
        (lambda rng: rng.integers(5, 5), "low"),
        (lambda rng: rng.integers(300, size=3, dtype=np.uint8), "255"),
        (lambda rng: rng.integers(3, size=3, dtype=bool), "holds 0 to 1"),
        (lambda rng: rng.integers(2**65), "got values from 0 to 36893488147419103231"),
        (lambda rng: rng.integers([1.5]), "high must hold integers"),
        (lambda rng: rng.integers(np.array([2**63 + 1], np.uint64)), "the output's type holds"),
        (lambda rng: rng.categorical([[1]]), "one axis"),
        (lambda rng: rng.categorical([0, 0]), "weight"),
        (lambda rng: rng.dirichlet(2), "last axis"),
        (lambda rng: rng.multivariate_normal([0, 0], [[1, 2], [2, 1]]), "semidefinite"),
        (lambda rng: rng.multivariate_normal([0, 0], [1, 1]), "mean and cov"),
        (lambda rng: wd.Generator(-1), "seed must be from 0"),
        (lambda rng: wd.Generator(1.5), "seed must be an integer"),
        (lambda rng: wd.Generator(1, "gpu"), "device must be"),
        (lambda rng: wd.Generator(1, threads=0), "threads"),
        (lambda rng: wd.Generator.restore("junk"), "state"),
    ],
)
def test_a_bad_argument_is_a_value_error_and_costs_no_draws(call, message):
    rng = wd.Generator(1)
    with pytest.raises(ValueError, match=message):
        call(rng)
    assert rng.offset == 0


def test_a_bad_element_raises_at_once_on_every_device(device):
    rng = wd.Generator(1, device)
    with pytest.raises(ValueError, match="scale"):
        rng.normal(0, [1, -1, 1])
    assert np.array_equal(rng.normal(0, [1, 1]), wd.Generator(1).normal(size=2))


def test_a_missing_device_is_a_device_error():
    with pytest.raises(wd.DeviceError, match="cuda"):
        wd.Generator(1, "cuda:99")


@pytest.mark.parametrize(
    "clone", [copy.copy, copy.deepcopy, lambda rng: pickle.loads(pickle.dumps(rng))]
)
def test_a_copy_carries_on(clone, device):
    rng = wd.Generator(9, device, stream=2)
    rng.random(5)
    other = clone(rng)
    assert other.device == rng.device
    assert np.array_equal(other.random(9), rng.random(9))
    assert np.array_equal(rng.to("cpu").random(3), rng.random(3))


def test_a_pickle_of_format_1_opens_without_its_device():
    stored = (
        b"ccopy_reg\n_reconstructor\np0\n(cwarpdice\nGenerator\np1\nc__builtin__\nobj"
        b"ect\np2\nNtp3\nRp4\n(dp5\nVversion\np6\nI1\nsVstate\np7\nVwarpdice-generator f"
        b"ormat=1 engine=philox algorithm=1 seed=5 stream=6 offset=7 end\np8\nsV"
        b"device\np9\nVcuda:9\np10\nsVthreads\np11\nNsb."
    )
    rng = pickle.loads(stored)
    assert (rng.seed, rng.stream, rng.offset, rng.device) == (5, 6, 7, "cuda:9")
    assert rng.to("cpu").random() == wd.Generator(5, stream=6, offset=7).random()
    with pytest.raises(ValueError, match="later format 2"):
        pickle.loads(stored.replace(b"I1\n", b"I2\n"))


def test_generators_without_a_seed_and_children_all_differ():
    family = [wd.Generator(), wd.Generator(), *wd.Generator(1).spawn(3), wd.Generator(1)]
    assert len({rng.bytes(16) for rng in family}) == 6
    assert wd.Generator(1).spawn(3)[2].seed == family[4].seed


def test_words_and_bytes_are_the_commands():
    words = output("bits --seed 3 -n 5")
    assert wd.Generator(3).bits(5).tobytes() == words
    assert wd.Generator(3).bytes(18) == words[:18]


def test_sobol_points_are_scipys_and_the_commands(device):
    assert np.array_equal(
        wd.sobol(64, 5, device=device), stats.qmc.Sobol(5, scramble=False).random(64)
    )
    points = np.asarray(wd.sobol(9, 3, seed=1, stream=2, offset=4, normal=True, device=device))
    assert points.tobytes() == output(
        "sample sobol --dims 3 -n 9 --seed 1 --stream 2 --offset 4 --normal --format bin"
    )


def test_strings_are_the_commands(device):
    lines = output("strings -n 50 --length 0-9 --alphabet aßc€ --seed 4").decode().split("\n")[:-1]
    rng = wd.Generator(4, device)
    assert rng.strings(20, 0, max_length=9, alphabet="aßc€") == lines[:20]
    rows = np.asarray(rng.string_rows(30, 0, max_length=9, alphabet="aßc€"))
    assert [row.tobytes().rstrip(b"\0").decode() for row in rows] == lines[20:]
    assert wd.strings(50, 0, max_length=9, alphabet="aßc€", seed=4) == lines


def test_strings_without_a_seed_never_repeat():
    keys = wd.strings(50, 32, alphabet="hex") + wd.strings(50, 32, alphabet="hex")
    assert len(set(keys)) == 100
    assert set("".join(keys)) == set("0123456789abcdef")
    for alphabet in ("", "aa", "a\n", "\ud800", 5):
        with pytest.raises(ValueError, match=r"(?i)alphabet"):
            wd.strings(1, 1, alphabet=alphabet)
