/* Runs a transposition, tile by tile. */
#ifndef MDL_MOVE_TILES_H
#define MDL_MOVE_TILES_H

#include "move/transpose.h"

void mdli_transpose(const struct transposition *t, char *dst, const char *src);
void mdli_transpose_one_tile(const struct transposition *t, char *dst, const char *src);

#endif
