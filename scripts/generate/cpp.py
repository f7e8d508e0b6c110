"""The C++: samplers for kernels, public structs, the run-time table, and what the tests need."""

import json
import math

from .descriptions import MAX_PARAMETERS, Distribution, Parameter, Sampler, literal, pair
from .sources import KERNEL, NOTICE, read_source

LANE_TYPES = {"Scalar", "ScalarWord", "Real", "Word", "Mask"}


def source(body: str, includes: list[str], *, is_header: bool = True) -> str:
    top = f"// {NOTICE}\n" + ("#pragma once\n" if is_header else "")
    lines = "".join(f"#include {name}\n" for name in includes)
    return f"{top}\n{lines}\n// NOLINTBEGIN\n{body.strip()}\n// NOLINTEND\n"


def number(value: float) -> str:
    return literal(value).replace("inf", "HUGE_VAL")


def quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def boolean(value: object) -> str:
    return "true" if value else "false"


def formulas_class(one: Distribution) -> str:
    """A template's base is not searched for plain names, so each that the file uses is declared."""
    precision = ["f64.inc", "counts.inc"] if one.is_integer else ["f32.inc"]
    common = read_source(*(KERNEL / "portable" / name for name in [*precision, "common.inc"]))
    common.types |= LANE_TYPES
    common.values["real"] = "Real"
    inherited = {indirect.name for base in one.bases for indirect in base.bases}
    bases = [base for base in one.bases if base.name not in inherited]
    parents = [f"{base.type}Formulas<Lanes>" for base in bases] or ["Formulas<Lanes>"]
    origins = [
        (parents[0], common),
        *zip(parents, (base.visible() for base in bases), strict=False),
    ]
    declarations = {
        name: f"  using {'typename ' if name in names.types else ''}{parent}::{name};\n"
        for parent, names in origins
        for name in names.defined & one.source.used
    }
    usings = "".join(declarations[name] for name in sorted(declarations))
    return f"""template <class Lanes>
struct {one.type}Formulas : {", ".join(parents)} {{
{usings}#include "../distributions/{one.name}.inc"
}};
"""


def sampler_class(one: Distribution, sampler: Sampler, name: str) -> str:
    kind = f"DrawKind{{{one.id}}}"
    if sampler.method == "pick":
        setup = one.source.values[sampler.roles["setup"]]
        base = f"PickSampler<{kind}, {setup}, {one.name}_attempt, {one.name}_fast_path>"
    else:
        traits = f"{boolean(one.is_integer)}, Method::{sampler.method}"
        base = f"SamplerTraits<{kind}, {traits}, {sampler.normals}, {sampler.words}>"
    costs = ", ".join(f"Cost::{cost}" for cost in pair(sampler.cost))
    members = [
        f"static constexpr int kParameters = {len(one.parameters)};",
        f"static constexpr Costs kCosts{{{costs}}};",
    ]
    members += [
        f"static constexpr int kReciprocal = {place};"
        for place, parameter in enumerate(one.parameters)
        if parameter.reciprocal
    ]
    flags = {"has_shortcut": "kHasShortcut", "search": "kHasSearch", "from_count": "kMayCountDown"}
    members += [f"static constexpr bool {flags[r]} = true;" for r in flags if r in sampler.roles]
    if not all("inf" in end for end in one.ends):
        members.append("static constexpr bool kIsBounded = true;")
    if one.is_wide:
        members.append("static constexpr bool kIsWide = true;")
    if "has_shortcut" in sampler.roles:
        members.append(f"using Shortcut = {one.type}Shortcut;")
    if one.stages:
        types = {base.name: base.type for base in one.bases}
        stages = ", ".join(f"{types[stage]}Sampler" for stage in one.stages)
        members.append(f"using StageList = TypeList<{stages}>;")
        members.append("WARPDICE_ROLE(setup, Formulas, compound_setup)")
    wide = {"value", "attempt"} if one.is_wide else set()
    members += [
        f"WARPDICE_{'WIDE_' if role in wide else ''}ROLE({role}, {one.type}Formulas, {function})"
        for role, function in sampler.roles.items()
    ]
    return f"struct {name} : {base} {{\n" + "".join(f"  {member}\n" for member in members) + "};\n"


def signature(parameters: list[Parameter], scalar: str) -> str:
    """Only the last parameters can have defaults."""
    items: list[str] = []
    has_default = True
    for parameter in reversed(parameters):
        default = parameter.default
        has_default = has_default and default is not None
        given = f" = {scalar}({number(default)})" if has_default and default is not None else ""
        items.insert(0, f"{scalar} {parameter.name}{given}")
    return ", ".join(items)


