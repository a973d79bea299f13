#include "sem/mesh/input/mesh_unstructured.h"

#include <string.h>

#include "base/parallel.h"
#include "sem/mesh/halo.h"
#include "sem/mesh/input/input_mesh_deal.h"
#include "sem/mesh/input/input_mesh_extrude.h"
#include "sem/mesh/input/input_mesh_partition.h"
#include "sem/mesh/input/node_numbering.h"
#include "sem/mesh/turns.h"

// A node's global number is that of the lowest class on its corner, edge, face or interior, and its
// place there, counted from that class and first towards the lowest class beside it.
static GlobalIndex node_id(const Mesh *mesh, const DealtElement *element, int node, bool *shared) {
  const int order = mesh->order;
  int origin = 0, inner = 0, steps[3] = {0}, places[3] = {0};
  for (int axis = 0, step = 1; axis < mesh->dimension; axis++, step *= 4, node /= order + 1) {
    const int place = node % (order + 1);
    origin += step * (place == 0 ? 0 : place == order ? 3 : 1);
    if (place == 0 || place == order) continue;
    steps[inner] = step;
    places[inner++] = place;
  }
  *shared = element->shared >> origin & 1;
  const int *classes = element->classes + origin;
  int lowest = 0, flips = 0;
  for (int bits = 1; bits < 1 << inner; bits++) {
    const int offset = (bits & 1) * steps[0] + (bits / 2 & 1) * steps[1] + bits / 4 * steps[2];
    if (classes[offset] > classes[lowest]) continue;
    lowest = offset;
    flips = bits;
  }
  for (int i = 0; i < inner; i++)
    if (flips >> i & 1) {
      places[i] = order - places[i];
      steps[i] = -steps[i];
    }
  const bool swapped = inner == 2 && classes[lowest + steps[1]] < classes[lowest + steps[0]];
  return (GlobalIndex)classes[lowest] * mesh->element_size + places[swapped] +
         order * (places[!swapped] + order * places[2]);
}

static void *copy_into(Pool *pool, const void *items, size_t count, size_t size) {
  void *copy = pool_take(pool, count, size);
  return copy ? memcpy(copy, items, count * size) : NULL;
}

static bool number_nodes(Mesh *mesh, Pool *scratch, const DealtElement *elements, Error *error) {
  const size_t points = (size_t)mesh->element_count * mesh->element_size;
  if (!mesh_check_size(mesh, mesh->element_count, error)) return false;
  NodeNumbering numbering = node_numbering_create(scratch, points);
  LocalIndex *border = pool_take(scratch, points, sizeof *border);
  LocalIndex *nodes = mesh->element_nodes = pool_take(&mesh->pool, points, sizeof(LocalIndex));
  if (!pool_check(scratch, error) || !pool_check(&mesh->pool, error)) return false;
  for (LocalIndex element = 0; element < mesh->element_count; element++)
    for (int i = 0; i < mesh->element_size; i++) {
      bool shared = false;
      const GlobalIndex id = node_id(mesh, &elements[element], i, &shared);
      const LocalIndex next = numbering.count, node = node_numbering_touch(&numbering, id);
      if (shared && node == next) border[mesh->border_count++] = node;
      *nodes++ = node;
    }
  mesh->node_count = numbering.count;
  mesh->node_ids = copy_into(&mesh->pool, numbering.ids, mesh->node_count, sizeof(GlobalIndex));
  mesh->border_nodes = copy_into(&mesh->pool, border, mesh->border_count, sizeof(LocalIndex));
  return pool_check(&mesh->pool, error);
}

static bool place_element(Mesh *mesh, LocalIndex element, const DealtElement *dealt, Error *error) {
  const int size = mesh->element_size, line = mesh->order + 1;
  double *positions = mesh->element_positions + (size_t)element * mesh->dimension * size;
  for (int i = 0; i < size; i++) {
    const Point reference = {
        {mesh->lobatto[i % line], mesh->lobatto[i / line % line], mesh->lobatto[i / line / line]}};
    const Point position = shape_position(&dealt->element.shape, mesh->dimension, reference);
    if (!isfinite(point_norm(position)))
      return error_set(error, ERROR_INPUT, "element %d: its curves give it no shape",
                       dealt->number + 1);
    point_store(mesh->dimension, position, positions + i, size);
  }
  return true;
}

static bool fill_elements(Mesh *mesh, const DealtElement *elements, Error *error) {
  const size_t count = mesh->element_count, sides = 2 * (size_t)mesh->dimension;
  mesh->element_ids = pool_take(&mesh->pool, count, sizeof(GlobalIndex));
  mesh->faces = pool_take(&mesh->pool, count * sides, sizeof(BoundaryFace));
  mesh->periodic_faces = pool_take(&mesh->pool, count * sides, sizeof(PeriodicFace));
  mesh->element_positions = pool_doubles(&mesh->pool, count * mesh->dimension * mesh->element_size);
  mesh->positions = pool_doubles(&mesh->pool, (size_t)mesh->dimension * mesh->node_count);
  if (!pool_check(&mesh->pool, error)) return false;
  for (LocalIndex element = 0; element < mesh->element_count; element++) {
    mesh->element_ids[element] = elements[element].number;
    for (int side = 0; side < (int)sides; side++) {
      const InputFace *face = &elements[element].element.faces[side];
      if (face->boundary >= 0)
        mesh->faces[mesh->face_count++] = (BoundaryFace){element, side, face->boundary};
      if (face->pair != NO_PAIR)
        mesh->periodic_faces[mesh->periodic_count++] = (PeriodicFace){element, side, face->pair};
    }
    if (!place_element(mesh, element, &elements[element], error)) return false;
  }
  return true;
}

