/* The time of each public call, and of the calls that have a speed goal beside their baselines. */
#include "baselines.h"
#include "morton.h"
#include "support/random.h"
#include "timing.h"

/* What the timed calls read. */
static const mdl_mapping *m;
static const mdl_mapping *other;
static size_t rank;
static const int64_t *extents;
static int64_t strides[MDL_MAX_RANK];
static int64_t index_in[MDL_MAX_RANK];
static size_t axes[MDL_MAX_RANK];
static mdl_slice slices[MDL_MAX_RANK];
static int64_t size, offset_in;
static bare_mapping bare;

/* What they write. */
static mdl_mapping *out;
static mdl_iterator *iterator;
static int64_t numbers[MDL_MAX_RANK];
static char text[2048];
static size_t count;

/* Each of these times "call": a status must be MDL_OK, and a new handle is freed. */
#define TIMED(name, call)                                                                          \
    static void name(void *context, size_t repeats)                                                \
    {                                                                                              \
        for (; repeats > 0; repeats--) {                                                           \
            call;                                                                                  \
            keep(context);                                                                         \
        }                                                                                          \
    }
#define VALUE(call) numbers[0] = (int64_t)(call)
#define STATUS(call) REQUIRE((call) == MDL_OK, m)
#define HANDLE(call) STATUS(call), mdl_free(out)

/* Calls that need only a shape. */
#define SHAPE_CALLS(X)                                                                             \
    X(shape_size, STATUS(mdl_shape_size(rank, extents, numbers)))                                  \
    X(shape_concat, STATUS(mdl_shape_concat(rank, extents, 0, nullptr, numbers)))                  \
    X(check_index, STATUS(mdl_check_index(rank, extents, index_in)))                               \
    X(index_equal, VALUE(mdl_index_equal(rank, index_in, rank, index_in)))                         \
    X(first_index, mdl_first_index(rank, extents, numbers))                                        \
    X(next_index,                                                                                  \
      mdl_next_index(rank, extents, numbers) || mdl_first_index(rank, extents, numbers) ? (void)0  \
                                                                                        : abort()) \
    X(linearize, STATUS(mdl_linearize(rank, extents, index_in, numbers)))                          \
    X(unlinearize, STATUS(mdl_unlinearize(rank, extents, size / 3, numbers)))                      \
    X(broadcast_shapes, STATUS(mdl_broadcast_shapes(1, &rank, &extents, &count, numbers)))         \
    X(broadcast_index,                                                                             \
      STATUS(mdl_broadcast_index(rank, extents, rank, extents, index_in, numbers)))                \
    X(python_slice, STATUS(mdl_python_slice(size, &offset_in, nullptr, -3, &(mdl_slice){0})))      \
    X(layout_right, HANDLE(mdl_layout_right(rank, extents, &out)))                                 \
    X(layout_left_padded, HANDLE(mdl_layout_left_padded(rank, extents, 2, &out)))                  \
    X(layout_stride, HANDLE(mdl_layout_stride(rank, extents, strides, &out)))                      \
    X(layout_stride_relaxed, HANDLE(mdl_layout_stride_relaxed(rank, extents, strides, &out)))      \
    X(layout_bytes, HANDLE(mdl_layout_bytes(rank - 1, extents, strides, 2, &out)))                 \
    X(layout_blas_packed, HANDLE(mdl_layout_blas_packed(9, MDL_UPPER, MDL_ROW_MAJOR, &out)))

#define VIEW_CALLS(X)                                                                              \
    X(strides_of, STATUS(mdl_strides(m, numbers)))                                                 \
    X(convert, HANDLE(mdl_convert(m, MDL_LAYOUT_STRIDE, &out)))                                    \
    X(submapping, HANDLE(mdl_submapping(m, rank, slices, &out, numbers)))                          \
    X(permute, HANDLE(mdl_permute(m, rank, axes, &out)))                                           \
    X(transpose, HANDLE(mdl_transpose(m, &out)))                                                   \
    X(flip, HANDLE(mdl_flip(m, 1, &out)))                                                          \
    X(broadcast, HANDLE(mdl_broadcast(m, rank, extents, &out)))                                    \
    X(insert_axis, HANDLE(mdl_insert_axis(m, 1, &out)))                                            \
    X(diagonal, HANDLE(mdl_diagonal(m, 0, 1, 0, &out, numbers)))                                   \
    X(sliding_window, HANDLE(mdl_sliding_window(m, 0, 2, &out)))                                   \
    X(reshape, HANDLE(mdl_reshape(m, 1, &size, MDL_ROW_MAJOR, &out)))                              \
    X(coalesce, HANDLE(mdl_coalesce(m, MDL_ROW_MAJOR, &out)))                                      \
    X(reinterpret, HANDLE(mdl_reinterpret(m, rank - 1, 2, 1, &out)))                               \
    X(blas_matrix, VALUE(mdl_blas_matrix(m, MDL_ROW_MAJOR, &(bool){0}, numbers)))

