/* A user-defined layout that looks its offsets up in a list, and says what it is told to say. */
#ifndef TESTS_SUPPORT_LISTED_H
#define TESTS_SUPPORT_LISTED_H

#include "support/make.h"

enum { SAYS_UNIQUE = 1, SAYS_EXHAUSTIVE = 2, SAYS_STRIDED = 4, HAS_INVERSE = 8, SAYS_ALL = 15 };

/* Held. `offsets` is in row-major order and is not copied, so a test can change it later. */
mdl_mapping *listed(size_t rank, const int64_t *extents, const int64_t *offsets, int64_t span,
                    unsigned claims);

/* The same function as `m`, making those of the `claims` that are true. A band gives a
 * column-major function. */
mdl_mapping *listed_like(const mdl_mapping *m, unsigned claims);

#endif
