"""What the copy benchmarks share: the library through ctypes, test data, and timing."""

import ctypes
import math
import os
import random
import time
from ctypes import byref, c_int64, c_size_t, c_void_p

import numpy as np


def int64_array(values):
    return (c_int64 * len(values))(*values)


def item_strides(array):
    return [stride // array.itemsize for stride in array.strides]


class Library:
    def __init__(self, path):
        self.c = ctypes.CDLL(path)
        self.c.mdl_isa.restype = self.c.mdl_status_message.restype = ctypes.c_char_p
        self.isa = self.c.mdl_isa().decode()

    def check(self, status):
        if status:
            raise RuntimeError(self.c.mdl_status_message(status).decode())

    def row_major(self, shape):
        mapping = c_void_p()
        self.check(
            self.c.mdl_layout_right(c_size_t(len(shape)), int64_array(shape), byref(mapping))
        )
        return mapping

    def operand(self, array):
        """The pointer, size and mapping of an array. The mapping is never freed."""
        strides = int64_array(item_strides(array))
        shape, mapping = int64_array(array.shape), c_void_p()
        make = self.c.mdl_layout_stride_relaxed
        self.check(make(c_size_t(array.ndim), shape, strides, byref(mapping)))
        begin, end = np.lib.array_utils.byte_bounds(array)
        return c_void_p(begin), c_size_t(end - begin), mapping

    def plan(self, dst, src):
        maps, plan = (self.operand(dst)[2], self.operand(src)[2]), c_void_p()
        self.check(self.c.mdl_plan_copy(*maps, c_size_t(dst.itemsize), byref(plan)))
        return plan

    def describe(self, dst, src):
        text, plan = ctypes.create_string_buffer(999), self.plan(dst, src)
        self.c.mdl_plan_describe(plan, text, c_size_t(len(text)))
        self.c.mdl_plan_free(plan)
        return text.value.decode()

    def copier(self, dst, src, threads=1):
        """A function that copies. With one thread, it plans anew on each call."""
        to, source = self.operand(dst), self.operand(src)
        if threads == 1:
            function, arguments = self.c.mdl_copy, (*to, *source, c_size_t(dst.itemsize))
        else:
            function = self.c.mdl_plan_run_threads
            arguments = (self.plan(dst, src), *to[:2], *source[:2], c_size_t(threads))
        return lambda: function(*arguments)


def noise(shape, dtype):
    """An array of bytes 1 to 63, which as floats of any size are ordinary numbers."""
    array = np.empty(shape, dtype)
    pattern = np.random.default_rng(0).integers(1, 64, 65537, np.uint8)
    raw = array.reshape(-1).view(np.uint8)
    for start in range(0, raw.size, pattern.size):
        raw[start : start + pattern.size] = pattern[: raw.size - start]
    return array


def memcpy(size):
    """A function that copies this many bytes with the C library's memcpy."""
    buffers = np.ones(size, np.uint8), np.ones(size, np.uint8)
    dst, src = (buffer.ctypes.data for buffer in buffers)
    return lambda keep_alive=buffers: ctypes.memmove(dst, src, size)


def pin_to_one_core():
    os.sched_setaffinity(0, [max(os.sched_getaffinity(0))])


def seconds_for(function, calls):
    start = time.perf_counter()
    for _ in range(calls):
        function()
    return (time.perf_counter() - start) / calls


def best_seconds(functions, rounds=5, turn_seconds=0.003):
    """Each function's best time for a call. They take turns, so noise hits them alike."""
    best = {name: seconds_for(function, 1) for name, function in functions.items()}
    turns = list(functions.items())
    for _ in range(rounds):
        # Whoever follows a user of the same buffers finds them in the cache.
        random.shuffle(turns)
        for name, function in turns:
            calls = math.ceil(turn_seconds / best[name])
            if calls > 1:
                function()
            best[name] = min(best[name], seconds_for(function, calls))
    return best


def geometric_mean(values):
    return float(np.exp(np.mean(np.log(list(values)))))
