! The checkpoint library for Fortran 2008. <nekadj/checkpoint.h> says what everything means; the
! names here are the same. These differ:
!
! - A handle is a type(c_ptr), and a status an integer(c_int).
! - ckpt_create takes the options' texts as optional arguments, and ckpt_add_region takes a region's
!   members as arguments. Both drop trailing blanks.
! - ckpt_message and ckpt_schedule_name return a string, and ckpt_text makes one from any other that
!   the library gives. It is empty in place of NULL.
! - Callbacks are bind(c) procedures with the abstract interfaces below, given by c_funloc.
module nekadj_checkpoint
  use, intrinsic :: iso_c_binding
  implicit none
  private

  public :: CKPT_OK, CKPT_ERROR_ARGUMENT, CKPT_ERROR_MEMORY, CKPT_ERROR_IO, CKPT_ERROR_CALLBACK, &
            CKPT_ERROR_REPLAY, CKPT_ERROR_MISMATCH, CKPT_SUSPENDED, &
            CKPT_TWOLEVEL, CKPT_OFFLINE, CKPT_ALL, CKPT_ONLINE, CKPT_RESILIENT, &
            CKPT_MIXED, CKPT_REVOLVE, CKPT_UNCOMPRESSED, CKPT_LOSSLESS, &
            CKPT_TAPE_IN_MEMORY, CKPT_TAPE_ON_DISK, CKPT_DOUBLE, CKPT_SINGLE, &
            CKPT_STEP_READS, CKPT_STEP_WRITES, CKPT_ADJOINT_READS_BEFORE, &
            CKPT_ADJOINT_READS_AFTER, CKPT_ADJOINT_STATE, CKPT_FIRST_RUN_WRITES, &
            CKPT_HOLDS_DOUBLES, &
            CKPT_EVENT_WARNING, CKPT_EVENT_ACTION, CKPT_EVENT_TRANSFER, &
            CKPT_FORWARD_SWEEP, CKPT_REVERSE_SWEEP, CKPT_UNKNOWN_STEPS
  public :: ckpt_options, ckpt_callbacks, ckpt_event, ckpt_report, ckpt_workload, ckpt_prediction, &
            ckpt_record, ckpt_region
  public :: ckpt_step_callback, ckpt_reverse_callback, ckpt_finished_callback, &
            ckpt_agree_callback, ckpt_event_callback, ckpt_suspend_callback, ckpt_flush_callback, &
            ckpt_resumed_callback, ckpt_norm_callback, ckpt_deal_callback, ckpt_copy_function
  public :: ckpt_default_options, ckpt_create, ckpt_add_region, ckpt_forward, ckpt_resume, &
            ckpt_reverse, ckpt_discard, ckpt_get_report, ckpt_message, ckpt_destroy, &
            ckpt_predict, ckpt_probe, ckpt_schedule_name, ckpt_text

  enum, bind(c)
    enumerator :: CKPT_OK = 0, CKPT_ERROR_ARGUMENT, CKPT_ERROR_MEMORY, CKPT_ERROR_IO, &
                  CKPT_ERROR_CALLBACK, CKPT_ERROR_REPLAY, CKPT_ERROR_MISMATCH, CKPT_SUSPENDED
    enumerator :: CKPT_TWOLEVEL = 0, CKPT_OFFLINE, CKPT_ALL, CKPT_ONLINE, CKPT_RESILIENT
    enumerator :: CKPT_MIXED = 0, CKPT_REVOLVE
    enumerator :: CKPT_UNCOMPRESSED = 0, CKPT_LOSSLESS
    enumerator :: CKPT_TAPE_IN_MEMORY = 0, CKPT_TAPE_ON_DISK
    enumerator :: CKPT_DOUBLE = 0, CKPT_SINGLE
    enumerator :: CKPT_STEP_READS = 1, CKPT_STEP_WRITES = 2, CKPT_ADJOINT_READS_BEFORE = 4, &
                  CKPT_ADJOINT_READS_AFTER = 8, CKPT_ADJOINT_STATE = 16, &
                  CKPT_FIRST_RUN_WRITES = 32, CKPT_HOLDS_DOUBLES = 64
    enumerator :: CKPT_EVENT_WARNING = 0, CKPT_EVENT_ACTION, CKPT_EVENT_TRANSFER
    enumerator :: CKPT_FORWARD_SWEEP = 0, CKPT_REVERSE_SWEEP
  end enum
  integer(c_int64_t), parameter :: CKPT_UNKNOWN_STEPS = -1

  type, bind(c) :: ckpt_options
    integer(c_int) :: strategy, schedule
    integer(c_int64_t) :: snapshots, memory, stride, min_stride, max_stride, max_distance
    type(c_ptr) :: directory, archive
    real(c_double) :: bandwidth
    integer(c_int64_t) :: disk_limit, disk_reserve
    integer(c_int) :: compression, rank, ranks
    type(c_ptr) :: name, fingerprint, arithmetic
    real(c_double) :: tolerance
    integer(c_int64_t) :: adjoint_interval
    integer(c_int) :: tape, tape_precision, levels, ranks_per_file
    integer(c_int64_t) :: machine
  end type

  type, bind(c) :: ckpt_region
    type(c_ptr) :: name, data
    integer(c_size_t) :: bytes
    integer(c_int) :: usage
    type(c_funptr) :: to_host = c_null_funptr, from_host = c_null_funptr
  end type

  type, bind(c) :: ckpt_event
    integer(c_int) :: kind
    type(c_ptr) :: text, tier
    integer(c_int64_t) :: from_step, to_step
    real(c_double) :: start, seconds
  end type

  type, bind(c) :: ckpt_record
    integer(c_int) :: sweep
    integer(c_int64_t) :: state
    integer(c_int) :: round, rounds, rank, ranks, region_count
    type(c_ptr) :: regions ! c_f_pointer makes it an array of ckpt_region
  end type

  type, bind(c) :: ckpt_callbacks
    type(c_ptr) :: context = c_null_ptr
    type(c_funptr) :: step = c_null_funptr, reverse = c_null_funptr, finished = c_null_funptr, &
                      agree = c_null_funptr, event = c_null_funptr, suspend = c_null_funptr, &
                      flush = c_null_funptr, resumed = c_null_funptr, norm = c_null_funptr, &
                      deal = c_null_funptr
  end type

  type, bind(c) :: ckpt_report
    integer(c_int64_t) :: steps, stride_count
    type(c_ptr) :: strides
    integer(c_int64_t) :: replayed_steps, predicted_replayed_steps
    integer(c_int64_t) :: snapshot_bytes, tape_bytes, peak_memory_bytes
    real(c_double) :: forward_wait_seconds, reverse_wait_seconds
    integer(c_int64_t) :: reversed_steps, resumed_state, resumed_adjoint_state
    integer(c_int64_t) :: written_bytes, stored_bytes
    real(c_double) :: compression_seconds
    integer(c_int64_t) :: tape_entries_written, tape_entries_read
  end type

  type, bind(c) :: ckpt_workload
    integer(c_int64_t) :: steps = 0
    real(c_double) :: step_seconds = 0, adjoint_step_seconds = 0
    integer(c_int64_t) :: snapshot_bytes = 0, tape_bytes = 0, adjoint_bytes = 0
    integer(c_int64_t) :: total_snapshot_bytes = 0
    logical(c_bool) :: reruns = .false.
    real(c_double) :: bandwidth = 0
    logical(c_bool) :: open_ended = .false.
    integer(c_int64_t) :: roundable_bytes = 0
    real(c_double) :: disk_bandwidth = 0
  end type

  type, bind(c) :: ckpt_prediction
    integer(c_int64_t) :: stride, stride_count, replayed_steps, memory_bytes, disk_bytes
    real(c_double) :: forward_seconds, reverse_seconds, normalized_runtime
    character(kind=c_char) :: message(256)
    integer(c_int64_t) :: tape_entries_written, archive_stride, archive_bytes, file_count
  end type

  abstract interface
    integer(c_int) function ckpt_step_callback(context, step, replay) bind(c)
      import
      type(c_ptr), value :: context
      integer(c_int64_t), value :: step
      logical(c_bool), value :: replay
    end function

    integer(c_int) function ckpt_reverse_callback(context, step) bind(c)
      import
      type(c_ptr), value :: context
      integer(c_int64_t), value :: step
    end function

    logical(c_bool) function ckpt_finished_callback(context, state) bind(c)
      import
      type(c_ptr), value :: context
      integer(c_int64_t), value :: state
    end function

    integer(c_int) function ckpt_agree_callback(context, values, count) bind(c)
      import
      type(c_ptr), value :: context
      integer(c_int), value :: count
      integer(c_int64_t), intent(inout) :: values(count)
    end function

    subroutine ckpt_event_callback(context, event) bind(c)
      import
      type(c_ptr), value :: context
      type(ckpt_event), intent(in) :: event
    end subroutine

    logical(c_bool) function ckpt_suspend_callback(context) bind(c)
      import
      type(c_ptr), value :: context
    end function

    integer(c_int) function ckpt_flush_callback(context) bind(c)
      import
      type(c_ptr), value :: context
    end function

    integer(c_int) function ckpt_resumed_callback(context, sweep, state) bind(c)
      import
      type(c_ptr), value :: context
      integer(c_int), value :: sweep
      integer(c_int64_t), value :: state
    end function

    real(c_double) function ckpt_norm_callback(context) bind(c)
      import
      type(c_ptr), value :: context
    end function

    integer(c_int) function ckpt_deal_callback(context, record) bind(c)
      import
      type(c_ptr), value :: context
      type(ckpt_record), intent(in) :: record
    end function

    integer(c_int) function ckpt_copy_function(data, offset, bytes, host) bind(c)
      import
      type(c_ptr), value :: data, host
      integer(c_size_t), value :: offset, bytes
    end function
  end interface

  interface
    type(ckpt_options) function ckpt_default_options() bind(c)
      import
    end function

    integer(c_int) function ckpt_forward(handle, steps) bind(c)
      import
      type(c_ptr), value :: handle
      integer(c_int64_t), value :: steps
    end function

    integer(c_int) function ckpt_resume(handle, steps) bind(c)
      import
      type(c_ptr), value :: handle
      integer(c_int64_t), value :: steps
    end function

    integer(c_int) function ckpt_reverse(handle) bind(c)
      import
      type(c_ptr), value :: handle
    end function

    integer(c_int) function ckpt_discard(handle) bind(c)
      import
      type(c_ptr), value :: handle
    end function

    type(ckpt_report) function ckpt_get_report(handle) bind(c)
      import
      type(c_ptr), value :: handle
    end function

    subroutine ckpt_destroy(handle) bind(c)
      import
      type(c_ptr), intent(inout) :: handle
    end subroutine

    integer(c_int) function ckpt_predict(options, workload, prediction) bind(c)
      import
      type(ckpt_options), intent(in) :: options
      type(ckpt_workload), intent(in) :: workload
      type(ckpt_prediction), intent(out) :: prediction
    end function

    integer(c_int) function ckpt_probe(handle, workload) bind(c)
      import
      type(c_ptr), value :: handle
      type(ckpt_workload), intent(inout) :: workload
    end function

    integer(c_int) function c_create(options, callbacks, handle) bind(c, name="ckpt_create")
      import
      type(ckpt_options), intent(in) :: options
      type(ckpt_callbacks), intent(in) :: callbacks
      type(c_ptr), intent(out) :: handle
    end function

    integer(c_int) function c_add_region(handle, added) bind(c, name="ckpt_add_region")
      import
      type(c_ptr), value :: handle
      type(ckpt_region), intent(in) :: added
    end function

    type(c_ptr) function c_message(handle) bind(c, name="ckpt_message")
      import
      type(c_ptr), value :: handle
    end function

    type(c_ptr) function c_schedule_name(schedule) bind(c, name="ckpt_schedule_name")
      import
      integer(c_int), value :: schedule
    end function

    integer(c_size_t) function c_length(text) bind(c, name="strlen")
      import
      type(c_ptr), value :: text
    end function
  end interface

