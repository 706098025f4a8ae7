"""The other libraries, each set up to do one job again and again on one thread.

Plans, compilation and output buffers are made beforehand, so only the work itself is timed. Each
`copy_by_*` returns a function that copies and returns the result, or None if that peer cannot.
"""

import ctypes
import os
import sys
from ctypes import byref, c_char, c_size_t, c_void_p

os.environ |= {"OMP_NUM_THREADS": "1", "MKL_NUM_THREADS": "1", "JAX_ENABLE_X64": "1"}
os.environ["XLA_FLAGS"] = "--xla_cpu_multi_thread_eigen=false"

import harness
import jax
import numpy as np
import specialists
import torch

jax.config.update("jax_cpu_enable_async_dispatch", False)
onednn = ctypes.CDLL(f"{sys.prefix}/lib/libdnnl.so")
mkl = ctypes.CDLL(f"{sys.prefix}/lib/libmkl_rt.so")


def compiled_by_xla(function, *arrays):
    """Each call reuses the memory of the result before it, so no page faults are timed."""
    inputs = [jax.numpy.array(array) for array in arrays]
    step = jax.jit(lambda old, inputs: function(*inputs), donate_argnums=0, keep_unused=True)
    result = jax.jit(function)(*inputs)

    def run():
        nonlocal result
        result = jax.block_until_ready(step(result, inputs))
        return result

    return run


def copy_by_numpy(dst, parent, view):
    src = view(parent)
    return lambda: np.copyto(dst, src) or dst


def copy_by_xla(dst, parent, view):
    return compiled_by_xla(view, parent)


def copy_by_pytorch(dst, parent, view):
    if any(stride < 0 for stride in view(parent).strides):
        return None
    to, source = torch.from_numpy(dst), torch.from_numpy(view(parent))
    return lambda: to.copy_(source)


def made_by_onednn(kind, *arguments):
    handle = c_void_p()
    if getattr(onednn, f"dnnl_{kind}")(byref(handle), *arguments) != 0:
        raise NotImplementedError(kind)
    return handle


def copy_by_onednn(dst, parent, view):
    src = view(parent)
    u8, bf16, f32, cpu, in_order, source_role, destination_role = 6, 2, 3, 1, 1, 1, 17
    data_type = {1: u8, 2: bf16, 4: f32}.get(src.itemsize, 0)
    engine = made_by_onednn("engine_create", cpu, c_size_t(0))
    stream = made_by_onednn("stream_create", engine, in_order)

    def describe(array):
        shape, strides = map(harness.int64_array, (array.shape, harness.item_strides(array)))
        layout = made_by_onednn(
            "memory_desc_create_with_strides", array.ndim, shape, data_type, strides
        )
        return layout, made_by_onednn("memory_create", layout, engine, c_void_p(array.ctypes.data))

    try:
        (src_layout, src_memory), (dst_layout, dst_memory) = describe(src), describe(dst)
        recipe = made_by_onednn(
            "reorder_primitive_desc_create", src_layout, engine, dst_layout, engine, None
        )
    except NotImplementedError:
        return None
    reorder = made_by_onednn("primitive_create", recipe)
    # Two dnnl_exec_arg_t, as they lie on a little-endian machine.
    operands = (c_void_p * 4)(source_role, src_memory, destination_role, dst_memory)
    return lambda: onednn.dnnl_primitive_execute(reorder, stream, 2, operands) or dst


def copy_by_mkl(dst, parent, view):
    stored = view(parent).T
    if stored.ndim != 2 or stored.dtype.char not in "fd" or stored.strides[1] != stored.itemsize:
        return None
    omatcopy = mkl.MKL_Somatcopy if stored.dtype.char == "f" else mkl.MKL_Domatcopy
    arguments = [c_char(b"R"), c_char(b"T"), *map(c_size_t, stored.shape)]
    arguments += [np.ctypeslib.as_ctypes_type(stored.dtype)(1)]
    for matrix in stored, dst:
        arguments += [c_void_p(matrix.ctypes.data), c_size_t(harness.item_strides(matrix)[0])]
    return lambda: (omatcopy(*arguments), dst)[1]


COPIERS = {
    "NumPy": copy_by_numpy,
    "PyTorch": copy_by_pytorch,
    "XLA": copy_by_xla,
    "oneDNN": copy_by_onednn,
    "MKL": copy_by_mkl,
    **specialists.COPIERS,
}


def offset_finders(axes, shape):
    def horner(*axes):
        offsets = axes[0]
        for axis, extent in zip(axes[1:], shape[1:]):
            offsets = offsets * extent + axis
        return offsets

    return {
        "NumPy": lambda: np.ravel_multi_index(axes, shape),
        "NumPy sums": lambda: horner(*axes),
        "XLA": compiled_by_xla(horner, *axes),
    }


def index_finders(offsets, shape):
    tensor = torch.from_numpy(offsets)
    return {
        "NumPy": lambda: np.unravel_index(offsets, shape),
        "PyTorch": lambda: torch.unravel_index(tensor, shape),
        "XLA": compiled_by_xla(lambda flat: jax.numpy.unravel_index(flat, shape), offsets),
    }
