/* Walks several mappings together as runs along the innermost of their joint axes.
 *
 * If each operand is one piece, the indices are cut into boxes on which all are strided, and each
 * box is walked as a nest of loops. Strided operands make one box; 35 channels in blocks of 16 make
 * two. Where boxes would spoil the order, or an operand has several pieces or none, the walk goes
 * row by row instead, and ends a run wherever some operand changes its stride. */
#include <string.h>

#include "base/compiler.h"
#include "mapping/iterator.h"

/* Pads the nest to three axes, and returns its number of positions. */
static uint64_t close_nest(struct nest *nest)
{
    while (nest->rank < 3)
        nest->axes[nest->rank++] = (struct joint_axis){.extent = 1};
    uint64_t positions = 1;
    for (size_t r = 0; r < nest->rank; r++)
        positions *= (uint64_t)nest->axes[r].extent;
    return positions;
}

static void go_to_begin(mdl_iterator *it)
{
    uint64_t rest = it->position = it->begin;
    for (size_t r = 0; r < it->nest.rank; r++) {
        struct joint_axis *axis = &it->axes[r];
        axis->at = rest ? (int64_t)(rest % (uint64_t)axis->extent) : 0;
        rest = rest ? rest / (uint64_t)axis->extent : 0;
    }
    memcpy(it->block.first.strides, it->axes[0].strides, sizeof it->block.first.strides);
    memcpy(it->block.steps, it->axes[1].strides, sizeof it->block.steps);
}

/* Each operand's axis that is broadcast to the joint axis `r`. */
static void joint_radices(const mdl_iterator *it, size_t r, struct radix *radices)
{
    const struct irregular *walk = it->irregular;
    for (size_t k = 0; k < it->nest.count; k++) {
        const struct operand *operand = &walk->operands[k];
        const size_t own = r + operand->m->rank - walk->rank;
        const bool repeats = own >= operand->m->rank || operand->m->extents[own] == 1;
        radices[k] = repeats ? (struct radix){.stride = 0} : piece_axis(&operand->piece, own);
    }
}

/* Makes the nest of the next box, and returns its number of indices. */
static uint64_t take_box(mdl_iterator *it)
{
    struct irregular *walk = it->irregular;
    struct nest *nest = &it->nest;
    start_nest(nest, nest->count, it->axes);
    for (size_t k = 0; k < nest->count; k++)
        nest->origins[k] = walk->operands[k].m->origin;
    uint64_t size = 1;
    bool carry = true;
    for (size_t r = walk->rank; r-- > 0;) {
        struct radix radices[MDL_MAX_OPERANDS];
        struct strip_level levels[MDL_MAX_RANK];
        joint_radices(it, r, radices);
        struct cutter cut = walk->cuts[r];
        const int64_t at = cut.at;
        const size_t depth = mdli_cut_strip(nest->count, radices, walk->extents[r], &cut, levels);
        for (size_t k = 0; k < nest->count; k++)
            nest->origins[k] += radix_distance(radices[k], 0, at);
        for (const struct strip_level *level = levels; level < levels + depth; level++) {
            struct joint_axis *axis = &it->axes[nest->rank++];
            *axis = (struct joint_axis){.extent = level->extent};
            for (size_t k = 0; k < nest->count; k++)
                axis->strides[k] = radix_distance(radices[k], at, level->step);
            size *= (uint64_t)level->extent;
        }
        if (carry) {
            carry = cut.at == walk->extents[r];
            walk->cuts[r] = carry ? (struct cutter){.at = 0} : cut;
        }
    }
    return size;
}

/* Moves on to the next box that meets the share. False if there is none. */
static bool next_box(mdl_iterator *it)
{
    struct irregular *walk = it->irregular;
    while (walk && !walk->by_rows && walk->passed < walk->end) {
        const uint64_t first = walk->passed;
        const uint64_t size = take_box(it);
        walk->passed += size;
        if (walk->passed <= walk->begin)
            continue;
        mdli_arrange_nest(&it->nest, walk->visit);
        const uint64_t positions = close_nest(&it->nest);
        it->begin = share_start(positions, MAX(walk->begin, first) - first, size);
        it->end = share_start(positions, MIN(walk->end - first, size), size);
        go_to_begin(it);
        return true;
    }
    return false;
}

