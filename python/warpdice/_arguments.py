"""Checks of what callers pass. Each failure is a ValueError that names the argument."""

import contextlib
import datetime
import importlib
import json
import numbers
import operator
import os
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

Shape: TypeAlias = tuple[int, ...]
Dtype: TypeAlias = np.dtype[Any]
PathLike: TypeAlias = str | os.PathLike[str]
# A number, a NumPy array, a DeviceArray, or the `out` that was given: the arguments decide.
Result: TypeAlias = Any

MAX_U64 = 2**64 - 1
MAX_I64 = 2**63 - 1

F16, F32, F64, I32, I64, U8, U32, U64, BOOL = map(np.dtype, "f2 f4 f8 i4 i8 u1 u4 u8 ?".split())  # noqa: SIM905
C64, C128 = np.dtype("c8"), np.dtype("c16")
# NumPy has no bfloat16. This stands for it inside the package, and users see that of ml_dtypes.
BF16: Dtype = np.dtype([("bfloat16", "u2")])
# The first of each is the default.
REALS = (F64, F32)
COMPLEXES = (C128, C64)
FLOATS = (*REALS, F16, BF16)
INTEGERS = (I64, I32, *map(np.dtype, ("i1", "i2", "u1", "u2", "u4", "u8")))
INTEGERS_OR_BOOL = (*INTEGERS, BOOL)


# NumPy 1.24 has no `exceptions`.
AxisError: type[ValueError] = getattr(np, "exceptions", np).AxisError


class ArgumentTypeError(TypeError, ValueError):
    """An argument of the wrong type: a TypeError as in NumPy, and a ValueError like any bad one."""


def name_of(dtype: Dtype) -> str:
    return "bfloat16" if dtype == BF16 else str(dtype)


NAMED_DTYPES = {name_of(dtype): dtype for dtype in FLOATS + COMPLEXES + INTEGERS_OR_BOOL}


def is_float(dtype: Dtype) -> bool:
    return dtype.kind == "f" or dtype == BF16


def public_dtype(dtype: Dtype) -> Dtype:
    if dtype != BF16:
        return dtype
    try:
        bfloat16: type[np.generic] = importlib.import_module("ml_dtypes").bfloat16
        return np.dtype(bfloat16)
    except ImportError:
        raise ValueError("NumPy needs the package ml-dtypes for bfloat16; install it") from None


def shown(value: object) -> str:
    if isinstance(value, int) and value.bit_length() > 128:
        return f"a number of {value.bit_length()} bits"
    text = repr(value)
    return text if len(text) <= 60 else text[:57] + "..."


def integer(value: Any, name: str, least: int = 0, most: int = MAX_U64) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        raise ArgumentTypeError(f"{name} must be an integer, got {shown(value)}") from None
    if not least <= number <= most:
        raise ValueError(f"{name} must be from {least} to {most}, got {shown(number)}")
    return number


def real(value: Any, name: str) -> float:
    if not isinstance(value, numbers.Real):
        raise ArgumentTypeError(f"{name} must be a number, got {shown(value)}")
    try:
        return float(value)
    except OverflowError:
        raise ValueError(f"{name} is too large: {shown(value)}") from None


def text(value: object, name: str) -> str:
    if not isinstance(value, str):
        raise ArgumentTypeError(f"{name} must be a string, got {shown(value)}")
    try:
        value.encode()
    except UnicodeEncodeError:
        raise ValueError(f"{name} has a lone surrogate, which is no character") from None
    return value


def one_of(value: object, name: str, options: Collection[str]) -> None:
    if not isinstance(value, str) or value not in options:
        raise ValueError(f"{name} must be {' or '.join(map(repr, options))}, got {shown(value)}")


def shape_of(size: Any, name: str = "size") -> Shape:
    if type(size) is int and 0 <= size <= MAX_I64:
        return (size,)
    sides = size if np.iterable(size) and not isinstance(size, str) else (size,)
    return tuple([integer(side, name, 0, MAX_I64) for side in sides])


def axis_in(axis: Any, rank: int) -> int:
    if rank == 0:
        raise AxisError("the array must have at least one axis")
    if not -rank <= (number := integer(axis, "axis", -MAX_I64)) < rank:
        raise AxisError(f"axis must be from {-rank} to {rank - 1}, got {number}")
    return number % rank


def dtype_among(given: Any, allowed: Collection[Dtype], name: str = "dtype") -> Dtype:
    """Takes whatever NumPy does, and the dtypes of PyTorch."""
    dtype: Dtype | None = None
    if type(given) is str or type(given).__module__ == "torch":
        dtype = NAMED_DTYPES.get(str(given).removeprefix("torch."))
    if dtype is None:
        with contextlib.suppress(TypeError):
            dtype = np.dtype(given)
    if dtype is not None and dtype.kind == "V" and dtype.name == "bfloat16":
        dtype = BF16
    if dtype is None or dtype not in allowed:
        got = shown(given) if dtype is None else name_of(dtype)
        raise ArgumentTypeError(f"{name} must be {' or '.join(map(name_of, allowed))}, got {got}")
    return dtype


def path_to_write(path: Any) -> bytes:
    if not isinstance(path, str | os.PathLike):
        raise ValueError(f"path must be a path, got {shown(path)}")
    name = os.fsencode(path)
    if b"\0" in name:
        raise ValueError("path must not hold a NUL")
    # The library takes a lone dash for a standard stream.
    return b"./-" if name == b"-" else name


def path_to_read(path: Any) -> bytes:
    """Raises FileNotFoundError and its like, as `open` would."""
    name = path_to_write(path)
    Path(os.fsdecode(name)).stat()
    return name


def _plain(value: Any) -> Any:
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, range):
        return list(value)
    if isinstance(value, datetime.date):
        return value.isoformat()
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    # NumPy's own conversion would turn nanoseconds into plain integers.
    if isinstance(value, np.ndarray | np.generic) and value.dtype.kind in "mM":
        return np.datetime_as_string(np.asarray(value)).tolist()
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError


def _json_of(value: Any) -> bytes | None:
    try:
        return json.dumps(value, default=_plain, allow_nan=False).encode()
    except (TypeError, ValueError, RecursionError):
        return None


def _fault_in(value: Any, place: str, depth: int = 8) -> str:
    """Follows the first part that has no JSON. The depth ends a list that holds itself."""
    with contextlib.suppress(TypeError):
        value = _plain(value)
    parts = {}
    if isinstance(value, Mapping):
        parts = {f"{place}.{key}": part for key, part in value.items()}
    elif isinstance(value, list | tuple):
        parts = {f"{place}[{number}]": part for number, part in enumerate(value)}
    for inner, part in parts.items():
        if depth > 0 and _json_of(part) is None:
            return _fault_in(part, inner, depth - 1)
    return f"{place} must be a finite number, a string, a list or a dict, got {shown(value)}"


def document(source: Any, name: str) -> tuple[bytes, bool]:
    """A mapping as JSON, or a path; and whether it is the path."""
    if isinstance(source, str | os.PathLike):
        return path_to_read(source), True
    if not isinstance(source, Mapping):
        raise ValueError(f"{name} must be a dict or a path, got {shown(source)}")
    if (encoded := _json_of(source)) is None:
        raise ValueError(_fault_in(source, name))
    return encoded, False


def check_pickle(state: Mapping[str, Any], what: str) -> None:
    if state.get("version") != 1:
        raise ValueError(
            f"this {what} is of the later format {state.get('version')}; upgrade warpdice"
        )
