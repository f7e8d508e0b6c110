"""A census of the objects that random soups leave behind. Every triple is (z, y, x)."""

import tempfile
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from . import _core
from ._arguments import PathLike, check_pickle, integer, path_to_read, path_to_write, real, text
from ._context import DeviceChoice
from ._life import Kind, Life, Sides, Triple, sides_of
from ._locks import ForkSafeLock
from ._seeds import key_of
from ._types import Seed

SECONDS_BETWEEN_SAVES = 2


@dataclass(frozen=True)
class CountedObject:
    """An object of a census. `population` is its smallest, and `stream` names its first soup."""

    code: str
    kind: Kind
    period: int
    displacement: Triple
    population: int
    count: int
    stream: int


@dataclass(frozen=True)
class RuleCensus:
    """One rule of a scan. It `settles` if at least nine soups in ten did."""

    rule: str
    settles: bool
    soups: int
    extinct: int
    growing: int
    unsettled: int
    objects: tuple[CountedObject, ...]

    @property
    def spaceships(self) -> tuple[CountedObject, ...]:
        return tuple(each for each in self.objects if each.kind == "spaceship")


class Census:
    """An empty census, which `run` adds soups to. `warpdice.census` does both at once.

    Parameters
    ----------
    rule : str
        Any rule without birth on 0.
    density : float, optional
        The share of living cells in a soup.
    box : int or three ints, optional
        The sides of a soup. Under a planar rule, one number stands for a square.
    symmetry : str, optional
        As for `Life.soup`.
    seed, stream : optional
        As for `Generator`. The first soup has this stream, and the others the next ones.
    max_generations : int, optional
        A soup that has not settled by then is given up.
    max_population : int, optional
        A soup with more cells counts as growing. The default is 8 times its box, and at least
        16384.

    Attributes
    ----------
    rule, density, box, symmetry, seed, stream, max_generations, max_population
        The settings in use.

    Examples
    --------
    >>> census = warpdice.Census("B3/S23P", 0.5, seed=1)
    >>> census.run(20)
    >>> {each.code for each in census.objects if each.kind == "spaceship"}
    {'xq4_153'}
    """

    def __init__(
        self,
        rule: str,
        density: float = 0.3,
        *,
        box: Sides = 16,
        symmetry: str = "C1",
        seed: Seed = None,
        stream: int = 0,
        max_generations: int = 10_000,
        max_population: int | None = None,
    ) -> None:
        self._adopt(
            _core.Census(
                text(rule, "rule"),
                real(density, "density"),
                sides_of(box, "box", _core.is_planar(text(rule, "rule"))),
                text(symmetry, "symmetry"),
                *key_of(seed, stream)[:2],
                integer(max_generations, "max_generations"),
                None if max_population is None else integer(max_population, "max_population"),
            )
        )

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """Reads what `save`, a checkpoint or `warpdice census --checkpoint` wrote."""
        loaded = cls.__new__(cls)
        loaded._adopt(_core.Census.load(path_to_read(path)))
        return loaded

    def run(
        self,
        soups: int,
        *,
        checkpoint: PathLike | None = None,
        progress: Callable[[int], object] | None = None,
        device: object = "cpu",
        threads: int | None = None,
    ) -> None:
        """Searches so many more soups. The counts are the same on every device.

        About twice a second, `progress` gets the number of soups so far. Every few seconds, and
        at the end, the census is saved to `checkpoint`, which must be new or hold an earlier state
        of it. After Ctrl-C, it keeps the soups up to the last call of `progress`.
        """
        choice = DeviceChoice(device, threads, has_opencl=False)
        next_save = 0.0

        def save() -> None:
            nonlocal next_save
            start = time.monotonic()
            if checkpoint is not None:
                self.save(checkpoint)
            next_save = start + SECONDS_BETWEEN_SAVES + 30 * (time.monotonic() - start)

        def after_round() -> None:
            if time.monotonic() >= next_save:
                save()
            if progress is not None:
                progress(self.soups)

        with self._lock:
            if checkpoint is not None:
                self._check_checkpoint(checkpoint)
            save()
            try:
                count = integer(soups, "soups")
                self._census.run(choice.open(), choice.threads or 0, count, after_round)
            finally:
                save()

    @property
    def soups(self) -> int:
        with self._lock:
            return self._census.soups

    @property
    def extinct(self) -> int:
        """The number of soups that left nothing."""
        return self._result()[1]

    @property
    def growing(self) -> int:
        """The number that passed `max_population`, or were still growing at `max_generations`."""
        return self._result()[2][0]

    @property
    def unsettled(self) -> int:
        """The number of others that had not settled by `max_generations`."""
        return self._result()[3][0]

    @property
    def objects(self) -> tuple[CountedObject, ...]:
        """The most common first. `pandas.DataFrame(census.objects)` makes a table of them."""
        return _objects_of(self._result())

    def soup(self, stream: int) -> Life:
        """The soup with that stream, such as an object's, in an unbounded space."""
        return Life.soup(
            self.box,
            self.density,
            self.rule,
            seed=self.seed,
            stream=stream,
            symmetry=self.symmetry,
            boundary="unbounded",
        )

    def save(self, path: PathLike) -> None:
        with self._lock:
            self._census.save(path_to_write(path))

    def save_page(self, path: PathLike) -> None:
        """Writes an HTML page with a picture of each object."""
        with self._lock:
            self._census.save_page(path_to_write(path))

    def save_patterns(self, folder: PathLike) -> None:
        """Writes a file CODE.rle3 for each object."""
        with self._lock:
            self._census.save_patterns(bytes(Path(folder)))

    def __getstate__(self) -> dict[str, Any]:
        with tempfile.TemporaryDirectory() as folder:
            self.save(Path(folder, "state"))
            return {"version": 1, "census": Path(folder, "state").read_bytes()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        check_pickle(state, "Census")
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "state").write_bytes(state["census"])
            self._adopt(_core.Census.load(bytes(Path(folder, "state"))))

    def __repr__(self) -> str:
        return f"<Census of {self.rule}: {len(self.objects)} objects in {self.soups} soups>"

    def _adopt(self, native: _core.Census) -> None:
        self._lock = ForkSafeLock("Census")
        self._census = native
        self.rule, self.density, self.box, self.symmetry = native.options()[:4]
        self.seed, self.stream, self.max_generations, self.max_population = native.options()[4:]

    def _result(self) -> "_core._CensusResult":
        with self._lock:
            return self._census.result()

    def _check_checkpoint(self, path: PathLike) -> None:
        if Path(path).exists():
            saved = Census.load(path)
            if saved._census.options() != self._census.options() or saved.soups > self.soups:
                raise ValueError(
                    f"'{path}' holds another census, or more of this one; go on from it with "
                    "Census.load, or use another checkpoint"
                )


