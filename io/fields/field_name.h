// The name of a stored field, as a case gives it, and the names of the datasets that a run writes.
// The readers and the writers of field files share them.
#ifndef NEKADJ_IO_FIELDS_FIELD_NAME_H
#define NEKADJ_IO_FIELDS_FIELD_NAME_H

// The datasets of a run, modes aside. Stored files have these names.
#define FIELD_INITIAL_VELOCITY "/initial/velocity"
#define FIELD_FINAL "/final/"
#define FIELD_FINAL_VELOCITY FIELD_FINAL "velocity"
#define FIELD_FINAL_PRESSURE FIELD_FINAL "pressure"
#define FIELD_GRADIENT_INITIAL "/gradient/initial"
#define FIELD_GRADIENT_FORCE "/gradient/force"
#define FIELD_GRADIENT_BOUNDARY "/gradient/boundary"
#define FIELD_GRADIENT_DIFFERENCES "/gradient/differences"
#define FIELD_OPTIMUM_FORCE "/optimum/force"
#define FIELD_OPTIMUM_BOUNDARY "/optimum/boundary"

typedef struct {
  const char *path;    // of an HDF5 file, or any one of the files of a Nek5000 field
  const char *dataset; // NULL for the file's final velocity
} FieldName;

#endif
