#include "move/prefetch.h"

#include "move/groups.h"

/* Long runs take turns, so that the hardware sees as many streams as it can follow, and joins in.
 */
enum { LONG_RUN = 3 * LINE_BYTES, ROWS_ABREAST = 16 };

/* Lists a byte of each line that `bytes` of each row may touch, the rows taking turns, unless the
 * last one listed is as good. If the tile before this one ended where they start, it has fetched
 * that line. */
static size_t list_runs(struct prefetcher *prefetcher, size_t length, const ptrdiff_t *rows,
                        size_t count, ptrdiff_t at, size_t bytes, bool continues)
{
    int32_t *const lines = prefetcher->lines;
    const ptrdiff_t last = at + (ptrdiff_t)bytes - 1;
    for (at += continues ? LINE_BYTES - 1 : 0;; at += LINE_BYTES) {
        for (size_t row = 0; row < count && length < prefetcher->room; row++) {
            const int32_t line = (int32_t)(rows[row] + MIN(at, last));
            if (length == 0 || magnitude((int64_t)line - lines[length - 1]) >= LINE_BYTES / 2)
                lines[length++] = line;
        }
        if (at >= last || length == prefetcher->room)
            return length;
    }
}

void mdli_list_lines(struct prefetcher *prefetcher, const struct tiling *t, enum role listed,
                     size_t first, size_t count)
{
    const struct group *group = &t->groups[listed];
    const struct group *along = &t->groups[listed == ROWS ? COLUMNS : ROWS];
    const bool alike = count <= prefetcher->count && !group->growth &&
                       first % group->period == prefetcher->first % group->period;
    prefetcher->first = first;
    mdli_list_offsets(t, listed, false, first, 1, &prefetcher->first_row);
    if (alike)
        return;
    prefetcher->count = count;

    /* A row of source is one run, or if its cells lie far apart, a run for each. */
    const ptrdiff_t step = t->cell.src_step;
    const size_t cell_bytes = t->cell.bytes / t->planes.extent;
    const size_t runs = magnitude(step) > cell_bytes + LINE_BYTES ? along->tile : 1;
    const ptrdiff_t reach = runs > 1 ? 0 : (ptrdiff_t)(along->tile - 1) * step;
    const bool continues = step > 0 && runs == 1 && along->tile <= along->positions / 4;
    const size_t distinct = t->traversal == SPLIT ? 1 : count;
    const size_t abreast = runs == 1 && magnitude(reach) >= LONG_RUN ? ROWS_ABREAST : 1;
    size_t length = 0;
    for (size_t plane = 0; plane < t->planes.extent; plane++) {
        const ptrdiff_t start =
            (ptrdiff_t)plane * t->planes.src + MIN(reach, 0) - prefetcher->first_row;
        ptrdiff_t rows[ROWS_ABREAST];
        for (size_t row = 0; row < distinct; row += abreast) {
            if (row % ROWS_ABREAST == 0)
                mdli_list_offsets(t, listed, false, first + row, MIN(ROWS_ABREAST, distinct - row),
                                  rows);
            for (size_t run = 0; run < runs && length < prefetcher->room; run++)
                length = list_runs(prefetcher, length, rows + row % ROWS_ABREAST,
                                   MIN(abreast, distinct - row), start + (ptrdiff_t)run * step,
                                   (size_t)magnitude(reach) + cell_bytes, continues);
        }
    }
    for (size_t k = 0; k < FASTEST_PACE; k++)
        prefetcher->lines[length + k] = prefetcher->lines[length - 1];
    prefetcher->cursor.end = prefetcher->lines + length;

    const size_t written = count * along->tile * t->cell.bytes << prefetcher->written_twice;
    const size_t pace = (size_t)divide_up(length * LINES_PER_TURN * LINE_BYTES, written);
    prefetcher->cursor.pace = MIN(MAX(pace, 2), FASTEST_PACE);
}
