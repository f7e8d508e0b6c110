"""Prices from outside the library, without interest: closed forms, and quadrature with SciPy."""

from itertools import pairwise

import numpy as np
from scipy import stats
from scipy.special import ndtr


def black(side, forward, strike, deviation):
    """`side` is 1 for a call and -1 for a put."""
    d = np.log(forward / strike) / deviation + deviation / 2
    return side * (forward * ndtr(side * d) - strike * ndtr(side * (d - deviation)))


def normal_density(x):
    return np.exp(-x * x / 2) / np.sqrt(2 * np.pi)


NODES, WEIGHTS = np.polynomial.legendre.leggauss(12)


def panels(low, high, count):
    """The nodes and weights of a composite Gauss-Legendre rule."""
    width = (high - low) / count
    nodes = low + width * (np.arange(count)[:, None] + (NODES + 1) / 2)
    return nodes.ravel(), np.tile(WEIGHTS * width / 2, count)


def cev_time_value(strike, variance, beta):
    """For a spot of 1 that is absorbed at 0 (Schroder 1989). Calls follow from parity."""
    if beta > 1:
        return strike * cev_time_value(1 / strike, variance, 2 - beta)
    if beta == 1:
        return black(1 if strike >= 1 else -1, 1, strike, np.sqrt(variance))
    degrees = 1 / (1 - beta)
    of_spot = degrees**2 / variance
    # SciPy fails far out in the tail, where the value is 0 anyway.
    of_strike = np.minimum(
        of_spot * strike ** (2 * (1 - beta)), (np.sqrt(of_spot) + np.sqrt(degrees) + 30) ** 2
    )
    share, cash = (of_strike, degrees + 2, of_spot), (of_spot, degrees, of_strike)
    if strike >= 1:
        return stats.ncx2.sf(*share) - strike * stats.ncx2.cdf(*cash)
    return strike * stats.ncx2.sf(*cash) - stats.ncx2.cdf(*share)


