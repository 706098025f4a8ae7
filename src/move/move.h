/* Moves one strided box. Its destination is unique, and does not overlap its source. */
#ifndef MDL_MOVE_MOVE_H
#define MDL_MOVE_MOVE_H

#include "base/text.h"
#include "move/convert.h"
#include "move/small.h"

/* A plan. It holds no pointer into itself, its box or its setting. */
struct move {
    struct box box;
    struct move_setting setting;
    struct converter converter;
    enum way { SMALL, TILED, CONVERTED_IN_TILES, CONVERTED } way;
    struct small_move small;
    struct tiling tiling;
};

void mdli_plan_move(struct move *move, const struct box *box, const struct move_setting *setting);

/* Shares write different elements. Any number of runs may go on at once. */
void mdli_run_move(const struct move *move, const struct buffers *buffers, size_t part,
                   size_t parts);

void mdli_describe_move(const struct move *move, struct text *text);

/* Plans and runs. */
void mdli_move_box(const struct box *box, const struct move_setting *setting,
                   const struct buffers *buffers);

#endif
