/* The first choice of a tiling: its kernel. A strategy decides from the problem alone, and if it
 * accepts, it sets the kernel, the cell and the axes that the kernel needs. */
#include "move/groups.h"
#include "move/shuffle.h"

/* Sets what most strategies have in common: one column for each run. */
static void start_cell(struct tiling *t, const struct problem *p, ptrdiff_t src_step)
{
    t->cell.bytes = p->bytes;
    t->cell.src_step = src_step;
    t->column_step = (size_t)t->axes[0].dst;
    t->dense = t->column_step == p->dst_bytes;
    t->contiguous = false;
    t->writes_lines = IN_NO_ROWS;
    t->matrix_kernel = nullptr;
    t->streamer = nullptr;
    t->planes = (struct axis){.extent = 1};
}

static void start_sweep(struct tiling *t, const struct problem *p, size_t columns)
{
    t->traversal = SWEEP;
    mdli_start_groups(t, p->axes[columns], p->axes + columns + 1, p->rank - columns - 1);
    start_cell(t, p, p->axes[columns].src);
}

static bool plan_runs(struct tiling *t, const struct problem *p)
{
    if (p->rank > 0 && p->bytes < SHORTEST_STREAMED_RUN)
        return false;
    const size_t bytes = p->converts ? p->element->src_bytes : p->element->dst_bytes;
    const struct axis run = {.extent = p->bytes / bytes,
                             .dst = (ptrdiff_t)p->element->dst_bytes,
                             .src = (ptrdiff_t)bytes};
    t->traversal = SWEEP;
    mdli_start_groups(t, run, p->axes, p->rank);
    start_cell(t, p, run.src);
    t->cell.bytes = bytes;
    t->dense = t->contiguous = true;
    t->kernel = t->tier->runs;
    return true;
}

static bool plan_moves(struct tiling *t, const struct problem *p)
{
    start_sweep(t, p, 0);
    t->kernel = t->tier->moves;
    if (p->bytes % SEGMENT == 0)
        t->streamer = t->tier->stream_cells;
    return true;
}

/* A short first axis gives way to a long second one, in several passes over the same lines. */
static bool plan_moves_in_passes(struct tiling *t, const struct problem *p)
{
    enum { SHORT = 4, LONG = 16, COMPACT = 4 * LINE_BYTES };
    if (p->converts || p->rank < 2 || p->axes[0].extent > SHORT || p->axes[1].extent < LONG ||
        p->bytes > SEGMENT || MAX(magnitude(p->axes[1].src), (uint64_t)p->axes[1].dst) > COMPACT)
        return false;
    t->traversal = SPLIT;
    mdli_start_groups(t, p->axes[1], p->axes + 1, p->rank - 1);
    t->axes[1] = p->axes[0];
    mdli_promote_axis(t, 0, ROWS);
    start_cell(t, p, p->axes[1].src);
    t->dense = false;
    t->groups[ROWS].least = p->axes[0].extent;
    t->kernel = t->tier->moves;
    return true;
}

static bool plan_fill(struct tiling *t, const struct problem *p)
{
    return p->axes[0].src == 0 && is_power_of_2(p->bytes) &&
           p->axes[0].extent * p->bytes >= t->tier->vector_bytes && plan_moves(t, p);
}

/* Pixels of at most a segment, whose channels go to separate planes. */
static bool plan_split(struct tiling *t, const struct problem *p)
{
    const size_t bytes = p->bytes;
    const uint64_t pixel_step = magnitude(p->axes[0].src);
    if (!t->tier->splitters || !is_power_of_2(bytes) || (size_t)p->axes[0].dst != p->dst_bytes ||
        pixel_step > SEGMENT || p->axes[0].extent * bytes < t->tier->vector_bytes)
        return false;
    start_sweep(t, p, 0);
    const size_t found = mdli_next_in_source(t, 1);
    if (found == SIZE_MAX || magnitude(axes_of(t, OUTER)[found].src) >= pixel_step)
        return false;
    t->traversal = SPLIT;
    mdli_promote_axis(t, found, ROWS);
    const struct axis *channels = axes_of(t, ROWS);
    const uint64_t reach = (channels->extent - 1) * (uint64_t)channels->src + bytes;
    const unsigned log = log2_up(MAX(divide_up(MAX(pixel_step, reach), bytes), channels->extent));
    if (reach > SEGMENT || log >= CELL_WIDTHS || bytes << log > SEGMENT ||
        (log == CELL_WIDTHS - 1 && channels->src != 1))
        return false;
    t->cell.per_step = SEGMENT / (bytes << log);
    mdli_compile_sorting(&t->cell, bytes, channels->extent, (size_t)channels->src, p->axes[0].src,
                         true);
    t->kernel = t->tier->splitters[log];
    if ((size_t)1 << log <= FEW_WAYS && t->tier->vector_bytes > SEGMENT)
        t->writes_lines = IN_ALIGNED_ROWS;
    t->groups[COLUMNS].least = t->tier->vector_bytes / bytes;
    t->groups[ROWS].least = channels->extent;
    return true;
}

