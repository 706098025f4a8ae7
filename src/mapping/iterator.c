/* Walks several mappings together as runs along the innermost of their joint axes. */
#include <string.h>

#include "base/compiler.h"
#include "mapping/strided.h"

/* Runs shorter than SHORT_RUN cost more in calls than they save in cache lines, so memory order
 * then runs along the next axis instead, in pieces that stay in the first-level cache. */
enum { SHORT_RUN = 8, LONG_RUN = 16, PIECE_LENGTH = 128, LONGEST_CROSSED_RUN = 384 };

struct joint_axis {
    int64_t extent;
    int64_t at; /* The coordinate of the next run. */
    int64_t strides[MDL_MAX_OPERANDS];
};

struct mdl_iterator {
    mdl_block block;
    int64_t repeats; /* How many runs follow that differ from this one only by a step on axis 1. */
    size_t count, rank;
    /* Positions count along the joint axes. If axis 0 is a piece of a longer axis, then axis 2
     * numbers the pieces, and the last piece has positions that hold no element. */
    uint64_t begin, position, end;
    int64_t whole_extent; /* Of that longer axis, or 0. */
    int64_t origins[MDL_MAX_OPERANDS];
    mdl_mapping *irregular[MDL_MAX_OPERANDS]; /* The operands that have no strides. */
    bool has_irregular;
    mdl_status status;
    struct joint_axis axes[]; /* Innermost first; at least three. */
};

/* Whether most operands take smaller steps along `a` than along `b`. */
static bool belongs_inside(size_t count, const struct joint_axis *a, const struct joint_axis *b)
{
    int votes = 0;
    for (size_t k = 0; k < count; k++) {
        uint64_t along_a = magnitude(a->strides[k]);
        uint64_t along_b = magnitude(b->strides[k]);
        int weight = k == 0 ? 3 : 2;
        if (along_a && along_b && along_a != along_b)
            votes += along_a < along_b ? weight : -weight;
    }
    return votes > 0;
}

static void face_forwards(mdl_iterator *it, struct joint_axis *axis)
{
    int votes = 0;
    for (size_t k = 0; k < it->count; k++)
        votes += ((axis->strides[k] < 0) - (axis->strides[k] > 0)) * (k == 0 ? 3 : 2);
    for (size_t k = 0; votes > 0 && k < it->count; k++) {
        it->origins[k] += axis->strides[k] * (axis->extent - 1);
        axis->strides[k] = -axis->strides[k];
    }
}

static void move_axis_inwards(mdl_iterator *it, size_t from, size_t to)
{
    if (from == to)
        return;
    struct joint_axis axis = it->axes[from];
    memmove(&it->axes[to + 1], &it->axes[to], (from - to) * sizeof axis);
    it->axes[to] = axis;
}

static void sort_for_memory(mdl_iterator *it)
{
    for (size_t r = 0; r < it->rank; r++) {
        face_forwards(it, &it->axes[r]);
        /* Broadcast axes leave some pairs unordered, so look past those. */
        size_t place = r;
        for (size_t k = r; k-- > 0 && !belongs_inside(it->count, &it->axes[k], &it->axes[r]);)
            if (belongs_inside(it->count, &it->axes[r], &it->axes[k]))
                place = k;
        move_axis_inwards(it, r, place);
    }
}

static bool continues(size_t count, const struct joint_axis *inner, const struct joint_axis *outer)
{
    for (size_t k = 0; k < count; k++) {
        int64_t next;
        if (multiply_overflows(inner->strides[k], inner->extent, &next) ||
            next != outer->strides[k])
            return false;
    }
    return true;
}

static void coalesce(mdl_iterator *it)
{
    size_t kept = 0;
    for (size_t r = 0; r < it->rank; r++) {
        if (kept > 0 && continues(it->count, &it->axes[kept - 1], &it->axes[r]))
            it->axes[kept - 1].extent *= it->axes[r].extent;
        else
            it->axes[kept++] = it->axes[r];
    }
    it->rank = kept;
}

/* Makes axis 0 a piece of axis `cut`, which is 0 or 1; the other of the two becomes axis 1. */
static void cut_into_pieces(mdl_iterator *it, size_t cut)
{
    struct joint_axis piece = it->axes[cut];
    it->axes[1] = it->axes[1 - cut];
    memmove(&it->axes[3], &it->axes[2], (it->rank++ - 2) * sizeof piece);
    it->whole_extent = piece.extent;
    int64_t pieces = (int64_t)divide_up((uint64_t)piece.extent, PIECE_LENGTH);
    piece.extent = (int64_t)divide_up((uint64_t)piece.extent, (uint64_t)pieces);
    it->axes[0] = it->axes[2] = piece;
    it->axes[2].extent = pieces;
    for (size_t k = 0; k < it->count; k++)
        it->axes[2].strides[k] *= pieces > 1 ? piece.extent : 0;
}

/* The axis along which some operand is compact although it leaps along axis 0, or else 0. */
static size_t crossing_axis(const mdl_iterator *it)
{
    for (size_t k = 0; k < it->count; k++)
        for (size_t r = 1; r < it->rank && magnitude(it->axes[0].strides[k]) >= SHORT_RUN; r++)
            if (it->axes[r].strides[k] != 0 && magnitude(it->axes[r].strides[k]) < SHORT_RUN)
                return r;
    return 0;
}

static void tile_for_memory(mdl_iterator *it)
{
    if (it->rank > 1 && it->axes[0].extent < SHORT_RUN && it->axes[1].extent >= LONG_RUN) {
        cut_into_pieces(it, 1);
        return;
    }
    /* A crossed operand touches a line for each item of a run. The next runs must use those up. */
    size_t crossing = crossing_axis(it);
    if (!crossing)
        return;
    move_axis_inwards(it, crossing, 1);
    if (it->axes[0].extent > LONGEST_CROSSED_RUN)
        cut_into_pieces(it, 0);
}

