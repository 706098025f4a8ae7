/* mdl_offsets and mdl_indices on every layout, beside memcpy of as many bytes and a plain loop. */
#include "morton.h"
#include "support/random.h"
#include "timing.h"

#include <string.h>

typedef struct batch {
    const mdl_mapping *m;
    size_t count, rank, step;
    int64_t *offsets;
    int64_t *axes[MDL_MAX_RANK];
    /* For the plain loops, which know nested strides and ask other layouts by point. */
    bool strided;
    int64_t strides[MDL_MAX_RANK];
    /* For memcpy, which reads and writes as many bytes in all as a batch does. */
    char *spare;
    size_t half_bytes;
} batch;

static void library_offsets(void *context, size_t repeats)
{
    batch *b = context;
    while (repeats--)
        REQUIRE(
            !mdl_offsets(b->m, b->count, (const int64_t **)b->axes, b->step, b->offsets, nullptr),
            b->m);
}

static void library_indices(void *context, size_t repeats)
{
    batch *b = context;
    while (repeats--)
        REQUIRE(!mdl_indices(b->m, b->count, b->offsets, b->axes, b->step, nullptr), b->m);
}

static void plain_offsets(void *context, size_t repeats)
{
    const batch b = *(batch *)context;
    const int64_t *extents = mdl_extents(b.m);
    int64_t origin = mdl_origin(b.m);
    for (; repeats--; keep(b.offsets)) {
        for (size_t k = 0; k < b.count; k++) {
            int64_t index[MDL_MAX_RANK];
            int64_t offset = origin;
            for (size_t r = 0; r < b.rank; r++) {
                index[r] = b.axes[r][k * b.step];
                REQUIRE((uint64_t)index[r] < (uint64_t)extents[r], nullptr);
                offset += index[r] * b.strides[r];
            }
            b.offsets[k] = b.strided ? offset : mdl_offset(b.m, index);
        }
    }
}

static void plain_indices(void *context, size_t repeats)
{
    const batch b = *(batch *)context;
    const int64_t *extents = mdl_extents(b.m);
    for (; repeats--; keep(b.offsets)) {
        for (size_t k = 0; k < b.count; k++) {
            int64_t index[MDL_MAX_RANK];
            int64_t rest = b.offsets[k];
            REQUIRE(b.strided || mdl_index(b.m, rest, index) == MDL_OK, nullptr);
            for (size_t r = 0; r < b.rank; r++) {
                if (b.strided) {
                    int64_t steps = rest / llabs(b.strides[r]);
                    rest %= llabs(b.strides[r]);
                    REQUIRE((uint64_t)steps < (uint64_t)extents[r], nullptr);
                    index[r] = b.strides[r] < 0 ? extents[r] - 1 - steps : steps;
                }
                b.axes[r][k * b.step] = index[r];
            }
        }
    }
}

static void copy_as_many_bytes(void *context, size_t repeats)
{
    const batch *b = context;
    while (repeats--)
        keep(memcpy(b->spare + b->half_bytes, b->spare, b->half_bytes));
}

static batch make_batch(const mdl_mapping *m, size_t count, bool rows)
{
    batch b = {.m = m, .count = count, .rank = mdl_rank(m), .step = rows ? mdl_rank(m) : 1};
    b.strided = mdl_is_always_strided(m) && mdl_strides(m, b.strides) == MDL_OK;
    for (size_t r = 1; r < b.rank; r++)
        b.strided &= llabs(b.strides[r - 1]) >= llabs(b.strides[r]) * mdl_extents(m)[r];
    b.offsets = scratch(count, sizeof(int64_t));
    b.half_bytes = count * (b.rank + 1) * sizeof(int64_t) / 2;
    b.spare = memset(scratch(2, b.half_bytes), 1, 2 * b.half_bytes);
    int64_t *block = scratch(count * b.rank, sizeof *block);
    uint64_t seed = 1;
    for (size_t r = 0; r < b.rank; r++) {
        b.axes[r] = block + (rows ? r : r * count);
        for (size_t k = 0; k < count; k++)
            b.axes[r][k * b.step] = random_between(&seed, 0, mdl_extents(m)[r] - 1);
    }
    return b;
}

static void race(const char *name, const mdl_mapping *m, size_t count, bool rows)
{
    size_t mark = held_count();
    batch b = make_batch(m, count, rows);
    contestant c[] = {
        {.run = library_offsets, .context = &b},    {.run = plain_offsets, .context = &b},
        {.run = library_indices, .context = &b},    {.run = plain_indices, .context = &b},
        {.run = copy_as_many_bytes, .context = &b},
    };
    time_contestants(c, COUNT(c), count > 100000 ? 2 : 5);
    printf("%-12s %-6s %8zu", name, rows ? "rows" : "arrays", count);
    for (size_t k = 0; k < 4; k += 2)
        printf(" | %6.2f %6.2f %6.1f", 1e9 * c[k].seconds / (double)count,
               c[4].seconds / c[k].seconds, c[k + 1].seconds / c[k].seconds);
    printf("\n");
    release_to(mark);
}

int main(int argc, char **argv)
{
    const struct {
        const char *name;
        const mdl_mapping *m;
    } layouts[] = {
        {"right 2", right(SHAPE(1000, 1000))},
        {"right 3", right(SHAPE(101, 203, 307))},
        {"right 4", right(SHAPE(64, 128, 32, 256))},
        {"right 7", right(SHAPE(41, 7, 120, 36, 2706, 8, 6))},
        {"huge 3", right(SHAPE(1999993, 2000003, 2000029))},
        {"padded 3", right_padded(SHAPE(101, 203, 307), 64)},
        {"negative 3", relaxed(SHAPE(101, 203, 307), I64(-130000, 620, -2))},
        {"interleaved", strided(SHAPE(1000, 1000), I64(1001, 1000))},
        {"packed", packed(5000, MDL_UPPER, MDL_COLUMN_MAJOR)},
        {"packed huge", packed(LARGEST_PACKED, MDL_LOWER, MDL_COLUMN_MAJOR)},
        {"blocked 4", tagged(SHAPE(8, 35, 75, 75), "aBcd16b")},
        {"blocked 3", tagged(SHAPE(300, 300, 300), "ABC50a60b70c")},
        {"blocked bits", tagged(SHAPE(1024, 1024), "AB2a2b2a2b2a2b2a2b2a2b")},
        {"user-defined", morton(1024, true)},
    };
    static const size_t counts[] = {16, 2000, 20000, 400000, 4000000};
    printf("Batches on %s: ns a point, then speed over memcpy's and over a plain loop's\n"
           "%28s | %-20s | %s\n",
           mdl_isa(), "points", "mdl_offsets", "mdl_indices");
    for (size_t k = 0; k < COUNT(layouts); k++) {
        if (argc > 1 && !strstr(layouts[k].name, argv[1]))
            continue;
        for (size_t n = 0; n < 2 * COUNT(counts); n++)
            race(layouts[k].name, layouts[k].m, counts[n % COUNT(counts)], n >= COUNT(counts));
    }
    release_to(0);
    return 0;
}
