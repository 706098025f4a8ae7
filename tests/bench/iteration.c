/* c = a + b through the iterator, beside hand-written loops. iteration.py times NumPy. */
#include "support/make.h"
#include "support/require.h"
#include "timing.h"

#include <string.h>

typedef struct sum {
    int64_t n;
    const mdl_mapping *maps[3];
    double *c;
    const double *a, *b;
    void (*by_hand)(double *restrict, const double *restrict, const double *restrict, int64_t);
} sum;

/* The user's inner loops, for `block` and all blocks after it. */
__attribute__((always_inline)) static inline void
add_runs(mdl_iterator *iterator, const mdl_block *block, double *restrict c,
         const double *restrict a, const double *restrict b, int64_t c_step, int64_t a_step,
         int64_t b_step)
{
    for (; block; block = mdl_iterator_next_block(iterator)) {
        double *to = c + block->first.offsets[0];
        const double *x = a + block->first.offsets[1];
        const double *y = b + block->first.offsets[2];
        for (int64_t j = 0; j < block->runs; j++) {
            for (int64_t i = 0; i < block->first.length; i++)
                to[j * block->steps[0] + i * c_step] =
                    x[j * block->steps[1] + i * a_step] + y[j * block->steps[2] + i * b_step];
        }
    }
}

/* All runs have the same strides, so one test picks a loop that the compiler has vectorised. */
static void add_all(mdl_iterator *iterator, double *restrict c, const double *restrict a,
                    const double *restrict b)
{
    const mdl_block *block = mdl_iterator_next_block(iterator);
    const int64_t *step = block->first.strides;
    if (step[0] == 1 && step[1] == 1 && step[2] == 1)
        add_runs(iterator, block, c, a, b, 1, 1, 1);
    else if (step[0] == 1 && step[1] == 1 && step[2] == 0)
        add_runs(iterator, block, c, a, b, 1, 1, 0);
    else if (step[0] == 1 && step[1] == -1 && step[2] == 1)
        add_runs(iterator, block, c, a, b, 1, -1, 1);
    else if (step[0] == 1 && step[1] == 1)
        add_runs(iterator, block, c, a, b, 1, 1, step[2]);
    else if (step[0] == 1 && step[2] == 1)
        add_runs(iterator, block, c, a, b, 1, step[1], 1);
    else
        add_runs(iterator, block, c, a, b, step[0], step[1], step[2]);
}

static void by_iterator(void *context, size_t repeats)
{
    const sum *s = context;
    for (; repeats--; keep(s->c)) {
        mdl_iterator *iterator = nullptr;
        REQUIRE(mdl_iterate(3, s->maps, MDL_VISIT_MEMORY_ORDER, 0, 1, &iterator) == MDL_OK,
                nullptr);
        add_all(iterator, s->c, s->a, s->b);
        mdl_iterator_free(iterator);
    }
}

static void by_hand(void *context, size_t repeats)
{
    const sum *s = context;
    for (; repeats--; keep(s->c))
        s->by_hand(s->c, s->a, s->b, s->n);
}

/* Nested loops that know everything but n. */
#define LOOPS(name, rows, columns, a_at, b_at)                                                     \
    static void name(double *restrict c, const double *restrict a, const double *restrict b,       \
                     int64_t n)                                                                    \
    {                                                                                              \
        for (int64_t i = 0; i < (rows); i++) {                                                     \
            for (int64_t j = 0; j < (columns); j++)                                                \
                c[i * (columns) + j] = a[a_at] + b[b_at];                                          \
        }                                                                                          \
    }
LOOPS(add_whole, 1, (n * n), j, j)
LOOPS(add_blocks, n, n, (i * (n + 7) + j), (i * (n + 9) + j))
LOOPS(add_stepped, n, n, (i * (2 * n + 1) + 2 * j), (i * n + j))
LOOPS(add_reversed, n, n, (i * n + n - 1 - j), (i * n + j))
LOOPS(add_row, n, n, (i * n + j), j)
LOOPS(add_column, n, n, (i * n + j), i)
LOOPS(add_transposed, n, n, (i * n + j), (j * n + i))
LOOPS(add_pixel, (n * n / 3), 3, (i * 3 + j), j)

