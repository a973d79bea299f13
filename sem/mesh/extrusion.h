// The record that a 3D mesh is equal layers of a 2D one, for solvers that can profit by it.
#ifndef NEKADJ_SEM_MESH_EXTRUSION_H
#define NEKADJ_SEM_MESH_EXTRUSION_H

#include <stdbool.h>

// With E elements in the plane, element e of layer k has the number k E + e, and its third
// reference axis is z.
typedef struct {
  int layers;     // zero for a mesh that was not extruded
  double ends[2]; // z below the first layer, and above the last
  bool periodic;  // the two ends are joined
  bool moved;     // a map has moved the nodes since, so only the numbering holds
} Extrusion;

#endif
