import array
import ctypes

import mdlayout
import numpy as np
import pytest
from mdlayout import Mapping
from numpy.lib.stride_tricks import as_strided
from samples import random_array, random_shape, random_view, twin

DTYPES = ["u1", "i2", ">i4", "f8", "c16", "S3", "U3", "M8[ns]", "u1,>f4,(2,)i2"]

PADDED = np.dtype("u1,f8", align=True)


@pytest.mark.parametrize("dtype", DTYPES)
def test_copyto_matches_numpy_and_spares_the_gaps(rng, dtype):
    for _ in range(150):
        shape = random_shape(rng)
        narrower = [e if rng.random() < 0.8 else 1 for e in shape][rng.integers(2) :]
        if len(narrower) == len(shape):
            narrower = [1] * rng.integers(3) + narrower
        src, _ = random_view(rng, narrower, dtype)
        dst, owner = random_view(rng, shape, dtype)
        expected, expected_owner = twin(dst, owner)
        np.copyto(expected, src)
        assert mdlayout.copyto(dst, src) is None
        assert owner.tobytes() == expected_owner.tobytes()


def test_overlapping_operands(rng):
    for cut in [np.transpose, np.flip, lambda a: a[:1], lambda a: a[::-1]]:
        a = random_array(rng, (70, 70), "i4")
        expected = np.broadcast_to(cut(a), a.shape).copy()
        mdlayout.copyto(a, cut(a))
        assert np.array_equal(a, expected)


def test_strides_that_are_no_multiple_of_the_item_size(rng):
    def odd(memory):
        return np.ndarray((2, 3), "i8", memory, 1, (28, 8))

    src, dense = odd(rng.bytes(53)), np.zeros((2, 3), "i8")
    mdlayout.copyto(dense, src)
    assert np.array_equal(dense, src)
    ours, theirs = bytearray(53), bytearray(53)
    mdlayout.copyto(memoryview(odd(ours)), dense)
    np.copyto(odd(theirs), dense)
    assert ours == theirs


def test_some_fields_of_a_record_leave_the_others_alone(rng):
    dst, src = (random_array(rng, (5,), "i4,i4,i4") for _ in range(2))
    middle = dst["f1"].copy()
    mdlayout.copyto(dst[["f0", "f2"]], src[["f0", "f2"]])
    assert dst.tolist() == list(zip(src["f0"], middle, src["f2"]))


@pytest.mark.parametrize(
    "dtype, value",
    [
        ("f4", 0.1),
        ("f4", 3),
        ("u1", 200),
        ("?", True),
        ("c8", 1j),
        ("i2", [1, 2, 3]),
        ("f4", ((1.5,), (2.5,))),
        ("U4", "ab"),
        ("i2", range(3)),
        (">i4", np.int32(7)),
        ("U3", np.str_("a")),
        ("S4", b"ab"),
        ("f8", np.float64(2.5)),
        ("M8[D]", np.datetime64("2020-01-02")),
    ],
)
def test_scalars_and_lists_fill_as_in_numpy(dtype, value):
    ours, theirs = np.zeros((2, 3), dtype), np.zeros((2, 3), dtype)
    mdlayout.copyto(dst=ours, src=value)
    np.copyto(theirs, value)
    assert np.array_equal(ours, theirs)


def test_an_element_of_the_array_fills_it():
    for dtype in ">i4", "U3":
        a = np.arange(4).reshape(2, 2).astype(dtype)
        mdlayout.copyto(a, a[1, 1])
        assert (a.astype(int) == 3).all()


def test_buffers_of_the_standard_library():
    numbers = array.array("i", range(12))
    matrix = (ctypes.c_int * 4 * 3)()
    mdlayout.copyto(matrix, memoryview(numbers).cast("B").cast("i", (3, 4)))
    assert [list(row) for row in matrix] == np.arange(12).reshape(3, 4).tolist()
    mdlayout.copyto(memoryview(numbers)[::-3], matrix[0])
    assert numbers[2::3].tolist() == [3, 2, 1, 0]
    text = bytearray(b"......")
    mdlayout.copyto(memoryview(text)[::2], b"abc")
    text += b"!"  # Fails if an export of the buffer has leaked.
    assert text == b"a.b.c.!"


