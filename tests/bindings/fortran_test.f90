! The Fortran module and the descriptor header against the compiler's own array semantics.
! gfortran warns of the odd arrays that this passes on purpose. Build with: -w
program fortran_test
  use, intrinsic :: iso_c_binding
  use mdlayout
  implicit none
  integer(c_size_t), parameter :: two = 2
  type, bind(c) :: record
    complex(c_float_complex) :: z
    integer(c_int) :: tag
  end type

  call layouts_match_fortran_storage()
  call sections_pass_in_place()
  call components_have_byte_strides()
  call assignment_matches_the_compiler()
  call conversions_match_the_compiler()
  call options_place_and_scale()
  call blocked_and_lapack_layouts()
  call arrays_without_bytes_are_assigned()
  call derived_types_are_refused()
  call bad_descriptors_are_refused()

contains

  subroutine check(condition, what)
    logical, intent(in) :: condition
    character(*), intent(in) :: what

    if (.not. condition) error stop what
  end subroutine

  subroutine expect(status, expected)
    integer(c_int), intent(in) :: status, expected

    call check(status == expected, 'unexpected: ' // mdl_string(mdl_status_message(status)))
  end subroutine

  subroutine layouts_match_fortran_storage()
    integer :: stored(0:3, 0:4), i, j
    integer(c_int64_t) :: offset
    type(c_ptr) :: whole, view, iterator
    type(mdl_run), pointer :: run

    stored = reshape([(i, i = 0, 19)], shape(stored))
    call expect(mdl_layout_left(two, shape(stored, c_int64_t), whole), MDL_OK)
    do j = 0, 4
      do i = 0, 3
        call check(mdl_offset(whole, int([i, j], c_int64_t)) == stored(i, j), 'offset')
      end do
    end do
    call check(mdl_string(mdl_kind_name(mdl_kind(whole))) == 'left', 'kind')

    call expect(mdl_submapping(whole, two, [mdl_slice(MDL_SLICE_AT, 2), &
        mdl_slice(MDL_SLICE_RANGE, 1, 2, 3)], view, offset), MDL_OK)
    call check(.not. logical(mdl_is_exhaustive(view)), 'gaps')
    call expect(mdl_iterate(1_c_size_t, [view], MDL_VISIT_INDEX_ORDER, 0_c_size_t, 1_c_size_t, &
        iterator), MDL_OK)
    call c_f_pointer(mdl_iterator_next(iterator), run)
    call check(run%length == 2, 'run length')
    call check(all(offset + run%offsets(1) + [0, 1] * run%strides(1) == stored(2, 1::3)), 'run')
    call mdl_iterator_free(iterator)
    call mdl_free(view)
    call mdl_free(whole)
  end subroutine

  subroutine sections_pass_in_place()
    real(c_double), target :: grid(-2:5, 7), scalar
    real(c_double), allocatable, target :: nothing(:, :)
    type(mdl_array) :: array
    integer(c_int64_t) :: strides(2)

    call expect(mdl_from_cfi(grid(4:-1:-2, 2:7:3), array), MDL_OK)
    call expect(mdl_strides(array%map, strides), MDL_OK)
    call check(c_associated(array%data, c_loc(grid(0, 2))), 'lowest address')
    call check(all(strides == [-2, 24]) .and. array%element_size == 8, 'strides')
    call check(array%bytes == 29 * 8, 'bytes')
    call mdl_free(array%map)

    call expect(mdl_from_cfi(scalar, array), MDL_OK)
    call check(c_associated(array%data, c_loc(scalar)) .and. array%bytes == 8, 'scalar')
    call mdl_free(array%map)

    call expect(mdl_from_cfi(grid(:, 5:3), array), MDL_OK)
    call check(mdl_size(array%map) == 0, 'empty section')
    call mdl_free(array%map)
    allocate (nothing(5:1, 3))
    call expect(mdl_from_cfi(nothing, array), MDL_OK)
    call check(mdl_size(array%map) == 0, 'empty allocation')
    call mdl_free(array%map)
  end subroutine

  subroutine components_have_byte_strides()
    type(record), target :: records(5)
    complex(c_float_complex), pointer :: field(:)
    complex(c_float_complex) :: gathered(5)
    type(mdl_array) :: array
    integer(c_int64_t) :: strides(2)
    integer :: i

    records = [(record(cmplx(i, -i), 10 * i), i = 1, 5)]
    field => records%z
    call expect(mdl_from_cfi(field, array), MDL_ERROR_NEEDS_COPY)
    call expect(mdl_from_cfi_bytes(field, array), MDL_OK)
    call expect(mdl_strides(array%map, strides), MDL_OK)
    call check(all(strides == [12, 1]) .and. array%bytes == 56, 'byte strides')
    call mdl_free(array%map)

    call expect(mdl_copy_cfi(gathered, field), MDL_OK)
    call check(all(nint(aimag(gathered)) == [(-i, i = 1, 5)]), 'gather')
    call expect(mdl_copy_cfi(field, gathered(5:1:-1)), MDL_OK)
    call check(all(nint(real(records%z)) == [(i, i = 5, 1, -1)]), 'scatter')
    call check(all(records%tag == [(10 * i, i = 1, 5)]), 'neighbouring fields')
  end subroutine

  subroutine assignment_matches_the_compiler()
    integer, target :: ours(9, 8, 7), theirs(9, 8, 7)
    integer :: i, step, filler

    ours = reshape([(i, i = 1, size(ours))], shape(ours))
    theirs = ours
    do step = 1, 4
      call expect(mdl_copy_cfi(ours(1:1 + 2 * step:step, 2:, :), ours(5:3:-1, :7, 7:1:-1)), MDL_OK)
      theirs(1:1 + 2 * step:step, 2:, :) = theirs(5:3:-1, :7, 7:1:-1)
      filler = -step ! A variable, because gfortran 16.2 miscompiles a scalar expression here.
      call expect(mdl_copy_cfi(ours(9, ::step, step), filler), MDL_OK)
      theirs(9, ::step, step) = -step
      call check(all(ours == theirs), 'assignment')
    end do
  end subroutine

  subroutine conversions_match_the_compiler()
    type(record), target :: records(6)
    complex(c_float_complex), pointer :: field(:)
    real(c_double) :: reals(6)
    integer(c_int16_t) :: shorts(6)
    integer(c_int8_t) :: bytes(2)
    logical(c_bool) :: flags(6)
    logical :: wide_flags(6), more_flags(6)
    type(mdl_copy_options) :: options

    call check(options%struct_size == c_sizeof(options), 'the default struct_size')
    reals = [-2.75d0, -0.5d0, 0d0, 1.5d0, 2.5d0, 300.25d0]
    call expect(mdl_copy_cfi_with(shorts(6:1:-1), reals, mdl_copy_options(rounding=MDL_TRUNCATE)), &
        MDL_OK)
    call check(all(shorts(6:1:-1) == int(reals)), 'truncation')
    call expect(mdl_copy_cfi_with(shorts, reals), MDL_OK)
    call check(all(shorts == [-3, 0, 0, 2, 2, 300]), 'rounding to even')
    call expect(mdl_copy_cfi_with(flags, shorts), MDL_OK)
    call check(logical(all(flags .eqv. shorts /= 0)), 'logicals')

    records%tag = 7
    field => records%z
    call expect(mdl_copy_cfi_with(field, shorts), MDL_OK)
    call check(all(nint(real(records%z)) == shorts .and. records%tag == 7), 'byte strides')
    call expect(mdl_copy_cfi_with(reals, field), MDL_ERROR_COMPLEX_TO_REAL)
    call expect(mdl_copy_cfi_with(reals, 4), MDL_OK)
    call check(all(nint(reals) == 4), 'a scalar')

    bytes = int([-1, 1], c_int8_t)
    options%src_type = MDL_TYPE_UINT8
    call expect(mdl_copy_cfi_with(shorts(:2), bytes, options), MDL_OK)
    call check(all(shorts(:2) == [255, 1]), 'a named type')
    call expect(mdl_copy_cfi_with(reals, shorts, options), MDL_ERROR_ELEMENT_MISMATCH)

    wide_flags = flags
    call expect(mdl_copy_cfi_with(more_flags, wide_flags), MDL_OK)
    call check(all(more_flags .eqv. wide_flags), 'a type that only moves')
    call expect(mdl_copy_cfi_with(reals, wide_flags), MDL_ERROR_UNKNOWN_TYPE)
    call expect(mdl_copy_cfi_with(reals, records), MDL_ERROR_NOT_ASSIGNABLE)
    call expect(mdl_copy_cfi_with(reals, shorts(:1)), MDL_ERROR_SHAPE_MISMATCH)
    call expect(mdl_copy_cfi_with(reals, shorts, mdl_copy_options(struct_size=4)), &
        MDL_ERROR_BAD_OPTIONS)
  end subroutine

  subroutine options_place_and_scale()
    integer :: grid(4, 3), rolled(4, 3), i
    real :: framed(0:5, 3)
    integer(c_int64_t), target :: before(2)
    real(c_double), target :: scales(3)
    real, target :: fill

    grid = reshape([(i, i = 1, 12)], shape(grid))
    before = [1, 0]
    call expect(mdl_copy_cfi_with(rolled, grid, &
        mdl_copy_options(before=c_loc(before), border=MDL_BORDER_WRAP)), MDL_OK)
    call check(all(rolled == cshift(grid, -1, dim=1)), 'cshift')

    scales = [1, 10, 100]
    fill = -1
    call expect(mdl_copy_cfi_with(framed, grid, mdl_copy_options(before=c_loc(before), &
        border=MDL_BORDER_CONSTANT, fill=c_loc(fill), scale=c_loc(scales), scale_count=3, &
        scale_axis=1)), MDL_OK)
    call check(all(nint(framed(1:4, :)) == grid * spread(nint(scales), 1, 4)), 'scales')
    call check(all(nint(framed(0::5, :)) == -1), 'border')
  end subroutine

  subroutine blocked_and_lapack_layouts()
    integer, target :: matrix(3, 3)
    real, target :: stored(9)
    type(mdl_array) :: from, to
    type(c_ptr) :: tiled, tagged, blocked
    integer(c_int64_t), parameter :: three = 3, one = 1
    integer :: i

    call expect(mdl_layout_tiled(two, [three, three], [one, 2 * one], MDL_COLUMN_MAJOR, &
        MDL_ROW_MAJOR, tiled), MDL_OK)
    call expect(mdl_layout_tagged(two, [three, three], 'Ba2b' // c_null_char, tagged), MDL_OK)
    call expect(mdl_layout_blocked(two, [three, three], [two - 1, two], &
        [mdl_level(3, 2), mdl_level(2, 1), mdl_level(2, 6)], blocked), MDL_OK)
    call check(logical(mdl_equal(tiled, tagged)), 'a tag')
    call check(logical(mdl_equal(tiled, blocked)), 'levels')
    call mdl_free(tiled)
    call mdl_free(tagged)
    call mdl_free(blocked)

    matrix = reshape([(i, i = 1, 9)], shape(matrix), order=[2, 1])
    stored = 0
    call expect(mdl_from_cfi(matrix, from), MDL_OK)
    to = mdl_array(c_loc(stored), c_sizeof(stored), c_null_ptr, c_sizeof(stored(1)))
    call expect(mdl_layout_band(three, three, one, one, MDL_BAND_BY_COLUMNS, 0 * one, to%map), &
        MDL_OK)
    call expect(mdl_array_copy_with(to, from, &
        mdl_copy_options(dst_type=mdl_cfi_type(stored), src_type=mdl_cfi_type(matrix))), MDL_OK)
    call check(all(nint(stored) == [0, 1, 4, 2, 5, 8, 6, 9, 0]), 'band')
    call mdl_free(to%map)
    call mdl_free(from%map)
  end subroutine

  subroutine arrays_without_bytes_are_assigned()
    character(0) :: blanks(3), more_blanks(3)
    integer :: numbers(4)
    type(mdl_array) :: array

    call expect(mdl_copy_cfi(blanks, more_blanks), MDL_OK)
    call expect(mdl_copy_cfi(blanks, ''), MDL_OK)
    call expect(mdl_copy_cfi_with(blanks, more_blanks), MDL_OK)
    call expect(mdl_copy_cfi(blanks, more_blanks(2:)), MDL_ERROR_SHAPE_MISMATCH)
    numbers = 1
    call expect(mdl_copy_cfi(numbers(3:2), [integer::]), MDL_OK)
    call expect(mdl_copy_cfi(numbers, [integer::]), MDL_ERROR_SHAPE_MISMATCH)
    call check(all(numbers == 1), 'an empty copy wrote')
    call expect(mdl_from_cfi([integer::], array), MDL_OK)
    call check(mdl_size(array%map) == 0 .and. array%element_size == 4, 'empty constructor')
    call mdl_free(array%map)
  end subroutine

  subroutine derived_types_are_refused()
    type :: counted
      integer :: count
    end type
    type :: measured
      real :: length
    end type
    type :: owner
      integer, allocatable :: items(:)
    end type
    type(counted), target :: counts(2), more_counts(2)
    type(measured) :: lengths(2)
    type(owner) :: owners(1), heirs(1)
    type(mdl_array) :: to, from

    counts = counted(1)
    lengths = measured(2.0)
    allocate (owners(1)%items(3))
    call expect(mdl_copy_cfi(counts, lengths), MDL_ERROR_NOT_ASSIGNABLE)
    call expect(mdl_copy_cfi(heirs, owners), MDL_ERROR_NOT_ASSIGNABLE)
    call check(all(counts%count == 1) .and. .not. allocated(heirs(1)%items), 'a refused copy wrote')

    more_counts = [counted(5), counted(6)]
    call expect(mdl_from_cfi_bytes(counts, to), MDL_OK)
    call expect(mdl_from_cfi_bytes(more_counts(2:1:-1), from), MDL_OK)
    call expect(mdl_array_copy(to, from), MDL_OK)
    call check(all(counts%count == [6, 5]), 'records as bytes')
    call mdl_free(to%map)
    call mdl_free(from%map)
  end subroutine

  subroutine bad_descriptors_are_refused()
    integer :: integers(2, 3)
    real :: reals(2, 3)

    integers = 1
    reals = 2
    call expect(mdl_copy_cfi(integers, reals), MDL_ERROR_ELEMENT_MISMATCH)
    call expect(mdl_copy_cfi(integers, integers(1, :)), MDL_ERROR_SHAPE_MISMATCH)
    call pass_assumed_size(integers)
    call check(all(integers == 1), 'a refused copy wrote')
  end subroutine

  subroutine pass_assumed_size(unbounded)
    integer, target :: unbounded(2, *)
    type(mdl_array) :: array

    call expect(mdl_from_cfi(unbounded, array), MDL_ERROR_ASSUMED_SIZE)
    call check(.not. c_associated(array%map), 'handle after a failure')
  end subroutine

end program
