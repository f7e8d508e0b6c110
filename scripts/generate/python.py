"""The methods of Python's Generator, with docstrings in NumPy's form."""

import textwrap
from dataclasses import dataclass, field

from .descriptions import Distribution, Parameter, literal
from .sources import NOTICE

DOMAINS = {
    "finite": "It must be finite.",
    "extended": "It may be infinite.",
    "positive": "It must be positive.",
    "scale": "It must be positive.",
    "range": "It must not be negative.",
    "count": "It must be an integer, and not negative.",
}

# The parameters for which NumPy's tests require that NaN gives NaN.
PASSES_NAN = {"kappa", "nonc"}


def name_of(parameter: Parameter) -> str:
    return parameter.python or parameter.name


def number(value: float) -> str:
    return literal(value).replace("inf", "math.inf")


@dataclass
class Method:
    """A distribution, with the parameters in `fixed` set to those numbers."""

    name: str
    summary: str
    one: Distribution
    fixed: dict[str, float] = field(default_factory=dict)

    @property
    def parameters(self) -> list[Parameter]:
        return [p for p in self.one.parameters if p.name not in self.fixed]

    @property
    def has_method(self) -> bool:
        return self.name == "standard_exponential"


# NumPy's names for special cases.
STANDARD = {
    "random": ("The uniform distribution on [0, 1).", "uniform", {"low": 0.0, "high": 1.0}),
    "standard_normal": (
        "The normal distribution with the mean 0 and the standard deviation 1.",
        "normal",
        {"loc": 0.0, "scale": 1.0},
    ),
    "standard_exponential": (
        "The exponential distribution with the mean 1.",
        "exponential",
        {"scale": 1.0},
    ),
    "standard_gamma": ("The gamma distribution with the scale 1.", "gamma", {"scale": 1.0}),
    "standard_cauchy": (
        "The Cauchy distribution with the median 0 and the scale 1.",
        "cauchy",
        {"loc": 0.0, "scale": 1.0},
    ),
}


def paragraph(text: str, indent: int) -> str:
    return textwrap.fill(text, 92, initial_indent=" " * indent, subsequent_indent=" " * indent)


def described(method: Method) -> list[str]:
    """A docstring's lines for the parameters."""
    lines = []
    for parameter in method.parameters:
        is_probability = parameter.domain == "range" and parameter.max == 1
        domain = "It must be from 0 to 1." if is_probability else DOMAINS[parameter.domain]
        if parameter.or_zero or parameter.min == 0:
            domain = domain if is_probability else "It must not be negative."
        lines += [
            f"{name_of(parameter)} : number or array",
            paragraph(f"{parameter.doc} {domain}", 4),
        ]
    return lines


def docstring(method: Method, dtypes: str) -> str:
    one = method.one
    lines = [paragraph(method.summary, 0), "", "Parameters", "----------", *described(method)]
    example = "".join(
        f"{name_of(parameter)}={number(value)}, "
        for parameter, value in zip(one.parameters, one.test_cases[0], strict=True)
        if parameter in method.parameters
    )
    lines += [
        "size : int or tuple of ints, optional",
        "    The shape of the result." + " The parameters are broadcast to it." * bool(example),
        "dtype : dtype, optional",
        f"    {dtypes}",
    ]
    if method.has_method:
        lines += ['method : {"zig", "inv"}, optional', "    Both give the same values."]
    lines += [
        "out : array, optional",
        "    An array to fill, with any strides, on the host or on a GPU.",
        "",
        "Returns",
        "-------",
        "array or number",
        "    A number if there is no `size`, no `out`, and no array among the parameters.",
        "",
        "Examples",
        "--------",
        f">>> warpdice.Generator(1).{method.name}({example}size=(2, 3)).shape",
        "(2, 3)",
    ]
    return textwrap.indent('"""' + "\n".join(lines) + '\n"""', " " * 8)


