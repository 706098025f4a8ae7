/* Best-of-rounds timing. Contestants take turns, so a slow spell of the machine hits them alike. */
#ifndef TESTS_BENCH_TIMING_H
#define TESTS_BENCH_TIMING_H

#include <stddef.h>
#include <time.h>

typedef struct contestant {
    void (*run)(void *context, size_t repeats); /* Does the job `repeats` times. */
    void *context;
    double seconds; /* Set by time_contestants(): the best time for one job. */
    size_t repeats; /* Set by time_contestants(): the jobs in one turn. */
} contestant;

/* Makes the compiler assume that the memory at `pointer` is read and written. */
static inline void keep(const void *pointer)
{
    __asm__ volatile("" : : "r"(pointer) : "memory");
}

static inline double seconds_for_turn(const contestant *c)
{
    struct timespec start;
    struct timespec end;
    (void)timespec_get(&start, TIME_UTC);
    c->run(c->context, c->repeats);
    (void)timespec_get(&end, TIME_UTC);
    return (double)(end.tv_sec - start.tv_sec) + 1e-9 * (double)(end.tv_nsec - start.tv_nsec);
}

/* Warms each contestant up, finds how many jobs fill a millisecond, then times `rounds` turns. */
static inline void time_contestants(contestant *contestants, size_t count, int rounds)
{
    for (contestant *c = contestants; c < contestants + count; c++) {
        c->run(c->context, 1);
        c->repeats = 1;
        while ((c->seconds = seconds_for_turn(c)) < 1e-3)
            c->repeats *= 2;
        c->seconds /= (double)c->repeats;
    }
    for (int round = 1; round < rounds; round++) {
        for (contestant *c = contestants; c < contestants + count; c++) {
            double seconds = seconds_for_turn(c) / (double)c->repeats;
            if (seconds < c->seconds)
                c->seconds = seconds;
        }
    }
}

#endif
