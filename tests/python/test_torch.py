import itertools
import subprocess
import sys

import mdlayout
import numpy as np
import pytest
from mdlayout import Mapping


@pytest.fixture(params=["Tensor", "subclass"])
def dress(request, torch):
    """Plain tensors take DLPack's C interface, and those of a subclass its Python one."""
    kind = torch.Tensor if request.param == "Tensor" else type("Mine", (torch.Tensor,), {})
    return lambda tensor: tensor.as_subclass(kind)


@pytest.mark.parametrize("name", ["bool", "uint8", "int64", "float16", "bfloat16", "complex64"])
def test_copies(torch, dress, name):
    src = torch.arange(60).reshape(3, 4, 5).to(getattr(torch, name)).permute(2, 0, 1)[1:, :, ::2]
    ours, theirs = (torch.zeros(2, 4, 4, 2, dtype=src.dtype) for _ in range(2))
    mdlayout.copyto(dress(ours[:, :, 1:]), dress(src))
    theirs[:, :, 1:].copy_(src)
    assert torch.equal(ours, theirs)


def test_conversions(torch):
    src = torch.randn(50, 40, generator=torch.Generator().manual_seed(1)) * 30
    dtypes = torch.bfloat16, torch.float16, torch.float32, torch.float64, torch.int16
    for to, of in itertools.product(dtypes, repeat=2):
        mdlayout.copyto(ours := torch.empty(40, 50, dtype=to), src.to(of).T, "unsafe")
        assert torch.equal(ours, src.to(of).T.to(to))


def test_mixing_with_numpy(torch):
    t = torch.arange(12).reshape(3, 4)
    assert np.array_equal(mdlayout.ascontiguousarray(t.T), t.T.numpy())
    assert np.shares_memory(mdlayout.asfortranarray(t.T), t.numpy())
    assert mdlayout.shares_memory(t[:, 1], t.numpy()[2])
    assert not mdlayout.shares_memory(t[:, ::2], t[:, 1::2])
    assert Mapping.from_array(t.T).strides == t.T.stride()
    rows, columns = mdlayout.unravel_index(t, (3, 4))
    assert np.array_equal(mdlayout.ravel_multi_index((torch.tensor(rows), columns), t.shape), t)
    assert np.array_equal(mdlayout.ravel_multi_index(torch.nonzero(t).T, t.shape), range(1, 12))
    assert mdlayout.ascontiguousarray(torch.zeros(0, 3).T).shape == (3, 0)
    mdlayout.copyto(t[1, 1], -1)
    assert t[1, 1] == -1


def test_a_result_outlives_the_tensors_data(torch):
    t = torch.arange(1000)
    alias = mdlayout.ascontiguousarray(t)
    t.data = torch.zeros(1, dtype=t.dtype)
    successors = [torch.full((1000,), -1) for _ in range(8)]
    assert np.array_equal(alias, range(1000))
    assert not any(mdlayout.shares_memory(alias, other) for other in successors)


ROW = Mapping.right(3)
WRITES = {
    "copyto": lambda x: mdlayout.copyto(x, 5.0),
    "copyto a view": lambda x: mdlayout.copyto(x[1:], 5.0),
    "copy": lambda x: mdlayout.copy(x, ROW, np.ones(3, "f4"), ROW),
    "plan": lambda x: mdlayout.plan_copy(x, ROW, "f8", ROW).run(x, np.ones(3)),
    "mask": lambda x: mdlayout.copyto(x, 5.0, where=x > 0),
    "pad": lambda x: mdlayout.pad(x[1:2], 1, out=x),
    "pad by NumPy": lambda x: mdlayout.pad(x[1:2], 1, "mean", out=x),
    "roll": lambda x: mdlayout.roll(x, 1, out=x),
    "reorder": mdlayout.reorder_in_place,
}


@pytest.mark.parametrize("write", WRITES.values(), ids=WRITES)
def test_autograd_sees_a_write(torch, dress, write):
    w, x = torch.ones(3, requires_grad=True), dress(torch.arange(3.0))
    y = (w * x).sum()
    write(x)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        y.backward()


def test_autograd_ignores_reads_and_refusals(torch):
    w, x = torch.ones(3, requires_grad=True), torch.arange(3.0)
    y = (w * x).sum()
    mdlayout.copyto(torch.zeros(3), x)
    with pytest.raises(ValueError, match="broadcast"):
        mdlayout.copyto(x, torch.zeros(2))
    y.backward()
    assert w.grad.tolist() == [0, 1, 2]


def test_parameters_are_copied_only_without_gradients(torch):
    w, x = torch.nn.Parameter(torch.ones(3)), torch.zeros(3)
    for operands in (w, x), (x, w):
        with pytest.raises(BufferError, match="requires a gradient"):
            mdlayout.copyto(*operands)
    y = (w * w).sum()
    with torch.no_grad():
        mdlayout.copyto(w, x)
    assert w.tolist() == [0, 0, 0]
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        y.backward()
    with torch.inference_mode():
        mdlayout.copyto(fresh := torch.ones(3), w)
    assert not fresh.any()


