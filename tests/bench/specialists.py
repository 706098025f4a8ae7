"""Libraries that do a few kinds of copy very well: OpenCV, libyuv and Blosc.

Each `ways_of_*` yields calls that might be the copy, judging by the shapes alone. Those that give
the right result on a trial compete, and the quickest stands for its library.
"""

import ctypes
import sys
from ctypes import c_void_p
from functools import partial

import cv2
import harness
import numpy as np

cv2.setNumThreads(1)
yuv = ctypes.CDLL("libyuv.so.0")
blosc = ctypes.CDLL(f"{sys.prefix}/lib/libblosc2.so")

MOST_CHANNELS = 32


def as_image(array, channels_last):
    """A list of pixels as an image of one row."""
    if array.ndim != 2:
        return array
    return array[np.newaxis] if channels_last else array[:, np.newaxis]


def ways_of_opencv(dst, parent):
    if parent.ndim not in (2, 3) or parent.dtype.kind == "c":
        return
    if parent.shape[-1] == len(dst) <= MOST_CHANNELS:
        yield partial(cv2.split, as_image(parent, True), list(as_image(dst, False)))
    if dst.shape[-1] == len(parent) <= MOST_CHANNELS:
        yield partial(cv2.merge, list(as_image(parent, False)), as_image(dst, True))
    if parent.ndim == 3 and parent.shape[2] > 4:
        return
    if dst.shape[:2] == parent.shape[1::-1]:
        yield partial(cv2.transpose, parent, dst)
        for turn in cv2.ROTATE_90_CLOCKWISE, cv2.ROTATE_90_COUNTERCLOCKWISE:
            yield partial(cv2.rotate, parent, turn, dst)
    if dst.shape == parent.shape:
        yield partial(cv2.flip, parent, 1, dst)
    if dst.shape == (*parent.shape[:2], 3) and parent.dtype == np.uint8:
        for code in cv2.COLOR_RGB2BGR, cv2.COLOR_RGBA2RGB:
            yield partial(cv2.cvtColor, parent, code, dst)


def ways_of_libyuv(dst, parent):
    def call(name, images, size, *more):
        """Each image is a pointer and a pitch. Then come the width and the height."""
        pairs = [(c_void_p(image.ctypes.data), image.strides[0]) for image in images]
        return partial(getattr(yuv, name), *sum(pairs, ()), size[1], size[0], *more)

    if parent.dtype != np.uint8:
        return
    if parent.ndim == 2 and dst.shape == parent.shape[::-1]:
        yield call("TransposePlane", [parent, dst], parent.shape)
    if parent.ndim != 3:
        return
    size, channels = parent.shape[:2], parent.shape[2]
    if dst.shape == (3, *size) and channels == 3:
        yield call("SplitRGBPlane", [parent, *dst], size)
    if dst.shape == (4, *size) and channels == 4:
        # libyuv's ARGB lies in memory as blue, green, red, alpha.
        yield call("SplitARGBPlane", [parent, *dst[2::-1], dst[3]], size)
    if dst.shape == (*parent.shape[1:], 3) and len(parent) == 3:
        yield call("MergeRGBPlane", [*parent, dst], dst.shape)
    if dst.shape == (*size, 3):
        for name in {3: ["RAWToRGB24", "RGB24Mirror"], 4: ["ARGBToRGB24"]}.get(channels, []):
            yield call(name, [parent, dst], size)
    if dst.shape == (*size[::-1], 4) and channels == 4:
        for degrees in 90, 270:
            yield call("ARGBRotate", [parent, dst], size, degrees)


def ways_of_blosc(dst, parent):
    if parent.dtype != np.uint8 or parent.ndim != 2 or dst.shape != parent.shape[::-1]:
        return
    buffers = parent.nbytes, c_void_p(parent.ctypes.data), c_void_p(dst.ctypes.data)
    for function, planes in (blosc.blosc2_shuffle, len(dst)), (blosc.blosc2_unshuffle, len(parent)):
        if planes <= MOST_CHANNELS:
            yield partial(function, planes, *buffers)


def copy_by(ways, dst, parent, view):
    def is_right(way):
        dst[...] = 0
        way()
        return np.array_equal(dst, view(parent))

    right = dict(enumerate(filter(is_right, ways(dst, parent))))
    if not right:
        return None
    seconds = harness.best_seconds(right, rounds=2)
    best = right[min(seconds, key=seconds.get)]
    return lambda: (best(), dst)[1]


COPIERS = {
    "OpenCV": partial(copy_by, ways_of_opencv),
    "libyuv": partial(copy_by, ways_of_libyuv),
    "Blosc": partial(copy_by, ways_of_blosc),
}
