"""The derivative of a value that keeps its quantile, -(dF / dparameter) / (dF / dx), by mpmath."""

import mpmath as mp


def gamma(x, shape, scale=1):
    t = x / scale
    log_front = shape * mp.log(t) - t - mp.loggamma(shape + 1)
    return mp.exp(log_front) * mp.hyp1f1(1, shape + 1, t, maxterms=10**6)


def beta(x, a, b, y=None):
    y = 1 - x if y is None else y
    if x > y:
        return 1 - beta(y, b, a, x)
    log_front = (
        a * mp.log(x) + b * mp.log(y) + mp.loggamma(a + b) - mp.loggamma(a + 1) - mp.loggamma(b)
    )
    return mp.exp(log_front) * mp.mp.hypsum(
        2, 1, "RRR", [a + b, mp.mpf(1), a + 1], x, maxterms=10**7
    )


def poisson_mixture(rate, term):
    reach = int(14 * mp.sqrt(rate) + 30)
    return mp.fsum(
        mp.exp(j * mp.log(rate) - rate - mp.loggamma(j + 1)) * term(j)
        for j in range(max(int(rate) - reach, 0), int(rate) + reach)
    )


def f(x, dfnum, dfden, count=0):
    total = dfnum * x + dfden
    return beta(dfnum * x / total, dfnum / 2 + count, dfden / 2, dfden / total)


def truncated_normal(x, loc, scale, low, high):
    sign = -1 if low > loc else 1
    below, middle, above = (mp.ncdf(sign * (point - loc) / scale) for point in (low, x, high))
    return (middle - below) / (above - below)


def wald(x, mean, scale):
    root = mp.sqrt(scale / x)
    return mp.ncdf(root * (x / mean - 1)) + mp.exp(2 * scale / mean) * mp.ncdf(
        -root * (x / mean + 1)
    )


def vonmises(x, mu, kappa):
    angle = x - mu - 2 * mp.pi * mp.nint((x - mu) / (2 * mp.pi))
    # The ratios of Bessel functions in its Fourier series come from their continued fraction.
    ratio = total = mp.mpf(0)
    for k in range(int(13 * mp.sqrt(kappa)) + 60, 0, -1):
        ratio = 1 / (2 * k / kappa + ratio)
        total = ratio * (mp.sin(k * angle) / k + total)
    return angle / 2 + total


def triangular(x, left, mode, right):
    if x < mode:
        return (x - left) ** 2 / ((right - left) * (mode - left))
    return 1 - (right - x) ** 2 / ((right - left) * (right - mode))


# Each is the distribution function, or a function of that alone.
QUANTILES = {
    "uniform": lambda x, low, high: (x - low) / (high - low),
    **dict.fromkeys(
        ["normal", "cauchy", "laplace", "gumbel", "logistic"],
        lambda x, loc, scale: (x - loc) / scale,
    ),
    **dict.fromkeys(["exponential", "rayleigh"], lambda x, scale: x / scale),
    "lognormal": lambda x, mean, sigma: (mp.log(x) - mean) / sigma,
    "weibull": lambda x, a, scale: a * mp.log(x / scale),
    "pareto": lambda x, a: a * mp.log1p(x),
    "power": lambda x, a: a * mp.log(x),
    "gamma": gamma,
    "chisquare": lambda x, df: gamma(x, df / 2, 2),
    "log_gamma": lambda x, shape, scale: gamma(mp.exp(x), shape, scale),
    "beta": beta,
    "standard_t": lambda x, df: f(x * x, mp.mpf(1), df),
    "f": f,
    "noncentral_chisquare": lambda x, df, nonc: poisson_mixture(
        nonc / 2, lambda j: gamma(x, df / 2 + j, 2)
    ),
    "noncentral_f": lambda x, dfnum, dfden, nonc: poisson_mixture(
        nonc / 2, lambda j: f(x, dfnum, dfden, j)
    ),
    "truncated_normal": truncated_normal,
    "wald": wald,
    "vonmises": vonmises,
    "triangular": triangular,
}


@mp.workdps(60)
def derivatives(name, x, parameters):
    """By each parameter, as floats."""
    point = [mp.mpf(value) for value in (x, *parameters)]
    centre = QUANTILES[name](*point)

    def slope(place):
        if mp.isinf(point[place]):
            return 0
        step = (abs(point[place]) or 1) * mp.mpf(10) ** -25
        step = (
            min(step, (1 - point[0]) * mp.mpf(10) ** -25) if name == "beta" and place == 0 else step
        )
        return (
            QUANTILES[name](*point[:place], point[place] + step, *point[place + 1 :]) - centre
        ) / step

    density = slope(0)
    return [float(-slope(place) / density) for place in range(1, len(point))]