/* An irregular operand needs its whole index, so it keeps every axis, in order. */
static void arrange_axes(mdl_iterator *it, const mdl_mapping *const *operands, size_t rank,
                         const int64_t *extents, mdl_visit visit)
{
    for (size_t r = rank; r-- > 0;) {
        if (extents[r] == 1 && !it->has_irregular)
            continue;
        struct joint_axis *axis = &it->axes[it->rank++];
        *axis = (struct joint_axis){.extent = extents[r]};
        for (size_t k = 0; k < it->count; k++) {
            const mdl_mapping *m = operands[k];
            if (has_strides(m))
                axis->strides[k] = broadcast_stride(m->rank, m->extents, strides_of(m), rank, r);
        }
    }
    if (it->has_irregular)
        return;
    if (visit == MDL_VISIT_MEMORY_ORDER)
        sort_for_memory(it);
    coalesce(it);
    if (visit == MDL_VISIT_MEMORY_ORDER)
        tile_for_memory(it);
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
    for (size_t k = 0; k < count; k++) {
        REQUIRE(operands[k], MDL_ERROR_NULL_POINTER);
        ranks[k] = operands[k]->rank;
        shapes[k] = operands[k]->extents;
        empty |= operands[k]->size == 0;
    }
    size_t rank;
    int64_t extents[MDL_MAX_RANK];
    TRY(mdl_broadcast_shapes(count, ranks, shapes, &rank, extents));

    mdl_iterator *it = malloc(sizeof *it + (rank + 3) * sizeof *it->axes);
    REQUIRE(it, MDL_ERROR_OUT_OF_MEMORY);
    *it = (mdl_iterator){.count = count};
    for (size_t k = 0; k < count; k++) {
        it->origins[k] = operands[k]->origin;
        if (has_strides(operands[k]))
            continue;
        it->has_irregular = true;
        if (mdl_clone(operands[k], &it->irregular[k]) != MDL_OK) {
            mdl_iterator_free(it);
            return MDL_ERROR_OUT_OF_MEMORY;
        }
    }
    if (!empty)
        arrange_axes(it, operands, rank, extents, visit);
    while (it->rank < 3)
        it->axes[it->rank++] = (struct joint_axis){.extent = 1};
    uint64_t positions = !empty;
    for (size_t r = 0; r < it->rank; r++)
        positions *= (uint64_t)it->axes[r].extent;
    it->begin = share_start(positions, part, parts);
    it->end = share_start(positions, (uint64_t)part + 1, parts);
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
    uint64_t rest = iterator->position = iterator->begin;
    for (size_t r = 0; r < iterator->rank; r++) {
        struct joint_axis *axis = &iterator->axes[r];
        axis->at = rest ? (int64_t)(rest % (uint64_t)axis->extent) : 0;
        rest = rest ? rest / (uint64_t)axis->extent : 0;
    }
    memcpy(iterator->block.first.strides, iterator->axes[0].strides,
           sizeof iterator->block.first.strides);
    memcpy(iterator->block.steps, iterator->axes[1].strides, sizeof iterator->block.steps);
}

/* Fills in the irregular operands, and ends the run where one of them changes its stride. They
 * advance in step, so that none is asked about elements far beyond the end of the run. */
static mdl_status follow_irregular(mdl_iterator *it)
{
    mdl_run *run = &it->block.first;
    int64_t indices[MDL_MAX_OPERANDS][MDL_MAX_RANK];
    for (int64_t i = 0; i < run->length; i++) {
        for (size_t k = 0; k < it->count; k++) {
            const mdl_mapping *m = it->irregular[k];
            if (!m)
                continue;
            /* After the first item only the last coordinate moves. */
            for (size_t r = 0; r < (i == 0 ? m->rank : MIN(m->rank, 1)); r++) {
                size_t own = m->rank - 1 - r;
                indices[k][own] = m->extents[own] == 1 ? 0 : it->axes[r].at + i;
            }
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

static void move_on(mdl_iterator *it, size_t r, int64_t steps)
{
    it->axes[r].at += steps;
    for (; it->axes[r].at == it->axes[r].extent && r + 1 < it->rank; r++) {
        it->axes[r].at = 0;
        it->axes[r + 1].at++;
    }
}

/* Sets up the run at the current position, with its repeats. It is empty in a last piece's tail. */
static void start_run(mdl_iterator *it)
{
    const struct joint_axis *inner = &it->axes[0];
    uint64_t left = it->end - it->position;
    int64_t taken = (int64_t)MIN(left, (uint64_t)(inner->extent - inner->at));
    it->block.first.length = taken;
    if (it->whole_extent)
        it->block.first.length =
            MIN(taken, it->whole_extent - it->axes[2].at * inner->extent - inner->at);
    for (size_t k = 0; k < it->count && it->block.first.length > 0; k++) {
        int64_t offset = it->origins[k];
        for (size_t r = 0; r < it->rank; r++)
            offset += it->axes[r].at * it->axes[r].strides[k];
        it->block.first.offsets[k] = offset;
    }
    if (it->has_irregular) {
        it->status = follow_irregular(it);
        taken = it->block.first.length;
    } else if (taken == inner->extent && it->block.first.length > 0) {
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
    while (it && it->status == MDL_OK && it->position < it->end) {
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
    for (size_t k = 0; iterator && iterator->has_irregular && k < iterator->count; k++)
        mdl_free(iterator->irregular[k]);
    free(iterator);
}
