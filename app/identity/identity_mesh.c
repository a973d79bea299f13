#include "app/identity/identity_mesh.h"

#include <ctype.h>
#include <string.h>

#include "base/hash.h"
#include "base/vector.h"

// Whole numbers of this size add up exactly, in any order.
enum { MARK_BITS = 20 };

// Each point of each element has a mark, and a node gets the sum of its points' marks.
Digest identity_of_connections(const Space *space, double *field, double *scratch) {
  const Mesh *mesh = space->mesh;
  vector_zero(space->field_size, field);
  for (LocalIndex element = 0; element < mesh->element_count; element++) {
    const uint64_t hash = hash_mix(0, (uint64_t)mesh->element_ids[element]);
    for (int i = 0; i < mesh->element_size; i++)
      scratch[i] = (double)(hash_mix(hash, (uint64_t)i) >> (64 - MARK_BITS));
    mesh_scatter_add(mesh, element, 1, scratch, field);
  }
  space_assemble(space, field);
  return digest_field(mesh, field, scratch);
}

static uint64_t hash_boundary(const Problem *problem, const Label *names, int boundary) {
  const BoundaryKind kind = problem->velocity.boundaries[boundary].kind;
  uint64_t precedence = 0;
  for (int b = 0; kind == BOUNDARY_VALUE && b < boundary; b++)
    precedence += problem->velocity.boundaries[b].kind == BOUNDARY_VALUE;
  uint64_t hash = hash_mix(hash_mix(0, kind), precedence);
  for (const char *c = names[boundary].name; *c; c++)
    hash = hash_mix(hash, (uint64_t)tolower((unsigned char)*c));
  return hash;
}

Digest identity_of_faces(const Mesh *mesh, const Problem *problem, const Label *names) {
  uint64_t sum = 0;
  for (const BoundaryFace *face = mesh->faces; face < mesh->faces + mesh->face_count; face++)
    sum += hash_mix(hash_boundary(problem, names, face->boundary),
                    (uint64_t)(6 * mesh->element_ids[face->element] + face->side));
  MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_UINT64_T, MPI_SUM, mesh->comm);
  return (Digest){.probe = hash_to_real(sum)};
}

Digest identity_of_codes(const ScalarCodes *codes) {
  uint64_t hash = 0;
  for (int i = 0; i < codes->record_count; i++) {
    const FaceRecord *record = &codes->records[i];
    uint64_t bits[2];
    memcpy(bits, record->numbers, sizeof bits);
    hash = hash_mix(hash_mix(hash_mix(hash, (uint64_t)record->face), bits[0]), bits[1]);
    for (const char *c = record->code; *c; c++) hash = hash_mix(hash, (unsigned char)*c);
  }
  return (Digest){.probe = hash_to_real(hash)};
}
