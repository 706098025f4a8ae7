/* Assertions for the tests that cannot use Criterion, which forks and is not built for libc++. */
#ifndef TESTS_BINDINGS_CHECK_H
#define TESTS_BINDINGS_CHECK_H

#include <stdio.h>
#include <stdlib.h>

static inline void check_at(bool condition, const char *text, const char *file, int line)
{
    if (!condition) {
        (void)fprintf(stderr, "%s:%d: failed: %s\n", file, line, text);
        abort();
    }
}

#define CHECK(...) check_at((__VA_ARGS__), #__VA_ARGS__, __FILE__, __LINE__)

#endif
