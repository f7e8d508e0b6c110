"""warpdice.torch: its values, shapes and errors, and PyTorch's transforms."""

import inspect
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import warpdice as wd
from keyed_cases import ALL, COUNTS, COV, REALS, ROWS, SEED, STREAM, derived_key, expected, is_real

torch = pytest.importorskip("torch")
wt = pytest.importorskip("warpdice.torch")

EXAMPLES = Path(__file__).parents[3] / "examples" / "python"


@pytest.fixture
def key(cpu_or_cuda):
    return wt.key(SEED, STREAM, device=cpu_or_cuda)


def same(got, wanted):
    torch.testing.assert_close(
        got.cpu(), torch.as_tensor(wanted).cpu(), rtol=0, atol=0, equal_nan=True
    )


def words(key):
    return key.cpu().numpy().view(np.uint64).tolist()


def test_importing_warpdice_imports_no_framework():
    code = "import sys, warpdice; assert not {'torch', 'jax'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_the_cases_and_the_arguments_are_those_of_generator():
    from warpdice.generated.operations import DISTRIBUTIONS

    assert {operation.name for operation in DISTRIBUTIONS} | {"integers"} == {*REALS, *COUNTS}
    assert all(operation.derivatives for operation in DISTRIBUTIONS if operation.result == "real")
    for name in ALL:
        ours, theirs = (
            list(inspect.signature(getattr(owner, name)).parameters) for owner in (wt, wd.Generator)
        )
        assert ours[1:-1] == theirs[1:]


@pytest.mark.parametrize("name", ALL)
def test_values_are_those_of_generator(key, name):
    draw, given = getattr(wt, name), ALL[name]
    for dtype in ("float32", "float64", "float16") if is_real(name) else ("int64", "int32"):
        wanted = expected(name, *given, size=(3, 1100), dtype=dtype)
        same(draw(key, *given, size=(3, 1100), dtype=getattr(torch, dtype)), wanted)
        if name not in ROWS:
            tensors = [torch.tensor([value], device=key.device) for value in given]
            same(draw(key, *tensors, size=(3, 1100), dtype=getattr(torch, dtype)), wanted)
            same(
                getattr(wt, f"{name}_")(
                    key, key.new_empty((1100, 3), dtype=getattr(torch, dtype)).T, *given
                ),
                wanted,
            )


@pytest.mark.parametrize("name", ALL)
@pytest.mark.parametrize("size", [(), (5,), (2, 700)])
def test_each_key_of_a_batch_gives_what_it_gives_alone(key, name, size):
    draw, keys = getattr(wt, name), wt.split(wt.split(key, 2), 3)
    rows = torch.stack([draw(one, *ALL[name], size=size) for one in keys.reshape(6, 2)])
    same(draw(keys, *ALL[name], size=size).flatten(0, 1), rows)
    same(
        torch.vmap(torch.vmap(lambda one: draw(one, *ALL[name], size=size)))(keys).flatten(0, 1),
        rows,
    )


def test_other_operations_match_generator(key):
    x = wt.normal(wt.key(1, device=key.device), size=(4, 50))
    host = x.cpu().numpy()
    same(wt.bits(key, 9).view(torch.int32), expected("bits", 9).view(np.int32))
    same(wt.permutation(key, 50), expected("permutation", 50))
    same(wt.permutation(key, x, axis=1), expected("permutation", host, axis=1))
    same(
        wt.categorical(key, logits=x, size=(3, 4)),
        expected("categorical", logits=host, size=(3, 4)),
    )
    same(wt.categorical(key, probs=x.abs()), expected("categorical", probs=abs(host)))
    same(wt.dropout(key, x, 0.3), expected("dropout", host, 0.3))
    same(wt.stochastic_round(key, x, torch.float16), expected("stochastic_round", host, "float16"))
    wide = wt.integers(key, 2**64, size=4, dtype=torch.uint64)
    same(wide.view(torch.int64), expected("integers", 2**64, size=4, dtype="uint64").view(np.int64))
    halves = wd.Generator(SEED, stream=STREAM).normal(out=torch.empty(99, dtype=torch.bfloat16))
    same(wt.normal(key, size=99, dtype=torch.bfloat16), halves)


