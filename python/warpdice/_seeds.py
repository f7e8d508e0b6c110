"""From all that NumPy takes as a seed to the seed and the stream of Philox."""

from typing import Any

import numpy as np
from numpy.random.bit_generator import ISeedSequence

from . import _core
from ._arguments import MAX_U64, ArgumentTypeError, integer, shown
from ._types import Seed

# "wdsq": it sets the sequence of a stream apart from that of any list that a user would write.
STREAM_TAG = 0x77647371


def key_of(seed: Seed, stream: int = 0) -> tuple[int, int, ISeedSequence | None]:
    """The seed and the stream, and the SeedSequence if they come from one.

    An integer of 64 bits is the seed itself. Anything else is hashed into both, and `stream` is
    added to that stream.
    """
    stream = integer(stream, "stream")
    if seed is None:
        return _core.random_seed(), stream, None
    if isinstance(seed, int | np.integer) and seed <= MAX_U64:
        return integer(seed, "seed"), stream, None
    sequence = _sequence_of(seed)
    if (number := _plain_entropy(sequence)) is not None:
        first, second = number, 0
    else:
        first, second = sequence.generate_state(2, np.uint64).tolist()
    return first, (second + stream) & MAX_U64, sequence if stream == 0 else None


def sequence_for(seed: int, stream: int) -> np.random.SeedSequence:
    """What other libraries spawn from, for a generator that was not made from a SeedSequence."""
    halves = [half for word in (seed, stream) for half in (word & 0xFFFFFFFF, word >> 32)]
    return np.random.SeedSequence(seed if stream == 0 else [*halves, STREAM_TAG])


def _sequence_of(seed: Any) -> ISeedSequence:
    if isinstance(seed, ISeedSequence):
        return seed
    if isinstance(seed, np.random.BitGenerator):
        seed = np.random.Generator(seed)
    if isinstance(seed, np.random.Generator | np.random.RandomState):
        seed = np.frombuffer(seed.bytes(16), "<u4").tolist()
    try:
        return np.random.SeedSequence(seed)
    except TypeError:
        raise ArgumentTypeError(
            f"seed must be an integer, a list of integers or a SeedSequence, got {shown(seed)}"
        ) from None
    except ValueError:
        raise ValueError(f"seed must hold integers from 0 up, got {shown(seed)}") from None


def _plain_entropy(sequence: ISeedSequence) -> int | None:
    """As in NumPy, SeedSequence(n) gives what n does."""
    if not isinstance(sequence, np.random.SeedSequence) or sequence.spawn_key:
        return None
    entropy = sequence.entropy
    is_plain = isinstance(entropy, int | np.integer) and entropy <= MAX_U64
    return int(entropy) if is_plain else None  # type: ignore[arg-type]
