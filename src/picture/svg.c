/* Writes a picture as SVG. It brings its own background, so that it reads on light and dark pages,
 * and has no style sheet, which would leak into a notebook. None of its text comes from the user.
 */
#include "format.h"
#include "picture.h"

#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

enum {
    MARGIN = 16,
    SPACING = 20,
    LINE = 18,
    CELL_HEIGHT = 28,
    SMALLEST_CELL = 34,
    TEXT_SIZE = 13,
    NOTE_SIZE = 11,
    WRAP_WIDTH = 880,
    SLOTS_PER_LINE = 12,
};

static const char *const INK = "#1f2328";
static const char *const FAINT_INK = "#636c76";
static const char *const ELLIPSIS = "&#8230;";

/* A first pass with no `out` measures the drawing. */
typedef struct canvas {
    const picture *drawing;
    FILE *out;
    int right, bottom;
} canvas;

PRINTF_LIKE static void emit(const canvas *c, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (c->out)
        (void)vfprintf(c->out, format, arguments);
    va_end(arguments);
}

static void cover(canvas *c, int right, int bottom)
{
    c->right = larger(c->right, right);
    c->bottom = larger(c->bottom, bottom);
}

/* Monospaced fonts are about 0.6 em wide. */
static int text_width(int characters, int size)
{
    return (characters * size * 61 + 99) / 100;
}

static int cell_width(int characters)
{
    return larger(text_width(characters, TEXT_SIZE) + 10, SMALLEST_CELL);
}

/* A line of text with its top left corner at (x, y). Returns its width. */
static int draw_caption(canvas *c, int x, int y, const char *text, bool strong)
{
    int size = strong ? TEXT_SIZE : NOTE_SIZE, width = text_width((int)strlen(text), size);
    emit(c, "<text x='%d' y='%d' text-anchor='start' font-size='%d' fill='%s'%s>%s</text>\n", x,
         y + 12, size, strong ? INK : FAINT_INK, strong ? " font-weight='bold'" : "", text);
    cover(c, x + width, y + LINE);
    return width;
}

/* The number of a row, column or offset, centred on x. */
static void draw_tick(canvas *c, int x, int baseline, int64_t number)
{
    if (number != ELIDED)
        emit(c, "<text x='%d' y='%d' font-size='%d' fill='%s'>%" PRId64 "</text>\n", x, baseline,
             NOTE_SIZE, FAINT_INK, number);
}

/* Low offsets are yellow and high ones violet, so colour shows the order in memory. */
static unsigned colour_of(const picture *drawing, int64_t offset)
{
    static const unsigned stops[] = {0xfff1a8, 0xc3eba6, 0x92dfd5, 0x9cc8f7, 0xc6b3f5};
    enum { LEGS = sizeof stops / sizeof *stops - 1, STEPS = 64 };
    int64_t range = drawing->highest - drawing->lowest, scale = range / INT32_MAX + 1;
    int64_t along = (offset - drawing->lowest) / scale * (LEGS * STEPS - 1);
    unsigned step = range > 0 ? (unsigned)(along / (range / scale)) : 0, colour = 0;
    for (unsigned shift = 0; shift < 24; shift += 8) {
        unsigned from = stops[step / STEPS] >> shift & 0xff;
        unsigned to = stops[step / STEPS + 1] >> shift & 0xff;
        colour |= (from * (STEPS - step % STEPS) + to * (step % STEPS)) / STEPS << shift;
    }
    return colour;
}

