#include "shape/nest.h"

#include <string.h>

#include "shape/axes.h"

/* Runs shorter than SHORT_RUN cost more in calls than they save in cache lines, so memory order
 * then runs along the next axis instead, in tiles that stay in the first-level cache. */
enum { SHORT_RUN = 8, LONG_RUN = 16, TILE_LENGTH = 128, LONGEST_CROSSED_RUN = 384 };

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

static void face_forwards(struct nest *nest, struct joint_axis *axis)
{
    int votes = 0;
    for (size_t k = 0; k < nest->count; k++)
        votes += ((axis->strides[k] < 0) - (axis->strides[k] > 0)) * (k == 0 ? 3 : 2);
    for (size_t k = 0; votes > 0 && k < nest->count; k++) {
        nest->origins[k] += axis->strides[k] * (axis->extent - 1);
        axis->strides[k] = -axis->strides[k];
    }
}

static void move_axis_inwards(struct nest *nest, size_t from, size_t to)
{
    if (from == to)
        return;
    struct joint_axis axis = nest->axes[from];
    memmove(&nest->axes[to + 1], &nest->axes[to], (from - to) * sizeof axis);
    nest->axes[to] = axis;
}

static void sort_for_memory(struct nest *nest)
{
    for (size_t r = 0; r < nest->rank; r++) {
        face_forwards(nest, &nest->axes[r]);
        /* Broadcast axes leave some pairs unordered, so look past those. */
        size_t place = r;
        for (size_t k = r; k-- > 0;) {
            if (belongs_inside(nest->count, &nest->axes[k], &nest->axes[r]))
                break;
            if (belongs_inside(nest->count, &nest->axes[r], &nest->axes[k]))
                place = k;
        }
        move_axis_inwards(nest, r, place);
    }
}

static bool continues(size_t count, const struct joint_axis *inner, const struct joint_axis *outer)
{
    for (size_t k = 0; k < count; k++)
        if (!stride_continues(inner->extent, inner->strides[k], outer->strides[k]))
            return false;
    return true;
}

static void coalesce(struct nest *nest)
{
    size_t kept = 0;
    for (size_t r = 0; r < nest->rank; r++) {
        if (kept > 0 && continues(nest->count, &nest->axes[kept - 1], &nest->axes[r]))
            nest->axes[kept - 1].extent *= nest->axes[r].extent;
        else
            nest->axes[kept++] = nest->axes[r];
    }
    nest->rank = kept;
}

/* Makes axis 0 a tile of axis `cut`, which is 0 or 1; the other of the two becomes axis 1. */
static void cut_into_tiles(struct nest *nest, size_t cut)
{
    struct joint_axis tile = nest->axes[cut];
    nest->axes[1] = nest->axes[1 - cut];
    memmove(&nest->axes[3], &nest->axes[2], (nest->rank++ - 2) * sizeof tile);
    nest->whole_extent = tile.extent;
    int64_t tiles = (int64_t)divide_up((uint64_t)tile.extent, TILE_LENGTH);
    tile.extent = (int64_t)divide_up((uint64_t)tile.extent, (uint64_t)tiles);
    nest->axes[0] = nest->axes[2] = tile;
    nest->axes[2].extent = tiles;
    for (size_t k = 0; k < nest->count; k++)
        nest->axes[2].strides[k] *= tiles > 1 ? tile.extent : 0;
}

/* The axis along which some operand is compact although it leaps along axis 0, or else 0. */
static size_t crossing_axis(const struct nest *nest)
{
    for (size_t k = 0; k < nest->count; k++)
        for (size_t r = 1; r < nest->rank && magnitude(nest->axes[0].strides[k]) >= SHORT_RUN; r++)
            if (nest->axes[r].strides[k] != 0 && magnitude(nest->axes[r].strides[k]) < SHORT_RUN)
                return r;
    return 0;
}

static void tile_for_memory(struct nest *nest)
{
    if (nest->rank > 1 && nest->axes[0].extent < SHORT_RUN && nest->axes[1].extent >= LONG_RUN) {
        cut_into_tiles(nest, 1);
        return;
    }
    /* A crossed operand touches a line for each item of a run. The next runs must use those up. */
    size_t crossing = crossing_axis(nest);
    if (!crossing)
        return;
    move_axis_inwards(nest, crossing, 1);
    if (nest->axes[0].extent > LONGEST_CROSSED_RUN)
        cut_into_tiles(nest, 0);
}

void mdli_arrange_nest(struct nest *nest, mdl_visit visit)
{
    if (visit == MDL_VISIT_MEMORY_ORDER)
        sort_for_memory(nest);
    coalesce(nest);
    if (visit == MDL_VISIT_MEMORY_ORDER)
        tile_for_memory(nest);
}