/* Leaves out the rows and columns past the end of a band, which are the last two of `rank` axes. */
static void drop_absent_ends(const struct operand *operand, size_t rank, int64_t *extents)
{
    const mdl_mapping *m = operand->m;
    struct piece_cursor cursor = {
        .m = m, .count = operand->pieces, .within = whole_region(m->rank, m->extents)};
    int64_t ends[2] = {1, 1};
    for (struct piece piece; mdli_next_piece(&cursor, &piece);)
        for (size_t k = 0; k < 2 && !piece.absent; k++)
            ends[k] = MAX(ends[k], piece.region.end[k]);
    for (size_t k = 0; k < 2; k++)
        if (m->extents[k] > 1)
            extents[rank - 2 + k] = MIN(extents[rank - 2 + k], ends[k]);
}

static mdl_status open_irregular(mdl_iterator *it, const mdl_mapping *const *operands, size_t rank,
                                 int64_t *extents, mdl_visit visit)
{
    struct irregular *walk = it->irregular = malloc(sizeof *walk);
    REQUIRE(walk, MDL_ERROR_OUT_OF_MEMORY);
    for (size_t k = 0; k < it->nest.count; k++)
        walk->operands[k].m = NULL;
    memset(walk->cuts, 0, rank * sizeof *walk->cuts);
    walk->by_rows = false;
    walk->rank = rank;
    walk->visit = visit;
    for (size_t k = 0; k < it->nest.count; k++) {
        struct operand *operand = &walk->operands[k];
        TRY(mdl_clone(operands[k], &operand->m));
        operand->pieces = count_pieces(operand->m, 0);
        if (is_one_piece(operand->m, operand->pieces))
            get_piece(operand->m, 0, &operand->piece);
        else
            walk->by_rows = true;
        if (is_known(operand->m, PARTIAL))
            drop_absent_ends(operand, rank, extents);
    }
    memcpy(walk->extents, extents, rank * sizeof *extents);
    TRY(mdl_shape_size(rank, extents, (int64_t *)&walk->end));
    if (!walk->by_rows && visit == MDL_VISIT_INDEX_ORDER)
        walk->by_rows = take_box(it) < walk->end;
    it->nest.rank = 0;
    return MDL_OK;
}

mdl_status mdl_iterate(size_t count, const mdl_mapping *const *operands, mdl_visit visit,
                       size_t part, size_t parts, mdl_iterator **out)
{
    CLEAR_OUTPUT(out);
    REQUIRE(count > 0 && count <= MDL_MAX_OPERANDS, MDL_ERROR_BAD_OPERAND_COUNT);
    REQUIRE(operands, MDL_ERROR_NULL_POINTER);
    REQUIRE(visit == MDL_VISIT_INDEX_ORDER || visit == MDL_VISIT_MEMORY_ORDER, MDL_ERROR_BAD_ENUM);
    REQUIRE(part < parts, MDL_ERROR_BAD_PART);
    size_t ranks[MDL_MAX_OPERANDS];
    const int64_t *shapes[MDL_MAX_OPERANDS];
    bool empty = false;
    bool plain = true;
    for (size_t k = 0; k < count; k++) {
        REQUIRE(operands[k], MDL_ERROR_NULL_POINTER);
        ranks[k] = operands[k]->rank;
        shapes[k] = operands[k]->extents;
        empty |= operands[k]->size == 0;
        plain &= is_known(operands[k], PLAIN);
    }
    size_t rank;
    int64_t extents[MDL_MAX_RANK];
    TRY(mdl_broadcast_shapes(count, ranks, shapes, &rank, extents));

    mdl_iterator *it = malloc(sizeof *it + ((plain ? rank : MDL_MAX_RANK) + 3) * sizeof *it->axes);
    REQUIRE(it, MDL_ERROR_OUT_OF_MEMORY);
    memset(it->block.first.offsets, 0, sizeof it->block.first.offsets);
    start_nest(&it->nest, count, it->axes);
    it->irregular = NULL;
    if (!plain && !empty && open_irregular(it, operands, rank, extents, visit) != MDL_OK) {
        mdl_iterator_free(it);
        return MDL_ERROR_OUT_OF_MEMORY;
    }
    for (size_t k = 0; k < count; k++)
        it->nest.origins[k] = operands[k]->origin;
    /* A walk by rows needs its whole index, so it keeps every axis, in order. */
    for (size_t r = empty ? 0 : rank; r-- > 0;) {
        if (extents[r] == 1 && plain)
            continue;
        struct joint_axis *axis = &it->axes[it->nest.rank++];
        *axis = (struct joint_axis){.extent = extents[r]};
        for (size_t k = 0; k < count; k++)
            if (is_known(operands[k], PLAIN))
                axis->strides[k] =
                    broadcast_stride(ranks[k], shapes[k], plain_strides(operands[k]), rank, r);
    }
    if (plain)
        mdli_arrange_nest(&it->nest, visit);
    const uint64_t positions = close_nest(&it->nest) * !empty;
    it->begin = share_start(positions, part, parts);
    it->end = share_start(positions, (uint64_t)part + 1, parts);
    if (it->irregular) {
        it->irregular->begin = it->begin;
        it->irregular->end = it->end;
    }
    mdl_iterator_rewind(it);
    *out = it;
    return MDL_OK;
}

