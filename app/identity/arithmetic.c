// For dl_iterate_phdr.
#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

#include "app/identity/arithmetic.h"

#include <cblas.h>
#include <inttypes.h>
#include <link.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>

// The loader lists the program first, and its notes hold the build ID that the linker gave it.
static int hash_program(struct dl_phdr_info *program, size_t size, void *context) {
  (void)size;
  uint64_t *hash = context;
  for (int i = 0; i < program->dlpi_phnum; i++) {
    const ElfW(Phdr) *segment = &program->dlpi_phdr[i];
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as integers.
    const void *notes = (const void *)(program->dlpi_addr + segment->p_vaddr);
    if (segment->p_type == PT_NOTE) *hash = XXH3_64bits_withSeed(notes, segment->p_memsz, *hash);
  }
  return 1;
}

// Shared libraries can be upgraded under a suspended run, so their versions count too.
static uint32_t hash_build(void) {
  char mpi[MPI_MAX_LIBRARY_VERSION_STRING] = "", libc[64] = "";
  MPI_Get_library_version(mpi, &(int){0});
  confstr(_CS_GNU_LIBC_VERSION, libc, sizeof libc);
  const char *const versions[] = {mpi, libc, openblas_get_config()};
  uint64_t hash = 0;
  dl_iterate_phdr(hash_program, &hash);
  for (size_t i = 0; i < sizeof versions / sizeof *versions; i++)
    hash = XXH3_64bits_withSeed(versions[i], strlen(versions[i]), hash);
  return (uint32_t)hash;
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
  char processor[64];
  name_processor(processor, sizeof processor);
  const char *target = getenv("LIBXSMM_TARGET");
  Arithmetic arithmetic;
  snprintf(arithmetic.text, sizeof arithmetic.text,
           "nekadj " NEKADJ_VERSION ", build %08" PRIx32
           ", %s, %.32s%s%.32s kernels, data %08" PRIx32,
           hash_build(), processor, openblas_get_corename(), target ? " and " : "",
           target ? target : "", (uint32_t)data_bits);
  return arithmetic;
}
