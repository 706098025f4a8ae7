/* Any permutation of axes, in three passes at most. A panel is a set of axes that fits the scratch
 * and holds the innermost ones of both sides, so that it consists of long runs on each.
 *
 * 1. Whole runs of the source change places until each panel lies in one piece (cycles.c).
 * 2. Each panel is permuted through a buffer.
 * 3. Whole runs go to their places in the destination.
 *
 * A pass with nothing to do is left out. One long axis may be cut, so that a panel has only
 * `height` of it. What does not divide waits in scratch, and leaves a hole in each row of that
 * axis. The two sides have their holes in different places, so pass 2 also shifts the panels a
 * little.
 *
 * To transpose 5 x 3 with a height of 2, the last row, m n o, waits, and pass 1 is not needed:
 *
 *     source   a b c d e f g h i j k l m n o
 *     pass 2   a d b e . c f g j . h k i l .     panels a d b e c f and g j h k i l
 *     pass 3   a d g j . b e h k . c f i l .     and then m, n and o fill the holes */
#include "copy/in_place/permute.h"

#include "base/compiler.h"
#include "copy/in_place/cycles.h"
#include "copy/in_place/temporary.h"
#include "copy/threads.h"

enum side { SOURCE, DESTINATION };

struct panel {
    uint64_t axes;      /* One bit for each. */
    size_t cut, height; /* One of them, and how much of it is in the panel. */
    size_t bytes;
    bool in_one_piece[2]; /* On each side, so that its pass is not needed to gather the panel. */
    size_t buffers;       /* For each thread: 2 if its destination has gaps or holes, else 1. */
    size_t threads;
    double cost;
};

struct permutation {
    const struct box *box;
    const struct move_setting *setting;
    struct array array;
    uint8_t order[2][MDL_MAX_RANK]; /* Each side's axes, innermost first. */
    struct panel panel;
    struct rows_with_holes rows[2];
    size_t panels;
    struct move *move;
    char *scratch;
};

static bool has_axis(const struct panel *panel, size_t axis)
{
    return panel->axes >> axis & 1;
}

/* The part of an axis that is inside a panel, or outside. */
static size_t part_of_axis(const struct box *box, const struct panel *panel, size_t axis,
                           bool inside)
{
    const size_t extent = box->axes[axis].extent;
    const size_t height = axis == panel->cut ? panel->height : has_axis(panel, axis) ? extent : 1;
    return inside ? height : extent / height;
}

/* How many bytes of a panel lie together on one side. */
static size_t run_of(const struct permutation *p, const struct panel *panel, enum side side)
{
    size_t run = 1;
    for (size_t k = 0; k < p->box->rank; k++) {
        run *= part_of_axis(p->box, panel, p->order[side][k], true);
        if (part_of_axis(p->box, panel, p->order[side][k], false) > 1)
            break;
    }
    return run;
}

static bool panels_change_places(const struct box *box, const struct panel *panel)
{
    for (size_t r = 0; r < box->rank; r++)
        if (box->axes[r].src != box->axes[r].dst && part_of_axis(box, panel, r, false) > 1)
            return true;
    return false;
}

/* Costs are times, in plain passes over the array. Threads share one memory, so they gain less than
 * their number. */
static double cost_of_runs(size_t run, size_t threads)
{
    const double latency = 1.5 * SHORTEST_FAST_RUN * (double)threads / (double)run;
    return (1.4 + latency) * 2 / (double)(threads + 1);
}

static double cost_of_panels(const struct panel *panel, const struct tuning *tuning)
{
    const double overhead = 4096 / (double)panel->bytes;
    const double misses = (2 * panel->bytes > tuning->l2_bytes ? 0.1 : 0) +
                          MIN(2 * (double)panel->bytes / (double)tuning->prefetch_above, 4);
    const double extra_copy = panel->buffers > 1 ? 0.4 : 0;
    return (2 + overhead + misses + extra_copy) * 2 / (double)(panel->threads + 1);
}

