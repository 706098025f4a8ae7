"""Row-major to column-major through ctypes: the pattern for any foreign function interface."""

import ctypes
from ctypes import POINTER, byref, c_char_p, c_int32, c_int64, c_size_t, c_void_p, sizeof

library = ctypes.CDLL("libmdlayout.so.1")
library.mdl_status_message.argtypes = [c_int32]
library.mdl_status_message.restype = c_char_p
library.mdl_free.argtypes = [c_void_p]
library.mdl_free.restype = None


def call(name, argument_types, *arguments):
    """Calls a function that returns a status, and raises its message if it fails."""
    status = ctypes.CFUNCTYPE(c_int32, *argument_types)((name, library))(*arguments)
    if status != 0:
        raise ValueError(library.mdl_status_message(status).decode())


def layout(name, *extents):
    handle = c_void_p()
    types = [c_size_t, POINTER(c_int64), POINTER(c_void_p)]
    call(name, types, len(extents), (c_int64 * len(extents))(*extents), byref(handle))
    return handle


by_rows = layout("mdl_layout_right", 2, 3)
by_columns = layout("mdl_layout_left", 2, 3)
rows = (c_int32 * 6)(1, 2, 3, 4, 5, 6)
columns = (c_int32 * 6)()

types = [c_void_p, c_size_t, c_void_p] * 2 + [c_size_t]
dst = (columns, sizeof(columns), by_columns)
src = (rows, sizeof(rows), by_rows)
call("mdl_copy", types, *dst, *src, sizeof(c_int32))
library.mdl_free(by_rows)
library.mdl_free(by_columns)

print(list(columns))
assert list(columns) == [1, 4, 2, 5, 3, 6]
