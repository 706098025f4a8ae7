/* Copies of triangles and bands beside LAPACK or a plain loop, of blocks and borders beside memcpy,
 * and of a user-defined layout beside its callbacks. An argument picks the names that contain it.
 */
#include "morton.h"
#include "timing.h"

#include <lapacke.h>
#include <string.h>

typedef struct copy {
    const mdl_mapping *to, *from;
    size_t element_size, dst_bytes, src_bytes;
    mdl_copy_options options;
    void *dst;
    const void *src;
    mdl_plan *plan;
    int layout; /* For LAPACK, as is the triangle. */
    char triangle;
    int64_t width; /* Of a band, on each side. */
} copy;

static const char *wanted = "";

static void by_library(void *context, size_t repeats)
{
    const copy *c = context;
    while (repeats--)
        REQUIRE(mdl_copy_with(c->dst, c->dst_bytes, c->to, c->src, c->src_bytes, c->from,
                              c->element_size, &c->options) == MDL_OK,
                c->to);
}

static void by_plan(void *context, size_t repeats)
{
    const copy *c = context;
    while (repeats--)
        REQUIRE(mdl_plan_run(c->plan, c->dst, c->dst_bytes, c->src, c->src_bytes) == MDL_OK, c->to);
}

static void by_lapack(void *context, size_t repeats)
{
    const copy *c = context;
    const lapack_int n = (lapack_int)mdl_extents(c->to)[0];
    const mdl_layout_kind to = mdl_kind(c->to), from = mdl_kind(c->from);
    while (repeats--) {
        if (to == MDL_LAYOUT_BLAS_PACKED)
            LAPACKE_dtrttp_work(c->layout, c->triangle, n, c->src, n, c->dst);
        else if (from == MDL_LAYOUT_BLAS_PACKED)
            LAPACKE_dtpttr_work(c->layout, c->triangle, n, c->src, c->dst, n);
        else if (to == MDL_LAYOUT_RFP)
            LAPACKE_dtrttf_work(c->layout, 'N', c->triangle, n, c->src, n, c->dst);
        else if (from == MDL_LAYOUT_RFP)
            LAPACKE_dtfttr_work(c->layout, 'N', c->triangle, n, c->src, c->dst, n);
        else
            LAPACKE_dlacpy_work(c->layout, c->triangle, n, n, c->src, n, c->dst, n);
    }
}

static void band_by_loop(void *context, size_t repeats)
{
    const copy *c = context;
    const int64_t n = mdl_extents(c->to)[0], width = c->width;
    const int64_t down = c->layout == LAPACK_ROW_MAJOR ? n : 1, across = n / down;
    double *restrict dst = c->dst;
    const double *restrict src = c->src;
    for (; repeats--; keep(dst))
        for (int64_t j = 0; j < n; j++)
            for (int64_t i = j > width ? j - width : 0; i < n && i <= j + width; i++)
                dst[width + i + j * 2 * width] = src[i * down + j * across];
}

static void by_memcpy(void *context, size_t repeats)
{
    const copy *c = context;
    while (repeats--)
        keep(memcpy(c->dst, c->src, (c->dst_bytes + c->src_bytes) / 2));
}

static void callbacks_alone(void *context, size_t repeats)
{
    const copy *c = context;
    const mdl_mapping *m = mdl_kind(c->to) == MDL_LAYOUT_CUSTOM ? c->to : c->from;
    int64_t (*volatile const callback)(void *, const int64_t *) = morton_offset;
    const int64_t n = mdl_extents(m)[0];
    while (repeats--)
        for (int64_t index[2] = {0, 0}; index[0] < n; index[0]++)
            for (index[1] = 0; index[1] < n; index[1]++)
                callback(nullptr, index);
}