/* Fills in the rest of a panel, and keeps it if it is the best so far. One that needs too much
 * scratch loses to all that need less. */
static void consider(struct permutation *p, struct panel panel)
{
    const size_t bytes = p->array.bytes;
    const size_t budget = scratch_budget(p->setting->tuning, bytes);
    const size_t extent = p->box->axes[panel.cut].extent;
    const size_t leftover = bytes / extent * (extent % panel.height);
    size_t scratch = 0;
    panel.cost = 3 * (double)leftover / (double)bytes;
    for (enum side side = SOURCE; side <= DESTINATION; side++) {
        const size_t run = run_of(p, &panel, side);
        panel.in_one_piece[side] = run == panel.bytes;
        if (run == panel.bytes && !(side == DESTINATION && panel.in_one_piece[SOURCE] &&
                                    panels_change_places(p->box, &panel)))
            continue;
        const size_t threads = threads_for_runs(run, p->setting->threads);
        const size_t bits_and_runs = bytes / run / 8 * threads + MIN(2 * run * threads, budget / 3);
        scratch = MAX(scratch, bits_and_runs);
        panel.cost += cost_of_runs(run, threads);
    }
    /* With holes, each further thread needs one more buffer to hold its first panel. */
    const bool has_holes = leftover > 0;
    const size_t room = (budget - MIN(budget, leftover)) / panel.bytes + has_holes;
    panel.buffers = p->array.rank > 0 || (has_holes && !panel.in_one_piece[DESTINATION]) ? 2 : 1;
    panel.threads = MAX(MIN(p->setting->threads, room / (panel.buffers + has_holes)), 1);
    if (has_holes || panel.axes != 1 || p->box->axes[0].src != p->box->axes[0].dst) {
        scratch = MAX(scratch, panel.buffers * panel.bytes);
        panel.cost += cost_of_panels(&panel, p->setting->tuning);
    }
    if (leftover + scratch > budget)
        panel.cost = 1e6 * (double)(leftover + scratch);
    if (p->panel.bytes == 0 || panel.cost < p->panel.cost)
        p->panel = panel;
}

/* Tries heights from the largest that fits down to those that are needlessly small. */
static void consider_heights(struct permutation *p, uint64_t axes, size_t cut)
{
    struct panel panel = {.axes = axes, .cut = cut};
    size_t base = 1;
    for (size_t r = 0; r < p->box->rank; r++)
        base *= has_axis(&panel, r) && r != cut ? p->box->axes[r].extent : 1;
    const size_t budget = scratch_budget(p->setting->tuning, p->array.bytes);
    const size_t extent = p->box->axes[cut].extent;
    for (size_t most = axes == 1 ? extent : MIN(extent, budget / base); most > 0;
         most = MIN(panel.height * 7 / 8, budget / base)) {
        panel.height = extent / (size_t)divide_up(extent, most);
        panel.bytes = base * panel.height;
        consider(p, panel);
        if (panel.bytes < MIN(p->setting->tuning->l1_bytes, budget / 32))
            break;
    }
}

static void choose_panel(struct permutation *p)
{
    const struct box *box = p->box;
    sort_by_source(box, p->order[SOURCE]);
    for (size_t r = 0; r < box->rank; r++)
        p->order[DESTINATION][r] = (uint8_t)r;
    /* Single bytes can always follow their cycles. */
    consider(p, (struct panel){.height = 1, .bytes = 1, .axes = 1});
    uint64_t of_source = 0;
    for (size_t s = 0; s < box->rank; s++) {
        of_source |= UINT64_C(1) << p->order[SOURCE][s];
        for (size_t d = 0; d < box->rank; d++) {
            const uint64_t axes = of_source | ((UINT64_C(2) << d) - 1);
            consider_heights(p, axes, d);
            if (d != p->order[SOURCE][s])
                consider_heights(p, axes, p->order[SOURCE][s]);
        }
    }
}

