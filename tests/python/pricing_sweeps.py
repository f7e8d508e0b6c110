"""Seeded random jobs with known values. The tests run a few, and the manual's figures many:

PYTHONPATH=build/python python tests/python/pricing_sweeps.py SEED JOBS [SWEEP...]
"""

import sys
import time
import warnings

import numpy as np
import pricing_references as known
import warpdice as wd

KINDS = ("european", "asian", "geometric", "basket", "rainbow", "barrier")


def log_uniform(rng, low, high):
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def pde_job(rng, has_nu):
    """A job whose first strike is the spot, and its true prices."""
    spot, maturity = log_uniform(rng, 0.01, 40_000), log_uniform(rng, 1 / 365, 30)
    volatility = log_uniform(rng, 0.05, 2)
    if rng.random() < 0.15:
        volatility, maturity = rng.choice([0.05, 2]), rng.choice([1 / 365, 30])
    beta = rng.choice([0, 0.5, 1, 2, rng.uniform(0, 0.95), rng.uniform(1.05, 2)])
    deviation = volatility * np.sqrt(maturity)
    spread = np.sqrt(rng.choice([5, rng.uniform(0, 5), log_uniform(rng, 1e-3, 5)])) * has_nu
    ratios = np.exp(deviation * np.r_[0, -4, 4, rng.uniform(-4, 4, 4)])
    side = rng.choice([1, -1])
    job = {
        "spot": spot,
        "maturity": maturity,
        "alpha": volatility * spot ** (1 - beta),
        "nu": spread / np.sqrt(maturity),
        "beta": beta,
        "right": "call" if side > 0 else "put",
        "strikes": spot * ratios,
    }
    time_values = [
        known.sabr_time_value(ratio, deviation, spread, beta)
        if has_nu
        else known.cev_time_value(ratio, deviation**2, beta)
        for ratio in ratios
    ]
    return job, spot * (np.maximum(side * (1 - ratios), 0) + time_values)


def path_job(rng, kind, deviation, reach):
    """A job, and its price as a function of its first spot and that asset's total volatility.

    Strikes and barriers are up to `reach` standard deviations from the spot.
    """
    maturity = max(log_uniform(rng, 1 / 365, 10), (deviation / 2) ** 2)
    spot, side = log_uniform(rng, 0.1, 10_000), rng.choice([1, -1])
    strike = spot * np.exp(deviation * rng.uniform(-reach, reach))
    count = 1 if kind in ("european", "basket", "rainbow") else int(rng.choice([2, 5, 12]))
    contract = {"type": "european", "right": "call" if side > 0 else "put", "strike": strike}
    assets = {"basket": 2, "rainbow": rng.integers(2, 5)}.get(kind, 1)
    spots = [spot, *spot * np.exp(min(deviation, 1) * rng.uniform(-0.5, 0.5, assets - 1))]
    deviations = [deviation, *deviation * rng.uniform(0.4, 1, assets - 1)]
    correlation = rng.uniform(-0.5 if kind == "basket" else 0, 0.9)
    is_best = rng.random() < 0.5
    knock = rng.choice(["down_and_out", "down_and_in", "up_and_out", "up_and_in"])
    distance = deviation * log_uniform(rng, 0.02, reach)
    level = spot * np.exp(-distance if knock.startswith("down") else distance)
    changes, value = {
        "european": ({}, lambda s, d: known.black(side, s, strike, d)),
        "asian": (
            {"type": "asian"},
            lambda s, d: known.arithmetic_asian(side, s, strike, d, count),
        ),
        "geometric": (
            {"average": "geometric"},
            lambda s, d: known.geometric_asian(side, s, strike, d, count),
        ),
        "basket": (
            {"type": "basket"},
            # The integral is smoother over the less volatile asset.
            lambda s, d: known.basket_of_two(
                side, [spots[1] / 2, s / 2], strike, [deviations[1], d], correlation
            ),
        ),
        "rainbow": (
            {"type": "best_of" if is_best else "worst_of"},
            lambda s, d: known.rainbow(
                side, is_best, [s, *spots[1:]], strike, [d, *deviations[1:]], correlation
            ),
        ),
        "barrier": (
            {"barrier": {"knock": str(knock), "level": level}},
            lambda s, d: known.barrier(side, s, strike, d, count, knock, level),
        ),
    }[kind]
    job = {
        "spots": spots,
        "volatilities": np.array(deviations) / np.sqrt(maturity),
        "correlations": correlation,
        "dates": {"maturity": maturity, "count": count},
        "contract": contract | changes,
        "method": "monte_carlo",
        "seed": int(rng.integers(2**63)),
    }
    return job, value


