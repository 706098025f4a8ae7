"""Times copies that convert beside the best of NumPy, PyTorch and XLA, and beside memcpy."""

import argparse

import harness
import numpy as np
import peers
import race
from conversion_harness import converter, fill_with_numbers
from ml_dtypes import bfloat16
from peers import jax, torch
from race import T, axes

SAME = axes(0)

# A name, both types, the source's row-major shape, the view of it that is made contiguous, and the
# axis of the result along which a scale and bias vary.
CASES = [
    ("RGB frame to normalised planes", "u1", "f4", (1440, 2560, 3), axes(2, 0, 1), 0),
    ("RGB frame, normalised as it lies", "u1", "f4", (720, 1280, 3), axes(0, 1, 2), 2),
    ("thumbnails to f16 planes", "u1", "f2", (32, 128, 128, 3), axes(0, 3, 1, 2), 1),
    ("planes to an RGBA frame", "f4", "u1", (4, 900, 1600), axes(1, 2, 0), 2),
    ("split 6 channels of audio", "i2", "f4", (480000, 6), T, 0),
    ("quantise rows of weights", "f4", "i1", (2048, 3072), axes(0, 1), 0),
    ("dequantise columns of weights", "i1", "f4", (2048, 3072), axes(0, 1), 1),
    ("transpose f32 to bf16", "f4", bfloat16, (3072, 5120), T, None),
    ("transpose f16 to f32", "f2", "f4", (1280, 1000), T, None),
    ("transpose f64 to f32, small", "f8", "f4", (300, 400), T, None),
    ("transpose f32 to f64", "f4", "f8", (2100, 1900), T, None),
    ("NCHW f32 to NHWC f16", "f4", "f2", (24, 128, 28, 28), axes(0, 2, 3, 1), None),
    ("split attention heads to f32", bfloat16, "f4", (4, 1024, 12, 64), axes(0, 2, 1, 3), None),
    ("u16 volume to Fortran f32", "u2", "f4", (200, 256, 320), axes(2, 1, 0), None),
    ("big-endian grid to Fortran order", ">f4", "f4", (90, 360, 720), axes(2, 1, 0), None),
    ("big-endian samples to f64", ">i4", "f8", (3_000_000,), SAME, None),
    ("f64 to f16", "f8", "f2", (2_000_000,), SAME, None),
]


def tensor(array):
    if array.dtype == bfloat16:
        return torch.from_numpy(array.view("i2")).view(torch.bfloat16)
    return torch.from_numpy(array)


def casting_rivals(dst, parent, view):
    src = view(parent)
    rivals = {"NumPy": lambda: np.copyto(dst, src, "unsafe") or dst}
    if parent.dtype.isnative:
        to, source = tensor(dst), tensor(src)
        rivals["PyTorch"] = lambda: (to.copy_(source), dst)[1]
        rivals["XLA"] = peers.compiled_by_xla(lambda x: view(x).astype(dst.dtype), parent)
    return rivals


def scaling_rivals(dst, parent, view, scale, bias):
    """The factors keep every result whole and in range, so only XLA has to round and clamp."""
    src = view(parent)
    middle = dst if dst.dtype == np.float32 else np.empty(dst.shape, "f4")

    def by_numpy():
        np.add(np.multiply(src, scale, out=middle), bias, out=middle)
        return dst if middle is dst else np.copyto(dst, middle, "unsafe") or dst

    def fused(x):
        values = view(x).astype("f4") * scale + bias
        if dst.dtype.kind in "iu":
            values = jax.numpy.rint(values.clip(np.iinfo(dst.dtype).min, np.iinfo(dst.dtype).max))
        return values.astype(dst.dtype)

    return {"NumPy": by_numpy, "XLA": peers.compiled_by_xla(fused, parent)}


def race_case(library, name, src_type, dst_type, shape, view, scale_axis):
    parent = fill_with_numbers(np.empty(shape, src_type))
    src = view(parent)
    dst = np.zeros(src.shape, dst_type)
    factors = []
    if scale_axis is not None:
        along = [extent if axis == scale_axis else 1 for axis, extent in enumerate(dst.shape)]
        factors = [np.resize(np.array(items, "f4"), along) for items in ([1, -1, 1], [3, 110, 20])]
    rivals = (scaling_rivals if factors else casting_rivals)(dst, parent, view, *factors)
    expected = rivals["NumPy"]().copy()
    dst[...] = 0
    ours = race.returning(dst, converter(library, dst, src, *factors))
    return race.compete(
        name, ours, rivals, expected, harness.memcpy((src.nbytes + dst.nbytes) // 2)
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", help="the path of libmdlayout.so")
    arguments = parser.parse_args()
    harness.pin_to_one_core()
    library = harness.Library(arguments.library)
    race.report(library, (race_case(library, *case) for case in CASES))


if __name__ == "__main__":
    main()
