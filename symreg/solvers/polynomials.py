"""Orthogonal polynomials on [−1, 1], built by Gram–Schmidt and integrated by quadrature."""

import numpy as np
from numpy.polynomial import chebyshev


def quadrature(degree: int) -> tuple[np.ndarray, np.ndarray]:
    """Fejér's nodes and weights, exact up to this degree. Gauss's would presuppose Legendre."""
    nodes = chebyshev.chebpts1(degree + 1)
    integrals = np.zeros(degree + 1)
    integrals[::2] = 2 / (1 - np.arange(0, degree + 1, 2) ** 2)
    return nodes, np.linalg.solve(chebyshev.chebvander(nodes, degree).T, integrals)


def orthogonalised(degree: int, x: np.ndarray) -> np.ndarray:
    """Column q is the polynomial of degree q that is 1 at 1 and orthogonal to the rest."""
    nodes, weights = quadrature(2 * degree)
    triangle = np.linalg.qr(np.sqrt(weights)[:, None] * chebyshev.chebvander(nodes, degree), "r")
    coefficients = np.linalg.inv(triangle)
    # Every Chebyshev polynomial is 1 at 1.
    return chebyshev.chebvander(x, degree) @ (coefficients / coefficients.sum(axis=0))


def gram(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The integrals of all products of two columns."""
    return values.T * weights @ values
