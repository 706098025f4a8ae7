"""pad, roll and reorder_in_place."""

import subprocess
import sys

import mdlayout
import numpy as np
import pytest
from samples import MODES, border_indices, random_array, random_shape, random_view, twin


def assert_same_array(ours, theirs):
    assert (type(ours), ours.dtype, ours.shape) == (type(theirs), theirs.dtype, theirs.shape)
    assert ours.tobytes() == theirs.tobytes()
    assert (ours.flags["C"], ours.flags["F"]) == (theirs.flags["C"], theirs.flags["F"])


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("dtype", ["u1", ">f8", "S3"])
def test_pad_at_any_width(rng, mode, dtype):
    for _ in range(60):
        shape = (*random_shape(rng, 1, 4)[:3], 3)
        src, _ = random_view(rng, shape, dtype)
        widths = rng.integers(0, rng.choice([2, 9]), (len(shape), 2))
        if mode == "constant":
            expected = np.pad(src, widths)
        else:  # Before version 2, NumPy goes wrong where a border is wider than the array.
            places = [np.arange(-a, n + b) for n, (a, b) in zip(shape, widths)]
            expected = src[np.ix_(*(border_indices(p, n, mode) for p, n in zip(places, shape)))]
        assert mdlayout.pad(src, widths, mode).tobytes() == expected.tobytes()

        out, owner = random_view(rng, expected.shape, dtype)
        wanted, wanted_owner = twin(out, owner)
        wanted[...] = expected
        if rng.integers(2):
            inside = out[tuple(slice(a, a + n) for n, (a, _) in zip(shape, widths))]
            inside[...], src = src, inside
        assert mdlayout.pad(src, widths, mode, out=out) is out
        assert owner.tobytes() == wanted_owner.tobytes()


MATRIX = np.arange(12.0).reshape(3, 4)


@pytest.mark.parametrize(
    "array, widths, options",
    [
        *((MATRIX, widths, {}) for widths in [1, (2,), (1, 2), [[1], [2]], [[0, 1], [2, 3]]]),
        *((MATRIX.T, 2, {"mode": mode}) for mode in [*MODES, "median", "linear_ramp"]),
        *((MATRIX, 1, {"constant_values": values}) for values in [7, -0.0, (1, 2), [[5]]]),
        (MATRIX, 1, {"mode": "reflect", "reflect_type": "odd"}),
        (MATRIX, 1, {"mode": lambda row, widths, axis, options: row.fill(options["x"]), "x": 3}),
        (MATRIX.astype("i1"), 1, {"constant_values": 2.7}),
        (MATRIX.astype("U2"), 1, {}),
        (np.zeros((0, 1)), [(1, 0), (0, 0)], {"constant_values": 3}),
        (np.zeros((0, 2)), [(0, 0), (1, 1)], {"mode": "edge"}),
        ([1, 2], 1, {"mode": "edge"}),
        (np.float32(3), 1, {}),
    ],
)
def test_pad_takes_numpys_arguments(array, widths, options):
    expected = np.pad(array, widths, **options)
    assert_same_array(mdlayout.pad(array, widths, **options), expected)
    out = mdlayout.pad(array, widths, out=np.ones_like(expected), **options)
    assert out.tobytes() == expected.tobytes()


def test_pad_takes_a_dict_and_converts_into_out():
    out = np.ones((3, 7), "f2")
    mdlayout.pad(MATRIX.astype("u1"), {-1: (1, 2)}, constant_values=0.5, out=out)
    assert np.array_equal(out, np.pad(MATRIX, [(0, 0), (1, 2)], constant_values=0.5))
    assert mdlayout.pad(MATRIX, {0: 1}).shape == (5, 4)


@pytest.mark.parametrize("dtype", ["u1", "c16", "U3"])
def test_roll(rng, dtype):
    for _ in range(200):
        shape = random_shape(rng)
        src, owner = random_view(rng, shape, dtype)
        if rng.integers(3) == 0:
            src = owner = src.copy()
        axes = (
            tuple(rng.integers(-len(shape), len(shape), 3)) if shape and rng.integers(3) else None
        )
        shift = rng.integers(-20, 20, rng.choice([1, 3]))
        expected = np.roll(src, shift, axes)
        assert_same_array(mdlayout.roll(src, shift, axes), expected)
        out, _ = random_view(rng, shape, dtype)
        assert mdlayout.roll(src, shift, axes, out=out).tobytes() == expected.tobytes()
        wanted, wanted_owner = twin(src, owner)
        wanted[...] = expected
        assert mdlayout.roll(src, shift, axes, out=src) is src
        assert owner.tobytes() == wanted_owner.tobytes()


