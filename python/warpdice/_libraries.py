"""How each library's GPU arrays are found, ordered and borrowed. None of them is imported here."""

import functools
import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arguments import BF16
from ._device_array import (
    DEFAULT_STREAM,
    DLPACK_CUDA,
    DLPACK_CUDA_MANAGED,
    DeviceArray,
    OnDevice,
    inside,
)


class Library:
    """Any library that speaks DLPack."""

    # Whether it keeps a current stream, in which its later work follows ours with no wait.
    has_stream = False
    is_writable = True

    def gpu(self, array: Any) -> int | None:
        """None for an array that is on no CUDA GPU."""
        kind, index = array.__dlpack_device__()
        return int(index) if kind in (DLPACK_CUDA, DLPACK_CUDA_MANAGED) else None

    def stream(self, gpu: int) -> int:
        return 0

    def borrow(self, array: Any, device: _core.Device, stream: int) -> OnDevice:
        """Ready for work in that stream."""
        return OnDevice.borrow(device, array.__dlpack__(stream=stream or DEFAULT_STREAM))

    def host_view(self, array: Any) -> NDArray[Any]:
        return np.from_dlpack(array)

    def resolved(self, array: Any) -> Any:
        """An input whose memory holds its values."""
        return array

    def note_write(self, array: Any) -> None:
        pass


class Torch(Library):
    """Its own `__dlpack__` takes longer than a whole small fill."""

    has_stream = True

    def __init__(self) -> None:
        _core.share_openmp_threads()
        self._torch: Any = sys.modules["torch"]
        self._to_dlpack = self._torch.utils.dlpack.to_dlpack
        self._increment_version = self._torch.autograd.graph.increment_version
        self._raw_stream = getattr(self._torch._C, "_cuda_getCurrentRawStream", None)  # noqa: SLF001

    def gpu(self, array: Any) -> int | None:
        return int(array.get_device()) if array.is_cuda else None

    def stream(self, gpu: int) -> int:
        if self._raw_stream is None:
            return int(self._torch.cuda.current_stream(gpu).cuda_stream)
        return int(self._raw_stream(gpu))

    def borrow(self, array: Any, device: _core.Device, stream: int) -> OnDevice:
        self._check(array)
        if stream != self.stream(device.index):
            return super().borrow(array, device, stream)
        return OnDevice.borrow(device, self._to_dlpack(array))

    def host_view(self, array: Any) -> NDArray[Any]:
        self._check(array)
        if array.dtype == self._torch.bfloat16:
            return np.asarray(array.view(self._torch.int16).numpy()).view(BF16)
        return np.asarray(array.numpy())

    def resolved(self, array: Any) -> Any:
        if array.is_conj() or array.is_neg():
            return array.resolve_conj().resolve_neg()
        return array

    def note_write(self, array: Any) -> None:
        # Autograd then refuses a backward pass that needed the old values.
        self._increment_version(array)

    @staticmethod
    def _check(array: Any) -> None:
        if array.requires_grad:
            raise ValueError("no gradient passes through warpdice; give the tensor's detach()")
        if array.is_neg():
            raise ValueError("it is a negated view; give the tensor's resolve_neg()")
        if array.is_conj():
            raise ValueError("it is a conjugated view; give the tensor's resolve_conj()")


class Cupy(Library):
    has_stream = True

    def gpu(self, array: Any) -> int:
        return int(array.device.id)

    def stream(self, gpu: int) -> int:
        return int(sys.modules["cupy"].cuda.get_current_stream(gpu).ptr)


class Jax(Library):
    is_writable = False

    def host_view(self, array: Any) -> NDArray[Any]:
        # NumPy cannot take bfloat16 through DLPack.
        return np.asarray(array)


class Own(Library):
    has_stream = True

    def borrow(self, array: Any, device: _core.Device, stream: int) -> OnDevice:
        if stream != 0:
            _core.follow_default_stream(device)
        return inside(array)


@functools.cache
def library_of(kind: type) -> Library | None:
    """None for what NumPy is left to read."""
    if issubclass(kind, np.ndarray | np.generic) or not hasattr(kind, "__dlpack_device__"):
        return None
    if kind is DeviceArray:
        return Own()
    packages = {base.__module__.partition(".")[0] for base in kind.__mro__}
    for package, library in (("torch", Torch), ("cupy", Cupy), ("jax", Jax), ("jaxlib", Jax)):
        if package in packages:
            return library()
    return Library()


def is_on_gpu(value: Any) -> bool:
    library = library_of(value.__class__)
    return library is not None and library.gpu(value) is not None
