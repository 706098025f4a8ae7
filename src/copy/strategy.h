/* Chooses how to move a box, and moves it. */
#ifndef MDL_COPY_STRATEGY_H
#define MDL_COPY_STRATEGY_H

#include "copy/sweep.h"
#include "copy/transpose.h"

struct runs {
    const struct tier *streamer;
    size_t bytes, rank;
    struct axis axes[MDL_MAX_RANK];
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
    void (*run)(const struct recipe *recipe, const struct buffers *buffers);
};

/* `stream` is for the whole copy, of which the box may be one share. */
void mdli_write_recipe(struct recipe *recipe, const struct box *box, const struct machine *machine,
                       bool stream, bool reused);

/* Whether a copy outgrows the cache, counting the lines of source that it has to touch. */
bool mdli_outgrows_cache(const struct box *box, const struct machine *machine);

#endif
