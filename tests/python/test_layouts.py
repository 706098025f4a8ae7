"""Blocked, band and RFP mappings, and the options and plans of copies through mappings."""

import ctypes
import functools
import itertools
import sys
from pathlib import Path

import mdlayout
import numpy as np
import pytest
from mdlayout import Mapping
from samples import MODES, all_offsets, border_indices, random_shape


def store(values, m, **options):
    """The buffer of `m` after a copy of `values`, with -1 where nothing was written."""
    buffer = np.full(m.offset + m.required_span_size, -1)
    mdlayout.copy(buffer, m, values, Mapping.from_array(values), **options)
    return buffer.tolist()


def test_known_values():
    square, channels = np.arange(9).reshape(3, 3), np.arange(1, 7).reshape(3, 2)
    tiles = [0, 1, 3, 4, 2, -1, 5, -1, 6, 7, -1, -1, 8]
    assert store(square, Mapping.tiled((3, 3), (2, 2))) == tiles
    pairs = Mapping.tagged((3, 2), "Ab2a")
    assert store(channels, pairs) == [1, 3, 2, 4, 5, -1, 6]
    assert store(channels, pairs.whole_blocks(), before=(0, 0)) == [1, 3, 2, 4, 5, 0, 6, 0]
    assert store(square + 1, Mapping.band((3, 3), 1, 1)) == [-1, 1, 4, 2, 5, 8, 6, 9]
    lower = np.array([[1, 0, 0], [2, 3, 0], [4, 5, 6]])
    assert store(lower, Mapping.rfp(3, "lower")) == [1, 2, 4, 6, 3, 5]
    packed, full = Mapping.blas_packed(2, "lower"), np.zeros(4, int)
    mdlayout.copy(full, Mapping.right((2, 2)), [1, 2, 3], packed, triangle="lower")
    assert full.tolist() == [1, 0, 2, 3]


def random_tiled(rng, shape):
    orders = ("CF"[k] for k in rng.integers(2, size=2))
    return Mapping.tiled(shape, rng.integers(1, 5, len(shape)), *orders)


def test_levels_give_the_offsets(rng):
    for _ in range(100):
        whole = random_tiled(rng, (*random_shape(rng, 1)[:2], 7))
        assert Mapping.blocked(whole.shape, whole.levels) == whole
        key = tuple(slice(rng.integers(extent), None) for extent in whole.shape)
        m, offsets = whole[key], 0
        for places, start, levels in zip(np.indices(m.shape), m.level_starts, m.levels):
            places = places + start
            for extent, stride in levels:
                offsets, places = offsets + places % extent * stride, places // extent
        assert np.array_equal(offsets - np.min(offsets) + m.offset, all_offsets(whole)[key])
        assert np.array_equal(m.offsets(np.indices(m.shape)), all_offsets(whole)[key])
        assert set(all_offsets(m).flat) <= set(all_offsets(m.whole_blocks()).flat)
    assert Mapping.left((2, 3)).levels == (((2, 1),), ((3, 2),))


def test_tiles_are_numpys_reshapes():
    offsets = np.arange(24)
    for tile_order, element_order in itertools.product("CF", repeat=2):
        grid = offsets.reshape(4, 6)[:, 0].reshape((2, 2), order=tile_order)
        tile = offsets[:6].reshape((2, 3), order=element_order)
        expected = np.kron(grid, np.ones_like(tile)) + np.tile(tile, (2, 2))
        m = Mapping.tiled((3, 5), (2, 3), tile_order, element_order)
        assert np.array_equal(all_offsets(m.whole_blocks()), expected)


@pytest.mark.parametrize(
    "order, offset",
    [
        ("F", lambda i, j: 2 + i - j + 9 * j),
        ("C", lambda i, j: 1 + j - i + 9 * i),
        ("diagonals", lambda i, j: (2 + i - j) * 9 + j),
        ("diagonals_t", lambda i, j: (1 + j - i) * 9 + i),
    ],
)
def test_bands(order, offset):
    m, full = Mapping.band((5, 6), 1, 2, order, leading_dimension=9), np.arange(1, 31).reshape(5, 6)
    band = np.triu(np.tril(full, 2), -1)
    assert np.array_equal(m.offsets(band.nonzero()), offset(*band.nonzero()))
    mdlayout.copy(back := np.ones_like(full), Mapping.right((5, 6)), store(full, m), m)
    assert np.array_equal(back, band)
    with pytest.raises(IndexError, match="band"):
        m[4, 0]
    with pytest.raises(ValueError, match="band"):
        m.offsets(([0, 4], [0, 0]))


