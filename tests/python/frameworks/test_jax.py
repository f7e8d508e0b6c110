"""warpdice.jax: its values and errors, and JAX's transforms and shardings."""

import os
import re

import numpy as np
import pytest
from keyed_cases import ALL, COV, REALS, ROWS, SEED, STREAM, derived_key, expected, is_real

os.environ["XLA_FLAGS"] = "--xla_force_host_platform_device_count=4"
os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
jax = pytest.importorskip("jax")
jnp = pytest.importorskip("jax.numpy")
wj = pytest.importorskip("warpdice.jax")
exact = pytest.importorskip("exact_derivatives")

P = jax.sharding.PartitionSpec
COLLECTIVES = re.compile("all-gather|all-reduce|all-to-all|collective-permute|callback")
same = np.testing.assert_array_equal


@pytest.fixture
def key(cpu_or_cuda):
    with jax.default_device(jax.devices(cpu_or_cuda)[0]):
        yield wj.key(SEED, STREAM, device=cpu_or_cuda)


def mesh_of(kind):
    devices = np.reshape(jax.devices("cpu"), (2, 2))
    return jax.sharding.Mesh(
        devices, ("x", "y"), axis_types=(getattr(jax.sharding.AxisType, kind),) * 2
    )


def words(key):
    return np.asarray(key).view(np.uint64).tolist()


@pytest.mark.parametrize("is_wide", [False, True])
def test_values_are_those_of_generator(key, is_wide):
    def draw_all(key):
        return {name: getattr(wj, name)(key, *given, size=(3, 1100)) for name, given in ALL.items()}

    with jax.enable_x64(is_wide):
        drawn = jax.jit(draw_all)(key)
        assert not COLLECTIVES.search(jax.jit(draw_all).lower(key).as_text())
    for name, values in drawn.items():
        assert values.dtype == f"{'float' if is_real(name) else 'int'}{64 if is_wide else 32}"
        same(values, expected(name, *ALL[name], size=(3, 1100), dtype=values.dtype))


def test_eager_numbers_lose_no_digits_and_compile_once(key):
    from warpdice.jax._ffi import compiled

    wj.poisson(key, 1.5, size=9)
    before = compiled.cache_info().misses
    for rate in (1e9 + 0.1, 0.1):
        same(wj.poisson(key, rate, size=9), expected("poisson", rate, size=9))
    assert compiled.cache_info().misses == before


def test_other_operations_match_generator(key):
    x = wj.normal(key, size=(4, 50))
    host = np.asarray(x)
    same(wj.bits(key, 9), expected("bits", 9))
    same(wj.permutation(key, x, axis=1), expected("permutation", host, axis=1))
    same(
        wj.categorical(key, logits=x, size=(3, 4)),
        expected("categorical", logits=host, size=(3, 4)),
    )
    same(wj.dropout(key, x, 0.3), expected("dropout", host, 0.3))
    same(wj.stochastic_round(key, x, jnp.bfloat16), expected("stochastic_round", host, "bfloat16"))
    same(
        wj.gamma(key, abs(x).astype(jnp.float16)),
        expected("gamma", abs(host).astype("f2"), dtype="f2"),
    )
    assert wj.normal(key, size=(0, 3)).shape == (0, 3)
    assert np.isnan(wj.gamma(key, jnp.array([1.0, -1.0]))).tolist() == [False, True]


def test_keys_are_derived_as_documented(key):
    assert words(key) == [SEED, STREAM]
    assert words(jax.jit(wj.key)(jnp.array([3, -1]), 9)) == [[3, 9], [2**64 - 1, 9]]
    for number in (5, 2**63 + 1):
        assert words(wj.fold_in(key, number)) == derived_key(SEED, STREAM, number, is_split=False)
    assert words(jax.jit(wj.fold_in)(key, -1)) == derived_key(SEED, STREAM, -1, is_split=False)
    assert words(wj.split(key, 3)) == [
        derived_key(SEED, STREAM, k, is_split=True) for k in range(3)
    ]


def test_vmap_and_batches_of_keys(key):
    keys, x = wj.split(key, 4), wj.uniform(key, 0.5, 3, size=(4, 6))

    def draw(k, x):
        cov = jnp.array(COV) * x[..., :1, None]
        rows = (
            wj.dirichlet(k, x),
            wj.multivariate_normal(k, x[..., :3], cov, size=5),
            wj.split(k, 3),
        )
        return (
            *rows,
            wj.gamma(k, x, size=(3, 6)),
            wj.categorical(k, logits=x),
            wj.dropout(k, x, 0.5),
        )

    def stacked(keys):
        return [np.stack(parts) for parts in zip(*map(jax.jit(draw), keys, x), strict=True)]

    jax.tree.map(same, list(jax.jit(draw)(keys, x)), stacked(keys))
    jax.tree.map(same, list(jax.jit(jax.vmap(draw))(keys, x)), stacked(keys))
    jax.tree.map(same, list(jax.jit(jax.vmap(draw, (None, 1)))(key, x.T)), stacked([key] * 4))
    for name, given in ROWS.items():
        nested = jax.vmap(jax.vmap(lambda k, n=name, g=given: getattr(wj, n)(k, *g)))(
            keys.reshape(2, 2, 4)
        )
        same(nested[1, 0], getattr(wj, name)(keys[2], *given))