/* The stride of one part of an axis, leaving out the holes. The parts inside the panel are in the
 * order of one side. If `gathered`, they come first, and the others follow in an order that spares
 * one side its pass. */
static ptrdiff_t stride_of(const struct permutation *p, size_t axis, bool inside, enum side side,
                           bool gathered)
{
    size_t stride = gathered && !inside ? p->panel.bytes : 1;
    if (gathered && !inside)
        side = p->panel.in_one_piece[SOURCE] ? SOURCE : DESTINATION;
    for (const uint8_t *inner = p->order[side]; *inner != axis; inner++)
        stride *= part_of_axis(p->box, &p->panel, *inner, inside) *
                  (gathered ? 1 : part_of_axis(p->box, &p->panel, *inner, !inside));
    return (ptrdiff_t)(stride *
                       (gathered || inside ? 1 : part_of_axis(p->box, &p->panel, axis, true)));
}

enum pass { GATHER, PERMUTE, SCATTER };

static void make_pass(struct box *box, const struct permutation *p, enum pass pass)
{
    const enum pass flips_outside = p->panel.in_one_piece[SOURCE] ? SCATTER : GATHER;
    clear_box(box);
    for (size_t k = 0; k < 2 * p->box->rank; k++) {
        const size_t r = k / 2;
        const bool inside = k % 2;
        struct axis axis = {
            .extent = inside || pass != PERMUTE ? part_of_axis(p->box, &p->panel, r, inside) : 1,
            .dst = stride_of(p, r, inside, pass == GATHER ? SOURCE : DESTINATION, pass != SCATTER),
            .src = stride_of(p, r, inside, pass == SCATTER ? DESTINATION : SOURCE, pass != GATHER)};
        if (p->box->axes[r].src < 0 && pass == (inside ? PERMUTE : flips_outside))
            axis.src = -axis.src;
        box_add_axis(box, axis);
    }
    box->src_start = source_origin(box);
    box_merge_axes(box);
}

static void transfer_panel(const struct permutation *p, size_t panel, char *buffer,
                           enum transfer way)
{
    const struct rows_with_holes *rows = &p->rows[way == LOAD ? SOURCE : DESTINATION];
    for (size_t done = 0, bytes; done < p->panel.bytes; done += bytes) {
        const size_t at = panel * p->panel.bytes + done;
        bytes = MIN(p->panel.bytes - done, rows->hole ? rows->row - at % rows->row : SIZE_MAX);
        mdli_transfer(&p->array, place_of(rows, at), bytes, buffer + done, way);
    }
}

/* `loaded` is a copy of the panel's source, or nullptr. */
static void permute_panel(const struct permutation *p, size_t panel, const char *loaded,
                          char *buffers)
{
    const size_t bytes = p->panel.bytes;
    if (!loaded) {
        transfer_panel(p, panel, buffers, LOAD);
        loaded = buffers;
        buffers += bytes;
    }
    char *dst = p->panel.buffers == 1
                    ? p->array.first + place_of(&p->rows[DESTINATION], panel * bytes)
                    : buffers;
    mdli_run_move(p->move, &(struct buffers){.dst = dst, .src = loaded, .src_end = loaded + bytes},
                  0, 1);
    if (dst == buffers)
        transfer_panel(p, panel, buffers, STORE);
}

static bool moves_up(const struct permutation *p, size_t panel)
{
    const size_t at = panel * p->panel.bytes;
    return place_of(&p->rows[DESTINATION], at) > place_of(&p->rows[SOURCE], at);
}

/* A panel that moves up goes before the one below it. Where panels shift, the first of each
 * further thread is held back, since its neighbours on both sides may write on it. */
