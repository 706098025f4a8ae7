"""Array layouts at run time, and fast copies between them, for NumPy, PyTorch and memoryview."""

from mdlayout._core import (
    Mapping,
    NeedsCopyError,
    __version__,
    ascontiguousarray,
    asfortranarray,
    copy,
    copyto,
    isa,
    ravel_multi_index,
    shares_memory,
    unravel_index,
)

__all__ = [
    "Mapping",
    "NeedsCopyError",
    "__version__",
    "ascontiguousarray",
    "asfortranarray",
    "copy",
    "copyto",
    "isa",
    "ravel_multi_index",
    "shares_memory",
    "unravel_index",
]
