// Small operations on text. The program never sets a locale, so letters are ASCII's.
#ifndef NEKADJ_IO_TEXT_TEXT_H
#define NEKADJ_IO_TEXT_TEXT_H

#include "base/pool.h"

bool text_is_blank(char c);
bool text_is_digit(char c);
bool text_is_letter(char c);

// Whether the texts, or their first `length` characters, are equal but for letter case.
bool text_equal(const char *a, const char *b);
bool text_equal_start(const char *a, const char *b, size_t length);

// As strncmp, but blind to letter case.
int text_compare_start(const char *a, const char *b, size_t length);

// Adds to a text in a buffer of `size` bytes, as far as there is room.
void text_append(char *text, size_t size, const char *format, ...) PRINTF_LIKE(3);

// The length of the name that starts the text: a letter or '_', then those or digits.
size_t text_name_length(const char *text);

// A copy of `length` characters without the blanks at their ends; NULL if there is no memory.
char *text_trimmed(Pool *pool, const char *text, size_t length);

// The length of the text before its first comma outside parentheses.
size_t text_item_length(const char *text);

// The length of the UTF-8 byte order mark that starts `size` bytes, or zero.
size_t text_mark_length(const char *bytes, size_t size);

// How much of the text a message shows, as the precision of a %.*s. It ends between characters.
int text_excerpt(const char *text);

// 1 for yes, true or on; 0 for no, false or off; otherwise -1. The digits count too.
int text_truth(const char *text);

#endif
