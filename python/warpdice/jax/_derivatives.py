"""The rules by which JAX differentiates an operation."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.custom_derivatives import SymbolicZero
from jax.extend.core import Primitive
from jax.interpreters import ad, batching, mlir

from warpdice._keyed import SUM_TO, Shape

from ._ffi import ARRAY, NO_KEY, Call, run, varying_like


@partial(jax.custom_jvp, nondiff_argnums=(1,))
def _sum_to(terms: Any, shape: Shape) -> Any:
    return run(Call(SUM_TO, (NO_KEY, ARRAY), shape, terms.dtype), terms)


@_sum_to.defjvp
def _sum_tangent(shape: Shape, terms: Sequence[Any], tangents: Sequence[Any]) -> tuple[Any, Any]:
    axes = [axis for axis, length in enumerate(shape) if length == 1]
    return _sum_to(terms[0], shape), tangents[0].sum(axes, keepdims=True)


def _broadcast(x: Any, *, shape: Shape) -> Any:
    return jnp.broadcast_to(x, shape)


def _batched_spread(arrays: Sequence[Any], axes: Sequence[int], *, shape: Shape) -> tuple[Any, int]:
    x = jnp.moveaxis(arrays[0], axes[0], 0)
    return _spread.bind(x, shape=(len(x), *shape)), 0


# XLA's own sums add in a different order on each device, so a broadcast gets ours as its transpose.
_spread = Primitive("warpdice_spread")
_spread.def_impl(_broadcast)
_spread.def_abstract_eval(
    lambda x, *, shape: jax.make_jaxpr(partial(_broadcast, shape=shape))(x).out_avals[0]
)
mlir.register_lowering(_spread, mlir.lower_fun(_broadcast, multiple_results=False))
ad.deflinear2(_spread, lambda weights, x, *, shape: [_sum_to(weights, x.aval.shape)])
batching.primitive_batchers[_spread] = _batched_spread


def _padded(array: Any, rank: int) -> Any:
    return jnp.expand_dims(array, range(rank - array.ndim))


def _precision(call: Call) -> Any:
    return np.dtype(np.float64 if call.dtype == np.float64 else np.float32)


@partial(jax.custom_jvp, nondiff_argnums=(0,))
def _last_derivative(call: Call, *arrays: Any) -> Any:
    return run(call, *arrays)


@_last_derivative.defjvp
def _refuse(call: Call, arrays: Any, tangents: Any) -> Any:
    raise NotImplementedError(f"warpdice has no derivative of {call.operation.name}")


def _term(call: Call, arrays: Sequence[Any], place: int, tangent: Any) -> Any:
    kind = call.operation.derivatives[place]
    change = _padded(tangent.astype(_precision(call)), len(call.shape))
    change = change if change.shape == call.shape else _spread.bind(change, shape=call.shape)
    if kind == "one":
        return change
    if kind == "same":
        # The operation is linear, and gives its own derivative for ones.
        ones = jnp.ones((1,) * len(call.shape), _precision(call))
        factor = run(replace(call, dtype=_precision(call)), arrays[0], ones, *arrays[2:])
        return jnp.where(factor == 0, 0, change * factor)
    by_place = replace(call, operation=call.operation.by(place), dtype=_precision(call))
    return change * _last_derivative(
        by_place, *(jax.lax.stop_gradient(arrays) if kind == "fixed" else arrays)
    )


@partial(jax.custom_jvp, nondiff_argnums=(0,))
def _of_values(call: Call, *arrays: Any) -> Any:
    return run(call, *arrays)


@partial(_of_values.defjvp, symbolic_zeros=True)
def _tangent(call: Call, arrays: Sequence[Any], tangents: Sequence[Any]) -> tuple[Any, Any]:
    values = _of_values(call, *arrays)
    terms = [
        _term(call, arrays, place, tangent)
        for place, tangent in zip(call.places, tangents, strict=True)
        if not isinstance(tangent, SymbolicZero) and tangent.dtype != jax.dtypes.float0
    ]
    return values, sum(terms[1:], terms[0]).astype(call.dtype) if terms else jnp.zeros_like(values)


@partial(jax.custom_vjp, nondiff_argnums=(0,))
def _of_rows(call: Call, *arrays: Any) -> Any:
    return run(call, *arrays)


def _gradients(call: Call, arrays: Sequence[Any], weights: Any) -> tuple[Any, ...]:
    gradients: list[Any] = []
    for place, array in zip(call.places, arrays, strict=True):
        if not jnp.issubdtype(array.dtype, jnp.floating):
            gradients.append(None)
            continue
        shape = _padded(array, call.rank + call.own_axes(place)).shape
        if call.operation.derivatives[place] == "one":
            gradient = _sum_to(weights.astype(_precision(call)), shape)
        else:
            by_place = Call(call.operation.by(place), (*call.slots, ARRAY), shape, _precision(call))
            gradient = _last_derivative(by_place, *arrays, weights)
        gradients.append(gradient.reshape(array.shape).astype(array.dtype))
    return tuple(gradients)


_of_rows.defvjp(lambda call, *arrays: (_of_rows(call, *arrays), arrays), _gradients)


def apply(call: Call, *given: Any) -> Any:
    arrays = [varying_like(array, given) for array in given]
    derivatives = call.operation.derivatives
    if not any(isinstance(array, jax.core.Tracer) for array in arrays) or not derivatives:
        return run(call, *arrays)
    return (_of_rows if "gradient" in derivatives else _of_values)(call, *arrays)