def variance_ratios(spread, seed, paths=1 << 13, steps=128):
    """The accumulated variance over alpha^2 maturity, on Sobol paths of the volatility."""
    normals = stats.norm.ppf(stats.qmc.Sobol(steps, seed=seed).random(paths) + 2.0**-31)
    motion = np.zeros((paths, steps + 1))
    motion[:, -1] = normals[:, 0]
    gap = steps
    while gap > 1:
        middles = (motion[:, :-1:gap] + motion[:, gap::gap]) / 2
        count = middles.shape[1]
        noise = np.sqrt(gap / steps / 4) * normals[:, count : 2 * count]
        motion[:, gap // 2 :: gap] = middles + noise
        gap //= 2
    rates = np.exp(2 * spread * motion - spread**2 * np.linspace(0, 1, steps + 1))
    return (rates[:, 1:] + rates[:, :-1]).mean(axis=1) / 2


def sabr_time_value(strike, deviation, spread, beta):
    """The exact value under uncorrelated SABR (Antonov and Spector 2012), for a spot of 1."""
    if beta > 1:
        return strike * sabr_time_value(1 / strike, deviation, spread, 2 - beta)
    power = max(1 - beta, 1e-12)
    t, order = spread**2, 1 / (2 * power)
    moved = np.expm1(power * np.log(strike))
    low, high = (spread / deviation * q / power for q in (abs(moved), 2 + moved))
    squares = (2 * spread / deviation / power) ** 2 * strike**power
    near = np.arcsinh(low)
    gap = np.arcsinh(squares / (high * np.hypot(1, low) + low * np.hypot(1, high)))
    reach = t + 9 * spread

    def kernel(s):
        root, weights = panels(0, np.sqrt(reach), 4)
        u = s[:, None] + root**2
        rise = 2 * np.sinh(s[:, None] + root**2 / 2) * np.sinh(root**2 / 2)
        integral = (u * np.exp(-u * u / (2 * t)) * np.sqrt(rise) * 2 * root) @ weights
        return 2 * np.exp(-t / 8) / (t * np.sqrt(np.pi * t)) * integral / np.sinh(s)

    def root_between(start, length):
        return np.sqrt(np.sinh(length)) * np.sqrt(np.sinh(2 * start + length))

    if beta == 1:
        # This limit oscillates ever faster on the real axis, and decays above it.
        root, weights = panels(0, np.sqrt(reach), 80)
        lift = np.tanh(root**2 / 2)
        done, speed = root**2 + 1j * lift, 2 * root * (1 + 0.5j * (1 - lift**2))
        wave = np.exp(0.5j * deviation / spread * root_between(near, done))
        # A constant adds nothing to the imaginary part, and this one removes the pole at 0.
        wave -= near < 1
        return 2 / np.pi * np.sqrt(strike) * ((wave * kernel(near + done) * speed) @ weights).imag

    # Both substitutions remove square roots at the ends.
    length = min(gap, reach)
    angle, weights = panels(0, np.pi / 2, 80)
    done = length * np.sin(angle) ** 2
    phase = 2 * np.arctan2(root_between(near, done), root_between(near + done, gap - done))
    total = (np.sin(order * phase) * kernel(near + done) * length * np.sin(2 * angle)) @ weights
    logs, weights = panels(np.log(min(gap, reach)) - 25, np.log(reach), 80)
    done = np.exp(logs)
    ratio = squares / (root_between(near, gap + done) + root_between(near + gap, done)) ** 2
    total += np.sin(order * np.pi) * (ratio**order * kernel(near + gap + done) * done) @ weights
    return 2 / np.pi * np.sqrt(strike) * total


def geometric_asian(side, spot, strike, deviation, count):
    times = np.arange(1, count + 1) / count
    variance = deviation**2 * np.minimum.outer(times, times).mean()
    forward = spot * np.exp((variance - deviation**2 * times.mean()) / 2)
    return black(side, forward, strike, np.sqrt(variance))


def arithmetic_asian(side, spot, strike, deviation, count):
    """By the recursion B = return * (1 + B) of Carverhill and Clewlow (1990), on a grid of ln B."""
    step = deviation / np.sqrt(count)
    offsets = np.arange(-12 * deviation - step**2, 12 * deviation + deviation**2, step / 2)
    sums, masses = np.zeros(1), np.ones(1)
    for terms in range(1, count):
        logs = np.log(terms) + offsets
        moves = (logs[:, None] - np.log1p(sums)) / step + step / 2
        sums, masses = np.exp(logs), normal_density(moves) @ masses / 2
    return black(side, spot * (1 + sums) / count, strike, step) @ masses


def barrier(side, spot, strike, deviation, count, knock, level):
    """Carries the density of the logarithm from date to date, apart for touched paths."""
    step = deviation / np.sqrt(count)
    edge, log_strike = np.log(level / spot), np.log(strike / spot)
    reach = max(abs(edge), abs(log_strike)) + 8 * deviation + deviation**2
    cuts = sorted([-reach, edge, log_strike, reach])
    rules = [panels(a, b, int((b - a) / (3 * step)) + 1) for a, b in pairwise(cuts)]
    logs, weights = map(np.concatenate, zip(*rules, strict=True))
    is_past = logs <= edge if knock.startswith("down") else logs >= edge

    def moves(start):
        return normal_density((logs[:, None] - start) / step + step / 2) * weights[:, None] / step

    first, later = moves(np.zeros(1))[:, 0], moves(logs)
    untouched, touched = first * ~is_past, first * is_past
    for _ in range(count - 1):
        moved = later @ untouched
        untouched, touched = moved * ~is_past, later @ touched + moved * is_past
    paid = np.maximum(side * (spot * np.exp(logs) - strike), 0)
    return paid @ (touched if knock.endswith("in") else untouched)


def basket_of_two(side, values, strike, deviations, correlation):
    """`values` are weight * spot, the second positive. Given the first asset, it is Black's."""

    def given(z):
        first = values[0] * np.exp(deviations[0] * z - deviations[0] ** 2 / 2)
        loading = correlation * deviations[1]
        forward = values[1] * np.exp(loading * z - loading**2 / 2)
        rest = deviations[1] * np.sqrt(1 - correlation**2)
        return black(side, forward, np.maximum(strike - first, 1e-200), rest) + (
            side > 0
        ) * np.maximum(first - strike, 0)

    z, weights = panels(-16, 20, 2000)
    return (given(z) * normal_density(z)) @ weights


def rainbow(side, is_best, spots, strike, deviations, correlation):
    """Assets with one correlation are independent, given their common factor."""
    factor, masses = panels(-14, 18, 40)
    deviations = np.array(deviations)[:, None, None]
    offsets, weights = panels(0, 14 * deviations.max() + deviations.max() ** 2, 80)
    levels = strike * np.exp(side * offsets)
    z = np.log(levels / np.array(spots)[:, None, None]) / deviations + deviations / 2
    z = (z - np.sqrt(correlation) * factor[:, None]) / np.sqrt(1 - correlation)
    if is_best == (side > 0):
        beyond = -np.expm1(stats.norm.logcdf(side * z).sum(axis=0))
    else:
        beyond = ndtr(-side * z).prod(axis=0)
    return (masses * normal_density(factor)) @ beyond @ (levels * weights)
