"""Simulated prices of assets, as arrays."""

from collections.abc import Mapping
from typing import Any

from . import _core
from ._arguments import F64, MAX_I64, PathLike, Result, document, shown
from ._context import CallContext, DeviceChoice, elements_of
from ._sampling import Points, sampling_of


def simulate(
    market: Mapping[str, Any] | PathLike,
    dates: Any = None,
    *,
    paths: int | None = None,
    seed: int | None = None,
    stream: int | None = None,
    points: Points | None = None,
    steps: int | None = None,
    variances: bool = False,
    device: object = "cpu",
    threads: int | None = None,
    out: Any = None,
) -> Result:
    """Simulates the prices of a market's assets, under the measure in which options are priced.

    Parameters
    ----------
    market : dict or path
        The market's keys of a job. A whole job will do, and its contract is then ignored.
    dates : optional
        In any form that a job's `dates` may have. By default they are the job's.
    paths : int, optional
        How many paths. It is required unless `out` or the job gives it.
    seed, stream : int, optional
        They choose the random numbers. One seed gives the same bits on every device.
    points : {"pseudo_random", "sobol"}, optional
        With the default, the paths are independent. With Sobol points they are not.
    steps : int, optional
        The model's time steps until the last date, if it needs more than the dates.
    variances : bool, optional
        Whether to return the variances of Heston's model too.
    device, threads : optional
        As for `Generator`.
    out : array, or with `variances` a pair of arrays, optional
        Where to write the result, in float64. The call then runs on that array's device.

    Returns
    -------
    array, or with `variances` a pair of arrays
        Of the shape (paths, 1 + dates, assets), which starts with today. It is a NumPy array on the
        CPU, and a `DeviceArray` on CUDA.

    Examples
    --------
    >>> market = {"spots": [100, 90], "volatilities": 0.2, "correlations": 0.5}
    >>> warpdice.simulate(market, {"maturity": 1, "count": 12}, paths=1000, seed=1).shape
    (1000, 13, 2)
    """
    simulation = _core.Simulation(
        document(market, "market"),
        None if dates is None else document({"dates": dates}, "simulate"),
        sampling_of(paths=paths, seed=seed, stream=stream, points=points, steps=steps),
    )
    if variances and not simulation.has_variances:
        raise ValueError("only a market with heston has variances")
    if variances and out is not None and not (isinstance(out, tuple | list) and len(out) == 2):
        raise ValueError(f"with variances, out must be a pair of arrays, got {shown(out)}")
    choice = DeviceChoice(device, threads, has_opencl=False)
    outs = (out or (None, None)) if variances else (out,)
    contexts = [CallContext(choice, one) for one in outs]
    if contexts[0].device.name != contexts[-1].device.name:
        raise ValueError("the two arrays of out must be on one device")
    if variances and outs[0] is not None and outs[0] is outs[-1]:
        raise ValueError("out must be two different arrays")
    with contexts[0], contexts[-1]:
        targets = [context.given_output((F64,), None) for context in contexts]
        count = simulation.paths
        if paths is None and targets[0] is not None and targets[0].shape:
            count = targets[0].shape[0]
        if count is None:
            raise ValueError("paths must be given")
        shape = (count, 1 + simulation.dates, simulation.assets)
        if count * shape[1] * shape[2] * F64.itemsize > MAX_I64:
            raise ValueError(f"an array of the shape {shape} is too large")
        written = [
            context.output(target, shape, F64)
            for context, target in zip(contexts, targets, strict=True)
        ]
        second = elements_of(written[1]) if variances else None
        simulation.run(contexts[0].device, elements_of(written[0]), second)
        results = [context.result(one) for context, one in zip(contexts, written, strict=True)]
    return tuple(results) if variances else results[0]
