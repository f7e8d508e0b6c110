"""3D cellular automata. Every triple is (z, y, x), the order of the arrays' axes."""

import os
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arguments import (
    I64,
    U8,
    PathLike,
    check_pickle,
    integer,
    path_to_read,
    path_to_write,
    real,
    shape_of,
    shown,
    text,
)
from ._context import DeviceChoice, contiguous, on_host
from ._locks import ForkSafeLock
from ._seeds import key_of
from ._types import Seed, Values

Triple: TypeAlias = tuple[int, int, int]
Sides: TypeAlias = int | Sequence[int]
Boundary: TypeAlias = Literal["torus", "dead", "unbounded"]
Engine: TypeAlias = Literal["auto", "dense", "sparse", "reference"]
Kind: TypeAlias = Literal["still", "oscillator", "spaceship"]

REACH = 2**24


@dataclass(frozen=True)
class Summary:
    """The counts of a generation. `bounds` are the inclusive corners of the cells' box."""

    population: int
    decaying: int
    bounds: tuple[Triple, Triple] | None
    hash: int


@dataclass(frozen=True)
class Spaceship:
    """One that will never meet anything again. `bounds` say where it was when the run stopped."""

    code: str
    period: int
    displacement: Triple
    population: int
    bounds: tuple[Triple, Triple]


@dataclass(frozen=True)
class Fate:
    """A cycle: from `generation` on, each `period` moves the pattern by `displacement`.

    In an unbounded space, `spaceships` lists those that fly off. If they leave each other or some
    debris behind, the period is that of the debris, and the displacement is zero.
    """

    generation: int
    is_extinct: bool
    period: int
    displacement: Triple
    spaceships: tuple[Spaceship, ...] = field(default=(), compare=False)


