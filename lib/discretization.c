#include "lib/discretization.h"

#include <math.h>

#include "sem/mesh/input/mesh_unstructured.h"
#include "sem/solvers/planar/planar.h"

#define KINDS(ENTRY) ENTRY(DIRECT_SOLVER) ENTRY(ITERATIVE_SOLVER)
#define DECLARE(name) extern const SolverMethods name;
#define ADDRESS(name) &(name),
KINDS(DECLARE)
const SolverMethods *const SOLVERS[] = {KINDS(ADDRESS) NULL};

// `auto` spends no more than this on the planar solver's factors, over all ranks. Their largest
// fronts have one rank each, so a larger mesh on many ranks does better with iterations.
static const double MOST_FACTOR_BYTES = 4.0 * (1 << 30);

static bool is_planar(const Discretization *self) {
  if (!self->input) return self->box.dimension == 2;
  return self->input->outline.dimension == 2 && self->input->outline.extrusion.layers == 0;
}

static bool suits_planar_solver(const Discretization *self) {
  return is_planar(self) && planar_factor_bytes(discretization_elements(self), self->order,
                                                1 + self->scalar_count) <= MOST_FACTOR_BYTES;
}

// To a user the planar solver is the direct one, off plain boxes.
const SolverMethods *discretization_solver(const Discretization *self) {
  const bool plain_box =
      !self->input && !self->map.evaluate && !self->displaced && !self->inseparable;
  if (self->solver == &DIRECT_SOLVER && !plain_box && is_planar(self)) return &PLANAR_SOLVER;
  if (self->solver) return self->solver;
  for (const SolverMethods *const *solver = SOLVERS; plain_box && *solver; solver++)
    if ((*solver)->suits_box && (*solver)->suits_box(&self->box, self->order)) return *solver;
  return suits_planar_solver(self) ? &PLANAR_SOLVER : &ITERATIVE_SOLVER;
}

double discretization_elements(const Discretization *self) {
  const int *counts = self->box.elements;
  if (!self->input) return (double)counts[0] * counts[1] * counts[2];
  const InputOutline *outline = &self->input->outline;
  return outline->element_count * fmax(1, outline->extrusion.layers);
}

static Box box_of(const Discretization *self) {
  Box box = self->box;
  box.in_blocks = !self->keeps_pencils && !discretization_solver(self)->suits_box;
  return box;
}

int discretization_usable_ranks(const Discretization *self, int ranks) {
  const Box box = box_of(self);
  return self->input ? (int)fmin(ranks, discretization_elements(self))
                     : box_usable_ranks(&box, ranks);
}

bool discretization_create_mesh(const Discretization *self, MPI_Comm comm, Mesh **created,
                                Error *error) {
  const Box box = box_of(self);
  return self->input ? mesh_create_unstructured(comm, self->input, self->order, created, error)
                     : mesh_create_box(comm, &box, self->order, created, error);
}
