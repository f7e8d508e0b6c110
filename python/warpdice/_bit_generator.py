"""The bit generator through which NumPy's own samplers read a generator's words."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from . import _core
from ._arguments import integer, shown, text
from ._seeds import key_of, sequence_for
from ._types import Seed

NAME = "warpdice.Philox"


class Philox(np.random.BitGenerator):
    """Philox4x32-10 as a NumPy bit generator.

    Its words are those of `Generator.bits`, and each counts as one draw. A `Generator` and its
    `bit_generator` share one position. NumPy's own `Philox` is the 4x64 variant, and differs.

    Parameters
    ----------
    seed : int, list of ints or SeedSequence, optional
        As for `Generator`.
    stream, offset : int, optional
        As for `Generator`.

    Examples
    --------
    >>> import numpy as np
    >>> np.random.RandomState(warpdice.Philox(1)).rand(3).shape
    (3,)
    """

    def __init__(self, seed: Seed = None, *, stream: int = 0, offset: int = 0) -> None:
        key, stream, sequence = key_of(seed, stream)
        super().__init__(sequence or sequence_for(key, stream))  # type: ignore[arg-type]
        # NumPy's generators keep its address, so it is never replaced.
        self._position = _core.Generator(key, stream, integer(offset, "offset"))
        _core.serve_capsule(self._position, self.capsule)

    @property
    def state(self) -> Mapping[str, Any]:
        """A dict whose "state" is the line that `Generator.save` gives."""
        return {"bit_generator": NAME, "state": self._position.save()}

    @state.setter
    def state(self, value: Mapping[str, Any]) -> None:
        if not isinstance(value, Mapping) or value.get("bit_generator") != NAME:
            raise ValueError(f"state must be that of a {NAME}, got {shown(value)}")
        with self.lock:
            self._position.restore(text(value.get("state"), "state"))

    def __reduce__(self) -> Any:
        return type(self), (0,), {**self.state, "seed_seq": sequence_of(self)}

    def __setstate__(self, state: Any) -> None:
        self.state = state
        _set_sequence(self, state["seed_seq"])


def position_of(bits: Philox) -> _core.Generator:
    return bits._position  # noqa: SLF001 (the way in for the rest of the package)


def sequence_of(bits: Philox) -> Any:
    # NumPy 1.24 has only this name for it, and SciPy uses it too.
    return bits._seed_seq  # type: ignore[attr-defined]  # noqa: SLF001


def restored(line: str, sequence: Any = None) -> Philox:
    """From what `save` gave."""
    position = _core.Generator(0, 0, 0)
    position.restore(text(line, "state"))
    bits = Philox(position.seed, stream=position.stream, offset=position.offset)
    if sequence is not None:
        _set_sequence(bits, sequence)
    return bits


def _set_sequence(bits: Philox, sequence: Any) -> None:
    """Only the constructor can, and it clears the capsule."""
    np.random.BitGenerator.__init__(bits, sequence)
    _core.serve_capsule(position_of(bits), bits.capsule)
