/* Copies against the plain loop. */
#ifndef TESTS_SUPPORT_COPY_CHECK_H
#define TESTS_SUPPORT_COPY_CHECK_H

#include "support/dice.h"

#include <mdlayout/mdlayout.h>

size_t bytes_for(const mdl_mapping *m, size_t element_size);
/* Held memory, full of noise. */
unsigned char *noise(size_t bytes, uint64_t seed);
/* A held copy. */
unsigned char *snapshot(const void *memory, size_t bytes);
/* What mdl_copy() should do, one index at a time. The buffers must not overlap. */
void plain_copy(void *dst, const mdl_mapping *dst_map, const void *src, const mdl_mapping *src_map,
                size_t element_size);

/* One copy, at any alignment, in separate buffers or in one, by any of the calls. */
void check_copy(dice *d, const mdl_mapping *to, const mdl_mapping *from, size_t element_size);
/* The same between random layouts of at most `max_size` elements. */
void check_random_copy(dice *d, int64_t max_size);

#endif
