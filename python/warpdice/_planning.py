"""The memory planner, and its packer alone."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias, TypedDict

import numpy as np

from . import _core
from ._arguments import MAX_I64, PathLike, document, integer, path_to_read, real, shown, text
from ._models import Dims, array_program, is_model

Buffer: TypeAlias = Mapping[str, Any] | Sequence[int]

NEEDED = ("lower", "upper", "size")
KNOWN = ("id", *NEEDED, "alignment", "gaps", "hint", "offset")


class Step(TypedDict):
    """One run of a statement, and the offset of each array that it reads or writes."""

    statement: str
    offsets: dict[str, int]


@dataclass(frozen=True)
class Plan:
    """An order for the statements, and a place for each array in one arena.

    Attributes
    ----------
    order : list of str
        The statements' names. One that runs again is listed again.
    removed_copies : list of str
        The copies whose sources are built in the places of their targets.
    offsets : dict
        Where each array lies at first, or at the end if it is an output.
    steps : list of dict
        The order with its offsets. An array that is recomputed may lie elsewhere each time.
    arena_bytes : int
        The size of the arena.
    peak_bytes, peak_step, live_at_peak
        The most bytes that are live at once, the position in the order at which they are (-1 for
        the start), and the arrays that hold them.
    added_cost : float
        The cost of the runs after each statement's first.
    lower_bound_bytes : int
        No order has a smaller arena.
    greedy_bytes : int
        The arena of the usual method: the written order, packed greedily by size.
    written_order_bytes, unplanned_bytes : int
        The peak of the written order, and the sum of all arrays.
    """

    order: list[str]
    removed_copies: list[str]
    offsets: dict[str, int]
    steps: list[Step]
    arena_bytes: int
    peak_bytes: int
    peak_step: int
    live_at_peak: list[str]
    added_cost: float
    lower_bound_bytes: int
    greedy_bytes: int
    written_order_bytes: int
    unplanned_bytes: int


@dataclass(frozen=True)
class Packing:
    """The best that was found, in the order of the buffers, which never overlap. `outcome` is
    "fits", or with a capacity also "impossible" or "timed_out"."""

    outcome: str
    ids: list[str]
    offsets: list[int]
    height: int
    lower_bound: int
    optimal: bool


def plan(
    program: Any,
    *,
    dims: Dims | None = None,
    capacity: int | None = None,
    reorder: bool = True,
    remove_copies: bool = True,
    in_place: bool = True,
    time_limit: float | None = None,
) -> Plan:
    """Order a program's statements, and fit its arrays in one small arena.

    Parameters
    ----------
    program : dict, path, onnx.ModelProto or torch.export.ExportedProgram
        What `warpdice plan` reads, as a dict or a file, or a model that `array_program` takes.
    dims : dict, optional
        For a model, the values of its symbolic dimensions, as in `array_program`.
    capacity : int, optional
        The most bytes that the arena may have. Statements with a cost run again where that is
        needed. If no plan is found, `warpdice.Error` is raised.
    reorder, remove_copies, in_place : bool
        False turns that pass off.
    time_limit : float, optional
        The seconds for the searches, in place of their fixed number of steps.

    Examples
    --------
    >>> statements = [{"name": "relu", "reads": ["x"], "writes": ["y"], "may_overwrite": ["x"]}]
    >>> arrays = {"x": {"bytes": 1024}, "y": {"bytes": 1024}}
    >>> plan({"arrays": arrays, "inputs": ["x"], "statements": statements}).arena_bytes
    1024
    """
    limits = _optional(capacity, "capacity"), _seconds(time_limit)
    if is_model(program):
        program = array_program(program, dims=dims)
    elif not isinstance(program, Mapping | str | os.PathLike):
        raise ValueError(
            "program must be a dict, a path, an ONNX model or the result of torch.export.export, "
            f"got {shown(program)}"
        )
    elif dims is not None:
        raise ValueError("dims is for models; an array program has the sizes of its arrays")
    source, is_path = document(program, "program")
    passes = bool(reorder), bool(remove_copies), bool(in_place)
    return Plan(**_core.plan(source, is_path, *passes, *limits))


def pack(
    buffers: Iterable[Buffer] | PathLike,
    *,
    capacity: int | None = None,
    time_limit: float | None = None,
) -> Packing:
    """Offsets that fit `capacity`, or without one that are as low as can be found.

    `buffers` is a file in MiniMalloc's CSV, or has for each buffer (lower, upper, size) or a dict
    with that file's columns. A gap is (lower, upper) or (lower, upper, bottom, top).
    """
    source: bytes | list[tuple[Any, ...]]
    if isinstance(buffers, str | os.PathLike):
        source = path_to_read(buffers)
    else:
        source = [_request(place, item) for place, item in enumerate(_listed(buffers, "buffers"))]
    return Packing(**_core.pack(source, _optional(capacity, "capacity"), _seconds(time_limit)))


def _request(place: int, item: Any) -> tuple[Any, ...]:
    name = f"buffers[{place}]"
    fields = (
        item
        if isinstance(item, Mapping)
        else dict(zip(NEEDED, _listed(item, name, (3,)), strict=True))
    )
    if unknown := [key for key in fields if key not in KNOWN]:
        raise ValueError(
            f"{name} has the key {shown(unknown[0])}, which is none of {', '.join(KNOWN)}"
        )
    return (
        text(str(fields.get("id", place)), f"{name}.id"),
        _time(fields.get("lower"), f"{name}.lower"),
        _time(fields.get("upper"), f"{name}.upper"),
        integer(fields.get("size"), f"{name}.size"),
        integer(fields.get("alignment", 1), f"{name}.alignment"),
        [_gap(gap, f"{name}.gaps") for gap in _listed(fields.get("gaps", ()), f"{name}.gaps")],
        _optional(fields.get("hint"), f"{name}.hint"),
        _optional(fields.get("offset"), f"{name}.offset"),
    )


def _gap(gap: Any, name: str) -> tuple[int, ...]:
    lower, upper, bottom, top = [*_listed(gap, name, (2, 4)), 0, 0][:4]
    return _time(lower, name), _time(upper, name), integer(bottom, name), integer(top, name)


def _listed(items: Any, name: str, lengths: tuple[int, ...] = ()) -> list[Any]:
    if not np.iterable(items):
        raise ValueError(f"{name} must be a list, got {shown(items)}")
    listed = list(items)
    if lengths and len(listed) not in lengths:
        raise ValueError(
            f"{name} must have {' or '.join(map(str, lengths))} numbers, got {shown(items)}"
        )
    return listed


def _time(value: Any, name: str) -> int:
    return integer(value, name, -MAX_I64, MAX_I64)


def _optional(value: Any, name: str) -> int | None:
    return None if value is None else integer(value, name)


def _seconds(time_limit: float | None) -> float | None:
    if time_limit is None:
        return None
    seconds = real(time_limit, "time_limit")
    if not seconds >= 0:
        raise ValueError(f"time_limit must be at least 0 seconds, got {seconds}")
    return seconds