def test_scan_draws_new_noise_in_each_step(key):
    def step(total, number):
        noise = wj.normal(wj.fold_in(key, number), size=16)
        return total + noise, noise

    _, drawn = jax.lax.scan(step, jnp.zeros(16), jnp.arange(3))
    same(drawn, [wj.normal(wj.fold_in(key, number), size=16) for number in range(3)])


def test_gradients_against_mpmath(key):
    def total(given):
        values = {name: getattr(wj, name)(key, *given[name]) for name in REALS}
        return sum(values.values()), values

    gradients, values = jax.jit(jax.grad(total, has_aux=True))(REALS)
    for name, given in REALS.items():
        wanted = exact.derivatives(
            name, float(values[name]), [*given, 1][: len(given) + (name == "weibull")]
        )
        np.testing.assert_allclose(gradients[name], wanted[: len(given)], rtol=1e-5, err_msg=name)


def loss(parameters, key, weights):
    alpha, cov = parameters
    size = weights.shape[:-1]
    latent = wj.dropout(key, wj.gamma(key, alpha, size=weights.shape), 0.25)
    return [
        (weights * one).sum()
        for one in (
            latent,
            wj.dirichlet(key, alpha, size),
            wj.multivariate_normal(key, alpha, cov, size),
        )
    ]


def test_gradients_have_the_bits_of_pytorch(key):
    torch = pytest.importorskip("torch")
    wt = pytest.importorskip("warpdice.torch")
    weights = wj.normal(wj.key(2), size=(700, 3))
    parameters = jnp.array([0.5, 1.0, 8.0]), jnp.array(COV)
    ours = jax.jit(jax.jacrev(loss))(parameters, key, weights)
    alpha, cov = (torch.tensor(np.array(one), requires_grad=True) for one in parameters)
    own = wt.key(SEED, STREAM)
    draws = (
        wt.dropout(own, wt.gamma(own, alpha, size=(700, 3)), 0.25),
        wt.dirichlet(own, alpha, 700),
        wt.multivariate_normal(own, alpha, cov, 700),
    )
    for gradients, values in zip(ours, draws, strict=True):
        theirs = torch.autograd.grad(
            values, (alpha, cov), torch.tensor(np.array(weights)), materialize_grads=True
        )
        jax.tree.map(same, list(gradients), [one.numpy() for one in theirs])


def test_forward_mode_higher_derivatives_and_remat(key):
    x = jnp.array([0.5, 2.0])

    def draw(a):
        return wj.dropout(key, wj.gamma(key, a, a, size=(3, 2)), 0.3)

    np.testing.assert_allclose(jax.jacfwd(draw)(x), jax.jacrev(jax.checkpoint(draw))(x), rtol=1e-6)
    noise = wj.normal(key, size=(3, 2))
    ours = jax.hessian(lambda s: jnp.sin(wj.normal(key, 1.0, s, size=(3, 2))).sum())(x)
    np.testing.assert_allclose(
        ours, jax.hessian(lambda s: jnp.sin(1 + s * noise).sum())(x), rtol=1e-5
    )
    with pytest.raises(NotImplementedError, match="no derivative of gamma_by_shape"):
        jax.hessian(lambda a: wj.gamma(key, a).sum())(x)


def test_transforms_outside_jit_give_the_gradients_of_those_inside(key):
    def total(shape, key):
        return wj.gamma(key, shape, size=(4, 3)).sum() + wj.normal(key, shape, size=5).sum()

    keys = wj.split(key, 3)
    inside = jax.jit(jax.vmap(jax.grad(total), (None, 0)))(2.0, keys)
    for function in (total, jax.jit(total)):
        np.testing.assert_allclose(jax.vmap(jax.grad(function), (None, 0))(2.0, keys), inside, 1e-6)
        np.testing.assert_allclose(jax.grad(function)(2.0, keys[1]), inside[1], 1e-6)


def assert_made_in_shards(function, arguments, wanted, local_shape):
    compiled = function.lower(*arguments).compile()
    assert not COLLECTIVES.search(compiled.as_text())
    shapes = re.findall(r"= \w+\[([\d,]*)\]\S* custom-call\(.*warpdice", compiled.as_text())
    assert shapes == [",".join(map(str, local_shape))]
    same(compiled(*arguments), wanted)


