import subprocess
import sys
import sysconfig
import threading
from concurrent.futures import ThreadPoolExecutor

import mdlayout
import numpy as np
import pytest
from mdlayout import Mapping


def test_the_gil_is_on_only_where_python_has_one():
    enabled = getattr(sys, "_is_gil_enabled", lambda: True)()
    assert enabled == (not sysconfig.get_config_var("Py_GIL_DISABLED"))


@pytest.mark.parametrize(
    "call",
    [
        lambda a: mdlayout.copyto(a, a.T),
        lambda a: mdlayout.ascontiguousarray(a.T),
        lambda a: mdlayout.pad(a, 1),
        lambda a: mdlayout.copy(a, Mapping.right(a.shape), a, Mapping.left(a.shape)),
        lambda a: mdlayout.ravel_multi_index((a, a), (1, 1)),
        lambda a: mdlayout.unravel_index(a, (1, 1)),
    ],
)
def test_long_calls_release_the_gil(call):
    """With switching all but off, the helper thread runs only if a call lets it."""
    a, go, ran = np.full((1000, 1000), 0), threading.Event(), []
    helper = threading.Thread(target=lambda: ran.append(go.wait()))
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        helper.start()
        go.set()
        assert any(call(a) is not go and ran for _ in range(1000))
    finally:
        sys.setswitchinterval(interval)
        helper.join()


def test_one_plan_and_mapping_serve_many_threads(rng):
    src, m = rng.random((300, 200)), Mapping.tiled((300, 200), (16, 7))
    dst = np.zeros(m.required_span_size, "f4")
    plan = mdlayout.plan_copy(dst, m, src, Mapping.from_array(src))

    def work(part):
        for row in range(part, 300, 8):
            plan.run(dst, src, part=row, parts=300)
            assert m[row:][0, 9] == m[row, 9]

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(work, range(8)))
    assert np.array_equal(dst[m.offsets(np.indices(m.shape))], src.astype("f4"))


def test_the_librarys_threads_change_no_result(rng):
    a = rng.random((1100, 1300))
    assert np.array_equal(mdlayout.ascontiguousarray(a.T, "f4", threads=3), a.T.astype("f4"))
    assert np.array_equal(mdlayout.pad(a, 2, "edge", threads=3), np.pad(a, 2, "edge"))
    assert np.array_equal(mdlayout.roll(a, 7, threads=3), np.roll(a, 7))
    assert np.array_equal(mdlayout.reorder_in_place(a.copy(), order="F", threads=3), a)
    mdlayout.copyto(out := np.zeros_like(a), a[::-1], scale=2, threads=3)
    assert np.array_equal(out, 2 * a[::-1])


ON_A_SMALL_STACK = """
import concurrent.futures, pickle, threading, mdlayout, numpy as np
from mdlayout import Mapping

def work():
    for a in np.ones((1500, 1700), "f4"), np.ones((2,) * 20, "u1"):
        m, tiles = Mapping.from_array(a), Mapping.tiled(a.shape, (2,) * a.ndim)
        mdlayout.ascontiguousarray(a.T), mdlayout.asfortranarray(a, ">f2")
        mdlayout.copy(np.empty_like(a), tiles, a, m.T.flip(0), mode="reflect", scale=2)
        mdlayout.pad(a, {0: 1}, "wrap"), mdlayout.roll(a, 1, 0, out=a), mdlayout.roll(a.T, 1)
        mdlayout.reorder_in_place(a, order="F"), mdlayout.shares_memory(a[::2], a.T[1::2])
        tiles.offsets(tiles.indices([5, 9])), pickle.loads(pickle.dumps(tiles))[1:]._repr_svg_()

threading.stack_size(96 * 1024)
concurrent.futures.ThreadPoolExecutor().submit(work).result()
"""


def test_a_small_stack_is_enough():
    subprocess.run([sys.executable, "-c", ON_A_SMALL_STACK], check=True)
