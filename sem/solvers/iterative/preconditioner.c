#include "sem/solvers/iterative/preconditioner.h"

#include "sem/solvers/iterative/coarse_correction.h"
#include "sem/solvers/iterative/finite_volumes.h"
#include "sem/solvers/iterative/schwarz.h"

struct Preconditioner {
  const Boundary *boundary;
  FaceOverlap overlap;
  Schwarz *schwarz;
  CoarseCorrection *coarse;
  Multigrid *volumes; // in place of those two, or NULL
};

bool preconditioner_create(Pool *pool, const Boundary *boundary, Preconditioner **created,
                           Error *error) {
  const Space *space = boundary->space;
  Preconditioner *self = *created = pool_take(pool, 1, sizeof *self);
  if (!pool_agree(pool, space->mesh->comm, error)) return false;
  self->boundary = boundary;
  return face_overlap_init(&self->overlap, pool, space->mesh, error) &&
         schwarz_create(pool, boundary, &self->overlap, &self->schwarz, error) &&
         coarse_correction_create(pool, boundary, &self->coarse, error);
}

bool preconditioner_use_multigrid(Preconditioner *self, Error *error) {
  coarse_correction_release(self->coarse);
  return finite_volumes_create(self->boundary, &self->overlap, &self->volumes, error);
}

void preconditioner_release(Preconditioner *self) {
  if (!self) return;
  coarse_correction_release(self->coarse);
  multigrid_destroy(&self->volumes);
}

void preconditioner_apply(const Preconditioner *self, const double *residual, double *pressure) {
  if (self->volumes) {
    Profiler *profiler = self->boundary->space->mesh->profiler;
    const int timer = profiler_enter(profiler, "multigrid");
    multigrid_apply(self->volumes, residual, pressure);
    profiler_leave(profiler, timer);
  } else {
    coarse_correction_apply(self->coarse, residual, pressure);
    schwarz_add(self->schwarz, residual, pressure);
  }
}
