// The name of a stored field, as a case gives it, and the names of the datasets that a run writes.
// The readers and the writers of field files share them.
#ifndef NEKADJ_IO_FIELDS_FIELD_NAME_H
#define NEKADJ_IO_FIELDS_FIELD_NAME_H

#include <stdbool.h>

// The datasets of a run, modes aside. Stored files have these names.
#define FIELD_INITIAL "/initial"
#define FIELD_INITIAL_VELOCITY FIELD_INITIAL "/velocity"
#define FIELD_INITIAL_POINTS FIELD_INITIAL "/points" // before a search moved them
#define FIELD_FINAL "/final"
#define FIELD_FINAL_VELOCITY FIELD_FINAL "/velocity"
#define FIELD_FINAL_PRESSURE FIELD_FINAL "/pressure"
#define FIELD_FINAL_TEMPERATURE FIELD_FINAL "/temperature"
#define FIELD_FINAL_SCALAR FIELD_FINAL "/scalar" // and two digits, from 01
#define FIELD_FINAL_VORTICITY FIELD_FINAL "/vorticity"
#define FIELD_FINAL_Q FIELD_FINAL "/q"
#define FIELD_MEAN "/mean" // has a dataset for each part of the solution
#define FIELD_MEAN_STRESSES FIELD_MEAN "/stresses"
#define FIELD_GRADIENT "/gradient" // has a dataset for each control that is a field
#define FIELD_GRADIENT_DIFFERENCES FIELD_GRADIENT "/differences"
#define FIELD_GRADIENT_NORMAL FIELD_GRADIENT "/normal"
#define FIELD_CHANGE "/change"   // likewise, after a search
#define FIELD_OPTIMUM "/optimum" // has a dataset for each source, and for the target of each cost
#define FIELD_OPTIMUM_SHAPE FIELD_OPTIMUM "/shape"
#define FIELD_OPTIMUM_BOUNDARY FIELD_OPTIMUM "/boundary"

typedef struct {
  const char *path; // of an HDF5 file, or any one of the files of a Nek5000 field
  // NULL for the final velocity. A Nek5000 field's U, T and S01 on go by the names of the final
  // ones.
  const char *dataset;
  bool interpolated; // it may be on another mesh
  bool carried;      // it is on this mesh, whose nodes may have moved since
} FieldName;

#endif
