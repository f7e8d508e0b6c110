import io
import json
import xml.etree.ElementTree as ElementTree

import numpy as np
import pytest
from support import output, refusal, run

EACH = [
    ("beta --a 2 --b 3", 0.4),
    ("cauchy --loc 1", None),
    ("chisquare --df 3", 3),
    ("laplace --loc -.5 --dtype f32", -0.5),
    ("lognormal --sigma 2", np.exp(2)),
    ("standard_t --df 5", 0),
    ("truncated_normal --low -inf --high 0", -np.sqrt(2 / np.pi)),
    ("weibull --a 0.5", 2),
    ("integers --low -3 --high 3 --endpoint --dtype i8", 0),
    ("bernoulli --p 0.25", 0.25),
    ("poisson --lam 1e10", 1e10),
    ("binomial --trials 50 --p 0.3 --dtype i32", 15),
    ("negative_binomial --n 3 --p 0.25", 9),
    ("geometric --p 0.2", 5),
    ("categorical --p 1,0,3", 1.5),
    ("f --dfnum 3 --dfden 10", 1.25),
    ("hypergeometric --ngood 30 --nbad 70 --nsample 2^4", 4.8),
    ("logistic --loc 2", 2),
    ("logseries --p 0.5", 1 / np.log(2)),
    ("multinomial --n 40 --p 0.5,0.2,0.3 --component 1", 8),
    ("multivariate_hypergeometric --colors 10,30,60 --nsample 20 --component 2", 12),
    ("noncentral_chisquare --df 0.5 --nonc 2", 2.5),
    ("noncentral_f --dfnum 4 --dfden 10 --nonc 2", 1.875),
    ("pareto --a 5", 0.25),
    ("power --a 3", 0.75),
    ("rayleigh --scale 2", np.sqrt(2 * np.pi)),
    ("triangular --left -1 --mode 0 --right 4", 1),
    ("vonmises --mu 0 --kappa 2", 0),
    ("wald --mean 2 --scale 3", 2),
    ("zipf --a 4", 1.2020569031595942 * 90 / np.pi**4),
    ("dirichlet --alpha 1,2,5 --component 2", 5 / 8),
    ("multivariate_normal --mean 1,-2 --cov 2,1,1,3 --component 1", -2),
    ("permutation --x 6", 2.5),
    ("sobol --dims 3 --normal", 0),
]


def array(line):
    return np.load(io.BytesIO(output(f"sample {line} --format npy")))


@pytest.mark.parametrize(("line", "mean"), EACH)
def test_each_can_be_checked_and_plotted(line, mean, tmp_path):
    picture = tmp_path / "plot.svg"
    check = json.loads(output(f"sample {line} -n 1e5 --seed 1 --check --json --plot", picture))[
        "check"
    ]
    assert check["p_value"] > 1e-4
    assert check["exact"]["mean"] == pytest.approx(mean, abs=1e-12)
    if mean is not None:
        assert abs(check["mean"] - mean) < 5 * check["exact"]["standard_deviation"] / 1e5**0.5
    assert line.split()[0] in "".join(ElementTree.parse(picture).getroot().itertext())
    assert "nan" not in picture.read_text()


@pytest.mark.parametrize(
    "dtype", ["int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64"]
)
def test_integers_reach_both_ends_of_each_type(dtype):
    limits = np.iinfo(dtype)
    top = array(
        f"integers --low {limits.max - 2} --high {limits.max + 1} --dtype {dtype} -n 99 --seed 1"
    )
    assert top.dtype == dtype
    assert set(top.tolist()) == {limits.max - 2, limits.max - 1, limits.max}
    text = output(
        f"sample integers --low {limits.min} --high {limits.min + 2} --dtype {dtype} -n 99"
    )
    assert set(map(int, text.split())) == {limits.min, limits.min + 1}
    assert "holds" in refusal(
        f"sample integers --low {limits.min - 1} --high 1 --dtype {dtype} -n 1"
    )


def test_counts_are_i64_and_the_same_in_i32():
    wide = array("poisson --lam 3,40,1e6 -n 3e5 --seed 1")
    assert wide.dtype == np.int64
    assert np.array_equal(wide, array("poisson --lam 3,40,1e6 -n 3e5 --seed 1 --dtype i32"))
    assert np.array_equal(wide[1::3], array("poisson --lam 40 -n 3e5 --seed 1")[1::3])
    assert list(array("integers --low 1,5 --high 2,6 -n 4")) == [1, 5, 1, 5]


@pytest.mark.parametrize(
    "line",
    [
        "dirichlet --alpha 1,2,3",
        "permutation --size 3",
        "sobol --dims 3",
        "multinomial --trials 9 --p 0.2,0.3,0.5",
    ],
)
def test_a_vector_is_a_row_and_one_draw(line):
    rows = array(f"{line} -n 200001 --seed 1")
    assert rows.shape == (200001, 3)
    assert np.array_equal(array(f"{line} -n 2 --offset 199999 --seed 1"), rows[-2:])
    assert [row.count(b",") for row in output(f"sample {line} -n 2").split()] == [2, 2]
    assert array(f"{line} -n 0").shape == (0, 3)
    assert "--cols" in refusal(f"sample {line} -n 2 --cols 2")


def test_a_list_of_trials_gives_each_row_one():
    rows = array("multinomial --trials 5,0,70 --p 0.2,0.8 -n 3e6 --seed 1")
    assert np.array_equal(rows.sum(axis=1), np.tile([5, 0, 70], 10**6))


def test_a_permutation_may_be_longer_than_a_piece():
    rows = array("permutation --size 3e6 -n 2 --seed 1")
    assert np.array_equal(np.sort(rows), np.tile(np.arange(3000000), (2, 1)))


def test_sobol_points_are_scrambled_only_by_a_seed():
    plain = run("sample sobol --dims 2 -n 4")
    assert (plain.stdout, plain.stderr) == (b"0,0\n0.5,0.5\n0.75,0.25\n0.25,0.75\n", b"")
    assert array("sobol --dims 2 -n 4 --seed 1").min() > 0
    assert b"seed" in run("sample sobol --dims 2 -n 4 --scramble").stderr


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("poisson --lam 1e16", "from 0 to 1e+15"),
        ("poisson --dtype f32", "--dtype must be one of i8"),
        ("beta --a 1 --b 1 --dtype i32", "--dtype must be f16, bf16, f32 or f64"),
        ("binomial --trials 2.5 --p 0.5", "integer"),
        ("integers --high 1.5", "--high must be an integer"),
        ("integers --high 2^63,5 --dtype u64", "within the range of i64"),
        ("dirichlet --alpha 1,-1", "alpha[1]"),
        ("dirichlet --alpha 0,0", "all zeros"),
        ("dirichlet --alpha 1,1 --check --component 2", "from 0 to 1"),
        ("multivariate_normal --mean 0,0 --cov 1,2,2,1", "semidefinite"),
        ("categorical --p 0,0", "largest weight"),
        ("permutation --size 0", "from 1 to"),
        ("sobol --dims 4000", "3667"),
        ("sobol --dims 2 --stream 1", "--seed"),
        ("normal --endpoint", "got --endpoint"),
    ],
)
def test_refusals(line, words):
    assert words in refusal(f"sample {line} -n 2")
