from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias, final

from numpy.typing import NDArray

_Elements: TypeAlias = NDArray[Any] | Memory
_Triple: TypeAlias = tuple[int, int, int]

version: str

class Error(RuntimeError): ...
class DeviceError(Error): ...

@final
class Device:
    @staticmethod
    def named(name: str, threads: int, /) -> Device: ...
    @staticmethod
    def cuda(index: int, stream: int, /) -> Device: ...
    @property
    def name(self) -> str: ...
    @property
    def index(self) -> int: ...
    @property
    def is_cpu(self) -> bool: ...
    @property
    def is_cuda(self) -> bool: ...
    def synchronize(self) -> None: ...

@final
class Memory:
    def __init__(self, device: Device, size: int, type: int, /) -> None: ...
    @staticmethod
    def borrow(device: Device, capsule: object, /) -> Memory: ...
    @property
    def type(self) -> int: ...
    def layout(self) -> tuple[tuple[int, ...], tuple[int, ...], bool]: ...
    def share(self, shape: Sequence[int], as_bool: bool, /) -> object: ...

@final
class Generator:
    def __init__(self, seed: int, stream: int, offset: int, /) -> None: ...
    @staticmethod
    def restore(state: str, /) -> Generator: ...
    def save(self) -> str: ...
    def discard(self, draws: int, /) -> None: ...
    def fill(
        self,
        site: Device,
        out: _Elements,
        law: str,
        parameters: list[Any],
        row: int,
        waits: bool,
        /,
    ) -> None: ...
    @property
    def seed(self) -> int: ...
    @property
    def stream(self) -> int: ...
    @property
    def offset(self) -> int: ...

@final
class Estimate:
    value: float
    standard_error: float

class Valuation:
    price: Estimate
    paths: int
    deltas: list[Estimate]
    vegas: list[Estimate]
    warnings: list[str]

class Smile:
    prices: list[float]
    errors: list[float]
    implied_volatilities: list[float]
    warnings: list[str]

class Strings:
    def __init__(
        self, site: Device, shortest: int, longest: int, alphabet: list[str], /
    ) -> None: ...
    @property
    def width(self) -> int: ...
    def fill(self, generator: Generator, out: _Elements, count: int, /) -> None: ...
    def fill_securely(self, out: NDArray[Any], /) -> None: ...
    def split(self, rows: NDArray[Any], /) -> list[str]: ...

@final
class LifeSetting:
    def __init__(self, device: Device, engine: str, /) -> None: ...

@final
class Life:
    @staticmethod
    def from_grid(
        setting: LifeSetting,
        rule: str,
        shape: _Triple,
        boundary: str,
        grid: NDArray[Any],
        grid_shape: Sequence[int],
        /,
    ) -> Life: ...
    @staticmethod
    def from_soup(
        setting: LifeSetting,
        rule: str,
        shape: _Triple,
        boundary: str,
        density: float,
        seed: int,
        stream: int,
        box: _Triple | None,
        /,
    ) -> Life: ...
    @staticmethod
    def from_file(
        setting: LifeSetting,
        path: bytes,
        rule: str | None,
        shape: _Triple | None,
        boundary: str | None,
        generation: int | None,
        /,
    ) -> Life: ...
    def step(self, generations: int, /) -> None: ...
    def run_until_stable(
        self, max_generations: int, /
    ) -> tuple[int, bool, int, _Triple] | None: ...
    def summary(self) -> tuple[int, int, tuple[_Triple, _Triple] | None, int]: ...
    def write_grid(self, low: Sequence[int], high: Sequence[int], out: NDArray[Any], /) -> None: ...
    def write_cells(self, out: NDArray[Any], /) -> None: ...
    def record(
        self, path: bytes, generations: int, every: int, is_own: bool, force: bool, /
    ) -> None: ...
    def save(self, path: bytes, /) -> None: ...
    @property
    def generation(self) -> int: ...
    @property
    def rule(self) -> str: ...
    @property
    def shape(self) -> _Triple: ...
    @property
    def boundary(self) -> str: ...
    @property
    def device(self) -> str: ...

def end_threads() -> None: ...
def note_fork() -> None: ...
def devices() -> dict[str, str]: ...
def random_seed() -> int: ...
def copy(site: Device, source: _Elements, target: _Elements, /) -> None: ...
def gather(
    site: Device, source: Memory, axes: list[tuple[int, int, int, int]], target: Memory, /
) -> None: ...
def follow_default_stream(site: Device, /) -> None: ...
def fill_sobol(
    site: Device,
    out: _Elements,
    dims: int,
    seed: int | None,
    stream: int,
    first: int,
    as_normals: bool,
    /,
) -> None: ...
def solve_tridiagonal(
    site: Device,
    arrays: list[_Elements],
    shape: Sequence[int],
    axis: int,
    shares_matrix: bool,
    periodic: bool,
    method: str,
    /,
) -> None: ...
def price(
    source: bytes, is_path: bool, device: Device, in_f32: bool, sampling: dict[str, Any], /
) -> tuple[Valuation, int] | tuple[Smile, list[float]]: ...
def plan(
    source: bytes, is_path: bool, reorder: bool, remove_copies: bool, time_limit: float | None, /
) -> dict[str, Any]: ...
def pack(
    source: bytes | Iterable[tuple[Any, ...]], capacity: int | None, time_limit: float | None, /
) -> dict[str, Any]: ...
