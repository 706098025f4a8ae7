"""Times the installed Python package beside NumPy, and beside the C calls that it wraps.

Usage: python_calls.py LIBMDLAYOUT_SO [small] [large] [torch] [jobs] [c] [overlap]
Each figure is the best of several rounds, in which the two sides take turns.
"""

import ctypes
import math
import runpy
import sys
import timeit
from pathlib import Path

import mdlayout
import numpy as np
from mdlayout import Mapping
from numpy.lib.stride_tricks import as_strided

ROUNDS, SECONDS_PER_ROUND = 9, 0.004
rng = np.random.default_rng(1)


def race(name, ours, theirs, variables, rounds=ROUNDS):
    """Times two statements, prints a row, and returns how many times faster ours is."""
    timers = [timeit.Timer(code, globals=globals() | variables) for code in (ours, theirs)]
    counts = [math.ceil(SECONDS_PER_ROUND / min(timer.repeat(2, 1))) for timer in timers]
    samples = [[t.timeit(n) / n for t, n in zip(timers, counts)] for _ in range(rounds)]
    our_time, their_time = np.min(samples, axis=0) * 1e6
    print(f"{name:<44}{our_time:12.3f}{their_time:12.3f}{their_time / our_time:8.2f}", flush=True)
    return their_time / our_time


def race_numpy(name, call, variables, rounds=ROUNDS):
    return race(name, f"mdlayout.{call}", f"np.{call}", variables, rounds)


def heading(title, rival):
    print(f"\n{title:<44}{'ours, us':>12}{rival + ', us':>12}{'speedup':>8}")


def functions(side):
    """NumPy's functions on side * side elements."""
    heading(f"{side} x {side} elements", "NumPy")
    square = rng.random((side, side), np.float32)
    dims = (100, 200, 300)
    flat = rng.integers(math.prod(dims), size=side * side)
    axes = tuple(np.ascontiguousarray(axis) for axis in np.unravel_index(flat, dims))
    variables = {
        "square": square,
        "out": square.copy(),
        "dims": dims,
        "flat": flat,
        "flat32": flat.astype(np.int32),
        "axes": axes,
        "axes32": tuple(axis.astype(np.int32) for axis in axes),
        "rows": np.stack(axes, axis=1).T,
        "grid": (*np.indices((side, side), sparse=True), 0),
        "cube": (side,) * 3,
        "wild": tuple(axis * 3 - extent for axis, extent in zip(axes, dims)),
        "turned": square.T,
        "row": square[0],
        "shorts": square.astype(">i2").T,
        "mask": square < 0.5,
        "memory": memoryview(square.T),
    }
    for name, call in {
        "copyto, same layout": "copyto(out, square)",
        "copyto, transposed": "copyto(out, turned)",
        "copyto, broadcast row": "copyto(out, row)",
        "copyto, Python scalar": "copyto(out, 1.5)",
        "copyto, from memoryview": "copyto(out, memory)",
        "ascontiguousarray, transposed": "ascontiguousarray(turned)",
        "ascontiguousarray, nothing to do": "ascontiguousarray(square)",
        "asfortranarray": "asfortranarray(square)",
        "copyto, converting": "copyto(out, shorts)",
        "copyto, masked": "copyto(out, square, where=mask)",
        "ascontiguousarray, converting": "ascontiguousarray(shorts, np.float32)",
        "pad, constant": "pad(square, 2)",
        "pad, reflect": "pad(square, 2, 'reflect')",
        "roll": "roll(square, (1, 2), (0, 1))",
        "ravel_multi_index": "ravel_multi_index(axes, dims)",
        "ravel_multi_index, int32": "ravel_multi_index(axes32, dims)",
        "ravel_multi_index, rows of coordinates": "ravel_multi_index(rows, dims)",
        "ravel_multi_index, broadcast": "ravel_multi_index(grid, cube)",
        "ravel_multi_index, wrap": "ravel_multi_index(wild, dims, 'wrap')",
        "ravel_multi_index, clip": "ravel_multi_index(wild, dims, 'clip')",
        "unravel_index": "unravel_index(flat, dims)",
        "unravel_index, int32": "unravel_index(flat32, dims)",
    }.items():
        race_numpy(name, call, variables)
    race(
        "copyto, scaled",
        "mdlayout.copyto(out, shorts, scale=0.5, bias=2.0)",
        "np.add(np.multiply(shorts, np.float32(0.5), out), 2, out)",
        variables,
    )
    race(
        "reorder_in_place",
        "mdlayout.reorder_in_place(turned)",
        "np.copyto(square, turned)",
        variables,
    )
    rows, columns = Mapping.from_array(square), Mapping.from_array(square.T)
    variables |= {"m": rows, "t": columns, "plan": mdlayout.plan_copy("f4", rows, "f4", columns)}
    race(
        "copy, transposed", "mdlayout.copy(out, m, square, t)", "np.copyto(out, turned)", variables
    )
    race("Plan.run, transposed", "plan.run(out, square)", "np.copyto(out, turned)", variables)


