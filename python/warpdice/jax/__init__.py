"""Random numbers in JAX, with the same values on every device and in every sharding.

Each random function takes a key, and then the arguments of `warpdice.Generator`'s method of that
name. There are also differentiable solvers for banded systems. docs/frameworks.md is the guide.
"""

from warpdice.generated import for_jax as _generated
from warpdice.generated.for_jax import *  # noqa: F403

from ._functions import dropout, fold_in, key, permutation, split, stochastic_round
from ._solvers import solve_pentadiagonal, solve_tridiagonal

__all__ = ["dropout", "fold_in", "key", "permutation", "split", "stochastic_round"]
__all__ += ["solve_pentadiagonal", "solve_tridiagonal"]
__all__ += _generated.__all__
