"""Reads and checks the descriptions. docs/adding-a-distribution.md explains each key."""

import graphlib
import math
import re
import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .sources import KERNEL, ROOT, Source, read_source

__all__ = ["ROOT", "DescriptionError", "Distribution", "Parameter", "Sampler", "read_all"]

MAX_PARAMETERS = 4
MAX_NORMALS = 3
MAX_WORDS = 4
MAX_STAGES = 3
MAX_ID = 255

# The functions that each method needs, beside `valid`.
ROLES = {
    "direct": ["setup", "value"],
    "rejection": ["setup", "attempt"],
    "squeeze": ["setup", "attempt", "squeeze"],
    "pick": ["setup"],
    "compound": ["stage", "value"],
}
DOMAINS = ("finite", "extended", "positive", "scale", "range", "count")
COSTS = ("memory", "light", "medium", "heavy")
DIVIDES = ("always", "in setup", "never")
# The keys that `like` takes over.
SAMPLER_KEYS = ("id", "result", "method", "noise", "shortcut", "cost", "divides", "support")

Limit = float | str


class DescriptionError(Exception):
    """A mistake in a distribution's file."""


def require(condition: object, message: str) -> None:
    if not condition:
        raise DescriptionError(message)


def pair(value: Any) -> list[Any]:
    """A setting for 32 and for 64 bits, from one for both or a list of two."""
    return value if isinstance(value, list) else [value, value]


@dataclass
class Parameter:
    name: str
    domain: str
    doc: str
    default: float | None = None
    min: Limit | list[Limit] | None = None
    max: Limit | list[Limit] | None = None
    or_zero: bool = False
    reciprocal: str = ""
    python: str = ""
    keyword_only: bool = False
    like_count: bool = False


@dataclass
class Sampler:
    """A way to draw: a distribution's main one, or its shortcut."""

    method: str
    noise: dict[str, int] = field(default_factory=dict)
    cost: str | list[str] = "heavy"
    # The portable function for each role.
    roles: dict[str, str] = field(default_factory=dict)

    @property
    def normals(self) -> int:
        return self.noise.get("normals", 0)

    @property
    def words(self) -> int:
        return self.noise.get("words", 0)

    def check(self) -> None:
        require(self.method in ROLES, f"method must be one of {', '.join(ROLES)}")
        require(set(pair(self.cost)) <= set(COSTS), f"cost must be one of {', '.join(COSTS)}")
        require(set(self.noise) <= {"normals", "words"}, "noise has the keys normals and words")
        inputs = self.normals + self.words
        require(
            self.normals <= MAX_NORMALS and self.words <= MAX_WORDS,
            f"noise may have {MAX_NORMALS} normals and {MAX_WORDS} words",
        )
        require(
            (inputs == 0) == (self.method == "compound"), "every method but compound needs noise"
        )


@dataclass
class Distribution:
    name: str
    source: Source
    sampler: Sampler
    shortcut: Sampler | None
    parameters: list[Parameter]
    id: int
    summary: str
    result: str
    algorithm: str
    reference: str
    test_cases: list[list[float]]
    benchmark: list[list[float]]
    type: str = ""
    like: str = ""
    constraint: str = "the largest possible value must be within the range of {type}"
    support: str = "(-inf, inf)"
    rounds_down: bool = False
    is_wide: bool = False
    divides: str = "always"
    range: str = ""
    reference_header: str = ""
    stages: list[str] = field(default_factory=list)
    derivatives: list[str] = field(default_factory=list)
    standard: dict[str, float] = field(default_factory=dict)
    # The distributions whose formulas or samplers this one uses.
    bases: list["Distribution"] = field(default_factory=list)

    @property
    def is_integer(self) -> bool:
        return self.result == "integer"

    @property
    def names(self) -> list[str]:
        return [parameter.name for parameter in self.parameters]

    @property
    def ends(self) -> list[str]:
        """The support's two ends, each a number or a parameter's name."""
        return self.support[1:-1].split(", ")

    def visible(self) -> Source:
        """All that this file defines, and that those which it builds on define."""
        sources = [self.source, *(base.visible() for base in self.bases)]
        return Source(
            {name: kind for source in sources for name, kind in source.values.items()},
            set().union(*(source.types for source in sources)),
            self.source.used,
        )

    def check(self) -> None:
        require(self.result in ("real", "integer"), "result must be real or integer")
        require(0 < self.id <= MAX_ID, f"id must be from 1 to {MAX_ID}")
        require(self.divides in DIVIDES, f"divides must be one of {', '.join(DIVIDES)}")
        require(0 < len(self.parameters) <= MAX_PARAMETERS, "there must be 1 to 4 parameters")
        require(sum(bool(p.reciprocal) for p in self.parameters) <= 1, "one reciprocal at most")
        for parameter in self.parameters:
            require(parameter.domain in DOMAINS, f"domain must be one of {', '.join(DOMAINS)}")
        for cases in (self.test_cases, self.benchmark):
            require(
                cases and all(len(case) == len(self.parameters) for case in cases),
                "test_cases and benchmark each need a case, with a value for every parameter",
            )
        end = "|".join([r"-?inf|-?\d+(\.\d+)?", *self.names])
        require(
            re.fullmatch(rf"[(\[]({end}), ({end})[)\]]", self.support),
            "support must look like (0, inf) or [low, high)",
        )
        require(
            (0 < len(self.stages) <= MAX_STAGES) == (self.sampler.method == "compound"),
            f"the method compound, and no other, needs 1 to {MAX_STAGES} stages",
        )
        require(not (self.is_integer and self.sampler.normals), "integer samplers take only words")
        require(
            not self.is_wide
            or (self.is_integer and self.sampler.method in ("direct", "rejection")),
            "is_wide needs integers, and the method direct or rejection",
        )
        require(
            len(self.derivatives) in (0, len(self.parameters)),
            "derivatives needs an expression for each parameter",
        )
        require(set(self.standard) <= set(self.names), "standard may name only parameters")
        self.sampler.check()
        if self.shortcut:
            self.shortcut.check()

    def find_roles(self) -> None:
        defined = self.visible().values

        def find(role: str) -> str | None:
            names = (f"{owner}_{role}" for owner in (self.name, self.like) if owner)
            return next((name for name in names if name in defined), None)

        def need(role: str) -> str:
            name = find(role)
            require(name, f"the function {self.name}_{role} is missing")
            return str(name)

        method = self.sampler.method
        roles = ["valid", *ROLES[method]]
        roles += ["fits_i32"] if self.is_integer and method != "pick" else []
        roles += ["has_shortcut"] if self.shortcut else []
        roles += [role for role in ("search", "search_mean", "from_count") if find(role)]
        self.sampler.roles = {role: need(role) for role in roles}
        if self.shortcut:
            self.shortcut.roles = {
                role: need(role if role == "setup" else f"shortcut_{role}")
                for role in ROLES[self.shortcut.method]
            }


