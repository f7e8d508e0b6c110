"""The methods of Python's Generator, with docstrings in NumPy's form."""

import textwrap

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


def name_of(parameter: Parameter) -> str:
    return parameter.python or parameter.name


def number(value: float) -> str:
    return literal(value).replace("inf", "math.inf")


def declaration(parameter: Parameter) -> str:
    default = "" if parameter.default is None else f" = {number(float(parameter.default))}"
    return f"{name_of(parameter)}: Values{default}"


def paragraph(text: str, indent: int) -> str:
    return textwrap.fill(text, 92, initial_indent=" " * indent, subsequent_indent=" " * indent)


def docstring(one: Distribution, dtypes: str) -> str:
    lines = [paragraph(one.summary, 0), "", "Parameters", "----------"]
    for parameter in one.parameters:
        is_probability = parameter.domain == "range" and parameter.max == 1
        domain = "It must be from 0 to 1." if is_probability else DOMAINS[parameter.domain]
        lines += [
            f"{name_of(parameter)} : number or array",
            paragraph(f"{parameter.doc} {domain}", 4),
        ]
    example = ", ".join(
        f"{name_of(parameter)}={number(value)}"
        for parameter, value in zip(one.parameters, one.test_cases[0], strict=True)
    )
    lines += [
        "size : int or tuple of ints, optional",
        "    The shape of the result. The parameters are broadcast to it.",
        "dtype : dtype, optional",
        f"    {dtypes}",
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
        f">>> warpdice.Generator(1).{one.name}({example}, size=(2, 3)).shape",
        "(2, 3)",
    ]
    return textwrap.indent('"""' + "\n".join(lines) + '\n"""', " " * 8)


def method(one: Distribution) -> str:
    if one.sampler.method == "pick":
        allowed, dtypes = (
            "INTEGERS_OR_BOOL",
            "int64 (the default), any other integer type, or bool.",
        )
    elif one.is_integer:
        allowed, dtypes = "INTEGERS", "int64 (the default) or int32."
    else:
        allowed, dtypes = "FLOATS", "float64 (the default), float32, float16 or bfloat16."
    taken = ["self", *(declaration(p) for p in one.parameters if not p.keyword_only)]
    taken += ["size: Size = None", "dtype: DTypeLike | None = None", "out: Any = None"]
    if keywords := [declaration(p) for p in one.parameters if p.keyword_only]:
        taken += ["*", *keywords]
    arguments = "".join(f"        {item},\n" for item in taken)
    given = ", ".join(f'"{name_of(p)}": {name_of(p)}' for p in one.parameters)
    return f"""
    def {one.name}(
{arguments}    ) -> Result:
{docstring(one, dtypes)}
        given = {{{given}}}
        return self._draw("{one.name}", given, size, {allowed}, dtype, out)
"""


def files(distributions: list[Distribution]) -> dict[str, str]:
    text = f'''"""{NOTICE}"""

import math
from typing import Any

from numpy.typing import DTypeLike

from warpdice._arguments import FLOATS, INTEGERS, INTEGERS_OR_BOOL, Result, Size, Values
from warpdice._draws import Draws


class Distributions(Draws):
    """The part of Generator that has a method for each distribution."""
{"".join(map(method, distributions))}'''
    return {
        "python/warpdice/generated/__init__.py": f'"""{NOTICE}"""\n',
        "python/warpdice/generated/distributions.py": text,
    }