def test_a_batch_of_keys_pairs_with_the_first_axes_of_tensors(key):
    keys, x = wt.split(key, 4), wt.uniform(key, 0.5, 3, size=(4, 40))
    cov = torch.tensor(COV, device=key.device) * x[:, :1, None]
    for draw in (
        lambda k, x, cov: wt.gamma(k, x),
        lambda k, x, cov: wt.gamma(k, x, size=(3, 40)),
        lambda k, x, cov: wt.dirichlet(k, x),
        lambda k, x, cov: wt.categorical(k, logits=x),
        lambda k, x, cov: wt.categorical(k, logits=x, size=7),
        lambda k, x, cov: wt.dropout(k, x, 0.5),
        lambda k, x, cov: wt.permutation(k, x),
        lambda k, x, cov: wt.multivariate_normal(k, x[..., :3], cov, size=5),
    ):
        rows = torch.stack([draw(*row) for row in zip(keys, x, cov, strict=True)])
        same(draw(keys, x, cov), rows)
        same(torch.vmap(draw)(keys, x, cov), rows)
        shared = torch.stack([draw(key, *row) for row in zip(x, cov, strict=True)])
        same(torch.vmap(draw, (None, 1, 0))(key, x.T, cov), shared)
    with pytest.raises(RuntimeError, match="could have a part for each key or be shared"):
        wt.gamma(keys, x[:, 0], size=4)


def test_keys_are_derived_as_documented(key):
    assert words(key) == [SEED, STREAM]
    for number in (0, 5, -1, 2**63 + 1):
        assert words(wt.fold_in(key, number)) == derived_key(SEED, STREAM, number, is_split=False)
    assert words(wt.split(key, 3)) == [
        derived_key(SEED, STREAM, k, is_split=True) for k in range(3)
    ]
    steps = torch.tensor([-1, 5], dtype=torch.int32)
    assert words(wt.fold_in(key, steps.to(key.device))) == [
        words(wt.fold_in(key, k)) for k in (-1, 5)
    ]
    assert words(wt.key(torch.tensor([3, 4]), 9)) == [[3, 9], [4, 9]]
    same(wt.random(wt.key([1, 2, 3]), 4, torch.float64), wd.Generator([1, 2, 3]).random(4))


def test_tensors_decide_the_type_and_the_device(key):
    alpha = torch.ones(2, 3, dtype=torch.bfloat16, device=key.device)
    drawn = wt.gamma(wt.key(1), alpha, torch.tensor(2.0))
    assert (drawn.shape, drawn.dtype, drawn.device) == (alpha.shape, alpha.dtype, alpha.device)
    assert wt.normal(key, alpha, alpha[:1].double()).dtype == torch.float64
    assert wt.normal(key, torch.arange(3, device=key.device)).dtype == torch.float32
    assert wt.normal(key, torch.tensor(1.0), size=2).device == key.device
    assert wt.normal(key, size=(2, 0), device="cpu").shape == (2, 0)
    assert wt.normal_(key, torch.empty(3, device="meta")).is_meta


def test_a_bad_element_gives_nan_or_minus_one_and_no_later_error(key):
    bad = torch.tensor([1.0, -1.0], device=key.device)
    assert wt.gamma(key, bad).isnan().tolist() == [False, True]
    assert wt.poisson(key, bad)[1] == -1
    assert wt.dirichlet(key, bad).isnan().all()
    assert wt.categorical(key, probs=bad) == -1
    assert (wt.multinomial(key, 3, bad) == -1).all()
    drawn = wt.multivariate_normal(key, bad, torch.stack([bad.diag(), bad.abs().diag()]))
    assert drawn.isnan().tolist() == [[True, True], [False, False]]
    assert np.isfinite(np.asarray(wd.Generator(1, key.device).gamma([1.0, 2.0]))).all()


