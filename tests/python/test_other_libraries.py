"""Arrays of PyTorch, CuPy and JAX: no copies, and work in the right order."""

import gc
import os

import numpy as np
import pytest
import warpdice as wd

os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")

# Enough work that whatever fails to wait for it sees it unfinished.
MANY = 2**27
TAIL = wd.Generator(1, offset=MANY - 100).beta(0.5, 0.5, 100)
BUSY_CYCLES = 10**8


@pytest.fixture
def torch(cuda):
    return pytest.importorskip("torch")


@pytest.fixture
def cupy(cuda):
    return pytest.importorskip("cupy")


@pytest.fixture
def jnp(cuda):
    return pytest.importorskip("jax.numpy")


class Foreign:
    """An array of a library that is known only by DLPack."""

    def __init__(self, array):
        self.__dlpack__, self.array = array.__dlpack__, array

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()


def test_any_librarys_arrays_go_in_and_out(cpu_or_cuda):
    shapes, out = (
        wd.Generator(2, cpu_or_cuda).uniform(1, 2, 9),
        wd.Generator(2, cpu_or_cuda).random(9),
    )
    wd.Generator(1).gamma(Foreign(shapes), out=Foreign(out))
    assert np.array_equal(out, wd.Generator(1).gamma(np.asarray(shapes)))


def test_results_are_shared_and_outlive_their_owner(torch, cupy):
    values = wd.Generator(1, "cuda").normal(size=(3, 4), dtype="float32")
    tensor, array = torch.from_dlpack(values), cupy.from_dlpack(values)
    assert tensor.data_ptr() == array.data.ptr
    tensor += 1
    assert np.array_equal(values, wd.Generator(1).normal(size=(3, 4), dtype="float32") + 1)
    expected = values.numpy()
    del values, array
    gc.collect()
    wd.Generator(2, "cuda").random((3, 4), "float32").synchronize()
    assert np.array_equal(tensor.cpu(), expected)


@pytest.mark.parametrize("size", [(), 0, (2, 3)])
@pytest.mark.parametrize("dtype", [bool, np.uint8, np.int16, np.int64])
def test_shapes_and_types_pass(size, dtype, torch, cupy):
    values = wd.Generator(1, "cuda").bernoulli(0.5, size, dtype)
    for seen in (torch.from_dlpack(values).cpu().numpy(), cupy.from_dlpack(values).get()):
        assert seen.dtype == dtype
        assert np.array_equal(seen, wd.Generator(1).bernoulli(0.5, size, dtype))


def test_a_consumers_stream_waits_for_the_fill(torch, cupy):
    def behind_other_work():
        torch.cuda._sleep(BUSY_CYCLES)  # noqa: SLF001
        wd.Generator(2, "cuda").random(MANY)
        return wd.Generator(1, "cuda").beta(0.5, 0.5, MANY)

    values = behind_other_work()
    with torch.cuda.stream(torch.cuda.Stream()):
        assert np.array_equal(torch.from_dlpack(values)[-100:].cpu(), TAIL)
    values = behind_other_work()
    with cupy.cuda.Stream(non_blocking=True):
        assert np.array_equal(cupy.from_dlpack(values)[-100:].get(), TAIL)


def test_out_is_filled_in_torchs_stream_without_a_wait(torch):
    with torch.cuda.stream(stream := torch.cuda.Stream()):
        out = torch.zeros(1000, device="cuda")
        wd.Generator(1).normal(out=out)
        torch.cuda._sleep(10 * BUSY_CYCLES)  # noqa: SLF001
        out.zero_()
        assert wd.Generator(1).normal(out=out) is out
        assert not stream.query()
        assert np.array_equal(out.cpu(), wd.Generator(1).normal(size=1000, dtype="float32"))


def test_out_is_filled_in_cupys_stream(cupy):
    with cupy.cuda.Stream(non_blocking=True):
        out = cupy.empty(MANY)
        for _ in range(20):
            out.fill(0)
        wd.Generator(1).beta(0.5, 0.5, out=out)
        assert np.array_equal(out[-100:].get(), TAIL)


def test_inputs_wait_for_the_streams_that_make_them(torch, cupy):
    with torch.cuda.stream(torch.cuda.Stream()), cupy.cuda.Stream(non_blocking=True):
        scale, loc = cupy.full(50, 2.0), torch.zeros(50, device="cuda")
        torch.cuda._sleep(BUSY_CYCLES)  # noqa: SLF001
        loc += 7
        out = wd.Generator(1).normal(loc, scale, out=cupy.empty(50))
        assert np.array_equal(out.get(), wd.Generator(1).normal(7, 2, 50))


