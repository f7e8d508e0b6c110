"""The arguments that say how to price or to simulate."""

from typing import Any, Literal, TypeAlias

from ._arguments import integer, real, text

Method: TypeAlias = Literal["auto", "closed_form", "pde", "monte_carlo"]
Points: TypeAlias = Literal["sobol", "pseudo_random"]
Greeks: TypeAlias = bool | Literal["first_order"]


def sampling_of(**given: Any) -> dict[str, Any]:
    """Those that are not None, with their types checked."""
    checked: dict[str, Any] = {}
    for name, value in given.items():
        if value is None:
            continue
        if name == "tolerance":
            checked[name] = real(value, name)
        elif name == "greeks" and not isinstance(value, str):
            checked[name] = str(bool(value))
        elif name in ("greeks", "method", "points"):
            checked[name] = text(value, name)
        else:
            checked[name] = integer(value, name)
    return checked
