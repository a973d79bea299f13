// One face does not tell its motion, since a rectangle fits its partner two ways and a square four.
// So each way is tried on all the faces, and the one that joins the most is taken.
#include "sem/mesh/input/input_mesh_pairs.h"

#include "sem/mesh/input/input_mesh_match.h"
#include "sem/mesh/mesh.h"

// Which loose faces a motion may join.
typedef enum { JOIN_NONE, JOIN_PERIODIC, JOIN_ANY } JoinRule;

// The loose faces of a periodic boundary.
typedef struct {
  int count, first;
  Point center;
} Side;

typedef struct {
  InputMesh *mesh;
  const FaceSearch *search;
  Motion *motions;
  int count;
  int *faces;  // those that are loose, or apart from their partners
  Side *sides; // [label]
} Pairing;

typedef struct {
  Motion motion;
  int joined; // faces
} Candidate;

static bool has_pair(const InputMesh *mesh, int face) {
  const InputFace *own = input_face(mesh, face);
  return own->pair != NO_PAIR ||
         (own->partner != NO_FACE && input_face(mesh, own->partner)->pair != NO_PAIR);
}

static bool may_join(const InputMesh *mesh, int face, JoinRule rule) {
  return input_face_is_loose(mesh, face) &&
         (rule == JOIN_ANY ||
          (rule == JOIN_PERIODIC && input_face(mesh, face)->boundary == LABEL_PERIODIC));
}

static bool carries(const Pairing *self, const Motion *motion, int face, int image) {
  return point_distance(motion_apply(motion, input_face_center(self->mesh, face)),
                        input_face_center(self->mesh, image)) <= self->search->tolerances[face / 6];
}

// The face that the motion lays this one on, if that is its partner or may become it; or NO_FACE.
static int image_of(const Pairing *self, int face, const Motion *motion, JoinRule rule) {
  const InputMesh *mesh = self->mesh;
  int image = input_face(mesh, face)->partner;
  if (has_pair(mesh, face)) return NO_FACE;
  if (image == NO_FACE &&
      !(may_join(mesh, face, rule) &&
        face_search_find(self->search, motion_apply(motion, input_face_center(mesh, face)),
                         self->search->tolerances[face / 6], 1, &image) &&
        image != face && may_join(mesh, image, rule)))
    return NO_FACE;
  return carries(self, motion, face, image) &&
                 faces_fit(self->search, face, image, motion->rotation)
             ? image
             : NO_FACE;
}

// Makes a new pair of all the faces that the motion joins, if there are any.
static void add_pair(Pairing *self, const Motion *motion, JoinRule rule) {
  InputPairs *pairs = &self->mesh->pairs;
  const int pair = pairs->count;
  for (int i = 0; i < self->count; i++) {
    const int face = self->faces[i], image = image_of(self, face, motion, rule);
    if (image == NO_FACE) continue;
    pairs->count = pair + 1;
    pairs->turned |= motion_turns(motion);
    if (pair >= MOST_PAIRS) return;
    input_faces_link(self->mesh, face, image);
    input_face(self->mesh, face)->pair = pair;
    self->motions[pair] = *motion;
  }
}

static MotionFit fit_near(const InputMesh *mesh, int face, int partner) {
  return (MotionFit){.from = input_face_center(mesh, face), .to = input_face_center(mesh, partner)};
}

// A motion from one small face may miss the far ones, so it is fitted again to all that it joins,
// until it joins no more. A half turn joins two faces both ways, which counts once.
static Candidate widen(const Pairing *self, MotionFit fit, JoinRule rule) {
  const int dimension = self->mesh->outline.dimension;
  for (Candidate found = {motion_fit_solve(&fit, dimension), 0};;) {
    int joined = 0;
    motion_fit_center(&fit);
    for (int i = 0; i < self->count; i++) {
      const int face = self->faces[i], image = image_of(self, face, &found.motion, rule);
      if (image == NO_FACE || (image < face && carries(self, &found.motion, image, face))) continue;
      const int turn = faces_match(self->search, face, image, found.motion.rotation).turn;
      faces_add_corners(self->mesh, face, image, turn, &fit);
      joined++;
    }
    if (joined <= found.joined) return found;
    found = (Candidate){motion_fit_solve(&fit, dimension), joined};
  }
}

// Of two motions that join as many faces, the smaller turn is better, and then the one about z.
static bool is_better(const Candidate *a, const Candidate *b) {
  const Matrix difference = matrix_add(a->motion.rotation, -1, b->motion.rotation);
  return a->joined != b->joined ? a->joined > b->joined
                                : matrix_trace(difference) + 1e-3 * difference.rows[2].x[2] > 0;
}

// A guess must lay one side's center on the other's, which spares trying most of them.
static bool carries_center(const Pairing *self, const Motion *motion, int face, int partner) {
  const InputMesh *mesh = self->mesh;
  const Point from = self->sides[input_face(mesh, face)->label].center;
  const Point to = self->sides[input_face(mesh, partner)->label].center;
  const double width =
      point_distance(input_face_corner(mesh, face, 0), input_face_center(mesh, face));
  return point_distance(motion_apply(motion, from), to) <= width / 2;
}

