/* Small transposes beside a plain loop. */
#include "support/make.h"
#include "support/require.h"
#include "timing.h"

#include <string.h>

typedef struct copy {
    const mdl_mapping *to, *from;
    size_t element_size, dst_bytes, src_bytes;
    void *dst;
    const void *src;
    mdl_plan *plan;
} copy;

static void at_once(void *context, size_t repeats)
{
    const copy *c = context;
    while (repeats--)
        REQUIRE(mdl_copy(c->dst, c->dst_bytes, c->to, c->src, c->src_bytes, c->from,
                         c->element_size) == MDL_OK,
                c->to);
}

static void by_plan(void *context, size_t repeats)
{
    const copy *c = context;
    while (repeats--)
        REQUIRE(mdl_plan_run(c->plan, c->dst, c->dst_bytes, c->src, c->src_bytes) == MDL_OK, c->to);
}

__attribute__((always_inline)) static inline void loop_over(const copy *c, size_t repeats,
                                                            size_t size)
{
    int64_t to[2];
    int64_t from[2];
    REQUIRE(mdl_strides(c->to, to) == MDL_OK && mdl_strides(c->from, from) == MDL_OK, nullptr);
    const int64_t to_row = to[0], to_column = to[1], from_row = from[0], from_column = from[1];
    const int64_t n = mdl_extents(c->to)[0];
    char *restrict dst = c->dst;
    const char *restrict src = c->src;
    for (; repeats--; keep(dst)) {
        for (int64_t i = 0; i < n; i++) {
            for (int64_t j = 0; j < n; j++)
                memcpy(dst + (size_t)(i * to_row + j * to_column) * size,
                       src + (size_t)(i * from_row + j * from_column) * size, size);
        }
    }
}

/* The element's size is known to the compiler, and the strides are not. */
static void by_loop(void *context, size_t repeats)
{
    const copy *c = context;
    if (c->element_size == 1)
        loop_over(c, repeats, 1);
    else if (c->element_size == 4)
        loop_over(c, repeats, 4);
    else
        loop_over(c, repeats, 8);
}

static void race(const char *name, copy c, void (*rival)(void *, size_t))
{
    REQUIRE(mdl_required_bytes(c.to, c.element_size, &c.dst_bytes) == MDL_OK, c.to);
    REQUIRE(mdl_required_bytes(c.from, c.element_size, &c.src_bytes) == MDL_OK, c.from);
    REQUIRE(mdl_plan_copy(c.to, c.from, c.element_size, &c.plan) == MDL_OK, c.to);
    c.dst = scratch(c.dst_bytes, 1);
    c.src = memset(scratch(c.src_bytes, 1), 1, c.src_bytes);
    contestant turns[] = {{.run = at_once, .context = &c},
                          {.run = by_plan, .context = &c},
                          {.run = rival, .context = &c}};
    time_contestants(turns, COUNT(turns), 9);
    printf("%-28s %5d %11.0f %11.0f %11.0f %7.2f\n", name, (int)mdl_extents(c.to)[0],
           1e9 * turns[0].seconds, 1e9 * turns[1].seconds, 1e9 * turns[2].seconds,
           turns[2].seconds / turns[0].seconds);
    mdl_plan_free(c.plan);
    release_to(0);
}

static void heading(const char *rival)
{
    printf("\n%-28s %5s %11s %11s %11s %7s\n", "ns", "n", "mdl_copy", "by a plan", rival,
           "speedup");
}

int main(void)
{
    static const int64_t sides[] = {4, 8, 16, 17, 23, 32, 50, 64, 100};
    static const char *const names[] = {
        [1] = "transpose u8", [4] = "transpose f32", [8] = "transpose f64"};
    heading("plain loop");
    for (size_t size = 1; size < COUNT(names); size++) {
        for (const int64_t *n = sides; names[size] && n < sides + COUNT(sides); n++)
            race(names[size],
                 (copy){
                     .to = right(SHAPE(*n, *n)), .from = left(SHAPE(*n, *n)), .element_size = size},
                 by_loop);
    }
    return 0;
}