/* A shuffle's tables take as long to compile as some runs to move, for each byte of a vector. */
static bool pays_to_compile(const struct problem *p)
{
    enum { RUNS_TO_WIN_BACK = 24 };
    return p->reused || p->runs >= RUNS_TO_WIN_BACK * p->tuning->tier->vector_bytes;
}

/* Planes that become the channels of pixels of less than a line. */
static bool plan_join(struct tiling *t, const struct problem *p)
{
    const size_t bytes = p->bytes;
    const struct axis *planes = &p->axes[0], *pixels = &p->axes[1];
    if (!t->tier->joiners || p->rank < 2 || !is_power_of_2(bytes) || bytes >= SEGMENT ||
        (size_t)planes->dst != p->dst_bytes || (size_t)pixels->src != bytes ||
        !stride_continues((int64_t)planes->extent, planes->dst, pixels->dst) ||
        planes->extent * bytes >= LINE_BYTES || pixels->extent * bytes < t->tier->vector_bytes)
        return false;
    /* Few large cells that fill a vector are a block of a transposition. */
    if (bytes >= sizeof(uint32_t) && planes->extent * bytes == t->tier->vector_bytes &&
        t->tier->vector_bytes > SEGMENT)
        return false;
    const unsigned log = MIN(log2_up(planes->extent), log2_up(SEGMENT / bytes));
    start_sweep(t, p, 1);
    t->cell.bytes = planes->extent * bytes;
    t->cell.per_step = SEGMENT / (bytes << log);
    t->cell.windows = planes->extent;
    t->cell.plane_step = planes->src;
    t->kernel = planes->extent < SEGMENT && pays_to_compile(p)
                    ? t->tier->odd_joiners[planes->extent]
                    : nullptr;
    if (t->kernel) {
        mdli_compile_rotation(&t->cell, bytes, planes);
    } else {
        mdli_compile_sorting(&t->cell, bytes, MIN(planes->extent, (size_t)1 << log), bytes,
                             (ptrdiff_t)t->cell.bytes, false);
        t->kernel = t->tier->joiners[log];
        if (planes->extent == (size_t)1 << log && planes->extent <= FEW_WAYS)
            t->streamer = t->kernel;
    }
    t->groups[COLUMNS].least = t->tier->vector_bytes / bytes;
    t->dense = true;
    t->planes = *planes;
    return true;
}

/* Whether two axes take turns, a pair at a time, while the source runs along the second. Any kernel
 * but a shuffle would then have rows of a cell or two. */
static bool is_morton_order(const struct problem *p)
{
    return p->rank > 3 && p->axes[0].extent == 2 && (size_t)p->axes[1].src == p->bytes &&
           (size_t)p->axes[3].src == 2 * p->bytes;
}

/* A cell takes in whole axes for as long as it fits a vector and has a longer axis to run along.
 * It may have gaps only where stores can be masked. */
