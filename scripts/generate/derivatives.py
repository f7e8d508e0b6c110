"""The derivatives of the values by their parameters, and what each must draw first."""

import re

from .cpp import number, source
from .descriptions import DescriptionError, Distribution


def names_in(expression: str) -> set[str]:
    return set(re.findall(r"[A-Za-z_]\w*", expression))


def reads(expression: str) -> str:
    used = names_in(expression)
    if {"x", "z"} <= used:
        raise DescriptionError(f"a derivative may use x or z, and not both: {expression}")
    return "value" if "x" in used else "standard" if "z" in used else "nothing"


def formula(one: Distribution) -> str:
    named = "".join(
        f"    [[maybe_unused]] const double {name} = given[{place}];\n"
        for place, name in enumerate(one.names)
    )
    branches = "".join(
        f"      case {place}: return {expression};\n"
        for place, expression in enumerate(one.derivatives)
    )
    return f"""struct {one.type}Formula {{
  static constexpr int kParameters = {len(one.parameters)};
  WARPDICE_SHORT double of(int parameter, const double* given, double x,
                           [[maybe_unused]] bool is_f32) {{
{named}    [[maybe_unused]] const double z = x;
    switch (parameter) {{
{branches}      default: return 0;
    }}
  }}
}};
"""


def formulas(distributions: list[Distribution]) -> str:
    structs = "\n".join(map(formula, distributions))
    branches = "".join(
        f"    case DistributionId::{one.name}: return visit({one.type}Formula{{}});\n"
        for one in distributions
    )
    body = f"""namespace warpdice::random::gradients {{

{structs}
template <class Visitor>
static void with_formula(DistributionId id, const Visitor& visit) {{
  switch (id) {{
{branches}    default: return;
  }}
}}

}}  // namespace warpdice::random::gradients"""
    headers = [
        f'"random/gradients/{name}.hpp"' for name in ("noncentral", "quadrature", "transforms")
    ]
    return source(body, [*headers, '"warpdice/distributions.hpp"'])


def rule(one: Distribution) -> str:
    kinds = ", ".join(f"Reads::{reads(expression)}" for expression in one.derivatives)
    standard = ", ".join(
        number(one.standard[name]) if name in one.standard else "std::nullopt" for name in one.names
    )
    return f"""    case DistributionId::{one.name}: {{
      static constexpr Rule kRule{{{{{kinds}}}, {{{standard}}}}};
      return &kRule;
    }}
"""


def rules(distributions: list[Distribution]) -> str:
    body = f"""namespace warpdice::random::gradients {{

/// What a derivative is worked out from: the value, or the one that the standard parameters give.
enum class Reads {{ nothing, value, standard }};

struct Rule {{
  Reads reads[4];
  std::optional<double> standard[4];
}};

/// Returns null for a distribution that has no derivatives.
inline const Rule* rule_of(DistributionId id) {{
  switch (id) {{
{"".join(map(rule, distributions))}    default: return nullptr;
  }}
}}

}}  // namespace warpdice::random::gradients"""
    return source(body, ["<optional>", '"warpdice/distributions.hpp"'])


def files(distributions: list[Distribution]) -> dict[str, str]:
    continuous = [one for one in distributions if one.derivatives]
    return {
        "src/random/generated/derivatives.hpp": formulas(continuous),
        "src/random/generated/derivative_rules.hpp": rules(continuous),
    }
