// Gives the parts of a state the values that another number of ranks saved, element by element.
// Checkpoints and the states of searches are resumed through it.
#ifndef NEKADJ_SEM_REDISTRIBUTION_REDISTRIBUTE_H
#define NEKADJ_SEM_REDISTRIBUTION_REDISTRIBUTE_H

#include "sem/redistribution/share.h"
#include "sem/space/space.h"
#include "sem/stepping/parts.h"

// Returns the size that a part had on the rank that this one has taken on, or else 0.
size_t redistribute_saved_bytes(const Share *share, const StatePart *part);

// Sends those bytes, which may be unaligned, to the ranks that now hold them. The part is whole
// after the last round. Collective.
bool redistribute_part(const Share *share, const Space *space, const StatePart *part,
                       const void *saved, Error *error);

#endif
