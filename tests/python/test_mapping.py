import copy
import pickle
import re
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from mdlayout import Mapping, NeedsCopyError
from numpy.lib.stride_tricks import sliding_window_view
from samples import all_offsets, random_shape, random_slice


@pytest.mark.parametrize(
    "m, kind, offsets",
    [
        (Mapping.right((2, 3)), "right", [[0, 1, 2], [3, 4, 5]]),
        (Mapping.left([2, 3]), "left", [[0, 2, 4], [1, 3, 5]]),
        (Mapping.right_padded((2, 3), 4), "right_padded", [[0, 1, 2], [4, 5, 6]]),
        (Mapping.left_padded((2, 2), padding=3), "left_padded", [[0, 3], [1, 4]]),
        (Mapping.stride((2, 3), (3, 2)), "stride", [[0, 2, 4], [3, 5, 7]]),
        (Mapping.stride_relaxed((3, 2), (-4, 1)), "stride_relaxed", [[8, 9], [4, 5], [0, 1]]),
        (Mapping.blas_packed(3, "Lower", "C"), "blas_packed", [[0, 1, 3], [1, 2, 4], [3, 4, 5]]),
        (Mapping.right(2), "right", [0, 1]),
        (Mapping.left(()), "left", 0),
    ],
)
def test_constructors(m, kind, offsets):
    assert (m.kind, all_offsets(m).tolist()) == (kind, offsets)
    assert m.required_span_size == np.max(offsets) + 1
    assert kind in repr(m)


def random_views(rng, m, a):
    """The same step applied to a mapping and to a NumPy array of its offsets."""
    key = [
        int(rng.integers(-e, e)) if e and rng.random() < 0.2 else random_slice(rng, e)
        for e in a.shape
    ]
    key.insert(rng.integers(len(key) + 1), None)
    start = rng.integers(len(key) + 1)
    key[start : start + rng.integers(2)] = [...]
    axes, wider = rng.permutation(a.ndim), (2, *(3 if e == 1 else e for e in a.shape))
    pairs = [(m[tuple(key)], a[tuple(key)])] * 4
    pairs += [(m.T, a.T), (m.transpose(axes), a.transpose(axes))]
    pairs += [(m.broadcast_to(wider), np.broadcast_to(a, wider))]
    pairs += [(m.expand_dims(-1), np.expand_dims(a, -1))]
    if a.ndim:
        axis = int(rng.integers(-a.ndim, a.ndim))
        width = min(2, a.shape[axis])
        pairs += [(m.flip(axis), np.flip(a, axis))]
        pairs += [(m.sliding_window(width, axis), sliding_window_view(a, width, axis))]
        if a.shape[axis] == 1:
            pairs += [(m.squeeze(axis), a.squeeze(axis))]
    if a.ndim > 1:
        pairs += [(m.diagonal(1, -1, 0), a.diagonal(1, -1, 0))]
    return pairs[rng.integers(len(pairs))]


def test_chains_of_views_match_numpy(rng):
    for _ in range(300):
        shape = random_shape(rng, 1, 5)
        m, a = Mapping.right(shape), np.arange(int(np.prod(shape))).reshape(shape)
        for _ in range(3):
            m, a = random_views(rng, m, a)
            assert (m.shape, m.ndim, m.size) == (a.shape, a.ndim, a.size)
            assert np.array_equal(all_offsets(m), a)
            assert (m.is_contiguous(), m.is_contiguous("F")) == (a.flags["C"], a.flags["F"])
            if a.size and a.ndim:
                check_queries(m, a)


