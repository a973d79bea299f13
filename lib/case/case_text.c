#include "lib/case/case_text.h"

#include <stdlib.h>

char *case_text(const CaseFile *file) {
  char *text = NULL;
  size_t size = 0;
  FILE *stream = open_memstream(&text, &size);
  if (!stream) return NULL;
  case_file_print(file, stream);
  const bool printed = !ferror(stream);
  if (fclose(stream) == 0 && printed) return text;
  free(text);
  return NULL;
}
