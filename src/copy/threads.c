#include "copy/threads.h"

#include <pthread.h>

struct team {
    const struct job *job;
    void *dst;
    const void *src;
    size_t first, end, parts; /* The shares that it is to copy, out of `parts`. */
    mdl_status status;
};

/* Hands half of its shares to a new thread, so the threads start as a tree and need no list. */
static void *work(void *argument)
{
    struct team *team = argument;
    if (team->end - team->first == 1) {
        team->status = mdli_run_job(team->job, team->dst, team->src, team->first, team->parts);
        return NULL;
    }
    struct team others = *team;
    team->end = others.first = team->first + (team->end - team->first) / 2;
    pthread_t thread;
    bool started = pthread_create(&thread, NULL, work, &others) == 0;
    work(team);
    if (started)
        pthread_join(thread, NULL);
    else
        work(&others);
    if (others.status != MDL_OK)
        team->status = others.status;
    return NULL;
}

mdl_status mdli_run_on_threads(const struct job *job, void *dst, const void *src, size_t threads)
{
    /* A thread takes as long to start and warm up as this many bytes take to copy. */
    enum { BYTES_FOR_A_THREAD = 4 << 20, SLOWDOWN_BY_INDEX = 16 };
    const uint64_t bytes =
        (uint64_t)MIN(job->dst_map->size, job->dst_map->span) * job->element_size;
    const uint64_t worthwhile =
        bytes / (BYTES_FOR_A_THREAD / (job->route == BY_INDEX ? SLOWDOWN_BY_INDEX : 1));
    const size_t parts = (size_t)MIN(threads, MAX(worthwhile, 1));
    struct team team = {job, dst, src, 0, parts, parts, MDL_OK};
    work(&team);
    return team.status;
}
