/* A triangle is the pairs low <= high. On each side an element's address is a sum of one term for
 * each of the two coordinates, which for the coordinate that picks a packed line is quadratic. If
 * both sides run along the same coordinate, the triangle is copied line by line. If not, it is cut
 * into ever smaller rectangles, which are transposed. */
#include "copy/triangle.h"

#include "copy/tiles.h"
#include "mapping/packed.h"
#include "mapping/strided.h"

enum coordinate { LOW, HIGH };
enum { SMALL_TRIANGLE = 32 };

struct side {
    ptrdiff_t start;
    ptrdiff_t stride[2], growth[2];
    enum coordinate inner; /* Its growth is 0. */
};

struct triangle {
    const struct matrices *matrices;
    const struct mover *mover;
    struct side dst, src;
};

static struct side side_of(const mdl_mapping *m, mdl_triangle triangle, size_t element_size)
{
    const ptrdiff_t size = (ptrdiff_t)element_size;
    if (m->kind == MDL_LAYOUT_BLAS_PACKED && lines_grow(m))
        return (struct side){0, {size, 0}, {0, size}, LOW};
    if (m->kind == MDL_LAYOUT_BLAS_PACKED)
        return (struct side){0, {(ptrdiff_t)m->extents[0] * size, size}, {-size, 0}, HIGH};
    struct side side = {.start = (ptrdiff_t)m->origin * size};
    for (size_t axis = 0; axis < 2; axis++)
        side.stride[triangle == MDL_UPPER ? axis : 1 - axis] =
            (ptrdiff_t)broadcast_stride(m->rank, m->extents, strides_of(m), 2, axis) * size;
    side.inner = magnitude(side.stride[LOW]) <= magnitude(side.stride[HIGH]) ? LOW : HIGH;
    return side;
}

/* Walks one side's addresses along a coordinate, while the other is 0. */
struct cursor {
    size_t at, step, growth;
};

/* Unsigned, because the terms may overflow though their sum does not. */
static ptrdiff_t address(const struct side *side, size_t low, size_t high)
{
    return (ptrdiff_t)((uint64_t)side->start + (uint64_t)side->stride[LOW] * low +
                       (uint64_t)side->stride[HIGH] * high +
                       (uint64_t)side->growth[LOW] * ((uint64_t)low * (low + 1) / 2) +
                       (uint64_t)side->growth[HIGH] * ((uint64_t)high * (high + 1) / 2));
}

static inline struct cursor cursor_at(const struct side *side, enum coordinate coordinate,
                                      size_t position)
{
    const size_t growth = (size_t)side->growth[coordinate];
    const ptrdiff_t at =
        coordinate == LOW ? address(side, position, 0) : address(side, 0, position);
    return (struct cursor){(size_t)at, (size_t)side->stride[coordinate] + position * growth,
                           growth};
}

static inline void step_on(struct cursor *cursor)
{
    cursor->step += cursor->growth;
    cursor->at += cursor->step;
}

/* Both sides run along the same coordinate. Copies the part with begin <= high < end. */
SPECIALISED void copy_lines_along(const struct triangle *t, enum coordinate inner, size_t begin,
                                  size_t end)
{
    const struct matrices m = *t->matrices;
    const enum coordinate outer = inner == LOW ? HIGH : LOW;
    const ptrdiff_t dst_step = t->dst.stride[inner], src_step = t->src.stride[inner];
    const bool contiguous = dst_step == src_step && dst_step == (ptrdiff_t)m.element_size;
    const size_t first_line = inner == LOW ? begin : 0;
    struct cursor dst = cursor_at(&t->dst, outer, first_line);
    struct cursor src = cursor_at(&t->src, outer, first_line);
    for (size_t line = first_line; line < end; line++, step_on(&dst), step_on(&src)) {
        const size_t first = inner == LOW ? 0 : MAX(line, begin);
        const size_t count = (inner == LOW ? line + 1 : end) - first;
        const ptrdiff_t to = (ptrdiff_t)(dst.at + first * (size_t)dst_step);
        const ptrdiff_t from = (ptrdiff_t)(src.at + first * (size_t)src_step);
        if (contiguous)
            copy_run(m.stream ? m.machine->tier : NULL, m.dst + to, m.src + from,
                     count * m.element_size);
        else
            t->mover->rows(m.dst, m.src,
                           &(struct rows){1, (ptrdiff_t[]){to}, (ptrdiff_t[]){from}, count,
                                          dst_step, src_step, 0, 0},
                           m.element_size);
    }
}