def signature(
    method: Method,
    values: str,
    result: str,
    *,
    receiver: str = "self",
    size: str = "Size",
    dtype: str = "DTypeLike | None",
    out: str = "None",
) -> str:
    def declaration(parameter: Parameter) -> str:
        default = "" if parameter.default is None else f" = {number(float(parameter.default))}"
        return f"{name_of(parameter)}: {values}{default}"

    taken = [receiver, *(declaration(p) for p in method.parameters if not p.keyword_only)]
    taken += [f"size: {size} = None", f"dtype: {dtype} = None"]
    if method.has_method:
        taken.append('method: Literal["zig", "inv"] = "zig"')
    keywords = [declaration(p) for p in method.parameters if p.keyword_only]
    if out == "OutT":
        keywords.insert(0, "out: OutT")
    else:
        taken.append(f"out: {out} = None")
    if keywords:
        taken += ["*", *keywords]
    return f"    def {method.name}({', '.join(taken)}) -> {result}:"


def overloads(method: Method) -> str:
    scalar, element = ("int", "np.int64") if method.one.is_integer else ("float", "np.float64")
    on_host = "self: Draws[HostArray]"
    signatures = [
        signature(method, "Number", scalar, size="None"),
        signature(method, "HostValues", f"NDArray[{element}]", receiver=on_host, dtype="None"),
        signature(method, "HostValues", "ArrayT"),
        signature(method, "Values", "OutT", out="OutT"),
        signature(method, "Values", "Any", out="Any"),
    ]
    return "".join(f"    @overload\n{line} ...\n" for line in signatures)


def definition(method: Method) -> str:
    one = method.one
    if one.sampler.method == "pick":
        allowed, dtypes = (
            "INTEGERS_OR_BOOL",
            "int64 (the default), any other integer type, or bool.",
        )
    elif one.is_integer:
        allowed, dtypes = "INTEGERS", "int64 (the default) or int32."
    else:
        allowed, dtypes = "FLOATS", "float64 (the default), float32, float16 or bfloat16."
    values = {name_of(p): str(method.fixed.get(p.name, name_of(p))) for p in one.parameters}
    given = ", ".join(f'"{name}": {value}' for name, value in values.items())
    numbers = ", ".join(values.values())
    draw = f'return self._draw("{one.name}", {{{given}}}, size, {allowed}, dtype, out)'
    for name in PASSES_NAN.intersection(values):
        arguments = f'"{name}", "{one.name}", {{{given}}}, size, dtype, out'
        draw = f"return self._draw_passing_nan({arguments})"
    if method.name == "uniform":
        lines = [
            "try:",
            f"    {draw}",
            "except ValueError:",
            "    check_width(low, high)",
            "    raise",
        ]
        draw = "\n        ".join(lines)
    return f"""
{overloads(method)}{signature(method, "Any", "Any", out="Any")}
{docstring(method, dtypes)}
        if dtype is None and out is None:
            values = _small_{one.name}(self._state, self._is_cpu, size, {numbers})
            if values is not None:
                return values
        {draw}
"""


def methods_of(distributions: list[Distribution]) -> list[Method]:
    named = {one.name: one for one in distributions}
    return [Method(one.name, one.summary, one) for one in distributions] + [
        Method(name, summary, named[parent], fixed)
        for name, (summary, parent, fixed) in STANDARD.items()
    ]


def files(distributions: list[Distribution]) -> dict[str, str]:
    named = [one.name for one in distributions]
    small_draws = "".join(f'_small_{name} = small_draws_of("{name}")\n' for name in named)
    text = f'''# mypy: disable-error-code="override, overload-overlap"
"""{NOTICE}"""

from __future__ import annotations

import math
from typing import Any, Literal, overload

import numpy as np
from numpy.typing import DTypeLike, NDArray

from warpdice._arguments import FLOATS, INTEGERS, INTEGERS_OR_BOOL
from warpdice._core import small_draws_of
from warpdice._draws import Draws, check_width
from warpdice._types import ArrayT, HostArray, HostValues, Number, OutT, Size, Values

{small_draws}

class Distributions(Draws[ArrayT]):
    """The part of Generator that has a method for each distribution."""
{"".join(map(definition, methods_of(distributions)))}'''
    return {
        "python/warpdice/generated/__init__.py": f'"""{NOTICE}"""\n',
        "python/warpdice/generated/distributions.py": text,
    }