class Life:
    """A new run of a cellular automaton, from an array. `Life.load` resumes a saved one.

    Parameters
    ----------
    cells : array with three axes, or two under a planar rule such as "B3/S23P"
        The states: 0 is empty, 1 is alive, and the others decay. It lies at the origin.
    rule : str, optional
        The default is 5766. To go on from another run's `grid()`, give that run's `rule`.
    shape : int or three ints, optional
        The sides of the space. The default is the array's own shape.
    boundary : {"torus", "dead", "unbounded"}, optional
        What lies beyond the sides.
    engine : {"auto", "dense", "sparse", "reference"}, optional
        The algorithm. All give the same cells.
    device, threads : optional
        As for `Generator`.

    Examples
    --------
    >>> life = warpdice.Life([[[1]]], "4555", shape=8)
    >>> life.step()
    >>> life.population
    0
    """

    def __init__(
        self,
        cells: Values,
        rule: str = "5766",
        *,
        shape: Sides | None = None,
        boundary: Boundary = "torus",
        engine: Engine = "auto",
        device: object = "cpu",
        threads: int | None = None,
    ) -> None:
        is_planar = _core.is_planar(text(rule, "rule"))
        grid = _states(cells, is_planar)
        space = sides_of(grid.shape if shape is None else shape, "shape", is_planar)
        setting = self._settle(engine, device, threads)
        self._opened: _core.Life | bytes = _core.Life.from_grid(
            setting, text(rule, "rule"), space, text(boundary, "boundary"), grid, grid.shape
        )

    @classmethod
    def soup(
        cls,
        shape: Sides,
        density: float = 0.5,
        rule: str = "5766",
        *,
        seed: Seed = None,
        stream: int = 0,
        box: Sides | None = None,
        symmetry: str = "C1",
        boundary: Boundary = "torus",
        engine: Engine = "auto",
        device: object = "cpu",
        threads: int | None = None,
    ) -> Self:
        """Random cells in all the space, or in a `box` in its middle.

        `symmetry` is one of C1 (none), Cs, Ci, C2, C2v, C4, C4v, D2h, D4h, C3, T, O and Oh. Under a
        planar rule, one number stands for a square.
        """
        is_planar = _core.is_planar(text(rule, "rule"))
        life = cls.__new__(cls)
        life._opened = _core.Life.from_soup(
            life._settle(engine, device, threads),
            text(rule, "rule"),
            sides_of(shape, "shape", is_planar),
            text(boundary, "boundary"),
            real(density, "density"),
            *key_of(seed, stream)[:2],
            None if box is None else sides_of(box, "box", is_planar),
            text(symmetry, "symmetry"),
        )
        return life

    @classmethod
    def example(
        cls,
        rule: str,
        *,
        engine: Engine = "auto",
        device: object = "cpu",
        threads: int | None = None,
    ) -> Self:
        """A rule with a name, such as "Pyroclastic", at the start that the gallery has for it."""
        life = cls.__new__(cls)
        setting = life._settle(engine, device, threads)
        life._opened = _core.Life.from_example(setting, text(rule, "rule"))
        return life

    @classmethod
    def from_code(
        cls,
        code: str,
        rule: str,
        *,
        engine: Engine = "auto",
        device: object = "cpu",
        threads: int | None = None,
    ) -> Self:
        """The object of a census that has this code, in an unbounded space."""
        life = cls.__new__(cls)
        setting = life._settle(engine, device, threads)
        life._opened = _core.Life.from_code(setting, text(rule, "rule"), text(code, "code"))
        return life

    @classmethod
    def load(
        cls,
        path: PathLike,
        rule: str | None = None,
        *,
        shape: Sides | None = None,
        boundary: Boundary | None = None,
        generation: int | None = None,
        engine: Engine = "auto",
        device: object = "cpu",
        threads: int | None = None,
    ) -> Self:
        """From RLE3, 2D RLE, .npy, a list of coordinates, or a recording's last frame or that of
        `generation`. What is given here takes the place of what the file says.

        Nothing is guessed: a .npy file needs `rule` and `boundary`, and a list of coordinates
        needs `shape` too, unless it is unbounded.
        """
        name = path_to_read(path)
        version = _file_version(name)
        life = cls.__new__(cls)
        life._opened = _core.Life.from_file(
            life._settle(engine, device, threads),
            name,
            None if rule is None else text(rule, "rule"),
            None if shape is None else sides_of(shape, "shape", is_planar=False),
            shape is not None and len(shape_of(shape, "shape")) == 1,
            None if boundary is None else text(boundary, "boundary"),
            None if generation is None else integer(generation, "generation"),
        )
        if generation is None and rule is None and shape is None and boundary is None:
            life._own_files.add(version)
        return life

    @property
    def generation(self) -> int:
        with self._lock:
            return self._run.generation

    @property
    def population(self) -> int:
        return self.summary().population

    @property
    def rule(self) -> str:
        return self._run.rule

    @property
    def shape(self) -> Triple:
        return self._run.shape

    @property
    def boundary(self) -> Boundary:
        return self._run.boundary

    @property
    def device(self) -> str:
        return self._choice.name

    def step(self, generations: int = 1) -> None:
        """Once the pattern has settled, any number of generations takes little time.

        After Ctrl-C, `generation` says how far it came.
        """
        with self._lock:
            self._run.step(integer(generations, "generations"))

    def run_until_stable(self, max_generations: int) -> Fate | None:
        """Steps until the cells are extinct or repeat, and returns their shortest cycle.

        In an unbounded space, it also stops once only debris and escaping spaceships are left. It
        returns None if neither is found within `max_generations`.
        """
        with self._lock:
            fate = self._run.run_until_stable(integer(max_generations, "max_generations"))
        if fate is None:
            return None
        spaceships = (
            Spaceship(code, period, displacement, population, bounds)
            for (code, _, period, displacement, population), bounds in fate[4]
        )
        return Fate(*fate[:4], tuple(spaceships))

    def summary(self) -> Summary:
        with self._lock:
            return Summary(*self._run.summary())

    def grid(self) -> NDArray[np.uint8]:
        """The states in all the space, or in an unbounded one within `summary().bounds`."""
        with self._lock:
            if self.boundary != "unbounded":
                low, high = (0, 0, 0), [side - 1 for side in self.shape]
            elif (bounds := self.summary().bounds) is not None:
                low, high = bounds[0], list(bounds[1])
            else:
                return np.empty((0, 0, 0), U8)
            states = np.empty([last - first + 1 for first, last in zip(low, high, strict=True)], U8)
            self._run.write_grid(low, high, states)
        return states

    def cells(self) -> NDArray[np.int64]:
        """A row of z, y, x and the state for each cell that is not empty, in rising order."""
        with self._lock:
            summary = self.summary()
            rows = np.empty((summary.population + summary.decaying, 4), I64)
            self._run.write_cells(rows)
        return rows

    def save(self, path: PathLike) -> None:
        """Saves the cells, as .rle3, .rle, .npy, .csv, .vox or .vti, by the extension."""
        with self._lock:
            self._run.save(path_to_write(path))

    def record(
        self, path: PathLike, generations: int, *, every: int = 1, force: bool = False
    ) -> None:
        """Steps, and writes a recording that `load` and `warpdice view` open.

        It appends to a recording of this run. Any other file that is in the way raises ValueError,
        unless `force` is true, which replaces it. The file is locked meanwhile.
        """
        name = path_to_write(path)
        counts = integer(generations, "generations"), integer(every, "every", 1)
        with self._lock:
            before = _file_version(name)
            try:
                self._run.record(name, *counts, before in self._own_files, bool(force))
            except KeyboardInterrupt:
                self._own_files |= {_file_version(name)} - {before}
                raise
            self._own_files.discard(before)
            self._own_files.add(_file_version(name))

    def to(self, device: object) -> Self:
        """A copy on another device."""
        life = type(self).__new__(type(self))
        life.__setstate__(self.__getstate__() | {"device": device})
        life._choice.open()
        return life

    def __getstate__(self) -> dict[str, Any]:
        with self._lock, tempfile.TemporaryDirectory() as folder:
            recording = self._opened
            if not isinstance(recording, bytes):
                self._run.record(bytes(Path(folder, "state")), 0, 1, False, False)
                recording = Path(folder, "state").read_bytes()
        choice = self._choice
        return {
            "version": 1,
            "recording": recording,
            "engine": self._engine,
            "device": choice.name,
            "threads": choice.threads,
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        check_pickle(state, "Life")
        self._remember(state["engine"], state["device"], state["threads"])
        self._opened = state["recording"]

    def __repr__(self) -> str:
        space = f"{self.boundary} {self.shape}"
        return f"<Life {self.rule}, {space}, generation {self.generation}, on {self.device}>"

    def _repr_svg_(self) -> str:
        """The picture that a notebook shows."""
        with self._lock:
            return self._run.picture()

    @property
    def _run(self) -> _core.Life:
        """A pickle takes up its device only here, so that it opens on a machine without one."""
        with self._lock:
            if isinstance(self._opened, bytes):
                setting = _core.LifeSetting(self._choice.open(), self._engine)
                with tempfile.TemporaryDirectory() as folder:
                    path = Path(folder, "state")
                    path.write_bytes(self._opened)
                    self._opened = _core.Life.from_file(
                        setting, bytes(path), None, None, False, None, None
                    )
            return self._opened

    def _remember(self, engine: str, device: object, threads: int | None) -> None:
        self._lock = ForkSafeLock("Life")
        self._engine = text(engine, "engine")
        self._choice = DeviceChoice(device, threads, has_opencl=False)
        # The files that held earlier generations of this run when it last read or wrote them.
        self._own_files: set[tuple[int, ...]] = set()

    def _settle(self, engine: str, device: object, threads: int | None) -> _core.LifeSetting:
        self._remember(engine, device, threads)
        return _core.LifeSetting(self._choice.open(), self._engine)


def _file_version(name: bytes) -> tuple[int, ...]:
    """Changes whenever the file does. It is empty if there is no file."""
    try:
        about = Path(os.fsdecode(name)).stat()
    except OSError:
        return ()
    return about.st_dev, about.st_ino, about.st_size, about.st_mtime_ns


def sides_of(sides: Sides, name: str, is_planar: bool) -> Triple:
    """One number stands for a cube, or under a planar rule for a square."""
    given = tuple(shape_of(sides, name))
    if len(given) == 1:
        given *= 2 if is_planar else 3
    if is_planar and len(given) == 2:
        given = (1, *given)
    if len(given) != 3:
        raise ValueError(f"{name} must be one number or three, got {shown(sides)}")
    z, y, x = (integer(side, name, 1, REACH) for side in given)
    return z, y, x


def _states(cells: Values, is_planar: bool) -> NDArray[Any]:
    given = on_host(cells, "cells")
    if is_planar and given.ndim == 2:
        given = given[np.newaxis]
    if given.ndim != 3:
        raise ValueError(f"cells must have three axes, got the shape {given.shape}")
    with np.errstate(invalid="ignore"):
        states = contiguous(given, U8)
    if given.dtype != U8 and not np.array_equal(states, given):
        raise ValueError("cells must hold integers from 0 to 254")
    return states
