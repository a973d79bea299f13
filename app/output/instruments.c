#include "app/output/instruments.h"

#include "io/tables/table.h"
#include "sem/operators/probe.h"
#include "sem/operators/surface.h"

enum { LONGEST_CELL = 32 };

static void print_header(const OutputRule *output, int dimension, FILE *stream) {
  for (int p = 0; p < output->probe_count; p++)
    for (int c = 0; c <= dimension; c++)
      fprintf(stream, ",probe%d_%c", p + 1, c < dimension ? "uvw"[c] : 'p');
  for (int f = 0; f < output->force_count; f++)
    for (int c = 0; c < dimension; c++) {
      fputs(",force_", stream);
      for (const char *letter = output->force_names[f]; *letter; letter++)
        fputc(*letter == ',' || *letter == '"' ? '_' : *letter, stream);
      fprintf(stream, "_%c", "xyz"[c]);
    }
}

static const char *make_header(Pool *pool, const OutputRule *output, int dimension, int columns) {
  const size_t size = (size_t)columns * (LONGEST_CELL + sizeof(Label)) + 1;
  char *header = pool_take(pool, size, 1);
  FILE *stream = header ? fmemopen(header, size, "w") : NULL;
  if (!stream) return NULL;
  print_header(output, dimension, stream);
  fclose(stream);
  return header;
}

bool instruments_init(Instruments *self, Pool *pool, const Space *space, const Settings *settings,
                      Error *error) {
  const OutputRule *output = &settings->output;
  MPI_Comm comm = space->mesh->comm;
  const int dimension = space->mesh->dimension,
            probe_columns = output->probe_count * (dimension + 1);
  const int count = probe_columns + output->force_count * dimension;
  *self = (Instruments){count,
                        probe_columns,
                        pool_take(pool, count, sizeof(LinearFunctional)),
                        pool_doubles(pool, count),
                        make_header(pool, output, dimension, count),
                        pool_take(pool, count + 1, LONGEST_CELL)};
  if (!pool_agree(pool, comm, error) ||
      !error_agree(
          comm, self->header || error_set(error, ERROR_RUN, "out of memory for a table's header"),
          error))
    return false;
  if (!probes_create(pool, space, output->probe_count, output->probes, self->functionals, error))
    return case_file_blame(settings->file, "OUTPUT", "probes", error);
  for (int i = 0; i < output->force_count * dimension; i++) {
    double direction[3] = {0};
    direction[i % dimension] = 1;
    self->functionals[probe_columns + i] =
        surface_force(pool, space, output->forces[i / dimension], direction);
  }
  return pool_agree(pool, comm, error);
}

void instruments_read(const Instruments *self, const Sweep *sweep) {
  if (self->count == 0) return;
  const Flow *flow = sweep->flow;
  for (int i = 0; i < self->count; i++)
    self->values[i] =
        (i < self->probe_columns ? 1 : flow_density(flow) * flow_viscosity(flow)) *
            linear_functional_read_velocity(&self->functionals[i], flow->space,
                                            sweep->state.velocity) +
        flow_density(flow) * linear_functional_read_pressure(&self->functionals[i], flow->space,
                                                             sweep->state.pressure);
  mesh_sums(flow->space->mesh, self->count, self->values);
  char *end = self->row;
  for (int i = 0; i < self->count; i++)
    end += snprintf(end, LONGEST_CELL, "," TABLE_REAL, self->values[i]);
}