static void permute_share(void *context, size_t part, size_t parts)
{
    const struct permutation *p = context;
    const size_t end = (size_t)share_start(p->panels, part + 1, parts);
    size_t first = (size_t)share_start(p->panels, part, parts) + (part > 0 && p->rows->hole);
    for (size_t next; first < end; first = next) {
        for (next = first + 1; next < end && moves_up(p, next);)
            next++;
        for (size_t panel = next; panel-- > first;)
            permute_panel(p, panel, nullptr, p->scratch + part * p->panel.buffers * p->panel.bytes);
    }
}

static size_t permute_all_panels(struct permutation *p, const struct box *box)
{
    const bool shifts = p->rows->hole > 0;
    if (!shifts && box->rank <= 1 && (box->rank == 0 || box->axes[0].src == 1))
        return 0;
    const size_t bytes = p->panel.bytes;
    const bool shifts_far = p->rows[SOURCE].hole + p->rows[DESTINATION].hole > bytes;
    const size_t parts = shifts_far ? 1 : MIN(p->panel.threads, p->panels);
    const size_t in_use = parts * p->panel.buffers;
    const size_t held = shifts ? parts - 1 : 0;
    if (p->scratch) {
        struct move_setting setting = *p->setting;
        setting.reused = p->panels > 1;
        setting.traffic = 2 * (uint64_t)bytes;
        mdli_plan_move(p->move, box, &setting);
        for (size_t k = 0; k < held; k++)
            transfer_panel(p, (size_t)share_start(p->panels, k + 1, parts),
                           p->scratch + (in_use + k) * bytes, LOAD);
        mdli_run_parts(permute_share, p, parts);
        for (size_t k = 0; k < held; k++)
            permute_panel(p, (size_t)share_start(p->panels, k + 1, parts),
                          p->scratch + (in_use + k) * bytes, p->scratch);
    }
    return (in_use + held) * bytes;
}

OUT_OF_LINE static size_t run_pass(struct permutation *p, enum pass pass)
{
    struct box box;
    make_pass(&box, p, pass);
    if (pass == PERMUTE)
        return permute_all_panels(p, &box);
    return mdli_follow_cycles(&box, &p->rows[pass == GATHER ? SOURCE : DESTINATION], p->setting,
                              p->scratch);
}

size_t mdli_permute_panels(const struct box *box, const struct move_setting *setting, char *first,
                           char *scratch)
{
    struct permutation p = {.box = box, .setting = setting, .array = array_of(box, 1, first)};
    choose_panel(&p);
    const struct axis *cut = &box->axes[p.panel.cut];
    struct exposure leftover = {.axis = p.panel.cut, .count = cut->extent % p.panel.height};
    leftover.first = cut->extent - leftover.count;
    leftover.bytes = p.array.bytes / cut->extent * leftover.count;
    p.panels = (p.array.bytes - leftover.bytes) / p.panel.bytes;
    for (enum side side = SOURCE; side <= DESTINATION; side++) {
        const size_t stride = (size_t)stride_of(&p, p.panel.cut, true, side, false);
        p.rows[side] = (struct rows_with_holes){.array = &p.array,
                                                .row = stride * leftover.first,
                                                .hole = stride * leftover.count,
                                                .hole_first = side == SOURCE && cut->src < 0};
    }
    struct buffers whole = {.dst = first, .src = first};
    whole.src_end = first + spans_of(box, &setting->element, &whole).dst.high;
    if (scratch) {
        p.move = (void *)scratch;
        scratch += sizeof *p.move;
        p.scratch = scratch + leftover.bytes;
        mdli_move_slice(box, setting, &whole, leftover, scratch, SAVE);
    }
    size_t most = 0;
    for (enum pass pass = GATHER; pass <= SCATTER; pass++) {
        const size_t bytes = run_pass(&p, pass);
        most = MAX(most, bytes);
    }
    if (scratch)
        mdli_move_slice(box, setting, &whole, leftover, scratch, RESTORE);
    return sizeof *p.move + leftover.bytes + most;
}