def small():
    functions(4)
    heading("scalars and views", "NumPy")
    race_numpy("ravel_multi_index, scalars", "ravel_multi_index((1, 2), (3, 4))", {})
    race_numpy("unravel_index, scalar", "unravel_index(6, (3, 4))", {})
    variables = {"m": Mapping.right((4, 5, 6)), "a": np.arange(120).reshape(4, 5, 6)}
    for same in "[1, 2, 3]", "[1:, ::-2]", ".T", ".transpose(2, 0, 1)", ".reshape(20, -1)":
        race("m" + same, "m" + same, "a" + same, variables)
    for same in ".diagonal()", ".shape", ".strides":
        race("m" + same, "m" + same, "a" + same, variables)
    for ours, theirs in {
        "Mapping.right((4, 5, 6))": "np.empty((4, 5, 6), np.uint8)",
        "Mapping.from_array(a)": "a.view()",
        "m.index(77)": "np.unravel_index(77, (4, 5, 6))",
        "m.flip(1)": "np.flip(a, 1)",
        "m.expand_dims(1)": "np.expand_dims(a, 1)",
        "m.broadcast_to((2, 4, 5, 6))": "np.broadcast_to(a, (2, 4, 5, 6))",
        "m.sliding_window(3)": "np.lib.stride_tricks.sliding_window_view(a, 3, -1)",
        "m.reinterpret(8, 4)": "a.view(np.int32)",
        "m.is_contiguous()": "a.flags.c_contiguous",
        "m.overlaps(m)": "np.shares_memory(a, a)",
    }.items():
        race(ours, ours, theirs, variables)


def large():
    functions(1000)
    a, upper = rng.random((1000, 1000)), Mapping.blas_packed(1000)
    variables = {"a": a, "m": Mapping.from_array(a), "upper": upper}
    variables |= {"packed": np.empty(upper.required_span_size), "mask": np.tri(1000, dtype=bool).T}
    race("copy, into packed", "mdlayout.copy(packed, upper, a, m)", "a[mask]", variables)


def beside_torch():
    import torch

    torch.set_num_threads(1)
    heading("copyto between tensors", "copy_")
    for side in 4, 1000:
        square = torch.rand(side, side)
        for name, dst, src in [
            ("same layout", square.clone(), square),
            ("transposed", square.clone(), square.T),
            ("transposed, to bfloat16", square.bfloat16(), square.T),
        ]:
            operands = {"dst": dst, "src": src}
            race(
                f"{side} x {side}, {name}", "mdlayout.copyto(dst, src)", "dst.copy_(src)", operands
            )


def jobs():
    """The recipes of the manual, beside the steps that NumPy needs for them."""
    heading("whole jobs", "NumPy")
    examples = Path(__file__).parents[2] / "examples"
    variables = runpy.run_path(examples / "frames.py") | runpy.run_path(examples / "volumes.py")
    frame = rng.bytes(360 * 1920)
    cube = rng.integers(1000, size=(4, 4, 4, 64, 64, 64)).astype(">i2")
    variables |= {
        "frame": frame,
        "pixels": np.ndarray((360, 638, 3), "u1", frame, strides=(1920, 3, 1)),
        "batch": np.zeros((4, 3, 640, 640), "f2"),
        "slot": Mapping.right((4, 3, 640, 640))[2],
        "cube": cube,
        "key": np.s_[20:230, 30:240, 40:250],
        "volume": np.ones((200, 300, 250), "f4", "F"),
        "grid": np.ones((132,) * 3),
        "spectrum": np.ones((1000, 1000), "c8"),
    }
    for name, ours, theirs in [
        (
            "a frame into a batch",
            "letterbox(batch, slot, frame, 360, 638, 1920)",
            (
                "rgb = pixels[::-1, :, ::-1].transpose(2, 0, 1).astype('f4', 'C'); "
                "rgb *= np.float32(1 / 255 / STD); rgb -= np.float32(MEAN / STD); "
                "batch[2] = 0; batch[2, :, 140:500, 1:639] = rgb"
            ),
        ),
        (
            "a window of a chunked cube",
            "read_window(cube, (250,) * 3, (64,) * 3, key, 0.25, 100)",
            (
                "out = cube.transpose(0, 3, 1, 4, 2, 5).reshape(256, 256, 256)[key].astype('f4'); "
                "out *= 0.25; out += 100"
            ),
        ),
        ("Fortran to C order", "to_c_order(volume)", "np.ascontiguousarray(volume)"),
        (
            "a periodic halo",
            "refresh_halo(grid, 2)",
            "for g in grid, grid.swapaxes(0, 1), grid.T: g[:2], g[-2:] = g[-4:-2], g[2:4]",
        ),
        ("fftshift", "fftshift(spectrum)", "np.fft.fftshift(spectrum)"),
        ("the byte shuffle", "shuffle(grid)", "grid.view('u1').reshape(-1, 8).T.copy()"),
    ]:
        race(name, ours, theirs, variables, 3)


