#include "mapping/pieces.h"

/* Both triangles of a symmetric layout hold its diagonal. A region within one triangle gets it from
 * that one, which saves a piece. Otherwise it comes from the stored one. */
static void share_diagonal(struct region *region, const struct region *within, bool mirrored)
{
    const bool upper = region->highest > 0;
    const bool single = region->lowest == region->highest;
    const bool one_triangle = (within->lowest >= 0) != (within->highest <= 0);
    if (one_triangle && !single ? upper == (within->lowest >= 0) : !mirrored)
        return;
    if (upper)
        region->lowest = MAX(region->lowest, 1);
    else
        region->highest = MIN(region->highest, -1);
}

bool mdli_next_piece(struct piece_cursor *cursor, struct piece *piece)
{
    cursor->stored_only |= !is_known(cursor->m, SYMMETRIC);
    while (cursor->next < cursor->count * (2 - cursor->stored_only)) {
        const bool mirrored = cursor->next >= cursor->count;
        get_piece(cursor->m, cursor->next++ - (mirrored ? cursor->count : 0), piece);
        /* A region within the stored triangle needs no mirror image. */
        if (!mirrored &&
            (piece->region.lowest >= 0 ? cursor->within.lowest >= 0 : cursor->within.highest <= 0))
            cursor->stored_only = true;
        if (mirrored)
            transpose_piece(piece);
        if (!cursor->stored_only && clip_region(&piece->region, &piece->region))
            share_diagonal(&piece->region, &cursor->within, mirrored);
        if (clip_region(&piece->region, &cursor->within))
            return true;
    }
    return false;
}
