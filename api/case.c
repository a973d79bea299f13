#include "api/case.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/parallel.h"
#include "lib/case/settings_checkpoint.h"

const char *nekadj_version(void) {
  return NEKADJ_VERSION;
}

nekadj_case *nekadj_create(MPI_Comm comm) {
  nekadj_case *flow = calloc(1, sizeof *flow);
  if (!flow || !host_init(&flow->host)) {
    free(flow);
    return NULL;
  }
  flow->comm = comm;
  flow->log = host_log(&flow->host);
  return flow;
}

nekadj_case *nekadj_create_from_handle(const MPI_Fint *comm) {
  return nekadj_create(comm && host_has_mpi() ? MPI_Comm_f2c(*comm) : MPI_COMM_SELF);
}

void nekadj_set_log(nekadj_case *flow, void (*log)(void *context, bool warning, const char *line),
                    void *context) {
  if (!flow) return;
  flow->host.log = log;
  flow->host.log_context = context;
}

void nekadj_set_stop(nekadj_case *flow, bool (*should_stop)(void *context), void *context) {
  if (!flow) return;
  flow->host.should_stop = should_stop;
  flow->host.stop_context = context;
}

const char *nekadj_message(const nekadj_case *flow) {
  return flow ? flow->error.message : "there is no case: it was destroyed, or there was no memory";
}

nekadj_status case_conclude(nekadj_case *flow, bool succeeded, const Error *error) {
  if (succeeded) return NEKADJ_OK;
  flow->error = *error;
  return error->kind == ERROR_SUSPENDED ? NEKADJ_STOPPED
         : error->kind == ERROR_INPUT   ? NEKADJ_ERROR_INPUT
                                        : NEKADJ_ERROR_RUN;
}

static nekadj_status refuse(nekadj_case *flow, const char *cause) {
  if (flow) error_set(&flow->error, ERROR_INPUT, "%s", cause);
  return NEKADJ_ERROR_INPUT;
}

static bool is_active(const nekadj_case *flow) {
  return flow->team.active != MPI_COMM_NULL;
}

static void close_case(nekadj_case *flow) {
  task_abandon(&flow->task);
  model_free(&flow->model);
  team_free(&flow->team);
  flow->is_open = false;
}

// Leaves the simulation as the case has it.
static bool rest(nekadj_case *flow, Error *error) {
  Model *model = &flow->model;
  if (flow->task && flow->task->bends_for_good) task_destroy(&flow->task);
  if (flow->task) return task_rest(flow->task, error);
  return model_choose(model, flow->team.active, (ControlChoice){.method = model->method}, error);
}

static bool has_texts(int count, const char *const *texts) {
  for (int i = 0; i < count; i++)
    if (!texts || !texts[i]) return false;
  return count >= 0;
}

static nekadj_status open_source(nekadj_case *flow, CaseSource source) {
  if (!flow || flow->is_open || flow->is_busy) return refuse(flow, "the case is open already");
  if (!host_has_mpi()) return refuse(flow, "MPI is not running: call MPI_Init before this");
  if (flow->comm == MPI_COMM_NULL) return refuse(flow, "the communicator is MPI_COMM_NULL");
  if (!source.path || !has_texts(source.override_count, source.overrides))
    return refuse(flow, "the case's path or an override is missing");
  Error error = {0};
  host_enter(&flow->host);
  flow->is_busy = true;
  team_init(&flow->team, flow->comm);
  flow->is_open = model_open(&flow->model, &flow->team, source, &flow->log, &error) &&
                  error_agree(flow->team.all, !is_active(flow) || rest(flow, &error), &error);
  if (!flow->is_open) close_case(flow);
  flow->is_busy = false;
  host_leave(&flow->host);
  return case_conclude(flow, flow->is_open, &error);
}

nekadj_status nekadj_open(nekadj_case *flow, const char *path, int override_count,
                          const char *const *overrides) {
  return open_source(flow, (CaseSource){path, {0}, override_count, overrides});
}

nekadj_status nekadj_open_text(nekadj_case *flow, const char *text, const char *path,
                               int override_count, const char *const *overrides) {
  if (!text) return refuse(flow, "the case's text is missing");
  return open_source(flow, (CaseSource){path, {text, strlen(text)}, override_count, overrides});
}

// A callback cannot destroy the case that has called it. Once MPI has stopped, only what needs none
// can be freed.
void nekadj_destroy(nekadj_case **flow) {
  if (!flow || !*flow || (*flow)->is_busy) return;
  nekadj_case *self = *flow;
  if (self->is_open && host_has_mpi()) {
    host_enter(&self->host);
    close_case(self);
    host_leave(&self->host);
  }
  if (self->temporary.text[0]) rmdir(self->temporary.text);
  host_free(&self->host);
  free(self);
  *flow = NULL;
}