static void add_transposed_in_tiles(double *restrict c, const double *restrict a,
                                    const double *restrict b, int64_t n)
{
    enum { TILE = 128 };
    for (int64_t top = 0; top < n; top += TILE) {
        for (int64_t side = 0; side < n; side += TILE) {
            for (int64_t i = top; i < n && i < top + TILE; i++) {
                for (int64_t j = side; j < (n < side + TILE ? n : side + TILE); j++)
                    c[i * n + j] = a[i * n + j] + b[j * n + i];
            }
        }
    }
}

static double *counting(const mdl_mapping *m)
{
    double *data = scratch((size_t)mdl_required_span_size(m), sizeof *data);
    for (int64_t k = 0; k < mdl_required_span_size(m); k++)
        data[k] = (double)k;
    return data;
}

static void race(const char *name, sum s)
{
    size_t mark = held_count();
    size_t count = (size_t)mdl_size(s.maps[0]);
    s.a = counting(s.maps[1]);
    s.b = counting(s.maps[2]);
    double *expected = s.c = counting(s.maps[0]);
    by_hand(&s, 1);
    s.c = counting(s.maps[0]);
    by_iterator(&s, 1);
    REQUIRE(memcmp(s.c, expected, count * sizeof *expected) == 0, s.maps[2]);
    contestant c[] = {{.run = by_iterator, .context = &s}, {.run = by_hand, .context = &s}};
    time_contestants(c, COUNT(c), count > 2000000 ? 4 : 15);
    printf("%-18s %5d %9.3f %9.3f %6.2f\n", name, (int)s.n, 1e9 * c[0].seconds / (double)count,
           1e9 * c[1].seconds / (double)count, c[0].seconds / c[1].seconds);
    release_to(mark);
}

static void race_all(int64_t n)
{
    const mdl_mapping *rows = right(SHAPE(n, n));
    const mdl_mapping *columns = left(SHAPE(n, n));
    const mdl_mapping *pixels = right(SHAPE(n * n / 3, 3));
    const mdl_mapping *stepped = strided(SHAPE(n, n), I64(2 * n + 1, 2));
    const mdl_mapping *blocks[] = {strided(SHAPE(n, n), I64(n + 7, 1)),
                                   strided(SHAPE(n, n), I64(n + 9, 1))};
    const struct {
        const char *name;
        const mdl_mapping *c, *a, *b;
        void (*by_hand)(double *restrict, const double *restrict, const double *restrict, int64_t);
    } cases[] = {
        {"all transposed", columns, columns, columns, add_whole},
        {"blocks", rows, blocks[0], blocks[1], add_blocks},
        {"a stepped", rows, stepped, rows, add_stepped},
        {"a reversed", rows, relaxed(SHAPE(n, n), I64(n, -1)), rows, add_reversed},
        {"b a row", rows, rows, right(SHAPE(n)), add_row},
        {"b a column", rows, rows, right(SHAPE(n, 1)), add_column},
        {"b a pixel", pixels, pixels, right(SHAPE(3)), add_pixel},
        {"b transposed", rows, rows, columns, add_transposed},
        {"  by hand in tiles", rows, rows, columns, add_transposed_in_tiles},
    };
    for (size_t k = 0; k < COUNT(cases); k++)
        race(cases[k].name, (sum){.n = n,
                                  .maps = {cases[k].c, cases[k].a, cases[k].b},
                                  .by_hand = cases[k].by_hand});
    release_to(0);
}

int main(void)
{
    printf("c = a + b on n by n doubles, in ns an element\n%24s %9s %9s %6s\n", "n", "iterator",
           "by hand", "ratio");
    static const int64_t sides[] = {100, 316, 1000, 2048, 3162};
    for (size_t k = 0; k < COUNT(sides); k++)
        race_all(sides[k]);
    return 0;
}
