"""Where one call runs: it brings the inputs there, and hands the result back."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _core
from ._arguments import (
    BF16,
    C128,
    F32,
    F64,
    ArgumentTypeError,
    Dtype,
    Result,
    Shape,
    dtype_among,
    integer,
    name_of,
    public_dtype,
    shown,
)
from ._device_array import TYPE_CODES, DeviceArray, OnDevice, View
from ._libraries import Library, library_of

Array: TypeAlias = NDArray[Any] | OnDevice
Elements: TypeAlias = NDArray[Any] | View

MAX_THREADS = 4096
COMPLEX = complex, np.complexfloating


def devices() -> dict[str, str]:
    """The name of each device that can be used here, and what it is."""
    return _core.devices()


class DeviceChoice:
    """The device that the caller named, which is opened when it is first used."""

    __slots__ = ("_device", "_has_opencl", "host", "name", "threads")

    def __init__(self, device: object, threads: int | None, *, has_opencl: bool = True) -> None:
        self._has_opencl = has_opencl
        # A torch.device reads as its name.
        self.name = str(device)
        self.threads = None if threads is None else integer(threads, "threads", 1, MAX_THREADS)
        self.host = _core.Device.named("cpu", self.threads or 0)
        self._device = self.host if self.name == "cpu" else None

    def open(self) -> _core.Device:
        if self._device is None:
            self._device = _core.Device.named(shown(self.name)[1:-1], self.threads or 0)
            is_opencl = self._device.name.startswith("opencl")
            if is_opencl and self.name == "auto" and not self._has_opencl:
                self._device = self.host
            self.name = self._device.name
        return self._device


def on_host(value: Any, name: str) -> NDArray[Any]:
    """An array of numbers that NumPy can work with, from anything that is not on a GPU."""
    array = _host_view(value, name)
    return widened(array) if array.dtype == BF16 else array


def widened(array: NDArray[Any]) -> NDArray[Any]:
    """From bfloat16 to float32, which is exact."""
    wide = np.empty(array.shape, F32)
    _core.convert(_core.Device.named("cpu", 0), np.require(array, requirements="A"), wide)
    return wide


def _host_view(value: Any, name: str, *, takes_complex: bool = False) -> NDArray[Any]:
    library = library_of(value.__class__)
    try:
        if library is not None and library.gpu(value) is not None:
            raise ValueError("it must be in host memory")
        array = np.asarray(value) if library is None else library.host_view(value)
        if (
            array.dtype.kind == "O"
            and array.size > 0
            and all(item is not None for item in array.flat)
        ):
            is_complex = takes_complex and any(isinstance(item, COMPLEX) for item in array.flat)
            array = array.astype(C128 if is_complex else F64)
    except (ValueError, TypeError, OverflowError, BufferError) as error:
        raise ValueError(f"{name}: {error}") from None
    if array.dtype.kind == "V" and "bfloat16" in (array.dtype.name, name_of(array.dtype)):
        return array.view(BF16)
    if takes_complex and array.dtype.kind not in "fiubc":
        raise ArgumentTypeError(f"{name} must hold numbers, got {shown(value)}")
    if not takes_complex and array.dtype.kind not in "fiub":
        wanted = "must not be complex" if array.dtype.kind == "c" else "must hold real numbers"
        raise ArgumentTypeError(f"{name} {wanted}, got {shown(value)}")
    return array


def elements_of(array: Array) -> Elements:
    return array.view if isinstance(array, OnDevice) else array


def dtype_of(target: Array | None, allowed: Sequence[Dtype], dtype: DTypeLike | None) -> Dtype:
    if target is not None:
        return target.dtype
    return allowed[0] if dtype is None else dtype_among(dtype, allowed)


class CallContext:
    """A call runs where `out` lives, or else with the first input that is on a GPU, or else on the
    chosen device. On a GPU it runs in the current stream of that array's library."""

    __slots__ = (
        "_host_out",
        "_out",
        "_out_library",
        "_stream",
        "_strided_out",
        "device",
        "must_wait",
    )

    def __init__(self, choice: DeviceChoice, out: Any = None, inputs: Iterable[Any] = ()) -> None:
        self._out = out
        self._host_out: NDArray[Any] | None = None
        self._out_library: Library | None = None
        self._strided_out: OnDevice | None = None
        self._stream = 0
        self.must_wait = False
        for array in inputs if out is None else (out,):
            library = library_of(array.__class__)
            if library is not None and (gpu := library.gpu(array)) is not None:
                self._stream = library.stream(gpu)
                self.must_wait = not library.has_stream
                self.device = _core.Device.cuda(gpu, self._stream)
                return
        self.device = choice.open() if out is None else choice.host

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        # What was borrowed or gathered must outlive the work that reads it.
        if failure is not None and self.must_wait:
            self.device.synchronize()

    def take(self, value: Any, name: str, *, widens: bool = True) -> Array:
        """An input, still where it was. If it `widens`, bfloat16 on the host becomes float32."""
        if type(value) is np.ndarray and value.dtype.kind in "fiub":
            return value
        library = library_of(value.__class__)
        if library is None or (gpu := library.gpu(value)) is None:
            return on_host(value, name) if widens else _host_view(value, name)
        array = self._take_from_gpu(library, gpu, value, name)
        if array.dtype.kind == "c":
            raise ArgumentTypeError(f"{name} must not be complex, got {array.dtype}")
        return array

    def take_real_or_complex(self, value: Any, name: str) -> Array:
        """The same for an input that may be complex."""
        if (library := library_of(value.__class__)) is not None:
            value = library.resolved(value)
            if (gpu := library.gpu(value)) is not None:
                return self._take_from_gpu(library, gpu, value, name)
        array = _host_view(value, name, takes_complex=True)
        return widened(array) if array.dtype == BF16 else array

    def parameter(self, array: Array, wanted: Dtype) -> Elements:
        """The array on this device, where the library broadcasts it. One that must be copied anyway
        is converted to `wanted`, and any other keeps its type."""
        if isinstance(array, OnDevice):
            return array.view
        if self.device.is_cpu:
            return array if is_plain(array) else contiguous(array, wanted)
        # Axes that NumPy has broadcast need not be sent in full.
        cuts = tuple(slice(1 if stride == 0 else None) for stride in array.strides)
        return self._upload(contiguous(array[cuts], wanted)).view

    def to_host(self, array: Array) -> NDArray[Any]:
        """For an input that only the host can work with."""
        if not isinstance(array, OnDevice):
            return array
        dtype = F32 if array.dtype == BF16 else array.dtype
        return self._gathered(array, dtype).download(self.device)

    def store(self, values: NDArray[Any], written: Array) -> None:
        """For values that only the host can work out."""
        if isinstance(written, OnDevice):
            copy = self._upload(contiguous(values, written.dtype))
            _core.convert(self.device, copy.view, written.view)
            self.device.synchronize()
        else:
            written[...] = values

    def lay_out(self, array: Array, dtype: Dtype) -> Elements:
        """The array on this device, converted and contiguous."""
        if isinstance(array, OnDevice):
            return self._gathered(array, dtype).view
        array = contiguous(array, dtype)
        if not self.device.is_cpu:
            return self._upload(array).view
        overlaps = self._host_out is not None and np.may_share_memory(array, self._host_out)
        return array.copy() if overlaps else array

    def given_output(self, allowed: Collection[Dtype], dtype: Any) -> Array | None:
        """The caller's `out`, checked."""
        out = self._out
        if out is None:
            return None
        library = self._out_library = library_of(out.__class__)
        array: Array
        if library is None and not isinstance(out, np.ndarray):
            raise ArgumentTypeError(f"out must be an array, got {shown(out)}")
        if library is not None and not library.is_writable:
            raise ValueError("out must be writable, which JAX's arrays are not")
        if library is None or self.device.is_cpu:
            array = self._host_out = (
                out
                if library is None and out.dtype.kind != "V"
                else _host_view(out, "out", takes_complex=True)
            )
            if not array.flags.writeable:
                raise ValueError("out must be writable, and is read-only")
        else:
            array = self._borrow(library, out, "out")
        if array.dtype not in allowed:
            dtype_among(array.dtype, allowed, "out's dtype")
        if dtype is not None and (wanted := dtype_among(dtype, allowed)) != array.dtype:
            raise ArgumentTypeError(
                f"dtype is {name_of(wanted)}, but out's is {name_of(array.dtype)}"
            )
        return array

    def output(
        self, given: Array | None, shape: Shape, dtype: Dtype, *, takes_strides: bool = False
    ) -> Array:
        """Where the library is to write: `given` if it can, or else a new array."""
        if given is not None:
            if given.shape != shape:
                raise ValueError(f"out must have the shape {shape}, got {given.shape}")
            if isinstance(given, OnDevice):
                if takes_strides or given.is_contiguous:
                    return given
                self._strided_out = given
            elif is_plain(given) and (takes_strides or given.flags.c_contiguous):
                return given
        elif dtype is BF16 and not self.device.is_cuda:
            public_dtype(dtype)  # It raises before any draws are used up.
        if self.device.is_cpu:
            return np.empty(shape, dtype)
        return OnDevice.empty(self.device, shape, dtype)

    def result(self, written: Array) -> Result:
        """The caller's `out`, now filled, or else the new array."""
        if self._out is None:
            return self.new_array(written)
        if self._host_out is not None and written is not self._host_out:
            self._host_out[...] = written
        if self._strided_out is not None:
            _core.convert(self.device, elements_of(written), self._strided_out.view)
            # The temporary is freed in the default stream.
            self.device.synchronize()
        if self._out_library is not None:
            self._out_library.note_write(self._out)
        return self._out

    def new_array(self, written: Array) -> Result:
        if isinstance(written, OnDevice):
            if self.device.is_cuda:
                choice = _core.Device.cuda(self.device.index, 0) if self._stream else self.device
                return DeviceArray(written, choice)
            written = written.download(self.device)
        return written.view(public_dtype(BF16)) if written.dtype.kind == "V" else written

    def _take_from_gpu(self, library: Library, gpu: int, value: Any, name: str) -> OnDevice:
        if not self.device.is_cuda or gpu != self.device.index:
            raise ValueError(f"{name} is on cuda:{gpu}, but the call runs on {self.device.name}")
        self.must_wait = True
        return self._borrow(library, value, name)

    def _borrow(self, library: Library, array: Any, name: str) -> OnDevice:
        try:
            return library.borrow(array, self.device, self._stream)
        except (ValueError, BufferError) as error:
            raise ValueError(f"{name}: {error}") from None

    def _upload(self, array: NDArray[Any]) -> OnDevice:
        self.must_wait = True
        copy = OnDevice.empty(self.device, array.shape, array.dtype)
        _core.copy(self.device, array, copy.view)
        return copy

    def _gathered(self, array: OnDevice, dtype: Dtype) -> OnDevice:
        if array.dtype == dtype and array.is_contiguous:
            return array
        result = OnDevice.empty(self.device, array.shape, dtype)
        _core.convert(self.device, array.view, result.view)
        return result


def is_plain(array: NDArray[Any]) -> bool:
    """Whether the library can use a NumPy array as it lies."""
    if array.dtype.kind == "c" and any(stride % array.itemsize for stride in array.strides):
        return False
    return array.flags.aligned and array.dtype in TYPE_CODES


def contiguous(array: NDArray[Any], dtype: Dtype) -> NDArray[Any]:
    flags = array.flags
    if flags.c_contiguous and flags.aligned and array.dtype == dtype:
        return array
    # What overflows becomes infinite, and the library names its place.
    with np.errstate(over="ignore"):
        return array.astype(dtype, order="C")