static bool work_with_controls(Call *call, Work *work, Error *error) {
  nekadj_case *flow = call->flow;
  const Request *request = &call->request;
  if (!task_prepare(&flow->task, &flow->model, flow->team.active, request, &flow->log, error))
    return false;
  Task *task = flow->task;
  task->callback = (Callback){request->objective, &flow->host, .team = &flow->team};
  const bool worked =
      task_apply(task, request, error) &&
      (!request->objective || callback_prepare(&task->callback, &call->pool, &flow->model.points,
                                               task->sweep.flow, error)) &&
      work(call, error);
  task_release(task);
  return worked;
}

static bool work_actively(Call *call, Need need, bool nested, Work *work, Error *error) {
  const bool worked = need <= NEEDS_STEADY
                          ? work_with_controls(call, work, error)
                          : (nested || rest(call->flow, error)) && work(call, error);
  team_meet(&call->flow->team, (Notice){.done = true});
  return worked && pool_check(&call->pool, error) && pool_check(&call->result->pool, error);
}

static bool wait_idly(const Call *call) {
  nekadj_case *flow = call->flow;
  Callback callback = {call->request.objective, &flow->host, .team = &flow->team};
  for (Notice notice; !(notice = team_meet(&flow->team, (Notice){0})).done;)
    callback_join(&callback, notice);
  return true;
}

static bool take_flow(nekadj_case *flow, Need need, Error *error) {
  const bool steady = need == NEEDS_STEADY;
  if (need > NEEDS_STEADY || steady == flow->model.settings->goal.steady) return true;
  task_destroy(&flow->task);
  return model_switch(&flow->model, &flow->team, steady, error);
}

static bool perform(Call *call, Need need, bool nested, Work *work, Error *error) {
  const Team *team = &call->flow->team;
  const bool active = is_active(call->flow);
  call->result = result_create(team->all, error);
  return call->result && take_flow(call->flow, need, error) &&
         error_agree(team->all,
                     active ? work_actively(call, need, nested, work, error) : wait_idly(call),
                     error) &&
         (!team->has_idle || result_share(call->result, team->all, !active, error));
}

nekadj_status case_call(Call call, Need need, Work *work, nekadj_result **result) {
  nekadj_case *flow = call.flow;
  const Request *request = &call.request;
  if (!result) return refuse(flow, "there is no place for the result");
  *result = NULL;
  if (!flow || !flow->is_open) return refuse(flow, "the case is not open");
  if (!host_has_mpi()) return refuse(flow, "MPI has been stopped");
  if (request->count < 0 || request->direction_count < 0)
    return refuse(flow, "a count of controls is negative");
  if (request->objective && !request->objective->function)
    return refuse(flow, "the objective has no function");
  const bool nested = flow->is_busy;
  if (nested && need != NEEDS_MESH)
    return refuse(flow, "a callback cannot start another run of the case that has called it");
  Error error = {0};
  host_enter(&flow->host);
  flow->is_busy = true;
  const bool succeeded = perform(&call, need, nested, work, &error);
  flow->is_busy = nested;
  host_leave(&flow->host);
  pool_free(&call.pool);
  if (!succeeded) nekadj_free(&call.result);
  *result = call.result;
  return case_conclude(flow, succeeded, &error);
}

static bool poll_host(void *context, Error *error) {
  nekadj_case *flow = context;
  return parallel_max(flow->team.active, host_wants_stop(&flow->host)) == 0 ||
         error_set(error, ERROR_SUSPENDED, "the caller stopped the run");
}

static bool poll_at_rest(void *context, bool milestone, Error *error) {
  (void)milestone;
  return poll_host(context, error);
}

static void tell_host(void *context, bool lasting, const char *line) {
  progress_show(&((nekadj_case *)context)->progress, lasting, line);
}

Watch case_watch(nekadj_case *flow) {
  flow->progress = progress_start(&flow->log, NULL, -1);
  return (Watch){poll_host, poll_at_rest, tell_host, flow};
}

// Each rank has a folder of its own, so that it needs no disk in common with the others.
static bool make_temporary(nekadj_case *flow, Error *error) {
  const char *root = getenv("TMPDIR");
  if (!root || !root[0]) root = "/tmp";
  Path path = path_join(root, "nekadj-XXXXXX");
  if (mkdtemp(path.text) && realpath(path.text, flow->temporary.text)) return true;
  flow->temporary = (Path){""};
  files_fail(error, "make a folder for checkpoints in", root, errno);
  return error_suffix(error, "; set TMPDIR, or [CHECKPOINT] directory");
}

bool case_checkpoints(nekadj_case *flow, ckpt_options *options, Error *error) {
  *options = flow->model.settings->checkpoint;
  if (options->directory || !checkpoint_reaches_disk(options->strategy)) return true;
  options->directory = flow->temporary.text;
  options->ranks_per_file = 1;
  return error_agree(flow->team.active, flow->temporary.text[0] || make_temporary(flow, error),
                     error);
}