def literal(number: float) -> str:
    """A number as C++ and Python both write it, unless it is infinite."""
    return str(number) if math.isinf(number) else repr(number).replace("e+", "e")


def table_in(path: Path) -> dict[str, Any]:
    found = re.match(r"/\* \[distribution\]\n(.*?)\*/", path.read_text("utf-8"), re.DOTALL)
    if not found:
        raise DescriptionError("the file must start with /* [distribution]")
    return tomllib.loads(found[1])


def read_one(path: Path) -> Distribution:
    table = table_in(path)
    if like := table.get("like"):
        model = table_in(path.with_stem(like))
        table = {key: model[key] for key in SAMPLER_KEYS if key in model} | table
    sampler = Sampler(
        **{key: table.pop(key) for key in ("method", "noise", "cost") if key in table}
    )
    shortcut = Sampler(**table.pop("shortcut")) if "shortcut" in table else None
    parameters = [Parameter(**given) for given in table.pop("parameters", [])]
    table.setdefault("type", path.stem.title().replace("_", ""))
    distribution = Distribution(
        path.stem, read_source(path), sampler, shortcut, parameters, **table
    )
    distribution.check()
    return distribution


def link(distribution: Distribution, everything: dict[str, Distribution]) -> None:
    """Find what it builds on, from the names that it uses, and check that its id is free."""
    named = {*distribution.stages, distribution.like} - {""}
    require(named <= set(everything), f"there is no distribution {named - set(everything)}")
    require(
        not any(everything[stage].is_wide for stage in distribution.stages),
        "a stage must not be wide",
    )
    others = [other for other in everything.values() if other is not distribution]
    distribution.bases = [
        other
        for other in others
        if other.name in named or other.source.defined & distribution.source.used
    ]
    kinds = (KERNEL / "portable" / "kinds.inc").read_text(encoding="utf-8")
    taken = {int(number) for number in re.findall(r", (\d+)\)", kinds)}
    taken |= {other.id for other in others if not other.like}
    free = max(taken) + 1
    require(distribution.like or distribution.id not in taken, f"its id is taken; {free} is free")
    for other in others:
        shared = other.source.defined & distribution.source.defined
        require(not shared, f"{other.name}.inc defines {', '.join(sorted(shared))} too")


def read_all() -> list[Distribution]:
    """Every distribution, in the order of their ids."""
    everything: dict[str, Distribution] = {}
    name = ""
    try:
        for path in sorted((KERNEL / "distributions").glob("*.inc")):
            name = path.stem
            everything[name] = read_one(path)
        for name in everything:
            link(everything[name], everything)
        for distribution in in_order_of_dependence(list(everything.values())):
            name = distribution.name
            distribution.find_roles()
    # A missing or unknown key is a TypeError of its dataclass.
    except (DescriptionError, TypeError, ValueError, OSError) as error:
        raise DescriptionError(f"{name}.inc: {error}") from None
    return sorted(everything.values(), key=lambda one: (one.id, bool(one.like)))


def in_order_of_dependence(distributions: list[Distribution]) -> list[Distribution]:
    named = {one.name: one for one in distributions}
    graph = {one.name: [base.name for base in one.bases] for one in distributions}
    return [named[name] for name in graphlib.TopologicalSorter(graph).static_order()]