static bool plan_shuffle(struct tiling *t, const struct problem *p, size_t most_windows)
{
    const struct tier *tier = t->tier;
    if (!tier->shufflers || p->bytes > tier->vector_bytes / 2 || !pays_to_compile(p))
        return false;
    /* Each plane that lies apart takes a window of its own. */
    if (magnitude(p->axes[0].src) >= tier->window_bytes && p->axes[0].extent > most_windows &&
        p->axes[0].extent * p->bytes <= tier->vector_bytes)
        return false;
    const bool masks = tier->masks_stores && !p->converts;
    size_t columns = 0, runs = 1, reach = p->dst_bytes;
    bool dense = true;
    for (;; columns++) {
        const struct axis *axis = &p->axes[columns];
        dense &= (size_t)axis->dst == reach;
        if (!dense && (!masks || (size_t)axis->dst < reach))
            return false;
        if (columns + 1 == p->rank ||
            (masks ? (size_t)axis[1].dst : runs * axis->extent * p->bytes) > tier->vector_bytes ||
            (!masks && !stride_continues((int64_t)axis->extent, axis->dst, axis[1].dst)))
            break;
        runs *= axis->extent;
        reach += (size_t)axis->dst * (axis->extent - 1);
    }
    start_sweep(t, p, columns);
    /* Whole vectors are quicker to store than overlapping ones, but take longer to compile. */
    const size_t cell_bytes = runs * p->bytes;
    const bool in_threes = dense && cell_bytes % TRIPLE == 0 &&
                           is_power_of_2(cell_bytes / TRIPLE) &&
                           (p->reused || p->runs * p->bytes > p->tuning->l1_bytes);
    if (!(in_threes &&
          mdli_compile_shuffle(&t->cell, p, columns, TRIPLE, MIN(most_windows, MAX_WINDOWS / 2))) &&
        !mdli_compile_shuffle(&t->cell, p, columns, 1, most_windows))
        return false;
    /* A vector must stand for enough single moves, which count twice if they overlap two parts,
     * or come in pairs. */
    const size_t moves = runs * t->cell.per_step / t->cell.vectors *
                         (is_power_of_2(p->bytes) && !is_morton_order(p) ? 1 : 2);
    const size_t loads = t->cell.windows * MAX(tier->window_bytes / 32, 1) + (dense ? 0 : 2);
    if (moves < (loads <= MAX_WINDOWS / 2 ? loads + 1 : 2 * loads))
        return false;
    t->kernel = tier->shufflers[(t->cell.vectors > 1 ? MAX_WINDOWS : 0) + t->cell.windows - 1];
    if (dense && t->cell.per_step * cell_bytes % tier->vector_bytes == 0 &&
        t->cell.windows <= MAX_WINDOWS / 2) {
        t->writes_lines = IN_ALIGNED_ROWS;
        const size_t row_bytes = t->groups[COLUMNS].positions * cell_bytes;
        if (t->cell.vectors == 1 && row_bytes % tier->vector_bytes == 0)
            t->streamer = tier->vector_shufflers[t->cell.windows - 1];
        if (t->streamer && row_bytes < SHORTEST_STREAMED_RUN)
            t->kernel = t->streamer;
    }
    t->groups[COLUMNS].least = t->cell.per_step;
    t->dense = dense;
    for (size_t r = 0; r < columns; r++)
        if (magnitude(p->axes[r].src) >= LINE_BYTES && p->axes[r].extent > t->planes.extent)
            t->planes = p->axes[r];
    return true;
}

static bool plan_short_shuffle(struct tiling *t, const struct problem *p)
{
    return plan_shuffle(t, p, t->tier->window_bytes > SEGMENT ? 6 : 3);
}

static bool plan_long_shuffle(struct tiling *t, const struct problem *p)
{
    return plan_shuffle(t, p, MAX_WINDOWS);
}

/* The widest kernel whose block the groups fill. Only the tier's own, unless `any_tier`. */
static bool choose_transposer(struct tiling *t, bool any_tier)
{
    struct cell *cell = &t->cell;
    const size_t step = (size_t)cell->src_step;
    const unsigned log = log2_up(step);
    const bool exact = step == cell->bytes && is_power_of_2(step);
    if (!t->dense || step < cell->bytes || log >= CELL_WIDTHS || 2 * cell->bytes < (size_t)1 << log)
        return false;
    const size_t rows = (size_t)(exact ? SEGMENT : 2 * SEGMENT) >> log;
    for (const struct tier *tier = t->tier; tier; tier = any_tier ? tier->narrower : nullptr) {
        const size_t columns = tier->vector_bytes >> log;
        t->kernel = exact ? tier->transposers[log].exact : tier->transposers[log].widened;
        if (!t->kernel || columns > t->groups[COLUMNS].positions ||
            rows > t->groups[ROWS].positions)
            continue;
        if (!exact)
            mdli_compile_widening(cell, (size_t)1 << log);
        t->groups[COLUMNS].least = columns;
        t->groups[ROWS].least = rows;
        if (exact && is_evenly_spaced(&t->groups[ROWS]) && is_evenly_spaced(&t->groups[COLUMNS]))
            t->matrix_kernel = tier->matrix_transposers[log].small;
        if (exact && log > 0 && tier->vector_bytes > SEGMENT)
            t->writes_lines = step >= LEAST_COLLECTED ? IN_ANY_ROWS : IN_ALIGNED_ROWS;
        const size_t row_bytes = t->groups[COLUMNS].positions * step;
        if (exact && (row_bytes == tier->vector_bytes ||
                      (row_bytes == LINE_BYTES && tier->vector_bytes > SEGMENT)))
            t->streamer = tier->transposers[log].streamer;
        return true;
    }
    return false;
}

