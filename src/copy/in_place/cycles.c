/* The first run of a cycle waits in a buffer while each of the others moves into the slot that has
 * just been emptied. One bit for each slot tells which have had their turn. Slots follow no pattern
 * that hardware could prefetch, so a scout goes through them a few steps ahead.
 *
 * Transposing 2 x 3 runs has one cycle: buffer <- 1 <- 3 <- 4 <- 2 <- buffer. */
#include "copy/in_place/cycles.h"

#include <string.h>

#include "copy/threads.h"

struct cycles {
    const struct box *box;
    size_t first_axis; /* The first that is not part of the run. */
    struct rows_with_holes rows;
    size_t run, slots;
    size_t length; /* Of a run, with any holes inside it. */
    size_t slice;  /* The most of a run that moves at once. */
    char *scratch;
    size_t scratch_for_each;
};

struct scout {
    uint8_t *seen;
    size_t leader; /* The lowest slot of the current cycle. */
    size_t next;
};

/* Where a slot lies, and whether it starts a cycle. */
struct visit {
    size_t place;
    bool leads;
};

static size_t source_slot(const struct cycles *c, size_t slot)
{
    const struct box *box = c->box;
    ptrdiff_t source = box->src_start;
    size_t r = c->first_axis;
    for (; r + 1 < box->rank; slot /= box->axes[r++].extent)
        source += (ptrdiff_t)(slot % box->axes[r].extent) * box->axes[r].src;
    return (size_t)(source + (ptrdiff_t)slot * box->axes[r].src);
}

/* False when no slot is left. Those that keep their run are passed over. */
static inline bool scout_ahead(const struct cycles *c, struct scout *s, struct visit *visit)
{
    visit->leads = s->next == s->leader;
    if (visit->leads) {
        do
            s->next = ++s->leader;
        while (s->next < c->slots &&
               (s->seen[s->next / 8] >> s->next % 8 & 1 || source_slot(c, s->next) == s->next));
        if (s->next >= c->slots)
            return false;
    }
    s->seen[s->next / 8] |= (uint8_t)(1 << s->next % 8);
    visit->place = place_of(&c->rows, s->next * c->run);
    s->next = source_slot(c, s->next);
    return true;
}

/* Permutes `bytes` of each run, from `offset` on. */
static void move_slices(const struct cycles *c, size_t offset, size_t bytes, char *scratch)
{
    enum { QUEUE = 32, BYTES_AHEAD = 4096, FIRST_LINES = 3 };
    const struct array *array = c->rows.array;
    char *first_run = scratch;
    char *carried = scratch + c->slice;
    struct scout scout = {
        .seen = (uint8_t *)carried + c->slice, .leader = SIZE_MAX, .next = SIZE_MAX};
    memset(scout.seen, 0, (size_t)divide_up(c->slots, 8));
    const size_t lead = MIN(divide_up(BYTES_AHEAD, bytes), QUEUE / 2 - 1);
    struct visit queue[QUEUE];
    size_t empty = 0;
    size_t scouted = 0;
    for (size_t done = 0;; done++) {
        while (scouted <= done + 2 * lead && scout_ahead(c, &scout, &queue[scouted % QUEUE])) {
            /* A run's first lines take the longest, as its page must be found. */
            const uintptr_t run =
                (uintptr_t)array->first + (queue[scouted++ % QUEUE].place += offset);
            EACH (line, FIRST_LINES)
                fetch_to_l2(run + MIN(line * LINE_BYTES, bytes - 1));
            fetch_to_l2(run + bytes - 1);
        }
        const struct visit *visit = &queue[done % QUEUE];
        if (done > 0 && (done == scouted || visit->leads))
            mdli_transfer(array, empty, bytes, first_run, STORE);
        if (done == scouted)
            return;
        if (array->rank == 0) {
            copy_and_prefetch(
                visit->leads ? first_run : array->first + empty, array->first + visit->place, bytes,
                (uintptr_t)array->first + queue[MIN(done + lead, scouted - 1) % QUEUE].place);
        } else {
            mdli_transfer(array, visit->place, bytes, visit->leads ? first_run : carried, LOAD);
            if (!visit->leads)
                mdli_transfer(array, empty, bytes, carried, STORE);
        }
        empty = visit->place;
    }
}

static void move_share(void *context, size_t part, size_t parts)
{
    const struct cycles *c = context;
    const size_t first = (size_t)share_start(c->length, part, parts);
    const size_t bytes = (size_t)share_start(c->length, part + 1, parts) - first;
    const size_t slices = (size_t)divide_up(bytes, c->slice);
    for (size_t k = 0, at = 0; k < slices; k++) {
        const size_t end = (size_t)share_start(bytes, k + 1, slices);
        move_slices(c, first + at, end - at, c->scratch + part * c->scratch_for_each);
        at = end;
    }
}

size_t mdli_follow_cycles(struct box *box, const struct rows_with_holes *rows,
                          const struct move_setting *setting, char *scratch)
{
    struct cycles c = {.box = box, .rows = *rows, .scratch = scratch};
    c.first_axis = box->axes[0].src == 1;
    if (c.first_axis == box->rank)
        return 0;
    c.run = c.first_axis ? box->axes[0].extent : 1;
    c.slots = elements_of(box) / c.run;
    c.length = place_of(rows, c.run - 1) - place_of(rows, 0) + 1;
    const size_t parts = threads_for_runs(c.run, setting->threads);
    const size_t budget = scratch_budget(setting->tuning, rows->array->bytes);
    c.slice = MIN(c.length, MIN(setting->tuning->l2_bytes, budget / parts) / 8 + 1);
    c.scratch_for_each = 2 * c.slice + (size_t)divide_up(c.slots, 8);
    if (scratch) {
        box->src_start /= (ptrdiff_t)c.run;
        for (size_t r = c.first_axis; r < box->rank; r++)
            box->axes[r].src /= (ptrdiff_t)c.run;
        mdli_run_parts(move_share, &c, parts);
    }
    return parts * c.scratch_for_each;
}
