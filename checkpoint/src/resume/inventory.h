// The list of the records that this rank finds of a named run, from which resume/resume.c chooses
// where to go on. Nothing here is collective.
#ifndef CKPT_INVENTORY_H
#define CKPT_INVENTORY_H

#include "storage/disk.h"

// A record that has a file, or that another record names.
typedef struct {
  Key key;
  bool sound; // its preamble is; the payload has not been read
  Tier tier;
  Header header; // of this rank's record, or of rank 0's if other ranks wrote it
} Entry;

// What the files must agree with.
typedef struct {
  const Disk *disk;
  int64_t planned_steps;
  uint64_t origin_hash;
  bool takes_other_ranks;
} Expectation;

// A zeroed Inventory is empty.
typedef struct {
  Entry *entries; // in order of kind and step, each once
  int64_t count, capacity;
  int64_t run;              // the latest that wrote here; 0 if none
  bool inexact;             // some record was made under other arithmetic, or after a change of it
  Failure other_arithmetic; // says how it differs, if it does
  bool has_other_groups;    // some file is of ranks that are now divided otherwise
} Inventory;

// Lists the records, and removes half-written files. Fails with CKPT_ERROR_MISMATCH if a file is of
// another problem, and with the cause if one is there but cannot be looked at.
bool ckpt_inventory_take(Expectation expectation, Inventory *inventory, Failure *failure);

// Returns the first entry of the key's kind at its step or later, or NULL.
const Entry *ckpt_inventory_from(const Inventory *inventory, Key key);

void ckpt_inventory_free(Inventory *inventory);

#endif
