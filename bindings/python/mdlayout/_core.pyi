from collections.abc import Callable, Sequence
from types import EllipsisType
from typing import Any, Literal, SupportsIndex, TypeAlias, final, overload

from numpy.typing import ArrayLike, DTypeLike, NDArray

# Anything with the buffer protocol or DLPack. Before Python 3.12 no type says so.
_Array: TypeAlias = object
_Integers: TypeAlias = SupportsIndex | Sequence[SupportsIndex]
_Order: TypeAlias = Literal["C", "F"]
_OneMode: TypeAlias = Literal["raise", "wrap", "clip"]
_Mode: TypeAlias = _OneMode | Sequence[_OneMode]
_Selector: TypeAlias = slice | EllipsisType | None
_Triangle: TypeAlias = Literal["upper", "lower"]
_Casting: TypeAlias = Literal["no", "equiv", "safe", "same_kind", "unsafe"]
_Border: TypeAlias = Literal["constant", "edge", "wrap", "reflect", "symmetric", "empty"]
_PadMode: TypeAlias = (
    _Border | Literal["linear_ramp", "maximum", "mean", "median", "minimum"] | Callable[..., object]
)
_Widths: TypeAlias = ArrayLike | dict[int, int | tuple[int, int]]
_Kind: TypeAlias = Literal[
    "left",
    "right",
    "stride",
    "left_padded",
    "right_padded",
    "blas_packed",
    "stride_relaxed",
    "blocked",
    "band",
    "rfp",
]

__version__: str
isa: str

class NeedsCopyError(ValueError): ...

@final
class Mapping:
    @staticmethod
    def left(shape: _Integers) -> Mapping: ...
    @staticmethod
    def right(shape: _Integers) -> Mapping: ...
    @staticmethod
    def left_padded(shape: _Integers, padding: SupportsIndex) -> Mapping: ...
    @staticmethod
    def right_padded(shape: _Integers, padding: SupportsIndex) -> Mapping: ...
    @staticmethod
    def stride(shape: _Integers, strides: _Integers) -> Mapping: ...
    @staticmethod
    def stride_relaxed(shape: _Integers, strides: _Integers) -> Mapping: ...
    @staticmethod
    def blas_packed(
        n: SupportsIndex, triangle: _Triangle = "upper", order: _Order = "C"
    ) -> Mapping: ...
    @staticmethod
    def rfp(n: SupportsIndex, triangle: _Triangle, transposed: bool = False) -> Mapping: ...
    @staticmethod
    def band(
        shape: _Integers,
        lower: SupportsIndex,
        upper: SupportsIndex,
        order: Literal["F", "C", "diagonals", "diagonals_t"] = "F",
        leading_dimension: SupportsIndex | None = None,
    ) -> Mapping: ...
    @staticmethod
    def blocked(
        shape: _Integers, levels: Sequence[Sequence[Sequence[SupportsIndex]]]
    ) -> Mapping: ...
    @staticmethod
    def tiled(
        shape: _Integers, tile: _Integers, tile_order: _Order = "C", element_order: _Order = "C"
    ) -> Mapping: ...
    @staticmethod
    def tagged(shape: _Integers, tag: str) -> Mapping: ...
    @staticmethod
    def from_array(a: _Array) -> Mapping: ...
    @property
    def kind(self) -> _Kind: ...
    @property
    def shape(self) -> tuple[int, ...]: ...
    @property
    def ndim(self) -> int: ...
    @property
    def size(self) -> int: ...
    @property
    def strides(self) -> tuple[int, ...]: ...
    @property
    def levels(self) -> tuple[tuple[tuple[int, int], ...], ...]: ...
    @property
    def level_starts(self) -> tuple[int, ...]: ...
    @property
    def offset(self) -> int: ...
    @property
    def origin(self) -> int: ...
    @property
    def required_span_size(self) -> int: ...
    @property
    def is_unique(self) -> bool: ...
    @property
    def is_exhaustive(self) -> bool: ...
    @property
    def is_strided(self) -> bool: ...
    @property
    def is_always_unique(self) -> bool: ...
    @property
    def is_always_exhaustive(self) -> bool: ...
    @property
    def is_always_strided(self) -> bool: ...
    @property
    def T(self) -> Mapping: ...
    # Integers alone give an offset if there is one for each axis, and otherwise a view.
    @overload
    def __getitem__(self, key: SupportsIndex | tuple[SupportsIndex, ...], /) -> Any: ...
    @overload
    def __getitem__(self, key: _Selector | tuple[_Selector | SupportsIndex, ...], /) -> Mapping: ...
    def __eq__(self, other: object, /) -> bool: ...
    def __hash__(self) -> int: ...
    def _repr_svg_(self) -> str: ...
    def convert(self, kind: _Kind) -> Mapping: ...
    def index(self, offset: SupportsIndex) -> tuple[int, ...]: ...
    def offsets(self, multi_index: _Array, mode: _Mode = "raise") -> Any: ...
    def indices(self, offsets: _Array) -> tuple[Any, ...]: ...
    def overlaps(self, other: Mapping, max_work: int | None = None) -> bool: ...
    def is_contiguous(self, order: _Order = "C") -> bool: ...
    def blas_matrix(self, order: _Order = "C") -> tuple[bool, int]: ...
    def blas_vector(self) -> int: ...
    def transpose(self, *axes: _Integers) -> Mapping: ...
    def reshape(self, *shape: _Integers, order: _Order = "C") -> Mapping: ...
    def coalesce(self, order: _Order = "C") -> Mapping: ...
    def broadcast_to(self, shape: _Integers) -> Mapping: ...
    def flip(self, axis: SupportsIndex) -> Mapping: ...
    def expand_dims(self, axis: SupportsIndex) -> Mapping: ...
    def squeeze(self, axis: SupportsIndex) -> Mapping: ...
    def diagonal(
        self, offset: SupportsIndex = 0, axis1: SupportsIndex = 0, axis2: SupportsIndex = 1
    ) -> Mapping: ...
    def sliding_window(self, width: SupportsIndex, axis: SupportsIndex = -1) -> Mapping: ...
    def reinterpret(
        self, itemsize: int, new_itemsize: int, axis: SupportsIndex = -1
    ) -> Mapping: ...
    def whole_blocks(self) -> Mapping: ...

