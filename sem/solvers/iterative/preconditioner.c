#include "sem/solvers/iterative/preconditioner.h"

#include "sem/solvers/iterative/coarse_correction.h"
#include "sem/solvers/iterative/finite_volumes.h"
#include "sem/solvers/iterative/schwarz.h"

struct Preconditioner {
  const Boundary *boundary;
  Rims rims;
  Schwarz *schwarz;
  LowestOrder *lowest;
  Multigrid *volumes; // in place of those two, or NULL
};

bool preconditioner_create(Pool *pool, const Boundary *boundary, const Problem *problem,
                           Preconditioner **created, Error *error) {
  const Space *space = boundary->space;
  Preconditioner *self = *created = pool_take(pool, 1, sizeof *self);
  if (!pool_agree(pool, space->mesh->comm, error)) return false;
  self->boundary = boundary;
  return rims_init(&self->rims, pool, space->mesh, error) &&
         schwarz_create(pool, space, problem, &self->rims, &self->schwarz, error) &&
         lowest_order_create(pool, boundary, problem, &self->lowest, error);
}

bool preconditioner_use_multigrid(Preconditioner *self, const Problem *problem, Error *error) {
  lowest_order_release(self->lowest);
  return finite_volumes_create(self->boundary, problem, &self->rims, &self->volumes, error);
}

void preconditioner_release(Preconditioner *self) {
  if (!self) return;
  lowest_order_release(self->lowest);
  multigrid_destroy(&self->volumes);
}

void preconditioner_apply(const Preconditioner *self, const double *residual, double *pressure) {
  if (self->volumes) {
    Profiler *profiler = self->boundary->space->mesh->profiler;
    const int timer = profiler_enter(profiler, "multigrid");
    multigrid_apply(self->volumes, residual, pressure);
    profiler_leave(profiler, timer);
  } else {
    schwarz_apply(self->schwarz, residual, pressure);
    lowest_order_add(self->lowest, residual, pressure);
  }
}
