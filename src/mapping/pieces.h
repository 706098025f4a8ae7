/* The pieces of any mapping that is not empty, with the mirror images of a symmetric one. */
#ifndef MDL_MAPPING_PIECES_H
#define MDL_MAPPING_PIECES_H

#include "mapping/mapping.h"

/* The pieces that the layout itself gives. The answer depends on the arguments alone. */
static inline size_t count_pieces(const mdl_mapping *m, uint64_t max_work)
{
    return m->layout->pieces ? m->layout->pieces : m->layout->count_pieces(m, max_work);
}

static inline void get_piece(const mdl_mapping *m, size_t k, struct piece *piece)
{
    piece->region = whole_region(m->rank, m->extents);
    piece->absent = false;
    piece->base = m->origin;
    piece->strides = nullptr;
    piece->blocking = nullptr;
    piece->jumps = nullptr;
    for (size_t r = 0; r < 2; r++)
        piece->matrix_strides[r] = piece->growth[r] = 0;
    if (is_known(m, PLAIN))
        piece->strides = plain_strides(m);
    else
        m->layout->piece(m, k, piece);
}

/* Whether the first of `count` pieces holds every index. */
static inline bool is_one_piece(const mdl_mapping *m, size_t count)
{
    return count == 1 && !is_known(m, SYMMETRIC);
}

/* The indices of a PARTIAL mapping that have offsets. */
static inline struct region held_region(const mdl_mapping *m)
{
    struct piece piece;
    get_piece(m, 0, &piece);
    return piece.region;
}

struct piece_cursor {
    const mdl_mapping *m;
    size_t count; /* From count_pieces(). */
    struct region within;
    bool stored_only; /* Leaves out mirror images. */
    size_t next;
};

/* The next piece that meets the cursor's region, clipped to it. No two share an index. */
bool mdli_next_piece(struct piece_cursor *cursor, struct piece *piece);

#endif
