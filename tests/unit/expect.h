/* Assertions about statuses and mappings. */
#ifndef TESTS_UNIT_EXPECT_H
#define TESTS_UNIT_EXPECT_H

#include "support/make.h"

#include <criterion/criterion.h>
#include <string.h>

/* Emulated and instrumented builds run a fraction of each property test's trials. */
#ifndef TRIAL_DIVISOR
#define TRIAL_DIVISOR 1
#endif
#define TRIALS(count) ((count) / TRIAL_DIVISOR)

#define expect_status(call, expected) check_status(call, expected, #call, __LINE__)
#define assert_ok(call) cr_assert(check_status(call, MDL_OK, #call, __LINE__))

/* `call` must fail thus, and make the handle that it writes to `out` nullptr. */
#define expect_refused(call, expected)                                                             \
    do {                                                                                           \
        mdl_mapping *handle = right(0, nullptr);                                                   \
        mdl_mapping **out = &handle;                                                               \
        expect_status(call, expected);                                                             \
        cr_expect_null(handle, "%s", #call);                                                       \
    } while (0)

static inline bool check_status(mdl_status actual, mdl_status expected, const char *call, int line)
{
    cr_expect_eq(actual, expected, "line %d: %s gave \"%s\", not \"%s\"", line, call,
                 mdl_status_message(actual), mdl_status_message(expected));
    return actual == expected;
}

static inline bool same_items(size_t count, const int64_t *a, const int64_t *b)
{
    return count == 0 || memcmp(a, b, count * sizeof *a) == 0;
}

/* A description of `m` that lasts until the next. */
static inline const char *text_of(const mdl_mapping *m)
{
    static char text[1024];
    mdl_describe(m, text, sizeof text);
    return text;
}

/* Whether `m` has these extents, and these strides wherever a stride addresses something. */
static inline bool has_strides(const mdl_mapping *m, size_t rank, const int64_t *extents,
                               const int64_t *strides)
{
    int64_t actual[MDL_MAX_RANK];
    bool same = has_shape(m, rank, extents) && mdl_strides(m, actual) == MDL_OK;
    for (size_t r = 0; same && r < rank && mdl_size(m) > 0; r++)
        same = extents[r] == 1 || actual[r] == strides[r];
    return same;
}

#endif