@pytest.mark.parametrize("kind", ["Auto", "Explicit"])
@pytest.mark.parametrize("spec", [P("x"), P(None, ("y", "x")), P("y", "x")], ids=str)
def test_a_sharded_result_is_made_shard_by_shard(kind, spec):
    sharding = jax.sharding.NamedSharding(mesh_of(kind), spec)
    key, local = np.asarray(wj.key(SEED, STREAM)), sharding.shard_shape((8, 12))
    wanted = expected("gamma", 2.0, size=(8, 12), dtype="f4")
    x, keys = jax.device_put(wanted, sharding), np.asarray(wj.split(key, 8))
    dropped, by_row = np.asarray(wj.dropout(key, wanted, 0.5)), np.asarray(wj.gamma(keys, wanted))
    rows = expected("dirichlet", [1, 2, 3], size=(8, 12), dtype="f4")
    assert_made_in_shards(
        jax.jit(lambda k: wj.gamma(k, 2.0, size=(8, 12)), out_shardings=sharding),
        [key],
        wanted,
        local,
    )
    with jax.set_mesh(sharding.mesh):
        assert_made_in_shards(
            jax.jit(lambda k: wj.dirichlet(k, [1, 2, 3], (8, 12), out_sharding=spec)),
            [key],
            rows,
            (*local, 3),
        )
        assert_made_in_shards(jax.jit(lambda k, x: wj.dropout(k, x, 0.5)), [key, x], dropped, local)
        assert_made_in_shards(jax.jit(wj.gamma), [keys, x], by_row, local)
    eager = wj.gamma(key, 2.0, size=(8, 12), out_sharding=sharding)
    assert eager.sharding.is_equivalent_to(sharding, 2)
    same(eager, wanted)
    same(wj.dropout(key, x, 0.5), dropped)


@pytest.mark.parametrize("kind", ["Auto", "Explicit"])
def test_sharded_gradients(kind):
    mesh, key = mesh_of(kind), np.asarray(wj.key(1))
    weights = np.asarray(wj.normal(key, size=(8, 3)))
    parameters = np.array([0.5, 1.0, 8.0], "f4"), np.array(COV, "f4")

    def total(parameters, weights):
        parts = loss(parameters, key, weights)
        return sum(parts) + wj.gamma(key, weights**2, parameters[0]).sum()

    wanted = jax.jit(jax.grad(total))(parameters, weights)
    with jax.set_mesh(mesh):
        got = jax.jit(jax.grad(total))(
            parameters, jax.device_put(weights, jax.sharding.NamedSharding(mesh, P(("x", "y"))))
        )
    jax.tree.map(lambda a, b: np.testing.assert_allclose(a, b, rtol=2e-5, atol=1e-6), got, wanted)


def test_shard_map_draws_with_each_devices_own_key():
    mesh, keys = mesh_of("Auto"), np.asarray(wj.split(wj.key(1), 4))

    def draw(keys, shape):
        return wj.gamma(keys, shape, size=5) * wj.dirichlet(keys, jnp.full((1, 5), shape))

    mapped = jax.shard_map(draw, mesh=mesh, in_specs=(P(("x", "y")), P()), out_specs=P(("x", "y")))
    same(jax.jit(mapped)(keys, 2.0), draw(keys, 2.0))
    slopes = [
        jax.jit(jax.grad(lambda shape, f=f: f(keys, shape).sum()))(2.0) for f in (mapped, draw)
    ]
    np.testing.assert_allclose(*slopes, rtol=1e-5)


@pytest.mark.parametrize(
    ("error", "message", "call"),
    [
        (ValueError, "scale must be", lambda k: wj.normal(k, jnp.ones(3), -1)),
        (ValueError, "do not broadcast", lambda k: wj.normal(k, jnp.ones(2), jnp.ones(3))),
        (ValueError, "low must be below high", lambda k: wj.integers(k, 3, 3)),
        (ValueError, r"\(n, n\)", lambda k: wj.multivariate_normal(k, jnp.ones(2), jnp.eye(3))),
        (TypeError, "dtype must be", lambda k: wj.normal(k, dtype=jnp.int32)),
        (TypeError, "jax_enable_x64", lambda k: wj.normal(k, dtype=jnp.float64)),
        (TypeError, "must be a key", lambda k: wj.normal(jax.random.key(0))),
        (TypeError, "must hold", lambda k: wj.fold_in(k, 0.5)),
        (TypeError, "real number", lambda k: wj.normal(k, "a")),
    ],
)
def test_errors_are_raised_when_a_call_is_traced(error, message, call):
    with pytest.raises(error, match=message):
        jax.eval_shape(call, wj.key(1))
