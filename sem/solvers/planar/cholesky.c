#include "sem/solvers/planar/cholesky.h"

#include "base/vector.h"

enum { CHOLESKY_TAG = 7 };

// The fronts' lists of slots follow one another, and are asked of memory so far ahead.
enum { SLOTS_AHEAD = 256 };

Cholesky cholesky_create(Pool *pool, const Fronts *fronts) {
  return (Cholesky){fronts, pool_doubles(pool, TILE * fronts->factor_size),
                    pool_doubles(pool, (size_t)MOST_SIDES * fronts->most_rows)};
}

static Panel panel_of(const Cholesky *self, const Front *front) {
  return (Panel){self->panels + front->panel, self->fronts->factor_size};
}

static void send(const Mesh *mesh, int rank, int count, const double *values) {
  profiler_count(mesh->profiler, "message bytes", 8.0 * count);
  const int timer = profiler_enter(mesh->profiler, "MPI_Send");
  MPI_Send(values, count, MPI_DOUBLE, rank, CHOLESKY_TAG, mesh->comm);
  profiler_leave(mesh->profiler, timer);
}

static void receive(const Mesh *mesh, int rank, int count, double *values) {
  const int timer = profiler_enter(mesh->profiler, "MPI_Recv");
  MPI_Recv(values, count, MPI_DOUBLE, rank, CHOLESKY_TAG, mesh->comm, MPI_STATUS_IGNORE);
  profiler_leave(mesh->profiler, timer);
}

// Adds a child's update to its parent's matrix. Both are lower triangles.
static void extend_add(const Front *child, const double *update, size_t size, double *matrix) {
  const int count = child->shape.border;
  for (int j = 0; j < count; j++, update += count) {
    const size_t column = child->places[j];
    matrix[column * size + column] += update[j];
    for (int i = j + 1; i < count; i++) {
      const size_t row = child->places[i];
      matrix[row > column ? column * size + row : row * size + column] +=
          row == column ? 2 * update[i] : update[i];
    }
  }
}

static bool eliminate(const Cholesky *self, const Front *front, double *stack, double *matrix) {
  const size_t size = front->shape.pivots + front->shape.border;
  vector_zero(size * size, matrix);
  for (int i = 0; i < front->child_count; i++) {
    const Front *child = &self->fronts->fronts[front->children[i]];
    extend_add(child, stack + child->update, size, matrix);
  }
  const bool definite = panel_eliminate(front->shape, matrix);
  panel_pack(front->shape, matrix, panel_of(self, front));
  panel_copy_update(front->shape, matrix, stack + front->update);
  return definite;
}

// Goes on after a failure, since other ranks wait for the update.
static bool factor(const Cholesky *self, ElementMatrices matrices, double *stack, double *matrix) {
  const Fronts *tree = self->fronts;
  const Front *last = &tree->fronts[tree->count - 1];
  bool definite = true;
  for (const Front *front = tree->fronts; front <= last; front++) {
    const int border = front->shape.border;
    if (front->kind == FRONT_ELEMENT)
      definite &= matrices.fill(matrices.context, front->source, stack + front->update);
    else if (front->kind == FRONT_REMOTE)
      receive(tree->mesh, front->source, border * border, stack + front->update);
    else
      definite &= eliminate(self, front, stack, matrix);
  }
  if (tree->parent_rank >= 0)
    send(tree->mesh, tree->parent_rank, last->shape.border * last->shape.border,
         stack + last->update);
  return definite;
}

bool cholesky_factor(const Cholesky *self, ElementMatrices matrices, Error *error) {
  const Fronts *tree = self->fronts;
  const int timer = profiler_enter(tree->mesh->profiler, "factorization");
  Pool scratch = {0};
  double *stack = pool_doubles(&scratch, tree->stack_size);
  double *matrix = pool_doubles(&scratch, (size_t)tree->most_rows * tree->most_rows);
  const bool factored =
      pool_agree(&scratch, tree->mesh->comm, error) &&
      error_agree(tree->mesh->comm,
                  factor(self, matrices, stack, matrix) ||
                      error_set(error, ERROR_RUN,
                                "the %s equation is singular to the direct solver; try [GENERAL] "
                                "solver = iterative",
                                matrices.name),
                  error);
  pool_free(&scratch);
  profiler_leave(tree->mesh->profiler, timer);
  return factored;
}

