/* Moves several boxes that share rows of the destination in one pass over it. */
#ifndef MDL_MOVE_FUSED_H
#define MDL_MOVE_FUSED_H

#include "move/box.h"
#include "move/setting.h"

enum { MOST_FUSED_BOXES = 27, MOST_FUSED_AXES = 6, PATTERN_BYTES = 256 };

struct fused_box {
    bool is_fill;
    uint8_t rank;
    uint8_t inner; /* 1 if the first axis is moved whole. The others are then the outer ones. */
    size_t bytes;  /* Of a run that is contiguous on both sides. */
    ptrdiff_t dst_start, src_start;
    /* Short runs just before and after each one, which two other boxes would have moved. */
    struct margins {
        bool are_fills;
        uint8_t bytes;    /* Of each: a power of 2, or 0 if there are none. */
        ptrdiff_t src[2]; /* From the run's source. */
    } margins;
    struct fused_axis {
        size_t extent;
        ptrdiff_t dst, src;
    } axes[MOST_FUSED_AXES];
};

/* Set `count` to 0 to start. It holds no buffers, and no pointer into itself. */
struct fusion {
    size_t count;
    struct fused_box boxes[MOST_FUSED_BOXES];
};

/* Whether so few cells of a row of `room` are best moved one by one, from wherever they lie. */
static inline bool are_few_cells(uint64_t cells, uint64_t room)
{
    return cells <= 4 && room >= 8;
}

/* Whether moving a box in the destination's order reads its source well enough. The boxes of a
 * fusion are not converted, and each has the setting's element size. */
bool mdli_can_fuse(const struct box *box, const struct move_setting *setting);

/* The box of a fill has a source of one element. There must be room for it. */
void mdli_fuse(struct fusion *fusion, const struct box *box, const struct move_setting *setting,
               bool is_fill);

/* Call this after the last box. */
void mdli_close_fusion(struct fusion *fusion);

/* Moves share number `part` of `parts`. All fills repeat the element at `fill`. */
void mdli_run_fused(const struct fusion *fusion, const struct move_setting *setting,
                    const struct buffers *buffers, const char *fill, size_t part, size_t parts);

#endif