def test_rfp_is_lapacks(rng):
    lapack = pytest.importorskip("scipy.linalg.lapack")
    for n, triangle, transposed in itertools.product([1, 6, 7], ["upper", "lower"], [False, True]):
        full = rng.integers(1000, size=(n, n))
        expected, _ = lapack.dtrttf(full, "NT"[transposed], triangle[0].upper())
        assert store(full, Mapping.rfp(n, triangle, transposed)) == expected.tolist()


@pytest.mark.parametrize("mode", [*MODES, "empty"])
def test_placement_with_conversion_by_copies_and_plans(rng, mode):
    for _ in range(60):
        shape = (*random_shape(rng, 1)[:2], 5)
        to, of = random_tiled(rng, shape), random_tiled(rng, rng.integers(1, 7, len(shape)))
        src = rng.integers(100, size=of.required_span_size).astype(">i2")
        before, scale = rng.integers(-7, 8, len(shape)), np.arange(1.0, 6)
        options = {"before": before, "mode": mode, "scale": scale}
        options |= {"fill": 0.5} if mode == "constant" else {}

        places = [np.arange(extent) - start for extent, start in zip(shape, before)]
        indices = [border_indices(p, n, mode) for p, n in zip(places, of.shape)]
        values = src[all_offsets(of)][np.ix_(*indices)] * scale
        if mode in ("constant", "empty"):
            inside = functools.reduce(np.logical_and.outer, map(np.equal, places, indices))
            values[~inside] = options.get("fill", -1)
        expected = np.full(to.required_span_size, -1, "f4")
        expected[all_offsets(to)] = values

        outs = np.full((4, expected.size), -1, "f4")
        mdlayout.copy(outs[0], to, src, of, **options)
        plan = mdlayout.plan_copy(np.float32, to, src, of, **options)
        plan.run(outs[1], src)
        for part in 2, 0, 1:
            plan.run(outs[2], src, part=part, parts=3)
        mask = rng.random(shape) < 0.5
        for half in mask, ~mask:
            assert (outs[3][all_offsets(to)[half]] == -1).all()
            mdlayout.copy(outs[3], to, src, of, where=half, **options)
        assert (outs == expected).all()


@pytest.mark.parametrize(
    "expression, error, cause",
    [
        ("Mapping.blocked(4, [[(0, 1)]])", ValueError, "level"),
        ("Mapping.blocked(5, [[(2, 1), (2, 2)]])", ValueError, "too short"),
        ("Mapping.blocked(4, [(4, 1)])", ValueError, r"list of \(extent, stride\)"),
        ("Mapping.blocked((4, 4), [[(4, 1)]])", ValueError, "as many lists"),
        ("Mapping.blocked(1, [[(1, 1)] * 129])", ValueError, "levels"),
        ("Mapping.blocked(3, [[(2, -1), (2, -2)]]).whole_blocks()", ValueError, "below 0"),
        ("Mapping.tiled((4, 4), 2)", ValueError, "tile of that rank"),
        ("Mapping.tagged((4, 4), 'aB16')", ValueError, "tag"),
        ("Mapping.band(4, 1, 1)", ValueError, "rank 2"),
        ("Mapping.band((4, 4), -1, 1)", ValueError, "negative"),
        ("Mapping.band((4, 4), 1, 1, 'rows')", ValueError, "'diagonals'"),
        ("Mapping.band((4, 4), 1, 1, 'F', 2)", ValueError, "leading dimension"),
        ("Mapping.rfp(3, 'both')", ValueError, "'upper' or 'lower'"),
        ("Mapping.rfp(3, 'upper').levels", ValueError, "stride"),
        ("copy(a, m, b, (2, 2))", TypeError, "src_mapping must be a Mapping"),
        ("copy(a, m, b, Mapping.right(3))", ValueError, r"from <.*\(3\).* to <.*\(2,2\)"),
        ("copy(a, m, b, m, before=0)", ValueError, "2 coordinates, not 1"),
        ("copy(a, m, b, m, mode='mean')", ValueError, "'symmetric'"),
        ("copy(a, m, b, m[:0], mode='edge')", ValueError, "empty|no element"),
        ("copy(a, m, b, m, fill='x')", ValueError, "convert"),
        ("copy(a, m[0], b, m[0], triangle='upper')", ValueError, "rank"),
        ("copy(a, m, b, m, before=(0, 0), scale=[1, 2, 3])", ValueError, "scale"),
        ("plan_copy(a, m, b, m, where=False)", TypeError, "no mask"),
        ("plan_copy('i4', m, b, m)", TypeError, "casting"),
        ("plan_copy('f4', m, b, m).run(a, b)", TypeError, "for float32, not for float64"),
        ("plan_copy(a, m, b, m).run(a, b[:3])", ValueError, "buffer"),
        ("plan_copy(a, m, b, m).run(a, b, part=2, parts=2)", ValueError, "less than parts"),
        ("plan_copy(a, m, a, m.T).run(a, a, parts=2)", ValueError, "overlap"),
        ("Plan()", TypeError, "cannot create"),
    ],
)
def test_refusals_write_nothing(expression, error, cause):
    a = np.zeros(4)
    with pytest.raises(error, match=cause):
        eval(expression, vars(mdlayout) | {"a": a, "b": np.ones(4), "m": Mapping.right((2, 2))})
    assert not a.any()