static void draw_box(canvas *c, int x, int y, int width, int height, cell shown)
{
    cover(c, x + width, y + height);
    if (shown.mark == MARK_ELIDED)
        return;
    emit(c, "<rect x='%d' y='%d' width='%d' height='%d' rx='4' ", x + 1, y + 1, width - 2,
         height - 2);
    if (shown.mark == MARK_GAP)
        emit(c, "fill='none' stroke='#8c959f' stroke-dasharray='3 2'/>\n");
    else if (shown.mark == MARK_OUTSIDE)
        emit(c, "fill='#eaeef2'/>\n");
    else if (shown.mark == MARK_NO_OFFSET)
        emit(c, "fill='none' stroke='#d8dee4'/>\n");
    else if (shown.mark == MARK_UNDECIDED)
        emit(c, "fill='none' stroke='#bc4c00'/>\n");
    else
        emit(c, "fill='#%06x'/>\n", colour_of(c->drawing, shown.offset));
    if (shown.mark == MARK_ALIAS)
        emit(c, "<path d='M%d %dh5q4 0 4 4v5z' fill='#cf222e'/>\n", x + width - 10, y + 1);
}

static void draw_cell(canvas *c, int x, int y, int width, cell shown, const char *label)
{
    draw_box(c, x, y, width, CELL_HEIGHT, shown);
    bool elided = shown.mark == MARK_ELIDED;
    if (elided || *label)
        emit(c, "<text x='%d' y='%d' fill='%s'>%s</text>\n", x + width / 2, y + 19,
             elided || shown.mark == MARK_OUTSIDE ? FAINT_INK : INK, elided ? ELLIPSIS : label);
}

static int row_tick_width(const grid *g)
{
    return g->rank < 2 ? 0 : text_width(count_digits(g->rows.at[g->rows.count - 1]), NOTE_SIZE) + 8;
}

static int plane_width(const grid *g, const plane *p)
{
    if (p->elided)
        return SMALLEST_CELL;
    return row_tick_width(g) + larger(g->columns.count * cell_width(g->digits),
                                      text_width((int)strlen(p->title), NOTE_SIZE));
}

/* A line from (x, y) in the `direction` 'h' or 'v'. It is thicker where more blocks end, and dashed
 * where one is cut short. */
static void draw_wall(canvas *c, int x, int y, char direction, int length, int blocks)
{
    const char *style = blocks == 0   ? "stroke-dasharray='2 4'"
                        : blocks == 1 ? "stroke-width='1.5'"
                        : blocks == 2 ? "stroke-width='3'"
                                      : "stroke-width='4.5'";
    emit(c, "<path d='M%d %d%c%d' stroke='%s' stroke-linecap='square' %s/>\n", x, y, direction,
         length, INK, style);
}

/* Outlines the blocks of a plane whose first cell is at (x, y). */
static void draw_walls(canvas *c, int x, int y, int width, const grid *g)
{
    const positions *rows = &g->rows, *columns = &g->columns;
    for (int k = 0; k <= rows->count; k++)
        if (rows->walls[k] || k == 0 || k == rows->count)
            draw_wall(c, x, y + k * CELL_HEIGHT, 'h', columns->count * width, rows->walls[k]);
    for (int k = 0; k <= columns->count; k++)
        if (columns->walls[k] || k == 0 || k == columns->count)
            draw_wall(c, x + k * width, y, 'v', rows->count * CELL_HEIGHT, columns->walls[k]);
}

static void draw_plane(canvas *c, int x, int y, const grid *g, const plane *p)
{
    if (p->elided) {
        draw_cell(c, x, y + 2 * LINE, SMALLEST_CELL, (cell){MARK_ELIDED, 0}, "");
        return;
    }
    int left = x + row_tick_width(g), width = cell_width(g->digits);
    if (*p->title) {
        draw_caption(c, left, y, p->title, false);
        y += LINE;
    }
    for (int column = 0; g->rank > 0 && column < g->columns.count; column++)
        draw_tick(c, left + column * width + width / 2, y + 13, g->columns.at[column]);
    y += g->rank > 0 ? LINE : 0;
    for (int row = 0; row < g->rows.count; row++, y += CELL_HEIGHT) {
        if (g->rank >= 2)
            draw_tick(c, (x + left) / 2 - 2, y + 18, g->rows.at[row]);
        for (int column = 0; column < g->columns.count; column++) {
            cell shown = p->cells[row][column];
            char label[24] = "";
            if (shown.mark != MARK_NO_OFFSET)
                (void)snprintf(label, sizeof label, "%" PRId64, shown.offset);
            draw_cell(c, left + column * width, y, width, shown, label);
        }
    }
    if (g->has_blocks)
        draw_walls(c, left, y - g->rows.count * CELL_HEIGHT, width, g);
}

