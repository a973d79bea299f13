// The writer of XDMF files, which tell ParaView and VisIt what is in our HDF5 files. Nothing here
// is collective. Stems and array names are the program's own, and hold nothing that XML would need
// escaped.
#ifndef NEKADJ_IO_FIELDS_XDMF_H
#define NEKADJ_IO_FIELDS_XDMF_H

#include "io/fields/hdf5_file.h"

// The places of the arrays that make a grid. Those from XDMF_FIELDS on hold values at its points.
enum { XDMF_CELLS, XDMF_POINTS, XDMF_FIELDS };

// Only fields of one, three or nine columns are shown. This group is for copies in such a shape,
// and is left out of their names.
#define XDMF_COPIES "/viewer"

// Writes folder/stem.xdmf for the contents of folder/stem.h5.
bool xdmf_write(const char *folder, const char *stem, const FileContents *contents, Error *error);

// Writes folder/stem.xdmf as a series in time of field files in the same folder.
bool xdmf_write_series(const char *folder, const char *stem, int count,
                       const char *const *member_stems, Error *error);

#endif
