"""Solves Schrödinger's equation for a particle on a ring, to the fourth order in space and time.

The equation is i dψ/dt = H ψ, with H = -1/2 d²/dx². Differences of five points make H a periodic
pentadiagonal matrix. A step applies the (2, 2) Padé approximant of exp(-i dt H), which is a product
of two factors like Crank and Nicolson's (van Dijk and Toyama, 2007). It conserves the norm too.
"""

import numpy as np
import warpdice

LENGTH = 40.0
DURATION = 4.0
# The weights of a second derivative.
STENCIL = np.array([-1, 16, -30, 16, -1]) / 12
# The roots of the approximant's denominator, 1 - z / 2 + z² / 12.
ROOTS = 3 + 3**0.5 * 1j, 3 - 3**0.5 * 1j


def error_with(points: int, steps: int) -> float:
    dx, dt = LENGTH / points, DURATION / steps
    x = dx * np.arange(points) - LENGTH / 2
    first = np.exp(-(x**2) / 2 + 2j * x)

    # Each stage has the matrix 1 - z / root, with z = -i dt H. Its five diagonals are numbers.
    z = 0.5j * dt * STENCIL / dx**2
    stages = [warpdice.Factors(*([0, 0, 1, 0, 0] - z / root), periodic=True) for root in ROOTS]
    psi = first
    for _ in range(steps):
        for factors in stages:
            psi = 2 * factors.solve(psi) - psi
    assert abs(np.linalg.norm(psi) / np.linalg.norm(first) - 1) < 1e-11

    # Each plane wave only turns its phase.
    wavenumbers = 2 * np.pi * np.fft.fftfreq(points, dx)
    exact = np.fft.ifft(np.fft.fft(first) * np.exp(-0.5j * DURATION * wavenumbers**2))
    return float(np.abs(psi - exact).max())


def main() -> None:
    errors = []
    for points, steps in ((400, 50), (800, 100), (1600, 200)):
        errors.append(error_with(points, steps))
        print(f"With {points} points and {steps} steps, the error is {errors[-1]:.1e}.")
    orders = -np.diff(np.log2(errors))
    print("The orders of convergence are", orders.round(2))
    assert np.abs(orders - 4).max() < 0.1


if __name__ == "__main__":
    main()