// These two move a front's border between the vectors and `values`, which is [side][stride].
static void gather(const Fronts *tree, const Front *front, int sides, const double *vectors,
                   double *restrict values, int stride) {
  const double *second = vectors + tree->slot_count;
  for (int i = front->shape.border; i-- > 0;) {
    __builtin_prefetch(front->slots + i - SLOTS_AHEAD);
    values[i] = vectors[front->slots[i]];
    if (sides == 2) values[stride + i] = second[front->slots[i]];
  }
}

static void scatter_add(const Fronts *tree, const Front *front, int sides, const double *values,
                        int stride, double *restrict vectors) {
  double *second = vectors + tree->slot_count;
  for (int i = 0; i < front->shape.border; i++) {
    __builtin_prefetch(front->slots + i + SLOTS_AHEAD);
    vectors[front->slots[i]] += values[i];
    if (sides == 2) second[front->slots[i]] += values[stride + i];
  }
}

static void substitute_forward(const Cholesky *self, const Front *front, int sides,
                               double *vectors) {
  const Fronts *tree = self->fronts;
  const int rows = panel_rows(front->shape), padded = panel_padded(front->shape.pivots);
  double *pivots = vectors + front->first_slot;
  if (front->kind == FRONT_REMOTE) {
    receive(tree->mesh, front->source, sides * front->shape.border, self->work);
    scatter_add(tree, front, sides, self->work, front->shape.border, vectors);
  }
  if (padded == 0) return;
  panel_apply(front->shape, panel_of(self, front), sides, pivots, tree->slot_count, self->work);
  for (int side = 0; side < sides; side++)
    vector_copy(padded, self->work + side * rows, pivots + side * tree->slot_count);
  scatter_add(tree, front, sides, self->work + padded, rows, vectors);
}

static void substitute_back(const Cholesky *self, const Front *front, int sides, double *vectors) {
  const Fronts *tree = self->fronts;
  const int rows = panel_rows(front->shape), padded = panel_padded(front->shape.pivots);
  double *pivots = vectors + front->first_slot;
  if (front->kind == FRONT_REMOTE) {
    gather(tree, front, sides, vectors, self->work, front->shape.border);
    send(tree->mesh, front->source, sides * front->shape.border, self->work);
  }
  if (padded == 0) return;
  for (int side = 0; side < sides; side++) {
    for (int i = rows - TILE; i < rows; i++) self->work[side * rows + i] = 0;
    vector_copy(padded, pivots + side * tree->slot_count, self->work + side * rows);
  }
  gather(tree, front, sides, vectors, self->work + padded, rows);
  panel_apply_transpose(front->shape, panel_of(self, front), sides, self->work, pivots,
                        tree->slot_count);
}

// Hands the last front's border to the parent's rank, and gets the solution there in return.
static void consult_parent(const Cholesky *self, int sides, double *vectors) {
  const Fronts *tree = self->fronts;
  const Front *last = &tree->fronts[tree->count - 1];
  const int border = last->shape.border;
  gather(tree, last, sides, vectors, self->work, border);
  send(tree->mesh, tree->parent_rank, sides * border, self->work);
  receive(tree->mesh, tree->parent_rank, sides * border, self->work);
  for (int side = 0; side < sides; side++)
    vector_copy(border, self->work + side * border,
                vectors + (side + 1) * tree->slot_count - border);
}

void cholesky_solve(const Cholesky *self, int sides, double *vectors) {
  const Fronts *tree = self->fronts;
  for (int i = 0; i < tree->count; i++) substitute_forward(self, &tree->fronts[i], sides, vectors);
  if (tree->parent_rank >= 0) consult_parent(self, sides, vectors);
  for (int i = tree->count; i-- > 0;) substitute_back(self, &tree->fronts[i], sides, vectors);
}
