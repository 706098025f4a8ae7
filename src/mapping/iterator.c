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

/* The part of the last two axes in which all operands have offsets. It holds (0, 0). */
static struct region joint_region(const struct irregular *walk, size_t count,
                                  const int64_t *extents)
{
    struct region joint = whole_region(2, extents);
    for (const struct operand *operand = walk->operands; operand < walk->operands + count;
         operand++) {
        const mdl_mapping *m = operand->m;
        if (!is_known(m, PARTIAL))
            continue;
        struct region held = held_region(m);
        if (m->extents[0] == 1 || m->extents[1] == 1) /* It may be broadcast. */
            held = rectangle(0, m->extents[0] > 1 ? held.end[0] : extents[0], 0,
                             m->extents[1] > 1 ? held.end[1] : extents[1]);
        clip_region(&joint, &held);
    }
    return joint;
}

/* Where index number `n` of a stack of regions lies in the stack of their bounding boxes. */
static uint64_t position_in_stack(const struct region *region, uint64_t n)
{
    const uint64_t size = (uint64_t)region_size(region);
    int64_t row = 0, before = 0;
    for (int64_t beyond = region->end[0]; beyond - row > 1;) {
        struct region above = rectangle(0, row + (beyond - row) / 2, 0, region->end[1]);
        const int64_t middle = above.end[0];
        clip_region(&above, region);
        if ((uint64_t)region_size(&above) > n % size) {
            beyond = middle;
        } else {
            row = middle;
            before = region_size(&above);
        }
    }
    return (n / size * (uint64_t)region->end[0] + (uint64_t)row) * (uint64_t)region->end[1] +
           (uint64_t)(row_begin(region, row) - before) + n % size;
}

/* Leaves out the rows and columns past the ends of bands, and shares out what the bands hold. */
static void share_bands(mdl_iterator *it, size_t part, size_t parts)
{
    const struct region joint = joint_region(it->irregular, it->nest.count,
                                             (int64_t[]){it->axes[1].extent, it->axes[0].extent});
    it->axes[1].extent = joint.end[0];
    it->axes[0].extent = joint.end[1];
    uint64_t held = (uint64_t)region_size(&joint);
    for (size_t r = 2; r < it->nest.rank; r++)
        held *= (uint64_t)it->axes[r].extent;
    it->begin = position_in_stack(&joint, share_start(held, part, parts));
    it->end = position_in_stack(&joint, share_start(held, (uint64_t)part + 1, parts));
}

/* Has room for the axes of any box, and for the cuts, only if `by_boxes`. */
static mdl_iterator *allocate(size_t count, size_t rank, bool plain, bool by_boxes)
{
    const size_t axes = MAX((by_boxes ? MDL_MAX_RANK : rank) + 1, 3);
    const size_t cuts = by_boxes ? rank : 0;
    const size_t more = sizeof(struct irregular) + count * sizeof(struct operand) +
                        cuts * (sizeof(int64_t) + sizeof(struct cutter));
    mdl_iterator *it = malloc(sizeof *it + axes * sizeof *it->axes + (plain ? 0 : more));
    if (!it)
        return nullptr;
    memset(it->block.first.offsets, 0, sizeof it->block.first.offsets);
    start_nest(&it->nest, count, it->axes);
    struct irregular *walk = it->irregular =
        plain ? nullptr : (struct irregular *)(it->axes + axes);
    if (walk) {
        walk->rank = rank;
        walk->by_rows = !by_boxes;
        walk->extents = (int64_t *)(walk->operands + count);
        walk->cuts = (struct cutter *)(walk->extents + cuts);
    }
    return it;
}

static void open_boxes(mdl_iterator *it, const int64_t *extents, mdl_visit visit)
{
    struct irregular *walk = it->irregular;
    uint64_t size = 1;
    for (size_t k = 0; k < it->nest.count; k++)
        get_piece(walk->operands[k].m, 0, &walk->operands[k].piece);
    for (size_t r = 0; r < walk->rank; r++) {
        walk->extents[r] = extents[r];
        walk->cuts[r] = (struct cutter){.at = 0};
        size *= (uint64_t)extents[r];
    }
    walk->visit = visit;
    walk->by_rows = visit == MDL_VISIT_INDEX_ORDER && take_box(it) < size;
    it->nest.rank = 0;
}

mdl_status mdl_iterate(size_t count, const mdl_mapping *const *operands, mdl_visit visit,
                       size_t part, size_t parts, mdl_iterator **out)
{
    CLEAR_OUTPUT(out);
    REQUIRE(count > 0 && count <= MDL_MAX_OPERANDS, MDL_ERROR_BAD_OPERAND_COUNT);
    REQUIRE(operands, MDL_ERROR_NULL_POINTER);
    REQUIRE(visit == MDL_VISIT_INDEX_ORDER || visit == MDL_VISIT_MEMORY_ORDER, MDL_ERROR_BAD_ENUM);
    REQUIRE(part < parts, MDL_ERROR_BAD_PART);
    size_t ranks[MDL_MAX_OPERANDS], pieces[MDL_MAX_OPERANDS];
    const int64_t *shapes[MDL_MAX_OPERANDS];
    bool empty = false, plain = true, partial = false;
    for (size_t k = 0; k < count; k++) {
        REQUIRE(operands[k], MDL_ERROR_NULL_POINTER);
        ranks[k] = operands[k]->rank;
        shapes[k] = operands[k]->extents;
        empty |= operands[k]->size == 0;
        plain &= is_known(operands[k], PLAIN);
        partial |= is_known(operands[k], PARTIAL);
    }
    size_t rank;
    int64_t extents[MDL_MAX_RANK];
    TRY(mdl_broadcast_shapes(count, ranks, shapes, &rank, extents));
    plain |= empty;
    bool by_boxes = !plain;
    for (size_t k = 0; k < count && !plain; k++) {
        pieces[k] = count_pieces(operands[k], 0);
        by_boxes &= is_one_piece(operands[k], pieces[k]);
    }

    mdl_iterator *it = allocate(count, rank, plain, by_boxes);
    REQUIRE(it, MDL_ERROR_OUT_OF_MEMORY);
    for (size_t k = 0; k < count && !plain; k++) {
        it->irregular->operands[k].pieces = pieces[k];
        if (mdl_clone(operands[k], &it->irregular->operands[k].m) != MDL_OK) {
            it->nest.count = k;
            mdl_iterator_free(it);
            return MDL_ERROR_OUT_OF_MEMORY;
        }
    }
    if (by_boxes)
        open_boxes(it, extents, visit);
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
    it->begin = part ? share_start(positions, part, parts) : 0;
    it->end = parts > 1 ? share_start(positions, (uint64_t)part + 1, parts) : positions;
    if (partial && !empty)
        share_bands(it, part, parts);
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
    return nullptr;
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
        return nullptr;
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
    for (size_t k = 0; iterator && iterator->irregular && k < iterator->nest.count; k++)
        mdl_free(iterator->irregular->operands[k].m);
    free(iterator);
}