// Keeps the lowest of each node's copies on this rank, and minus its height.
static void keep_lowest_copies(Mesh *mesh, double *depths) {
  const size_t size = mesh->element_size, nodes = mesh->node_count;
  for (size_t node = 0; node < nodes; node++) depths[node] = -INFINITY;
  for (size_t i = 0; i < mesh->element_count * size; i++) {
    const double *own = mesh->element_positions + i / size * mesh->dimension * size + i % size;
    const Point copy = point_load(mesh->dimension, own, size);
    const double depth = -point_height(copy);
    const LocalIndex node = mesh->element_nodes[i];
    if (depth < depths[node]) continue;
    for (int axis = 0; axis < 3 && axis < mesh->dimension; axis++) {
      double *kept = &mesh->positions[axis * nodes + node];
      *kept = depth > depths[node] ? copy.x[axis] : fmax(*kept, copy.x[axis]);
    }
    depths[node] = depth;
  }
}

// A node's copies differ by rounding, or by a periodic motion. Taking the lowest depends neither on
// the ranks nor on the elements' numbers, and puts a periodic node where a box puts it.
static bool place_nodes(Mesh *mesh, Pool *scratch, Error *error) {
  const size_t nodes = mesh->node_count;
  double *depths = pool_doubles(scratch, nodes), *deepest = pool_doubles(scratch, nodes);
  Halo *halo = NULL;
  if (!halo_create(scratch, mesh, &halo, error)) return false;
  keep_lowest_copies(mesh, depths);
  memcpy(deepest, depths, nodes * sizeof *depths);
  halo_combine(halo, HALO_MAX, 1, deepest);
  for (size_t i = 0; i < mesh->dimension * nodes; i++)
    if (depths[i % nodes] < deepest[i % nodes]) mesh->positions[i] = -INFINITY;
  halo_combine(halo, HALO_MAX, mesh->dimension, mesh->positions);
  return true;
}

static bool create(MPI_Comm comm, const InputMesh *input, int order, Mesh **created, Error *error) {
  Mesh *mesh = *created = mesh_begin(comm, input->outline.dimension, order, error);
  if (!mesh) return false;
  mesh->total_elements = input->outline.element_count;
  InputPairs pairs = input->pairs;
  MPI_Bcast(&pairs, sizeof pairs, MPI_BYTE, 0, comm);
  mesh->pair_count = pairs.count <= MOST_PAIRS ? pairs.count : 0;
  Pool scratch = {0};
  DealtElement *elements = NULL;
  const bool made =
      input_mesh_deal(comm, input, &scratch, &mesh->element_count, &elements, error) &&
      error_agree(comm,
                  number_nodes(mesh, &scratch, elements, error) &&
                      fill_elements(mesh, elements, error),
                  error) &&
      place_nodes(mesh, &scratch, error) && (!pairs.turned || turns_find(mesh, false, error));
  pool_free(&scratch);
  if (!made) mesh_destroy(created);
  return made;
}

static const InputMesh *with_layers(const InputMesh *input, Pool *scratch, Error *error) {
  return input->outline.extrusion.layers > 0 ? input_mesh_extrude(input, scratch, error) : input;
}

bool mesh_create_unstructured(MPI_Comm comm, const InputMesh *input, int order, Mesh **created,
                              Error *error) {
  *created = NULL;
  Pool scratch = {0};
  const InputMesh *whole = with_layers(input, &scratch, error);
  const bool made = error_agree(comm, whole != NULL, error) && whole &&
                    create(comm, whole, order, created, error);
  if (made) (*created)->input = input;
  pool_free(&scratch);
  return made;
}

bool mesh_unstructured_relocate(const Mesh *mesh, int ranks, int *owners, Error *error) {
  Pool scratch = {0};
  int *all = pool_take(&scratch, (size_t)mesh->total_elements, sizeof *all);
  bool divided = pool_check(&scratch, error);
  if (divided && parallel_rank(mesh->comm) == 0) {
    const InputMesh *whole = with_layers(mesh->input, &scratch, error);
    divided = whole && input_mesh_partition(whole, ranks, all, error);
  }
  divided = error_agree(mesh->comm, divided, error);
  if (divided) MPI_Bcast(all, (int)mesh->total_elements, MPI_INT, 0, mesh->comm);
  for (LocalIndex element = 0; divided && element < mesh->element_count; element++)
    owners[element] = all[mesh->element_ids[element]];
  pool_free(&scratch);
  return divided;
}