def test_inputs_are_broadcast_and_converted_on_the_gpu(torch, cupy):
    loc, scale = np.arange(24, dtype=np.int16).reshape(4, 6), np.linspace(1, 2, 8, dtype=np.float32)
    values = wd.Generator(1).normal(torch.tensor(loc).cuda().T, cupy.array(scale)[::-2], (2, 6, 4))
    assert values.device == "cuda:0"
    assert np.array_equal(values, wd.Generator(1).normal(loc.T, scale[::-2], (2, 6, 4)))


def test_jax_gives_and_takes_arrays(jnp, cupy):
    values = wd.Generator(1, "cuda").beta(0.5, 0.5, MANY, "float32")
    array = jnp.from_dlpack(values)
    assert np.array_equal(
        array[-100:], wd.Generator(1, offset=MANY - 100).beta(0.5, 0.5, 100, "float32")
    )
    assert array.unsafe_buffer_pointer() == cupy.from_dlpack(values).data.ptr
    shapes = jnp.sort(array)[-100:] + 1
    assert np.array_equal(wd.Generator(1).gamma(shapes), wd.Generator(1).gamma(np.asarray(shapes)))
    with pytest.raises(ValueError, match="JAX"):
        wd.Generator(1).random(out=array)


def test_systems_are_solved_where_they_are(torch):
    lower, diag, upper, rhs = np.random.default_rng(1).random((4, 70, 300))
    expected = wd.solve_tridiagonal(lower[:, 1:], diag + 3, upper[0], rhs)
    given = [torch.tensor(array).cuda() for array in (lower, diag + 3, upper, rhs)]
    assert (
        wd.solve_tridiagonal(given[0][:, 1:], given[1], upper[0], given[3], out=given[3])
        is given[3]
    )
    assert np.allclose(given[3].cpu(), expected, rtol=0, atol=1e-14)


def test_what_cannot_be_shared_is_refused(torch):
    on_gpu = torch.ones(4, 4, device="cuda")
    for options, message in [
        ({"out": on_gpu.int()}, "int32"),
        ({"loc": on_gpu.clone().requires_grad_()}, "detach"),
        ({"loc": on_gpu, "out": np.ones((4, 4))}, "loc is on cuda:0"),
    ]:
        with pytest.raises(ValueError, match=message):
            wd.Generator(1).normal(**options)
    with pytest.raises(wd.DeviceError, match="allocating"):
        wd.Generator(1, "cuda").random(2**40)


def test_tensors_on_the_host_are_filled_in_place():
    torch = pytest.importorskip("torch")
    out = torch.zeros(3, 5).T
    wd.Generator(1).normal(torch.ones(3), out=out)
    assert np.array_equal(out, wd.Generator(1).normal(1, 1, (5, 3), "float32"))


@pytest.mark.parametrize("dtype", ["float16", "bfloat16", "float32"])
def test_a_tensor_of_any_strides_and_precision_is_filled_in_place(torch, dtype, cpu_or_cuda):
    block = torch.zeros((70, 2, 133), dtype=getattr(torch, dtype), device=cpu_or_cuda)
    out = block[:, 1, 3:].T
    loc, scale = torch.arange(70, device=cpu_or_cuda), torch.ones((130, 1), device=cpu_or_cuda)
    wd.Generator(1).normal(loc, scale.to(out.dtype), out=out)
    single = wd.Generator(1).normal(np.arange(70), 1, (130, 70), dtype="float32")
    assert torch.equal(out.cpu(), torch.from_numpy(single).to(out.dtype))
    assert not block[:, 0].any()


def test_new_arrays_in_bfloat16_go_to_pytorch(torch):
    values = torch.from_dlpack(wd.Generator(1, "cuda").normal(size=999, dtype=torch.bfloat16))
    single = torch.from_numpy(wd.Generator(1).normal(size=999, dtype="float32"))
    assert torch.equal(values.cpu(), single.to(torch.bfloat16))


def test_freed_memory_is_reused_and_can_be_given_back(torch):
    rng = wd.Generator(1, "cuda")
    addresses = {torch.from_dlpack(rng.random(MANY)).data_ptr() for _ in range(5)}
    assert len(addresses) <= 2
    torch.cuda.synchronize()
    before = torch.cuda.mem_get_info()[0]
    wd.empty_cache()
    assert torch.cuda.mem_get_info()[0] >= before + 8 * MANY
