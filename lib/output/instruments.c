#include "lib/output/instruments.h"

#include <string.h>

#include "base/parallel.h"
#include "io/tables/table.h"
#include "lib/case/boundaries/scalar_codes.h"
#include "sem/measures/probe.h"
#include "sem/measures/surface.h"

enum { LONGEST_CELL = 32 };

// Fills in the columns and their names.
typedef struct {
  Instruments *instruments;
  Pool *pool;
  const Space *space;
  const Problem *problem;
  FILE *header;
} Builder;

static void add_column(const Builder *builder, Column column) {
  builder->instruments->columns[builder->instruments->count++] = column;
}

static void print_boundary(FILE *stream, const char *prefix, const char *name) {
  fprintf(stream, ",%s_", prefix);
  for (; *name; name++) fputc(*name == ',' || *name == '"' ? '_' : *name, stream);
}

static bool is_temperature(const Problem *problem, int field) {
  return strcmp(problem_field(problem, field)->name, "temperature") == 0;
}

static void add_probe(const Builder *builder, int probe, const LinearFunctional *functionals) {
  const int dimension = builder->space->mesh->dimension;
  for (int c = 0; c <= dimension; c++) {
    fprintf(builder->header, ",probe%d_%c", probe + 1, c < dimension ? "uvw"[c] : 'p');
    add_column(builder, (Column){functionals[c], FIELD_VELOCITY, COLUMN_PROBE});
  }
  for (int i = 1; i <= builder->problem->scalar_count; i++) {
    fprintf(builder->header, ",probe%d_%s", probe + 1,
            is_temperature(builder->problem, i) ? "temp"
                                                : problem_field(builder->problem, i)->name);
    add_column(builder, (Column){functionals[0], i, COLUMN_PROBE});
  }
}

static void add_force(const Builder *builder, int boundary, const char *name) {
  for (int c = 0; c < builder->space->mesh->dimension; c++) {
    const double direction[3] = {c == 0, c == 1, c == 2};
    print_boundary(builder->header, "force", name);
    fprintf(builder->header, "_%c", "xyz"[c]);
    add_column(builder, (Column){surface_force(builder->pool, builder->space, boundary, direction),
                                 FIELD_VELOCITY, COLUMN_FORCE});
  }
}

// A code stands for the faces where this scalar has it.
static LinearFunctional conduction(const Builder *builder, const ScalarCodes *codes, int boundary,
                                   const char *name) {
  const Mesh *mesh = builder->space->mesh;
  LinearFunctional functional = {0};
  for (const BoundaryFace *face = mesh->faces; face < mesh->faces + mesh->face_count; face++) {
    const int piece =
        scalar_codes_piece(codes, face->boundary, scalar_codes_face(codes, mesh, *face));
    if (boundary == BY_CODE ? strcmp(scalar_codes_code(codes, piece), name) == 0
                            : face->boundary == boundary)
      surface_add_conduction(&functional, builder->pool, builder->space, *face);
  }
  return functional;
}

static void add_flux(const Builder *builder, const ScalarCodes *codes, int boundary,
                     const char *name) {
  for (int i = 1; i <= builder->problem->scalar_count; i++) {
    print_boundary(builder->header, "flux", name);
    if (!is_temperature(builder->problem, i))
      fprintf(builder->header, "_%s", problem_field(builder->problem, i)->name);
    add_column(builder,
               (Column){conduction(builder, &codes[i - 1], boundary, name), i, COLUMN_FLUX});
  }
}

static void add_columns(const Builder *builder, const Settings *settings,
                        const LinearFunctional *probes) {
  const OutputRule *output = &settings->output;
  for (int p = 0; p < output->probe_count; p++)
    add_probe(builder, p, probes + p * (builder->space->mesh->dimension + 1));
  for (int i = 0; i < output->forces.count; i++)
    add_force(builder, output->forces.numbers[i], output->forces.names[i]);
  for (int i = 0; i < output->fluxes.count; i++)
    add_flux(builder, settings->codes, output->fluxes.numbers[i], output->fluxes.names[i]);
  if (!builder->problem->flow_rate.fixed) return;
  fputs(",driving_force", builder->header);
  add_column(builder, (Column){.kind = COLUMN_DRIVING_FORCE});
}

bool instruments_init(Instruments *self, Pool *pool, const Space *space, const Settings *settings,
                      Error *error) {
  const OutputRule *output = &settings->output;
  MPI_Comm comm = space->mesh->comm;
  const size_t dimension = space->mesh->dimension, scalars = settings->problem.scalar_count;
  const size_t count = output->probe_count * (dimension + 1 + scalars) +
                       output->forces.count * dimension + output->fluxes.count * scalars +
                       settings->problem.flow_rate.fixed;
  const size_t header_size = count * (LONGEST_CELL + sizeof(Label)) + 1;
  char *header = pool_take(pool, header_size, 1);
  *self = (Instruments){0, pool_take(pool, count, sizeof(Column)), pool_doubles(pool, count),
                        header, pool_take(pool, count + 1, LONGEST_CELL)};
  LinearFunctional *probes = pool_take(pool, output->probe_count * (dimension + 1), sizeof *probes);
  if (!pool_agree(pool, comm, error)) return false;
  if (!probes_create(pool, space, output->probe_count, output->probes, probes, error))
    return case_file_blame(settings->file, "OUTPUT", "probes", error);
  const Builder builder = {self, pool, space, &settings->problem,
                           fmemopen(header, header_size, "w")};
  if (builder.header) {
    add_columns(&builder, settings, probes);
    fclose(builder.header);
  }
  return error_agree(comm,
                     builder.header ||
                         error_set(error, ERROR_RUN, "out of memory for a table's header"),
                     error) &&
         pool_agree(pool, comm, error);
}

// This rank's share.
static double read_column(const Column *column, const Sweep *sweep) {
  const Flow *flow = sweep->flow;
  if (column->kind == COLUMN_DRIVING_FORCE)
    return parallel_rank(flow->space->mesh->comm) == 0 ? sweep->state.driving_force : 0;
  const Material material = flow->data->fields[column->field].material;
  const Field *field = &flow->operators->fields[column->field];
  const double *values = sweep->state.values + field->start;
  return (column->kind == COLUMN_PROBE ? 1 : material.conductivity) *
             linear_functional_read_velocity(&column->functional, &field->space, values) +
         material.density * linear_functional_read_pressure(&column->functional, flow->space,
                                                            sweep->state.pressure);
}

void instruments_read(const Instruments *self, const Sweep *sweep) {
  if (self->count == 0) return;
  for (int i = 0; i < self->count; i++) self->values[i] = read_column(&self->columns[i], sweep);
  mesh_sums(sweep->flow->space->mesh, self->count, self->values);
  char *end = self->row;
  for (int i = 0; i < self->count; i++)
    end += snprintf(end, LONGEST_CELL, "," TABLE_REAL, self->values[i]);
}
