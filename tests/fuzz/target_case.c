// The case reader. The linker sends its look-ups of files here, so that it opens none.
#include <stdlib.h>
#include <string.h>

#include "io/case/case_stored.h"
#include "io/mesh/mesh_file.h"
#include "lib/case/case_text.h"
#include "lib/case/footprint.h"
#include "target.h"

const bool TARGET_USES_MPI = false;

static const char SQUARE[] =
    "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$PhysicalNames\n1\n1 3 \"right\"\n$EndPhysicalNames\n"
    "$Nodes\n4\n1 0 0 0\n2 1 0 0\n3 1 1 0\n4 0 1 0\n$EndNodes\n$Elements\n5\n1 1 1 1 1 2\n"
    "2 1 1 3 2 3\n3 1 1 4 3 4\n4 1 1 2 4 1\n5 3 0 1 2 3 4\n$EndElements\n";

int any_access(const char *path, int mode) __asm__("__wrap_access");
bool any_mesh(const char *path, Pool *pool, InputMesh *mesh,
              Error *error) __asm__("__wrap_mesh_file_read");
bool any_time(FieldName name, double *time, Error *error) __asm__("__wrap_field_read_time");

int any_access(const char *path, int mode) {
  (void)path, (void)mode;
  return 0;
}

bool any_mesh(const char *path, Pool *pool, InputMesh *mesh, Error *error) {
  (void)path;
  return mesh_file_parse(SQUARE, strlen(SQUARE), pool, mesh, error);
}

bool any_time(FieldName name, double *time, Error *error) {
  (void)name, (void)error;
  *time = 1;
  return true;
}

static bool parse(const char *data, size_t size, Settings **settings, Error *error) {
  CaseFile *file = NULL;
  return case_file_parse("/cases/a.par", data, size, 0, NULL, &file, error) &&
         settings_create(&file, settings, error);
}

static bool evaluate(const VectorFunction *function, Error *error) {
  double values[3];
  return !function->evaluate || case_stored_of(function) ||
         function->evaluate(function->context, 1, 1, (double[]){0.25, 0.5, 0.75}, values, error);
}

// The case as it was run must be a case too.
static void read_printed(const Settings *settings) {
  char *text = case_text(settings->file);
  if (!text) abort();
  Error error;
  Settings *again = NULL;
  if (!parse(text, strlen(text), &again, &error)) {
    fprintf(stderr, "%s\n%s\n", text, error.message);
    abort();
  }
  settings_destroy(&again);
  free(text);
}

bool target_read(const char *data, size_t size, Error *error) {
  Settings *settings = NULL;
  if (!parse(data, size, &settings, error) || !settings) return false;
  read_printed(settings);
  if (!(footprint_estimate(settings, 3).solver > 0)) abort();
  bool finite = evaluate(&settings->problem.velocity.initial, error) &&
                evaluate(&settings->map, error) &&
                evaluate(&settings->problem.velocity.source, error);
  for (int i = 0; i < settings->problem.boundary_count; i++)
    finite = finite && evaluate(&settings->problem.velocity.boundaries[i].value, error);
  settings_destroy(&settings);
  return finite;
}
