/* Random shapes and mappings. The mappings are held. */
#ifndef TESTS_SUPPORT_GENERATE_H
#define TESTS_SUPPORT_GENERATE_H

#include "support/dice.h"
#include "support/make.h"

/* At most `max_size` indices; now and then none, and now and then a square. */
shape random_shape(dice *d, size_t max_rank, int64_t max_extent, int64_t max_size);
/* A shape that broadcasts to `target`. */
shape random_source_shape(dice *d, const shape *target);
void random_index(dice *d, const shape *s, int64_t *index);

/* What permuting, padding, stepping and flipping an array give, so it is unique. */
mdl_mapping *random_array_view(dice *d, const shape *s);
/* A window, which may start inside a block, of a blocked layout that is mostly unique. */
mdl_mapping *random_blocked(dice *d, const shape *s);
/* Any kind, unique or not. */
mdl_mapping *random_mapping(dice *d, const shape *s);
/* Calls a constructor at extreme values and checks its verdict. nullptr if that is a refusal. */
mdl_mapping *extreme_mapping(dice *d);

#endif