def test_the_highest_rank(rng):
    rank = 64 if np.lib.NumpyVersion(np.__version__) >= "2.0.0" else 32
    src = random_array(rng, (2, 3) + (1,) * (rank - 2), "i4").T
    assert np.array_equal(mdlayout.ascontiguousarray(src), src)
    empty = np.zeros((0,) * rank)
    mdlayout.copyto(empty, empty)
    assert not mdlayout.shares_memory(empty, empty)
    assert Mapping.from_array(empty).shape == empty.shape


@pytest.mark.parametrize(
    "dst, src, error, cause",
    [
        (np.zeros(3, "i4"), np.ones(3, "f4"), TypeError, "same_kind"),
        (np.zeros(3, "i4"), 1.5, TypeError, "same_kind"),
        (np.zeros(3), None, TypeError, "same_kind"),
        (np.zeros(3), np.ones((2, 3)), ValueError, r"from shape \(2, 3\) into shape \(3,\)"),
        (np.zeros(1), np.ones(0), ValueError, "could not broadcast"),
        (np.zeros((0, 2)), np.ones(3), ValueError, "could not broadcast"),
        (np.broadcast_to(0.0, 3), np.ones(3), ValueError, "read-only"),
        (bytes(3), b"abc", ValueError, "read-only"),
        ([0, 0], np.ones(2), TypeError, "not list"),
        (np.float64(0), np.ones(()), TypeError, "must be an array"),
        (as_strided(np.zeros(5), (3, 3), (8, 8)), np.ones(3), ValueError, "overlap each other"),
        (as_strided(np.zeros(5), (3,), (4,)), np.ones(3), ValueError, "overlap each other"),
        (np.ndarray(3, PADDED, bytearray(16), 0, 0), np.ones(3, PADDED), ValueError, "each other"),
    ],
)
def test_refusals_name_the_cause_and_write_nothing(dst, src, error, cause):
    before = repr(dst)
    with pytest.raises(error, match=cause):
        mdlayout.copyto(dst, src)
    assert repr(dst) == before


def test_suboffsets_are_refused():
    class Buffer(ctypes.Structure):
        _fields_ = [
            *((name, ctypes.c_void_p) for name in ("buf", "obj")),
            *((name, ctypes.c_ssize_t) for name in ("len", "itemsize")),
            *((name, ctypes.c_int) for name in ("readonly", "ndim")),
            ("format", ctypes.c_char_p),
            *((name, ctypes.c_void_p) for name in ("shape", "strides", "suboffsets", "internal")),
        ]

    row = np.arange(3, dtype="u1")
    rows = np.array([row.ctypes.data] * 2, np.uintp)
    axes = np.array([[2, 3], [rows.itemsize, 1], [0, -1]], np.intp)
    buffer = Buffer(rows.ctypes.data, None, 6, 1, 1, 2, b"B", *(a.ctypes.data for a in axes))
    make = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.POINTER(Buffer))
    indirect = make(("PyMemoryView_FromBuffer", ctypes.pythonapi))(buffer)
    assert indirect.tolist() == [[0, 1, 2]] * 2
    with pytest.raises(BufferError, match="suboffsets"):
        mdlayout.copyto(np.zeros((2, 3), "u1"), indirect)


@pytest.mark.parametrize("name", ["ascontiguousarray", "asfortranarray"])
def test_contiguous_arrays_match_numpy(rng, name):
    cases = [(random_view(rng, random_shape(rng), d)[0], None) for d in DTYPES * 30]
    matrix = np.arange(6.0).reshape(2, 3)
    cases += [(a, d) for a in (matrix, matrix.T) for d in (None, "f8", ">f8", "i2", "U")]
    cases += [(3, None), (3, "f4"), (np.float32(1), None), ([[1, 2], [3, 4]], "u1"), ([], None)]
    cases += [(np.ma.array(matrix), None), (np.broadcast_to(matrix, (4, 2, 3)), None)]
    cases += [
        ([2**63 + 1, 1], "u8"),
        (np.array(["2020-01-02"]), "M8"),
        (memoryview(matrix.T), None),
        (1.5, "U"),
        (range(4), "U"),
        (matrix.astype(object), None),
        (np.array([1, 2.5], object), "f4"),
    ]
    cases += [(b"ab", "S"), (matrix.astype("i8").T, "q"), (np.zeros((2, 3), "S0").T, None)]
    if hasattr(np, "dtypes"):
        sources = matrix.astype("f4").T, matrix.astype(">f8").T, [1, 2]
        cases += [(a, d) for a in sources for d in (np.dtypes.Float64DType, np.dtypes.StrDType)]
    for a, dtype in cases:
        ours, theirs = (getattr(module, name)(a, dtype=dtype) for module in (mdlayout, np))
        assert (type(ours), ours.dtype, ours.shape) == (np.ndarray, theirs.dtype, theirs.shape)
        assert ours.tobytes() == theirs.tobytes()
        for flag in "C_CONTIGUOUS", "F_CONTIGUOUS", "WRITEABLE":
            assert ours.flags[flag] == theirs.flags[flag]
        assert (ours is a, np.shares_memory(ours, a)) == (theirs is a, np.shares_memory(theirs, a))
    with pytest.raises(ValueError, match="NaN"):
        getattr(mdlayout, name)(float("nan"), dtype="u1")


