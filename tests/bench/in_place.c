/* Arrays that become their own permutation or reflection, beside a memcpy() of as many bytes.
 *
 *     bench_in_place [THREADS [CASE...]]
 *
 * A case is BYTES:SHAPE:AXES, where an axis after a minus sign is flipped: 4:3000,5000:1,-0 turns a
 * matrix of floats by a quarter. */
#include "bench/timing.h"
#include "support/make.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

static const char *const usual_cases[] = {
    "4:4096,4096:1,0",  "8:3001,3001:1,0",     "4:3000,5000:1,0",     "8:2003,3001:1,0",
    "4:4000003,3:1,0",  "2:300,400,250:2,1,0", "8:200,180,160:1,2,0", "3:4000,6000:0,-1",
    "3:4000,6000:1,-0", "1:7001,7001:1,-0",    "8:6000000:-0",        "4:31,61,83,97:3,1,0,2",
};

struct job {
    mdl_plan *plan;
    char *data, *other;
    size_t bytes, threads;
};

static void rearrange(void *context, size_t repeats)
{
    const struct job *job = context;
    while (repeats-- > 0)
        if (mdl_plan_run_threads(job->plan, job->data, job->bytes, job->data, job->bytes,
                                 job->threads) != MDL_OK)
            abort();
}

static void copy(void *context, size_t repeats)
{
    const struct job *job = context;
    while (repeats-- > 0)
        keep(memcpy(job->other, job->data, job->bytes));
}

/* As NumPy gets its large arrays: from malloc(), and on huge pages. */
static char *allocate(size_t bytes)
{
    char *memory = malloc(bytes);
    if (!memory)
        abort();
#ifdef MADV_HUGEPAGE
    madvise(memory - (uintptr_t)memory % 4096, bytes, MADV_HUGEPAGE);
#endif
    return memset(memory, 1, bytes);
}

static bool plan_case(struct job *job, const char *text)
{
    char *at;
    const size_t element_bytes = strtoul(text, &at, 10);
    int64_t shape[MDL_MAX_RANK];
    size_t rank = 0;
    while (rank < MDL_MAX_RANK && *at == (rank ? ',' : ':'))
        shape[rank++] = strtol(at + 1, &at, 10);
    int64_t extents[MDL_MAX_RANK];
    int64_t strides[MDL_MAX_RANK];
    for (size_t r = 0; r < rank; r++) {
        if (!*at++)
            return false;
        strides[r] = *at == '-' ? -1 : 1;
        const size_t axis = strtoul(at + (*at == '-'), &at, 10);
        if (axis >= rank)
            return false;
        extents[r] = shape[axis];
        for (size_t k = axis + 1; k < rank; k++)
            strides[r] *= shape[k];
    }
    const mdl_mapping *dst = right(rank, extents);
    job->bytes = (size_t)mdl_required_span_size(dst) * element_bytes;
    return mdl_plan_copy(dst, relaxed(rank, extents, strides), element_bytes, &job->plan) == MDL_OK;
}

int main(int count, char **arguments)
{
    const char *const *cases = count > 2 ? (const char *const *)arguments + 2 : usual_cases;
    printf("%-32s %9s %9s %10s\n", "case", "MiB", "GB/s", "of memcpy");
    for (size_t k = 0; k < (count > 2 ? (size_t)count - 2 : COUNT(usual_cases)); k++) {
        struct job job = {.threads = count > 1 ? strtoul(arguments[1], nullptr, 10) : 1};
        if (job.threads == 0 || !plan_case(&job, cases[k])) {
            puts("usage: bench_in_place [THREADS [BYTES:SHAPE:AXES...]]");
            return EXIT_FAILURE;
        }
        job.data = allocate(job.bytes);
        job.other = allocate(job.bytes);
        contestant runs[] = {{.run = rearrange, .context = &job}, {.run = copy, .context = &job}};
        time_contestants(runs, COUNT(runs), 4);
        printf("%-32s %9.2f %9.2f %10.2f\n", cases[k], (double)job.bytes / (1 << 20),
               (double)job.bytes / runs[0].seconds * 1e-9, runs[1].seconds / runs[0].seconds);
        free(job.data);
        free(job.other);
        mdl_plan_free(job.plan);
        release_to(0);
    }
    return EXIT_SUCCESS;
}