/* The positions run along `coordinate`, and each starts a row of the side `rows`. */
static void describe_group(struct group *group, const struct side *rows, enum coordinate coordinate,
                           const size_t first[2], const size_t count[2])
{
    group->rank = 1;
    group->positions = group->extents[0] = count[coordinate];
    group->growth = rows->growth[coordinate];
    group->strides[0] = rows->stride[coordinate] + (ptrdiff_t)first[coordinate] * group->growth;
}

static void transpose_rectangle(const struct triangle *t, const size_t first[2],
                                const size_t count[2])
{
    const struct matrices *m = t->matrices;
    struct transposition rectangle;
    struct groups *g = &rectangle.groups;
    g->cell_bytes = m->element_size;
    g->dst_pitch = t->dst.stride[t->dst.inner];
    g->src_pitch = t->src.stride[t->src.inner];
    g->dst_start = address(&t->dst, first[LOW], first[HIGH]);
    g->src_start = address(&t->src, first[LOW], first[HIGH]);
    g->outer_rank = 0;
    describe_group(&g->along, &t->src, t->dst.inner, first, count);
    describe_group(&g->across, &t->dst, t->src.inner, first, count);
    mdli_plan_transposition(
        &rectangle, m->machine,
        distance_of((uint64_t)m->dst_map->span * m->element_size, m->stream, m->machine));
    mdli_transpose(&rectangle, m->dst, m->src);
}

/* The part with begin <= low <= high < end, as strips of one destination row. */
static void transpose_small_triangle(const struct triangle *t, size_t begin, size_t end)
{
    const struct matrices *m = t->matrices;
    const enum coordinate inner = t->dst.inner;
    ptrdiff_t src_at[SMALL_TRIANGLE];
    struct cursor src = cursor_at(&t->src, inner, begin);
    for (size_t k = 0; k < end - begin; k++, step_on(&src))
        src_at[k] = (ptrdiff_t)src.at;
    struct cell cell;
    cell.bytes = m->element_size;
    cell.dst_pitch = t->dst.stride[inner];
    cell.src_pitch = 0;
    struct cursor dst = cursor_at(&t->dst, t->src.inner, begin);
    for (size_t line = begin; line < end; line++, step_on(&dst)) {
        const size_t first = inner == LOW ? begin : line;
        const size_t count = (inner == LOW ? line + 1 : end) - first;
        const ptrdiff_t to = (ptrdiff_t)(dst.at + first * (size_t)cell.dst_pitch);
        t->mover->strip(&(struct strip){m->dst,
                                        m->src + (ptrdiff_t)line * t->src.stride[t->src.inner], &to,
                                        src_at + (first - begin), 1, count, &cell, NULL});
    }
}

/* The part with first <= low and begin <= high < end. */
static void transpose_trapezoid(const struct triangle *t, size_t first, size_t begin, size_t end)
{
    if (first < begin)
        transpose_rectangle(t, (size_t[]){first, begin}, (size_t[]){begin - first, end - begin});
    if (end - begin <= SMALL_TRIANGLE) {
        transpose_small_triangle(t, begin, end);
        return;
    }
    size_t middle = begin + (end - begin + SMALL_TRIANGLE) / 2 / SMALL_TRIANGLE * SMALL_TRIANGLE;
    transpose_trapezoid(t, begin, begin, middle);
    transpose_trapezoid(t, begin, middle, end);
}

/* Shares have equal areas. */
static size_t share_boundary(size_t n, size_t part, size_t parts)
{
    return part == 0       ? 0
           : part == parts ? n
                           : (size_t)((double)n * __builtin_sqrt((double)part / (double)parts));
}

void mdli_copy_triangles(const struct matrices *matrices, size_t part, size_t parts)
{
    const mdl_mapping *dst = matrices->dst_map;
    size_t begin = share_boundary((size_t)dst->extents[0], part, parts);
    size_t end = share_boundary((size_t)dst->extents[0], part + 1, parts);
    for (mdl_triangle half = MDL_UPPER; begin < end && half <= MDL_LOWER; half++) {
        if (dst->kind == MDL_LAYOUT_BLAS_PACKED && packed_of(dst)->triangle != half)
            continue;
        struct triangle t = {matrices, mover_for(matrices->machine->tier, matrices->element_size),
                             side_of(dst, half, matrices->element_size),
                             side_of(matrices->src_map, half, matrices->element_size)};
        if (t.dst.inner != t.src.inner)
            transpose_trapezoid(&t, 0, begin, end);
        else if (t.dst.inner == LOW)
            copy_lines_along(&t, LOW, begin, end);
        else
            copy_lines_along(&t, HIGH, begin, end);
    }
    if (matrices->stream)
        matrices->machine->tier->drain(NULL, 0);
}