def test_copy_packs_and_unpacks(rng):
    full, dense = rng.random((5, 5)), Mapping.right((5, 5))
    packed, back = np.zeros(15), np.zeros((5, 5))
    mdlayout.copy(packed, Mapping.blas_packed(5, "lower"), full, dense)
    assert np.array_equal(packed, full[np.tril_indices(5)])
    mdlayout.copy(back, dense, packed, Mapping.blas_packed(5, "lower"))
    assert np.array_equal(back, np.tril(full) + np.tril(full, -1).T)


def test_copy_places_views_in_their_buffers():
    m, src, dst = Mapping.right((4, 5)), np.arange(20), np.zeros(20, int)
    mdlayout.copy(dst, m[2:, 3:], src, m[2:0:-1, 1:3])
    expected = np.zeros((4, 5), int)
    expected[2:, 3:] = src.reshape(4, 5)[2:0:-1, 1:3]
    assert np.array_equal(dst, expected.ravel())
    for short in dst[:19], dst[:5]:
        with pytest.raises(ValueError, match="buffer"):
            mdlayout.copy(short, m[2:, 3:], src, m[:2, :2])
    with pytest.raises(ValueError, match="contiguous"):
        mdlayout.copy(dst[::2], m[0], src, m[0])


@pytest.mark.parametrize(
    "dtype",
    [
        {"names": ["a", "b", "c"], "formats": ["i4", "i2", "u1"], "offsets": [3, 1, 0]},
        [(("the title", "a"), "i4"), ("b", "i2")],
    ],
)
def test_copy_takes_records_without_gaps(rng, dtype):
    src, m = random_array(rng, (3,), dtype), Mapping.right(3)
    mdlayout.copy(dst := np.zeros(3, dtype), m, src, m[::-1])
    assert dst.tolist() == src.tolist()[::-1]
    with pytest.raises(ValueError, match="gaps"):
        mdlayout.copy(dst[["a"]], m, src[["a"]], m)


def test_copy_takes_any_array_with_its_own_mapping(rng):
    for _ in range(200):
        shape = random_shape(rng, 1)
        (src, _), (dst, owner) = (random_view(rng, shape, "i2") for _ in range(2))
        expected, expected_owner = twin(dst, owner)
        key = (..., *(slice(rng.integers(2), None) for _ in shape))
        expected[key] = src[key]
        mdlayout.copy(dst, Mapping.from_array(dst)[key], src, Mapping.from_array(src)[key])
        assert owner.tobytes() == expected_owner.tobytes()


@pytest.mark.parametrize("memory", [np.arange(20, dtype="u1"), bytes(range(20))])
@pytest.mark.parametrize("key", [np.s_[1:, 2:], np.s_[1:], np.s_[:0:-1]])
def test_the_mapping_of_a_part_is_refused_for_the_whole(memory, key):
    whole = np.frombuffer(memory, "u1").reshape(4, 5)
    layout = Mapping.from_array(whole[key])
    out, dense = np.zeros(layout.shape, "u1"), Mapping.right(layout.shape)
    for same in layout, layout.T.T, layout.reinterpret(1, 1):
        for buffer in whole, memory:
            with pytest.raises(ValueError, match="part of this array"):
                mdlayout.copy(out, dense, buffer, same)
    mdlayout.copy(out, dense, memory[whole[key].min() :], layout)
    assert np.array_equal(out, whole[key])
