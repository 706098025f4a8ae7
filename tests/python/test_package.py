"""What tests/python/run has built and installed, and the code in the manual."""

import ctypes
import gc
import os
import re
import runpy
import subprocess
import sys
import tracemalloc
import zipfile
from contextlib import suppress
from pathlib import Path

import mdlayout
import numpy as np
import pytest

ROOT = Path(__file__).parents[2]
BLOCKS = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL)
EXAMPLES = "frames.py", "solvers.py", "volumes.py"


@pytest.fixture
def scratch():
    if "MDLAYOUT_SCRATCH" not in os.environ:
        pytest.skip("needs tests/python/run")
    return Path(os.environ["MDLAYOUT_SCRATCH"])


def test_the_wheel_holds_the_package_and_the_command_alone(scratch):
    (path,) = scratch.glob("*.whl")
    assert path.name.startswith(f"mdlayout-{mdlayout.__version__}-")
    with zipfile.ZipFile(path) as wheel:
        names = {name for name in wheel.namelist() if ".dist-info/" not in name}
    files = "__init__.py", "_core.pyi", "py.typed", Path(mdlayout._core.__file__).name
    command = f"mdlayout-{mdlayout.__version__}.data/scripts/mdlayout"
    assert names == {command, *(f"mdlayout/{name}" for name in files)}


def test_the_library_is_inside_and_private():
    assert not hasattr(ctypes.CDLL(mdlayout._core.__file__), "mdl_copy")


def test_pip_installs_the_command(scratch):
    command = [scratch / "site/bin/mdlayout", "left", "3x4", "--index", "1,2"]
    assert subprocess.check_output(command, env={}) == b"7\n"


def test_the_stubs_match_the_extension(tmp_path):
    pytest.importorskip("mypy.stubtest")
    subprocess.run([sys.executable, "-m", "mypy.stubtest", "mdlayout"], cwd=tmp_path, check=True)


def test_calls_keep_no_references_or_memory():
    a, m, text = np.zeros((3, 3), int), mdlayout.Mapping.right((3, 3)), bytearray(3)
    calls = [
        lambda x: mdlayout.copyto(a, x),
        lambda x: mdlayout.copyto(x, a),
        lambda x: mdlayout.copy(a, m, x, m),
        lambda x: mdlayout.ascontiguousarray(x, int),
        lambda x: mdlayout.copyto(a, a, "unsafe", x, scale=[1, 2, 3], bias=x),
        lambda x: mdlayout.copy(a, m, x, m, fill=x, where=[True] * 3),
        lambda x: mdlayout.plan_copy(a, m, x, m, fill=1).run(a, x),
        lambda x: mdlayout.pad(x, {0: 0}, constant_values=1, out=a),
        lambda x: mdlayout.pad(x, 1, "maximum", stat_length=1),
        lambda x: mdlayout.roll(x, 1, out=a.T),
        lambda x: mdlayout.reorder_in_place(x),
        lambda x: mdlayout.Mapping.blocked(3, [[(3, 1)], x][: 1 + (x is a)]).levels,
        lambda x: mdlayout.ravel_multi_index((a, x), (1, 1)),
        lambda x: mdlayout.unravel_index(x, (1, 1)),
        lambda x: mdlayout.shares_memory(a, x),
        lambda x: mdlayout.Mapping.from_array(x).T[None].reshape(1, -1),
    ]
    operands = [a, a.T, a + 5, a + 0.5, a[1:], text, [True], 0, None]

    def state(repeats):
        for _ in range(repeats):
            for call in calls:
                for operand in operands:
                    with suppress(TypeError, ValueError, IndexError):
                        call(operand)
        # Python's cache of attributes keeps the names that were looked up.
        (getattr(sys, "_clear_internal_caches", None) or sys._clear_type_cache)()
        gc.collect()
        counts = [sys.getrefcount(x) for x in (m, a.dtype, *operands[:-2])]
        return counts, tracemalloc.get_traced_memory()[0]

    tracemalloc.start()
    # Measuring takes memory too, but only a leak takes more for more calls.
    states = [state(repeats) for repeats in (20, 1, 101)]
    tracemalloc.stop()
    counts, sizes = zip(*states)
    assert counts[0] == counts[-1]
    assert (sizes[2] - sizes[1]) - (sizes[1] - sizes[0]) < 100 * 16


@pytest.mark.parametrize("number", range(len(BLOCKS)))
def test_the_manual(number):
    """A block is a whole program, or else an excerpt of an example."""
    block = BLOCKS[number]
    if "import " not in block:
        assert any(block in (ROOT / "examples" / name).read_text() for name in EXAMPLES)
        return
    if "import torch" in block:
        pytest.importorskip("torch")
    exec(block, {})  # noqa: S102


@pytest.mark.parametrize("name", EXAMPLES)
def test_the_examples(name):
    if "scipy" in (ROOT / "examples" / name).read_text():
        pytest.importorskip("scipy")
    runpy.run_path(str(ROOT / "examples" / name), run_name="__main__")
