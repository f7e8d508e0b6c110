#!/usr/bin/env python3
"""Print the polynomial coefficients of include/warpdice/kernel/portable/f32.inc and f64.inc.

Each is a weighted minimax fit by Remez's exchange. Needs mpmath.
"""

from collections.abc import Callable
from dataclasses import dataclass

from mpmath import mp, mpf

mp.prec = 250
GRID_POINTS = 1200
EXCHANGES = 8


@dataclass(frozen=True)
class Fit:
    """A function to approximate; `weight` turns its error into the result's relative error."""

    name: str
    target: Callable[[mpf], mpf]
    weight: Callable[[mpf], mpf]
    low: mpf
    high: mpf
    terms: dict[str, int]


def alternating_peaks(errors: list[mpf], count: int) -> list[int]:
    """Return the places of the largest error in each of `count` runs of one sign."""
    peaks = [0]
    for place, error in enumerate(errors):
        if error * errors[peaks[-1]] < 0:
            peaks.append(place)
        elif abs(error) > abs(errors[peaks[-1]]):
            peaks[-1] = place
    while len(peaks) > count:
        peaks.pop(0 if abs(errors[peaks[0]]) < abs(errors[peaks[-1]]) else -1)
    return peaks


def remez(fit: Fit, terms: int) -> tuple[list[mpf], mpf]:
    """Return the coefficients, lowest power first, and the largest weighted error."""
    middle, radius = (fit.low + fit.high) / 2, (fit.high - fit.low) / 2
    grid = [middle - radius * mp.cospi((k + mpf(0.5)) / GRID_POINTS) for k in range(GRID_POINTS)]
    targets, weights = [fit.target(x) for x in grid], [fit.weight(x) for x in grid]
    nodes = [k * (GRID_POINTS - 1) // terms for k in range(terms + 1)]
    for _ in range(EXCHANGES):
        rows = [
            [grid[node] ** power for power in range(terms)] + [(-1) ** k / weights[node]]
            for k, node in enumerate(nodes)
        ]
        coefficients = list(mp.lu_solve(rows, [targets[node] for node in nodes]))[:terms]
        errors = [
            (mp.polyval(coefficients[::-1], x) - target) * weight
            for x, target, weight in zip(grid, targets, weights, strict=True)
        ]
        nodes = alternating_peaks(errors, terms + 1)
    return coefficients, max(abs(error) for error in errors)


def literal(value: mpf, precision: str) -> str:
    """Return the nearest number of that precision as a C hexadecimal literal."""
    with mp.workprec(24 if precision == "f32" else 53):
        mantissa, exponent = float(+value).hex().split("p")
    return f"{mantissa.rstrip('0')}p{exponent}{'f' if precision == 'f32' else ''}"


def normal_quantile_at(w: mpf) -> mpf:
    """Return the positive normal quantile whose tail probability p has -ln(4 p (1 - p)) = w."""
    log_twice_p = -w - mp.log1p(mp.sqrt(-mp.expm1(-w)))
    return mp.sqrt(2) * mp.findroot(lambda x: mp.log(mp.erfc(x)) - log_twice_p, mp.sqrt(w))


def quantile_centre(shifted: mpf) -> mpf:
    """Return the quantile over 2 p - 1, for w = shifted + 3."""
    return normal_quantile_at(shifted + 3) / mp.sqrt(-mp.expm1(-shifted - 3))


def quantile_tail(middle: float) -> Callable[[mpf], mpf]:
    """Return the quantile over sqrt(w), as a function of ln(w) - middle."""
    return lambda shifted: (
        normal_quantile_at(mp.exp(shifted + middle)) / mp.exp((shifted + middle) / 2)
    )


FITS = [
    Fit(
        name="log_tail",
        target=lambda f: (mp.log1p(f) - f + f**2 / 2 - f**3 / 3) / f**4,
        # The floor keeps the tail itself accurate near 0, where gamma's test uses it alone.
        weight=lambda f: max(abs(f**4 / mp.log1p(f)), mpf("0.002")),
        low=mp.sqrt(0.5) - 1,
        high=mp.sqrt(2) - 1,
        terms={"f32": 7, "f64": 18},
    ),
    Fit(
        name="radius_tail",
        target=lambda f: (2 * f - 2 * mp.log1p(f)) / f**2,
        # Halved, as the square root halves it.
        weight=lambda f: max(abs(f**2 / mp.log1p(f)) / 4, mpf("0.002")),
        low=mp.sqrt(0.5) - 1,
        high=mp.sqrt(2) - 1,
        terms={"f32": 7, "f64": 19},
    ),
    Fit(
        name="exp_tail",
        target=lambda r: (mp.expm1(r) - r) / r**2,
        weight=lambda r: max(r**2 / mp.exp(r), mpf("0.002")),
        low=-mp.log(2) / 2,
        high=mp.log(2) / 2,
        terms={"f32": 5, "f64": 10},
    ),
    Fit(
        name="sine_excess",
        target=lambda square: mp.sinpi(mp.sqrt(square) / 2) / mp.sqrt(square) - 1,
        weight=lambda square: mp.sqrt(square) / mp.sinpi(mp.sqrt(square) / 2),
        low=mpf(0),
        high=mpf(1),
        terms={"f32": 5, "f64": 9},
    ),
    Fit(
        name="quantile_centre",
        target=quantile_centre,
        weight=lambda shifted: 1 / quantile_centre(shifted),
        low=mpf(-3),
        high=mpf(3),
        terms={"f32": 10, "f64": 23},
    ),
    Fit(
        name="quantile_near_tail",
        target=quantile_tail(2.5),
        weight=lambda _: mpf(0.8),
        low=mp.log(6) - 2.5,
        high=mp.log(24) - 2.5,
        terms={"f32": 7, "f64": 21},
    ),
    Fit(
        name="quantile_far_tail",
        target=quantile_tail(5),
        weight=lambda _: mpf(0.75),
        low=mp.log(24) - 5,
        high=mp.log(708) - 5,
        terms={"f32": 8, "f64": 21},
    ),
]


def main() -> None:
    """Print each fit, highest power first, as Horner's rule takes it."""
    for fit in FITS:
        for precision, terms in fit.terms.items():
            coefficients, error = remez(fit, terms)
            print(f"{fit.name} {precision}, relative error {mp.nstr(error, 2)}")
            for coefficient in reversed(coefficients):
                print(f"  {literal(coefficient, precision)}")


if __name__ == "__main__":
    main()