def kernel_class(one: Distribution) -> str:
    sampler = f"detail::{one.type}Sampler"
    if one.is_integer:
        default = "std::int32_t" if one.sampler.method == "pick" else "std::int64_t"
        head, scalar, base = f"class Integer = {default}", "double", f"{sampler}, double, Integer"
    else:
        head, scalar, base = "class Real", "Real", f"{sampler}, Real"
    padded = ", ".join([*one.names, *["0"] * (MAX_PARAMETERS - len(one.names))])
    required = sum(parameter.default is None for parameter in one.parameters)
    # Braces may make one from several numbers, but a lone number must not become a distribution.
    explicit = "explicit " if required <= 1 else ""
    members = f"""  WARPDICE_FUNCTION {explicit}{one.type}({signature(one.parameters, scalar)})
      : {one.type}::Prepared(detail::Parameters<{scalar}>{{{padded}}}) {{}}
"""
    for inverted in (parameter for parameter in one.parameters if parameter.reciprocal):
        other = inverted.reciprocal
        taken = ", ".join(f"{scalar} {p.reciprocal or p.name}" for p in one.parameters)
        passed = ", ".join(
            f"detail::div({scalar}{{1}}, {other})" if p.reciprocal else p.name
            for p in one.parameters
        )
        members += f"""  static WARPDICE_FUNCTION {one.type} by_{other}({taken}) {{
    return {one.type}({passed});
  }}
"""
    return f"""/// {one.summary}
template <{head}>
struct {one.type} : detail::Prepared<{base}> {{
{members}}};
"""


def kernel_header(one: Distribution) -> str:
    classes = [formulas_class(one)]
    if one.shortcut:
        classes.append(sampler_class(one, one.shortcut, f"{one.type}Shortcut"))
    classes.append(sampler_class(one, one.sampler, f"{one.type}Sampler"))
    details = "\n".join(classes)
    body = f"""namespace warpdice::detail {{

{details}
}}  // namespace warpdice::detail

namespace warpdice::kernel {{

{kernel_class(one)}
}}  // namespace warpdice::kernel"""
    return source(body, ['"../detail/prepared.hpp"', *(f'"{b.name}.hpp"' for b in one.bases)])


def public_struct(one: Distribution) -> str:
    members = ""
    for parameter in one.parameters:
        default, other = parameter.default, parameter.reciprocal
        if other:
            either = f" Give it or `{other}`; with neither it is {default}."
            members += f"  /// {parameter.doc}{either}\n  Parameter {parameter.name}{{}};\n"
        else:
            start = "{}" if default is None else f" = {number(default)}"
            members += f"  /// {parameter.doc}\n  Parameter {parameter.name}{start};\n"
    inverted = [parameter for parameter in one.parameters if parameter.reciprocal]
    for parameter in inverted:
        members += f"  /// 1 / {parameter.name}.\n  Parameter {parameter.reciprocal}{{}};\n"
    names = ", ".join([*one.names, *(parameter.reciprocal for parameter in inverted)])
    return f"""/// {one.summary}
struct {one.type} {{
{members}
  operator Distribution() const {{ return {{DistributionId::{one.name}, {{{names}}}}}; }}
}};
"""


def public_header(distributions: list[Distribution]) -> str:
    ids = "".join(f"  {one.name},\n" for one in distributions)
    structs = "\n".join(map(public_struct, distributions))
    body = f"""namespace warpdice {{

/// The numbers of these may change between releases.
enum class DistributionId : std::uint8_t {{
{ids}}};

{structs}
}}  // namespace warpdice"""
    return source(body, ["<cmath>", '"warpdice/distribution.hpp"'])


def limits(one: Distribution, limit: object, absent: float) -> str:
    """A limit for 32 and for 64 bits. A name is that of a constant in the portable sources."""
    items = []
    for item, real in zip(pair(limit), ("float", "double"), strict=True):
        lanes = f"detail::OneLane<{'double' if one.is_integer else real}>"
        is_name = isinstance(item, str)
        value = absent if item is None else item
        items.append(f"detail::{one.type}Formulas<{lanes}>::{item}" if is_name else number(value))
    return "{" + ", ".join(items) + "}"


def parameter_row(one: Distribution, parameter: Parameter) -> str:
    default = "std::nullopt" if parameter.default is None else number(parameter.default)
    lowest = 0 if parameter.domain in ("range", "count") else -math.inf
    return (
        f"{{{quoted(parameter.name)}, {quoted(parameter.reciprocal)}, {quoted(parameter.doc)}, "
        f"{default}, Domain::{parameter.domain},\n                     "
        f"{limits(one, parameter.min, lowest)}, {limits(one, parameter.max, math.inf)}, "
        f"{boolean(parameter.or_zero)}, {boolean(parameter.like_count)}}}"
    )


def support_row(one: Distribution) -> str:
    numbers = [f"{'-' if sign < 0 else ''}HUGE_VALF" for sign in (-1, 1)]
    places = [-1, -1]
    flags = ["kRoundsDown"] if one.rounds_down else []
    for side, (end, flag) in enumerate(zip(one.ends, ("kOpenLow", "kOpenHigh"), strict=True)):
        if end in one.names:
            places[side] = one.names.index(end)
        elif "inf" not in end:
            numbers[side] = f"{float(end)}F"
        if "inf" not in end:
            flags += [flag] if one.support[-side] in "()" else []
            flags += [] if "kIsBounded" in flags else ["kIsBounded"]
    mask = " | ".join(f"runtime::{flag}" for flag in flags) or "0"
    return f"{{{{{', '.join(numbers)}, {mask}}}, {places[0]}, {places[1]}}}"


