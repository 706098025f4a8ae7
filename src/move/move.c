#include "move/move.h"

#include "base/compiler.h"
#include "move/tiles.h"

/* Below this many elements, grouping the axes costs more than it saves. */
enum { FEWEST_TO_TRANSPOSE = 64 };

static bool plan_runs(struct recipe *recipe, const struct work *work)
{
    if (work->rank > 0 && work->element_bytes < LONG_RUN)
        return false;
    recipe->runs.streamer = work->distance == MEMORY ? work->tuning->tier : NULL;
    recipe->runs.bytes = work->element_bytes;
    recipe->runs.rank = work->rank;
    for (size_t r = 0; r < work->rank; r++)
        recipe->runs.axes[r] = work->axes[r];
    return true;
}

static void run_runs(const struct recipe *recipe, const struct operands *buffers)
{
    const struct runs *runs = &recipe->runs;
    struct nest at;
    start_nest(&at, runs->rank);
    do
        copy_run(runs->streamer, buffers->dst + at.dst, buffers->src + at.src, runs->bytes);
    while (turn_nest(&at, runs->rank, runs->axes));
    if (runs->streamer)
        runs->streamer->drain(NULL, 0);
}

static bool plan_one_tile(struct recipe *recipe, const struct work *work)
{
    return mdli_plan_one_tile(&recipe->transposition, work);
}

static void run_one_tile(const struct recipe *recipe, const struct operands *buffers)
{
    mdli_transpose_one_tile(&recipe->transposition, buffers->dst, buffers->src);
}

static bool plan_full_blocks(struct recipe *recipe, const struct work *work)
{
    struct transposition *t = &recipe->transposition;
    recipe->is_transposition =
        work->elements >= FEWEST_TO_TRANSPOSE && mdli_group_axes(&t->groups, work) &&
        t->groups.along.positions * t->groups.across.positions >= FEWEST_TO_TRANSPOSE;
    if (!recipe->is_transposition)
        return false;
    mdli_plan_transposition(t, work->tuning, work->distance);
    return t->block > 1 && t->tier == work->tuning->tier;
}

/* Tables take time to compile, in proportion to their width. It takes more elements to win that
 * back if they are large, or if narrow blocks would do. */
static bool plan_shuffles(struct recipe *recipe, const struct work *work)
{
    enum { LARGEST_ELEMENT = 16, OVER_MOVES = 96, OVER_BLOCKS = 512 };
    const bool has_blocks = recipe->is_transposition && recipe->transposition.block > 1;
    const size_t fewest =
        work->tuning->tier->segment_bytes *
        (has_blocks && recipe->transposition.block > 2 ? OVER_BLOCKS : OVER_MOVES);
    return work->element_bytes <= LARGEST_ELEMENT &&
           (work->reused || work->elements >= fewest * work->element_bytes) &&
           mdli_plan_shuffles(&recipe->sweep, work, has_blocks ? MAX_BUNDLE : MAX_WINDOWS);
}

static bool plan_narrow_blocks(struct recipe *recipe, const struct work *work)
{
    (void)work;
    return recipe->is_transposition && recipe->transposition.block > 1;
}

/* Elements that are not aligned share a line with each neighbour, which counts if they are short.
 * A pitch that a power of 2 divides can use only so much of the cache. */
static bool loses_shared_lines(const struct transposition *t, const struct work *work)
{
    const uint64_t pitch = magnitude(t->groups.along.strides[0]);
    return work->distance == FAR_CACHE && work->element_bytes <= (size_t)2 * LINE_BYTES &&
           (pitch & -pitch) >= divide_up(work->tuning->l2_bytes, t->groups.along.extents[0]);
}

/* Worth it only if a sweep would lose the source's lines before it came back for the rest of them,
 * or would read more rows than the hardware can prefetch. */
static bool plan_tiles(struct recipe *recipe, const struct work *work)
{
    enum { FEWEST_ROWS = 8, MOST_STREAMS = 64, WIDE_ROW = 8 * LINE_BYTES };
    const struct transposition *t = &recipe->transposition;
    const size_t l1_bytes = work->tuning->l1_bytes;
    if (!recipe->is_transposition || work->elements * work->element_bytes <= l1_bytes ||
        MIN(t->groups.along.positions, t->groups.across.positions) < FEWEST_ROWS ||
        (size_t)t->cell.src_pitch > MAX(LINE_BYTES / 2, 2 * work->element_bytes))
        return false;
    if (work->element_bytes >= LINE_BYTES)
        return work->distance == MEMORY ? work->element_bytes < SHORTEST_STREAMED_RUN
                                        : loses_shared_lines(t, work);
    const size_t most_swept = work->distance == NEAR_CACHE ? l1_bytes / LINE_BYTES : MOST_STREAMS;
    return t->crowded || (t->groups.along.positions > most_swept &&
                          t->groups.across.positions * (size_t)t->cell.src_pitch > WIDE_ROW);
}

