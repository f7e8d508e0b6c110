"""Random numbers and simulation kernels for GPUs and CPUs, with the same bits on every device."""

import os as _os

from . import _core
from ._bit_generator import Philox
from ._black import black_price, implied_volatility
from ._books import BookPrices, price_book
from ._calibration import Arbitrage, Calibration, calibrate
from ._census import Census, CountedObject, RuleCensus, census, scan_rules
from ._context import devices
from ._core import DeviceError, Error
from ._device_array import DeviceArray, empty_cache
from ._factors import Factors
from ._generator import Generator, default_rng
from ._headers import get_include
from ._lazy import LazyArray
from ._life import Fate, Life, Spaceship, Summary
from ._models import array_program
from ._paths import simulate
from ._planning import Packing, Plan, pack, plan
from ._pricing import Prices, price
from ._shuffle import Shuffle
from ._sobol import sobol
from ._strings import strings
from ._tridiagonal import Status, solve_pentadiagonal, solve_tridiagonal

__version__ = _core.version
__all__ = [
    "Arbitrage",
    "BookPrices",
    "Calibration",
    "Census",
    "CountedObject",
    "DeviceArray",
    "DeviceError",
    "Error",
    "Factors",
    "Fate",
    "Generator",
    "LazyArray",
    "Life",
    "Packing",
    "Philox",
    "Plan",
    "Prices",
    "RuleCensus",
    "Shuffle",
    "Spaceship",
    "Status",
    "Summary",
    "array_program",
    "black_price",
    "calibrate",
    "census",
    "default_rng",
    "devices",
    "empty_cache",
    "get_include",
    "implied_volatility",
    "pack",
    "plan",
    "price",
    "price_book",
    "scan_rules",
    "simulate",
    "sobol",
    "solve_pentadiagonal",
    "solve_tridiagonal",
    "strings",
]

# Pickles then hold the public names, which stay where they are.
for _name in __all__:
    globals()[_name].__module__ = __name__

_os.register_at_fork(before=_core.before_fork, after_in_child=_core.after_fork_in_child)