static void race(const char *name, copy c, void (*rival)(void *, size_t))
{
    if (strstr(name, wanted)) {
        c.options.struct_size = sizeof c.options;
        REQUIRE(mdl_required_bytes(c.to, c.element_size, &c.dst_bytes) == MDL_OK, c.to);
        REQUIRE(mdl_required_bytes(c.from, c.element_size, &c.src_bytes) == MDL_OK, c.from);
        const size_t bytes = c.dst_bytes > c.src_bytes ? c.dst_bytes : c.src_bytes;
        c.dst = scratch(bytes, 1);
        c.src = memset(scratch(bytes, 1), 1, bytes);
        REQUIRE(mdl_plan_copy_with(c.to, c.from, c.element_size, &c.options, &c.plan) == MDL_OK,
                c.to);
        contestant turns[] = {{.run = by_library, .context = &c},
                              {.run = by_plan, .context = &c},
                              {.run = rival, .context = &c}};
        time_contestants(turns, COUNT(turns), 11);
        const double at_once = turns[0].seconds, planned = turns[1].seconds;
        printf("%-36s %5d %11.0f %11.0f %11.0f %7.2f %7.2f\n", name, (int)mdl_extents(c.to)[0],
               1e9 * at_once, 1e9 * planned, 1e9 * turns[2].seconds, turns[2].seconds / at_once,
               turns[2].seconds / planned);
        mdl_plan_free(c.plan);
    }
    release_to(0);
}

static void heading(const char *rival)
{
    printf("\n%-36s %5s %11s %11s %11s %7s %7s\n", "ns", "n", "at once", "by a plan", rival,
           "speedup", "planned");
}

static void race_triangle(int64_t n, int routine, bool by_rows, mdl_triangle triangle)
{
    static const char *const routines[] = {"trttp", "tpttr", "trttf", "tfttr", "lacpy"};
    const mdl_mapping *full = by_rows ? right(SHAPE(n, n)) : left(SHAPE(n, n));
    const mdl_mapping *half = routine < 2
                                  ? packed(n, triangle, by_rows ? MDL_ROW_MAJOR : MDL_COLUMN_MAJOR)
                              : routine < 4 ? rfp(n, triangle, by_rows)
                                            : full;
    const copy c = {.to = routine % 2 ? full : half,
                    .from = routine % 2 ? half : full,
                    .element_size = sizeof(double),
                    .options.region = triangle == MDL_UPPER ? MDL_REGION_UPPER : MDL_REGION_LOWER,
                    .layout = by_rows ? LAPACK_ROW_MAJOR : LAPACK_COL_MAJOR,
                    .triangle = triangle == MDL_UPPER ? 'U' : 'L'};
    char name[64];
    (void)snprintf(name, sizeof name, "triangle %s %c, by %s", routines[routine], c.triangle,
                   by_rows ? "rows" : "columns");
    race(name, c, by_lapack);
}

static void race_band(int64_t n, int64_t width, bool by_rows)
{
    char name[64];
    (void)snprintf(name, sizeof name, "band of %d from %s", (int)(2 * width + 1),
                   by_rows ? "rows" : "columns");
    race(name,
         (copy){.to = band(n, n, width, width, MDL_BAND_BY_COLUMNS, 0),
                .from = by_rows ? right(SHAPE(n, n)) : left(SHAPE(n, n)),
                .element_size = sizeof(double),
                .layout = by_rows ? LAPACK_ROW_MAJOR : LAPACK_COL_MAJOR,
                .width = width},
         band_by_loop);
}

static void race_blocks(size_t element_size, size_t rank, const int64_t *extents, const char *to,
                        const char *from)
{
    char name[64];
    (void)snprintf(name, sizeof name, "blocks %s <- %s", to, from);
    race(name,
         (copy){.to = whole_blocks(tagged(rank, extents, to)),
                .from = tagged(rank, extents, from),
                .element_size = element_size,
                .options.border = MDL_BORDER_CONSTANT},
         by_memcpy);
}

