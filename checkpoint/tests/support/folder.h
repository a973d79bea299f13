// Scratch folders, and what the tests do to the files in them.
#ifndef CKPT_TESTS_FOLDER_H
#define CKPT_TESTS_FOLDER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
  char text[512];
} Path;

// cmocka fixtures. The state is a Path to a new, empty folder. The teardown fails unless the test
// leaves it empty, so every test checks that the library clears up.
int folder_setup(void **state);
int folder_teardown(void **state);
#define FOLDER_TEST(test) cmocka_unit_test_setup_teardown(test, folder_setup, folder_teardown)

Path folder_join(const Path *folder, const char *name);

// The number of entries, or -1 if the folder does not exist.
int folder_count(const char *folder);

// Lists the entries that match a pattern, in order of their names, and returns how many there are.
enum { FOLDER_LIMIT = 64 };
int folder_list(const Path *folder, const char *pattern, Path files[FOLDER_LIMIT]);

// The sum of the sizes of the entries that match a pattern.
int64_t folder_bytes(const Path *folder, const char *pattern);

// Removes a folder that holds only files.
void folder_remove(const Path *folder);

typedef struct {
  unsigned char data[1024];
  size_t bytes;
} Bytes;

// Both abort if they cannot.
Bytes file_load(const Path *file);
void file_save(const Path *file, const void *data, size_t bytes);

// Flips a bit of the byte at this offset, in a file of any size. Aborts if it cannot.
void file_flip(const Path *file, int64_t offset);

// Finds the one file that holds a state of a rank.
bool folder_find(const Path *folder, int64_t state, int rank, Path *file);

#endif
