! The Fortran module and the descriptor header against the compiler's own array semantics.
program fortran_test
  use, intrinsic :: iso_c_binding
  use mdlayout
  implicit none
  integer(c_size_t), parameter :: two = 2

  call layouts_match_fortran_storage()
  call sections_pass_in_place()
  call components_have_byte_strides()
  call assignment_matches_the_compiler()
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
    type, bind(c) :: record
      complex(c_float_complex) :: z
      integer(c_int) :: tag
    end type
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

  subroutine arrays_without_bytes_are_assigned()
    character(0) :: blanks(3), more_blanks(3)
    integer :: numbers(4)
    type(mdl_array) :: array

    call expect(mdl_copy_cfi(blanks, more_blanks), MDL_OK)
    call expect(mdl_copy_cfi(blanks, ''), MDL_OK)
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
