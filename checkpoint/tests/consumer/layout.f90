! What the module believes, for main.cpp to compare with the header.
subroutine describe_module(facts) bind(c)
  use, intrinsic :: iso_c_binding
  use nekadj_checkpoint
  implicit none
  integer(c_int64_t), intent(out) :: facts(15)
  type(ckpt_options) :: options
  type(ckpt_callbacks) :: callbacks
  type(ckpt_event) :: event
  type(ckpt_report) :: report
  type(ckpt_workload) :: workload
  type(ckpt_prediction) :: prediction
  type(ckpt_record) :: record
  type(c_ptr) :: handle
  integer(c_int) :: status

  options = ckpt_default_options()
  status = ckpt_create(options, callbacks, handle, name="a name  ")
  status = ckpt_resume(handle, CKPT_UNKNOWN_STEPS)
  report = ckpt_get_report(handle)
  facts = [integer(c_int64_t) :: c_sizeof(options), c_sizeof(callbacks), c_sizeof(event), &
           c_sizeof(report), c_sizeof(workload), c_sizeof(prediction), c_sizeof(record), &
           options%levels, &
           nint(1/options%tolerance), report%resumed_adjoint_state, CKPT_SUSPENDED, status, &
           merge(1, 0, ckpt_message(handle) == "the step callback is needed"), &
           merge(1, 0, ckpt_schedule_name(CKPT_REVOLVE) == "revolve"), &
           len(ckpt_schedule_name(-1))]
  call ckpt_destroy(handle)
end subroutine
