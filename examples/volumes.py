"""Reads, reorders, pads and shifts scientific arrays, with one call each. See docs/python.md."""

import mdlayout
import numpy as np
from mdlayout import Mapping


def read_window(stored, shape, chunk, key, scale, zero):
    window = Mapping.tiled(shape, chunk)[key]
    out, raw = np.empty(window.shape, np.float32), np.frombuffer(stored, ">i2")
    mdlayout.copy(out, Mapping.right(window.shape), raw, window, scale=scale, bias=zero)
    return out


def to_c_order(volume):
    return mdlayout.reorder_in_place(volume, order="C")


def refresh_halo(grid, width):
    interior = grid[(slice(width, -width),) * grid.ndim]
    mdlayout.pad(interior, width, "wrap", out=grid)


def fftshift(spectrum):
    mdlayout.roll(spectrum, [n // 2 for n in spectrum.shape], range(spectrum.ndim), out=spectrum)


def shuffle(values):
    return mdlayout.ascontiguousarray(values.view(np.uint8).reshape(-1, values.itemsize).T)


def main():
    rng = np.random.default_rng(0)
    cube = rng.integers(-1000, 1000, (20, 30, 25)).astype(">i2")
    whole = np.pad(cube, [(0, 4), (0, 2), (0, 7)])
    chunks = whole.reshape(3, 8, 2, 16, 2, 16).transpose(0, 2, 4, 1, 3, 5).tobytes()
    key = np.s_[3:19, 10:, 5:22]
    window = read_window(chunks, cube.shape, (8, 16, 16), key, 0.25, 100)
    assert np.array_equal(window, cube[key] * 0.25 + 100)

    volume = np.array(window, order="F")
    reordered = to_c_order(volume)
    assert reordered.flags.c_contiguous and np.shares_memory(reordered, volume)
    assert np.array_equal(reordered, window)

    grid = np.pad(window, 2)
    refresh_halo(grid, 2)
    assert np.array_equal(grid, np.pad(window, 2, "wrap"))

    spectrum = np.fft.fftn(window)
    expected = np.fft.fftshift(spectrum)
    fftshift(spectrum)
    assert np.array_equal(spectrum, expected)

    assert shuffle(window).tobytes() == b"".join(window.tobytes()[k::4] for k in range(4))
    print("a window of the shape", window.shape, "went through every step")


if __name__ == "__main__":
    main()
