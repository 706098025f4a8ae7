"""Hands matrices to LAPACK in band and RFP storage. Needs SciPy. See docs/python.md."""

import mdlayout
import numpy as np
from mdlayout import Mapping
from scipy.linalg import lapack


def solve_band(a, lower, upper, b):
    band = Mapping.band(a.shape, lower, lower + upper)  # gbsv needs `lower` spare rows on top.
    stored = np.zeros((2 * lower + upper + 1, len(a)), order="F")
    mdlayout.copy(stored, band, a, Mapping.from_array(a))
    return lapack.dgbsv(lower, upper, stored, b, overwrite_ab=True)[2]


def cholesky(a):
    rfp = Mapping.rfp(len(a), "lower")
    stored, factor = np.empty(rfp.required_span_size), np.zeros(a.shape)
    mdlayout.copy(stored, rfp, a, Mapping.from_array(a))
    stored, _ = lapack.dpftrf(len(a), stored, uplo="L", overwrite_a=True)
    mdlayout.copy(factor, Mapping.right(a.shape), stored, rfp, triangle="lower")
    return factor


def main():
    rng, n = np.random.default_rng(0), 41
    a, b = np.triu(np.tril(rng.random((n, n)), 3), -2) + 4 * np.eye(n), rng.random(n)
    x = solve_band(a, 2, 3, b)
    assert np.allclose(a @ x, b)
    assert np.allclose(cholesky(a @ a.T), np.linalg.cholesky(a @ a.T))
    print("the band system's residual is", np.abs(a @ x - b).max())


if __name__ == "__main__":
    main()