def slope(function, x, step):
    near, far = (function(x + h) - function(x - h) for h in (step, 2 * step))
    return (8 * near - far) / (12 * step)


def pde_errors(rng, has_nu, **options):
    """The worst error over the at-the-money price, and over its estimate. And the time taken."""
    job, truth = pde_job(rng, has_nu)
    start = time.perf_counter()
    result = wd.price(job, **options)
    seconds = time.perf_counter() - start
    # The references lose digits to a large intrinsic value.
    errors = np.maximum(abs(result.prices - truth) - 1e-14 * truth, 0)
    return errors.max() / truth[0], (errors / getattr(result, "errors", np.nan)).max(), seconds


def standard_errors_off(value, error, truth, scale):
    """`scale` allows for the rounding of a reference."""
    return abs(value - truth) / (error + 1e-9 * abs(truth) + 1e-14 * scale + 1e-100)


def price_error(rng, kind, low, high, reach, **options):
    deviation = log_uniform(rng, low, high)
    job, value = path_job(rng, kind, deviation, reach)
    result = wd.price(job, **options)
    truth = value(job["spots"][0], deviation)
    return standard_errors_off(result.price, result.standard_errors[0], truth, 0)


def greek_errors(rng, kind, **options):
    """Of delta and vega in standard errors, and then delta's error and vega's relative error."""
    deviation = log_uniform(rng, 1e-4, 2)
    job, value = path_job(rng, kind, deviation, 2.5)
    spot, root = job["spots"][0], np.sqrt(job["dates"]["maturity"])
    result = wd.price(job, greeks="first_order", **options)
    delta = slope(lambda s: value(s, deviation), spot, 3e-3 * spot * min(deviation, 1))
    vega = root * slope(lambda d: value(spot, d), deviation, 3e-3 * deviation)
    return (
        standard_errors_off(result.deltas[0], result.delta_standard_errors[0], delta, 1e4),
        standard_errors_off(result.vegas[0], result.vega_standard_errors[0], vega, 1e4 * spot),
        abs(result.deltas[0] - delta),
        abs(result.vegas[0] - vega) / (abs(vega) + 1e-10 * spot),
    )


def outcomes(sweep, seed, jobs, *arguments, **options):
    """What each job gave, and how many were refused."""
    found = []
    for job in range(jobs):
        try:
            found.append(sweep(np.random.default_rng([seed, job]), *arguments, **options))
        except (ValueError, wd.Error) as error:
            print(f"  job {job} of {arguments} was refused: {error}", file=sys.stderr)
    return np.array(found), jobs - len(found)


def coverage(errors):
    return f"{np.mean(errors <= 1.96):.1%} covered, at worst {errors.max():.3g} errors off"


def report_pde(seed, jobs):
    for has_nu, allowed in ((False, 5e-4), (True, 2e-3)):
        found, refused = outcomes(pde_errors, seed, jobs, has_nu, threads=1)
        errors, ratios, seconds = found.T
        print(
            f"PDE, nu {'>' if has_nu else '='} 0: {refused} refused, {np.sum(~(errors <= allowed))}"
            f" wrong; at worst {errors.max():.2g} of the at-the-money price and {ratios.max():.2g}"
            f" of the estimate; median {np.median(seconds):.2g} s, at most {seconds.max():.2g} s"
        )


def report_prices(seed, jobs):
    ranges = {"ordinary": (0.01, 1, 2), "volatile": (1, 4, 1.5), "far": (0.01, 4, 6)}
    for name, limits in ranges.items():
        for kind in KINDS:
            errors, refused = outcomes(price_error, seed, jobs, kind, *limits)
            print(f"{name} {kind}: {refused} refused, {coverage(errors)}")


def report_defaults(seed, jobs):
    for kind in KINDS:
        errors, refused = outcomes(price_error, seed, jobs, kind, 0.01, 4, 6, method="auto")
        print(f"default method, {kind}: {refused} refused, {coverage(errors)}")


def report_greeks(seed, jobs):
    for kind in KINDS:
        found, refused = outcomes(greek_errors, seed, jobs, kind)
        wrong = np.sum((found[:, :2] > 4) & (found[:, 2:] > [1e-3, 2e-3]))
        print(
            f"Greeks, {kind}: {refused} refused, {wrong} wrong; delta {coverage(found[:, 0])},"
            f" median error {np.median(found[:, 2]):.1e}; vega {coverage(found[:, 1])},"
            f" median relative error {np.median(found[:, 3]):.1e}"
        )


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    reports = {
        "pde": report_pde,
        "prices": report_prices,
        "defaults": report_defaults,
        "greeks": report_greeks,
    }
    for chosen in sys.argv[3:] or reports:
        reports[chosen](int(sys.argv[1]), int(sys.argv[2]))
