"""The OpenCL C: each sampler's roles, the functions that users call, and the hiding of names."""

from .descriptions import MAX_PARAMETERS, Distribution, Sampler, in_order_of_dependence
from .sources import KERNEL, NOTICE, read_source

SHARED = ["base.cl", "mwc.cl", "warp.cl", "public_integers.cl"]
IN_EACH_PRECISION = ["precision.cl", "public_samplers.cl"]


def in_its_precisions(one: Distribution, text: str) -> str:
    """Integer samplers work in f64 alone."""
    return f"#if WARPDICE_BITS == 64\n{text}#endif\n" if one.is_integer else text


def roles(one: Distribution, sampler: Sampler, name: str) -> str:
    if sampler.method == "compound":
        stages = "".join(
            f"\n  WARPDICE_STAGE({name}, {one.id}, {k}, {stage})"
            for k, stage in enumerate(one.stages)
        )
        return f"WARPDICE_COMPOUND({name},{stages})\n"
    calls = {role: f"{function}(setup, noise)" for role, function in sampler.roles.items()}
    if sampler.method == "direct":
        again = f"accepted_value({calls['value']})"
    elif sampler.method == "pick":
        again = f"attempt_of_pick({name}_attempt(setup, noise.word[0]))"
    else:
        again = calls["attempt"]
    setup = sampler.roles["setup"]
    rejects = sampler.method in ("rejection", "squeeze")
    traits = (one.id, one.is_integer, sampler.normals, sampler.words, rejects, "squeeze" in calls)
    return (
        f"WARPDICE_ROLES({name}, {one.visible().values[setup]}, {setup},\n"
        f"  {calls.get('squeeze', again)}, {again},\n"
        f"  {', '.join(str(trait).lower() for trait in traits)})\n"
    )


def sampler_source(one: Distribution) -> str:
    text = f'#include "../../distributions/{one.name}.inc"\n' + roles(one, one.sampler, one.name)
    if one.shortcut:
        text += roles(one, one.shortcut, f"{one.name}_shortcut")
    return in_its_precisions(one, text)


def in_sequence(one: Distribution) -> str:
    """The draw from a sequential engine, which later distributions may take as a stage."""
    if not one.stages:
        return f"WARPDICE_IN_SEQUENCE({one.name})\n"
    stages = "".join(
        f"\n  WARPDICE_NEXT_STAGE({one.name}, {k}, {stage})" for k, stage in enumerate(one.stages)
    )
    return f"WARPDICE_STAGES_IN_SEQUENCE({one.name},{stages})\n"


def public_functions(one: Distribution) -> str:
    result, invalid = ("long", "-1") if one.is_integer else ("Real", "not_a_number()")
    taken = "".join(f", Real {name}" for name in one.names)
    passed = ", ".join([*one.names, *["0"] * (MAX_PARAMETERS - len(one.names))])
    ways = [("GENERATOR", "", "wd_generator* generator"), ("MWC", "mwc_", "wd_mwc* engine")]
    ways += [] if one.stages else [("WARP", "warp_", "wd_warp* warp")]
    text = in_sequence(one)
    for macro, prefix, engine in ways:
        name = prefix + one.name
        function = f"wd_{name}" if one.is_integer else f"WARPDICE_PUBLIC({name})"
        text += f"WARPDICE_BY_{macro}({result}, {function}, ({engine}{taken}),\n"
        text += f"  {one.name}, ({passed}), {'from_wide' if one.is_wide else ''}, {invalid})\n"
    return in_its_precisions(one, text)


def private_names(files: list[str]) -> set[str]:
    defined = read_source(*(KERNEL / "opencl" / name for name in files)).defined
    return {name for name in defined if not name.startswith(("wd_", "WARPDICE_"))}


def files(distributions: list[Distribution]) -> dict[str, str]:
    """OpenCL C has no namespaces, so macros keep our names out of users' programs."""
    shared = sorted(private_names(SHARED))
    own = sorted(
        private_names(IN_EACH_PRECISION).union(*(one.source.defined for one in distributions))
    )
    parts = {
        "samplers.cl": map(sampler_source, in_order_of_dependence(distributions)),
        "public_samplers.cl": map(public_functions, in_order_of_dependence(distributions)),
        "hide_names.inc": [f"#define {name} wd_own_{name}\n" for name in shared]
        + [f"#define {name} WARPDICE_OWN({name})\n" for name in own],
        "free_names.inc": [f"#undef {name}\n" for name in [*shared, *own, "real"]],
    }
    return {
        f"include/warpdice/kernel/generated/opencl/{name}": f"// {NOTICE}\n" + "".join(lines)
        for name, lines in parts.items()
    }
