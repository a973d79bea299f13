#include "sem/mesh/input/input_mesh_search.h"

#include <float.h>
#include <stdlib.h>

typedef struct FaceHeight {
  double height;
  int face;
} FaceHeight;

static int by_height(const void *first, const void *second) {
  const FaceHeight *a = first, *b = second;
  return a->height != b->height ? (a->height > b->height) - (a->height < b->height)
                                : a->face - b->face;
}

// Many meshes have passed through single precision, which thin elements feel most.
static double tolerance_of(const Shape *shape, int dimension) {
  double shortest = INFINITY, farthest = 0;
  for (int a = 0; a < 1 << dimension; a++) {
    const Point corner = shape->points[shape_corner(a)];
    farthest = fmax(farthest, point_norm(corner));
    for (int b = 0; b < a; b++)
      shortest = fmin(shortest, point_distance(corner, shape->points[shape_corner(b)]));
  }
  return fmin(shortest / 10, fmax(shortest / 1000, 8 * FLT_EPSILON * farthest));
}

bool face_search_init(FaceSearch *search, Pool *pool, const InputMesh *mesh, Error *error) {
  const int elements = mesh->outline.element_count, dimension = mesh->outline.dimension;
  *search = (FaceSearch){mesh, pool_doubles(pool, (size_t)elements), 0,
                         pool_take(pool, (size_t)elements * 2 * dimension, sizeof(FaceHeight))};
  if (!pool_check(pool, error)) return false;
  for (int element = 0; element < elements; element++) {
    search->tolerances[element] = tolerance_of(&mesh->elements[element].shape, dimension);
    if (!(search->tolerances[element] > 0))
      return error_set(error, ERROR_INPUT,
                       "element %d has two corners in one place; only quadrilaterals and "
                       "hexahedra are supported",
                       element + 1);
  }
  for (int face = 0; face < 6 * elements; face = input_mesh_next_face(mesh, face))
    search->sorted[search->count++] =
        (FaceHeight){point_height(input_face_center(mesh, face)), face};
  qsort(search->sorted, search->count, sizeof(FaceHeight), by_height);
  return true;
}

int face_search_find(const FaceSearch *search, Point center, double tolerance, int most,
                     int *faces) {
  const double height = point_height(center);
  size_t first = 0;
  for (size_t end = search->count; first < end;) {
    const size_t middle = (first + end) / 2;
    if (search->sorted[middle].height < height - tolerance)
      first = middle + 1;
    else
      end = middle;
  }
  int found = 0;
  for (size_t i = first; i < search->count && found < most; i++) {
    if (search->sorted[i].height > height + tolerance) break;
    const int face = search->sorted[i].face;
    if (point_distance(input_face_center(search->mesh, face), center) <=
        fmin(tolerance, search->tolerances[face / 6]))
      faces[found++] = face;
  }
  return found;
}
