"""The functions of warpdice.torch and warpdice.jax that draw from a distribution."""

import textwrap
from dataclasses import dataclass

from .derivatives import names_in
from .descriptions import Distribution
from .python import Method, described, methods_of, name_of, number
from .sources import NOTICE


@dataclass
class Function:
    name: str
    summary: str
    # The expressions for its Operation and for the operands.
    operation: str
    operands: str
    # The declarations before `size`, after it, and after the star.
    before: list[str]
    after: list[str]
    keywords: list[str]
    # The docstring's lines for its parameters.
    parameters: list[str]
    has_rows: bool = False
    dtype: str = "dtype"


DTYPE = "dtype: DType = None"
OUT = "out: Array | None = None"
SEE = "The parameters are those of `warpdice.Generator.{}`."

OTHERS = [
    Function(
        "integers",
        "Integers of [low, high), each exactly as likely.",
        "_keyed.INTEGERS_BETWEEN",
        "_keyed.ends_of(low, high, endpoint)",
        ["low: Values", "high: Values | None = None"],
        [DTYPE, "endpoint: bool = False", OUT],
        [],
        [],
    ),
    Function(
        "bits",
        "Raw words of Philox, as uint32.",
        "_keyed.BITS",
        "()",
        [],
        [OUT],
        [],
        [],
        has_rows=True,
        dtype="None",
    ),
    Function(
        "dirichlet",
        "The Dirichlet distribution, whose draws are rows that sum to 1.",
        "_keyed.DIRICHLET",
        "(alpha,)",
        ["alpha: Values"],
        [DTYPE, OUT],
        [],
        [],
        has_rows=True,
    ),
    Function(
        "multivariate_normal",
        "The multivariate normal distribution. A covariance that is not valid gives NaN.",
        "_keyed.MULTIVARIATE_NORMAL",
        "(mean, cov, _keyed.tolerance_of(check_valid, tol, method))",
        ["mean: Values", "cov: Values"],
        ['check_valid: str = "raise"', "tol: float = 1e-8"],
        ['method: str = "svd"', DTYPE, OUT],
        [],
        has_rows=True,
    ),
    Function(
        "multinomial",
        "How many of n trials fall in each category. Each row of pvals must add up to 1.",
        "_keyed.MULTINOMIAL",
        "(n, _keyed.completed(pvals))",
        ["n: Values", "pvals: Values"],
        [DTYPE, OUT],
        [],
        [],
        has_rows=True,
    ),
    Function(
        "multivariate_hypergeometric",
        "How many items of each colour are in a sample that is taken without replacement.",
        "_keyed.MULTIVARIATE_HYPERGEOMETRIC",
        "(colors, nsample)",
        ["colors: Values", "nsample: Values"],
        ['method: str = "marginals"'],
        [DTYPE, OUT],
        [],
        has_rows=True,
    ),
    Function(
        "categorical",
        "Places along the last axis of `logits`, by their softmax, or of `probs`.",
        "_keyed.FROM_LOGITS if probs is None else _keyed.FROM_PROBS",
        "(_keyed.choices_of(logits, probs),)",
        ["*", "logits: Values | None = None", "probs: Values | None = None"],
        [DTYPE, OUT],
        [],
        [],
        has_rows=True,
    ),
]


def kind_of(one: Distribution, expression: str) -> str:
    """As Operation.derivatives describes."""
    if expression == "1":
        return "one"
    is_fixed = set(one.standard) == set(one.names) and names_in(expression) <= {"z"}
    return "fixed" if is_fixed else "varying"


def operation(one: Distribution) -> str:
    result = "pick" if one.sampler.method == "pick" else "count" if one.is_integer else "real"
    kinds = tuple(kind_of(one, expression) for expression in one.derivatives)
    return (
        f"{one.name.upper()} = Operation({one.name!r}, {tuple(one.names)}, {result!r}, {kinds})\n"
    )


def function_of(method: Method) -> Function:
    def declarations(*, are_keywords: bool) -> list[str]:
        return [
            f"{name_of(p)}: Values"
            + ("" if p.default is None else f" = {number(float(p.default))}")
            for p in method.parameters
            if p.keyword_only == are_keywords
        ]

    values = "".join(f"{method.fixed.get(p.name, name_of(p))}, " for p in method.one.parameters)
    return Function(
        method.name,
        method.summary,
        f"operations.{method.one.name.upper()}",
        f"({values.rstrip()})",
        declarations(are_keywords=False),
        [DTYPE, *['method: str = "zig"'] * method.has_method, OUT],
        declarations(are_keywords=True),
        described(method),
    )


