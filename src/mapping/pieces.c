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
    const bool mirrors = is_known(cursor->m, SYMMETRIC) && !cursor->stored_only;
    while (cursor->next < cursor->count * (1 + mirrors)) {
        const bool mirrored = cursor->next >= cursor->count;
        get_piece(cursor->m, cursor->next++ % cursor->count, piece);
        if (mirrored)
            transpose_piece(piece);
        if (mirrors && clip_region(&piece->region, &piece->region))
            share_diagonal(&piece->region, &cursor->within, mirrored);
        if (clip_region(&piece->region, &cursor->within))
            return true;
    }
    return false;
}
