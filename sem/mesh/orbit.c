#include "sem/mesh/orbit.h"

// A corner of a cell that is periodic three ways is three motions from the farthest copy.
enum { LONGEST_CHAIN = 3 };

static const double SAME_PLACE = 0.1; // of the spacing

// Two rotations that reach one place differ by a turn about an axis through the node. The distance
// that a turn moves a point is that from its axis, times about the difference of the matrices.
static void add_image(Orbit *orbit, Image image, double spacing) {
  for (const Image *known = orbit->images; known < orbit->images + orbit->count; known++) {
    const bool alike = motion_same_rotation(image.rotation, known->rotation);
    const Matrix difference = matrix_add(image.rotation, -1, known->rotation);
    const double scale = alike ? 1 : matrix_norm(difference);
    if (point_distance(image.position, known->position) > SAME_PLACE * spacing * scale) continue;
    if (!alike)
      orbit->across = matrix_add(orbit->across, 2 / (scale * scale),
                                 matrix_product(matrix_transpose(difference), difference));
    return;
  }
  if (orbit->count < MOST_IMAGES) orbit->images[orbit->count++] = image;
}

static Image move(const Motion *motion, const Image *image) {
  return (Image){motion_apply(motion, image->position),
                 matrix_product(motion->rotation, image->rotation)};
}

void orbit_find(Orbit *orbit, Point position, double spacing, uint64_t pairs,
                const Motion *motions) {
  orbit->count = 1;
  orbit->images[0] = (Image){position, matrix_identity()};
  orbit->across = (Matrix){0};
  for (int length = 0, next = 0; length < LONGEST_CHAIN; length++)
    for (const int end = orbit->count; next < end; next++)
      for (int pair = 0; pair < 64; pair++) {
        if (!(pairs >> pair & 1)) continue;
        const Motion inverse = motion_inverse(&motions[pair]);
        add_image(orbit, move(&motions[pair], &orbit->images[next]), spacing);
        add_image(orbit, move(&inverse, &orbit->images[next]), spacing);
      }
}

const Image *orbit_nearest(const Orbit *orbit, Point position) {
  const Image *nearest = orbit->images;
  for (const Image *image = nearest; image < orbit->images + orbit->count; image++)
    if (point_distance(image->position, position) < point_distance(nearest->position, position))
      nearest = image;
  return nearest;
}
