"""What the tests of warpdice.torch and warpdice.jax draw, and what Generator gives for it."""

import numpy as np
import warpdice as wd

SEED, STREAM = 2**63 + 12345, 7
COV = [[2.0, 0.6, -0.3], [0.6, 1.0, 0.2], [-0.3, 0.2, 3.0]]

REALS = {
    "uniform": (-2.0, 5.0),
    "normal": (1.0, 3.0),
    "exponential": (2.0,),
    "gamma": (0.75, 2.0),
    "chisquare": (3.0,),
    "log_gamma": (0.25, 2.0),
    "beta": (2.0, 0.5),
    "cauchy": (1.0, 2.0),
    "laplace": (1.0, 2.0),
    "lognormal": (0.5, 1.5),
    "standard_t": (3.0,),
    "truncated_normal": (1.0, 2.0, -2.0, 6.0),
    "weibull": (0.5,),
    "gumbel": (1.0, 2.0),
    "logistic": (1.0, 2.0),
    "pareto": (3.0,),
    "power": (0.5,),
    "rayleigh": (2.0,),
    "triangular": (-1.0, 0.5, 3.0),
    "wald": (2.0, 3.0),
    "vonmises": (1.0, 2.0),
    "f": (5.0, 12.0),
    "noncentral_chisquare": (3.0, 5.0),
    "noncentral_f": (5.0, 12.0, 3.0),
}
COUNTS = {
    "poisson": (50.5,),
    "binomial": (100, 0.25),
    "geometric": (0.125,),
    "negative_binomial": (2.5, 0.125),
    "bernoulli": (0.25,),
    "logseries": (0.875,),
    "zipf": (3.0,),
    "hypergeometric": (30, 20, 12),
    "integers": (-5, 1000),
}
ROWS = {
    "dirichlet": ([0.5, 1.0, 4.0],),
    "multivariate_normal": ([1.0, -2.0, 0.5], COV),
    "multinomial": (20, [0.1, 0.3, 0.0]),
    "multivariate_hypergeometric": ([3, 14, 5], 12),
}
ALL = REALS | COUNTS | ROWS


def expected(name, *parameters, seed=SEED, stream=STREAM, **keywords):
    return np.asarray(getattr(wd.Generator(seed, stream=stream), name)(*parameters, **keywords))


def is_real(name):
    return name in REALS or name in ("dirichlet", "multivariate_normal")


def philox(counter, key):
    for _ in range(10):
        p, q = counter[0] * 0xD2511F53, counter[2] * 0xCD9E8D57
        counter = [
            q >> 32 ^ counter[1] ^ key[0],
            q % 2**32,
            p >> 32 ^ counter[3] ^ key[1],
            p % 2**32,
        ]
        key = [(key[0] + 0x9E3779B9) % 2**32, (key[1] + 0xBB67AE85) % 2**32]
    return counter


def derived_key(seed, stream, number, *, is_split):
    """As docs/reference/bits.md defines it."""

    def halves(word):
        return [word % 2**32, word % 2**64 >> 32]

    hashed = philox([200 | 64 << 16, 0, 0, 0x77640001], halves(seed))
    words = philox(halves(number) + halves(stream), hashed[2:] if is_split else hashed[:2])
    return [words[0] | words[1] << 32, words[2] | words[3] << 32]