void mdl_iterator_rewind(mdl_iterator *iterator)
{
    if (!iterator)
        return;
    iterator->repeats = 0;
    iterator->status = MDL_OK;
    struct irregular *walk = iterator->irregular;
    if (walk && !walk->by_rows) {
        walk->passed = iterator->position = iterator->end = 0;
        memset(walk->cuts, 0, walk->rank * sizeof *walk->cuts);
    } else {
        go_to_begin(iterator);
    }
}

static void move_on(mdl_iterator *it, size_t r, int64_t steps)
{
    it->axes[r].at += steps;
    for (; it->axes[r].at == it->axes[r].extent && r + 1 < it->nest.rank; r++) {
        it->axes[r].at = 0;
        it->axes[r + 1].at++;
    }
}

/* Sets up the run at the current position, with its repeats. It is empty in a last tile's tail, and
 * outside a band. */
static void start_run(mdl_iterator *it)
{
    const struct nest *nest = &it->nest;
    const struct joint_axis *inner = &it->axes[0];
    mdl_run *run = &it->block.first;
    uint64_t left = it->end - it->position;
    int64_t taken = (int64_t)MIN(left, (uint64_t)(inner->extent - inner->at));
    run->length = taken;
    if (nest->whole_extent)
        run->length = MIN(taken, nest->whole_extent - it->axes[2].at * inner->extent - inner->at);
    for (size_t k = 0; k < nest->count && run->length > 0; k++) {
        int64_t offset = nest->origins[k];
        for (size_t r = 0; r < nest->rank; r++)
            offset += it->axes[r].at * it->axes[r].strides[k];
        run->offsets[k] = offset;
    }
    if (it->irregular && it->irregular->by_rows) {
        taken = mdli_follow_row(it);
    } else if (taken == inner->extent && run->length > 0) {
        uint64_t rows = (uint64_t)(it->axes[1].extent - it->axes[1].at);
        if (rows * (uint64_t)taken > left)
            rows = left / (uint64_t)taken;
        it->repeats = (int64_t)rows - 1;
        it->position += rows * (uint64_t)taken;
        move_on(it, 1, (int64_t)rows);
        return;
    }
    it->position += (uint64_t)taken;
    move_on(it, 0, taken);
}

OUT_OF_LINE static const mdl_run *next_afresh(mdl_iterator *it)
{
    while (it && it->status == MDL_OK && (it->position < it->end || next_box(it))) {
        if (it->position == it->end)
            continue;
        start_run(it);
        if (it->block.first.length > 0 && it->status == MDL_OK)
            return &it->block.first;
    }
    return NULL;
}

const mdl_run *mdl_iterator_next(mdl_iterator *iterator)
{
    if (!iterator || iterator->repeats == 0)
        return next_afresh(iterator);
    iterator->repeats--;
    for (size_t k = 0; k < MDL_MAX_OPERANDS; k++)
        iterator->block.first.offsets[k] += iterator->block.steps[k];
    return &iterator->block.first;
}

const mdl_block *mdl_iterator_next_block(mdl_iterator *iterator)
{
    if (!mdl_iterator_next(iterator))
        return NULL;
    iterator->block.runs = iterator->repeats + 1;
    iterator->repeats = 0;
    return &iterator->block;
}

mdl_status mdl_iterator_status(const mdl_iterator *iterator)
{
    return iterator ? iterator->status : MDL_ERROR_NULL_POINTER;
}

void mdl_iterator_free(mdl_iterator *iterator)
{
    if (iterator && iterator->irregular) {
        for (size_t k = 0; k < iterator->nest.count; k++)
            mdl_free(iterator->irregular->operands[k].m);
        free(iterator->irregular);
    }
    free(iterator);
}
