"""Banded systems, and their solutions by NumPy's dense solver."""

import numpy as np

# The types of the matrix and of the right-hand sides.
KINDS = {"real": ("f8", "f8"), "complex": ("c16", "c16"), "complex sides": ("f8", "c16")}


def solver_in(module, width):
    return module.solve_tridiagonal if width == 3 else module.solve_pentadiagonal


def values(rng, shape, dtype):
    parts = rng.uniform(-1, 1, (2, *shape))
    return np.asarray(parts[0] + 1j * parts[1] if np.dtype(dtype).kind == "c" else parts[0], dtype)


def banded(width, kind, shapes, seed=1):
    """Dominant diagonals, and then right-hand sides, of one shape or each of its own."""
    rng = np.random.default_rng(seed)
    shapes = shapes if isinstance(shapes, list) else [shapes] * (width + 1)
    types = [KINDS[kind][0]] * width + [KINDS[kind][1]]
    arrays = [values(rng, shape, dtype) for shape, dtype in zip(shapes, types, strict=True)]
    arrays[width // 2] += 8
    return arrays


def dense_solution(*given, axis=-1, periodic=False):
    """The diagonals have all their elements."""
    rank = max(map(np.ndim, given))
    along = [-1 if k == axis % rank else 1 for k in range(rank)]
    *diagonals, rhs = (
        np.moveaxis(array, axis, -1)
        for array in np.broadcast_arrays(
            *(np.reshape(array, along) if np.ndim(array) == 1 else array for array in given)
        )
    )
    rows = rhs.shape[-1]
    matrices = np.zeros((*rhs.shape, rows), np.result_type(float, *diagonals))
    for offset, diagonal in enumerate(diagonals, -(len(diagonals) // 2)):
        for row in range(rows):
            if periodic or 0 <= row + offset < rows:
                matrices[..., row, (row + offset) % rows] += diagonal[..., row]
    return np.moveaxis(np.linalg.solve(matrices, rhs[..., None])[..., 0], -1, axis)


def without_unused(arrays):
    """Drops the elements that lie outside the matrix, along the last axis."""
    half = len(arrays) // 2 - 1
    return [
        array[..., -offset:] if offset < 0 else array[..., : max(array.shape[-1] - offset, 0)]
        for offset, array in zip([*range(-half, half + 1), 0], arrays, strict=True)
    ]


def assert_close(x, expected, within=1e-13):
    x = np.asarray(x)
    assert x.shape == expected.shape
    np.testing.assert_allclose(x, expected, rtol=0, atol=within, equal_nan=False)
