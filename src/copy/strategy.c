#include "copy/strategy.h"

#include <string.h>

#include "base/compiler.h"
#include "copy/tiles.h"

/* Below these many elements, a strategy's set-up costs more than it saves. */
enum { FEWEST_TO_TRANSPOSE = 64, FEWEST_TO_SHUFFLE = 1024 };

static bool plan_one_run(struct recipe *recipe, const struct work *work)
{
    recipe->element_bytes = work->element_bytes;
    return work->rank == 0;
}

static void run_one_run(const struct recipe *recipe, const struct buffers *buffers)
{
    memcpy(buffers->dst, buffers->src, recipe->element_bytes);
}

static bool plan_full_blocks(struct recipe *recipe, const struct work *work)
{
    struct transposition *t = &recipe->transposition;
    recipe->is_transposition =
        work->elements >= FEWEST_TO_TRANSPOSE && mdli_group_axes(&t->groups, work);
    if (!recipe->is_transposition)
        return false;
    mdli_plan_transposition(t, work->machine, work->stream);
    return t->block > 1 && t->tier == work->machine->tier;
}

static bool plan_shuffles(struct recipe *recipe, const struct work *work)
{
    bool has_blocks = recipe->is_transposition && recipe->transposition.block > 1;
    return work->elements >= FEWEST_TO_SHUFFLE &&
           mdli_plan_shuffles(&recipe->sweep, work, has_blocks ? MAX_BUNDLE : MAX_WINDOWS);
}

static bool plan_narrow_blocks(struct recipe *recipe, const struct work *work)
{
    (void)work;
    return recipe->is_transposition && recipe->transposition.block > 1;
}

/* Worth it only if the source's lines would not stay in the cache while a sweep passes. */
static bool plan_tiles(struct recipe *recipe, const struct work *work)
{
    enum { FEWEST_ROWS = 8 };
    const struct transposition *t = &recipe->transposition;
    return recipe->is_transposition &&
           work->elements * work->element_bytes > work->machine->l1_bytes &&
           MIN(t->groups.along.positions, t->groups.across.positions) >= FEWEST_ROWS &&
           work->element_bytes < (work->stream ? SHORTEST_STREAMED_RUN : LINE_BYTES);
}

static void run_transposition(const struct recipe *recipe, const struct buffers *buffers)
{
    mdli_transpose(&recipe->transposition, buffers->dst, buffers->src);
}

static bool plan_moves(struct recipe *recipe, const struct work *work)
{
    mdli_plan_moves(&recipe->sweep, work);
    return true;
}

static void run_sweep(const struct recipe *recipe, const struct buffers *buffers)
{
    mdli_sweep(&recipe->sweep, buffers);
}

/* The first that suits the work wins. */
static const struct strategy strategies[] = {
    {"memcpy", plan_one_run, run_one_run},
    {"register transpose", plan_full_blocks, run_transposition},
    {"shuffle", plan_shuffles, run_sweep},
    {"narrow register transpose", plan_narrow_blocks, run_transposition},
    {"tiled moves", plan_tiles, run_transposition},
    {"moves", plan_moves, run_sweep},
};

void mdli_write_recipe(struct recipe *recipe, const struct box *box, const struct machine *machine,
                       bool stream)
{
    struct work work = {machine, stream, box->element_bytes, 1, box->rank, box->axes};
    while (work.rank > 0 && work.axes->dst == work.axes->src &&
           (size_t)work.axes->dst == work.element_bytes) {
        work.element_bytes *= work.axes++->extent;
        work.rank--;
    }
    for (size_t r = 0; r < work.rank; r++)
        work.elements *= work.axes[r].extent;
    for (size_t k = 0; k < COUNT_OF(strategies); k++) {
        recipe->strategy = &strategies[k];
        if (strategies[k].plan(recipe, &work))
            return;
    }
}

bool mdli_outgrows_cache(const struct box *box, const struct machine *machine)
{
    size_t dst_bytes = box->element_bytes;
    size_t src_reach = box->element_bytes;
    for (size_t r = 0; r < box->rank; r++) {
        dst_bytes *= box->axes[r].extent;
        src_reach += (size_t)magnitude(box->axes[r].src) * (box->axes[r].extent - 1);
    }
    /* A source with gaps is taken to drag in up to its own size again. */
    return dst_bytes + MIN(src_reach, 2 * dst_bytes) > machine->stream_above;
}
