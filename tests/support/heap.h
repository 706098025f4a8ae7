/* Watches the heap and the starting of threads. The linker sends those calls here. */
#ifndef TESTS_SUPPORT_HEAP_H
#define TESTS_SUPPORT_HEAP_H

#include <stddef.h>

struct heap_use {
    int requests; /* Allocations and thread starts. */
    int threads;
    int leaks;
    size_t bytes;   /* Of all allocations together, */
    size_t largest; /* and of one. */
};

/* Starts counting. Request number `doomed` will fail; -1 is none. */
void watch_heap(int doomed);
struct heap_use stop_watching(void);

#endif
