! Transposes an array section straight into another array, with no temporary, then converts it,
! and rolls it in place.
program sections
  use, intrinsic :: iso_c_binding, only: c_int, c_int64_t, c_loc
  use mdlayout
  implicit none
  real, target :: grid(6, 4), result(4, 3)
  type(mdl_array) :: section, turned, destination
  integer :: whole(4, 3), i
  integer(c_int64_t), target :: shifts(2)

  grid = reshape([(real(i), i = 1, size(grid))], shape(grid))

  call check(mdl_from_cfi(grid(6:1:-2, :), section))
  call check(mdl_from_cfi(result, destination))
  turned = section
  call check(mdl_transpose(section%map, turned%map))
  call check(mdl_array_copy(destination, turned))

  call mdl_free(section%map)
  call mdl_free(turned%map)
  call mdl_free(destination%map)

  call check(mdl_copy_cfi_with(whole, result, mdl_copy_options(rounding=MDL_TRUNCATE)))
  print '(3i4)', (whole(i, :), i = 1, 4)
  if (any(whole /= nint(transpose(grid(6:1:-2, :))))) error stop 'wrong result'

  shifts = [2, 1]
  call check(mdl_copy_cfi_with(result, result, &
      mdl_copy_options(border=MDL_BORDER_WRAP, before=c_loc(shifts))))
  if (any(nint(result) /= cshift(cshift(whole, -2, 1), -1, 2))) error stop 'wrong roll'

contains

  subroutine check(status)
    integer(c_int), intent(in) :: status
    character(:), allocatable :: message

    if (status == MDL_OK) return
    message = mdl_string(mdl_status_message(status))
    error stop message
  end subroutine

end program