@final
class Plan:
    def run(self, dst: _Array, src: _Array, *, part: int = 0, parts: int = 1) -> None: ...

def copyto(
    dst: _Array,
    src: _Array,
    casting: _Casting = "same_kind",
    where: _Array = True,
    *,
    scale: _Array | None = None,
    bias: _Array | None = None,
    saturate: bool = False,
    threads: int = 1,
) -> None: ...
def copy(
    dst: _Array,
    dst_mapping: Mapping,
    src: _Array,
    src_mapping: Mapping,
    *,
    before: _Integers | None = None,
    mode: _Border = "constant",
    fill: object = 0,
    triangle: _Triangle | None = None,
    casting: _Casting = "same_kind",
    where: _Array = True,
    scale: _Array | None = None,
    bias: _Array | None = None,
    saturate: bool = False,
    threads: int = 1,
) -> None: ...
def plan_copy(
    dst: _Array | DTypeLike,
    dst_mapping: Mapping,
    src: _Array | DTypeLike,
    src_mapping: Mapping,
    *,
    before: _Integers | None = None,
    mode: _Border = "constant",
    fill: object = 0,
    triangle: _Triangle | None = None,
    casting: _Casting = "same_kind",
    scale: _Array | None = None,
    bias: _Array | None = None,
    saturate: bool = False,
    threads: int = 1,
) -> Plan: ...
def ascontiguousarray(
    a: _Array, dtype: DTypeLike | None = None, *, like: object = None, threads: int = 1
) -> NDArray[Any]: ...
def asfortranarray(
    a: _Array, dtype: DTypeLike | None = None, *, like: object = None, threads: int = 1
) -> NDArray[Any]: ...
def reorder_in_place(
    a: _Array, axes: _Integers | None = None, order: _Order = "C", *, threads: int = 1
) -> NDArray[Any]: ...

# These two return `out` if it is given, and otherwise a NumPy array.
def pad(
    array: _Array,
    pad_width: _Widths,
    mode: _PadMode = "constant",
    *,
    constant_values: object = 0,
    out: _Array | None = None,
    threads: int = 1,
    **kwargs: object,
) -> Any: ...
def roll(
    a: _Array,
    shift: _Integers,
    axis: _Integers | None = None,
    *,
    out: _Array | None = None,
    threads: int = 1,
) -> Any: ...
def shares_memory(a: _Array, b: _Array, /, max_work: int | None = None) -> bool: ...

# Arrays of int64 for arrays, and int64 scalars for scalars.
def ravel_multi_index(
    multi_index: _Array, dims: _Integers, mode: _Mode = "raise", order: _Order = "C"
) -> Any: ...
def unravel_index(indices: _Array, shape: _Integers, order: _Order = "C") -> tuple[Any, ...]: ...
