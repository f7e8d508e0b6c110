"""What warpdice.torch and warpdice.jax share: the rules for shapes, types and derivatives.

PyTorch's compiler traces this module, with lengths that may be symbolic.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

from ._counts import CLOSE_TO_ONE

Shape: TypeAlias = tuple[Any, ...]

REALS = ("float32", "float64", "float16", "bfloat16")
COUNTS = ("int64", "int32")
INTEGERS = (*COUNTS, "int8", "int16", "uint8", "uint16", "uint32", "uint64")
DTYPES = {
    "real": REALS,
    "count": COUNTS,
    "place": INTEGERS,
    "pick": (*INTEGERS, "bool"),
    "word": ("uint32",),
    "key": (),
}


class ArgumentError(ValueError, RuntimeError):
    """A bad value or shape. JAX raises the first of these for one, and PyTorch the second."""


@dataclass(frozen=True)
class Operation:
    """Something that the library does with a key.

    The axes of its draws come first in the result, and the first of them are those of a batch of
    keys. Each operand is a number, or an array that is broadcast to the draws.
    """

    name: str
    operands: tuple[str, ...]
    result: Literal["real", "count", "place", "pick", "word", "key"]
    # For each operand: "one" if the derivative is 1, "fixed" if no operand changes it, "varying"
    # for any other, and "gradient" where only a weighted sum has one. "same" is a linear operation,
    # and "" has none.
    derivatives: tuple[str, ...] = ()
    # The axes after those of the draws, in each operand and in the result.
    own_axes: tuple[int, ...] = (0, 0, 0, 0)
    result_axes: int = 0
    # Whether it adds up its last operand, whose shape is then that of the draws.
    sums: bool = False

    def by(self, place: int) -> "Operation":
        """The operation that gives the derivative, or the gradient, by an operand."""
        name = f"{self.name}_by_{self.operands[place]}"
        if self.derivatives[place] != "gradient":
            return Operation(name, self.operands, "real")
        own_axes = (*self.own_axes, self.result_axes)
        return Operation(
            name, (*self.operands, "weights"), "real", (), own_axes, self.own_axes[place], sums=True
        )


INTEGERS_BETWEEN = Operation("integers", ("low", "high", "endpoint"), "pick")
BITS = Operation("bits", (), "word")
PERMUTATION = Operation("permutation", ("count",), "place", (), (0,), 1)
DIRICHLET = Operation("dirichlet", ("alpha",), "real", ("gradient",), (1,), 1)
MULTIVARIATE_NORMAL = Operation(
    "multivariate_normal", ("mean", "cov", "tol"), "real", ("one", "gradient", ""), (1, 2, 0), 1
)
MULTINOMIAL = Operation("multinomial", ("n", "pvals"), "count", (), (0, 1), 1)
MULTIVARIATE_HYPERGEOMETRIC = Operation(
    "multivariate_hypergeometric", ("colors", "nsample"), "count", (), (1, 0), 1
)
FROM_LOGITS = Operation("categorical_from_logits", ("logits",), "count", (), (1,))
FROM_PROBS = Operation("categorical_from_probs", ("probs",), "count", (), (1,))
DROPOUT = Operation("dropout", ("x", "p"), "real", ("same", ""))
STOCHASTIC_ROUND = Operation("stochastic_round", ("x",), "real", ("one",))
FOLD_IN = Operation("fold_in", ("data",), "key", (), (0,), 1)
SPLIT = Operation("split", (), "key", (), (), 2)
SUM_TO = Operation("sum_to", ("terms",), "real", ("one",), sums=True)

OTHER_OPERATIONS = (
    INTEGERS_BETWEEN,
    BITS,
    PERMUTATION,
    DIRICHLET,
    MULTIVARIATE_NORMAL,
    MULTINOMIAL,
    MULTIVARIATE_HYPERGEOMETRIC,
    FROM_LOGITS,
    FROM_PROBS,
    DROPOUT,
    STOCHASTIC_ROUND,
    FOLD_IN,
    SPLIT,
    SUM_TO,
)


def check_dtype(operation: Operation, dtype: str) -> None:
    allowed = DTYPES[operation.result]
    if dtype not in allowed:
        raise TypeError(f"{operation.name}: dtype must be {' or '.join(allowed)}, got {dtype}")


def check_operand(operation: Operation, place: int, dtype: str | None) -> None:
    """`dtype` is None for a number."""
    name = operation.operands[place]
    needs_array = operation.own_axes[place] > 0 or name == "x"
    if dtype is None:
        if needs_array:
            raise TypeError(f"{operation.name}: {name} must be an array, got a number")
        return
    if name in ("p", "tol") and operation.name in ("dropout", "multivariate_normal"):
        raise TypeError(f"{operation.name}: {name} must be a Python number, got an array")
    allowed = (*REALS, *DTYPES["pick"])
    if name in ("x", "logits", "probs"):
        allowed = REALS
    elif operation.name in ("integers", "fold_in"):
        allowed = DTYPES["pick"]
    if dtype not in allowed:
        raise TypeError(f"{operation.name}: {name} must hold {' or '.join(allowed)}, got {dtype}")


def broadcast(shapes: Sequence[Shape]) -> Shape | None:
    """None if they do not broadcast together."""
    common: list[Any] = []
    for shape in shapes:
        common = [1] * (len(shape) - len(common)) + common
        for axis in range(-len(shape), 0):
            if common[axis] == 1:
                common[axis] = shape[axis]
            elif shape[axis] != 1 and shape[axis] != common[axis]:
                return None
    return tuple(common)


def fits(shape: Shape, whole: Shape) -> bool:
    return broadcast([whole, shape]) == whole


def shape_of(size: Any) -> Shape:
    shape = tuple(size) if isinstance(size, (tuple, list)) else (size,)
    for length in shape:
        if not hasattr(type(length), "__index__") and not isinstance(length, int):
            raise TypeError(f"size must be an integer or a tuple of integers, got {size}")
        if length < 0:
            raise ArgumentError(f"size must not be negative, got {size}")
    return shape


def _beside_batch(operation: Operation, name: str, own: Shape, batch: Shape, size: Shape) -> Shape:
    """An operand has a part for each key in its first axes, or else all keys share it."""
    rest = own[len(batch) :]
    paired = own[: len(batch)] + (1,) * (len(size) - len(rest)) + rest
    pairs = len(own) >= len(batch) and fits(paired, batch + size)
    if pairs and fits(own, size) and paired != (1,) * (len(paired) - len(own)) + own:
        raise ArgumentError(
            f"{operation.name}: {name} of the shape {own} could have a part for each key or be "
            f"shared by all; give it the {len(paired)} axes of the result"
        )
    return paired if pairs else own


def lay_out(
    operation: Operation, batch: Shape, shapes: Sequence[Shape], size: Shape | None
) -> tuple[Shape, list[Shape]]:
    """The shape of the draws, and the operands' shapes so that they broadcast to it."""
    draws: list[Shape] = []
    for place, shape in enumerate(shapes):
        name, rank = operation.operands[place], len(shape) - operation.own_axes[place]
        if rank < 0 or 0 in shape[rank:]:
            raise ArgumentError(
                f"{operation.name}: {name} must end in {operation.own_axes[place]} axes that are "
                f"not empty, got the shape {shape}"
            )
        own = shape[:rank]
        draws.append(
            _beside_batch(operation, name, own, batch, size)
            if batch and own and size is not None
            else own
        )
    common = broadcast(draws)
    whole = None
    if size is not None:
        whole = batch + size if common is not None and fits(common, batch + size) else None
    elif common is not None and (not common or len(common) >= len(batch)):
        whole = broadcast([common, batch + (1,) * (len(common) - len(batch))])
    if whole is None:
        keys = f" for a batch of keys of the shape {batch}" if batch else ""
        target = "together" if size is None else f"to the size {size}"
        raise ArgumentError(
            f"{operation.name}: the shapes {list(shapes)} do not broadcast {target}{keys}"
        )
    return whole, [
        own + shape[len(shape) - operation.own_axes[place] :]
        for place, (own, shape) in enumerate(zip(draws, shapes, strict=True))
    ]