def test_a_plan_shows_its_steps():
    m = Mapping.right((123, 457))
    shown = [repr(mdlayout.plan_copy("f4", m, "f4", of)) for of in (m, Mapping.left(m.shape))]
    assert "457" in shown[1] and shown[0] != shown[1]


class OneDNN:
    """Just enough of oneDNN 3's C interface to reorder float32."""

    CPU, IN_ORDER, FLOAT32, FROM, TO = 1, 1, 3, 1, 17

    def __init__(self, library):
        self.library = library
        library.dnnl_fmt_tag2str.restype = ctypes.c_char_p
        library.dnnl_memory_desc_get_size.restype = ctypes.c_size_t
        self.tags = {library.dnnl_fmt_tag2str(k).decode(): k for k in range(2, 800)}
        self.engine = self.create("engine_create", self.CPU, ctypes.c_size_t(0))
        self.stream = self.create("stream_create", self.engine, self.IN_ORDER)

    def create(self, function, *arguments):
        handle = ctypes.c_void_p()
        assert getattr(self.library, "dnnl_" + function)(ctypes.byref(handle), *arguments) == 0
        return handle

    def layout(self, shape, tag):
        arguments = len(shape), (ctypes.c_int64 * 12)(*shape), self.FLOAT32, self.tags[tag]
        return self.create("memory_desc_create_with_tag", *arguments)

    def reorder(self, src, tag):
        plain, blocked = (self.layout(src.shape, t) for t in ("abcdefghijkl"[: src.ndim], tag))
        dst = np.full(self.library.dnnl_memory_desc_get_size(blocked) // 4, -1, "f4")
        arguments = np.zeros(2, np.dtype([("role", "i4"), ("memory", np.uintp)], align=True))
        for k, (role, layout, array) in enumerate(
            [(self.FROM, plain, src), (self.TO, blocked, dst)]
        ):
            arguments[k] = (
                role,
                self.create("memory_create", layout, self.engine, array.ctypes).value,
            )
        sides = plain, self.engine, blocked, self.engine, None
        reorder = self.create(
            "primitive_create", self.create("reorder_primitive_desc_create", *sides)
        )
        assert self.library.dnnl_primitive_execute(reorder, self.stream, 2, arguments.ctypes) == 0
        assert self.library.dnnl_stream_wait(self.stream) == 0
        return dst


def test_tags_are_onednns(rng):
    path = Path(sys.prefix, "lib/libdnnl.so.3")
    if not path.exists():
        pytest.skip("needs oneDNN 3 beside Python")
    onednn = OneDNN(ctypes.CDLL(path))
    known = [tag for tag in onednn.tags if tag.isalnum() and "a" in tag.lower()[:12]]
    for tag in ["aBcd16b", "ABcd16b16a", "ABcd4b16a4b", "acdb", *rng.choice(known, 40)]:
        rank = len({letter for letter in tag.lower() if letter.isalpha()})
        shape = [*rng.integers(1, 40, 3), *rng.integers(1, 3, 9)][:rank]
        src = rng.random(shape, "f4")
        expected, m = onednn.reorder(src, tag), Mapping.tagged(shape, tag)
        assert m.whole_blocks().required_span_size == expected.size, tag
        ours, back, plain = np.full_like(expected, -1), np.zeros_like(src), Mapping.right(shape)
        mdlayout.copy(ours, m.whole_blocks(), src, plain, before=[0] * rank)
        mdlayout.copy(back, plain, expected, m)
        assert np.array_equal(ours, expected) and np.array_equal(back, src), tag
