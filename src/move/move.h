/* Moves one strided box. Its destination is unique, and does not overlap its source. */
#ifndef MDL_MOVE_MOVE_H
#define MDL_MOVE_MOVE_H

#include "base/text.h"
#include "move/convert.h"
#include "move/sweep.h"
#include "move/transpose.h"

struct runs {
    const struct tier *streamer;
    size_t bytes, rank;
    struct loop axes[MDL_MAX_RANK];
};

struct recipe {
    const struct strategy *strategy;
    struct runs runs;
    struct transposition transposition;
    bool is_transposition;
    struct sweep sweep;
};

struct strategy {
    const char *name;
    /* False if the strategy does not suit the work. */
    bool (*plan)(struct recipe *recipe, const struct work *work);
    void (*run)(const struct recipe *recipe, const struct operands *buffers);
};

/* A plan. It holds no pointer into itself, its box or its setting. */
struct move {
    struct box box;
    struct move_setting setting;
    struct converter converter;
    struct recipe recipe;
};

/* The bytes that moving a box reads and writes. */
uint64_t mdli_box_traffic(const struct box *box, const struct conversion *element);

void mdli_plan_move(struct move *move, const struct box *box, const struct move_setting *setting);

/* Shares write different elements. Any number of runs may go on at once. */
void mdli_run_move(const struct move *move, const struct buffers *buffers, size_t part,
                   size_t parts);

void mdli_describe_move(const struct move *move, struct text *text);

/* Plans and runs. */
void mdli_move_box(const struct box *box, const struct move_setting *setting,
                   const struct buffers *buffers);

#endif
