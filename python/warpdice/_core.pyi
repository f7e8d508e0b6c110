from collections.abc import Callable, Iterable, Sequence
from typing import Any, Literal, TypeAlias, final

import numpy as np
from numpy.typing import NDArray

_Elements: TypeAlias = NDArray[Any] | tuple[Memory, tuple[int, ...], tuple[int, ...], int]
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
    def layout(self) -> tuple[tuple[int, ...], tuple[int, ...]]: ...
    def share(self, shape: Sequence[int], /) -> object: ...

@final
class Generator:
    def __init__(self, seed: int, stream: int, offset: int, /) -> None: ...
    def restore(self, state: str, /) -> None: ...
    def save(self) -> str: ...
    def reserve(self, draws: int, /) -> int: ...
    def fill(
        self,
        device: Device,
        out: _Elements,
        distribution: str,
        parameters: list[Any],
        row: int,
        waits: bool,
        /,
    ) -> None: ...
    def fill_by_weights(self, device: Device, out: _Elements, weights: _Elements, /) -> None: ...
    @property
    def seed(self) -> int: ...
    @property
    def stream(self) -> int: ...
    @property
    def offset(self) -> int: ...

@final
class Shuffle:
    def __init__(self, size: int, seed: int, stream: int, /) -> None: ...
    def one(self, number: int, is_inverse: bool, /) -> int: ...
    def fill(self, device: Device, out: _Elements, first: int, step: int, /) -> None: ...
    def many(
        self, device: Device, out: _Elements, numbers: _Elements, is_inverse: bool, /
    ) -> None: ...

_Operation: TypeAlias = Callable[[Generator, Device, _Elements, _Elements, bool], None]

categorical_from_logits: _Operation
categorical_from_probs: _Operation
fill_by_gpu_weights: _Operation
stochastic_round: _Operation

def dropout(
    generator: Generator, device: Device, out: _Elements, x: _Elements, waits: bool, p: float, /
) -> None: ...
def survey_weights(device: Device, weights: _Elements, /) -> tuple[float, float, int]: ...
def early_runners(
    generator: Generator, device: Device, rates: _Elements, wanted: int, /
) -> bytes: ...
def fill_shard(
    seed: int,
    stream: int,
    offset: int,
    strides: Sequence[int],
    device: Device,
    out: _Elements,
    distribution: str,
    parameters: list[Any],
    waits: bool,
    /,
) -> None: ...

class NumpyBase(np.random.Generator): ...

@final
class NormalVectors:
    def __init__(
        self, device: Device, mean: NDArray[Any], cov: NDArray[Any], tolerance: float, /
    ) -> None: ...
    def fill(self, generator: Generator, device: Device, out: _Elements, /) -> None: ...
    def fill_if(
        self, generator: Generator, device: Device, out: _Elements, confirm: Callable[[], bool], /
    ) -> bool: ...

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
        self, device: Device, shortest: int, longest: int, alphabet: list[str], /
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
    def boundary(self) -> Literal["torus", "dead", "unbounded"]: ...
    @property
    def device(self) -> str: ...

def before_fork() -> None: ...
def after_fork_in_child() -> None: ...
def devices() -> dict[str, str]: ...
def random_seed() -> int: ...
def reset_numpy_base(generator: NumpyBase, /) -> None: ...
def serve_capsule(generator: Generator, capsule: object, /) -> None: ...
def small_draws_of(distribution: str, /) -> Callable[..., Any]: ...
def follow_swaps(partners: NDArray[Any], /) -> None: ...
def same_bytes(first: NDArray[Any], second: NDArray[Any], /) -> bool: ...
def copy(device: Device, source: _Elements, target: _Elements, /) -> None: ...
def convert(device: Device, source: _Elements, target: _Elements, /) -> None: ...
def dtype_code(name: str, /) -> int: ...
def empty_cache() -> None: ...
def follow_default_stream(device: Device, /) -> None: ...
def fill_sobol(
    device: Device,
    out: _Elements,
    dims: int,
    seed: int | None,
    stream: int,
    first: int,
    as_normals: bool,
    /,
) -> None: ...
def solve_tridiagonal(
    device: Device,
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
    source: bytes,
    is_path: bool,
    reorder: bool,
    remove_copies: bool,
    in_place: bool,
    capacity: int | None,
    time_limit: float | None,
    /,
) -> dict[str, Any]: ...
def pack(
    source: bytes | Iterable[tuple[Any, ...]], capacity: int | None, time_limit: float | None, /
) -> dict[str, Any]: ...
