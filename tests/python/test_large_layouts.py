"""A GPU's threads take several steps only in large fills, which the tests of the library lack."""

import numpy as np
import pytest
import warpdice as wd

SHAPE = (3, 1501, 4100)
ROW = np.linspace(0.5, 60, SHAPE[2], dtype=np.float32)
COLUMN = np.linspace(0.1, 0.9, SHAPE[1]).reshape(-1, 1)
PLANES = ROW * np.arange(1, 4).reshape(3, 1, 1)


@pytest.mark.parametrize("offset", [0, 2**34 - 10**6 - 1])
@pytest.mark.parametrize(
    ("name", "given", "dtype"),
    [
        ("normal", (ROW, COLUMN), "float32"),
        ("normal", (ROW, 2), "float16"),
        ("gamma", (ROW,), "float32"),
        ("gamma", (PLANES,), "float64"),
        ("beta", (COLUMN, ROW), "float32"),
        ("poisson", (ROW,), "int32"),
        ("integers", (ROW.astype(int) + 1,), "uint8"),
    ],
)
def test_a_gpu_gives_the_cpus_values(name, given, dtype, offset, cuda):
    on_cpu, on_gpu = (
        getattr(wd.Generator(1, device, offset=offset), name)(*given, size=SHAPE, dtype=dtype)
        for device in ("cpu", cuda)
    )
    assert np.array_equal(on_cpu, np.asarray(on_gpu))


def test_a_transposed_tensor_and_a_slice_are_filled_in_place(cuda):
    torch = pytest.importorskip("torch")
    expected = wd.Generator(1).gamma(ROW, size=(3001, 4100), dtype="float32")
    transposed = torch.empty(4100, 3001, device=cuda).T
    sliced = torch.empty(3001, 4103, device=cuda)[:, 1:-2]
    for out in (transposed, sliced):
        wd.Generator(1, cuda).gamma(ROW, out=out)
        assert np.array_equal(out.cpu().numpy(), expected)


def test_a_bad_element_is_named_by_its_place_in_the_result(cuda):
    scales = np.ones((1501, 1))
    scales[1234] = -1
    with pytest.raises(ValueError, match=r"scale\[\d+\] must be .* got -1"):
        wd.Generator(1, cuda).normal(ROW, scales, size=SHAPE)