@pytest.mark.parametrize(
    ("error", "message", "call"),
    [
        (ValueError, "scale must be", lambda k: wt.normal(k, 0, -1, size=3)),
        (RuntimeError, "do not broadcast", lambda k: wt.normal(k, torch.ones(2), torch.ones(3))),
        (
            RuntimeError,
            "batch of keys",
            lambda k: wt.categorical(wt.split(k, 3), logits=torch.ones(4, 5)),
        ),
        (RuntimeError, "negative", lambda k: wt.normal(k, size=-1)),
        (
            RuntimeError,
            "to be on cpu",
            lambda k: wt.normal(k, torch.ones(2), torch.ones(2, device="meta")),
        ),
        (TypeError, "dtype must be", lambda k: wt.normal(k, dtype=torch.int32)),
        (TypeError, "must be a key", lambda k: wt.normal(42)),
        (TypeError, "must be a key", lambda k: wt.normal(k.float())),
        (TypeError, "must hold", lambda k: wt.normal(k, torch.ones(2, dtype=torch.complex64))),
        (TypeError, "must hold", lambda k: wt.fold_in(k, torch.tensor(0.5))),
        (TypeError, "Python number", lambda k: wt.dropout(k, torch.ones(2), torch.tensor(0.5))),
        (RuntimeError, "share an address", lambda k: wt.normal_(k, torch.ones(1).expand(3))),
    ],
)
def test_errors(error, message, call):
    with pytest.raises(error, match=message):
        call(wt.key(1))


def test_a_bad_number_raises_when_it_is_traced():
    with torch._subclasses.FakeTensorMode(), pytest.raises(ValueError, match="shape must be"):
        wt.gamma(wt.key(1), -1.0, torch.ones(3))


def test_filling_a_parameter_is_noticed_by_autograd(key):
    weight = torch.nn.Parameter(torch.ones(4, 3, device=key.device))
    loss = (weight * weight).sum()
    assert wt.normal_(key, weight, weight, 0.5) is weight
    same(weight.detach(), wt.normal(key, 1.0, 0.5, size=(4, 3)))
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


def model(key, step, alpha, x):
    noise_key, mask_key, row_key = wt.split(wt.fold_in(key, step), 3)
    latent = wt.gamma(noise_key, alpha, size=x.shape)
    return wt.dropout(mask_key, latent, 0.25), wt.categorical(
        wt.split(row_key, x.shape[0]), logits=x
    )


def results(function, key, step, rows=6):
    alpha = torch.linspace(0.5, 3, 8, device=key.device, requires_grad=True)
    values, tokens = function(key, step, alpha, wt.normal(key, size=(rows, 8)))
    return values.detach(), tokens, *torch.autograd.grad(values, alpha, values.detach())


def test_compiling_changes_no_value_and_is_not_repeated_for_a_key(key):
    from torch._dynamo.testing import CompileCounterWithBackend

    torch.compiler.reset()
    counter = CompileCounterWithBackend("inductor" if key.is_cuda else "aot_eager")
    compiled = torch.compile(model, fullgraph=True, backend=counter)
    for step in range(5):
        own = wt.key(step, device=key.device)
        for got, wanted in zip(
            results(compiled, own, step, 4 + step), results(model, own, step, 4 + step), strict=True
        ):
            same(got, wanted)
    # The second makes the step and the length symbolic.
    assert counter.frame_count == 2


def test_every_function_compiles(key):
    def draw_all(key, x):
        drawn = [getattr(wt, name)(key, *given, size=2) for name, given in ALL.items()]
        slopes = torch.func.grad(lambda a: wt.gamma(key, a).sum())(x)
        mapped = torch.vmap(wt.gamma)(wt.split(wt.key(3, device=key.device), 3), x)
        return (
            *drawn,
            slopes,
            mapped,
            wt.permutation(key, x),
            wt.uniform_(key, x.clone()),
            wt.stochastic_round(key, x, torch.bfloat16),
        )

    x = torch.linspace(1, 2, 3, device=key.device)
    for got, wanted in zip(
        torch.compile(draw_all, fullgraph=True, backend="aot_eager")(key, x),
        draw_all(key, x),
        strict=True,
    ):
        same(got, wanted)


def test_checkpointing_changes_no_gradient(key):
    from torch.utils.checkpoint import checkpoint

    def checkpointed(*arguments):
        return checkpoint(model, *arguments, use_reentrant=False, preserve_rng_state=False)

    same(results(checkpointed, key, 3)[2], results(model, key, 3)[2])


