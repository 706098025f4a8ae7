"""Copies that change the dtype, beside NumPy and ml_dtypes."""

import itertools
import warnings

import mdlayout
import numpy as np
import pytest
from mdlayout import Mapping
from samples import random_array, random_shape, random_view, twin

NUMBERS = [np.dtype(code) for code in "? i1 u1 i2 u2 i4 u4 i8 u8 f2 f4 f8 c8 c16".split()]  # noqa: SIM905
CASTINGS = "no", "equiv", "safe", "same_kind", "unsafe"

pytestmark = pytest.mark.filterwarnings("ignore:.*encountered in", "ignore:Casting complex")


def defined_values(rng, source, target):
    """Values of every magnitude, but for those whose cast NumPy leaves undefined."""
    values = rng.random(600) < 0.5 if source.kind == "b" else random_array(rng, (600,), source)
    values[::2] = (rng.integers(0, 1020, 300) / 8).astype(source)
    if source.kind not in "biu" and target.kind in "iu":
        wide, limits = values.real.astype("f8"), np.iinfo(target)
        values[~((wide > limits.min) & (wide < limits.max))] = 0
    return values.reshape(20, 30)


def assert_same_numbers(ours, theirs):
    assert ours.dtype == theirs.dtype
    for part in np.real, np.imag:
        a, b = (part(x.astype("f4") if x.dtype.kind == "V" else x) for x in (ours, theirs))
        assert np.array_equal(a, b, equal_nan=True)
        assert np.array_equal(np.signbit(a) & (a == a), np.signbit(b) & (b == b))  # noqa: PLR0124


@pytest.mark.parametrize("source", NUMBERS, ids=str)
def test_every_pair_in_either_byte_order(rng, source):
    for target, (to, of) in itertools.product(NUMBERS, ["<<", "<>", "><", ">>"]):
        src = defined_values(rng, source, target).astype(source.newbyteorder(of)).T
        ours = mdlayout.ascontiguousarray(src, target.newbyteorder(to))
        assert ours.flags.c_contiguous
        assert_same_numbers(ours, src.astype(target.newbyteorder(to)))


def test_bfloat16(rng, ml_dtypes):
    bfloat16 = np.dtype(ml_dtypes.bfloat16)
    every = np.arange(2**16, dtype="u2").view(bfloat16).reshape(256, 256).T
    for target in "?", "f2", "f4", "f8", "c8":
        assert_same_numbers(mdlayout.ascontiguousarray(every, target), every.astype(target))
    for source in map(np.dtype, ["?", "i1", "u2", "f2", "f4"]):
        src = defined_values(rng, source, bfloat16).T
        assert_same_numbers(mdlayout.ascontiguousarray(src, bfloat16), src.astype(bfloat16))
    # Only the library saturates, and rounds a double once.
    mdlayout.copyto(
        out := np.zeros(2, "u1"), np.array([1.5, 999], bfloat16), "unsafe", saturate=True
    )
    assert out.tolist() == [2, 255]
    assert mdlayout.ascontiguousarray(np.array([1 + 2**-8 + 2**-40]), bfloat16)[0] == 1 + 2**-7


def outcome(function, dtype, *arguments, **options):
    dst = np.zeros(3, dtype)
    try:
        function(dst, *arguments, **options)
    except (TypeError, ValueError, OverflowError, RuntimeError) as error:
        return type(error)
    return dst.tolist()


@pytest.mark.parametrize("casting", CASTINGS)
def test_casting_rules_and_other_dtypes_are_numpys(casting):
    # The strings are wide, since NumPy 1.24 writes past short ones when it casts a timedelta.
    dtypes = [*NUMBERS, ">i4", ">f8", "g", "U24", "S24", "O", "M8[s]", "m8[D]", "i2,f4"]
    sources = [np.arange(3).astype(dtype) for dtype in dtypes]
    sources += [True, 3, -3, 300, 2**70, 1.0, 2j, "4", [1, 2, 3], range(3), None, np.float64(2)]
    for dtype, src in itertools.product(dtypes, sources):
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            ours, theirs = (outcome(m.copyto, dtype, src, casting) for m in (mdlayout, np))
        assert repr(ours) == repr(theirs), (dtype, src)


