"""Banded solvers. JAX derives their derivatives from the product with the matrix."""

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import jax
import jax.numpy as jnp
import numpy as np
from jax.custom_batching import custom_vmap
from jax.experimental.custom_partitioning import custom_partitioning
from jax.sharding import AbstractMesh, NamedSharding, PartitionSpec
from jax.typing import ArrayLike

from warpdice import _bands, _core
from warpdice._arguments import axis_in
from warpdice._bands import Method
from warpdice._keyed import Shape

from ._ffi import on_a_mesh, varying_like

Operand: TypeAlias = ArrayLike | Sequence[Any]

# Exported programs hold this name, so it changes if the attributes ever do.
TARGET = "warpdice_solve_v1"

jax.ffi.register_ffi_target(TARGET, _core.xla_solve_handler(False), platform="cpu")
jax.ffi.register_ffi_target(TARGET, _core.xla_solve_handler(True), platform="CUDA")


@dataclass(frozen=True)
class Solve:
    """All that is known when a solve is traced, apart from its arrays."""

    axis: int
    periodic: bool
    method: str
    transposed: bool = False


def solve_tridiagonal(
    lower: Operand,
    diag: Operand,
    upper: Operand,
    rhs: Operand,
    *,
    axis: int = -1,
    periodic: bool = False,
    method: Method = "auto",
    return_status: bool = False,
) -> Any:
    """Solves lower[i] x[i-1] + diag[i] x[i] + upper[i] x[i+1] = rhs[i], differentiably.

    The arguments are those of `warpdice.solve_tridiagonal`. A system without a solution gives NaN
    and raises nothing, and `return_status=True` adds each system's `warpdice.Status` as uint8.
    """
    return _solve((lower, diag, upper, rhs), axis, periodic, method, return_status)


def solve_pentadiagonal(
    lower2: Operand,
    lower: Operand,
    diag: Operand,
    upper: Operand,
    upper2: Operand,
    rhs: Operand,
    *,
    axis: int = -1,
    periodic: bool = False,
    method: Method = "auto",
    return_status: bool = False,
) -> Any:
    """Solves pentadiagonal systems, differentiably.

    The arguments are those of `warpdice.solve_pentadiagonal`. A system without a solution gives NaN
    and raises nothing, and `return_status=True` adds each system's `warpdice.Status` as uint8.
    """
    return _solve((lower2, lower, diag, upper, upper2, rhs), axis, periodic, method, return_status)


def _solve(
    given: Sequence[Any], axis: int, periodic: bool, method: Method, return_status: bool
) -> Any:
    _bands.check_method(method)
    arrays = [jnp.asarray(value) for value in given]
    axis = axis_in(axis, max(array.ndim for array in arrays))
    x, statuses = _differentiable(Solve(axis, bool(periodic), method), *arrays)
    return (x, statuses) if return_status else x


@functools.partial(jax.jit, static_argnums=0)
def _differentiable(solve: Solve, *given: Any) -> tuple[Any, Any]:
    shape = _bands.solution_shape([array.shape for array in given], solve.axis, solve.periodic)
    dtype = jnp.result_type(float, *given)
    dtype = dtype if dtype.itemsize >= 4 else jnp.dtype(jnp.float32)
    matrix_dtype = dtype if any(map(jnp.iscomplexobj, given[:-1])) else jnp.finfo(dtype).dtype
    *diagonals, rhs = (
        varying_like(array, given).reshape(_bands.with_rank(array.shape, len(shape), solve.axis))
        for array in given
    )
    diagonals = [
        _with_all_rows(diagonal.astype(matrix_dtype), offset, solve.axis, shape[solve.axis])
        for offset, diagonal in zip(_bands.offsets_of(len(diagonals)), diagonals, strict=True)
    ]

    def solve_all(rhs: Any, *diagonals: Any) -> Any:
        x, statuses = jax.lax.custom_linear_solve(
            functools.partial(_times, solve, diagonals),
            jnp.broadcast_to(rhs.astype(dtype), shape),
            lambda _, b: _run(solve, *diagonals, b),
            lambda _, b: _run(replace(solve, transposed=True), *diagonals, b),
            has_aux=True,
        )
        return x, statuses.squeeze(solve.axis)

    sharding = _explicit_sharding([rhs, *diagonals], solve.axis)
    if sharding is not None:
        solve_all = jax.sharding.auto_axes(solve_all, out_sharding=sharding)
    results: tuple[Any, Any] = solve_all(rhs, *diagonals)
    return results


def _explicit_sharding(arrays: Sequence[Any], axis: int) -> Any:
    """Where sharding is a part of the types, those of the results follow from the arrays'."""
    spec: list[Any] = [None] * arrays[0].ndim
    mesh = None
    for array in arrays:
        sharding = jax.typeof(array).sharding
        if sharding.mesh.explicit_axes:
            mesh = sharding.mesh
            for place, entry in enumerate(sharding.spec):
                if spec[place] is None and entry not in spec:
                    spec[place] = entry
    if mesh is None:
        return None
    specs = spec, spec[:axis] + spec[axis + 1 :]
    return tuple(NamedSharding(mesh, PartitionSpec(*own)) for own in specs)


