#include "io/text/spelling.h"

#include <stdio.h>
#include <string.h>

#include "io/text/text.h"

enum { LONGEST_WORD = 63 };

static int least(int a, int b) {
  return a < b ? a : b;
}

// Insertions, deletions, substitutions and swaps of neighbors count one each.
static int edit_distance(const char *a, int a_length, const char *b, int b_length) {
  int cost[LONGEST_WORD + 1][LONGEST_WORD + 1] = {{0}};
  for (int i = 0; i <= a_length; i++) cost[i][0] = i;
  for (int j = 0; j <= b_length; j++) cost[0][j] = j;
  for (int i = 1; i <= a_length; i++)
    for (int j = 1; j <= b_length; j++) {
      const int substituted = cost[i - 1][j - 1] + !text_equal_start(a + i - 1, b + j - 1, 1);
      cost[i][j] = least(substituted, 1 + least(cost[i - 1][j], cost[i][j - 1]));
      if (i > 1 && j > 1 && text_equal_start(a + i - 1, b + j - 2, 1) &&
          text_equal_start(a + i - 2, b + j - 1, 1))
        cost[i][j] = least(cost[i][j], cost[i - 2][j - 2] + 1);
    }
  return cost[a_length][b_length];
}

void spelling_consider(Spelling *spelling, const char *candidate) {
  const int length = (int)strnlen(spelling->word, LONGEST_WORD);
  const int distance =
      edit_distance(spelling->word, length, candidate, (int)strnlen(candidate, LONGEST_WORD));
  const bool near = distance <= (length + 1) / 3;
  if (!near || (spelling->hint[0] && distance >= spelling->distance)) return;
  spelling->distance = distance;
  snprintf(spelling->hint, sizeof spelling->hint, "; did you mean '%.100s'?", candidate);
}
