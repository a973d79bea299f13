// The writer of one frame of fields, in the formats that the case asks for. app/output/frames.h
// decides when.
#ifndef NEKADJ_APP_RESULTS_FIELDS_H
#define NEKADJ_APP_RESULTS_FIELDS_H

#include "io/fields/field_file.h"
#include "io/fields/field_name.h"
#include "lib/case/settings.h"

// One writing of the fields. The datasets include /final/velocity and /final/pressure.
typedef struct {
  const char *folder;
  const char *stem; // of the HDF5 and XDMF files
  int number;       // of the Nek5000 file: the writings so far, with this one
  double time;
  int64_t step;
  int dataset_count;
  const Dataset *datasets;
  double start_time; // of the run
} Frame;

// Returns the name, under /optimum, of the target that `optimize` leaves for a term that is the
// cost of a control; or NULL if there is no memory. Not collective.
const char *fields_target_name(Pool *pool, const Term *term);

// Fails if someone else's Nek5000 files in the folder have a name that a run of this case could
// give its own. Not collective.
bool fields_have_room(const Settings *settings, const char *folder, Error *error);

// Writes a frame. With `hdf5` it writes STEM.h5 and STEM.xdmf. With `nek` it writes the flow to
// CASE0.fNNNNN and CASE.nek5000, and each other dataset /GROUP/NAME to CASE_GROUP_NAME0.f00001 and
// CASE_GROUP_NAME.nek5000; a derived field's files are numbered as the flow's. Each file is
// replaced only once it is whole. Collective.
bool fields_write(const OutputRule *output, const Space *space, const Frame *frame, Error *error);

#endif