def row_of(operation: Operation, operands: Sequence[Any]) -> Shape:
    """The shape of one draw."""
    if operation.result_axes == 0:
        return ()
    if operation.name == "permutation":
        return shape_of(operands[0])
    rows = [
        tuple(operand.shape)[-axes:]
        for operand, axes in zip(operands, operation.own_axes, strict=True)
        if axes
    ]
    if operation.name == "multivariate_normal" and rows[1] != rows[0] * 2:
        raise ArgumentError(
            f"mean and cov must end in (n,) and (n, n), got {rows[0]} and {rows[1]}"
        )
    return rows[0]


def axis_after(batch: Shape, shape: Shape, axis: int) -> int:
    """For `permutation`: the place of an axis that counts from the end of the batch's."""
    rank = len(shape) - len(batch)
    if not -rank <= axis < rank or not fits(shape[: len(batch)], batch):
        raise ArgumentError(
            f"permutation: x must have the axes {batch} of the keys, and then an axis {axis}, "
            f"got the shape {shape}"
        )
    return len(batch) + axis % rank


def ends_of(low: Any, high: Any, endpoint: bool) -> tuple[Any, Any, int]:
    """The operands of `integers`, each of which fits 64 bits if the range does."""
    if high is None:
        low, high = 0, low
    if isinstance(high, int) and high >= 2**63 and not endpoint:
        return low, high - 1, 1
    return low, high, int(endpoint)


def tolerance_of(check_valid: str, tol: float, method: str) -> float:
    if check_valid not in ("raise", "warn", "ignore") or method not in ("svd", "eigh", "cholesky"):
        raise ArgumentError(f"check_valid or method is not one of NumPy's: {check_valid}, {method}")
    if not tol >= 0:
        raise ArgumentError(f"tol must be a number that is not negative, got {tol}")
    return float(tol) if check_valid == "raise" else float("inf")


def choices_of(logits: Any, probs: Any) -> Any:
    if (logits is None) == (probs is None):
        raise TypeError("categorical: give either logits or probs")
    return probs if logits is None else logits


def completed(pvals: Any) -> Any:
    """As in Generator, the last category of a list takes what the others leave."""
    is_plain = (
        isinstance(pvals, (list, tuple))
        and len(pvals) > 0
        and all(isinstance(p, (int, float)) for p in pvals)
    )
    if not is_plain:
        return pvals
    rest = 1 - sum(pvals[:-1])
    takes_rest = (
        abs(rest - pvals[-1]) > CLOSE_TO_ONE and rest > -CLOSE_TO_ONE and 0 <= pvals[-1] <= 1
    )
    return [*pvals[:-1], max(rest, 0.0)] if takes_rest else pvals


def signed(number: int, name: str) -> int:
    """The same 64 bits as an int64."""
    if not -(2**63) <= number < 2**64:
        raise ArgumentError(f"{name} must fit 64 bits, got {number}")
    return number - 2**64 if number >= 2**63 else number


def index_strides(shape: Shape, batch_rank: int) -> tuple[int, ...]:
    """How the number of a draw changes along each axis. Each key counts from 0."""
    strides = [0] * len(shape)
    stride = 1
    for axis in range(len(shape) - 1, batch_rank - 1, -1):
        strides[axis] = stride
        stride = stride * shape[axis]
    return tuple(strides)
