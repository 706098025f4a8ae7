"""Times copies and batches beside the best of the peers and beside memcpy, on one core."""

import argparse
import math
import os
from ctypes import c_size_t, c_void_p
from pathlib import Path
from typing import NamedTuple

import chart
import harness
import numpy as np
import peers


def axes(*order, of=()):
    """The view that slices an array, then permutes it."""
    return lambda array: array[of].transpose(order)


# A name, then the source's type and row-major shape, and the view of it that is made contiguous.
T = axes(1, 0)
COPIES = [
    ("transpose f32 320 x 240", "f4", (320, 240), T),
    ("transpose f32 1200 x 900", "f4", (1200, 900), T),
    ("transpose f32 4096 x 2048", "f4", (4096, 2048), T),
    ("transpose f32 6001 x 5003", "f4", (6001, 5003), T),
    ("transpose f64 400 x 600", "f8", (400, 600), T),
    ("transpose f64 3000 x 3500", "f8", (3000, 3500), T),
    ("transpose f64 20000 x 300", "f8", (20000, 300), T),
    ("transpose c128 1500 x 1700", "c16", (1500, 1700), T),
    ("transpose u8 2048 x 8192", "u1", (2048, 8192), T),
    ("transpose u8 600 x 1100", "u1", (600, 1100), T),
    ("transpose i16 2500 x 1801", "i2", (2500, 1801), T),
    ("transpose a block of f64", "f8", (2500, 2500), axes(1, 0, of=np.s_[9:1909, 50:2250])),
    ("RGB to planes, 1440p", "u1", (1440, 2560, 3), axes(2, 0, 1)),
    ("planes to RGB, 720p", "u1", (3, 720, 1280), axes(1, 2, 0)),
    ("RGBA to planes, 1080p", "u1", (1080, 1920, 4), axes(2, 0, 1)),
    ("RGB to BGR, 2160p", "u1", (2160, 3840, 3), axes(0, 1, 2, of=np.s_[..., ::-1])),
    ("RGBA to RGB, 1440p", "u1", (1440, 2560, 4), axes(0, 1, 2, of=np.s_[..., :3])),
    ("rotate RGB, 1440p", "u1", (1440, 2560, 3), axes(1, 0, 2, of=np.s_[:, ::-1])),
    ("rotate RGBA, 720p", "u1", (720, 1280, 4), axes(1, 0, 2, of=np.s_[::-1])),
    ("RGB to planes, 256 x 256", "u1", (256, 256, 3), axes(2, 0, 1)),
    ("mirror RGB, 720p", "u1", (720, 1280, 3), axes(0, 1, 2, of=np.s_[:, ::-1])),
    ("every third pixel, u8", "u1", (3000, 3000), axes(0, 1, of=np.s_[::3, ::3])),
    ("split 6 channels of audio, f32", "f4", (480000, 6), T),
    ("join 7 channels of audio, i16", "i2", (7, 300000), T),
    ("split 8 byte planes", "u1", (500000, 8), T),
    ("join 8 byte planes", "u1", (8, 60000), T),
    ("split 12 byte planes", "u1", (250000, 12), T),
    ("join 16 byte planes", "u1", (16, 150000), T),
    ("join 24 bands, i16", "i2", (24, 90000), T),
    ("split xyz points, f64", "f8", (700000, 3), T),
    ("NCHW to NHWC, f32", "f4", (24, 128, 28, 28), axes(0, 2, 3, 1)),
    ("NHWC to NCHW, f32", "f4", (16, 112, 112, 32), axes(0, 3, 1, 2)),
    ("split attention heads, i16", "i2", (4, 1024, 12, 64), axes(0, 2, 1, 3)),
    ("transpose attention keys, i16", "i2", (4, 1024, 12, 64), axes(0, 2, 3, 1)),
    ("pixel shuffle, f32", "f4", (12, 3, 3, 180, 320), axes(0, 3, 1, 4, 2)),
    ("image patches, f32", "f4", (8, 3, 16, 14, 16, 14), axes(0, 2, 4, 3, 5, 1)),
    ("volume, C to Fortran order, f32", "f4", (200, 256, 320), axes(2, 1, 0)),
    ("volume, rotate axes, f64", "f8", (150, 180, 210), axes(2, 0, 1)),
    ("volume, one face, f64", "f8", (200, 200, 200), axes(0, 1, 2, of=np.s_[1:-1, 1:-1, 1:4])),
    ("5 axes, f64", "f8", (20, 30, 12, 25, 38), axes(4, 2, 0, 3, 1)),
    ("6 axes, f32", "f4", (12, 20, 16, 20, 9, 24), axes(5, 3, 1, 0, 4, 2)),
    ("channel blocks of 16, f32", "f4", (12, 8, 16, 900), axes(0, 1, 3, 2)),
    ("GEMM panels of 6, f64", "f8", (300, 6, 700), axes(0, 2, 1)),
    ("tiles of 96 x 96, f32", "f4", (40, 96, 30, 96), axes(0, 2, 1, 3)),
    ("18 qubits, c128", "c16", (2,) * 18, axes(*((7 * k + 3) % 18 for k in range(18)))),
]

