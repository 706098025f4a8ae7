#include "picture.h"

#include "locate.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* A picture asks the solver thousands of questions, so each gets little time. */
enum { WORK_PER_QUESTION = 2000 };

const char *mark_meaning(mark kind)
{
    static const char *const meanings[MARK_COUNT] = {
        [MARK_ALIAS] = "shared by several indices",
        [MARK_UNDECIDED] = "too costly to decide",
        [MARK_GAP] = "gap",
        [MARK_OUTSIDE] = "outside the view",
        [MARK_NO_OFFSET] = "not stored",
    };
    return meanings[kind];
}

int count_digits(int64_t number)
{
    return snprintf(nullptr, 0, "%" PRId64, number);
}

int format_index(char *label, size_t rank, const int64_t *index)
{
    int length = snprintf(label, LABEL_SIZE, "%s", rank ? "" : "()");
    for (size_t r = 0; r < rank; r++)
        length += snprintf(label + length, (size_t)(LABEL_SIZE - length), "%s%" PRId64,
                           r ? "," : "", index[r]);
    return length;
}

static void append_stretch(positions *shown, int64_t first, int64_t count)
{
    if (shown->count && shown->at[shown->count - 1] + 1 < first)
        shown->at[shown->count++] = ELIDED;
    for (int64_t k = 0; k < count; k++)
        shown->at[shown->count++] = first + k;
}

/* All of an axis if it has at most `limit` positions, else its two ends and `focus`. */
static positions abridge(int64_t extent, int limit, int64_t focus)
{
    positions shown = {};
    if (extent <= limit) {
        append_stretch(&shown, 0, extent);
        return shown;
    }
    int64_t stretch = limit / 4, edge = limit / 8;
    if (focus < stretch || focus >= extent - stretch) {
        append_stretch(&shown, 0, stretch);
        append_stretch(&shown, extent - stretch, stretch);
    } else {
        append_stretch(&shown, 0, edge);
        append_stretch(&shown, focus - 1, stretch - edge + 2);
        append_stretch(&shown, extent - edge, edge);
    }
    return shown;
}

/* How an axis is cut into blocks. */
typedef struct blocking {
    int64_t first; /* Where coordinate 0 lies in its block. */
    size_t depth;
    int64_t sizes[MDL_MAX_LEVELS]; /* Innermost first; all are above 1. */
} blocking;

static blocking blocking_of(const mdl_mapping *m, size_t axis)
{
    blocking blocks = {};
    mdl_level levels[MDL_MAX_LEVELS];
    size_t count = 0;
    if (mdl_levels(m, axis, &blocks.first, &count, levels) != MDL_OK)
        return blocks;
    while (count > 0 && levels[count - 1].extent == 1)
        count--;
    /* The slowest level counts the outermost blocks. */
    int64_t size = 1;
    for (size_t k = 0; k + 1 < count; k++) {
        size *= levels[k].extent;
        if (levels[k].extent > 1)
            blocks.sizes[blocks.depth++] = size;
    }
    return blocks;
}

/* Fills in the walls of an axis, and returns whether it has blocks. */
static bool find_walls(positions *shown, const mdl_mapping *m, size_t axis)
{
    blocking blocks = blocking_of(m, axis);
    if (blocks.depth == 0) {
        shown->walls[0] = shown->walls[shown->count] = 1;
        return false;
    }
    for (int k = 0; k <= shown->count; k++) {
        bool is_shown = k < shown->count && shown->at[k] != ELIDED;
        int64_t position = blocks.first + (is_shown ? shown->at[k] : shown->at[k - 1] + 1);
        for (size_t level = 0; level < blocks.depth; level++)
            shown->walls[k] += position % blocks.sizes[level] == 0;
    }
    return true;
}

/* `index` holds the coordinates of the `leading` axes. */
static void write_title(plane *p, const mdl_mapping *m, size_t leading, const int64_t *index)
{
    int64_t block[MDL_MAX_RANK];
    bool has_blocks = false;
    for (size_t r = 0; r < leading; r++) {
        blocking blocks = blocking_of(m, r);
        block[r] = blocks.depth ? (blocks.first + index[r]) / blocks.sizes[0] : index[r];
        has_blocks = has_blocks || blocks.depth;
    }
    char label[LABEL_SIZE], block_label[LABEL_SIZE];
    format_index(label, leading, index);
    format_index(block_label, leading, block);
    (void)snprintf(p->title, sizeof p->title, "[%.160s,:,:]%s%.70s", label,
                   has_blocks ? " in block " : "", has_blocks ? block_label : "");
}

static void write_headings(grid *g, const char *role, view shown)
{
    const mdl_mapping *m = shown.mapping;
    size_t length = (size_t)snprintf(g->heading, sizeof g->heading, "%s", role);
    mdl_describe(m, g->heading + length, sizeof g->heading - length);

    mdl_answer aliased = MDL_UNKNOWN;
    mdl_self_overlap(m, 0, &aliased);
    static const char *const prefixes[] = {
        [MDL_NO] = "", [MDL_YES] = "not ", [MDL_UNKNOWN] = "perhaps "};
    char base[48] = "";
    if (shown.base)
        (void)snprintf(base, sizeof base, " from offset %" PRId64, shown.base);
    (void)snprintf(g->properties, sizeof g->properties,
                   "size %" PRId64 "%s, %sunique, %sexhaustive, %sstrided", mdl_size(m), base,
                   prefixes[aliased], mdl_is_exhaustive(m) ? "" : "not ",
                   mdl_is_strided(m) ? "" : "not ");
}

