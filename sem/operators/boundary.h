// The boundary conditions of one field as constraints: what of its nodal values is fixed (the
// projector M), and which function gives each its value. Solvers and steppers call it; the values
// themselves are in boundary_values.h.
#ifndef NEKADJ_SEM_OPERATORS_BOUNDARY_H
#define NEKADJ_SEM_OPERATORS_BOUNDARY_H

#include "sem/space/projectors.h"
#include "sem/space/space.h"

// Stored runs have a digest of these numbers.
typedef enum {
  BOUNDARY_WALL,     // the field is zero
  BOUNDARY_VALUE,    // it is given (Dirichlet)
  BOUNDARY_OUTFLOW,  // the velocity's natural condition
  BOUNDARY_SYMMETRY, // the normal velocity is zero
  BOUNDARY_PERIODIC,
  BOUNDARY_FLUX,       // a scalar's flux into the fluid is given (Neumann)
  BOUNDARY_CONVECTION, // it is h times the ambient value less the scalar's (Robin)
} BoundaryKind;

// Only the value of a BOUNDARY_VALUE may be a FieldSum.
typedef struct {
  BoundaryKind kind;
  VectorFunction value;    // the value, the flux or the ambient value
  VectorFunction transfer; // h, which is steady and not negative
} BoundaryCondition;

// A division of the mesh's boundary faces into numbered parts.
typedef struct {
  int count;
  const BoundaryFace *faces; // the mesh's, in their order, with these numbers
} Boundaries;

// The nodes that take their values from one boundary.
typedef struct {
  VectorFunction value;
  LocalIndex count;
  LocalIndex *nodes;
  double *positions;    // [axis][count]
  double *values;       // [component][count]: scratch
  double *by_positions; // [axis][count]: scratch
} Patch;

typedef struct {
  const Space *space;
  int count;
  const BoundaryFace *faces;           // the velocity's are the mesh's own
  const BoundaryCondition *conditions; // by the faces' boundary numbers
  bool has_outflow;
  bool unsteady;
  double spanwise; // the wavenumber along z of a field in 2D, or zero; its owner sets it

  // M is a mask, and then a projector at each node where a direction is fixed that is no axis.
  double *free_inverse_mass; // the mask times B^-1, in the shape of a field
  Projectors slanted;

  int patch_count;
  Patch *patches;
  bool *on_patch;   // [node]
  Projectors axial; // onto the axis of a turn, where that meets a patch or a wall

  // The elements that touch a patch, and their nodes.
  LocalIndex lifted_element_count, lifted_node_count;
  LocalIndex *lifted_elements, *lifted_nodes;
} Boundary;

// Whether a face of this kind, normal to `axis`, fixes a component.
bool boundary_fixes(BoundaryKind kind, int axis, int component);

// Collective. Finds the constraints of a field of this space. The boundary lives in the pool, and
// the conditions outlive it.
bool boundary_init(Boundary *boundary, Pool *pool, const Space *space, Boundaries parts,
                   const BoundaryCondition *conditions, Error *error);

// Collective. Writes the functions' values into a field, at the patches.
bool boundary_sample(const Boundary *boundary, double time, double *field, Error *error);

// Adds this rank's part of the derivatives of load . values by the controls: [control].
bool boundary_sample_transpose(const Boundary *boundary, double time, const double *load,
                               double *slopes, Error *error);

// Adds those by the nodes' positions to another load.
void boundary_sample_shape(const Boundary *boundary, double time, const double *load,
                           double *by_nodes);

// The same for any function on one patch's nodes, from the weights of its values there.
void patch_add_shape(const Patch *patch, const Mesh *mesh, const VectorFunction *function,
                     double time, const double *weights, double *by_nodes);

// At the patches: to = from, and to += factor from.
void boundary_copy_patches(const Boundary *boundary, const double *from, double *to);
void boundary_add_patches(const Boundary *boundary, double factor, const double *from, double *to);

// Zeroes a field off the patches, and on the axis of a turn keeps only its part along that.
void boundary_keep_patches(const Boundary *boundary, double *field);

// Zeroes a load on the elements that touch a patch.
void boundary_clear_lifted(const Boundary *boundary, double *load);

// load += factor A field, over those elements.
void boundary_add_stiffness(const Boundary *boundary, double factor, const double *field,
                            double *load);

// Applies M's projectors in place, for a caller that applies the mask itself.
void boundary_project(const Boundary *boundary, double *field);

// field = M field
void boundary_mask(const Boundary *boundary, double *field);

// Collective. field = M B^-1 load. The two may be one array.
void boundary_load_to_field(const Boundary *boundary, const double *load, double *field);

// Collective. field -= M B^-1 load. Uses the load up.
void boundary_subtract_load(const Boundary *boundary, double *load, double *field);

// Collective. Replaces a load by field + M B^-1 load.
void boundary_add_load(const Boundary *boundary, const double *field, double *load);

#endif
