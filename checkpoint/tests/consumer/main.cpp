#include <nekadj/checkpoint.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <iterator>

#ifdef HAS_FORTRAN
extern "C" void describe_module(int64_t *facts);

static bool module_matches_header() {
  const int64_t expected[] = {sizeof(ckpt_options),
                              sizeof(ckpt_callbacks),
                              sizeof(ckpt_event),
                              sizeof(ckpt_report),
                              sizeof(ckpt_workload),
                              sizeof(ckpt_prediction),
                              sizeof(ckpt_record),
                              2,
                              1000000,
                              -1,
                              CKPT_SUSPENDED,
                              CKPT_ERROR_ARGUMENT,
                              1,
                              1,
                              0};
  int64_t facts[sizeof expected / sizeof *expected];
  describe_module(facts);
  return std::equal(std::begin(expected), std::end(expected), facts);
}
#endif

static bool errors_name_their_cause() {
  ckpt_options options = ckpt_default_options();
  options.directory = "/dev/null";
  const ckpt_callbacks callbacks = {};
  ckpt_workload workload = {};
  ckpt_handle *handle;
  ckpt_create(&options, &callbacks, &handle);
  ckpt_probe(handle, &workload);
  const bool named = std::strstr(ckpt_message(handle), std::strerror(ENOTDIR)) != nullptr;
  ckpt_destroy(&handle);
  return named;
}

int main() {
  if (!errors_name_their_cause()) return 3;
  ckpt_options options = ckpt_default_options();
  options.schedule = CKPT_REVOLVE;
  options.stride = 250;
  ckpt_workload workload = {};
  workload.steps = 250;
  workload.step_seconds = 1;
  ckpt_prediction prediction;
  if (ckpt_predict(&options, &workload, &prediction) != CKPT_OK) return 1;
#ifdef HAS_FORTRAN
  if (!module_matches_header()) return 2;
#endif
  return prediction.replayed_steps != 199;
}
