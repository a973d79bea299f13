// Digests: short fingerprints of distributed data, by which a run's identity tells whether the data
// have changed. Stored runs hold them, so their definitions cannot change. Everything here is
// collective, unless it says otherwise.
#ifndef NEKADJ_APP_IDENTITY_DIGEST_H
#define NEKADJ_APP_IDENTITY_DIGEST_H

#include "sem/mesh/mesh.h"

// Of the values at every element's nodes. It does not depend on the partition.
typedef struct {
  double rms;
  double probe;  // a sum with scattered weights, scaled like the RMS
  uint64_t bits; // changes with the last bit of any value
} Digest;

// Returns the digest of a field, or for NULL that of the nodes' positions. The scratch has room for
// one element's values.
Digest digest_field(const Mesh *mesh, const double *field, double *scratch);

// Returns the digest of a field of that many components, such as a scalar.
Digest digest_components(const Mesh *mesh, int components, const double *field, double *scratch);

// Returns the digest of numbers that every rank has. NaNs are gaps, whose places count. Not
// collective.
Digest digest_array(size_t count, const double *values);

// Tells whether the data are the same but for rounding. Not collective.
bool digests_agree(Digest a, Digest b);

#endif