// Tries each way to lay the face on the partner.
static void try_partner(const Pairing *self, int face, int partner, JoinRule rule,
                        Candidate *best) {
  const int dimension = self->mesh->outline.dimension;
  for (int turn = 0; turn < (dimension == 3 ? 8 : 2); turn++) {
    MotionFit fit = fit_near(self->mesh, face, partner);
    faces_add_corners(self->mesh, face, partner, turn, &fit);
    const Motion motion = motion_fit_solve(&fit, dimension);
    if ((rule == JOIN_PERIODIC && !carries_center(self, &motion, face, partner)) ||
        !faces_fit(self->search, face, partner, motion.rotation))
      continue;
    const Candidate candidate = widen(self, fit, rule);
    if (is_better(&candidate, best)) *best = candidate;
  }
}

static void find_sides(const Pairing *self) {
  const InputMesh *mesh = self->mesh;
  for (int i = 0; i < self->count; i++) {
    const int face = self->faces[i];
    if (!may_join(mesh, face, JOIN_PERIODIC)) continue;
    Side *side = &self->sides[input_face(mesh, face)->label];
    if (side->count++ == 0) side->first = face;
    side->center = point_add(side->center, 1.0 / side->count,
                             point_minus(input_face_center(mesh, face), side->center));
  }
}

// Periodic boundaries that the file does not link: two with as many faces may be turned copies.
static void guess_turns(Pairing *self) {
  const InputMesh *mesh = self->mesh;
  find_sides(self);
  for (const Side *side = self->sides; side < self->sides + mesh->outline.label_count; side++) {
    if (side->count == 0 || !input_face_is_loose(mesh, side->first)) continue;
    Candidate best = {0};
    for (int i = 0; i < self->count; i++) {
      if (!may_join(mesh, self->faces[i], JOIN_PERIODIC)) continue;
      const Side *other = &self->sides[input_face(mesh, self->faces[i])->label];
      if (other != side && other->count == side->count)
        try_partner(self, side->first, self->faces[i], JOIN_PERIODIC, &best);
    }
    if (best.joined >= side->count) add_pair(self, &best.motion, JOIN_PERIODIC);
  }
}

// Finds the motions of the faces that have partners: those that no translation fits, or the rest.
// Stops at a face that nothing fits.
static void explain_partners(Pairing *self, bool turned) {
  const InputMesh *mesh = self->mesh;
  for (int i = 0; i < self->count && mesh->pairs.count <= MOST_PAIRS; i++) {
    const int face = self->faces[i], partner = input_face(mesh, face)->partner;
    if (partner == NO_FACE || has_pair(mesh, face) ||
        faces_fit(self->search, face, partner, matrix_identity()) == turned)
      continue;
    Candidate best = {motion_translation(point_minus(input_face_center(mesh, partner),
                                                     input_face_center(mesh, face))),
                      0};
    if (turned) try_partner(self, face, partner, JOIN_NONE, &best);
    add_pair(self, &best.motion, JOIN_NONE);
    if (!has_pair(mesh, face)) return;
  }
}

// Counts the faces that may be periodic, and lists them once there is room.
static void list_faces(Pairing *self) {
  const InputMesh *mesh = self->mesh;
  self->count = 0;
  for (int face = 0; face < 6 * mesh->outline.element_count;
       face = input_mesh_next_face(mesh, face)) {
    if (input_face(mesh, face)->partner == NO_FACE ? !input_face_is_loose(mesh, face)
                                                   : !faces_are_apart(self->search, face))
      continue;
    if (self->faces) self->faces[self->count] = face;
    self->count++;
  }
}

// Turns go first: near its axis, a turn may move a face just as a translation would.
bool input_mesh_find_pairs(InputMesh *mesh, const FaceSearch *search, Pool *scratch,
                           Motion *motions, Error *error) {
  Pairing self = {.mesh = mesh, .search = search, .motions = motions};
  list_faces(&self);
  self.faces = pool_take(scratch, (size_t)self.count, sizeof *self.faces);
  self.sides = pool_take(scratch, (size_t)mesh->outline.label_count, sizeof *self.sides);
  if (!pool_check(scratch, error)) return false;
  list_faces(&self);
  for (int i = 0; i < mesh->turned_link_count; i++)
    add_pair(&self, &mesh->turned_links[i], JOIN_ANY);
  guess_turns(&self);
  explain_partners(&self, true);
  explain_partners(&self, false);
  // An extrusion may add one.
  if (mesh->pairs.count < MOST_PAIRS || !mesh->pairs.turned) return true;
  return error_set(error, ERROR_INPUT,
                   "its periodic faces need more than %d different rotations and translations",
                   MOST_PAIRS - 1);
}
