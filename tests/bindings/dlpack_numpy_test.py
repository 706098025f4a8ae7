"""usage: dlpack_numpy_test.py RELAY_LIBRARY 0|1

NumPy produces DLPack tensors of the given major version, and consumes their transposes.
"""

import ctypes
import sys
import weakref

import numpy as np

VERSIONED = sys.argv[2] == "1"
NAME = b"dltensor_versioned" if VERSIONED else b"dltensor"
USED_NAME = b"used_" + NAME


def function(library, name, result, *parameters):
    return ctypes.PYFUNCTYPE(result, *parameters)((name, library))


address, capsule, text = ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p
open_capsule = function(ctypes.pythonapi, "PyCapsule_GetPointer", address, capsule, text)
rename_capsule = function(ctypes.pythonapi, "PyCapsule_SetName", ctypes.c_int, capsule, text)
new_capsule = function(ctypes.pythonapi, "PyCapsule_New", capsule, address, text, address)
relay_transposed = function(ctypes.PyDLL(sys.argv[1]), "relay_transposed", address, address)


class Transposed:
    def __init__(self, array):
        self.array = array

    def __dlpack__(self, **_):
        source = self.array.__dlpack__(max_version=(1, 0) if VERSIONED else None)
        result = relay_transposed(open_capsule(source, NAME))
        assert result
        rename_capsule(source, USED_NAME)
        return new_capsule(result, NAME, None)


for dtype in (np.uint8, np.int16, np.float32, np.complex128):
    for key in (np.s_[:], np.s_[::-1, 1:, ::2], np.s_[2, ::-2], np.s_[:0], np.s_[1, 2, 3, ...]):
        view = np.arange(60).astype(dtype).reshape(3, 4, 5)[key]
        result = np.from_dlpack(Transposed(view))
        np.testing.assert_array_equal(result, view.T, strict=True)
        assert view.size == 0 or result.ctypes.data == view.ctypes.data

        watch = weakref.ref(view)
        del view
        assert watch() is not None, "the tensor must keep its data alive"
        del result
        assert watch() is None, "the deleter must release the data"

if VERSIONED:
    assert np.from_dlpack(Transposed(np.zeros(3))).flags.writeable
    assert not np.from_dlpack(Transposed(np.broadcast_to(1.0, (2, 3)))).flags.writeable
