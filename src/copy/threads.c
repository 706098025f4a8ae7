#include "copy/threads.h"

#include <pthread.h>

struct team {
    void (*work)(void *context, size_t part, size_t parts);
    void *context;
    size_t first, end, parts; /* The parts that it is to do, out of `parts`. */
};

/* Hands half of its parts to a new thread, so the threads start as a tree and need no list. */
static void *lead(void *argument)
{
    struct team *team = argument;
    if (team->end - team->first == 1) {
        team->work(team->context, team->first, team->parts);
        return nullptr;
    }
    struct team others = *team;
    team->end = others.first = team->first + (team->end - team->first) / 2;
    pthread_t thread;
    const bool started = pthread_create(&thread, nullptr, lead, &others) == 0;
    lead(team);
    if (started)
        pthread_join(thread, nullptr);
    else
        lead(&others);
    return nullptr;
}

void mdli_run_parts(void (*work)(void *context, size_t part, size_t parts), void *context,
                    size_t parts)
{
    lead(&(struct team){.work = work, .context = context, .end = parts, .parts = parts});
}