def cases(rows: list[list[float]]) -> str:
    return "{" + ", ".join("{" + ", ".join(map(number, row)) + "}" for row in rows) + "}"


def catalogue(distributions: list[Distribution]) -> str:
    rows = ""
    for one in distributions:
        parameters = ",\n                    ".join(parameter_row(one, p) for p in one.parameters)
        rows += f"""    {{.id = DistributionId::{one.name},
     .name = {quoted(one.name)},
     .summary = {quoted(one.summary)},
     .parameters = {{{parameters}}},
     .constraint = {quoted(one.constraint)},
     .support = {support_row(one)},
     .divides = Divides::{one.divides.replace(" ", "_")},
     .sampler = describe_sampler<detail::{one.type}Sampler>(),
     .test_cases = {cases(one.test_cases)},
     .benchmark = {cases(one.benchmark)}}},
"""
    body = f"""namespace warpdice::random {{

std::span<const DistributionInfo> catalogue() {{
  static const auto* const table = new std::vector<DistributionInfo>{{
{rows}  }};
  return *table;
}}

}}  // namespace warpdice::random"""
    includes = ['"random/describe_sampler.hpp"', '"warpdice/distributions.hpp"']
    return source(body, [*includes, '"warpdice/kernel/generated/all.hpp"'], is_header=False)


def sampler_list(distributions: list[Distribution]) -> str:
    items = "".join(f" \\\n  X({one.type}Sampler)" for one in distributions)
    comment = "/// Calls X(Sampler) for each distribution, in the order of DistributionId."
    return f"// {NOTICE}\n#pragma once\n\n{comment}\n#define WARPDICE_FOR_EACH_SAMPLER(X){items}\n"


def references(distributions: list[Distribution]) -> str:
    branches = ""
    for one in distributions:
        named = "".join(
            f"      [[maybe_unused]] const double {name} = given[{place}];\n"
            for place, name in enumerate(one.names)
        )
        branches += f"    case DistributionId::{one.name}: {{\n{named}"
        branches += f"      return {one.reference};\n    }}\n"
    body = f"""namespace warpdice::statistics {{

ReferenceDistribution reference_of(DistributionId id, std::span<const double> given,
                                   bool single_precision) {{
  switch (id) {{
{branches}  }}
  return {{}};
}}

}}  // namespace warpdice::statistics"""
    headers = sorted({f"<{one.reference_header}>" for one in distributions if one.reference_header})
    own = [
        '"statistics/from_boost.hpp"',
        '"statistics/distributions.hpp"',
        '"warpdice/distributions.hpp"',
    ]
    return source(body, headers + own, is_header=False)


def kernel_cases(distributions: list[Distribution]) -> str:
    def branches(*, of_integers: bool) -> str:
        return "".join(
            f"      case {place}: return visit(kernel::{one.type}<T>("
            + ", ".join(f"given[{k}]" for k in range(len(one.parameters)))
            + "));\n"
            for place, one in enumerate(distributions)
            if one.is_integer == of_integers
        )

    names = "".join(f"\n    {quoted(one.name)}," for one in distributions)
    body = f"""namespace warpdice::testing {{

/// In the order of DistributionId.
inline constexpr const char* kDistributionNames[]{{{names}
}};

/// Calls visit() with the kernel distribution of that number, if it gives values of the type T.
template <class T, class Parameter, class Visitor>
WARPDICE_FUNCTION void with_generated_distribution(int number, const Parameter* given,
                                                   const Visitor& visit) {{
  if constexpr (std::is_integral_v<T>) {{
    switch (number) {{
{branches(of_integers=True)}    }}
  }} else {{
    switch (number) {{
{branches(of_integers=False)}    }}
  }}
}}

}}  // namespace warpdice::testing"""
    return source(body, ['"warpdice/kernel/samplers.hpp"'])


def files(distributions: list[Distribution]) -> dict[str, str]:
    kernel = "include/warpdice/kernel/generated"
    headers = "".join(f'#include "{one.name}.hpp"\n' for one in distributions)
    pairs = "".join(f"\n  {one.name}:{one.type}Sampler" for one in distributions)
    return {
        **{f"{kernel}/{one.name}.hpp": kernel_header(one) for one in distributions},
        f"{kernel}/all.hpp": f"// {NOTICE}\n#pragma once\n\n{headers}",
        "include/warpdice/generated/distributions.hpp": public_header(distributions),
        "src/random/generated/catalogue.cpp": catalogue(distributions),
        "src/random/generated/samplers.hpp": sampler_list(distributions),
        "src/random/generated/distributions.cmake": f"# {NOTICE}\nset(distributions{pairs})\n",
        "src/statistics/generated/references.cpp": references(distributions),
        "tests/generated/kernel_cases.hpp": kernel_cases(distributions),
    }