static void race_border(const char *name, size_t element_size, size_t rank, const int64_t *extents,
                        const int64_t *widths, mdl_border border)
{
    int64_t padded[MDL_MAX_RANK];
    for (size_t r = 0; r < rank; r++)
        padded[r] = extents[r] + 2 * widths[r];
    race(name,
         (copy){.to = right(rank, padded),
                .from = right(rank, extents),
                .element_size = element_size,
                .options = {.border = border, .before = widths}},
         by_memcpy);
}

int main(int argc, char **argv)
{
    static const int64_t orders[] = {30, 100, 500, 2000};
    wanted = argc > 1 ? argv[1] : "";
    heading("LAPACKE");
    for (int variant = 0; variant < 5 * 3; variant++)
        for (const int64_t *n = orders; n < orders + COUNT(orders); n++)
            race_triangle(*n, variant / 3, variant % 3 == 2, (mdl_triangle)(variant % 3 == 1));
    heading("plain loop");
    for (int variant = 0; variant < 4; variant++)
        for (const int64_t *n = orders; n < orders + COUNT(orders); n++)
            race_band(*n, variant / 2 ? *n / 5 : 2, variant % 2);

    heading("memcpy");
    race_blocks(4, SHAPE(4, 96, 60, 60), "aBcd16b", "abcd");
    race_blocks(4, SHAPE(8, 3, 224, 224), "aBcd8b", "abcd");
    race_blocks(2, SHAPE(6, 100, 61, 67), "aBcd16b", "acdb");
    race_blocks(4, SHAPE(6, 100, 61, 67), "abcd", "aBcd16b");
    race_blocks(4, SHAPE(6, 96, 61, 67), "aBcd16b", "aBcd8b");
    race_blocks(4, SHAPE(250, 250, 3, 3), "ABcd8b8a", "abcd");
    race_blocks(8, SHAPE(1500, 1700), "AB100a100b", "AB64a64b");
    race_blocks(2, SHAPE(200, 330, 410), "abc", "ABC32a50b100c");
    race_blocks(4, SHAPE(1000, 1000), "ab", "AB2a2b2a2b2a2b");
    race_border("border, letterbox", 1, SHAPE(480, 640, 3), I64(80, 0, 0), MDL_BORDER_CONSTANT);
    race_border("border, edge of an image", 1, SHAPE(720, 1280, 3), I64(8, 8, 0), MDL_BORDER_EDGE);
    race_border("border, reflected image", 4, SHAPE(1000, 1500), I64(5, 5), MDL_BORDER_REFLECT);
    race_border("border, feature maps", 4, SHAPE(4, 128, 56, 56), I64(0, 0, 1, 1),
                MDL_BORDER_CONSTANT);
    race_border("border, small feature maps", 2, SHAPE(16, 512, 14, 14), I64(0, 0, 1, 1),
                MDL_BORDER_CONSTANT);
    race_border("border, periodic halo", 8, SHAPE(100, 100, 100), I64(1, 1, 1), MDL_BORDER_WRAP);
    race_border("border, large halo", 4, SHAPE(250, 250, 250), I64(3, 3, 3), MDL_BORDER_WRAP);
    race_border("border, tiny", 8, SHAPE(8, 8), I64(1, 1), MDL_BORDER_EDGE);
    race_border("border, rank 8", 4, SHAPE(3, 3, 3, 3, 3, 3, 3, 3), I64(1, 1, 1, 1, 1, 1, 1, 1),
                MDL_BORDER_SYMMETRIC);

    heading("callbacks");
    for (int64_t n = 64; n <= 1024; n *= 16) {
        race("user-defined destination",
             (copy){.to = morton(n, true), .from = right(SHAPE(n, n)), .element_size = 4},
             callbacks_alone);
        race("user-defined source",
             (copy){.to = right(SHAPE(n, n)), .from = morton(n, true), .element_size = 4},
             callbacks_alone);
    }
    return 0;
}
