# mypy: disable-error-code="override, overload-overlap"
"""The generator, put together from its parts."""

from typing import TYPE_CHECKING, Any, Literal, overload

from ._arguments import U32, Result
from ._counts import CountDraws
from ._device_array import DeviceArray
from ._integers import IntegerDraws
from ._lazy import Lazy
from ._selection import Selection
from ._strings import StringDraws
from ._types import ArrayT, HostArray, HostDevice, OutT, Seed, Sides, Size
from ._vectors import VectorDraws
from .generated.distributions import Distributions


class Generator(
    Distributions[ArrayT],
    CountDraws[ArrayT],
    IntegerDraws[ArrayT],
    Selection[ArrayT],
    StringDraws[ArrayT],
    VectorDraws[ArrayT],
):
    """A NumPy `Generator` whose values are the same on every device and in every release.

    It is a place in a sequence of draws. Draw i depends on the seed, the stream, i and what is
    asked for. Parameters are numbers or arrays, and are broadcast.

    Parameters
    ----------
    seed : int, list of ints or SeedSequence, optional
        Without one, it comes from the system. An integer below 2**64 is the seed of C++ and the
        command too; anything else is hashed into a seed and a stream. A `Philox` is shared, and
        any other generator of NumPy's gives 16 bytes as the seed.
    device : str, optional
        "cpu", "cuda", "cuda:N", "opencl", "opencl:N" or "auto". On CUDA, arrays are DeviceArrays.
    stream : int, optional
        Which of the seed's 2**64 independent sequences to draw from.
    offset : int, optional
        The index of the first draw.
    threads : int, optional
        The most threads that a call uses on the CPU. The default is one for each core.

    Examples
    --------
    >>> warpdice.Generator(42).gamma(2.0, size=(2, 3)).shape
    (2, 3)
    """

    if TYPE_CHECKING:

        @overload
        def __init__(
            self: "Generator[HostArray]",
            seed: Seed = None,
            device: HostDevice = "cpu",
            *,
            stream: int = 0,
            offset: int = 0,
            threads: int | None = None,
        ) -> None: ...
        @overload
        def __init__(
            self: "Generator[DeviceArray]",
            seed: Seed = None,
            device: Literal["cuda"] = ...,
            *,
            stream: int = 0,
            offset: int = 0,
            threads: int | None = None,
        ) -> None: ...
        @overload
        def __init__(
            self: "Generator[Any]",
            seed: Seed = None,
            device: object = ...,
            *,
            stream: int = 0,
            offset: int = 0,
            threads: int | None = None,
        ) -> None: ...
        def __init__(self, *arguments: Any, **keywords: Any) -> None: ...

    @property
    def lazy(self) -> Lazy:
        """The distributions of single values, as calls that draw nothing until they are indexed.

        A lazy call advances the generator as the eager call would, and gives a `LazyArray`.

        Examples
        --------
        >>> big = warpdice.Generator(1).lazy.normal(0.0, 0.02, size=(10**6, 10**6))
        >>> big[5:7, ::1000].shape
        (2, 1000)
        """
        return Lazy(self._state, self._choice)

    def to(self, device: object) -> "Generator[Any]":
        """A copy on another device. It gives the values that this one would."""
        return self.restore(self.save(), device, threads=self._choice.threads)

    @overload
    def bits(self, size: None = None) -> int: ...
    @overload
    def bits(self, size: Sides) -> ArrayT: ...
    @overload
    def bits(self, size: Size, out: OutT) -> OutT: ...
    @overload
    def bits(self, *, out: OutT) -> OutT: ...
    def bits(self, size: Size = None, out: Any = None) -> Result:
        """Raw 32-bit words of Philox4x32-10.

        Parameters
        ----------
        size : int or tuple of ints, optional
            The shape of the result.
        out : array, optional
            An array of uint32 to fill, on the host or on a GPU.

        Returns
        -------
        array or int
            An int if there is no `size` and no `out`.

        Examples
        --------
        >>> warpdice.Generator(1).bits(3).dtype
        dtype('uint32')
        """
        return self._draw("bits", {}, size, (U32,), None, out)


@overload
def default_rng(seed: Generator[ArrayT]) -> Generator[ArrayT]: ...
@overload
def default_rng(seed: Seed = None, device: HostDevice | None = None) -> Generator[HostArray]: ...
@overload
def default_rng(seed: Seed = None, *, device: Literal["cuda"]) -> Generator[DeviceArray]: ...
@overload
def default_rng(seed: Seed = None, device: object = None) -> Generator[Any]: ...
def default_rng(seed: Seed = None, device: object = None) -> Generator[Any]:
    """A generator from any seed, as `numpy.random.default_rng` gives one.

    Parameters
    ----------
    seed : int, list of ints, SeedSequence, BitGenerator or Generator, optional
        As for `Generator`, but one of this package's generators is returned as it is.
    device : str, optional
        As for `Generator`. With one, a generator that is given shares its position with the result.

    Returns
    -------
    Generator

    Examples
    --------
    >>> warpdice.default_rng(42).random() == warpdice.Generator(42).random()
    True
    """
    if isinstance(seed, Generator):
        return seed if device is None else Generator(seed.bit_generator, device)
    return Generator(seed, "cpu" if device is None else device)
