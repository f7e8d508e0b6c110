"""The rows of the tables in docs/distributions.md, between the comments that mark them."""

import re

from .descriptions import Distribution, Parameter, literal
from .sources import ROOT

PAGE = "docs/distributions.md"


def parameter_text(parameter: Parameter) -> str:
    default = "" if parameter.default is None else f" = {literal(parameter.default)}"
    other = f" or `{parameter.reciprocal}`" if parameter.reciprocal else ""
    return f"`{parameter.name}{default}`{other}"


def table(distributions: list[Distribution]) -> str:
    rows = [["name", "C++", "parameters", "range", "method"], ["---"] * 5]
    for one in sorted(distributions, key=lambda one: one.name):
        parameters = ", ".join(map(parameter_text, one.parameters))
        rows.append([f"`{one.name}`", f"`{one.type}`", parameters, one.range, one.algorithm])
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def files(distributions: list[Distribution]) -> dict[str, str]:
    def rewritten(section: re.Match[str]) -> str:
        rows = table([one for one in distributions if one.result == section[2]])
        return f"{section[1]}\n\n{rows}\n{section[3]}"

    marked = r"(<!-- generated: (real|integer) -->).*?(<!-- end of generated -->)"
    return {PAGE: re.sub(marked, rewritten, (ROOT / PAGE).read_text("utf-8"), flags=re.DOTALL)}
