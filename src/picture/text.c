/* Writes a picture as plain ASCII. */
#include "picture.h"

#include <inttypes.h>

enum { PAGE_WIDTH = 80, ELLIPSIS_WIDTH = 2 };

static const char *const ELLIPSIS = "..";
static const char *const SYMBOLS[MARK_COUNT] = {
    [MARK_PLAIN] = "",    [MARK_ALIAS] = "*",     [MARK_UNDECIDED] = "?", [MARK_GAP] = "_",
    [MARK_OUTSIDE] = "-", [MARK_NO_OFFSET] = ".", [MARK_ELIDED] = "",
};

/* Spaces are owed rather than written, so that no line ends in one. */
typedef struct page {
    FILE *out;
    int owed;
} page;

/* Right-aligns `text` in `width` columns, and keeps one more column for `suffix`. */
static void put_field(page *p, int width, const char *text, const char *suffix)
{
    (void)fprintf(p->out, "%*s%s", p->owed + width, text, suffix);
    p->owed = *suffix ? 1 : 2;
}

static void put_number(page *p, int width, int64_t number, const char *suffix)
{
    char text[24];
    (void)snprintf(text, sizeof text, "%" PRId64, number);
    put_field(p, width, number == ELIDED ? ELLIPSIS : text, suffix);
}

static void start_line(page *p, const char *text)
{
    (void)fprintf(p->out, "\n%s", text);
    p->owed = 0;
}

static void put_cell(page *p, int width, cell c)
{
    if (c.mark == MARK_OUTSIDE || c.mark == MARK_NO_OFFSET)
        put_field(p, width, SYMBOLS[c.mark], "");
    else
        put_number(p, width, c.mark == MARK_ELIDED ? ELIDED : c.offset, SYMBOLS[c.mark]);
}

static bool has_wall_before(const positions *axis, int k)
{
    return k > 0 && axis->walls[k] > 0;
}

static void put_rule(page *p, const grid *g, int margin, int width)
{
    start_line(p, "");
    (void)fprintf(p->out, "%*s", margin + 2, "+");
    for (int column = 0; column < g->columns.count; column++) {
        (void)fputs(has_wall_before(&g->columns, column) ? "--+" : column ? "-" : "", p->out);
        for (int k = 0; k <= width; k++)
            (void)fputc('-', p->out);
    }
}

static void put_plane(page *p, const grid *g, const plane *shown)
{
    start_line(p, "");
    if (shown->elided || *shown->title)
        start_line(p, shown->elided ? ELLIPSIS : shown->title);
    if (shown->elided)
        return;
    int width = larger(g->digits, ELLIPSIS_WIDTH);
    int margin = larger(count_digits(g->rows.at[g->rows.count - 1]), ELLIPSIS_WIDTH);
    if (g->rank > 0) {
        start_line(p, "");
        p->owed = margin + 3;
        for (int column = 0; column < g->columns.count; column++) {
            p->owed += has_wall_before(&g->columns, column) ? 2 : 0;
            put_number(p, width, g->columns.at[column], "");
        }
    }
    for (int row = 0; row < g->rows.count; row++) {
        if (row == 0 || has_wall_before(&g->rows, row))
            put_rule(p, g, margin, width);
        start_line(p, "");
        if (g->rank >= 2)
            put_number(p, margin, g->rows.at[row], " |");
        else
            put_field(p, margin, "", " |");
        for (int column = 0; column < g->columns.count; column++) {
            if (has_wall_before(&g->columns, column)) {
                (void)fprintf(p->out, "%*s|", p->owed, "");
                p->owed = 1;
            }
            put_cell(p, width, shown->cells[row][column]);
        }
    }
}

static void put_slots(page *p, const picture *drawing)
{
    int width = larger(drawing->slot_digits, ELLIPSIS_WIDTH);
    int per_line = larger((PAGE_WIDTH - (int)sizeof "offset") / (width + 2), 1);
    for (int first = 0; first < drawing->slot_count; first += per_line) {
        int end = first + per_line < drawing->slot_count ? first + per_line : drawing->slot_count;
        start_line(p, "\noffset ");
        for (int k = first; k < end; k++)
            put_number(p, width, drawing->slots[k].cell.offset, "");
        start_line(p, "index  ");
        for (int k = first; k < end; k++) {
            const slot *s = &drawing->slots[k];
            if (*s->label)
                put_field(p, width, s->label, SYMBOLS[s->cell.mark]);
            else
                put_field(p, width, s->cell.mark == MARK_ELIDED ? ELLIPSIS : SYMBOLS[s->cell.mark],
                          "");
        }
    }
}

void write_text(const picture *drawing, FILE *out)
{
    page p = {out, 0};
    for (int k = 0; k < drawing->grid_count; k++) {
        const grid *g = &drawing->grids[k];
        (void)fprintf(out, "%s%s\n%s", k ? "\n\n" : "", g->heading, g->properties);
        for (int n = 0; n < g->plane_count; n++)
            put_plane(&p, g, &g->planes[n]);
    }
    put_slots(&p, drawing);
    const char *separator = "\n\n";
    for (mark kind = MARK_PLAIN; kind < MARK_COUNT; kind++) {
        if (drawing->uses[kind] && mark_meaning(kind)) {
            (void)fprintf(out, "%s%s %s", separator, SYMBOLS[kind], mark_meaning(kind));
            separator = "   ";
        }
    }
    (void)fputc('\n', out);
}