def census(
    rule: str,
    soups: int,
    density: float = 0.3,
    *,
    box: Sides = 16,
    symmetry: str = "C1",
    seed: Seed = None,
    stream: int = 0,
    max_generations: int = 10_000,
    max_population: int | None = None,
    device: object = "cpu",
    threads: int | None = None,
) -> Census:
    """Runs soups in open space until they settle, and counts the objects that they leave.

    `Census` describes the parameters.

    Examples
    --------
    >>> warpdice.census("4555", 100, 0.28, seed=1).soups
    100
    """
    found = Census(
        rule,
        density,
        box=box,
        symmetry=symmetry,
        seed=seed,
        stream=stream,
        max_generations=max_generations,
        max_population=max_population,
    )
    found.run(soups, device=device, threads=threads)
    return found


def scan_rules(
    rules: str | Iterable[str],
    soups: int = 1000,
    density: float = 0.3,
    *,
    device: object = "cpu",
    threads: int | None = None,
    **settings: Any,
) -> list[RuleCensus]:
    """Takes a census of each rule, and ranks first those that settle and have spaceships.

    `rules` is a list, or a family such as "4555:6877" or "B5/S45:B56/S3456". `settings` are those
    of `Census`. A rule is dropped early if most of its first soups do not settle.

    Examples
    --------
    >>> [each.settles for each in warpdice.scan_rules(["4555", "4533"], 20, seed=1)]
    [True, False]
    """
    families = [rules] if isinstance(rules, str) else rules
    names = [name for family in families for name in _core.parse_rules(text(family, "rules"))]
    if not names:
        return []
    choice = DeviceChoice(device, threads, has_opencl=False)
    first = Census(names[0], density, **settings)._census
    ranking = first.scan(choice.open(), choice.threads or 0, names, integer(soups, "soups", 1))
    return [
        RuleCensus(rule, settles, *result[:2], result[2][0], result[3][0], _objects_of(result))
        for rule, settles, result in ranking
    ]


def _objects_of(result: "_core._CensusResult") -> tuple[CountedObject, ...]:
    return tuple(CountedObject(*each, count, stream) for each, count, stream in result[4])