def beside_c():
    """The C side is called through ctypes, with its mappings made beforehand."""
    heading("large calls", "C")
    library = ctypes.CDLL(sys.argv[1])
    size, address = ctypes.c_size_t, ctypes.c_void_p

    def layout(shape, strides):
        handle = address()
        arrays = [(ctypes.c_int64 * len(shape))(*items) for items in (shape, strides)]
        assert library.mdl_layout_stride(size(len(shape)), *arrays, ctypes.byref(handle)) == 0
        return handle

    def describe(a):
        strides = [stride // a.itemsize for stride in a.strides]
        return address(a.ctypes.data), size(a.base.nbytes), layout(a.shape, strides)

    for name, src in {
        "float32 2000 x 2000, transposed": np.ones((2000, 2000), np.float32).T,
        "float64 500 x 500, transposed": np.ones((500, 500)).T,
        "uint8 1080 x 1920 x 3, to planes": np.ones((1080, 1920, 3), np.uint8).transpose(2, 0, 1),
        "int16 2000 x 4000, step 2": np.ones((2000, 4000), np.int16)[:, ::2],
    }.items():
        dst = np.zeros(src.shape, src.dtype)[...]
        arguments = (*describe(dst), *describe(src), size(src.itemsize))
        assert library.mdl_copy(*arguments) == 0 and dst.all()
        race(
            "copyto, " + name,
            "mdlayout.copyto(dst, src)",
            "library.mdl_copy(*arguments)",
            locals(),
            40,
        )

    dims, count = (100, 200, 300), 2_000_000
    handle, flat = layout(dims, (60000, 300, 1)), rng.integers(math.prod(dims), size=count)
    axes = mdlayout.unravel_index(flat, dims)

    def pointers(arrays):
        return (address * 3)(*(a.ctypes.data for a in arrays))

    def c_ravel(inputs=pointers(axes)):  # noqa: B008
        out = np.empty(count, np.int64)
        assert not library.mdl_offsets(handle, size(count), inputs, size(1), out.ctypes, None)

    def c_unravel():
        out = [np.empty(count, np.int64) for _ in dims]
        assert not library.mdl_indices(
            handle, size(count), flat.ctypes, pointers(out), size(1), None
        )

    race("ravel_multi_index", "mdlayout.ravel_multi_index(axes, dims)", "c_ravel()", locals(), 40)
    race("unravel_index", "mdlayout.unravel_index(flat, dims)", "c_unravel()", locals(), 40)


def random_slices(owner):
    def cut(extent):
        return slice(rng.integers(extent // 2), None, rng.integers(1, 8))

    return [
        owner[tuple(map(cut, owner.shape))].transpose(rng.permutation(owner.ndim)) for _ in "ab"
    ]


def subset_sum(rank):
    """An array with unrelated strides, and one byte in the middle of its span. Neither is read."""
    strides, start = rng.integers(2**40, 2**41, rank), np.zeros(1, np.uint8)
    middle = as_strided(start, (2,), (int(strides.sum()) // 2,))[1:]
    return as_strided(start, (2,) * rank, strides), middle


def unrelated_strides(rank, extent):
    start = np.zeros(2, np.uint8)
    scale = extent ** (2 * rank - 1)
    return [
        as_strided(start[k:], (extent,) * rank, rng.integers(scale, 2 * scale, rank))
        for k in (0, 1)
    ]


def overlap():
    heading("shares_memory", "NumPy")
    vector, matrix = np.empty(1000), np.empty((1000, 1000))
    families = {
        "separate arrays": [(vector, matrix)],
        "even and odd items": [(vector[::2], vector[1::2])],
        "left and right halves": [(matrix[:, :500], matrix[:, 500:])],
        "a matrix and its transpose": [(matrix, matrix.T)],
    }
    for shape in (300, 300), (50, 60, 70), (11, 12, 13, 14, 15), (7,) * 8:
        owner = np.empty(shape, np.float32)
        families[f"random slices, rank {len(shape)}"] = [random_slices(owner) for _ in range(100)]
    for rank in 12, 16, 20:
        families[f"subset sum, rank {rank}"] = [subset_sum(rank) for _ in range(3)]
    for rank, extent in (2, 300), (3, 30), (4, 8), (6, 3):
        pairs = [unrelated_strides(rank, extent) for _ in range(3)]
        families[f"unrelated strides, rank {rank}, extent {extent}"] = pairs
    for name, pairs in families.items():
        assert all(mdlayout.shares_memory(a, b) == np.shares_memory(a, b) for a, b in pairs)
        loops = [
            f"for a, b in pairs: {module}.shares_memory(a, b)" for module in ("mdlayout", "np")
        ]
        race(f"{name} ({len(pairs)})", *loops, {"pairs": pairs}, 3)


if __name__ == "__main__":
    sections = {"small": small, "large": large, "torch": beside_torch, "jobs": jobs}
    sections |= {"c": beside_c, "overlap": overlap}
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= set(sections):
        sys.exit(__doc__)
    print(f"mdlayout {mdlayout.__version__} ({mdlayout.isa}), NumPy {np.__version__}")
    for section in sys.argv[2:] or sections:
        sections[section]()