static mark mark_of(occupancy found)
{
    static const mark marks[] = {[VACANT] = MARK_OUTSIDE,
                                 [SINGLE] = MARK_PLAIN,
                                 [SHARED] = MARK_ALIAS,
                                 [UNDECIDED] = MARK_UNDECIDED};
    return marks[found];
}

/* `index` holds the leading coordinates. `subject` decides the marks. */
static void fill_plane(grid *g, plane *p, view drawn, int64_t *index, locator *subject)
{
    bool all_plain = subject->unique && subject->target.mapping == drawn.mapping;
    for (int row = 0; row < g->rows.count; row++) {
        for (int column = 0; column < g->columns.count; column++) {
            cell *c = &p->cells[row][column];
            c->mark = MARK_ELIDED;
            if (g->rows.at[row] == ELIDED || g->columns.at[column] == ELIDED)
                continue;
            if (g->rank >= 2)
                index[g->rank - 2] = g->rows.at[row];
            if (g->rank >= 1)
                index[g->rank - 1] = g->columns.at[column];
            int64_t found[MDL_MAX_RANK];
            int64_t offset = mdl_offset(drawn.mapping, index);
            c->offset = drawn.base + offset;
            c->mark = offset < 0  ? MARK_NO_OFFSET
                      : all_plain ? MARK_PLAIN
                                  : mark_of(locate(subject, c->offset, found));
            g->digits = larger(g->digits, count_digits(c->offset));
            g->digits = larger(g->digits, count_digits(g->columns.at[column]));
        }
    }
}

static void fill_grid(grid *g, view drawn, const int64_t *focus, locator *subject)
{
    if (mdl_size(drawn.mapping) == 0)
        return;
    const int64_t *extents = mdl_extents(drawn.mapping);
    size_t rank = g->rank = mdl_rank(drawn.mapping), leading = rank > 2 ? rank - 2 : 0;
    g->rows = rank >= 2 ? abridge(extents[rank - 2], MAX_SIDE, focus[rank - 2]) : abridge(1, 1, 0);
    g->columns = rank ? abridge(extents[rank - 1], MAX_SIDE, focus[rank - 1]) : abridge(1, 1, 0);
    /* Below rank 2 an axis is missing, and wraps around to one that has no blocks. */
    bool blocked_rows = find_walls(&g->rows, drawn.mapping, rank - 2);
    g->has_blocks = find_walls(&g->columns, drawn.mapping, rank - 1) || blocked_rows;

    int64_t plane_total = 1, focus_plane = 0;
    mdl_shape_size(leading, extents, &plane_total);
    mdl_linearize(leading, extents, focus, &focus_plane);
    positions planes = abridge(plane_total, MAX_PLANES, focus_plane);
    g->plane_count = planes.count;
    for (int k = 0; k < planes.count; k++) {
        plane *p = &g->planes[k];
        p->elided = planes.at[k] == ELIDED;
        if (p->elided)
            continue;
        int64_t index[MDL_MAX_RANK];
        mdl_unlinearize(leading, extents, planes.at[k], index);
        if (leading)
            write_title(p, drawn.mapping, leading, index);
        fill_plane(g, p, drawn, index, subject);
    }
}

static void fill_slots(picture *drawing, locator *subject, locator *whole)
{
    int64_t span = whole->target.base + mdl_required_span_size(whole->target.mapping);
    positions offsets = abridge(span, MAX_SLOTS, subject->target.base);
    drawing->slot_count = offsets.count;
    for (int k = 0; k < offsets.count; k++) {
        slot *s = &drawing->slots[k];
        int64_t offset = offsets.at[k], index[MDL_MAX_RANK];
        s->cell = (cell){MARK_ELIDED, offset};
        if (offset == ELIDED)
            continue;
        occupancy found = locate(subject, offset, index);
        s->cell.mark = mark_of(found);
        if (found == SINGLE || found == SHARED)
            format_index(s->label, mdl_rank(subject->target.mapping), index);
        if (found == VACANT && locate(whole, offset, index) == VACANT)
            s->cell.mark = MARK_GAP;
        drawing->slot_digits = larger(drawing->slot_digits, (int)strlen(s->label));
        drawing->slot_digits = larger(drawing->slot_digits, count_digits(offset));
        drawing->uses[s->cell.mark] = true;
    }
}

static void note_marks(const grid *g, bool *uses)
{
    for (int k = 0; k < g->plane_count; k++)
        for (int row = 0; row < g->rows.count; row++)
            for (int column = 0; column < g->columns.count; column++)
                uses[g->planes[k].cells[row][column].mark] = true;
}

picture *compose_picture(view shown, view parent)
{
    picture *drawing = calloc(1, sizeof *drawing);
    if (!drawing)
        return nullptr;
    drawing->lowest = shown.base;
    drawing->highest = shown.base + mdl_required_span_size(shown.mapping) - 1;
    locator subject = make_locator(shown, WORK_PER_QUESTION);
    locator whole = parent.mapping ? make_locator(parent, WORK_PER_QUESTION) : subject;
    static const int64_t corner[MDL_MAX_RANK];

    if (parent.mapping) {
        /* An abridged parent still shows where the view begins. */
        int64_t start[MDL_MAX_RANK];
        occupancy found = locate(&whole, shown.base, start);
        grid *outer = &drawing->grids[drawing->grid_count++];
        write_headings(outer, "parent: ", whole.target);
        fill_grid(outer, whole.target, found == SINGLE || found == SHARED ? start : corner,
                  &subject);
        note_marks(outer, drawing->uses);
    }
    grid *inner = &drawing->grids[drawing->grid_count++];
    write_headings(inner, parent.mapping ? "view: " : "", shown);
    fill_grid(inner, shown, corner, &subject);
    note_marks(inner, drawing->uses);
    fill_slots(drawing, &subject, &whole);
    return drawing;
}
