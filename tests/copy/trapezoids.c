/* Triangles and bands, between full, packed and band storage in either orientation. */
#include <criterion/criterion.h>
#include <stdio.h>
#include <string.h>

#include "check.h"
#include "move/trapezoid.h"

static bool holds(const struct trapezoid *t, ptrdiff_t i, ptrdiff_t j)
{
    return t->lowest <= j - i && j - i <= t->highest;
}

static ptrdiff_t offset_of(const struct surface *s, ptrdiff_t i, ptrdiff_t j)
{
    return s->start + s->stride[0] * i + s->stride[1] * j + s->growth[0] * (i * (i + 1) / 2) +
           s->growth[1] * (j * (j + 1) / 2);
}

static void move_by_loop(const struct subject *subject, const struct buffers *buffers)
{
    const struct trapezoid *t = subject->shape;
    for (ptrdiff_t i = 0; i < (ptrdiff_t)t->extents[0]; i++)
        for (ptrdiff_t j = 0; j < (ptrdiff_t)t->extents[1]; j++)
            if (holds(t, i, j))
                memcpy(buffers->dst + offset_of(&t->dst, i, j),
                       buffers->src + offset_of(&t->src, i, j), subject->element_bytes);
}

static void move_by_engine(const struct subject *subject, const struct move_setting *setting,
                           const struct buffers *buffers, size_t part, size_t parts, char text[512])
{
    const struct trapezoid *t = subject->shape;
    (void)snprintf(text, 512, "%d x %d of %d bytes, diagonals %d to %d", (int)t->extents[0],
                   (int)t->extents[1], (int)subject->element_bytes, (int)t->lowest,
                   (int)t->highest);
    struct trapezoid ready = *t;
    orient(&ready);
    mdli_move_trapezoid(&ready, setting, buffers, part, parts);
}

/* Draws a way to store the trapezoid, and returns its span. */
static size_t draw_surface(const struct trapezoid *t, struct surface *s, size_t element_bytes)
{
    const ptrdiff_t step = (ptrdiff_t)element_bytes * (one_in(8) ? (ptrdiff_t)between(2, 3) : 1);
    const size_t inner = (size_t)between(0, 1);
    const ptrdiff_t length = (ptrdiff_t)t->extents[inner];
    /* The least and greatest of x[inner] - x[outer]. */
    const ptrdiff_t least = inner ? t->lowest : -t->highest, most = inner ? t->highest : -t->lowest;
    const int64_t storage = between(0, 3);
    *s = (struct surface){.start = 0};
    s->stride[inner] = step;
    if (storage == 0) { /* Packed, with lines that grow. */
        s->growth[!inner] = step;
        s->stride[!inner] = most * step;
    } else if (storage == 1) { /* Packed, with lines that shrink. */
        s->growth[!inner] = -step;
        s->stride[!inner] = (length - least) * step;
    } else {
        s->stride[!inner] = (storage == 2 ? length : most - least) * step;
        s->stride[!inner] += one_in(2) ? (ptrdiff_t)between(0, 3) * step : 0;
    }
    for (size_t k = 0; k < 2 && storage == 2; k++)
        s->stride[k] *= one_in(6) ? -1 : 1;
    for (size_t k = 0; k < 2 && s == &t->src; k++)
        if (one_in(8))
            s->stride[k] = s->growth[k] = 0;
    ptrdiff_t low = PTRDIFF_MAX, high = PTRDIFF_MIN;
    for (ptrdiff_t i = 0; i < (ptrdiff_t)t->extents[0]; i++) {
        for (ptrdiff_t j = 0; j < (ptrdiff_t)t->extents[1]; j++) {
            low = holds(t, i, j) ? MIN(low, offset_of(s, i, j)) : low;
            high = holds(t, i, j) ? MAX(high, offset_of(s, i, j)) : high;
        }
    }
    s->start = -low;
    return (size_t)(high - low) + element_bytes;
}

static void check_trapezoid(const struct trapezoid *t, size_t size, size_t dst_bytes,
                            size_t src_bytes)
{
    check_move(&(struct subject){.shape = t,
                                 .element_bytes = size,
                                 .dst_bytes = dst_bytes,
                                 .src_bytes = src_bytes,
                                 .by_loop = move_by_loop,
                                 .by_engine = move_by_engine});
}

Test(trapezoids, any_diagonals_and_storage)
{
    for (int round = rounds(600); round > 0; round--) {
        const size_t size = any_element_size();
        const int64_t longest = one_in(3) && size <= 16 ? (size <= 4 ? 450 : 220) : 40;
        const int64_t rows = between(1, longest);
        const int64_t columns = one_in(2) ? rows : between(1, longest);
        const int64_t below =
            one_in(3) ? rows - 1 : between(0, one_in(2) ? rows - 1 : MIN(rows - 1, 3));
        const int64_t above =
            one_in(3) ? columns - 1 : between(0, one_in(2) ? columns - 1 : MIN(columns - 1, 3));
        struct trapezoid t = {
            .extents = {(size_t)MIN(rows, columns + below), (size_t)MIN(columns, rows + above)},
            .lowest = (ptrdiff_t)-below,
            .highest = (ptrdiff_t)above};
        const size_t dst_bytes = draw_surface(&t, &t.dst, size);
        check_trapezoid(&t, size, dst_bytes, draw_surface(&t, &t.src, size));
    }
}

/* Between the two packed orders, and so large that the ends of slices are sliced again. */
Test(trapezoids, large_triangles)
{
    for (int round = 0; round < 2; round++) {
        const ptrdiff_t n = (ptrdiff_t)between(1300, 1440);
        const struct surface orders[] = {{.stride = {n, 1}, .growth = {-1, 0}},
                                         {.stride = {1, 0}, .growth = {0, 1}}};
        const size_t bytes = (size_t)(n * (n + 1) / 2);
        check_trapezoid(&(struct trapezoid){.extents = {(size_t)n, (size_t)n},
                                            .highest = n - 1,
                                            .dst = orders[round],
                                            .src = orders[1 - round]},
                        1, bytes, bytes);
    }
}
