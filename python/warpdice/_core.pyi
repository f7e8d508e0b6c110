from collections.abc import Callable, Iterable, Sequence
from typing import Any, Literal, TypeAlias, final

import numpy as np
from numpy.typing import NDArray

_Elements: TypeAlias = NDArray[Any] | tuple[Memory, tuple[int, ...], tuple[int, ...], int]
_Triple: TypeAlias = tuple[int, int, int]
# JSON or a path, and whether it is the path.
_Document: TypeAlias = tuple[bytes, bool]

version: str
COMPLEX_CODE: int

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
    error: float
    method: Literal["closed_form", "pde", "monte_carlo"]
    is_lower_bound: bool
    paths: int
    steps: int
    deltas: list[Estimate]
    gammas: list[Estimate]
    vegas: list[Estimate]
    theta: Estimate | None
    rho: Estimate | None
    sensitivities: dict[str, Estimate]
    warnings: list[str]

class PricedBook:
    ids: list[str]
    methods: list[str | None]
    failures: list[str | None]
    warnings: dict[int, list[str]]
    assets_with_greeks: int
    has_gamma_and_theta: bool
    def numbers(self) -> bytes: ...
    def greeks(self) -> bytes: ...

class Simulation:
    assets: int
    dates: int
    paths: int | None
    has_variances: bool
    def __init__(
        self, job: _Document, dates: _Document | None, sampling: dict[str, Any], /
    ) -> None: ...
    def run(self, device: Device, prices: _Elements, variances: _Elements | None, /) -> None: ...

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

_Object: TypeAlias = tuple[str, Literal["still", "oscillator", "spaceship"], int, _Triple, int]
_Sightings: TypeAlias = tuple[int, int | None]
_CensusResult: TypeAlias = tuple[int, int, _Sightings, _Sightings, list[tuple[_Object, int, int]]]

@final
class Census:
    def __init__(
        self,
        rule: str,
        density: float,
        box: _Triple,
        symmetry: str,
        seed: int,
        stream: int,
        max_generations: int,
        max_population: int | None,
        /,
    ) -> None: ...
    @staticmethod
    def load(path: bytes, /) -> Census: ...
    def run(
        self, device: Device, threads: int, soups: int, after_round: Callable[[], object], /
    ) -> None: ...
    def scan(
        self, device: Device, threads: int, rules: Sequence[str], soups: int, /
    ) -> list[tuple[str, bool, _CensusResult]]: ...
    def options(self) -> tuple[str, float, _Triple, str, int, int, int, int]: ...
    def result(self) -> _CensusResult: ...
    def save(self, path: bytes, /) -> None: ...
    def save_page(self, path: bytes, /) -> None: ...
    def save_patterns(self, folder: bytes, /) -> None: ...
    @property
    def soups(self) -> int: ...

def is_planar(rule: str, /) -> bool: ...
def parse_rules(family: str, /) -> list[str]: ...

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
        symmetry: str,
        /,
    ) -> Life: ...
    @staticmethod
    def from_file(
        setting: LifeSetting,
        path: bytes,
        rule: str | None,
        shape: _Triple | None,
        is_one_side: bool,
        boundary: str | None,
        generation: int | None,
        /,
    ) -> Life: ...
    @staticmethod
    def from_example(setting: LifeSetting, rule: str, /) -> Life: ...
    @staticmethod
    def from_code(setting: LifeSetting, rule: str, code: str, /) -> Life: ...
    def picture(self) -> str: ...
    def step(self, generations: int, /) -> None: ...
    def run_until_stable(
        self, max_generations: int, /
    ) -> tuple[int, bool, int, _Triple, list[tuple[_Object, tuple[_Triple, _Triple]]]] | None: ...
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

def share_openmp_threads() -> None: ...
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

@final
class Factors:
    @staticmethod
    def of(
        device: Device,
        diagonals: tuple[_Elements | complex, ...],
        periodic: bool,
        shape: tuple[int, ...],
        axis: int,
        is_single: bool,
        /,
    ) -> Factors: ...
    def solve_line(self, host: Device, rhs: object, out: object, /) -> NDArray[Any] | None: ...
    def diagonals(self) -> list[NDArray[Any]]: ...

def solve_banded(
    device: Device,
    matrices: Factors | tuple[_Elements | complex, ...],
    periodic: bool,
    rhs: _Elements | complex,
    x: _Elements,
    statuses: _Elements | None,
    axis: int,
    method: str,
    is_x_new: bool,
    /,
) -> None: ...
def solve_directly(
    diagonals: tuple[object, ...],
    rhs: object,
    out: object,
    axis: object,
    periodic: bool,
    threads: int,
    /,
) -> NDArray[Any] | None: ...
def price(
    job: _Document,
    market: _Document | None,
    device: Device,
    in_f32: bool,
    sampling: dict[str, Any],
    as_book: bool,
    /,
) -> tuple[Valuation, int] | tuple[Smile, list[float]] | tuple[PricedBook, int]: ...
def price_columns(
    columns: list[tuple[str, Any]],
    rows: int,
    market: _Document | None,
    device: Device,
    in_f32: bool,
    sampling: dict[str, Any],
    /,
) -> tuple[PricedBook, int]: ...
def black(is_inverse: bool, /, *arrays: Any) -> None: ...
def calibrate(
    source: bytes,
    is_path: bool,
    market_path: bytes | None,
    market_keys: bytes,
    model: str,
    decimal: str,
    /,
) -> dict[str, Any]: ...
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

class Tensors:
    def __init__(
        self, dtypes: dict[Any, str], stream_of: Callable[[int], int], threads: Callable[[], int]
    ) -> None: ...
    def run(
        self,
        operation: str,
        out: Any,
        key: Any,
        operands: tuple[Any, ...],
        offset: int,
        strides: tuple[int, ...],
    ) -> None: ...
    def solve(
        self,
        diagonals: tuple[Any, ...],
        rhs: Any,
        x: Any,
        statuses: Any,
        axis: int,
        periodic: bool,
        transposed: bool,
        method: str,
        /,
    ) -> None: ...

def check_numbers(operation: str, dtype: str, operands: tuple[float | None, ...]) -> None: ...
def xla_handler(is_cuda: bool) -> object: ...
def xla_solve_handler(is_cuda: bool) -> object: ...