static void draw_grid(canvas *c, int left, int top, const grid *g)
{
    draw_caption(c, left, top, g->heading, true);
    draw_caption(c, left, top + LINE, g->properties, false);
    int x = left, y = top + 2 * LINE + 4;
    for (int k = 0; k < g->plane_count; k++) {
        int width = plane_width(g, &g->planes[k]);
        if (x > left && x + width > left + WRAP_WIDTH) {
            x = left;
            y = c->bottom + SPACING / 2;
        }
        draw_plane(c, x, y, g, &g->planes[k]);
        x += width + SPACING;
    }
}

/* Beside what is there if it fits, else below. */
static void place_grid(canvas *c, const grid *g)
{
    canvas trial = {c->drawing, nullptr, 0, 0};
    draw_grid(&trial, 0, 0, g);
    if (c->right + SPACING + trial.right <= WRAP_WIDTH)
        draw_grid(c, c->right + 2 * SPACING, MARGIN, g);
    else
        draw_grid(c, MARGIN, c->bottom + SPACING, g);
}

static void draw_slots(canvas *c)
{
    const picture *drawing = c->drawing;
    int width = cell_width(drawing->slot_digits);
    int room = larger(c->right - MARGIN, SLOTS_PER_LINE * cell_width(3));
    int per_line = larger(room / width, 1), top = c->bottom + SPACING - 4;
    draw_caption(c, MARGIN, top, "memory: the index at each offset", false);
    for (int k = 0; k < drawing->slot_count; k++) {
        const slot *s = &drawing->slots[k];
        int x = MARGIN + k % per_line * width;
        int y = top + LINE + k / per_line * (CELL_HEIGHT + LINE + 2);
        draw_cell(c, x, y, width, s->cell, s->label);
        draw_tick(c, x + width / 2, y + CELL_HEIGHT + 11, s->cell.offset);
        cover(c, x, y + CELL_HEIGHT + 12);
    }
}

static void draw_legend(canvas *c)
{
    int x = MARGIN, y = c->bottom + SPACING / 2;
    for (mark kind = MARK_PLAIN; kind < MARK_COUNT; kind++) {
        if (c->drawing->uses[kind] && mark_meaning(kind)) {
            draw_box(c, x, y, LINE, LINE - 2, (cell){kind, c->drawing->lowest});
            x += LINE + 6;
            x += draw_caption(c, x, y, mark_meaning(kind), false) + SPACING;
        }
    }
}

static void draw_everything(canvas *c)
{
    draw_grid(c, MARGIN, MARGIN, &c->drawing->grids[0]);
    if (c->drawing->grid_count > 1)
        place_grid(c, &c->drawing->grids[1]);
    if (c->drawing->slot_count > 0)
        draw_slots(c);
    draw_legend(c);
}

void write_svg(const picture *drawing, FILE *out)
{
    canvas measured = {drawing, nullptr, 0, 0}, c = {drawing, out, 0, 0};
    draw_everything(&measured);
    int width = measured.right + MARGIN, height = measured.bottom + MARGIN;
    emit(&c,
         "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' viewBox='0 0 %d %d' "
         "role='img' font-family='DejaVu Sans Mono, Menlo, Consolas, monospace' font-size='%d' "
         "text-anchor='middle'>\n<title>%s</title>\n",
         width, height, width, height, TEXT_SIZE, drawing->grids[drawing->grid_count - 1].heading);
    emit(&c, "<rect x='.5' y='.5' width='%d' height='%d' rx='8' fill='#fff' stroke='#d0d7de'/>\n",
         width - 1, height - 1);
    draw_everything(&c);
    emit(&c, "</svg>\n");
}
