"""Array layouts at run time, and fast copies between them, for NumPy, PyTorch and memoryview."""

from mdlayout._core import (
    Mapping,
    NeedsCopyError,
    Plan,
    __version__,
    ascontiguousarray,
    asfortranarray,
    copy,
    copyto,
    isa,
    pad,
    plan_copy,
    ravel_multi_index,
    reorder_in_place,
    roll,
    shares_memory,
    unravel_index,
)

__all__ = [
    "Mapping",
    "NeedsCopyError",
    "Plan",
    "__version__",
    "ascontiguousarray",
    "asfortranarray",
    "copy",
    "copyto",
    "isa",
    "pad",
    "plan_copy",
    "ravel_multi_index",
    "reorder_in_place",
    "roll",
    "shares_memory",
    "unravel_index",
]