static bool start_transposing(struct tiling *t, const struct problem *p)
{
    if ((p->bytes >= SEGMENT && p->source_stays_cached) || !mdli_group_for_transposing(t, p))
        return false;
    start_cell(t, p, axes_of(t, ROWS)->src);
    /* A tile costs as much to set up as so many cells do to move. */
    enum { FEWEST_CELLS = 48 };
    return t->groups[COLUMNS].positions * t->groups[ROWS].positions >= FEWEST_CELLS ||
           p->bytes >= LINE_BYTES;
}

static bool plan_transpose(struct tiling *t, const struct problem *p)
{
    return start_transposing(t, p) && choose_transposer(t, false);
}

static bool plan_narrow_transpose(struct tiling *t, const struct problem *p)
{
    return start_transposing(t, p) && choose_transposer(t, true);
}

/* Worth it only if a sweep would lose the source's lines before it came back for the rest. */
static bool plan_transposed_moves(struct tiling *t, const struct problem *p)
{
    if (p->source_stays_cached || !start_transposing(t, p) ||
        magnitude(p->axes[0].src) <= (uint64_t)t->cell.src_step ||
        (size_t)t->cell.src_step > MAX(LINE_BYTES / 2, 2 * p->bytes))
        return false;
    t->kernel = mover_for(t->tier, p->bytes)->transposed;
    if (p->bytes % SEGMENT == 0 && p->bytes >= LINE_BYTES)
        t->streamer = t->tier->stream_transposed;
    return true;
}

static const struct strategy {
    const char *name;
    bool (*plan)(struct tiling *t, const struct problem *p);
} strategies[] = {
    {.name = "long runs", .plan = plan_runs},
    {.name = "fill", .plan = plan_fill},
    {.name = "split", .plan = plan_split},
    {.name = "shuffle", .plan = plan_short_shuffle},
    {.name = "join", .plan = plan_join},
    {.name = "register transpose", .plan = plan_transpose},
    {.name = "wide shuffle", .plan = plan_long_shuffle},
    {.name = "narrow register transpose", .plan = plan_narrow_transpose},
    {.name = "moves in passes", .plan = plan_moves_in_passes},
    {.name = "transposed moves", .plan = plan_transposed_moves},
    {.name = "moves", .plan = plan_moves},
};

void mdli_plan_tiles(struct tiling *t, const struct box *box, const struct move_setting *setting,
                     bool converts)
{
    struct problem p = {.tuning = setting->tuning,
                        .element = &setting->element,
                        .reused = setting->reused,
                        .converts = converts,
                        .bytes = setting->element.src_bytes,
                        .dst_bytes = setting->element.dst_bytes,
                        .runs = 1,
                        .rank = box->rank,
                        .axes = box->axes};
    for (; p.rank > 0 && (size_t)p.axes->dst == p.dst_bytes && (size_t)p.axes->src == p.bytes;
         p.rank--, p.axes++) {
        p.bytes *= p.axes->extent;
        p.dst_bytes *= p.axes->extent;
    }
    size_t distinct_bytes = p.bytes;
    for (size_t r = 0; r < p.rank; r++) {
        p.runs *= p.axes[r].extent;
        distinct_bytes *= p.axes[r].src ? p.axes[r].extent : 1;
    }
    t->source_stays_cached = p.source_stays_cached = distinct_bytes <= p.tuning->l1_bytes / 2;
    t->tier = setting->tuning->tier;
    const struct strategy *strategy = strategies;
    while (!strategy->plan(t, &p))
        strategy++;
    t->name = strategy->name;
    t->dst_start += box->dst_start;
    t->src_start += box->src_start;
    mdli_choose_policy(t, setting, converts);
    mdli_shape_tiles(t, setting);
}

void mdli_plan_packed_tiles(struct tiling *t, const struct packed_matrix *matrix,
                            const struct move_setting *setting)
{
    const size_t bytes = setting->element.dst_bytes;
    t->tier = setting->tuning->tier;
    t->traversal = TRANSPOSE;
    mdli_start_groups(t, matrix->columns, &matrix->rows, 1);
    mdli_promote_axis(t, 0, ROWS);
    t->groups[COLUMNS].growth = matrix->src_growth;
    t->groups[ROWS].growth = matrix->dst_growth;
    start_cell(t, &(struct problem){.bytes = bytes, .dst_bytes = bytes}, axes_of(t, ROWS)->src);
    if (!choose_transposer(t, true))
        t->kernel = mover_for(t->tier, bytes)->transposed;
    t->dst_start = matrix->dst_start;
    t->src_start = matrix->src_start;
    mdli_choose_policy(t, setting, false);
    mdli_shape_tiles(t, setting);
}
