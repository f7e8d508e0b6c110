"""The types that editors and type checkers see in the public signatures."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal, Protocol, SupportsIndex, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray


class SupportsDLPack(Protocol):
    """An array of any library on any device, such as a tensor."""

    def __dlpack_device__(self) -> Any: ...


class SupportsArray(Protocol):
    def __array__(self) -> NDArray[Any]: ...


Integer: TypeAlias = int | np.integer[Any] | np.bool_
Number: TypeAlias = float | Integer | np.floating[Any]
# A recursive alias would take strings, which are sequences of themselves.
HostValues: TypeAlias = (
    Number
    | NDArray[Any]
    | Sequence[Number | NDArray[Any]]
    | Sequence[Sequence[Number]]
    | Sequence[Sequence[Sequence[Number | list[Any]]]]
)
Values: TypeAlias = HostValues | SupportsDLPack | SupportsArray
ComplexNumber: TypeAlias = Number | complex | np.complexfloating[Any, Any]
ComplexHostValues: TypeAlias = (
    ComplexNumber
    | NDArray[Any]
    | Sequence[ComplexNumber | NDArray[Any]]
    | Sequence[Sequence[ComplexNumber]]
    | Sequence[Sequence[Sequence[ComplexNumber | list[Any]]]]
)
ComplexValues: TypeAlias = ComplexHostValues | SupportsDLPack | SupportsArray
Sides: TypeAlias = SupportsIndex | Sequence[SupportsIndex] | NDArray[np.integer[Any]]
Size: TypeAlias = Sides | None

Seed: TypeAlias = (
    Integer
    | Sequence[Integer]
    | NDArray[np.integer[Any]]
    | np.random.SeedSequence
    | np.random.BitGenerator
    | np.random.Generator
    | np.random.RandomState
    | None
)

HostArray: TypeAlias = NDArray[Any]
HostDevice: TypeAlias = Literal["cpu", "opencl"]
OutT = TypeVar("OutT", bound=SupportsDLPack)

# The arrays of a generator's device: NumPy's, or DeviceArray. Python 3.11 has no such defaults.
if TYPE_CHECKING:
    import typing_extensions

    ArrayT = typing_extensions.TypeVar("ArrayT", default=Any, covariant=True)
else:
    ArrayT = TypeVar("ArrayT", covariant=True)
