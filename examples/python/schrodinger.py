"""Solves Schrödinger's equation for a particle in a harmonic well, by Crank and Nicolson's method.

The equation is i dψ/dt = H ψ, with H = -1/2 d²/dx² + x²/2. A step solves
(1 + i dt H / 2) ψ' = (1 - i dt H / 2) ψ. That is unitary, so it conserves the norm however long the
step is. The matrix is the same in every step, and is factored once.
"""

import numpy as np
import warpdice
from numpy.typing import NDArray

POINTS = 2001
STEPS = 2000
START = 2.0


def exact(x: NDArray[np.float64], time: float) -> NDArray[np.complex128]:
    """A coherent state: the ground state, which swings from side to side and keeps its shape."""
    centre, momentum = START * np.cos(time), -START * np.sin(time)
    phase = momentum * (x - centre / 2) - time / 2
    return np.pi**-0.25 * np.exp(-((x - centre) ** 2) / 2 + 1j * phase)


def main() -> None:
    x, dx = np.linspace(-10, 10, POINTS, retstep=True)
    dt = 2 * np.pi / STEPS
    # The diagonals of H, by central differences.
    beside, diag = -0.5 / dx**2, 1 / dx**2 + x**2 / 2
    factors = warpdice.Factors(0.5j * dt * beside, 1 + 0.5j * dt * diag, 0.5j * dt * beside)

    psi = exact(x, 0)
    first_norm = np.linalg.norm(psi)
    for _ in range(STEPS):
        # With A = 1 + i dt H / 2, the right-hand side is (2 - A) ψ, so no product is needed.
        psi = 2 * factors.solve(psi) - psi

    drift = abs(np.linalg.norm(psi) / first_norm - 1)
    error = np.abs(psi - exact(x, STEPS * dt)).max()
    print(f"After one period, the norm has changed by {drift:.0e}, and the error is {error:.1e}.")
    assert drift < 1e-11
    assert error < 2e-3


if __name__ == "__main__":
    main()
