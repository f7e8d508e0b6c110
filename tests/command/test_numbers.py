"""Commas and counts mean what the user meant, or are refused."""

import json
import re

import pytest
from support import output, refusal


def parameters(line, *more):
    return json.loads(output(f"sample {line} -n 6 --seed 1 --json", *more))["parameters"]


@pytest.mark.parametrize(
    ("line", "name", "text", "numbers", "items"),
    [
        ("binomial --p 0.5", "trials", "10,000", [10000, 10], [10, 0]),
        ("binomial --p 0.5", "trials", "1,234,567", [1234567], [1, 234, 567]),
        ("binomial --p 0.5", "trials", "12,34,567", [1234567], [12, 34, 567]),
        ("binomial --p 0.5", "trials", "2,5e3", [2500], [2, 5000]),
        ("bernoulli", "p", "0,1", [0.1], [0, 1]),
        ("normal", "loc", "-1,5", [-1.5], [-1, 5]),
        ("normal", "loc", "1,250", [1250, 1.25], [1, 250]),
        ("normal", "loc", "1,250.5", [1250.5], [1, 250.5]),
        ("normal", "loc", "1.250,5", [1250.5], [1.25, 5]),
        ("exponential", "rate", "2,5e-3", [0.0025], [2, 0.005]),
        ("integers --high 1e6", "low", "-2,500", [-2500], [-2, 500]),
    ],
)
def test_a_list_that_reads_as_one_number_is_refused_with_each_spelling(
    line, name, text, numbers, items
):
    message = refusal(f"sample {line} -n 6 --{name}={text}")
    meanings = [
        parameters(f"{line} --{name}={way}")[name] for way in re.findall("'(.+?)'", message)
    ]
    assert meanings == [*numbers, items]


@pytest.mark.parametrize(
    ("line", "name", "text", "expected"),
    [
        ("gamma", "shape", "0.5,2,8", [0.5, 2, 8]),
        ("gamma", "shape", "0.5,2", [0.5, 2]),
        ("gamma", "shape", "1,2.5", [1, 2.5]),
        ("gamma", "shape", "1,2,3", [1, 2, 3]),
        ("gamma", "shape", "1, 2", [1, 2]),
        ("gamma", "shape", "1000,200,300", [1000, 200, 300]),
        ("binomial --p 0.5", "trials", "10,25", [10, 25]),
        ("binomial --p 0.5", "trials", "2^20", 2**20),
        ("binomial --p 0.5", "trials", "0x10,1e3", [16, 1000]),
        ("negative_binomial --p 0.5", "successes", "2^10", 1024),
        ("negative_binomial --p 0.5", "successes", "2.5", 2.5),
        ("poisson", "lam", "2^20", 2**20),
        ("categorical", "p", "1,250", [1, 250]),
    ],
)
def test_what_has_one_meaning_is_read(line, name, text, expected):
    assert parameters(line, f"--{name}", text)[name] == expected


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("sample binomial --p 0.5 -n 2 --trials 1.000", "--trials must be an integer"),
        ("sample binomial --p 0.5 -n 2 --n 1.000", "--trials must be an integer"),
        ("sample negative_binomial --p 0.5 -n 2 --successes 1.000", "could be in thousands"),
        ("sample poisson -n 4 --lam 1,000,2,000", "commas separate"),
        ("sample categorical -n 4 --p 0,05,0,95", "commas separate"),
        ("sample normal -n 2 --loc 1,", "must be a number"),
        ("sample permutation -n 2 --size 1,000", "--size must be an integer"),
        ("strings -n 2 --length 1.000", "--length must be an integer"),
        ("bits -n 2 --skip 1.000", "integer"),
        ("life --soup 0,5 --steps 1", "--soup must be a number"),
        ("life --soup 0.5 --steps 1.000", "--steps must be an integer"),
    ],
)
def test_refusals(line, words):
    assert words in refusal(line)
