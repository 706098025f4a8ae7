! The C API for Fortran 2018, under the same names; mdlayout.h holds the contracts.
!
! Handles and data pointers are type(c_ptr). Indices, axes and offsets start at 0. Fortran ignores
! letter case, so the kinds MDL_LAYOUT_* are MDL_KIND_* here. A pointer that C allows to be NULL for
! "not wanted" is an optional argument.
module mdlayout
  use, intrinsic :: iso_c_binding, only: c_bool, c_char, c_f_pointer, c_funptr, c_int, c_int64_t, &
      c_null_funptr, c_null_ptr, c_ptr, c_size_t
  implicit none
  private :: c_bool, c_char, c_f_pointer, c_funptr, c_int, c_int64_t, c_null_funptr, c_null_ptr, &
      c_ptr, c_size_t

  integer, parameter :: MDL_MAX_RANK = 64, MDL_MAX_LEVELS = 128, MDL_MAX_OPERANDS = 8, &
      MDL_MAX_PARAMETERS = 2 * MDL_MAX_RANK + 2 * MDL_MAX_LEVELS

  enum, bind(c) ! mdl_status
    enumerator :: MDL_OK = 0, MDL_ERROR_NULL_POINTER = 1, MDL_ERROR_BAD_ENUM = 2, &
        MDL_ERROR_OUT_OF_MEMORY = 3, MDL_ERROR_RANK_TOO_LARGE = 4, MDL_ERROR_NEGATIVE_EXTENT = 5, &
        MDL_ERROR_OVERFLOW = 6, MDL_ERROR_BAD_PADDING = 7, MDL_ERROR_NEGATIVE_STRIDE = 8, &
        MDL_ERROR_INDEX_OUT_OF_RANGE = 9, MDL_ERROR_OFFSET_OUT_OF_SPAN = 10, &
        MDL_ERROR_OFFSET_IN_GAP = 11, MDL_ERROR_AXIS_OUT_OF_RANGE = 12, &
        MDL_ERROR_REPEATED_AXIS = 13, MDL_ERROR_NOT_UNIT_AXIS = 14, MDL_ERROR_RANK_MISMATCH = 15, &
        MDL_ERROR_SHAPE_MISMATCH = 16, MDL_ERROR_SIZE_MISMATCH = 17, MDL_ERROR_ZERO_STEP = 18, &
        MDL_ERROR_SLICE_OUT_OF_RANGE = 19, MDL_ERROR_NOT_STRIDED = 20, MDL_ERROR_NOT_UNIQUE = 21, &
        MDL_ERROR_NOT_PACKED = 22, MDL_ERROR_NOT_CONVERTIBLE = 23, MDL_ERROR_NEEDS_COPY = 24, &
        MDL_ERROR_UNDECIDED = 25, MDL_ERROR_ZERO_ELEMENT_SIZE = 26, MDL_ERROR_TOO_MANY_BYTES = 27, &
        MDL_ERROR_BUFFER_TOO_SMALL = 28, MDL_ERROR_BAD_TABLE = 29, MDL_ERROR_BROKEN_LAYOUT = 30, &
        MDL_ERROR_BAD_OPERAND_COUNT = 31, MDL_ERROR_BAD_PART = 32, &
        MDL_ERROR_OPERANDS_OVERLAP = 33, MDL_ERROR_SUB_BYTE_ELEMENT = 34, &
        MDL_ERROR_DEVICE_MEMORY = 35, MDL_ERROR_ASSUMED_SIZE = 36, MDL_ERROR_FOREIGN_VERSION = 37, &
        MDL_ERROR_ELEMENT_MISMATCH = 38, MDL_ERROR_MPI = 39, MDL_ERROR_NOT_ASSIGNABLE = 40, &
        MDL_ERROR_BAD_OPTIONS = 41, MDL_ERROR_UNKNOWN_TYPE = 42, MDL_ERROR_COMPLEX_TO_REAL = 43, &
        MDL_ERROR_SCALE_LENGTH = 44, MDL_ERROR_EMPTY_SOURCE = 45, MDL_ERROR_EMPTY_LEVEL = 46, &
        MDL_ERROR_LEVELS_TOO_SHORT = 47, MDL_ERROR_TOO_MANY_LEVELS = 48, MDL_ERROR_BAD_TAG = 49, &
        MDL_ERROR_NO_OFFSET = 50, MDL_ERROR_NEGATIVE_BANDWIDTH = 51, &
        MDL_ERROR_LEADING_DIMENSION = 52, MDL_ERROR_BAD_PARAMETERS = 53
  end enum
  enum, bind(c) ! mdl_order
    enumerator :: MDL_ROW_MAJOR = 0, MDL_COLUMN_MAJOR = 1
  end enum
  enum, bind(c) ! mdl_answer
    enumerator :: MDL_NO = 0, MDL_YES = 1, MDL_UNKNOWN = 2
  end enum
  enum, bind(c) ! mdl_layout_kind
    enumerator :: MDL_KIND_NONE = -1, MDL_KIND_LEFT = 0, MDL_KIND_RIGHT = 1, MDL_KIND_STRIDE = 2, &
        MDL_KIND_LEFT_PADDED = 3, MDL_KIND_RIGHT_PADDED = 4, MDL_KIND_BLAS_PACKED = 5, &
        MDL_KIND_STRIDE_RELAXED = 6, MDL_KIND_CUSTOM = 7, MDL_KIND_BLOCKED = 8, MDL_KIND_BAND = 9, &
        MDL_KIND_RFP = 10
  end enum
  enum, bind(c) ! mdl_triangle
    enumerator :: MDL_UPPER = 0, MDL_LOWER = 1
  end enum
  enum, bind(c) ! mdl_band_order
    enumerator :: MDL_BAND_BY_COLUMNS = 0, MDL_BAND_BY_ROWS = 1, MDL_BAND_BY_DIAGONALS = 2, &
        MDL_BAND_BY_DIAGONALS_T = 3
  end enum
  enum, bind(c) ! mdl_claim
    enumerator :: MDL_CLAIM_IN_SPAN = 0, MDL_CLAIM_SPAN_IS_TIGHT = 1, MDL_CLAIM_UNIQUE = 2, &
        MDL_CLAIM_EXHAUSTIVE = 3, MDL_CLAIM_STRIDED = 4, MDL_CLAIM_INVERSE = 5
  end enum
  enum, bind(c) ! mdl_slice_kind
    enumerator :: MDL_SLICE_ALL = 0, MDL_SLICE_AT = 1, MDL_SLICE_RANGE = 2
  end enum
  enum, bind(c) ! mdl_visit
    enumerator :: MDL_VISIT_INDEX_ORDER = 0, MDL_VISIT_MEMORY_ORDER = 1
  end enum
  enum, bind(c) ! mdl_type
    enumerator :: MDL_TYPE_NONE = 0, MDL_TYPE_BOOL = 1, MDL_TYPE_INT8 = 2, MDL_TYPE_UINT8 = 3, &
        MDL_TYPE_INT16 = 4, MDL_TYPE_UINT16 = 5, MDL_TYPE_INT32 = 6, MDL_TYPE_UINT32 = 7, &
        MDL_TYPE_INT64 = 8, MDL_TYPE_UINT64 = 9, MDL_TYPE_FLOAT16 = 10, MDL_TYPE_BFLOAT16 = 11, &
        MDL_TYPE_FLOAT32 = 12, MDL_TYPE_FLOAT64 = 13, MDL_TYPE_COMPLEX64 = 14, &
        MDL_TYPE_COMPLEX128 = 15
  end enum
  enum, bind(c) ! mdl_byte_order
    enumerator :: MDL_NATIVE_ENDIAN = 0, MDL_LITTLE_ENDIAN = 1, MDL_BIG_ENDIAN = 2
  end enum
  enum, bind(c) ! mdl_rounding
    enumerator :: MDL_SATURATE = 0, MDL_TRUNCATE = 1
  end enum
  enum, bind(c) ! mdl_border
    enumerator :: MDL_BORDER_NONE = 0, MDL_BORDER_CONSTANT = 1, MDL_BORDER_EDGE = 2, &
        MDL_BORDER_WRAP = 3, MDL_BORDER_REFLECT = 4, MDL_BORDER_SYMMETRIC = 5
  end enum
  enum, bind(c) ! mdl_region
    enumerator :: MDL_REGION_ALL = 0, MDL_REGION_UPPER = 1, MDL_REGION_LOWER = 2
  end enum
  enum, bind(c) ! mdl_units
    enumerator :: MDL_IN_ELEMENTS = 0, MDL_IN_BYTES = 1
  end enum

  type, bind(c) :: mdl_level
    integer(c_int64_t) :: extent, stride
  end type

  type, bind(c) :: mdl_slice
    integer(c_int) :: kind = MDL_SLICE_ALL
    integer(c_int64_t) :: first = 0, count = 0, step = 1
  end type

  type, bind(c) :: mdl_layout_table
    integer(c_size_t) :: struct_size = 0
    type(c_funptr) :: offset = c_null_funptr, required_span_size = c_null_funptr, &
        destroy = c_null_funptr, index = c_null_funptr, is_unique = c_null_funptr, &
        is_exhaustive = c_null_funptr, is_strided = c_null_funptr, &
        is_always_unique = c_null_funptr, is_always_exhaustive = c_null_funptr, &
        is_always_strided = c_null_funptr
  end type

  type, bind(c) :: mdl_counterexample
    integer(c_int) :: claim
    integer(c_int64_t) :: offset, index(MDL_MAX_RANK), other_index(MDL_MAX_RANK)
  end type

  type, bind(c) :: mdl_run
    integer(c_int64_t) :: length, offsets(MDL_MAX_OPERANDS), strides(MDL_MAX_OPERANDS)
  end type

  type, bind(c) :: mdl_block
    type(mdl_run) :: first
    integer(c_int64_t) :: runs, steps(MDL_MAX_OPERANDS)
  end type

  ! Name only what you need, as in mdl_copy_options(threads=2): even struct_size has its default.
  type, bind(c) :: mdl_copy_options
    ! Eight enumerations and eight words. A type cannot ask for its own size.
    integer(c_size_t) :: struct_size = 8 * (storage_size(0_c_int) + storage_size(0_c_size_t)) / 8
    integer(c_int) :: dst_type = MDL_TYPE_NONE, src_type = MDL_TYPE_NONE, &
        dst_byte_order = MDL_NATIVE_ENDIAN, src_byte_order = MDL_NATIVE_ENDIAN, &
        rounding = MDL_SATURATE, border = MDL_BORDER_NONE, region = MDL_REGION_ALL, &
        units = MDL_IN_ELEMENTS
    type(c_ptr) :: scale = c_null_ptr, bias = c_null_ptr
    integer(c_size_t) :: scale_count = 0, scale_axis = 0
    type(c_ptr) :: before = c_null_ptr, fill = c_null_ptr
    integer(c_size_t) :: threads = 0
  end type

  type, bind(c) :: mdl_array
    type(c_ptr) :: data
    integer(c_size_t) :: bytes
    type(c_ptr) :: map
    integer(c_size_t) :: element_size
  end type

  ! Statuses and limits
  interface
    type(c_ptr) function mdl_status_message(status) bind(c)
      import
      integer(c_int), value :: status
    end function
    type(c_ptr) function mdl_version() bind(c)
      import
    end function
    type(c_ptr) function mdl_isa() bind(c)
      import
    end function
  end interface

  ! Shapes and coordinates
  interface
    integer(c_int) function mdl_shape_size(rank, extents, size) bind(c)
      import
      integer(c_size_t), value :: rank
      integer(c_int64_t), intent(in) :: extents(*)
      integer(c_int64_t), intent(inout) :: size
    end function
    integer(c_int) function mdl_shape_concat(a_rank, a, b_rank, b, extents) bind(c)
      import
      integer(c_size_t), value :: a_rank, b_rank
      integer(c_int64_t), intent(in) :: a(*), b(*)
      integer(c_int64_t), intent(inout) :: extents(*)
    end function
    integer(c_int) function mdl_check_index(rank, extents, index) bind(c)
      import
      integer(c_size_t), value :: rank
      integer(c_int64_t), intent(in) :: extents(*), index(*)
    end function
    logical(c_bool) function mdl_index_equal(a_rank, a, b_rank, b) bind(c)
      import
      integer(c_size_t), value :: a_rank, b_rank
      integer(c_int64_t), intent(in) :: a(*), b(*)
    end function
    logical(c_bool) function mdl_first_index(rank, extents, index) bind(c)
      import
      integer(c_size_t), value :: rank
      integer(c_int64_t), intent(in) :: extents(*)
      integer(c_int64_t), intent(inout) :: index(*)
    end function
    logical(c_bool) function mdl_next_index(rank, extents, index) bind(c)
      import
      integer(c_size_t), value :: rank
      integer(c_int64_t), intent(in) :: extents(*)
      integer(c_int64_t), intent(inout) :: index(*)
    end function
    integer(c_int) function mdl_linearize(rank, extents, index, flat) bind(c)
      import
      integer(c_size_t), value :: rank
      integer(c_int64_t), intent(in) :: extents(*), index(*)
      integer(c_int64_t), intent(inout) :: flat
    end function
    integer(c_int) function mdl_unlinearize(rank, extents, flat, index) bind(c)
      import
      integer(c_size_t), value :: rank
      integer(c_int64_t), intent(in) :: extents(*)
      integer(c_int64_t), value :: flat
      integer(c_int64_t), intent(inout) :: index(*)
    end function
    integer(c_int) function mdl_broadcast_shapes(count, ranks, shapes, rank, extents) bind(c)
      import
      integer(c_size_t), value :: count
      integer(c_size_t), intent(in) :: ranks(*)
      type(c_ptr), intent(in) :: shapes(*)
      integer(c_size_t), intent(inout) :: rank
      integer(c_int64_t), intent(inout) :: extents(*)
    end function
    integer(c_int) function mdl_broadcast_index(source_rank, source_extents, target_rank, &
        target_extents, target_index, source_index) bind(c)
      import
      integer(c_size_t), value :: source_rank, target_rank
      integer(c_int64_t), intent(in) :: source_extents(*), target_extents(*), target_index(*)
      integer(c_int64_t), intent(inout) :: source_index(*)
    end function
  end interface

  ! Making mappings
  interface
    integer(c_int) function mdl_layout_left(rank, extents, out) bind(c)
      import
      integer(c_size_t), value :: rank
      integer(c_int64_t), intent(in) :: extents(*)
      type(c_ptr), intent(out) :: out
    end function
    integer(c_int) function mdl_layout_right(rank, extents, out) bind(c)
      import
      integer(c_size_t), value :: rank
      integer(c_int64_t), intent(in) :: extents(*)
      type(c_ptr), intent(out) :: out
    end function
    integer(c_int) function mdl_layout_left_padded(rank, extents, padding, out) bind(c)
      import
      integer(c_size_t), value :: rank
      integer(c_int64_t), intent(in) :: extents(*)
      integer(c_int64_t), value :: padding
      type(c_ptr), intent(out) :: out
    end function
    integer(c_int) function mdl_layout_right_padded(rank, extents, padding, out) bind(c)
      import
      integer(c_size_t), value :: rank
      integer(c_int64_t), intent(in) :: extents(*)
      integer(c_int64_t), value :: padding
      type(c_ptr), intent(out) :: out
    end function
    integer(c_int) function mdl_layout_stride(rank, extents, strides, out) bind(c)
      import
      integer(c_size_t), value :: rank
      integer(c_int64_t), intent(in) :: extents(*), strides(*)
      type(c_ptr), intent(out) :: out
    end function
    integer(c_int) function mdl_layout_stride_relaxed(rank, extents, strides, out) bind(c)
      import
      integer(c_size_t), value :: rank
      integer(c_int64_t), intent(in) :: extents(*), strides(*)
      type(c_ptr), intent(out) :: out
    end function
    integer(c_int) function mdl_layout_bytes(rank, extents, byte_strides, element_size, out) &
        bind(c)
      import
      integer(c_size_t), value :: rank, element_size
      integer(c_int64_t), intent(in) :: extents(*), byte_strides(*)
      type(c_ptr), intent(out) :: out
    end function
    integer(c_int) function mdl_layout_blas_packed(n, triangle, order, out) bind(c)
      import
      integer(c_int64_t), value :: n
      integer(c_int), value :: triangle, order
      type(c_ptr), intent(out) :: out
    end function
    integer(c_int) function mdl_layout_rfp(n, triangle, transposed, out) bind(c)
      import
      integer(c_int64_t), value :: n
      integer(c_int), value :: triangle
      logical(c_bool), value :: transposed
      type(c_ptr), intent(out) :: out
    end function
    integer(c_int) function mdl_layout_band(rows, columns, lower, upper, order, leading_dimension, &
        out) bind(c)
      import
      integer(c_int64_t), value :: rows, columns, lower, upper, leading_dimension
      integer(c_int), value :: order
      type(c_ptr), intent(out) :: out
    end function
    integer(c_int) function mdl_layout_blocked(rank, extents, level_counts, levels, out) bind(c)
      import
      integer(c_size_t), value :: rank
      integer(c_int64_t), intent(in) :: extents(*)
      integer(c_size_t), intent(in) :: level_counts(*)
      type(mdl_level), intent(in) :: levels(*)
      type(c_ptr), intent(out) :: out
    end function
    integer(c_int) function mdl_layout_tiled(rank, extents, tile, tile_order, element_order, out) &
        bind(c)
      import
      integer(c_size_t), value :: rank
      integer(c_int64_t), intent(in) :: extents(*), tile(*)
      integer(c_int), value :: tile_order, element_order
      type(c_ptr), intent(out) :: out
    end function
    integer(c_int) function mdl_layout_tagged(rank, extents, tag, out) bind(c)
      import
      integer(c_size_t), value :: rank
      integer(c_int64_t), intent(in) :: extents(*)
      character(kind=c_char), intent(in) :: tag(*) ! Ends in c_null_char.
      type(c_ptr), intent(out) :: out
    end function
    integer(c_int) function mdl_clone(m, out) bind(c)
      import
      type(c_ptr), value :: m
      type(c_ptr), intent(out) :: out
    end function
    integer(c_int) function mdl_convert(m, kind, out) bind(c)
      import
      type(c_ptr), value :: m
      integer(c_int), value :: kind
      type(c_ptr), intent(out) :: out
    end function
    integer(c_int) function mdl_simplify(m, out) bind(c)
      import
      type(c_ptr), value :: m
      type(c_ptr), intent(out) :: out
    end function
    integer(c_int) function mdl_parameters(m, count, parameters) bind(c)
      import
      type(c_ptr), value :: m
      integer(c_size_t), intent(inout) :: count
      integer(c_int64_t), intent(inout) :: parameters(*)
    end function
    integer(c_int) function mdl_layout_from_parameters(kind, rank, extents, count, parameters, &
        out) bind(c)
      import
      integer(c_int), value :: kind
      integer(c_size_t), value :: rank, count
      integer(c_int64_t), intent(in) :: extents(*), parameters(*)
      type(c_ptr), intent(out) :: out
    end function
    subroutine mdl_free(m) bind(c)
      import
      type(c_ptr), value :: m
    end subroutine
  end interface

  ! Asking a mapping
  interface
    integer(c_int) function mdl_kind(m) bind(c)
      import
      type(c_ptr), value :: m
    end function
    type(c_ptr) function mdl_kind_name(kind) bind(c)
      import
      integer(c_int), value :: kind
    end function
    integer(c_size_t) function mdl_rank(m) bind(c)
      import
      type(c_ptr), value :: m
    end function
    type(c_ptr) function mdl_extents(m) bind(c)
      import
      type(c_ptr), value :: m
    end function
    integer(c_int64_t) function mdl_size(m) bind(c)
      import
      type(c_ptr), value :: m
    end function
    integer(c_int64_t) function mdl_required_span_size(m) bind(c)
      import
      type(c_ptr), value :: m
    end function
    integer(c_int64_t) function mdl_origin(m) bind(c)
      import
      type(c_ptr), value :: m
    end function
    integer(c_int64_t) function mdl_offset(m, index) bind(c)
      import
      type(c_ptr), value :: m
      integer(c_int64_t), intent(in) :: index(*)
    end function
    integer(c_int64_t) function mdl_offset_unchecked(m, index) bind(c)
      import
      type(c_ptr), value :: m
      integer(c_int64_t), intent(in) :: index(*)
    end function
    integer(c_int) function mdl_index(m, offset, index) bind(c)
      import
      type(c_ptr), value :: m
      integer(c_int64_t), value :: offset
      integer(c_int64_t), intent(inout) :: index(*)
    end function
    integer(c_int) function mdl_stride(m, axis, stride) bind(c)
      import
      type(c_ptr), value :: m
      integer(c_size_t), value :: axis
      integer(c_int64_t), intent(inout) :: stride
    end function
    integer(c_int) function mdl_strides(m, strides) bind(c)
      import
      type(c_ptr), value :: m
      integer(c_int64_t), intent(inout) :: strides(*)
    end function
    integer(c_int) function mdl_levels(m, axis, first, count, levels) bind(c)
      import
      type(c_ptr), value :: m
      integer(c_size_t), value :: axis
      integer(c_int64_t), intent(inout) :: first
      integer(c_size_t), intent(inout) :: count
      type(mdl_level), intent(inout) :: levels(*)
    end function
    integer(c_int) function mdl_packed_variant(m, triangle, order) bind(c)
      import
      type(c_ptr), value :: m
      integer(c_int), intent(inout) :: triangle, order
    end function
    logical(c_bool) function mdl_is_unique(m) bind(c)
      import
      type(c_ptr), value :: m
    end function
    logical(c_bool) function mdl_is_exhaustive(m) bind(c)
      import
      type(c_ptr), value :: m
    end function
    logical(c_bool) function mdl_is_strided(m) bind(c)
      import
      type(c_ptr), value :: m
    end function
    logical(c_bool) function mdl_is_always_unique(m) bind(c)
      import
      type(c_ptr), value :: m
    end function
    logical(c_bool) function mdl_is_always_exhaustive(m) bind(c)
      import
      type(c_ptr), value :: m
    end function
    logical(c_bool) function mdl_is_always_strided(m) bind(c)
      import
      type(c_ptr), value :: m
    end function
    logical(c_bool) function mdl_is_contiguous(m, order) bind(c)
      import
      type(c_ptr), value :: m
      integer(c_int), value :: order
    end function
    logical(c_bool) function mdl_equal(a, b) bind(c)
      import
      type(c_ptr), value :: a, b
    end function
    integer(c_int64_t) function mdl_hash(m) bind(c)
      import
      type(c_ptr), value :: m
    end function
    integer(c_int) function mdl_required_bytes(m, element_size, bytes) bind(c)
      import
      type(c_ptr), value :: m
      integer(c_size_t), value :: element_size
      integer(c_size_t), intent(inout) :: bytes
    end function
    integer(c_int) function mdl_check_buffer(m, element_size, buffer_bytes) bind(c)
      import
      type(c_ptr), value :: m
      integer(c_size_t), value :: element_size, buffer_bytes
    end function
    integer(c_size_t) function mdl_describe(m, text, capacity) bind(c)
      import
      type(c_ptr), value :: m
      character(kind=c_char), intent(inout) :: text(*)
      integer(c_size_t), value :: capacity
    end function
  end interface

  ! Batches
  interface
    integer(c_int) function mdl_offsets(m, count, axes, step, offsets, first_bad) bind(c)
      import
      type(c_ptr), value :: m
      integer(c_size_t), value :: count, step
      type(c_ptr), intent(in) :: axes(*)
      integer(c_int64_t), intent(inout) :: offsets(*)
      integer(c_size_t), intent(inout), optional :: first_bad
    end function
    integer(c_int) function mdl_indices(m, count, offsets, axes, step, first_bad) bind(c)
      import
      type(c_ptr), value :: m
      integer(c_size_t), value :: count, step
      integer(c_int64_t), intent(in) :: offsets(*)
      type(c_ptr), intent(in) :: axes(*)
      integer(c_size_t), intent(inout), optional :: first_bad
    end function
  end interface

  ! User-defined layouts
  interface
    integer(c_int) function mdl_layout_custom(rank, extents, table, context, out) bind(c)
      import
      integer(c_size_t), value :: rank
      integer(c_int64_t), intent(in) :: extents(*)
      type(mdl_layout_table), intent(in) :: table
      type(c_ptr), value :: context
      type(c_ptr), intent(out) :: out
    end function
    integer(c_int) function mdl_verify(m, max_work, counterexample) bind(c)
      import
      type(c_ptr), value :: m
      integer(c_int64_t), value :: max_work
      type(mdl_counterexample), intent(inout), optional :: counterexample
    end function
  end interface

  ! Views
  interface
    integer(c_int) function mdl_python_slice(extent, start, stop, step, slice) bind(c)
      import
      integer(c_int64_t), value :: extent, step
      integer(c_int64_t), intent(in), optional :: start, stop
      type(mdl_slice), intent(inout) :: slice
    end function
    integer(c_int) function mdl_submapping(m, rank, slices, out, offset) bind(c)
      import
      type(c_ptr), value :: m
      integer(c_size_t), value :: rank
      type(mdl_slice), intent(in) :: slices(*)
      type(c_ptr), intent(out) :: out
      integer(c_int64_t), intent(inout) :: offset
    end function
    integer(c_int) function mdl_permute(m, rank, axes, out) bind(c)
      import
      type(c_ptr), value :: m
      integer(c_size_t), value :: rank
      integer(c_size_t), intent(in) :: axes(*)
      type(c_ptr), intent(out) :: out
    end function
    integer(c_int) function mdl_transpose(m, out) bind(c)
      import
      type(c_ptr), value :: m
      type(c_ptr), intent(out) :: out
    end function
    integer(c_int) function mdl_flip(m, axis, out) bind(c)
      import
      type(c_ptr), value :: m
      integer(c_size_t), value :: axis
      type(c_ptr), intent(out) :: out
    end function
    integer(c_int) function mdl_broadcast(m, rank, extents, out) bind(c)
      import
      type(c_ptr), value :: m
      integer(c_size_t), value :: rank
      integer(c_int64_t), intent(in) :: extents(*)
      type(c_ptr), intent(out) :: out
    end function
    integer(c_int) function mdl_insert_axis(m, axis, out) bind(c)
      import
      type(c_ptr), value :: m
      integer(c_size_t), value :: axis
      type(c_ptr), intent(out) :: out
    end function
    integer(c_int) function mdl_remove_axis(m, axis, out) bind(c)
      import
      type(c_ptr), value :: m
      integer(c_size_t), value :: axis
      type(c_ptr), intent(out) :: out
    end function
    integer(c_int) function mdl_diagonal(m, row_axis, column_axis, shift, out, offset) bind(c)
      import
      type(c_ptr), value :: m
      integer(c_size_t), value :: row_axis, column_axis
      integer(c_int64_t), value :: shift
      type(c_ptr), intent(out) :: out
      integer(c_int64_t), intent(inout) :: offset
    end function
    integer(c_int) function mdl_sliding_window(m, axis, width, out) bind(c)
      import
      type(c_ptr), value :: m
      integer(c_size_t), value :: axis
      integer(c_int64_t), value :: width
      type(c_ptr), intent(out) :: out
    end function
    integer(c_int) function mdl_reshape(m, rank, extents, order, out) bind(c)
      import
      type(c_ptr), value :: m
      integer(c_size_t), value :: rank
      integer(c_int64_t), intent(in) :: extents(*)
      integer(c_int), value :: order
      type(c_ptr), intent(out) :: out
    end function
    integer(c_int) function mdl_coalesce(m, order, out) bind(c)
      import
      type(c_ptr), value :: m
      integer(c_int), value :: order
      type(c_ptr), intent(out) :: out
    end function
    integer(c_int) function mdl_reinterpret(m, axis, element_size, new_element_size, out) bind(c)
      import
      type(c_ptr), value :: m
      integer(c_size_t), value :: axis, element_size, new_element_size
      type(c_ptr), intent(out) :: out
    end function
    integer(c_int) function mdl_whole_blocks(m, out, offset) bind(c)
      import
      type(c_ptr), value :: m
      type(c_ptr), intent(out) :: out
      integer(c_int64_t), intent(inout) :: offset
    end function
    integer(c_int) function mdl_blas_matrix(m, order, transposed, leading_dimension) bind(c)
      import
      type(c_ptr), value :: m
      integer(c_int), value :: order
      logical(c_bool), intent(inout) :: transposed
      integer(c_int64_t), intent(inout) :: leading_dimension
    end function
    integer(c_int) function mdl_blas_vector(m, increment) bind(c)
      import
      type(c_ptr), value :: m
      integer(c_int64_t), intent(inout) :: increment
    end function
    integer(c_int) function mdl_overlap(a, a_offset, b, b_offset, max_work, answer) bind(c)
      import
      type(c_ptr), value :: a, b
      integer(c_int64_t), value :: a_offset, b_offset, max_work
      integer(c_int), intent(inout) :: answer
    end function
    integer(c_int) function mdl_overlap_while(a, a_offset, b, b_offset, max_work, keep_going, &
        context, answer) bind(c)
      import
      type(c_ptr), value :: a, b, context
      integer(c_int64_t), value :: a_offset, b_offset, max_work
      type(c_funptr), value :: keep_going
      integer(c_int), intent(inout) :: answer
    end function
    integer(c_int) function mdl_self_overlap(m, max_work, answer) bind(c)
      import
      type(c_ptr), value :: m
      integer(c_int64_t), value :: max_work
      integer(c_int), intent(inout) :: answer
    end function
  end interface

  ! Iteration
  interface
    integer(c_int) function mdl_iterate(count, operands, visit, part, parts, out) bind(c)
      import
      integer(c_size_t), value :: count, part, parts
      type(c_ptr), intent(in) :: operands(*)
      integer(c_int), value :: visit
      type(c_ptr), intent(out) :: out
    end function
    type(c_ptr) function mdl_iterator_next(iterator) bind(c)
      import
      type(c_ptr), value :: iterator
    end function
    type(c_ptr) function mdl_iterator_next_block(iterator) bind(c)
      import
      type(c_ptr), value :: iterator
    end function
    integer(c_int) function mdl_iterator_status(iterator) bind(c)
      import
      type(c_ptr), value :: iterator
    end function
    subroutine mdl_iterator_rewind(iterator) bind(c)
      import
      type(c_ptr), value :: iterator
    end subroutine
    subroutine mdl_iterator_free(iterator) bind(c)
      import
      type(c_ptr), value :: iterator
    end subroutine
  end interface

  ! Copies
  interface
    integer(c_int) function mdl_copy(dst, dst_bytes, dst_map, src, src_bytes, src_map, &
        element_size) bind(c)
      import
      type(c_ptr), value :: dst, dst_map, src, src_map
      integer(c_size_t), value :: dst_bytes, src_bytes, element_size
    end function
    integer(c_size_t) function mdl_type_size(type) bind(c)
      import
      integer(c_int), value :: type
    end function
    type(c_ptr) function mdl_type_name(type) bind(c)
      import
      integer(c_int), value :: type
    end function
    integer(c_int) function mdl_copy_with(dst, dst_bytes, dst_map, src, src_bytes, src_map, &
        element_size, options) bind(c)
      import
      type(c_ptr), value :: dst, dst_map, src, src_map
      integer(c_size_t), value :: dst_bytes, src_bytes, element_size
      type(mdl_copy_options), intent(in), optional :: options
    end function
    integer(c_int) function mdl_plan_copy(dst_map, src_map, element_size, out) bind(c)
      import
      type(c_ptr), value :: dst_map, src_map
      integer(c_size_t), value :: element_size
      type(c_ptr), intent(out) :: out
    end function
    integer(c_int) function mdl_plan_copy_with(dst_map, src_map, element_size, options, out) &
        bind(c)
      import
      type(c_ptr), value :: dst_map, src_map
      integer(c_size_t), value :: element_size
      type(mdl_copy_options), intent(in), optional :: options
      type(c_ptr), intent(out) :: out
    end function
    integer(c_int) function mdl_plan_run(plan, dst, dst_bytes, src, src_bytes) bind(c)
      import
      type(c_ptr), value :: plan, dst, src
      integer(c_size_t), value :: dst_bytes, src_bytes
    end function
    integer(c_int) function mdl_plan_run_part(plan, dst, dst_bytes, src, src_bytes, part, parts) &
        bind(c)
      import
      type(c_ptr), value :: plan, dst, src
      integer(c_size_t), value :: dst_bytes, src_bytes, part, parts
    end function
    integer(c_int) function mdl_plan_run_threads(plan, dst, dst_bytes, src, src_bytes, threads) &
        bind(c)
      import
      type(c_ptr), value :: plan, dst, src
      integer(c_size_t), value :: dst_bytes, src_bytes, threads
    end function
    integer(c_size_t) function mdl_plan_describe(plan, text, capacity) bind(c)
      import
      type(c_ptr), value :: plan
      character(kind=c_char), intent(inout) :: text(*)
      integer(c_size_t), value :: capacity
    end function
    subroutine mdl_plan_free(plan) bind(c)
      import
      type(c_ptr), value :: plan
    end subroutine
  end interface

  ! Arrays and sections in place: see mdlayout/cfi.h. These need mdlayout_cfi.c. The data of an
  ! mdl_array stays valid only if the array has the target or pointer attribute.
  interface
    integer(c_int) function mdl_from_cfi(array, out) bind(c, name='mdl_fortran_from_cfi')
      import
      type(*), target :: array(..)
      type(mdl_array), intent(out) :: out
    end function
    integer(c_int) function mdl_from_cfi_bytes(array, out) &
        bind(c, name='mdl_fortran_from_cfi_bytes')
      import
      type(*), target :: array(..)
      type(mdl_array), intent(out) :: out
    end function
    integer(c_int) function mdl_copy_cfi(dst, src) bind(c, name='mdl_fortran_copy_cfi')
      import
      type(*), intent(inout), target :: dst(..)
      type(*), intent(in), target :: src(..)
    end function
    integer(c_int) function mdl_array_copy(dst, src) bind(c, name='mdl_fortran_array_copy')
      import
      type(mdl_array), intent(in) :: dst, src
    end function
    integer(c_int) function mdl_copy_cfi_with(dst, src, options) &
        bind(c, name='mdl_fortran_copy_cfi_with')
      import
      type(*), intent(inout), target :: dst(..)
      type(*), intent(in), target :: src(..)
      type(mdl_copy_options), intent(in), optional :: options
    end function
    integer(c_int) function mdl_array_copy_with(dst, src, options) &
        bind(c, name='mdl_fortran_array_copy_with')
      import
      type(mdl_array), intent(in) :: dst, src
      type(mdl_copy_options), intent(in), optional :: options
    end function
    integer(c_int) function mdl_cfi_type(array) bind(c, name='mdl_fortran_cfi_type')
      import
      type(*), intent(in) :: array(..)
    end function
  end interface

contains

  ! The text of a static C string, such as the result of mdl_status_message.
  function mdl_string(address) result(text)
    type(c_ptr), intent(in) :: address
    character(:), allocatable :: text
    character(kind=c_char), pointer :: letters(:)
    interface
      integer(c_size_t) function strlen(string) bind(c)
        import
        type(c_ptr), value :: string
      end function
    end interface

    call c_f_pointer(address, letters, [strlen(address)])
    allocate (character(size(letters)) :: text)
    text = transfer(letters, text)
  end function

end module
