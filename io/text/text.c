#include "io/text/text.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

enum { LONGEST_EXCERPT = 200 };

bool text_is_blank(char c) {
  return c == ' ' || c == '\t' || c == '\f' || c == '\v';
}

bool text_is_digit(char c) {
  return isdigit((unsigned char)c);
}

bool text_is_letter(char c) {
  return isalpha((unsigned char)c);
}

bool text_equal_start(const char *a, const char *b, size_t length) {
  return strncasecmp(a, b, length) == 0;
}

bool text_equal(const char *a, const char *b) {
  return strcasecmp(a, b) == 0;
}

void text_append(char *text, size_t size, const char *format, ...) {
  const size_t used = strlen(text);
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text + used, size - used, format, arguments);
  va_end(arguments);
}

const char *text_skip_blanks(const char *text) {
  while (text_is_blank(*text)) text++;
  return text;
}

size_t text_name_length(const char *text) {
  if (text_is_digit(*text)) return 0;
  size_t length = 0;
  while (text_is_letter(text[length]) || text_is_digit(text[length]) || text[length] == '_')
    length++;
  return length;
}

char *text_trimmed(Pool *pool, const char *text, size_t length) {
  while (length > 0 && text_is_blank(text[length - 1])) length--;
  for (; length > 0 && text_is_blank(*text); length--) text++;
  char *copy = pool_take(pool, length + 1, 1);
  if (copy) memcpy(copy, text, length);
  return copy;
}

char *text_lowered(Pool *pool, const char *text) {
  char *copy = pool_format(pool, "%s", text);
  for (char *c = copy; c && *c; c++) *c = (char)tolower((unsigned char)*c);
  return copy;
}

size_t text_item_length(const char *text) {
  size_t length = 0;
  for (int depth = 0; text[length] && (text[length] != ',' || depth > 0); length++)
    depth += (text[length] == '(') - (text[length] == ')');
  return length;
}

size_t text_mark_length(const char *bytes, size_t size) {
  return size >= 3 && memcmp(bytes, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
}

int text_excerpt(const char *text) {
  size_t length = strnlen(text, LONGEST_EXCERPT);
  while (length > 0 && (text[length] & 0xC0) == 0x80) length--;
  return (int)length;
}

int text_truth(const char *text) {
  static const char *const words[] = {"no", "yes", "false", "true", "off", "on", "0", "1"};
  for (size_t i = 0; i < sizeof words / sizeof *words; i++)
    if (text_equal(text, words[i])) return (int)(i % 2);
  return -1;
}
