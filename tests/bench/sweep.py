"""Times random copies beside NumPy and memcpy, to find what the named cases miss."""

import argparse
import math
from collections import defaultdict

import harness
import numpy as np

ELEMENT_SIZES = [1, 1, 2, 2, 4, 4, 4, 8, 8, 8, 16, 3, 5, 6, 7, 9, 11, 12, 13]
DTYPES = {1: "u1", 2: "u2", 4: "u4", 8: "u8", 16: "c16"}
MOST_BUFFER_BYTES = 1 << 30


def random_shape(rng, elements):
    rank = int(rng.integers(1, 9))
    shape = [max(1, round(elements**share)) for share in rng.dirichlet(np.ones(rank))]
    longest = int(np.argmax(shape))
    shape[longest] = max(1, elements * shape[longest] // math.prod(shape))
    return shape


def random_view(rng, shape, dtype, is_source):
    """A view of this shape: perhaps permuted, and stepped, padded, flipped or broadcast."""
    rank = len(shape)
    order = rng.permutation(rank) if rng.random() < 0.6 else np.arange(rank)
    chance = rng.choice([0, 0.6, 1.2]) / (rank + 1)
    parent, slices = [], []
    for axis in order:
        extent = 1 if is_source and rng.random() < chance / 2 else shape[axis]
        step = int(rng.integers(2, 5)) if rng.random() < chance else 1
        before, after = rng.integers(0, 6, 2) if rng.random() < chance else (0, 0)
        reach = (extent - 1) * step + 1
        parent.append(int(before + reach + step - 1 + after))
        slices.append(slice(before, before + reach, step))
    if math.prod(parent) * dtype.itemsize > MOST_BUFFER_BYTES:
        return random_view(rng, shape, dtype, is_source)
    view = harness.noise(parent, dtype)[tuple(slices)].transpose(np.argsort(order))
    view = np.flip(view, tuple(np.flatnonzero(rng.random(rank) < chance)))
    return np.broadcast_to(view, shape) if is_source else view


def random_broadcast(rng, shape, dtype):
    """A source that lacks some of the axes, into a destination with gaps along one."""
    axis, step = rng.integers(len(shape)), int(rng.integers(1, 5))
    parent = list(shape)
    parent[axis] = shape[axis] * step + int(rng.integers(1, 4))
    with_gaps = random_view(rng, parent, dtype, False).swapaxes(0, axis)
    dst = with_gaps[::step][: shape[axis]].swapaxes(0, axis)
    kept = rng.random(len(shape)) < 0.5
    src = random_view(rng, list(np.where(kept, shape, 1)), dtype, True)
    return dst, np.broadcast_to(src, shape)


def random_overlap(rng, array):
    """Two views of one array: one is the other shifted, or mirrored, along an axis."""
    array = array.swapaxes(0, rng.integers(array.ndim))
    pairs = [(array[1:], array[:-1]), (array[:-1], array[1:]), (array, array[::-1])]
    return pairs[rng.integers(len(pairs))]


def random_copy(seed, number, most_bytes):
    rng = np.random.default_rng([seed, number])
    size = int(rng.choice(ELEMENT_SIZES))
    dtype = np.dtype(DTYPES.get(size, f"V{size}"))
    shape = random_shape(rng, int(2 ** rng.uniform(10, math.log2(most_bytes))) // size)
    kind = rng.choice(["any", "broadcast", "overlapping"], p=[0.8, 0.1, 0.1])
    if kind == "broadcast":
        return random_broadcast(rng, shape, dtype)
    dst = random_view(rng, shape, dtype, False)
    if kind == "overlapping" and min(shape) > 1:
        return random_overlap(rng, dst)
    return dst, random_view(rng, shape, dtype, True)


def time_copy(library, dst, src):
    """How many times faster than NumPy and than memcpy the library is."""
    ours = library.copier(dst, src)
    if not np.may_share_memory(dst, src):
        dst[...] = np.zeros((), dst.dtype)
    expected = src.copy()
    library.check(ours())
    if not np.array_equal(dst, expected):
        raise AssertionError(f"wrong result: {library.describe(dst, src)}")
    rivals = {"NumPy": lambda: np.copyto(dst, src), "memcpy": harness.memcpy(dst.nbytes)}
    # A call through ctypes costs more than a small copy, so each side's empty call is taken off.
    nothing = np.empty(0, dst.dtype)
    empty = {
        "ours": library.copier(nothing, nothing),
        "NumPy": lambda: np.copyto(nothing, nothing),
        "memcpy": harness.memcpy(0),
    }
    small = dst.nbytes < 1 << 18
    functions = {"ours": ours, **rivals}
    functions |= {(name, 0): function for name, function in empty.items() if small}
    seconds = harness.best_seconds(
        functions, 9 if small else 7 if dst.nbytes < 1 << 25 else 3, 0.0005
    )
    if not small:
        return [seconds[name] / seconds["ours"] for name in rivals]
    net = {name: max(seconds[name] - seconds[name, 0], dst.nbytes / 1e11) for name in empty}
    # NumPy's own entry stays on both sides, as it would in a binding.
    return [seconds["NumPy"] / (net["ours"] + seconds["NumPy", 0]), net["memcpy"] / net["ours"]]


def start(description, copies, most_bytes):
    """Reads a sweep's command line, and returns that and the library."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("library", help="the path of libmdlayout.so")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--copies", type=int, default=copies)
    parser.add_argument("--most-bytes", type=int, default=most_bytes)
    parser.add_argument("--worst", type=int, default=10, help="how many copies to list")
    parser.add_argument("--only", type=int, nargs="+", help="the numbers of the copies to time")
    arguments = parser.parse_args()
    harness.pin_to_one_core()
    return arguments, harness.Library(arguments.library)


def main():
    arguments, library = start(__doc__, copies=300, most_bytes=256 << 20)
    results, by_strategy = [], defaultdict(list)
    for number in arguments.only or range(arguments.copies):
        dst, src = random_copy(arguments.seed, number, arguments.most_bytes)
        ratios, plan = time_copy(library, dst, src), library.describe(dst, src)
        if np.may_share_memory(dst, src):
            plan = "overlapping on " + plan.partition(" on ")[2]
        results.append((*ratios, f"copy {number}, {dst.nbytes >> 10} KiB: {plan}"))
        for group in (plan.split(" on ")[0], "all"):
            by_strategy[group].append(ratios)

    print("  NumPy memcpy  (how many times faster the library is)")
    for numpy, memcpy, text in sorted(results)[: arguments.worst]:
        print(f"{numpy:7.2f}{memcpy:7.2f}  {text}")
    for group, ratios in sorted(by_strategy.items()):
        numpy, memcpy = map(harness.geometric_mean, zip(*ratios))
        print(f"{numpy:7.2f}{memcpy:7.2f}  geometric mean of {len(ratios)}: {group}")


if __name__ == "__main__":
    main()
