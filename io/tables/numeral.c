#include "io/tables/numeral.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "io/text/text.h"

enum { LONGEST_NUMERAL = 128 };

static const char DIGITS[] = "0123456789";
static const char *const MISSING[] = {"",     "nan",  "-nan", "+nan", "na", "n/a",
                                      "#n/a", "null", "none", "-",    "--", NULL};
// With the typographic minus, and with the no-break, narrow no-break and thin spaces.
static const char *const MINUSES[] = {"-", "\xE2\x88\x92", NULL};
static const char *const THOUSANDS[] = {
    ".", ",", " ", "'", "\xC2\xA0", "\xE2\x80\xAF", "\xE2\x80\x89", NULL};

// The length of the one that starts the text, or zero.
static size_t prefix_length(const char *text, const char *const *prefixes) {
  for (; *prefixes; prefixes++)
    if (strncmp(text, *prefixes, strlen(*prefixes)) == 0) return strlen(*prefixes);
  return 0;
}

static const char *after_sign(const char *text) {
  return text + (*text == '+' ? 1 : prefix_length(text, MINUSES));
}

static bool is_mark(char c) {
  return c == '.' || c == ',';
}

// Where groups of thousands end, in a number without its sign; its start if it has none.
static const char *after_thousands(const char *digits) {
  const size_t leading = strspn(digits, DIGITS);
  if (leading == 0 || leading > 3 || *digits == '0') return digits;
  const char *separator = digits + leading, *end = separator;
  const size_t length = prefix_length(separator, THOUSANDS);
  while (length > 0 && strncmp(end, separator, length) == 0 && strspn(end + length, DIGITS) == 3)
    end += length + 3;
  return end == separator ? digits : end;
}

static bool read_plain(const char *text, double *value) {
  char *end = NULL;
  *value = strtod(text, &end);
  return end != text && !*end && isfinite(*value);
}

// Spells the number as C does, and reads that.
static bool read_respelled(const char *text, Numeral *numeral) {
  char plain[LONGEST_NUMERAL], *end = plain;
  if (strlen(text) >= sizeof plain) return false;
  const char *next = after_sign(text), *rest = after_thousands(next);
  if (!text_is_digit(next[is_mark(*next)])) return false;
  if (prefix_length(text, MINUSES) > 0) *end++ = '-';
  const char separator = next[strspn(next, DIGITS)];
  if (is_mark(separator) && (!is_mark(*rest) || *rest == separator)) rest = next;
  for (; next < rest; next++)
    if (text_is_digit(*next)) *end++ = *next;
  for (; *next; next++, end++) {
    *end = *next;
    if (is_mark(*next)) {
      numeral->mark = *next;
      *end = '.';
    } else if (*next == 'd' || *next == 'D') { // Fortran's exponent
      *end = 'e';
    }
  }
  *end = '\0';
  return read_plain(plain, &numeral->value);
}

bool numeral_read(const char *text, Numeral *numeral) {
  *numeral = (Numeral){.mark = strchr(text, '.') ? '.' : '\0'};
  if (read_plain(text, &numeral->value) || read_respelled(text, numeral)) {
    const char *digits = after_sign(text);
    numeral->doubtful = is_mark(digits[strspn(digits, DIGITS)]) && !*after_thousands(digits);
    return true;
  }
  *numeral = (Numeral){.value = NAN};
  for (const char *const *word = MISSING; *word; word++)
    if (text_equal(text, *word)) return true;
  return false;
}

bool numeral_starts(const char *text) {
  const char *digits = after_sign(text);
  return text_is_digit(digits[is_mark(*digits)]);
}
