"""Times random pairs of types, shapes and sizes beside NumPy, to find what the named cases miss."""

import math
from collections import defaultdict

import harness
import numpy as np
import sweep
from conversion_harness import TYPES, converter, fill_with_numbers

SIZE_CLASSES = {"under 16 KiB": 16 << 10, "under 512 KiB": 512 << 10, "larger": math.inf}


def random_types(rng):
    src, dst = (TYPES[k] for k in rng.integers(len(TYPES), size=2))
    if src == dst or (src.kind == "c" and dst.kind != "c"):
        return random_types(rng)
    return [t.newbyteorder() if t.kind != "V" and rng.random() < 0.1 else t for t in (dst, src)]


def random_conversion(seed, number, most_bytes):
    rng = np.random.default_rng([seed, number])
    dst_type, src_type = random_types(rng)
    elements = int(2 ** rng.uniform(10, math.log2(most_bytes))) // dst_type.itemsize
    shape = sweep.random_shape(rng, elements)
    dst = sweep.random_view(rng, shape, dst_type, False)
    src = sweep.random_view(rng, shape, src_type, True)
    fill_with_numbers(src.base)
    return dst, src


def layout_class(dst, src):
    by_stride = [axis for axis in np.argsort(np.abs(dst.strides)) if dst.shape[axis] > 1]
    if not by_stride or abs(dst.strides[by_stride[0]]) != dst.itemsize:
        return "destination with gaps"
    step = src.strides[by_stride[0]] * np.sign(dst.strides[by_stride[0]])
    return "rows" if step == src.itemsize else "rearranged"


def time_conversion(library, dst, src):
    """How many times faster than NumPy the library is."""
    ours = converter(library, dst, src)
    library.check(ours())
    if not np.array_equal(dst, src.astype(dst.dtype)):
        raise AssertionError("wrong result")
    functions = {"ours": ours, "NumPy": lambda: np.copyto(dst, src, "unsafe")}
    if dst.nbytes >= 1 << 18:
        seconds = harness.best_seconds(functions, 3, 0.0005)
        return seconds["NumPy"] / seconds["ours"]
    # A call through ctypes costs more than a small copy, so NumPy's entry is put in its place.
    nothing = np.empty(0, dst.dtype), np.empty(0, src.dtype)
    functions["ctypes"] = converter(library, *nothing)
    functions["entry"] = lambda: np.copyto(*nothing, "unsafe")
    seconds = harness.best_seconds(functions, 7, 0.0003)
    return seconds["NumPy"] / (max(seconds["ours"] - seconds["ctypes"], 0) + seconds["entry"])


def main():
    arguments, library = sweep.start(__doc__, copies=400, most_bytes=32 << 20)
    results, by_class = [], defaultdict(list)
    for number in arguments.only or range(arguments.copies):
        dst, src = random_conversion(arguments.seed, number, arguments.most_bytes)
        ratio = time_conversion(library, dst, src)
        axes = sorted(zip(dst.strides, src.strides, dst.shape), key=lambda axis: abs(axis[0]))
        shape = ", ".join(f"{n} ({to} <- {of})" for to, of, n in axes if n > 1)
        results.append((ratio, f"copy {number}, {src.dtype} to {dst.dtype}: {shape}"))
        size = next(name for name, limit in SIZE_CLASSES.items() if dst.nbytes < limit)
        kinds = " to ".join("integer" if a.dtype.kind in "biu" else "float" for a in (src, dst))
        for group in (f"{layout_class(dst, src)}, {size}", kinds, "all"):
            by_class[group].append(ratio)

    print("How many times faster than NumPy the library is")
    for ratio, text in sorted(results)[: arguments.worst]:
        print(f"{ratio:7.2f}  {text}")
    for group, ratios in sorted(by_class.items()):
        behind = sum(ratio < 1 for ratio in ratios)
        mean = harness.geometric_mean(ratios)
        print(f"{mean:7.2f}  geometric mean of {len(ratios)}, {behind} behind: {group}")


if __name__ == "__main__":
    main()