def check_queries(m, a):
    distinct = len(np.unique(a))
    assert (m.offset, m.origin, m.required_span_size) == (a.min(), a.flat[0], np.ptp(a) + 1)
    assert (m.is_unique, m.is_exhaustive) == (distinct == a.size, distinct == np.ptp(a) + 1)
    assert all(e < 2 or s * a.itemsize == t for e, s, t in zip(a.shape, m.strides, a.strides))
    assert np.array_equal(all_offsets(Mapping.from_array(a)), a - a.min())
    assert np.array_equal(m.offsets(np.indices(a.shape, sparse=True)), a)
    assert np.array_equal(all_offsets(m.coalesce("F")).ravel("F"), a.ravel("F"))
    if m.is_unique:
        assert np.array_equal(m.indices(a), np.indices(a.shape))
        assert m.index(a.flat[-1]) == tuple(e - 1 for e in a.shape)
    if np.shares_memory(flat := a.reshape(-1), a):
        assert np.array_equal(all_offsets(m.reshape(-1)), flat)
    else:
        with pytest.raises(NeedsCopyError):
            m.reshape(-1)


def test_subscripts():
    m = Mapping.right((4, 5))
    assert (m[-1, np.int8(-2)], m[2][3], m[2:, 3:][0, 0]) == (18, 13, 13)
    assert m[-(10**30) : 10**30, :: -(10**30)] == m[:, 4:]
    assert (m[1, 2, ...].shape, m[1, 2, ...][()]) == ((), 7)
    assert (m[1:].kind, m[:, 1:].kind) == ("right", "right_padded")


def test_equality_is_that_of_functions():
    m = Mapping.right((4, 5))
    same = {m, m.T.T, m.convert("stride"), Mapping.left((5, 4)).T, m.reshape(2, 10).reshape((4, 5))}
    assert len(same) == 1
    assert m[0] != m[1] and m != m.T and m != "right"
    assert len({m[0:0], m[3:3]}) == 1


def test_other_queries():
    m, packed = Mapping.right((4, 6)), Mapping.blas_packed(4)
    assert (m[:, :3].blas_matrix(), m.blas_matrix("F")) == ((False, 6), (True, 6))
    assert m[:, 0].blas_vector() == 6
    assert m[1].overlaps(m[:, 2]) and not m[:, ::2].overlaps(m[:, 1::2])
    assert m[1:].reinterpret(4, 8) == Mapping.right((4, 3))[1:]
    assert (m.is_always_unique, m.is_always_exhaustive, m.is_always_strided) == (True,) * 3
    assert (packed.is_strided, packed.is_always_unique, packed.is_always_strided) == (False,) * 3
    assert np.array_equal(packed.indices(np.arange(10)), np.triu_indices(4))
    a = np.zeros((4, 6))
    kinds = [Mapping.from_array(v).kind for v in (a, a.T, a[:, :3], a[:, ::2], a[::-1])]
    assert kinds == ["right", "left", "right_padded", "stride", "stride_relaxed"]


