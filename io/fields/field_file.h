// The writer of fields.h5: fields in parallel HDF5, with the XDMF file that opens them in ParaView
// and VisIt. app/results/fields.h calls it for the results and for the fields along the way.
//
// With P = elements x (order + 1)^dimension, a file holds /mesh/points (P x 3), /mesh/mass (P),
// /mesh/cells (the corners of linear cells, for viewers) and the caller's datasets. Elements come
// in global order, each with all of its nodes, x fastest. The root's attributes are format,
// dimension, order, elements, time and step, and each of the caller's datasets has its own time and
// step.
#ifndef NEKADJ_IO_FIELDS_FIELD_FILE_H
#define NEKADJ_IO_FIELDS_FIELD_FILE_H

#include "io/fields/dataset.h"

enum { FIELD_FILE_FORMAT = 1 };

// Writes folder/stem.h5 and folder/stem.xdmf. An old file stays until the new one is whole.
// Collective.
bool field_file_write(const Space *space, const char *folder, const char *stem, double start_time,
                      Instant now, int count, const Dataset *datasets, Error *error);

#endif
