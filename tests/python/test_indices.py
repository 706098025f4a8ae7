import mdlayout
import numpy as np
import pytest
from samples import random_shape, random_view

INTEGERS = ["i8", "i8", ">i8", "u8", "i4", "u2", "i1", "?"]


def assert_same(ours, theirs):
    assert (type(ours), ours.dtype, ours.shape) == (type(theirs), theirs.dtype, theirs.shape)
    assert np.array_equal(ours, theirs)


def random_integers(rng, shape, low, high):
    numbers, _ = random_view(rng, shape, INTEGERS[rng.integers(len(INTEGERS))])
    numbers[...] = rng.integers(low, high, shape)
    return numbers


@pytest.mark.parametrize("order", "CF")
def test_ravel_matches_numpy(rng, order):
    for turn in range(400):
        dims = random_shape(rng, 1, 40) or (7,)
        points = random_shape(rng) if turn % 20 else (3, 5000)
        modes = [["raise", "wrap", "clip"][rng.integers(3)] if turn % 3 else "raise" for _ in dims]
        coordinates = [
            random_integers(
                rng,
                [e if rng.random() < 0.8 else 1 for e in points][rng.integers(2) :],
                *((0, extent) if mode == "raise" else (-100, 100)),
            )
            for extent, mode in zip(dims, modes)
        ]
        assert_same(
            mdlayout.ravel_multi_index(coordinates, dims, mode=modes, order=order),
            np.ravel_multi_index(coordinates, dims, mode=modes, order=order),
        )


@pytest.mark.parametrize("order", "CF")
def test_unravel_matches_numpy(rng, order):
    for turn in range(300):
        shape = random_shape(rng, 1, 3) or (100,)
        flat = random_integers(rng, random_shape(rng) if turn % 20 else (3, 900), 0, np.prod(shape))
        ours, theirs = (m.unravel_index(flat, shape, order=order) for m in (mdlayout, np))
        assert type(ours) is tuple
        for pair in zip(ours, theirs, strict=True):
            assert_same(*pair)


@pytest.mark.parametrize(
    "arguments",
    [
        ((1, 2), (3, 4)),
        ((np.int8(1), [0, 3]), np.array([3, 4])),
        (np.array([[0, 1], [2, 3], [1, 1]]).T, (3, 4)),
        (([5],), 7),
        ((), ()),
        ((np.zeros(0, int),) * 2, (0, 3)),
        (([-1, 9], [4, -5]), (3, 4), "wrap", "f"),
        (([-(2**63), 2**63 - 1],), (5,), "clip"),
        ((2**31 - 1, 2**31 - 1), (2**31, 2**31)),
        ((memoryview(np.arange(3)), 1), (3, 4)),
    ],
)
def test_ravel_takes_what_numpy_takes(arguments):
    assert_same(mdlayout.ravel_multi_index(*arguments), np.ravel_multi_index(*arguments))


def test_wrapping_is_exact_at_the_extremes():
    values = [-(2**63), 2**63 - 1, -1]
    for extent in 1, 7, 2**63 - 1:
        wrapped = mdlayout.ravel_multi_index([values], extent, mode="wrap")
        assert wrapped.tolist() == [value % extent for value in values]


@pytest.mark.parametrize(
    "arguments",
    [(5, (3, 4)), (np.uint8(5), 7), (0, ()), ([[1], [11]], [3, 4], "F"), (2**62 - 1, (2**31,) * 2)],
)
def test_unravel_takes_what_numpy_takes(arguments):
    for pair in zip(mdlayout.unravel_index(*arguments), np.unravel_index(*arguments), strict=True):
        assert_same(*pair)


@pytest.mark.parametrize(
    "name, arguments, error, cause",
    [
        ("ravel_multi_index", (([0, 3], 1), (3, 4)), ValueError, r"\(3, 1\) is outside the shape"),
        ("ravel_multi_index", (np.array([[0, 1], [2, 9]]).T, (3, 4)), ValueError, r"\(2, 9\) is"),
        ("ravel_multi_index", ((-1, 1), (3, 4)), ValueError, "invalid entry"),
        ("ravel_multi_index", ((0, 0), (0, 4), "wrap"), ValueError, "invalid entry"),
        ("ravel_multi_index", ((0, 0), (0, 4), "clip"), ValueError, "invalid entry"),
        ("ravel_multi_index", ((1,), (3, 4)), ValueError, "sequence of length 2"),
        ("ravel_multi_index", ((1.0, 1), (3, 4)), TypeError, "integers.* not float64"),
        ("ravel_multi_index", (([1, 2], [1, 2, 3]), (3, 4)), ValueError, "broadcast"),
        ("ravel_multi_index", ((1, 1), (2**40, 2**40)), ValueError, "64"),
        ("ravel_multi_index", ((1, 1), (3, 4), "fold"), ValueError, "clipmode"),
        ("ravel_multi_index", ((1, 1), (3, 4), "raise", "K"), ValueError, "'C' or 'F'"),
        ("unravel_index", ([3, 12], (3, 4)), ValueError, "12 is out of bounds"),
        ("unravel_index", (-1, (3, 4)), ValueError, "-1 is out of bounds"),
        ("unravel_index", (0, (0, 4)), ValueError, "out of bounds"),
        ("unravel_index", ([0], ()), ValueError, "single index"),
        ("unravel_index", ([], (3,)), TypeError, "empty sequence"),
        ("unravel_index", (1, (3.0, 4)), TypeError, "integer"),
        ("unravel_index", (1, (1,) * 65), ValueError, "rank"),
    ],
)
def test_refusals_are_numpys(name, arguments, error, cause):
    with pytest.raises(error):
        getattr(np, name)(*arguments)
    with pytest.raises(error, match=cause):
        getattr(mdlayout, name)(*arguments)
