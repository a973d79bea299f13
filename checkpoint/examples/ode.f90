! The problem of ode.c, under every strategy. The gradient is the same to the last bit.
module ode
  use, intrinsic :: iso_c_binding
  implicit none

  integer(c_int64_t), parameter :: steps = 1000
  real(c_double), parameter :: dt = 1.0_c_double/steps, control = 0

  type :: model_type
    real(c_double) :: x(2) = [1, 0], adjoint(2) = [0, 1]
  end type

contains

  real(c_double) function midpoint(model)
    type(model_type), intent(in) :: model
    midpoint = model%x(1) + dt/2*(model%x(1)/2 + control)
  end function

  integer(c_int) function step(context, n, replay) bind(c)
    type(c_ptr), value :: context
    integer(c_int64_t), value :: n
    logical(c_bool), value :: replay
    type(model_type), pointer :: model
    real(c_double) :: middle
    call c_f_pointer(context, model)
    middle = midpoint(model)
    model%x = model%x + dt*[middle/2 + control, middle**2 + control**2/2]
    step = 0
  end function

  integer(c_int) function reverse(context, n) bind(c)
    type(c_ptr), value :: context
    integer(c_int64_t), value :: n
    type(model_type), pointer :: model
    real(c_double) :: by_middle
    call c_f_pointer(context, model)
    by_middle = dt*(model%adjoint(1)/2 + 2*midpoint(model)*model%adjoint(2))
    model%adjoint(1) = model%adjoint(1) + (1 + dt/4)*by_middle
    reverse = 0
  end function

end module

program example
  use, intrinsic :: iso_c_binding
  use nekadj_checkpoint
  use ode
  implicit none

  real(c_double) :: gradients(CKPT_TWOLEVEL:CKPT_RESILIENT)
  integer(c_int) :: strategy

  do strategy = CKPT_TWOLEVEL, CKPT_RESILIENT
    gradients(strategy) = gradient(strategy)
  end do
  if (any(gradients /= gradients(CKPT_ALL))) error stop "the strategies disagree"
  if (abs(gradients(CKPT_ALL) - 2*(exp(1.0_c_double) - 1)) > dt**2) error stop "wrong gradient"

contains

  real(c_double) function gradient(strategy)
    integer(c_int), intent(in) :: strategy
    type(model_type), target :: model
    type(ckpt_options) :: options
    type(ckpt_report) :: report
    type(c_ptr) :: handle
    integer(c_int) :: status

    options = ckpt_default_options()
    options%strategy = strategy
    options%snapshots = 10
    status = ckpt_create(options, ckpt_callbacks(context=c_loc(model), step=c_funloc(step), &
                                                 reverse=c_funloc(reverse)), &
                         handle, directory="ode-fortran-checkpoints")
    if (status == CKPT_OK) status = ckpt_add_region( &
      handle, "x", c_loc(model%x), c_sizeof(model%x), &
      CKPT_STEP_READS + CKPT_STEP_WRITES + CKPT_ADJOINT_READS_BEFORE)
    if (status == CKPT_OK) status = ckpt_forward(handle, steps)
    if (status == CKPT_OK) status = ckpt_reverse(handle)
    if (status /= CKPT_OK) then
      print "(a)", ckpt_message(handle)
      error stop
    end if
    report = ckpt_get_report(handle)
    gradient = model%adjoint(1)
    print "(a, i0, a, f11.9, a, i0, a)", "strategy ", strategy, ": dJ/dx1(0) = ", gradient, &
      ", with ", report%replayed_steps, " replayed steps"
    call ckpt_destroy(handle)
  end function

end program
