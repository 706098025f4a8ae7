"""NumPy's time for the sums that iteration.c times."""

import timeit

import numpy as np


def cases(n):
    def matrix(columns=n):
        return np.ones((n, columns))

    pixels = (n * n // 3, 3)
    yield "all transposed", matrix().T, matrix().T, matrix().T
    yield "blocks", matrix(), matrix(n + 7)[:, :n], matrix(n + 9)[:, :n]
    yield "a stepped", matrix(), matrix(2 * n + 1)[:, :-1:2], matrix()
    yield "a reversed", matrix(), matrix()[:, ::-1], matrix()
    yield "b a row", matrix(), matrix(), np.ones(n)
    yield "b a column", matrix(), matrix(), matrix(1)
    yield "b a pixel", np.ones(pixels), np.ones(pixels), np.ones(3)
    yield "b transposed", matrix(), matrix(), matrix().T


def nanoseconds_an_element(c, a, b):
    repeats = max(1, 2_000_000 // c.size)
    best = min(timeit.repeat(lambda: np.add(a, b, out=c), number=repeats, repeat=5))
    return 1e9 * best / repeats / c.size


print(f"c = a + b in NumPy {np.__version__}, in ns an element")
for side in (100, 316, 1000, 2048, 3162):
    for name, *operands in cases(side):
        print(f"{name:18} {side:5} {nanoseconds_an_element(*operands):9.3f}")
