import ctypes
import sys

import mdlayout
import numpy as np
import pytest
from samples import random_shape, random_view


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
        mdlayout.copyto(Exporter(dst), Exporter(src))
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
        ({"bits": 16, "lanes": 2}, TypeError, "dtypes differ"),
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


@pytest.mark.parametrize("name", ["bool", "uint8", "int64", "float16", "bfloat16", "complex64"])
def test_torch_copies(torch, name):
    src = torch.arange(60).reshape(3, 4, 5).to(getattr(torch, name)).permute(2, 0, 1)[1:, :, ::2]
    ours, theirs = (torch.zeros(2, 4, 4, 2, dtype=src.dtype) for _ in range(2))
    mdlayout.copyto(ours[:, :, 1:], src)
    theirs[:, :, 1:].copy_(src)
    assert torch.equal(ours, theirs)


def test_torch_mixes_with_numpy(torch):
    t = torch.arange(12).reshape(3, 4)
    assert np.array_equal(mdlayout.ascontiguousarray(t.T), t.T.numpy())
    assert np.shares_memory(mdlayout.asfortranarray(t.T), t.numpy())
    assert mdlayout.shares_memory(t[:, 1], t.numpy()[2])
    assert not mdlayout.shares_memory(t[:, ::2], t[:, 1::2])
    assert mdlayout.Mapping.from_array(t.T).strides == t.T.stride()
    rows, columns = mdlayout.unravel_index(t, (3, 4))
    assert np.array_equal(mdlayout.ravel_multi_index((torch.tensor(rows), columns), t.shape), t)
    assert np.array_equal(mdlayout.ravel_multi_index(torch.nonzero(t).T, t.shape), range(1, 12))
    assert mdlayout.ascontiguousarray(torch.zeros(0, 3).T).shape == (3, 0)
    mdlayout.copyto(t[1, 1], -1)
    assert t[1, 1] == -1


def test_torch_refusals(torch):
    halves, numbers = torch.ones(3, dtype=torch.bfloat16), torch.ones(3, dtype=torch.complex64)
    with pytest.raises(TypeError, match="bfloat16"):
        mdlayout.copyto(torch.zeros(3, dtype=torch.float16), halves)
    with pytest.raises(TypeError, match="no dtype for bfloat16"):
        mdlayout.ascontiguousarray(halves)
    with pytest.raises(ValueError, match="overlap each other"):
        mdlayout.copyto(torch.zeros(1).expand(3), torch.ones(3))
    for lazy, cause in (numbers.conj(), "conj"), (numbers.conj().imag, "resolve_neg"):
        with pytest.raises((BufferError, RuntimeError), match=cause):
            mdlayout.ascontiguousarray(lazy)
