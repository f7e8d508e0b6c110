"""The memory planner, and its packer alone."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from . import _core
from ._arguments import MAX_I64, PathLike, document, integer, path_to_read, real, shown, text

Buffer: TypeAlias = Mapping[str, Any] | Sequence[int]

NEEDED = ("lower", "upper", "size")
KNOWN = ("id", *NEEDED, "alignment", "gaps", "hint", "offset")


@dataclass(frozen=True)
class Plan:
    """An order for the statements, and each array's offset in one arena."""

    order: list[str]
    removed_copies: list[str]
    offsets: dict[str, int]
    arena_bytes: int
    lower_bound_bytes: int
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
    program: Mapping[str, Any] | PathLike,
    *,
    reorder: bool = True,
    remove_copies: bool = True,
    time_limit: float | None = None,
) -> Plan:
    """Plans what `warpdice plan` reads, as a dict or a file."""
    source, is_path = document(program, "program")
    return Plan(
        **_core.plan(source, is_path, bool(reorder), bool(remove_copies), _seconds(time_limit))
    )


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