# A shape and a number of points.
BATCHES = [
    ((1080, 1920), 25_000),
    ((90, 250, 333), 15_000),
    ((90, 250, 333), 3_000_000),
    ((32, 64, 56, 56), 250_000),
    ((9, 100, 17, 365, 24, 11), 150_000),
    ((3_000_017, 1_000_003, 2_500_009), 150_000),
]


class Result(NamedTuple):
    """Speeds are fractions of memcpy's."""

    name: str
    ours: float
    theirs: float
    peer: str


def compete(name, ours, rivals, expected, memcpy):
    """Checks every result, then times everything in turns."""
    for who, run in {"libmdlayout": ours, **rivals}.items():
        if not np.array_equal(np.asarray(run()).copy(), expected):
            raise AssertionError(f"{name}: {who} is wrong")
    seconds = harness.best_seconds({"ours": ours, "memcpy": memcpy, **rivals}, rounds=7)
    peer = min(rivals, key=seconds.get)
    return Result(name, *(seconds["memcpy"] / seconds[who] for who in ("ours", peer)), peer)


def returning(result, call):
    return lambda: call() or result


def race_copies(library):
    for name, dtype, shape, view in COPIES:
        parent = harness.noise(shape, dtype)
        expected = view(parent).copy()
        dst = np.zeros_like(expected)
        rivals = {who: prepare(dst, parent, view) for who, prepare in peers.COPIERS.items()}
        rivals = {who: run for who, run in rivals.items() if run}
        ours = returning(dst, library.copier(dst, view(parent)))
        yield compete(name, ours, rivals, expected, harness.memcpy(dst.nbytes))


def race_batches_of(library, shape, count):
    offsets = np.random.default_rng(0).integers(math.prod(shape), size=count)
    columns = [column.copy() for column in np.unravel_index(offsets, shape)]
    pointers = (c_void_p * len(shape))(*(column.ctypes.data for column in columns))
    head = library.row_major(shape), c_size_t(count)
    flat, step = c_void_p(offsets.ctypes.data), c_size_t(1)
    memcpy = harness.memcpy(offsets.nbytes * (len(shape) + 1) // 2)
    name = f"rank {len(shape)}, {count} points, span 2^{math.prod(shape).bit_length()}"

    rivals, expected = peers.offset_finders(columns, shape), offsets.copy()
    offsets[:] = 0
    yield compete(
        "offsets, " + name,
        lambda: library.c.mdl_offsets(*head, pointers, step, flat, None) or offsets,
        *(rivals, expected, memcpy),
    )
    rivals, expected = peers.index_finders(offsets, shape), np.array(columns)
    for column in columns:
        column[:] = 0
    yield compete(
        "indices, " + name,
        lambda: library.c.mdl_indices(*head, flat, pointers, step, None) or columns,
        *(rivals, expected, memcpy),
    )


def race_batches(library):
    for shape, count in BATCHES:
        yield from race_batches_of(library, shape, count)


def race_threads(library):
    """Here the peer is the library itself on one thread."""
    for name, dtype, shape, view in COPIES:
        src = view(harness.noise(shape, dtype))
        dst = np.zeros(src.shape, dtype)
        runs = {threads: library.copier(dst, src, threads) for threads in (1, 2)}
        seconds = harness.best_seconds({**runs, "memcpy": harness.memcpy(dst.nbytes)})
        yield Result(name, *(seconds["memcpy"] / seconds[k] for k in (2, 1)), "one thread")


def report(library, race):
    """Prints each result as it comes, and returns them all."""
    print(f"On {library.isa}, with {len(os.sched_getaffinity(0))} core(s)")
    print(f"{'':46}of memcpy  of the best peer")
    results = []
    for result in race:
        results.append(result)
        lead = result.ours / result.theirs
        print(f"{result.name:46}{result.ours:9.2f}{lead:7.2f}  {result.peer}", flush=True)
    ours = harness.geometric_mean(result.ours for result in results)
    theirs = harness.geometric_mean(result.theirs for result in results)
    print(f"{'geometric mean':46}{ours:9.2f}{ours / theirs:7.2f}")
    return results


def main():
    races = {"copies": race_copies, "batches": race_batches, "threads": race_threads}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", help="the path of libmdlayout.so")
    parser.add_argument("race", choices=races)
    parser.add_argument("--chart", type=Path, help="an SVG file to write")
    arguments = parser.parse_args()
    if arguments.race != "threads":
        harness.pin_to_one_core()
    library = harness.Library(arguments.library)

    results = report(library, races[arguments.race](library))
    if arguments.chart:
        arguments.chart.write_text(chart.svg(results))


if __name__ == "__main__":
    main()
