#include "io/case/case_file_calls.h"

#include <string.h>

#include "io/text/text.h"

// Finds the first "file(" from an offset on.
static bool find_opening(const char *text, size_t from, FileCall *call) {
  for (size_t at = from, length = 0; text[at]; at += length ? length : 1) {
    length = text_name_length(text + at);
    if (length != strlen("file") || !text_equal_start(text + at, "file", length)) continue;
    const size_t open = at + length + strspn(text + at + length, " \t");
    if (text[open] != '(') continue;
    *call = (FileCall){.start = at, .argument = open + 1};
    return true;
  }
  return false;
}

// A name may hold parentheses that do not pair up, as in "1) first/a.h5". Those that the text has
// left over are taken to be in its names, alike in each, as a folder's are.
static int unpaired_in_a_name(const char *text) {
  int calls = 0, surplus = 0;
  for (FileCall call = {0}; find_opening(text, call.argument, &call);) calls++;
  for (const char *c = text; *c; c++) surplus += (*c == ')') - (*c == '(');
  return calls > 0 ? surplus / calls : 0;
}

bool file_call_next(const char *text, FileCall *call) {
  if (!find_opening(text, call->end, call)) return false;
  int depth = 1 + unpaired_in_a_name(text);
  for (call->end = call->argument; text[call->end] && !call->closed; call->end++) {
    depth += (text[call->end] == '(') - (text[call->end] == ')');
    call->closed = text[call->end] == ')' && depth <= 0;
  }
  return true;
}

char *file_calls_replace(Pool *pool, const char *text, char filler) {
  char *result = pool_take(pool, strlen(text) + 1, 1), *end = result;
  if (!result) return NULL;
  size_t copied = 0;
  for (FileCall call = {0}; file_call_next(text, &call); copied = call.end) {
    memcpy(end, text + copied, call.start - copied);
    end += call.start - copied;
    *end++ = filler;
  }
  memcpy(end, text + copied, strlen(text + copied) + 1);
  return result;
}
