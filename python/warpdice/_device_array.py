"""Arrays in a GPU's memory."""

import math
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _core
from ._arguments import (
    C64,
    C128,
    F32,
    F64,
    FLOATS,
    INTEGERS_OR_BOOL,
    MAX_I64,
    Dtype,
    Shape,
    integer,
    name_of,
    public_dtype,
)

# DLPack's numbers for devices and streams.
DLPACK_CUDA = 2
DLPACK_CUDA_MANAGED = 13
NO_STREAM = -1
DEFAULT_STREAM = 1

TYPE_CODES = {dtype: _core.dtype_code(name_of(dtype)) for dtype in FLOATS + INTEGERS_OR_BOOL}
TYPE_CODES[C64] = _core.COMPLEX_CODE + TYPE_CODES[F32]
TYPE_CODES[C128] = _core.COMPLEX_CODE + TYPE_CODES[F64]
DTYPES = {code: dtype for dtype, code in TYPE_CODES.items()}

# How the native module takes an array on a GPU: its memory, shape, strides and offset.
View: TypeAlias = tuple[_core.Memory, Shape, Shape, int]


@dataclass(slots=True)
class OnDevice:
    memory: _core.Memory
    shape: Shape
    dtype: Dtype
    # In elements.
    strides: Shape
    offset: int = 0

    @staticmethod
    def empty(device: _core.Device, shape: Shape, dtype: Dtype) -> "OnDevice":
        count = math.prod(shape)
        if count * dtype.itemsize > MAX_I64:
            raise ValueError(f"an array of the shape {shape} is too large")
        memory = _core.Memory(device, count, TYPE_CODES[dtype])
        return OnDevice(memory, shape, dtype, contiguous_strides(shape))

    @staticmethod
    def borrow(device: _core.Device, capsule: object) -> "OnDevice":
        memory = _core.Memory.borrow(device, capsule)
        shape, strides = memory.layout()
        return OnDevice(memory, shape, DTYPES[memory.type], strides)

    @property
    def view(self) -> View:
        return self.memory, self.shape, self.strides, self.offset

    @property
    def is_contiguous(self) -> bool:
        wanted = contiguous_strides(self.shape)
        if self.strides == wanted or 0 in self.shape:
            return True
        return all(
            side == 1 or a == b for side, a, b in zip(self.shape, self.strides, wanted, strict=True)
        )

    def download(self, device: _core.Device) -> NDArray[Any]:
        array = np.empty(self.shape, self.dtype)
        _core.copy(device, self.view, array)
        return array


def contiguous_strides(shape: Shape) -> Shape:
    if len(shape) == 1:
        return (1,)
    if len(shape) == 2:
        return shape[1], 1
    return tuple([math.prod(shape[axis + 1 :]) for axis in range(len(shape))])


class DeviceArray:
    """A result on a CUDA GPU. `torch.from_dlpack`, `cupy.from_dlpack` and `jax.numpy.from_dlpack`
    take it without a copy, and `numpy.asarray` copies it to the host. Unless `jax_enable_x64` is
    on, JAX converts 64-bit values to 32 bits, which copies them."""

    __slots__ = ("_array", "_device")

    def __init__(self, array: OnDevice, device: _core.Device) -> None:
        """For the package's own use. Any unfinished work on it is in the default stream."""
        self._array = array
        self._device = device

    @property
    def shape(self) -> Shape:
        return self._array.shape

    @property
    def dtype(self) -> Dtype:
        return public_dtype(self._array.dtype)

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def device(self) -> str:
        return self._device.name

    def numpy(self) -> NDArray[Any]:
        """Waits for the values, and copies them to the host."""
        return self._array.download(self._device).view(self.dtype)

    def synchronize(self) -> None:
        """Waits for the values."""
        self._device.synchronize()

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError(f"an array on {self.device} reaches NumPy only as a copy")
        return np.asarray(self.numpy(), dtype)

    def __dlpack_device__(self) -> tuple[int, int]:
        return DLPACK_CUDA, self._device.index

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        if dl_device is not None and tuple(dl_device) != self.__dlpack_device__():
            if copy is False:
                raise BufferError(
                    f"an array on {self.device} reaches another device only as a copy"
                )
            return self.numpy().__dlpack__(dl_device=dl_device, max_version=max_version)
        array = self._array
        if copy:
            array = OnDevice.empty(self._device, self.shape, array.dtype)
            _core.copy(self._device, self._array.view, array.view)
        if stream not in (None, NO_STREAM, 0, DEFAULT_STREAM):
            _core.follow_default_stream(
                _core.Device.cuda(self._device.index, integer(stream, "stream"))
            )
        return array.memory.share(self.shape)

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("an array without axes has no length")
        return self.shape[0]

    def __repr__(self) -> str:
        dtype = name_of(self._array.dtype)
        return f"DeviceArray(shape={self.shape}, dtype={dtype}, device={self.device!r})"

    def __reduce__(self) -> Any:
        raise TypeError("a DeviceArray does not pickle; pickle its numpy()")


def empty_cache() -> None:
    """Gives the GPU memory of freed arrays back, so that other processes can use it."""
    _core.empty_cache()


def inside(array: DeviceArray) -> OnDevice:
    return array._array  # noqa: SLF001 (the way in for the rest of the package)
