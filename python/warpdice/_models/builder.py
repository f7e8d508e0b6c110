"""What the readers of models share: the values of dimensions, and a program being written."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from .._arguments import MAX_I64, integer, shown

Dims: TypeAlias = Mapping[str, int | Sequence[int]]
# A number, the name of a symbolic dimension, or None for one without a name.
Shape: TypeAlias = Sequence[int | str | None]


def symbol_values(dims: Dims, inputs: Mapping[str, Shape], others: Iterable[str]) -> dict[str, int]:
    """The values that `dims` gives to symbols, by their names or through the inputs' shapes."""
    symbols = {size for shape in inputs.values() for size in shape if isinstance(size, str)}
    symbols.update(others)
    values: dict[str, int] = {}

    def assign(symbol: str, value: int) -> None:
        if values.setdefault(symbol, value) != value:
            raise ValueError(f"dims gives {symbol!r} the values {values[symbol]} and {value}")

    for name, value in dims.items():
        if name in inputs and isinstance(value, Iterable):
            for declared, size in zip(
                inputs[name], given_shape(dims, name, inputs[name]), strict=True
            ):
                if isinstance(declared, str):
                    assign(declared, size)
        elif name in symbols:
            assign(name, integer(value, f"dims[{name!r}]", 0, MAX_I64))
        else:
            raise ValueError(
                f"dims has {shown(name)}: {shown(value)}, but it takes numbers for the symbolic "
                f"dimensions {sorted(symbols)}, and shapes for the inputs {list(inputs)}"
            )
    return values


def given_shape(dims: Dims, name: str, declared: Shape) -> list[int]:
    """The shape that `dims` gives to an input, which must agree with its fixed dimensions."""
    given = dims[name]
    sizes = given if isinstance(given, Iterable) else [given]
    shape = [integer(size, f"dims[{name!r}]", 0, MAX_I64) for size in sizes]
    if len(shape) != len(declared) or any(
        isinstance(fixed, int) and fixed != size
        for fixed, size in zip(declared, shape, strict=True)
    ):
        raise ValueError(f"dims gives {name!r} the shape {shape}, but it has {list(declared)}")
    return shape


def input_shape(dims: Dims, values: Mapping[str, int], name: str, declared: Shape) -> list[int]:
    if isinstance(dims.get(name), Iterable):
        return given_shape(dims, name, declared)
    shape = [values.get(size, size) if isinstance(size, str) else size for size in declared]
    known = [size for size in shape if isinstance(size, int)]
    if len(known) < len(shape):
        unknown = next(size for size in shape if not isinstance(size, int))
        example = [size if isinstance(size, int) else 1 for size in shape]
        by_name = f"dims={{{unknown!r}: 1}} or " if unknown else ""
        raise ValueError(
            f"input {name!r} has the shape {shape}; give its unknown dimensions, "
            f"as in {by_name}dims={{{name!r}: {example}}}"
        )
    return known


@dataclass
class Statement:
    name: str
    reads: list[str]
    writes: list[str]
    may_overwrite: list[str]
    is_pure: bool


@dataclass
class Builder:
    """Names that are not among the arrays are weights, and the program leaves them out."""

    arrays: dict[str, dict[str, Any]] = field(default_factory=dict)
    inputs: list[str] = field(default_factory=list)
    outputs: list[str] = field(default_factory=list)
    statements: list[Statement] = field(default_factory=list)

    def program(self) -> dict[str, Any]:
        return {
            "version": 1,
            "arrays": self.arrays,
            "inputs": self._in_arena(self.inputs),
            "outputs": self._in_arena(self.outputs),
            "statements": [self._fields_of(statement) for statement in self.statements],
        }

    def _fields_of(self, statement: Statement) -> dict[str, Any]:
        fields: dict[str, Any] = {
            "name": statement.name,
            "reads": self._in_arena(statement.reads),
            "writes": self._in_arena(statement.writes),
        }
        if hints := self._in_arena(statement.may_overwrite):
            fields["may_overwrite"] = hints
        return fields | ({"cost": 1} if statement.is_pure else {"pure": False})

    def _in_arena(self, names: Iterable[str]) -> list[str]:
        return [name for name in dict.fromkeys(names) if name in self.arrays]
