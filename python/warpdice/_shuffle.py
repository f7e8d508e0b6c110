"""A random order of any size."""

import operator
from collections.abc import Iterator
from typing import Any, SupportsIndex, overload

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _core
from ._arguments import I64, MAX_I64, U64, Result, check_pickle, integer, name_of, shown
from ._context import CallContext, DeviceChoice, elements_of
from ._seeds import key_of
from ._types import Seed, Values

# Iteration looks up so many places at a time.
ITERATION_STEP = 4096


class Shuffle:
    """The numbers from 0 to size - 1 in a random order, by random access and in constant memory.

    `order[k]` is an int. A slice or an array of places gives an array of int64, which is on the GPU
    of those places, or else on `device`. The order is not that of `Generator.permutation`.

    Parameters
    ----------
    size : int
        Below 2**63.
    seed : int, list of ints or SeedSequence, optional
        As for `Generator`.
    stream : int, optional
        Each gives an independent order, such as one for each epoch.
    device : str, optional
        "cpu", "cuda", "cuda:N" or "auto". It changes no value.
    threads : int, optional
        As for `Generator`.

    Examples
    --------
    >>> order = warpdice.Shuffle(10**12, seed=1)
    >>> order.index(order[5])
    5
    >>> order[1000:2000].shape
    (1000,)
    """

    __slots__ = ("_choice", "_order", "_seed", "_size", "_stream")

    def __init__(
        self,
        size: int,
        seed: Seed = None,
        *,
        stream: int = 0,
        device: object = "cpu",
        threads: int | None = None,
    ) -> None:
        choice = DeviceChoice(device, threads, has_opencl=False)
        if choice.name.startswith("opencl"):
            raise ValueError(f"Shuffle: the device must be the CPU or a CUDA GPU, got {device}")
        choice.open()
        self._start(integer(size, "size", 0, MAX_I64), *key_of(seed, stream)[:2], choice)

    def _start(self, size: int, seed: int, stream: int, choice: DeviceChoice) -> None:
        self._size, self._seed, self._stream, self._choice = size, seed, stream, choice
        self._order = _core.Shuffle(size, seed, stream)

    @property
    def seed(self) -> int:
        return self._seed

    @property
    def stream(self) -> int:
        return self._stream

    @property
    def device(self) -> str:
        return self._choice.name

    def to(self, device: object) -> "Shuffle":
        """The same order on another device."""
        threads = self._choice.threads
        return Shuffle(self._size, self._seed, stream=self._stream, device=device, threads=threads)

    def __len__(self) -> int:
        return self._size

    @overload
    def __getitem__(self, places: int) -> int: ...
    @overload
    def __getitem__(self, places: slice | Values) -> Any: ...
    def __getitem__(self, places: Any) -> Result:
        if isinstance(places, slice):
            context = CallContext(self._choice)
            wanted = range(self._size)[places]
            written = context.output(None, (len(wanted),), I64)
            if wanted:
                step = wanted.step if len(wanted) > 1 else 1
                self._order.fill(context.device, elements_of(written), wanted[0], step)
            return context.result(written)
        if isinstance(places, int | np.integer):
            if not -self._size <= (place := operator.index(places)) < self._size:
                raise IndexError(f"{shown(place)} is out of range for a Shuffle of {self._size}")
            return self._order.one(place % self._size, False)
        if isinstance(places, tuple):
            raise IndexError(f"a Shuffle has one axis, got the index {shown(places)}")
        return self._look_up(places, "places", IndexError)

    @overload
    def index(self, value: int) -> int: ...
    @overload
    def index(self, value: Values) -> Any: ...
    def index(self, value: Any) -> Result:
        """The place of a number, or the places of an array of them.

        Parameters
        ----------
        value : int or array
            From 0 to size - 1. Any other raises ValueError.

        Returns
        -------
        int or array

        Examples
        --------
        >>> order = warpdice.Shuffle(100, seed=1)
        >>> order.index(order[:3]).tolist()
        [0, 1, 2]
        """
        if isinstance(value, int | np.integer):
            return self._order.one(integer(value, "value", 0, self._size - 1), True)
        return self._look_up(value, "value", ValueError)

    def _look_up(self, given: Any, name: str, error: type[Exception]) -> Result:
        with CallContext(self._choice, None, (given,)) as context:
            numbers = context.take(given, name)
            # An empty list reads as floats.
            if numbers.dtype.kind not in "iu" and 0 not in numbers.shape:
                raise error(f"{name} must hold integers of 64 bits, got {name_of(numbers.dtype)}")
            written = context.output(None, numbers.shape, I64)
            if 0 not in numbers.shape:
                source = context.parameter(numbers, U64 if numbers.dtype.kind == "u" else I64)
                try:
                    self._order.many(context.device, elements_of(written), source, name == "value")
                except ValueError as out_of_range:
                    raise error(str(out_of_range)) from None
            return context.result(written)

    def __contains__(self, value: SupportsIndex) -> bool:
        try:
            return 0 <= operator.index(value) < self._size
        except TypeError:
            return False

    def __iter__(self) -> Iterator[int]:
        on_host = self.to("cpu")
        for first in range(0, self._size, ITERATION_STEP):
            yield from on_host[first : first + ITERATION_STEP].tolist()

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("a Shuffle holds no values, so it reaches NumPy only as a copy")
        return np.asarray(self[:], dtype)

    def __getstate__(self) -> dict[str, Any]:
        return {
            "version": 1,
            "size": self._size,
            "seed": self._seed,
            "stream": self._stream,
            "device": self._choice.name,
            "threads": self._choice.threads,
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        check_pickle(state, "Shuffle")
        choice = DeviceChoice(state["device"], state["threads"])
        self._start(state["size"], state["seed"], state["stream"], choice)

    def __repr__(self) -> str:
        place = f"seed={self._seed}, stream={self._stream}"
        return f"Shuffle({self._size}, {place}, device={self.device!r})"
