/* Finds where a run along the last axis must end, for operands that are not strided all along it.
 */
#include "mapping/iterator.h"

/* The operand's own index at the start of the run. */
static void own_index(const mdl_iterator *it, const mdl_mapping *m, int64_t *index)
{
    for (size_t r = 0; r < m->rank; r++) {
        const size_t own = m->rank - 1 - r;
        index[own] = m->extents[own] == 1 ? 0 : it->axes[r].at;
    }
}

/* Ends the run where operand k leaves its piece or its block. False if it has no offsets there. */
static bool follow_pieces(mdl_iterator *it, size_t k)
{
    mdl_run *run = &it->block.first;
    const struct operand *operand = &it->irregular->operands[k];
    const mdl_mapping *m = operand->m;
    int64_t index[MDL_MAX_RANK];
    index[0] = index[1] = 0;
    own_index(it, m, index);
    struct piece piece;
    struct piece_cursor cursor = {.m = m,
                                  .count = operand->pieces,
                                  .within =
                                      rectangle(index[0], index[0] + 1, index[1], index[1] + 1)};
    const bool moves = m->rank > 0 && m->extents[m->rank - 1] > 1;
    const size_t last = m->rank - 1;
    if (moves && last < 2)
        cursor.within = rectangle(index[0], index[0] + (last == 0 ? run->length : 1), index[1],
                                  index[1] + (last == 1 ? run->length : 1));
    while (mdli_next_piece(&cursor, &piece) &&
           (piece.region.begin[0] != index[0] || piece.region.begin[1] != index[1]))
        continue;
    if (moves && last < 2)
        run->length = piece.growth[last] ? MIN(piece.region.end[last] - index[last], 2)
                                         : piece.region.end[last] - index[last];
    if (piece.absent)
        return false;
    run->offsets[k] = piece_offset(&piece, m->rank, index);
    run->strides[k] = 0;
    if (moves)
        run->length = radix_run(piece_axis(&piece, last), index[last], index[last] + run->length);
    if (moves && run->length > 1) {
        index[last]++;
        run->strides[k] = piece_offset(&piece, m->rank, index) - run->offsets[k];
    }
    return true;
}

/* Ends the run where an operand with no pieces changes its stride. They advance in step, so that
 * none is asked about elements far beyond the end of the run. */
static mdl_status follow_offsets(mdl_iterator *it)
{
    mdl_run *run = &it->block.first;
    int64_t indices[MDL_MAX_OPERANDS][MDL_MAX_RANK];
    bool any = true;
    for (int64_t i = 0; any && i < run->length; i++) {
        any = false;
        for (size_t k = 0; k < it->nest.count; k++) {
            const mdl_mapping *m = it->irregular->operands[k].m;
            if (it->irregular->operands[k].pieces > 0)
                continue;
            any = true;
            if (i == 0)
                own_index(it, m, indices[k]);
            else if (m->rank > 0 && m->extents[m->rank - 1] > 1)
                indices[k][m->rank - 1]++;
            int64_t offset = m->layout->offset(m, indices[k]);
            REQUIRE(is_below(offset, m->span), MDL_ERROR_BROKEN_LAYOUT);
            if (i == 0)
                run->offsets[k] = offset;
            if (i <= 1)
                run->strides[k] = offset - run->offsets[k];
            else if (offset - (run->offsets[k] + (i - 1) * run->strides[k]) != run->strides[k])
                run->length = i;
        }
    }
    return MDL_OK;
}

int64_t mdli_follow_row(mdl_iterator *it)
{
    mdl_run *run = &it->block.first;
    for (size_t k = 0; k < it->nest.count; k++) {
        const struct operand *operand = &it->irregular->operands[k];
        if (operand->pieces > 0 && !is_known(operand->m, PLAIN) && !follow_pieces(it, k)) {
            const int64_t skipped = run->length;
            run->length = 0;
            return skipped;
        }
    }
    it->status = follow_offsets(it);
    return run->length;
}