def test_refusals(torch, dress):
    numbers = torch.ones(3, dtype=torch.complex64)
    with pytest.raises(TypeError, match="bfloat16"):
        mdlayout.copyto(torch.zeros(3, dtype=torch.int16), torch.ones(3, dtype=torch.bfloat16))
    with pytest.raises(ValueError, match="overlap each other"):
        mdlayout.copyto(torch.zeros(1).expand(3), torch.ones(3))
    for tensor, cause in [
        (dress(numbers).conj(), "conj"),
        (dress(numbers).conj().imag, "resolve_neg"),
        (torch.ones(3).to_sparse(), "layout"),
        (torch.ones(3, device="meta"), "meta"),
    ]:
        with pytest.raises((BufferError, RuntimeError, ValueError), match=cause):
            mdlayout.copyto(np.zeros(3, "c8"), tensor)


def test_the_mapping_of_a_view(torch):
    whole, out = torch.arange(20).reshape(4, 5), torch.zeros(3, 3, dtype=torch.int64)
    layout = Mapping.from_array(whole[1:, 2:])
    mdlayout.copy(out, Mapping.right((3, 3)), whole[1:, 2:], layout)
    assert torch.equal(out, whole[1:, 2:])
    with pytest.raises(ValueError, match="part of this array"):
        mdlayout.copy(out, Mapping.right((3, 3)), whole, layout)


@pytest.mark.parametrize("name", ["bfloat16", "float8_e4m3fn", "float8_e5m2", "float8_e8m0fnu"])
def test_types_are_those_of_ml_dtypes(torch, ml_dtypes, name):
    tensor = torch.tensor([[1, 2], [4, 0.5]]).to(getattr(torch, name))
    array = mdlayout.ascontiguousarray(tensor.T)
    assert array.dtype == getattr(ml_dtypes, name)
    mdlayout.copyto(tensor, array)
    assert tensor.float().tolist() == [[1, 4], [2, 0.5]]


WITHOUT_ML_DTYPES = """
import mdlayout, numpy as np, pytest, torch

halves = torch.arange(4.0).bfloat16().reshape(2, 2)
small = torch.ones(2, dtype=torch.float8_e5m2)
mdlayout.copyto(halves, halves.T)
assert halves.tolist() == [[0, 2], [1, 3]]
assert mdlayout.ascontiguousarray(halves.T, "f4").tolist() == [[0, 1], [2, 3]]
mdlayout.copyto(halves, 1.5, where=[True, False], scale=halves[0, 1:])
mdlayout.pad(halves[:1], [(0, 1), (0, 0)], constant_values=7, out=halves)
assert halves.tolist() == [[3, 2], [7, 7]]
for call in [
    lambda: mdlayout.copyto(halves, np.ones(2, "f4"), "safe"),
    lambda: mdlayout.pad(halves, 1),
    lambda: mdlayout.pad(halves, 0, "mean", out=halves),
    lambda: mdlayout.roll(halves, 1),
    lambda: mdlayout.reorder_in_place(halves),
    lambda: mdlayout.ascontiguousarray(halves),
    lambda: mdlayout.copyto(halves, small),
    lambda: mdlayout.copyto(np.zeros((2, 2), "i2"), halves),
    lambda: mdlayout.copyto(np.zeros((2, 2), "O"), halves),
    lambda: mdlayout.copyto(halves, "text"),
    lambda: mdlayout.unravel_index(halves, 4),
]:
    with pytest.raises(TypeError, match="bfloat16") as caught:
        call()
    assert "stand-in" not in str(caught.value) and "V2" not in str(caught.value)
"""


AS_AN_OLD_PYTORCH = """
import mdlayout, pytest, torch

del torch.autograd.graph.increment_version
torch.Tensor.__dlpack_c_exchange_api__ = None
torch.Tensor.__dlpack__ = lambda self: torch.utils.dlpack.to_dlpack(self)
w, x = torch.ones(3, requires_grad=True), torch.arange(3.0)
y = (w * x).sum()
mdlayout.copyto(x, 5.0)
assert x.tolist() == [5, 5, 5]
with pytest.raises(RuntimeError, match="modified by an inplace operation"):
    y.backward()
"""


def test_neither_ml_dtypes_nor_a_recent_pytorch_is_needed(torch):
    """One process serves both scripts, since PyTorch is slow to import."""
    script = 'import sys; sys.modules["ml_dtypes"] = None' + AS_AN_OLD_PYTORCH + WITHOUT_ML_DTYPES
    subprocess.run([sys.executable, "-c", script], check=True)