contains

  ! Points at a C string with the text, if there is one. The string lives in `storage`.
  subroutine point_at(text, storage, address)
    character(*), intent(in), optional :: text
    character(kind=c_char), allocatable, target, intent(out) :: storage(:)
    type(c_ptr), intent(inout) :: address
    if (.not. present(text)) return
    storage = transfer(trim(text)//c_null_char, c_null_char, len_trim(text) + 1)
    address = c_loc(storage)
  end subroutine

  function ckpt_create(options, callbacks, handle, directory, archive, name, fingerprint, &
                       arithmetic) result(status)
    type(ckpt_options), intent(in) :: options
    type(ckpt_callbacks), intent(in) :: callbacks
    type(c_ptr), intent(out) :: handle
    character(*), intent(in), optional :: directory, archive, name, fingerprint, arithmetic
    integer(c_int) :: status
    character(kind=c_char), allocatable, target, dimension(:) :: &
      c_directory, c_archive, c_name, c_fingerprint, c_arithmetic
    type(ckpt_options) :: complete
    complete = options
    call point_at(directory, c_directory, complete%directory)
    call point_at(archive, c_archive, complete%archive)
    call point_at(name, c_name, complete%name)
    call point_at(fingerprint, c_fingerprint, complete%fingerprint)
    call point_at(arithmetic, c_arithmetic, complete%arithmetic)
    status = c_create(complete, callbacks, handle)
  end function

  ! `data` is c_loc of a contiguous variable with the target attribute. Add the usage flags up.
  function ckpt_add_region(handle, name, data, bytes, usage, to_host, from_host) result(status)
    type(c_ptr), intent(in) :: handle, data
    character(*), intent(in) :: name
    integer(c_size_t), intent(in) :: bytes
    integer(c_int), intent(in) :: usage
    procedure(ckpt_copy_function), optional :: to_host, from_host
    integer(c_int) :: status
    character(kind=c_char), allocatable, target :: c_name(:)
    type(ckpt_region) :: added
    added = ckpt_region(c_null_ptr, data, bytes, usage)
    call point_at(name, c_name, added%name)
    if (present(to_host)) added%to_host = c_funloc(to_host)
    if (present(from_host)) added%from_host = c_funloc(from_host)
    status = c_add_region(handle, added)
  end function

  function ckpt_text(address) result(text)
    type(c_ptr), intent(in) :: address
    character(:), allocatable :: text
    character(kind=c_char), pointer :: characters(:)
    if (.not. c_associated(address)) then
      text = ""
      return
    end if
    call c_f_pointer(address, characters, [c_length(address)])
    allocate (character(size(characters)) :: text)
    if (len(text) > 0) text = transfer(characters, text)
  end function

  function ckpt_message(handle) result(text)
    type(c_ptr), intent(in) :: handle
    character(:), allocatable :: text
    text = ckpt_text(c_message(handle))
  end function

  function ckpt_schedule_name(schedule) result(text)
    integer(c_int), intent(in) :: schedule
    character(:), allocatable :: text
    text = ckpt_text(c_schedule_name(schedule))
  end function

end module
