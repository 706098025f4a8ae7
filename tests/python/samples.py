"""Random arrays and views."""

import numpy as np


def random_array(rng, shape, dtype):
    dtype = np.dtype(dtype)
    count = int(np.prod(shape))
    return np.frombuffer(bytearray(rng.bytes(count * dtype.itemsize)), dtype).reshape(shape)


def random_shape(rng, lowest=0, highest=6):
    return tuple(int(e) for e in rng.integers(lowest, highest + 1, rng.integers(0, 5)))


def random_view(rng, shape, dtype):
    """A permuted, stepped and flipped view of this shape, and the array that owns its memory."""
    order = rng.permutation(len(shape))
    steps = [int(rng.choice([1, 1, -1, 2, -3])) for _ in shape]
    owner = random_array(rng, [shape[k] * abs(steps[k]) + 1 for k in order], dtype)
    view = owner.transpose(np.argsort(order))[(..., *(slice(None, None, s) for s in steps))]
    return view[(..., *(slice(e) for e in shape))], owner


def twin(view, owner):
    """The same view of a copy of its owner, and that copy."""
    clone = np.frombuffer(bytearray(owner.tobytes()), np.uint8)
    start = view.ctypes.data - owner.ctypes.data if view.size else 0
    return np.ndarray(view.shape, view.dtype, clone, start, view.strides), clone


def random_slice(rng, extent):
    def bound():
        return None if rng.random() < 0.5 else int(rng.integers(-extent - 2, extent + 3))

    return slice(bound(), bound(), [None, 1, -1, 2, -2, 3][rng.integers(6)])


MODES = "constant", "edge", "wrap", "reflect", "symmetric"


def border_indices(places, n, mode):
    """Which of `n` items shows at each of `places`, which count from the first item."""
    if mode == "wrap":
        return places % n
    if mode in ("reflect", "symmetric") and n > 1:
        period = 2 * n - 2 * (mode == "reflect")
        return np.minimum(places % period, (-places - (mode == "symmetric")) % period)
    return np.clip(places, 0, n - 1)


def all_offsets(m):
    return np.array([m[index] for index in np.ndindex(m.shape)], int).reshape(m.shape)
