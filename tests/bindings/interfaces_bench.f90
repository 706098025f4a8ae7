! Fortran's side of interfaces_bench.cpp: a square of int16 is transposed into float32.
! Build with: -O2
program interfaces_bench
  use, intrinsic :: iso_fortran_env, only: int16, int64, real64
  use mdlayout
  implicit none
  integer(int16), allocatable :: shorts(:, :)
  real, allocatable :: floats(:, :)
  integer, parameter :: sides(*) = [8, 4000]
  integer :: k

  do k = 1, size(sides)
    allocate (shorts(sides(k), sides(k)), source=1_int16)
    allocate (floats(sides(k), sides(k)))
    call report('assignment', .false.)
    call report('mdl_copy_cfi_with', .true.)
    if (any(nint(floats) /= 1)) error stop 'wrong result'
    deallocate (shorts, floats)
  end do

contains

  ! Prints the best of five rounds.
  subroutine report(name, by_library)
    character(*), intent(in) :: name
    logical, intent(in) :: by_library
    integer(int64) :: start, finish, rate, best
    integer :: round, calls, i

    calls = 1 + 1000000 / size(shorts)
    best = huge(best)
    do round = 1, 5
      call system_clock(start, rate)
      do i = 1, calls
        if (.not. by_library) then
          floats(:, :) = transpose(shorts)
        else if (mdl_copy_cfi_with(floats, transpose(shorts)) /= MDL_OK) then
          error stop 'the copy failed'
        end if
      end do
      call system_clock(finish)
      best = min(best, finish - start)
    end do
    print '(i5, 2x, a, t29, f12.3, a)', size(shorts, 1), name, &
        1d6 * real(best, real64) / real(rate * calls, real64), ' us'
  end subroutine

end program
