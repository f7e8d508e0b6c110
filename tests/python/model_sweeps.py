"""Monte Carlo beside the closed forms and the PDE, on seeded random options. The tests run a few,
and the manual's figures many:

PYTHONPATH=build/python python tests/python/model_sweeps.py SEED JOBS DEVICE [KIND...]
"""

import sys
import warnings

import numpy as np
import warpdice as wd
from pricing_sweeps import log_uniform

KINDS = ("heston", "daily", "local", "continuous", "barrier", "bermudan", "american")
GREEKS = ("delta", "gamma", "vega")


def model_of(rng, kind, volatility, maturity):
    if kind in ("heston", "daily"):
        heston = {
            "v0": volatility**2,
            "kappa": log_uniform(rng, 0.3, 5),
            "theta": volatility**2 * log_uniform(rng, 0.5, 2),
            "xi": log_uniform(rng, 0.1, 1.2),
            "rho": rng.uniform(-0.9, 0.3),
        }
        return {"heston": heston} | ({"steps": int(252 * maturity) + 1} if kind == "daily" else {})
    if kind == "local":
        deviations = np.array([-3, -2, -1, -0.4, 0.1, 0.5, 1, 2, 3])
        smile = 1 + rng.uniform(-0.4, 0.1) * deviations + rng.uniform(0, 0.08) * deviations**2
        surface = {
            "times": [maturity / 3, maturity],
            "levels": 100 * np.exp(volatility * np.sqrt(maturity) * deviations),
            "volatilities": volatility * np.outer([rng.uniform(0.8, 1.2), 1], smile.clip(0.4)),
        }
        return {"surface": surface}
    return {"volatilities": volatility}


def job_of(rng, kind):
    maturity, volatility = log_uniform(rng, 0.05, 5), log_uniform(rng, 0.1, 0.6)
    deviation = volatility * np.sqrt(maturity)
    job = model_of(rng, kind, volatility, maturity) | {
        "spots": 100,
        "rate": rng.uniform(-0.01, 0.08),
        "dividends": rng.uniform(0, 0.08),
        "dates": {"maturity": maturity, "count": int(rng.choice([4, 12, 50]))},
        "seed": int(rng.integers(2**63)),
    }
    contract = {
        "type": kind if kind in ("bermudan", "american") else "european",
        "right": str(rng.choice(["call", "put"])),
        "strike": 100 * np.exp(deviation * rng.uniform(-1.5, 1.5)),
    }
    if kind in ("continuous", "barrier"):
        knock = str(rng.choice(["down_and_out", "down_and_in", "up_and_out", "up_and_in"]))
        distance = deviation * rng.uniform(0.2, 1.5) * (1 if knock.startswith("up") else -1)
        watch = "continuously" if kind == "continuous" else "on_dates"
        contract["barrier"] = {"knock": knock, "level": 100 * np.exp(distance), "watch": watch}
        job["rate"] = {"times": [maturity / 4, maturity], "rates": rng.uniform(0, 0.05, 2)}
    if "volatilities" in job and rng.random() < 0.3:
        amount = deviation * rng.uniform(1, 10)
        job["cash_dividends"] = {"times": [maturity * rng.uniform(0.2, 0.9)], "amounts": [amount]}
    return job | {"contract": contract}


def estimates_in(result):
    """Each value with its error, with the price first."""
    pairs = [(result.price, result.errors[0]), (result.theta, result.theta_standard_error)]
    pairs += [
        (getattr(result, f"{name}s")[0], getattr(result, f"{name}_standard_errors")[0])
        for name in GREEKS
    ]
    errors = result.sensitivity_standard_errors
    return np.array(pairs + [(value, errors[name]) for name, value in result.sensitivities.items()])


def compare(rng, kind, **options):
    """The price's relative error, and how many errors the price and each Greek are off."""
    job = job_of(rng, kind)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        exact = wd.price(job, greeks=True, method="closed_form" if "heston" in job else "pde")
        got = estimates_in(wd.price(job, greeks=True, method="monte_carlo", **options))
    truth = estimates_in(exact)
    distances = abs(got[:, 0] - truth[:, 0]) / (got[:, 1] + truth[:, 1] + 1e-10)
    # A price of under a thousandth of the spot is mostly noise.
    return (got[0, 0] - truth[0, 0]) / max(truth[0, 0], 0.1), distances[0], distances[1:]


def sweep(kind, seed, jobs, **options):
    found = []
    for job in range(jobs):
        try:
            found.append(compare(np.random.default_rng([seed, job]), kind, **options))
        except wd.Error as error:
            print(f"  job {job} of {kind} was refused: {error}", file=sys.stderr)
    shares, prices, greeks = zip(*found, strict=True)
    return np.array(shares), np.array(prices), np.concatenate(greeks)


if __name__ == "__main__":
    for chosen in sys.argv[4:] or KINDS:
        shares, prices, greeks = sweep(chosen, *map(int, sys.argv[1:3]), device=sys.argv[3])
        print(
            f"{chosen}: {len(shares)} priced; mean error {shares.mean():.3%}, at most"
            f" {abs(shares).max():.2%}; within two errors are {np.mean(prices <= 2):.1%} of prices"
            f" and {np.mean(greeks <= 2):.1%} of Greeks; at worst {prices.max():.2g} and"
            f" {greeks.max():.2g} errors off"
        )