def test_operators_pass_opcheck(key):
    from torch.utils._python_dispatch import TorchDispatchMode

    calls = {}

    class Recorder(TorchDispatchMode):
        def __torch_dispatch__(self, operator, types, arguments=(), keywords=None):
            if operator.namespace == "warpdice":
                calls[operator.name().removeprefix("warpdice::")] = operator, arguments
            return operator(*arguments, **(keywords or {}))

    def leaf(value):
        tensor = torch.tensor(value, device=key.device)
        return tensor.requires_grad_(tensor.is_floating_point())

    with Recorder():
        wt.dropout(wt.fold_in(wt.split(key), 3), wt.gamma(key, leaf([1.5, 2.0]), size=(2, 2)), 0.5)
        wt.stochastic_round(key, leaf([0.1]), torch.bfloat16)
        wt.categorical(key, logits=leaf([0.1, 0.2]))
        wt.permutation(key, 5)
        # All share their rules, and each check takes a good part of a second.
        for name in (
            ALL if key.is_cuda else ("normal", "poisson", "dirichlet", "multivariate_normal")
        ):
            getattr(wt, name)(key, *map(leaf, ALL[name]), size=2)
    assert len(calls) >= 11
    for operator, arguments in calls.values():
        leaves = [
            a.detach().requires_grad_(a.requires_grad) if isinstance(a, torch.Tensor) else a
            for a in arguments
        ]
        torch.library.opcheck(operator, tuple(leaves))


def test_a_cuda_graph_follows_its_key(cuda):
    key, step = wt.key(5, device=cuda), torch.zeros((), dtype=torch.int64, device=cuda)
    alpha = torch.linspace(0.5, 3, 40, device=cuda, requires_grad=True)

    def work():
        own = wt.fold_in(key, step)
        drawn = [
            wt.gamma(own, alpha, size=(900, 40)),
            wt.dirichlet(own, alpha, size=50, dtype=torch.bfloat16),
            wt.multivariate_normal(own, alpha, alpha.diag(), size=9),
        ]
        slopes = torch.autograd.grad([one.square().sum() for one in drawn], alpha)
        others = (
            wt.normal(own, size=5000),
            wt.permutation(own, 99),
            wt.categorical(own, logits=drawn[0].flatten()),
        )
        return [one.detach() for one in (*drawn, *slopes, *others)]

    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        replayed = work()
    for _ in range(2):
        step += 1
        graph.replay()
        for got, wanted in zip(replayed, work(), strict=True):
            same(got, wanted)
    on_cpu = wt.key(5)
    for call in (
        lambda: wt.normal(on_cpu, size=3, device=cuda),
        lambda: wt.gamma(wt.split(on_cpu, 40), alpha),
        lambda: wt.fold_in(on_cpu, step),
    ):
        with (
            pytest.raises(RuntimeError, match="replay a key on the CPU"),
            torch.cuda.graph(torch.cuda.CUDAGraph()),
        ):
            call()


@pytest.mark.parametrize("name", ["uniform", "normal", "gamma", "poisson"])
def test_a_key_on_the_gpu_serves_fills_of_several_passes(cuda, name):
    draw, count = getattr(wt, name), 2**27 + 12345
    wanted = draw(wt.key(1), *ALL[name], size=count, device=cuda)
    assert torch.equal(draw(wt.key(1, device=cuda), *ALL[name], size=count), wanted)


def test_nothing_waits_for_the_gpu(cuda):
    alpha = torch.linspace(0.5, 3, 40, device=cuda, requires_grad=True)

    def work():
        keys = wt.split(wt.key(1, device=cuda))
        for name, given in ALL.items():
            getattr(wt, name)(keys, *[[v] if isinstance(v, list) else v for v in given], size=20000)
        (
            wt.multivariate_normal(keys[0], alpha, alpha.diag()) + wt.dirichlet(keys[1], alpha)
        ).sum().backward()

    work()
    torch.cuda.synchronize()
    torch.cuda._sleep(10**9)
    asleep = torch.cuda.current_stream().record_event()
    work()
    assert not asleep.query()


def test_the_training_example_runs():
    done = subprocess.run(
        [sys.executable, EXAMPLES / "gamma_latent.py"], capture_output=True, text=True, check=True
    )
    assert "identical" in done.stdout