@pytest.mark.parametrize(
    "expression, error, cause",
    [
        ("Mapping()", TypeError, "cannot create"),
        ("Mapping.right((2, -1))", ValueError, "negative"),
        ("Mapping.right(2**63)", ValueError, "64 bits"),
        ("Mapping.right('3x4')", TypeError, "integer"),
        ("Mapping.stride((2, 2), (1,))", ValueError, "as many strides"),
        ("Mapping.blas_packed(3, 'left')", ValueError, "'upper' or 'lower'"),
        ("Mapping.blas_packed(3)[0]", ValueError, "stride"),
        ("Mapping.blas_packed(3).strides", ValueError, "stride"),
        ("Mapping.from_array(np.zeros(3, 'i4,i1')['f0'])", ValueError, "whole numbers"),
        ("m[0, 5]", IndexError, "axis 1 with size 5"),
        ("m[:, -6]", IndexError, "axis 1 with size 5"),
        ("m[10**30, 0]", IndexError, "axis 0 with size 4"),
        ("m[0, 0, 0]", IndexError, "too many"),
        ("m[(None,) * 200]", IndexError, "too many"),
        ("m[(None,) * 63]", ValueError, "rank"),
        ("m[..., ...]", IndexError, "single ellipsis"),
        ("m[::0]", ValueError, "step"),
        ("m[[0, 1]]", TypeError, "offsets"),
        ("m[True]", TypeError, "bool"),
        ("m.transpose(0, 0)", ValueError, "repeated"),
        ("m.flip(2)", ValueError, "axis"),
        ("m.reshape(3, -1)", ValueError, "does not fit"),
        ("m.reshape(-1, -1)", ValueError, "only one extent"),
        ("m[:0].reshape(0, -1)", ValueError, "could be anything"),
        ("Mapping._restore(1, (2,), (1,), -1)", ValueError, "overflows"),
        ("m.convert('left')", ValueError, "kind"),
        ("m.convert('diagonal')", ValueError, "name of a layout"),
        ("m[:, :2].index(2)", ValueError, "gap"),
        ("m[1:, :2].indices([5, 7])", ValueError, "7 lies in a gap"),
        ("m[1:].indices([0])", ValueError, r"0 is out of bounds for \[5, 20\)"),
        ("m[::-1, 0].blas_vector()", NeedsCopyError, "copy"),
        ("m[0, 1:].reinterpret(4, 8)", NeedsCopyError, "copy"),
    ],
)
def test_refusals(expression, error, cause):
    with pytest.raises(error, match=cause):
        eval(expression, {"Mapping": Mapping, "np": np, "m": Mapping.right((4, 5))})


def test_the_notebook_picture_is_the_commands():
    picture = Mapping.right((4, 5))[1:][:, ::-2]._repr_svg_()
    assert picture == (Path(__file__).parents[2] / "docs/images/view.svg").read_text()
    huge = Mapping.left((10**6,) * 3)._repr_svg_()
    assert ElementTree.fromstring(huge).tag.endswith("svg")
    assert re.search(f">{10**18 - 1}<", huge) and len(huge) < 100_000


def test_pickles_and_copies_keep_the_kind_and_the_offsets(rng):
    mappings = [
        Mapping.blas_packed(4, half, order) for half in ("upper", "lower") for order in "CF"
    ]
    mappings += [Mapping.right(()), Mapping.left_padded((3, 4), 8), Mapping.stride((2, 3), (3, 2))]
    tiles = Mapping.tiled((5, 7), (2, 3))
    mappings += [tiles, tiles[1:, 2:].T, Mapping.rfp(5, "lower", True), Mapping.rfp(4, "upper").T]
    mappings += [Mapping.band((3, 3), 2, 2, order, 7) for order in ("F", "C", "diagonals")]
    for _ in range(300):
        whole = (Mapping.left if rng.integers(2) else Mapping.right)((*random_shape(rng), 3))
        mappings.append(whole[tuple(random_slice(rng, extent) for extent in whole.shape)])
    for m in mappings:
        for twin in pickle.loads(pickle.dumps(m)), copy.deepcopy(m):
            assert (twin, twin.kind, twin.offset) == (m, m.kind, m.offset)
            assert np.array_equal(all_offsets(twin), all_offsets(m))
            assert m.kind not in ("blas_packed", "rfp") or twin.index(1) == m.index(1)


def test_pickles_of_version_1_0_load():
    """That release pickled a dict from each expression to its mapping and the mapping's kind."""
    stored = pickle.loads((Path(__file__).parent / "data/mappings-1.0.pickle").read_bytes())
    assert {kind for _, kind in stored.values()} >= {"blas_packed", "left_padded", "stride_relaxed"}
    for expression, (m, kind) in stored.items():
        made = eval(expression)
        assert (m, m.kind, m.offset) == (made, kind, made.offset)
        assert kind != "blas_packed" or m.index(1) == made.index(1)


def test_convert_knows_every_kind():
    point = Mapping.right((1, 1))
    for kind in "left", "stride", "blas_packed", "blocked", "band", "rfp":
        assert (point.convert(kind).kind, point.convert(kind)) == (kind, point)