@pytest.mark.parametrize(
    "src, dtype, options, expected",
    [
        (
            np.arange(6, dtype="u1").reshape(1, 2, 3).transpose(2, 0, 1),
            "f4",
            {},
            [0, 3, 1, 4, 2, 5],
        ),
        (np.frombuffer(b"\0\1\1\0", ">u2"), "f4", {}, [1, 256]),
        (np.arange(6, dtype=">i4").reshape(2, 3).T, "i4", {}, [0, 3, 1, 4, 2, 5]),
        (np.float32([-3, 0.5, 1.5, 254.5, 300, np.nan]), "u1", {}, [0, 0, 1, 254, 255, 0]),
        (np.float32([-3, 0.5, 1.5, 254.5, 300]), "u1", {"saturate": True}, [0, 0, 2, 254, 255]),
        (np.int32([-1, 257]), "u1", {}, [255, 1]),
        (np.int32([-1, 257]), "u1", {"saturate": True}, [0, 255]),
        (np.float64([1 + 2**-11 + 2**-40]), "f2", {}, [1 + 2**-10]),
        (np.complex64([1 + 2j]), "c16", {"scale": 2, "bias": 1}, [3 + 4j]),
        (300, "u1", {"scale": 0.5}, [150]),
    ],
)
def test_known_values(src, dtype, options, expected):
    mdlayout.copyto(dst := np.ones(np.shape(src), dtype), src, "unsafe", **options)
    assert dst.ravel().tolist() == expected


def field_of_records(rng, shape, dtype):
    """Its strides are no multiple of its item size."""
    records, owner = random_view(rng, shape, [("tag", "u1"), ("value", dtype)])
    return records["value"], owner


@pytest.mark.parametrize("make", [random_view, field_of_records])
def test_scale_bias_and_mask_on_any_views(rng, make):
    for _ in range(300):
        shape = random_shape(rng)
        (src, _), (dst, owner) = make(rng, shape[rng.integers(2) :], ">i2"), make(rng, shape, "f4")
        along = [1] * len(shape)
        if shape:
            axis = rng.integers(len(shape))
            along[axis] = shape[axis]
        varying = rng.random(along, "f4")
        choices = [None, np.float32(0.3), varying, np.broadcast_to(varying, shape)]
        scale, bias = (choices[k] for k in rng.integers(4, size=2))
        where = rng.random(shape) < 0.5 if rng.integers(3) == 0 else True
        expected, expected_owner = twin(dst, owner)
        values = src.astype("f4") * (np.float32(1) if scale is None else scale)
        np.copyto(expected, values if bias is None else values + bias, where=where)
        mdlayout.copyto(dst, src, where=where, scale=scale, bias=bias)
        assert owner.tobytes() == expected_owner.tobytes()


def test_conversions_in_place(rng):
    numbers = rng.integers(1000, size=(60, 70)).astype("i4")
    for dtype in ">i4", "f4":
        memory = numbers.copy()
        mdlayout.copyto(memory.view(dtype), memory[::-1], "unsafe")
        assert np.array_equal(memory.view(dtype), numbers[::-1])


@pytest.mark.parametrize(
    "dtype, options, error, cause",
    [
        ("f4", {"scale": [1, 2]}, ValueError, r"scale of shape \(2,\) .* \(2, 3\)"),
        ("f4", {"bias": np.ones((2, 1, 1))}, ValueError, "bias of shape"),
        ("f4", {"scale": np.ones((2, 3))}, ValueError, "one axis"),
        ("f4", {"scale": [1, 2, 3], "bias": [[1], [2]]}, ValueError, "one axis"),
        ("f4", {"scale": 1j}, TypeError, "real numbers"),
        ("f4", {"scale": "2"}, TypeError, "real numbers"),
        ("f4", {"threads": 0}, ValueError, "at least 1"),
        ("f4", {"threads": 1.5}, TypeError, "integer"),
        ("f4", {"casting": "sometimes"}, ValueError, "casting"),
        ("f4", {"where": [1.5, 0, 1], "scale": 2, "src": 1}, TypeError, "multiple values"),
        ("f4", {"before": 0}, TypeError, "unexpected keyword"),
        ("u1", {"saturate": True}, TypeError, "casting='unsafe'"),
        ("U4", {"scale": 2}, TypeError, "scale, bias and saturate"),
    ],
)
def test_refused_options_write_nothing(dtype, options, error, cause):
    dst = np.zeros((2, 3), dtype)
    with pytest.raises(error, match=cause):
        mdlayout.copyto(dst, np.ones(3), **options)
    assert not any(dst.tobytes())


def test_classes_with_their_own_functions_keep_them():
    class Watched(np.ndarray):
        def __array_function__(self, function, types, args, kwargs):
            seen.append(function)

    seen, a = [], np.zeros(3).view(Watched)
    mdlayout.copyto(a, np.ones(3))
    mdlayout.ascontiguousarray([1], like=a)
    mdlayout.pad(a, 1)
    mdlayout.roll(a, 1)
    assert seen == [np.copyto, np.ascontiguousarray, np.pad, np.roll]


def test_copy_leaves_other_conversions_to_numpy():
    m = Mapping.right(3)
    mdlayout.copy(text := np.zeros(3, "U4"), m, ["a", "bb", "c"], m[::-1])
    assert text.tolist() == ["c", "bb", "a"]
    with pytest.raises(TypeError, match="same_kind"):
        mdlayout.copy(np.zeros(3, "i4"), m, np.ones(3), m)
    with pytest.raises(TypeError, match="object references"):
        mdlayout.copy(np.zeros(3, "O"), m, np.ones(3, "O"), m)
