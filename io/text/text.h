// Small operations on text, for the readers of cases, expressions and tables. They run in the
// C locale, so letters are ASCII's.
#ifndef NEKADJ_IO_TEXT_TEXT_H
#define NEKADJ_IO_TEXT_TEXT_H

#include "base/pool.h"

// These three classify a character. A line's end is not a blank.
bool text_is_blank(char c);
bool text_is_digit(char c);
bool text_is_letter(char c);

// These two compare texts, or their first `length` characters, ignoring letter case.
bool text_equal(const char *a, const char *b);
bool text_equal_start(const char *a, const char *b, size_t length);

// Adds to a text in a buffer of `size` bytes, as far as there is room.
void text_append(char *text, size_t size, const char *format, ...) PRINTF_LIKE(3);

// Returns the text after the blanks that start it.
const char *text_skip_blanks(const char *text);

// Returns the length of the name that starts the text: a letter or '_', then those or digits.
size_t text_name_length(const char *text);

// Copies `length` characters without the blanks at their ends. Returns NULL if there is no memory.
char *text_trimmed(Pool *pool, const char *text, size_t length);

// Copies a text in lower case. Returns NULL if there is no memory.
char *text_lowered(Pool *pool, const char *text);

// Returns the length of the text before its first comma outside parentheses.
size_t text_item_length(const char *text);

// Returns the length of the UTF-8 byte order mark that starts `size` bytes, or zero.
size_t text_mark_length(const char *bytes, size_t size);

// Returns how many bytes of a long text a message should show, as the precision of a %.*s. It never
// splits a character.
int text_excerpt(const char *text);

// Reads a boolean: 1 for yes, true, on or 1; 0 for no, false, off or 0; and otherwise -1.
int text_truth(const char *text);

#endif