/* Calls that work on any mapping. */
#define GENERAL_CALLS(X)                                                                           \
    X(offset, VALUE(mdl_offset(m, index_in)))                                                      \
    X(offset_unchecked, VALUE(mdl_offset_unchecked(m, index_in)))                                  \
    X(index_of, STATUS(mdl_index(m, offset_in, numbers)))                                          \
    X(clone, HANDLE(mdl_clone(m, &out)))                                                           \
    X(is_unique, VALUE(mdl_is_unique(m)))                                                          \
    X(is_exhaustive, VALUE(mdl_is_exhaustive(m)))                                                  \
    X(is_strided, VALUE(mdl_is_strided(m)))                                                        \
    X(is_contiguous, VALUE(mdl_is_contiguous(m, MDL_ROW_MAJOR)))                                   \
    X(equal, VALUE(mdl_equal(m, other)))                                                           \
    X(hash, VALUE(mdl_hash(m)))                                                                    \
    X(check_buffer, STATUS(mdl_check_buffer(m, 1, SIZE_MAX)))                                      \
    X(describe, VALUE(mdl_describe(m, text, sizeof text)))                                         \
    X(verify, VALUE(mdl_verify(m, 1 << 16, nullptr)))                                              \
    X(overlap, STATUS(mdl_overlap(m, 0, other, 1, 0, &(mdl_answer){0})))                           \
    X(self_overlap, STATUS(mdl_self_overlap(m, 0, &(mdl_answer){0})))                              \
    X(iterate, (STATUS(mdl_iterate(1, &m, MDL_VISIT_MEMORY_ORDER, 0, 1, &iterator)),               \
                mdl_iterator_free(iterator)))

SHAPE_CALLS(TIMED)
VIEW_CALLS(TIMED)
GENERAL_CALLS(TIMED)
TIMED(bare_call, VALUE(bare_offset(&bare, index_in)))
TIMED(malloc_and_free, void *block = malloc(128); keep(block); free(block))

static void choose(const mdl_mapping *mapping, const mdl_mapping *twin)
{
    m = mapping;
    other = twin;
    rank = mdl_rank(m);
    extents = mdl_extents(m);
    size = mdl_size(m);
    REQUIRE(mdl_strides(right(rank, extents), strides) == MDL_OK, m);
    for (size_t r = 0; r < rank; r++) {
        index_in[r] = extents[r] / 2;
        axes[r] = (r + 1) % rank;
        slices[r] = (mdl_slice){r % 2 ? MDL_SLICE_RANGE : MDL_SLICE_ALL, 0, extents[r] / 2, 2};
    }
    offset_in = mdl_offset(m, index_in);
}

static void race(const char *name, void (*ours)(void *, size_t), const char *baseline_name,
                 void (*baseline)(void *, size_t))
{
    contestant c[] = {{.run = ours}, {.run = baseline}};
    time_contestants(c, COUNT(c), 30);
    printf("%-22s rank %zu %6.2f ns, %4.2f times %s\n", name, rank, 1e9 * c[0].seconds,
           c[0].seconds / c[1].seconds, baseline_name);
}

/* Subset sum at rank 64, which uses up the default budget. */
static void time_hard_overlap(void)
{
    uint64_t seed = 1;
    int64_t twos[MDL_MAX_RANK];
    for (size_t r = 0; r < MDL_MAX_RANK; r++) {
        twos[r] = r < 56 ? 2 : 1;
        strides[r] = random_between(&seed, POW2(55), POW2(56));
    }
    m = relaxed(MDL_MAX_RANK, twos, strides);
    other = relaxed(MDL_MAX_RANK, twos, strides);
    contestant c[] = {{.run = overlap}, {.run = self_overlap}};
    time_contestants(c, COUNT(c), 3);
    printf("hard overlap, rank 64  %.2f ms, and with itself %.2f ms\n", 1e3 * c[0].seconds,
           1e3 * c[1].seconds);
}

typedef struct call {
    const char *name;
    void (*run)(void *, size_t);
} call;
#define ROW(name, call) {#name, name},

/* `mappings` holds pairs of equal mappings, one pair for each column. */
static void tabulate(const char *heading, const call *calls, size_t call_count,
                     const mdl_mapping **mappings, size_t columns)
{
    printf("\n%-22s%s\n", "ns a call", heading);
    for (const call *row = calls; row < calls + call_count; row++) {
        printf("%-22s", row->name);
        for (size_t k = 0; k < columns; k++) {
            contestant c = {.run = row->run};
            choose(mappings[2 * k], mappings[2 * k + 1]);
            mdl_first_index(rank, extents, numbers);
            time_contestants(&c, 1, 3);
            printf(" %11.1f", 1e9 * c.seconds);
        }
        printf("\n");
    }
}

int main(void)
{
    for (size_t r = 1; r <= 4; r++) {
        choose(right(r, I64(10, 20, 30, 40)), nullptr);
        bare = bare_layout(rank, extents);
        race("mdl_offset", offset, "a bare call", bare_call);
    }
    race("create and free", layout_right, "malloc and free", malloc_and_free);
    race("slice and free", submapping, "create and free", layout_right);
    time_hard_overlap();

    int64_t twos[40];
    for (size_t r = 0; r < COUNT(twos); r++)
        twos[r] = 2;
    const mdl_mapping *mappings[] = {
        right(SHAPE(30, 40)),
        right(SHAPE(30, 40)),
        right(SHAPE(10, 20, 30, 40)),
        right(SHAPE(10, 20, 30, 40)),
        right(COUNT(twos), twos),
        right(COUNT(twos), twos),
        relaxed(SHAPE(10, 20, 30, 40), I64(2, -20, 20000, -450)),
        relaxed(SHAPE(10, 20, 30, 40), I64(2, -20, 20000, -450)),
        packed(1000, MDL_UPPER, MDL_ROW_MAJOR),
        packed(1000, MDL_UPPER, MDL_ROW_MAJOR),
        morton(64, false),
        morton(64, false),
        morton(256, false),
        morton(256, false),
    };
    static const call strided_calls[] = {SHAPE_CALLS(ROW) VIEW_CALLS(ROW)};
    static const call general_calls[] = {GENERAL_CALLS(ROW)};
    tabulate("      rank 2      rank 4     rank 40", strided_calls, COUNT(strided_calls), mappings,
             3);
    tabulate("      rank 2      rank 4     rank 40      view 4      packed   user 2^12   user 2^16",
             general_calls, COUNT(general_calls), mappings, COUNT(mappings) / 2);
    release_to(0);
    return 0;
}