def test_roll_of_other_things():
    assert mdlayout.roll(range(5), 2).tolist() == [3, 4, 0, 1, 2]
    assert mdlayout.roll(range(5), -(2**63), 0).tolist() == [3, 4, 0, 1, 2]
    assert mdlayout.roll(np.array([None, 1]), 1).tolist() == [1, None]
    assert mdlayout.roll(np.ma.array([1, 2], mask=[True, False]), 1).tolist() == [2, None]
    for source in MATRIX, MATRIX.T:
        out = mdlayout.roll(source, 5, out=np.zeros(source.shape, "f4", "F"))
        assert np.array_equal(out, np.roll(source, 5))


@pytest.mark.parametrize("dtype", ["u1", "f8", "S5"])
def test_reorder_in_place(rng, dtype):
    for _ in range(100):
        shape = random_shape(rng, 0, 9)
        owner = random_array(rng, shape, dtype)
        flips = (..., *(slice(None, None, rng.choice([1, -1])) for _ in shape))
        a, order = owner[flips].transpose(rng.permutation(len(shape))), "CF"[rng.integers(2)]
        axes = rng.permutation(len(shape)) if rng.integers(2) else None
        expected = (a if axes is None else a.transpose(axes)).copy(order)
        result = mdlayout.reorder_in_place(a, axes, order)
        assert_same_array(result, expected)
        assert owner.tobytes() == expected.tobytes(order)


WITH_LITTLE_MEMORY = """
import re, resource, mdlayout, numpy as np

a = np.arange(2**24, dtype="u4").reshape(128, 512, 256).T
used = int(re.search(r"VmSize:\\s*(\\d+)", open("/proc/self/status").read())[1]) * 1024
resource.setrlimit(resource.RLIMIT_AS, (used + a.nbytes // 8,) * 2)
a = mdlayout.reorder_in_place(a)
mdlayout.roll(a, (1, 2, 3), (0, 1, 2), out=a)
mdlayout.roll(a, 5, out=a)
assert a[6, 9, 20] == 5 + 256 * (7 + 512 * 12)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_work_in_place_takes_no_second_copy():
    subprocess.run([sys.executable, "-c", WITH_LITTLE_MEMORY], check=True)


@pytest.mark.parametrize(
    "expression, error, cause",
    [
        ("pad(a, -1)", ValueError, "negative"),
        ("pad(a, 1.5)", TypeError, "integral"),
        ("pad(a, [(1, 1)] * 3)", ValueError, "broadcast"),
        ("pad(a, 2**61)", ValueError, "too big"),
        ("pad(a, 1, 'nearest')", ValueError, "not supported"),
        ("pad(a, 1, 'edge', constant_values=0)", ValueError, "unsupported keyword"),
        ("pad(a[:0], 1, 'wrap')", ValueError, "empty axis"),
        ("pad(a, {2: 1})", IndexError, "out of range"),
        ("pad(a, 1, out=a)", ValueError, r"out has the shape \(3, 4\), but .* \(5, 6\)"),
        ("pad(a, 1, 'mean', out=a)", ValueError, "out has the shape"),
        ("pad(a + 1j, 0, out=a)", TypeError, "same_kind"),
        ("pad(a)", TypeError, "missing required argument 'pad_width'"),
        ("roll(a, 1, 2)", ValueError, "axis 2"),
        ("roll(a, (1, 2, 3), (0, 1))", ValueError, "broadcast"),
        ("roll(a, 1, out=a.T)", ValueError, "out has the shape"),
        ("roll(a, 1, 0, a)", TypeError, "at most 3 positional"),
        ("reorder_in_place(a[:, :3])", ValueError, "no gaps"),
        ("reorder_in_place(np.ndarray((2, 2, 2), 'f8', a, 0, (8, 24, 24)))", ValueError, "repeats"),
        ("reorder_in_place(a, (0, 0))", ValueError, "repeated axis"),
        ("reorder_in_place(a, order='K')", ValueError, "'C' or 'F'"),
        ("reorder_in_place(bytes(4))", ValueError, "read-only"),
    ],
)
def test_refusals_write_nothing(expression, error, cause):
    a = MATRIX.copy()
    with pytest.raises(error, match=cause):
        eval(expression, vars(mdlayout) | {"a": a, "np": np})
    assert np.array_equal(a, MATRIX)
