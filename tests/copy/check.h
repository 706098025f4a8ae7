/* Runs a move on every tier and with drawn caches, against a loop over its elements. */
#ifndef TESTS_COPY_CHECK_H
#define TESTS_COPY_CHECK_H

#include "move/setting.h"

enum { ARENA_BYTES = 1 << 20 };

int64_t between(int64_t low, int64_t high);
bool one_in(int64_t chances);
size_t any_element_size(void);

/* The environment may ask for a longer run. */
int rounds(int usual);

struct subject {
    const void *shape;
    size_t element_bytes;
    size_t dst_bytes, src_bytes; /* The spans. One that is too long for the arena is left out. */
    void (*by_loop)(const struct subject *subject, const struct buffers *buffers);
    /* Moves one share, and may describe how in `text`. */
    void (*by_engine)(const struct subject *subject, const struct move_setting *setting,
                      const struct buffers *buffers, size_t part, size_t parts, char text[512]);
};

/* The buffers lie against guard pages. No byte outside the elements may change, and no two shares
 * may write the same byte. */
void check_move(const struct subject *subject);

#endif
