"""What the conversion benchmarks share: mdl_copy_with() through ctypes, and test data."""

import ctypes
from ctypes import byref, c_int, c_size_t, c_void_p

import ml_dtypes
import numpy as np

# In the order of mdl_type, from 1 on.
TYPES = [
    np.dtype(name)
    for name in [
        *("?", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2"),
        ml_dtypes.bfloat16,
        "f4",
        "f8",
        "c8",
        "c16",
    ]
]
BYTE_ORDERS = {"=": 0, "|": 0, "<": 1, ">": 2}


class Options(ctypes.Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        *((name, c_int) for name in ("dst_type", "src_type", "dst_byte_order", "src_byte_order")),
        *((name, c_int) for name in ("rounding", "border", "region", "units")),
        *((name, c_void_p) for name in ("scale", "bias")),
        *((name, c_size_t) for name in ("scale_count", "scale_axis")),
        *((name, c_void_p) for name in ("before", "fill")),
        ("threads", c_size_t),
    )


def options_for(dst, src, scale=None, bias=None):
    """Casts as NumPy does, or else scales and rounds. `scale` and `bias` have the rank of `dst`."""
    options = Options(struct_size=ctypes.sizeof(Options), rounding=scale is None)
    for side, array in ("dst", dst), ("src", src):
        native = array.dtype if array.dtype.isnative else array.dtype.newbyteorder()
        setattr(options, f"{side}_type", 1 + TYPES.index(native))
        setattr(options, f"{side}_byte_order", BYTE_ORDERS[array.dtype.byteorder])
    if scale is not None:
        options.factors = [factor.astype("f8") for factor in (scale, bias)]
        options.scale, options.bias = (factor.ctypes.data for factor in options.factors)
        options.scale_count, options.scale_axis = scale.size, np.argmax(scale.shape)
    return options


def converter(library, dst, src, scale=None, bias=None):
    """A function that converts, planning anew on each call."""
    options = byref(options_for(dst, src, scale, bias))
    arguments = (*library.operand(dst), *library.operand(src), c_size_t(0), options)
    return lambda function=library.c.mdl_copy_with: function(*arguments)


def fill_with_numbers(array):
    """Whole numbers that every type holds, so that all libraries must agree on the result."""
    pattern = np.random.default_rng(0).integers(0, 100, 65537, np.uint8)
    array[...] = np.resize(pattern, array.shape)
    return array