def docstring(function: Function, placement: list[str]) -> str:
    lines = [textwrap.fill(function.summary, 92), ""]
    if not function.parameters:
        lines += [SEE.format(function.name), ""]
    lines += [
        "Parameters",
        "----------",
        "key : array",
        "    A key, or a batch of keys, whose axes come first in the result.",
        *function.parameters,
        "size : int or tuple of ints, optional",
        "    The shape of each key's draws. The parameters are broadcast to it.",
        *placement,
    ]
    return textwrap.indent('"""' + "\n".join(lines) + '\n"""', "    ")


def signature(function: Function, last: str, *, has_out: bool) -> str:
    star = [] if "*" in function.before else ["*"]
    taken = [
        "key: Array",
        *function.before,
        "size: Size = None",
        *function.after,
        *star,
        *function.keywords,
        last,
    ]
    return f"def {function.name}({', '.join(d for d in taken if has_out or d != OUT)}) -> Array:"


def for_torch(function: Function) -> str:
    draw = "draw_any" if function.has_rows else "draw"
    draw = "choose" if function.name == "categorical" else draw
    call = f"{draw}({function.operation}, key, {function.operands}"
    placement = [
        "device : torch.device, optional",
        "    By default that of the tensors among the parameters, or else the key's.",
    ]
    text = f"""

{signature(function, "device: Device = None", has_out=True)}
{docstring(function, placement)}
    return {call}, size, {function.dtype}, out, device)
"""
    if function.has_rows:
        return text
    keywords = [*function.keywords, *(d for d in function.after if d.startswith("endpoint"))]
    taken = [
        "key: Array",
        "tensor: Array",
        *function.before,
        *(["*", *keywords] if keywords else []),
    ]
    return f'''{text}

def {function.name}_({", ".join(taken)}) -> Array:
    """Fills a tensor, a parameter or a DTensor as `{function.name}` would, without gradients."""
    return fill({function.operation}, key, {function.operands}, tensor)
'''


def for_jax(function: Function) -> str:
    placement = [
        "out_sharding : NamedSharding or PartitionSpec, optional",
        "    How the result is split among devices.",
    ]
    return f"""

{signature(function, "out_sharding: Any = None", has_out=False)}
{docstring(function, placement)}
    return draw({function.operation}, key, {function.operands}, size, {function.dtype},
                out_sharding)
"""


def module(imports: str, aliases: str, names: list[str], body: str) -> str:
    return f'''"""{NOTICE}"""

import math
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
{imports}

from warpdice import _keyed
from warpdice.generated import operations

{aliases}
Values: TypeAlias = (
    float | Array | np.number[Any] | np.ndarray[Any, Any] | list[Any] | tuple[Any, ...]
)
Size: TypeAlias = int | Sequence[int] | None

__all__ = {names}
{body}'''


def files(distributions: list[Distribution]) -> dict[str, str]:
    functions = [*map(function_of, methods_of(distributions)), *OTHERS]
    names = [function.name for function in functions]
    in_place = [f"{function.name}_" for function in functions if not function.has_rows]
    listed = "".join(f"\n    {one.name.upper()}," for one in distributions)
    return {
        "python/warpdice/generated/operations.py": f'"""{NOTICE}"""\n\n'
        "from warpdice._keyed import Operation\n\n"
        f"{''.join(map(operation, distributions))}\nDISTRIBUTIONS = ({listed}\n)\n",
        "python/warpdice/generated/for_torch.py": module(
            "import torch\nfrom torch import Tensor as Array\n\n"
            "from warpdice.torch._calls import choose, draw, draw_any, fill",
            "DType: TypeAlias = torch.dtype | str | None\n"
            "Device: TypeAlias = torch.device | str | int | None",
            names + in_place,
            "".join(map(for_torch, functions)),
        ),
        "python/warpdice/generated/for_jax.py": module(
            "from jax import Array\nfrom jax.typing import DTypeLike\n\n"
            "from warpdice.jax._calls import draw",
            "DType: TypeAlias = DTypeLike | None",
            names,
            "".join(map(for_jax, functions)),
        ),
    }
