// For dl_iterate_phdr.
#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

#include "app/resume/arithmetic.h"

#include <cblas.h>
#include <inttypes.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"

// The linker's notes hold a hash of each object. Ours comes first; of the shared libraries, those
// that compute count.
static int hash_build(struct dl_phdr_info *object, size_t size, void *context) {
  (void)size;
  uint64_t *hash = context;
  const char *name = object->dlpi_name;
  if (*name && !strstr(name, "/libm.") && !strstr(name, "blas") && !strstr(name, "lapack") &&
      !strstr(name, "HYPRE") && !strstr(name, "xsmm") && !strstr(name, "/libmpi"))
    return 0;
  for (int i = 0; i < object->dlpi_phnum; i++) {
    const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
    if (segment->p_type != PT_NOTE) continue;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as integers.
    const unsigned char *notes = (const unsigned char *)(object->dlpi_addr + segment->p_vaddr);
    for (size_t at = 0; at < segment->p_memsz; at++) *hash = hash_mix(*hash, notes[at]);
  }
  return 0;
}

static void name_processor(char *name, size_t size) {
  snprintf(name, size, "unknown processor");
  FILE *stream = fopen("/proc/cpuinfo", "r");
  if (!stream) return;
  char line[256];
  while (fgets(line, sizeof line, stream)) {
    const char *colon = strchr(line, ':');
    if (!colon || (strncmp(line, "model name", 10) != 0 && strncmp(line, "CPU part", 8) != 0))
      continue;
    snprintf(name, size, "%.*s", (int)strcspn(colon + 2, "\n"), colon + 2);
    break;
  }
  fclose(stream);
}

Arithmetic arithmetic_describe(uint64_t data_bits) {
  uint64_t build = 0;
  dl_iterate_phdr(hash_build, &build);
  char processor[64];
  name_processor(processor, sizeof processor);
  const char *target = getenv("LIBXSMM_TARGET");
  Arithmetic arithmetic;
  snprintf(arithmetic.text, sizeof arithmetic.text,
           "nekadj " NEKADJ_VERSION ", build %08" PRIx32
           ", %s, %.32s%s%.32s kernels, data %08" PRIx32,
           (uint32_t)build, processor, openblas_get_corename(), target ? " and " : "",
           target ? target : "", (uint32_t)data_bits);
  return arithmetic;
}
