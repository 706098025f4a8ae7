import ctypes
import sys

import mdlayout
import numpy as np
import pytest
from samples import random_shape, random_view

EXPORTS_A_VERSION = np.lib.NumpyVersion(np.__version__) >= "2.1.0"


class Exporter:
    """Hides an array's buffer, which leaves DLPack."""

    def __init__(self, array):
        self.__dlpack__ = array.__dlpack__
        self.__dlpack_device__ = array.__dlpack_device__


DELETER = ctypes.CFUNCTYPE(None, ctypes.c_void_p)


class Versioned(ctypes.Structure):
    _fields_ = [
        *((name, ctypes.c_uint32) for name in ("major", "minor")),
        ("context", ctypes.c_void_p),
        ("deleter", DELETER),
        ("flags", ctypes.c_uint64),
        ("data", ctypes.c_void_p),
        *((name, ctypes.c_int32) for name in ("device_type", "device_id", "ndim")),
        *((name, ctypes.c_uint8) for name in ("code", "bits")),
        ("lanes", ctypes.c_uint16),
        *((name, ctypes.POINTER(ctypes.c_int64)) for name in ("shape", "strides")),
        ("byte_offset", ctypes.c_uint64),
    ]


class Handmade:
    """Three int32 over the data 0..7, with the fields that real producers will not vary."""

    NAME = b"dltensor_versioned"

    def __init__(self, **fields):
        self.memory, self.deletions = np.arange(8, dtype="i4"), []
        defaults = {"major": 1, "device_type": 1, "ndim": 1, "bits": 32, "lanes": 1}
        defaults["data"] = self.memory.ctypes.data
        defaults["deleter"] = DELETER(self.deletions.append)
        self.struct = Versioned(shape=(ctypes.c_int64 * 1)(3), **(defaults | fields))

    def __dlpack_device__(self):
        return 1, 0

    def __dlpack__(self, max_version):
        new = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_void_p, ctypes.c_char_p, ctypes.c_void_p)
        return new(("PyCapsule_New", ctypes.pythonapi))(ctypes.byref(self.struct), self.NAME, None)


@pytest.mark.parametrize("dtype", ["i1", "u2", "f2", "i4", "f4", "u8", "f8", "c8", "c16"])
def test_numpy_as_producer(rng, dtype):
    for _ in range(30):
        shape = random_shape(rng)
        dst, src = (random_view(rng, shape, dtype)[0] for _ in range(2))
        references = sys.getrefcount(dst), sys.getrefcount(src)
        mdlayout.copyto(Exporter(dst) if EXPORTS_A_VERSION else dst, Exporter(src))
        assert dst.tobytes() == src.tobytes()
        assert (sys.getrefcount(dst), sys.getrefcount(src)) == references
        assert mdlayout.ascontiguousarray(Exporter(src)).dtype == dtype


def test_byte_offset_and_lifetime():
    producer = Handmade(byte_offset=8)
    result = mdlayout.ascontiguousarray(producer)
    assert (result.tolist(), producer.deletions) == ([2, 3, 4], [])
    del result
    assert producer.deletions == [ctypes.addressof(producer.struct)]


@pytest.mark.parametrize(
    "fields, error, cause",
    [
        ({"device_type": 2}, BufferError, "device memory"),
        ({"major": 2}, BufferError, "version 2"),
        ({"flags": 1}, ValueError, "read-only"),
        ({"flags": 2}, BufferError, "copy"),
        ({"bits": 4}, TypeError, "whole number of bytes"),
        ({"bits": 16, "lanes": 2}, TypeError, "2 x 16 bits"),
        ({"ndim": 65}, BufferError, "out of range"),
        ({"strides": (ctypes.c_int64 * 1)(2**62)}, BufferError, "out of range"),
        ({"data": None}, BufferError, "no data"),
    ],
)
def test_refused_tensors_are_released_and_untouched(fields, error, cause):
    producer = Handmade(**fields)
    with pytest.raises(error, match=cause):
        mdlayout.copyto(producer, np.int32(9))
    assert (len(producer.deletions), producer.memory.tolist()) == (1, list(range(8)))


def test_device_memory_is_refused_before_any_export():
    producer = Handmade()
    producer.__dlpack_device__ = lambda: (2, 0)
    with pytest.raises(BufferError, match="device memory"):
        mdlayout.ascontiguousarray(producer)
    assert not producer.deletions


def test_managed_memory_and_pairs_of_four_bits():
    managed = Handmade(device_type=13)
    managed.__dlpack_device__ = lambda: (13, 0)
    assert mdlayout.ascontiguousarray(managed).tolist() == [0, 1, 2]
    dst, src = (Handmade(code=17, bits=4, lanes=2, byte_offset=at) for at in (0, 28))
    mdlayout.copyto(dst, src)
    assert dst.memory.tobytes() == src.memory.tobytes()[28:31] + src.memory.tobytes()[3:]
    with pytest.raises(TypeError, match="float4_e2m1fn_x2"):
        mdlayout.copyto(np.zeros(3, "u1"), src)


def test_a_tensor_without_a_version_is_read_only():
    array = np.arange(3)
    producer = Exporter(array)
    producer.__dlpack__ = lambda: array.__dlpack__()
    with pytest.raises(ValueError, match="read-only"):
        mdlayout.copyto(producer, 7)
    alias = mdlayout.ascontiguousarray(producer)
    assert np.shares_memory(alias, array) and not alias.flags.writeable
    assert array.tolist() == [0, 1, 2]


def test_arrow_is_read_and_never_written():
    pyarrow = pytest.importorskip("pyarrow")
    numbers, flags = pyarrow.array([1, 2, 3]), pyarrow.array([True, False, True])
    with pytest.raises(ValueError, match="read-only"):
        mdlayout.copyto(numbers, 7)
    assert numbers.to_pylist() == [1, 2, 3]
    assert not mdlayout.ascontiguousarray(numbers).flags.writeable
    mdlayout.copyto(out := np.zeros(3, bool), flags)
    assert out.tolist() == mdlayout.ascontiguousarray(flags).tolist() == [True, False, True]
    with pytest.raises(TypeError, match="not supported by DLPack"):
        mdlayout.copyto(flags, False)


def test_jax_is_read_and_never_written(ml_dtypes):
    jax = pytest.importorskip("jax")
    jax.config.update("jax_num_cpu_devices", 2)
    for dtype in np.float32, ml_dtypes.bfloat16, ml_dtypes.float8_e4m3fn:
        expected = np.arange(4).astype(dtype)
        array = jax.device_put(expected.copy())
        with pytest.raises(ValueError, match="read-only"):
            mdlayout.copyto(array, expected[::-1])
        alias = mdlayout.ascontiguousarray(array)
        assert alias.dtype == dtype and not alias.flags.writeable
        assert np.array_equal(alias, expected)
    mesh = jax.sharding.Mesh(jax.devices("cpu"), "x")
    halves = jax.sharding.NamedSharding(mesh, jax.sharding.PartitionSpec("x"))
    mdlayout.copyto(out := np.zeros(4, "i4"), jax.device_put(np.arange(4, dtype="i4"), halves))
    assert out.tolist() == [0, 1, 2, 3]
