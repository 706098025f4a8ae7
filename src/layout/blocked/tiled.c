/* Two short ways to write a dense blocked layout: a tile's shape, and oneDNN's format tags. */
#include <stdckdint.h>
#include <string.h>

#include "shape/shape.h"

/* A dense layout is a list of loops, slowest first. */
struct loops {
    size_t count;
    struct loop {
        size_t axis;
        int64_t extent; /* 0 for the one that covers all that the others leave of the axis. */
    } loops[MDL_MAX_LEVELS];
};

static mdl_status build_dense(size_t rank, const int64_t *extents, const struct loops *nest,
                              mdl_mapping **out)
{
    size_t counts[MDL_MAX_RANK] = {};
    size_t next[MDL_MAX_RANK];
    int64_t blocks[MDL_MAX_RANK];
    for (size_t k = 0; k < nest->count; k++)
        counts[nest->loops[k].axis]++;
    for (size_t r = 0; r < rank; r++) {
        next[r] = r ? next[r - 1] + counts[r - 1] : 0;
        blocks[r] = MAX(extents[r], 1);
    }
    mdl_level levels[MDL_MAX_LEVELS];
    int64_t stride = 1;
    for (size_t k = nest->count; k-- > 0;) {
        const size_t r = nest->loops[k].axis;
        const int64_t extent = nest->loops[k].extent ? nest->loops[k].extent : blocks[r];
        blocks[r] = (int64_t)divide_up((uint64_t)blocks[r], (uint64_t)extent);
        levels[next[r]++] = (mdl_level){.extent = extent, .stride = stride};
        REQUIRE(!ckd_mul(&stride, stride, extent), MDL_ERROR_OVERFLOW);
    }
    return mdl_layout_blocked(rank, extents, counts, levels, out);
}

mdl_status mdl_layout_tiled(size_t rank, const int64_t *extents, const int64_t *tile,
                            mdl_order tile_order, mdl_order element_order, mdl_mapping **out)
{
    CLEAR_OUTPUT(out);
    TRY(measure_shape(rank, extents, &(int64_t){0}));
    TRY(check_rank(rank, tile));
    REQUIRE(is_order(tile_order) && is_order(element_order), MDL_ERROR_BAD_ENUM);
    struct loops nest = {.count = 2 * rank};
    for (size_t k = 0; k < rank; k++) {
        const size_t r = kth_fastest(k, rank, element_order);
        REQUIRE(tile[r] > 0, MDL_ERROR_EMPTY_LEVEL);
        nest.loops[2 * rank - 1 - k] = (struct loop){.axis = r, .extent = tile[r]};
        nest.loops[rank - 1 - k].axis = kth_fastest(k, rank, tile_order);
    }
    return build_dense(rank, extents, &nest, out);
}

/* Leaves each loop's letter, counted from 'a', as its axis. Does not depend on the locale. */
static mdl_status read_tag(const char *tag, struct loops *nest)
{
    int64_t number = 0;
    bool has_number = false;
    for (; *tag; tag++) {
        const int letter = *tag | ('a' - 'A');
        if (*tag >= '0' && *tag <= '9') {
            REQUIRE(!has_number || (tag[-1] >= '0' && tag[-1] <= '9'), MDL_ERROR_BAD_TAG);
            REQUIRE(!ckd_mul(&number, number, 10) && !ckd_add(&number, number, *tag - '0'),
                    MDL_ERROR_OVERFLOW);
            has_number = true;
        } else if (letter >= 'a' && letter <= 'z') {
            REQUIRE(!has_number || number > 0, MDL_ERROR_EMPTY_LEVEL);
            REQUIRE(has_number || !nest->count || !nest->loops[nest->count - 1].extent,
                    MDL_ERROR_BAD_TAG);
            REQUIRE(nest->count < MDL_MAX_LEVELS, MDL_ERROR_TOO_MANY_LEVELS);
            nest->loops[nest->count++] =
                (struct loop){.axis = (size_t)(letter - 'a'), .extent = number};
            number = 0;
            has_number = false;
        } else {
            REQUIRE(strchr(" \t\r\n,_", *tag), MDL_ERROR_BAD_TAG);
        }
    }
    return has_number ? MDL_ERROR_BAD_TAG : MDL_OK;
}

mdl_status mdl_layout_tagged(size_t rank, const int64_t *extents, const char *tag,
                             mdl_mapping **out)
{
    CLEAR_OUTPUT(out);
    TRY(measure_shape(rank, extents, &(int64_t){0}));
    REQUIRE(tag, MDL_ERROR_NULL_POINTER);
    struct loops nest = {.count = 0};
    TRY(read_tag(tag, &nest));
    uint32_t letters = 0;
    size_t axes = 0;
    for (size_t k = 0; k < nest.count; k++) {
        /* Each axis has one outer loop, and that comes first. */
        const uint32_t bit = (uint32_t)1 << nest.loops[k].axis;
        REQUIRE(!(letters & bit) == !nest.loops[k].extent, MDL_ERROR_BAD_TAG);
        axes += !(letters & bit);
        letters |= bit;
    }
    /* In names, letters stand for time, groups, output and input or batch and channels, and space.
     */
    const char *order = letters & (letters + 1) ? "xtgoincdhw" : "abcdefghijklmnopqrstuvwxyz";
    for (size_t k = 0; k < nest.count; k++) {
        const char *place = strchr(order, 'a' + (int)nest.loops[k].axis);
        REQUIRE(place, MDL_ERROR_BAD_TAG);
        nest.loops[k].axis = 0;
        for (const char *earlier = order; earlier < place; earlier++)
            nest.loops[k].axis += letters >> (*earlier - 'a') & 1;
    }
    REQUIRE(axes > 0 || rank == 0, MDL_ERROR_BAD_TAG);
    REQUIRE(axes == rank, MDL_ERROR_RANK_MISMATCH);
    return build_dense(rank, extents, &nest, out);
}
