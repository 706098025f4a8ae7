/* Copies against the plain loop. */
#ifndef TESTS_SUPPORT_COPY_CHECK_H
#define TESTS_SUPPORT_COPY_CHECK_H

#include "support/dice.h"

#include <mdlayout/mdlayout.h>

typedef struct operand {
    const mdl_mapping *map;
    unsigned char *data;
    size_t bytes;
} operand;

typedef struct copy_case {
    operand dst, src;
    size_t element_size; /* Unless the options give types. */
    mdl_copy_options options;
    bool one_buffer;
} copy_case;

/* Does the copy by some means. */
typedef mdl_status copier(dice *d, const copy_case *c);

/* By any of the public calls: at once, by a plan, in parts or on threads. */
copier copy_by_any_call;

size_t bytes_for(const mdl_mapping *m, size_t element_size);
/* Held memory, full of noise. */
unsigned char *noise(size_t bytes, uint64_t seed);
/* A held copy. */
unsigned char *snapshot(const void *memory, size_t bytes);
/* What mdl_copy() should do, one index at a time. The buffers must not overlap. */
void plain_copy(void *dst, const mdl_mapping *dst_map, const void *src, const mdl_mapping *src_map,
                size_t element_size);
/* The same for mdl_copy_with(), in units of elements. */
void plain_copy_with(void *dst, const mdl_mapping *dst_map, const void *src,
                     const mdl_mapping *src_map, size_t element_size,
                     const mdl_copy_options *options);

/* One copy, at any alignment, in separate buffers or in one, by any of the calls. */
void check_copy(dice *d, const mdl_mapping *to, const mdl_mapping *from, size_t element_size);
/* Random layouts of at most `max_size` elements and random options, as a case with no buffers. What
 * it points to is held. */
copy_case random_copy_case(dice *d, int64_t max_size);
/* Gives a case buffers, and checks what `copy` does. */
void check_copy_case(dice *d, copy_case c, copier *copy);
/* Both, by any of the calls. */
void check_random_copy(dice *d, int64_t max_size);

#endif
