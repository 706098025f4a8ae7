/* A family of layouts that the library has never heard of, written as a built-in one would be. It
 * shows that the table is all that the library knows of a family. */
#ifndef TESTS_SUPPORT_HALVES_H
#define TESTS_SUPPORT_HALVES_H

#include <mdlayout/mdlayout.h>

/* The indices before `split` on the first axis lie in row-major order. After a gap, the others lie
 * in column-major order. Neither half may be empty. nullptr if memory runs out. */
mdl_mapping *new_halves(size_t rank, const int64_t *extents, int64_t split, int64_t gap);

#endif
