/* An assertion for code that runs under Criterion and libFuzzer alike. */
#ifndef TESTS_SUPPORT_REQUIRE_H
#define TESTS_SUPPORT_REQUIRE_H

#include <mdlayout/mdlayout.h>
#include <stdio.h>
#include <stdlib.h>

/* Aborts unless `condition` holds, naming the mapping `m`, which may be nullptr. */
#define REQUIRE(condition, m) ((condition) ? (void)0 : fail(__FILE__, __LINE__, #condition, m))

[[noreturn]] static inline void fail(const char *file, int line, const char *condition,
                                     const mdl_mapping *m)
{
    char text[4096] = "";
    mdl_describe(m, text, sizeof text);
    (void)fprintf(stderr, "%s:%d: not true: %s\n  of %s\n", file, line, condition, text);
    abort();
}

#endif
