/* Threads and fork. A plain program, because Criterion does not run under ThreadSanitizer. */
#include "support/copy_check.h"
#include "support/listed.h"
#include "support/require.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { THREADS = 4, SIDE = 900 }; /* Large enough for the library to start threads. */

typedef struct job {
    const mdl_mapping *to;
    mdl_plan *plan;
    unsigned char *dst;
    const unsigned char *src;
    const unsigned char *expected;
    size_t dst_bytes, src_bytes;
    size_t part;
} job;

static job make_job(const mdl_mapping *to, const mdl_mapping *from, size_t element_size)
{
    job j = {.to = to,
             .dst_bytes = bytes_for(to, element_size),
             .src_bytes = bytes_for(from, element_size)};
    REQUIRE(mdl_plan_copy(to, from, element_size, &j.plan) == MDL_OK, to);
    j.dst = noise(j.dst_bytes, 1);
    j.src = noise(j.src_bytes, 2);
    unsigned char *expected = snapshot(j.dst, j.dst_bytes);
    plain_copy(expected, to, j.src, from, element_size);
    j.expected = expected;
    return j;
}

static void on_each_thread(void *(*run)(void *), job j)
{
    pthread_t threads[THREADS];
    job jobs[THREADS];
    for (j.part = 0; j.part < THREADS; j.part++) {
        jobs[j.part] = j;
        REQUIRE(pthread_create(&threads[j.part], nullptr, run, &jobs[j.part]) == 0, nullptr);
    }
    for (size_t k = 0; k < THREADS; k++)
        REQUIRE(pthread_join(threads[k], nullptr) == 0, nullptr);
}

static atomic_int arrived;

/* The threads race to choose the kernels, which only a batch of some length does, and to find out
 * that a user-defined layout is unique. Its clones count references. */
static void *share_mapping(void *argument)
{
    enum { POINTS = 64 };
    const mdl_mapping *m = ((const job *)argument)->to;
    int64_t rows[POINTS], columns[POINTS], offsets[POINTS];
    for (int k = 0; k < POINTS; k++) {
        rows[k] = k % 2;
        columns[k] = k % 3;
    }
    for (arrived++; arrived % THREADS != 0;)
        sched_yield();
    for (int k = 0; k < 200; k++) {
        mdl_mapping *clone = nullptr;
        REQUIRE(mdl_clone(m, &clone) == MDL_OK && mdl_is_unique(clone), m);
        REQUIRE(mdl_offsets(clone, POINTS, (const int64_t *[]){rows, columns}, 1, offsets,
                            nullptr) == MDL_OK,
                m);
        REQUIRE(offsets[k % POINTS] == mdl_offset(m, I64(rows[k % POINTS], columns[k % POINTS])),
                m);
        mdl_free(clone);
    }
    return nullptr;
}

static void *run_part(void *argument)
{
    const job *j = argument;
    REQUIRE(mdl_plan_run_part(j->plan, j->dst, j->dst_bytes, j->src, j->src_bytes, j->part,
                              THREADS) == MDL_OK,
            j->to);
    return nullptr;
}

static void run_on_library_threads(const job *j, const unsigned char *src)
{
    REQUIRE(mdl_plan_run_threads(j->plan, j->dst, j->dst_bytes, src, j->src_bytes, THREADS) ==
                MDL_OK,
            j->to);
    REQUIRE(memcmp(j->dst, j->expected, j->dst_bytes) == 0, j->to);
}

static void check_threads(const mdl_mapping *to, const mdl_mapping *from, size_t element_size)
{
    job j = make_job(to, from, element_size);
    unsigned char *untouched = snapshot(j.dst, j.dst_bytes);
    on_each_thread(run_part, j);
    REQUIRE(memcmp(j.dst, j.expected, j.dst_bytes) == 0, to);
    j.dst = untouched;
    run_on_library_threads(&j, j.src);
    mdl_plan_free(j.plan);
}

/* Each thread owns one channel of the same pixels, which is a gap to the others. */
static void *run_channel(void *argument)
{
    const job *j = argument;
    REQUIRE(mdl_plan_run(j->plan, j->dst + j->part, j->dst_bytes, j->src, j->src_bytes) == MDL_OK,
            j->to);
    return nullptr;
}

static void check_gaps_belong_to_others(const mdl_mapping *from)
{
    job j = make_job(strided(SHAPE(SIDE, SIDE), I64((int64_t)SIDE * THREADS, THREADS)), from, 1);
    j.dst = scratch(j.dst_bytes + THREADS, 1);
    on_each_thread(run_channel, j);
    for (size_t k = 0; k < j.dst_bytes; k++)
        REQUIRE(j.dst[k] == j.expected[k - k % THREADS], from);
    mdl_plan_free(j.plan);
}

static void check_in_place_then_forked(void)
{
    job j = make_job(right(SHAPE(SIDE, SIDE)), left(SHAPE(SIDE, SIDE)), 16);
    run_on_library_threads(&j, memcpy(j.dst, j.src, j.src_bytes));
    memset(j.dst, 0, j.dst_bytes);
    pid_t child = fork();
    if (child == 0) {
        run_on_library_threads(&j, j.src);
        _exit(EXIT_SUCCESS);
    }
    int status = -1;
    REQUIRE(child > 0 && waitpid(child, &status, 0) == child && status == 0, nullptr);
    mdl_plan_free(j.plan);
}

int main(void)
{
    const mdl_mapping *small = left_padded(SHAPE(2, 3), 4);
    on_each_thread(share_mapping, (job){.to = small});
    on_each_thread(share_mapping, (job){.to = listed_like(small, 0)});

    const mdl_mapping *rows = right_padded(SHAPE(SIDE, SIDE), 7);
    const mdl_mapping *columns = left(SHAPE(SIDE, SIDE));
    const mdl_mapping *triangle = packed(SIDE, MDL_UPPER, MDL_COLUMN_MAJOR);
    check_threads(rows, columns, 16);
    check_threads(rows, columns, 3);
    check_threads(rows, right(0, nullptr), 12);
    check_threads(columns, columns, 16);
    check_threads(triangle, rows, 24);
    check_threads(rows, triangle, 16);
    check_threads(listed_like(rows, 0), columns, 16);
    check_threads(tagged(SHAPE(SIDE, SIDE), "AB7a16b"), rfp(SIDE, MDL_LOWER, true), 16);
    check_threads(rows, tagged(SHAPE(SIDE, SIDE), "BA64a64b"), 16);
    check_threads(right(SHAPE(1000003, 3)), left(SHAPE(1000003, 3)), 4);
    check_gaps_belong_to_others(rows);
    check_gaps_belong_to_others(columns);
    check_in_place_then_forked();
    release_to(0);
    return EXIT_SUCCESS;
}