static void run_transposition(const struct recipe *recipe, const struct operands *buffers)
{
    mdli_transpose(&recipe->transposition, buffers->dst, buffers->src);
}

static bool plan_moves(struct recipe *recipe, const struct work *work)
{
    mdli_plan_moves(&recipe->sweep, work);
    return true;
}

static bool plan_fill(struct recipe *recipe, const struct work *work)
{
    return starts_with_fill(work) && plan_moves(recipe, work);
}

static void run_sweep(const struct recipe *recipe, const struct operands *buffers)
{
    mdli_sweep(&recipe->sweep, buffers);
}

/* The first that suits the work wins. */
static const struct strategy strategies[] = {
    {"long runs", plan_runs, run_runs},
    {"small transpose", plan_one_tile, run_one_tile},
    {"fill", plan_fill, run_sweep},
    {"register transpose", plan_full_blocks, run_transposition},
    {"shuffle", plan_shuffles, run_sweep},
    {"narrow register transpose", plan_narrow_blocks, run_transposition},
    {"tiled moves", plan_tiles, run_transposition},
    {"moves", plan_moves, run_sweep},
};

static void write_recipe(struct recipe *recipe, const struct box *box,
                         const struct move_setting *setting)
{
    struct loop axes[MDL_MAX_RANK];
    for (size_t r = 0; r < box->rank; r++)
        axes[r] = (struct loop){box->axes[r].extent, 1, box->axes[r].dst, box->axes[r].src};
    struct work work = {setting->tuning, NEAR_CACHE, setting->reused, setting->element.dst_bytes, 1,
                        box->rank,       axes};
    while (work.rank > 0 && work.axes->dst == work.axes->src &&
           (size_t)work.axes->dst == work.element_bytes) {
        work.element_bytes *= work.axes++->extent;
        work.rank--;
    }
    for (size_t r = 0; r < work.rank; r++)
        work.elements *= work.axes[r].extent;
    work.distance =
        distance_of(work.elements * work.element_bytes, should_stream(setting), work.tuning);
    for (size_t k = 0; k < COUNT_OF(strategies); k++) {
        recipe->strategy = &strategies[k];
        if (strategies[k].plan(recipe, &work))
            return;
    }
}

uint64_t mdli_box_traffic(const struct box *box, const struct conversion *element)
{
    uint64_t elements = 1;
    uint64_t src_reach = element->src_bytes;
    for (size_t r = 0; r < box->rank; r++) {
        elements *= box->axes[r].extent;
        src_reach += magnitude(box->axes[r].src) * (box->axes[r].extent - 1);
    }
    /* A source with gaps is taken to drag in up to its own size again. */
    return elements * element->dst_bytes + MIN(src_reach, 2 * elements * element->src_bytes);
}

static void run_recipe(const struct recipe *recipe, const struct box *box,
                       const struct buffers *buffers)
{
    recipe->strategy->run(recipe, &(struct operands){buffers->dst + box->dst_start,
                                                     buffers->src + box->src_start, buffers->src,
                                                     buffers->src_end});
}

void mdli_move_box(const struct box *box, const struct move_setting *setting,
                   const struct buffers *buffers)
{
    struct converter converter;
    if (plan_conversion(&converter, setting)) {
        mdli_convert_box(&converter, box, setting, buffers);
        return;
    }
    struct recipe recipe;
    write_recipe(&recipe, box, setting);
    run_recipe(&recipe, box, buffers);
}

void mdli_plan_move(struct move *move, const struct box *box, const struct move_setting *setting)
{
    move->box = *box;
    move->setting = *setting;
    if (!plan_conversion(&move->converter, setting))
        write_recipe(&move->recipe, box, setting);
}

void mdli_run_move(const struct move *move, const struct buffers *buffers, size_t part,
                   size_t parts)
{
    if (parts == 1 && !move->converter.length) {
        run_recipe(&move->recipe, &move->box, buffers);
        return;
    }
    struct box share = move->box;
    if (mdli_share_box(&share, part, parts))
        mdli_move_box(&share, &move->setting, buffers);
}

void mdli_describe_move(const struct move *move, struct text *text)
{
    TEXT_APPEND(text, "%s on %s%s, %" PRIu64 "-byte elements",
                move->converter.length ? "conversion" : move->recipe.strategy->name,
                move->setting.tuning->tier->name,
                should_stream(&move->setting) ? ", beyond the cache" : "",
                (uint64_t)move->setting.element.dst_bytes);
    for (size_t r = 0; r < move->box.rank; r++) {
        const struct axis *axis = &move->box.axes[r];
        TEXT_APPEND(text, "%s %" PRIu64 " (%" PRId64 " <- %" PRId64 ")", r ? "," : ", axes",
                    (uint64_t)axis->extent, (int64_t)axis->dst, (int64_t)axis->src);
    }
}
