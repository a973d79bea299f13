// Which velocity components the boundary fixes, and to what.
#ifndef NEKADJ_SEM_OPERATORS_BOUNDARY_H
#define NEKADJ_SEM_OPERATORS_BOUNDARY_H

#include "sem/space/space.h"

// The nodes that take their values from one velocity boundary.
typedef struct {
  VectorFunction velocity;
  LocalIndex count;
  LocalIndex *nodes;
  double *positions, *values; // [axis][count]; the values are scratch
} Patch;

typedef struct {
  const Space *space;
  bool has_outflow;
  bool unsteady;
  double *free_inverse_mass; // M B^-1, in the shape of a field: zero where a component is fixed

  int patch_count;
  Patch *patches;
  bool *on_patch;       // [node]
  const double *change; // a field that is added to the functions' values, or NULL
  double *values;       // a field g, which is zero off the patches

  // A g, which is zero off the elements that touch a patch.
  double *lift;
  LocalIndex lifted_element_count, lifted_node_count;
  LocalIndex *lifted_elements, *lifted_nodes;
} Boundary;

// Whether a face of this kind, normal to `axis`, fixes a component.
bool boundary_fixes(BoundaryKind kind, int axis, int component);

// Collective. The boundary lives in the pool. Its values are zero until boundary_evaluate.
bool boundary_init(Boundary *boundary, Pool *pool, const Space *space, const Problem *problem,
                   Error *error);

// Collective.
bool boundary_evaluate(Boundary *boundary, double time, Error *error);

// Collective. Writes the functions' values into a field, at the patches.
bool boundary_sample(const Boundary *boundary, double time, double *field, Error *error);

// Adds this rank's part of the derivatives of load . values by the controls: [control].
bool boundary_sample_transpose(const Boundary *boundary, double time, const double *load,
                               double *slopes, Error *error);

// to += factor from, at the patches.
void boundary_add_patches(const Boundary *boundary, double factor, const double *from, double *to);

// Zeroes a field off the patches.
void boundary_keep_patches(const Boundary *boundary, double *field);

// load += factor A field, over the elements that touch a patch.
void boundary_add_stiffness(const Boundary *boundary, double factor, const double *field,
                            double *load);

// load -= viscosity A g: moves the boundary values to the right side of the velocity equation.
void boundary_lift(const Boundary *boundary, double viscosity, double *load);

// Writes the boundary values into a field.
void boundary_impose(const Boundary *boundary, double *field);

// field = M field
void boundary_mask(const Boundary *boundary, double *field);

// Collective. field = M B^-1 load. The two may be one array.
void boundary_load_to_field(const Boundary *boundary, const double *load, double *field);

#endif
