#include "support/heap.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>

static atomic_int requests, threads, live_blocks;
static atomic_int doomed_request = -1;
static atomic_size_t total_bytes, most_bytes;

void watch_heap(int doomed)
{
    requests = 0;
    threads = 0;
    live_blocks = 0;
    total_bytes = 0;
    most_bytes = 0;
    doomed_request = doomed;
}

struct heap_use stop_watching(void)
{
    doomed_request = -1;
    return (struct heap_use){.requests = requests,
                             .threads = threads,
                             .leaks = live_blocks,
                             .bytes = total_bytes,
                             .largest = most_bytes};
}

static bool granted(void)
{
    return requests++ != doomed_request;
}

static void *counted(void *block, size_t bytes)
{
    live_blocks += block != nullptr;
    total_bytes += bytes;
    if (bytes > most_bytes)
        most_bytes = bytes;
    return block;
}

void *__real_malloc(size_t bytes);
void *__real_calloc(size_t count, size_t bytes);
void __real_free(void *block);
int __real_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                          void *argument);

void *__wrap_malloc(size_t bytes)
{
    return counted(granted() ? __real_malloc(bytes) : nullptr, bytes);
}

void *__wrap_calloc(size_t count, size_t bytes)
{
    return counted(granted() ? __real_calloc(count, bytes) : nullptr, count * bytes);
}

void __wrap_free(void *block)
{
    live_blocks -= block != nullptr;
    __real_free(block);
}

int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                          void *argument)
{
    threads++;
    return granted() ? __real_pthread_create(thread, attributes, run, argument) : EAGAIN;
}