def _with_all_rows(diagonal: Any, offset: int, axis: int, rows: int) -> Any:
    widths = [(0, 0)] * diagonal.ndim
    widths[axis] = _bands.padding_of(offset, diagonal.shape[axis], rows)
    return jnp.pad(diagonal, widths) if any(widths[axis]) else diagonal


def _times(solve: Solve, diagonals: Sequence[Any], x: Any) -> Any:
    """The product of the matrices and x."""
    rows = x.shape[solve.axis]
    terms = []
    for offset, diagonal in zip(_bands.offsets_of(len(diagonals)), diagonals, strict=True):
        if solve.periodic or offset == 0:
            terms.append(diagonal * jnp.roll(x, -offset, solve.axis))
        elif abs(offset) < rows:
            widths = [(0, 0, 0)] * x.ndim
            widths[solve.axis] = (-offset, offset, 0)
            shifted = jax.lax.pad(x, jnp.zeros((), x.dtype), widths)
            columns = jax.lax.broadcasted_iota(jnp.int32, x.shape, solve.axis) + offset
            # An ignored entry has no effect and no gradient, even beside NaN.
            terms.append(jnp.where((columns >= 0) & (columns < rows), diagonal, 0) * shifted)
    return sum(terms[1:], terms[0])


def _status_shape(solve: Solve, shape: Shape) -> Shape:
    return (*shape[: solve.axis], 1, *shape[solve.axis + 1 :])


def _run(solve: Solve, *arrays: Any) -> tuple[Any, Any]:
    """The arrays have one rank, and the right-hand sides are last and have the shape of all."""
    rhs = arrays[-1]
    if rhs.size == 0:
        results = rhs, jnp.zeros(_status_shape(solve, rhs.shape), jnp.uint8)
    else:
        results = _compiled(solve)(*arrays)
    return varying_like(results[0], arrays), varying_like(results[1], arrays)


def _call(solve: Solve, *arrays: Any) -> tuple[Any, ...]:
    rhs = arrays[-1]
    results = (
        jax.ShapeDtypeStruct(rhs.shape, rhs.dtype),
        jax.ShapeDtypeStruct(_status_shape(solve, rhs.shape), jnp.uint8),
    )
    numbers = np.array([solve.axis, solve.periodic, solve.transposed], np.int64)
    return tuple(jax.ffi.ffi_call(TARGET, results)(*arrays, method=solve.method, numbers=numbers))


@functools.lru_cache(maxsize=256)
def _compiled(solve: Solve) -> Any:
    sharded: Any = custom_partitioning(lambda *arrays: _call(solve, *arrays))
    sharded.def_partition(
        functools.partial(_partition, solve), sharding_rule=functools.partial(_sharding_rule, solve)
    )
    function: Any = custom_vmap(lambda *arrays: sharded(*arrays))
    function.def_vmap(functools.partial(_batched, solve))
    return function


def _batched(solve: Solve, size: int, are_mapped: Sequence[bool], *given: Any) -> tuple[Any, Any]:
    """The mapped axis comes first. Matrices that are not mapped are shared along it."""
    *diagonals, rhs = (
        a if is_mapped else a[None] for a, is_mapped in zip(given, are_mapped, strict=True)
    )
    rhs = jnp.broadcast_to(rhs, (size, *rhs.shape[1:]))
    return _run(replace(solve, axis=solve.axis + 1), *diagonals, rhs), (True, True)


def _sharding_rule(
    solve: Solve, mesh: Any, arrays: Sequence[Any], results: Sequence[Any]
) -> tuple[str, dict[str, Any]]:
    """The batch may be split, but not a system."""

    def factors(name: str, given: Sequence[Any]) -> str:
        return ", ".join(
            " ".join(
                f"{name}{place}_{axis}" if axis == solve.axis or length == 1 else f"batch{axis}"
                for axis, length in enumerate(array.shape)
            )
            for place, array in enumerate(given)
        )

    return f"{factors('array', arrays)} -> {factors('result', results)}", {}


def _partition(
    solve: Solve, _: Any, arrays: Sequence[Any], results: Sequence[Any]
) -> tuple[Any, ...]:
    """Each device solves its own systems."""
    sharding = on_a_mesh(results[0])
    mesh, shape = sharding.mesh, results[0].shape
    spec: list[Any] = [None] * len(shape)
    for axis, entry in enumerate(sharding.spec):
        names = () if entry is None else (entry,) if isinstance(entry, str) else tuple(entry)
        if axis != solve.axis and shape[axis] % math.prod(mesh.shape[name] for name in names) == 0:
            spec[axis] = entry

    def sharding_of(array: Any) -> Any:
        own = (
            None if length == 1 else entry for length, entry in zip(array.shape, spec, strict=True)
        )
        return NamedSharding(mesh, PartitionSpec(*own))

    def run_shard(*own: Any) -> Any:
        # An explicit mesh around the compilation would put its shardings inside the shard.
        with jax.sharding.use_abstract_mesh(AbstractMesh((), ())):
            return _call(solve, *own)

    return mesh, run_shard, tuple(map(sharding_of, results)), tuple(map(sharding_of, arrays))
