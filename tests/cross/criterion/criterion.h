/* The part of Criterion's interface that the tests use, for targets that Criterion is not built
 * for. Any failure, of an expectation too, ends its test. */
#ifndef TESTS_CROSS_CRITERION_H
#define TESTS_CROSS_CRITERION_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct test_case {
    struct test_case *next;
    const char *name;
    void (*run)(void);
    double timeout; /* Ignored: emulators are slow, and Meson has a limit of its own. */
} test_case;

void register_test(test_case *test);
[[noreturn]] void fail_test(const char *file, int line, const char *assertion, const char *format,
                            ...);

#define Test(suite, ...) DEFINE_TEST(suite, __VA_ARGS__, )
#define DEFINE_TEST(suite, title, ...)                                                             \
    static void suite##_##title##_run(void);                                                       \
    __attribute__((constructor)) static void suite##_##title##_register(void)                      \
    {                                                                                              \
        static test_case test = {                                                                  \
            .name = #suite "::" #title, .run = suite##_##title##_run, __VA_ARGS__};                \
        register_test(&test);                                                                      \
    }                                                                                              \
    static void suite##_##title##_run(void)

/* Each assertion adds a last argument of 0, which is the format if it has no message. */
#define HOLDS(condition, ...)                                                                      \
    ((condition) ? (void)0 : fail_test(__FILE__, __LINE__, #condition, __VA_ARGS__))
#define HOLDS_1(before, after, a, ...) HOLDS(before(a) after, __VA_ARGS__)
#define HOLDS_2(operator, a, b, ...) HOLDS((a) operator(b), __VA_ARGS__)
#define HOLDS_STRINGS(operator, a, b, ...) HOLDS(strcmp(a, b) operator(0), __VA_ARGS__)
#define HOLDS_BYTES(a, b, size, ...) HOLDS(memcmp(a, b, size) == 0, __VA_ARGS__)

#define cr_assert(...) HOLDS(__VA_ARGS__, 0)
#define cr_assert_fail(...) HOLDS(false, __VA_ARGS__)
#define cr_assert_not(...) HOLDS_1(!, , __VA_ARGS__, 0)
#define cr_assert_null(...) HOLDS_1(, == nullptr, __VA_ARGS__, 0)
#define cr_assert_not_null(...) HOLDS_1(, != nullptr, __VA_ARGS__, 0)
#define cr_assert_eq(...) HOLDS_2(==, __VA_ARGS__, 0)
#define cr_assert_neq(...) HOLDS_2(!=, __VA_ARGS__, 0)
#define cr_assert_lt(...) HOLDS_2(<, __VA_ARGS__, 0)
#define cr_assert_leq(...) HOLDS_2(<=, __VA_ARGS__, 0)
#define cr_assert_gt(...) HOLDS_2(>, __VA_ARGS__, 0)
#define cr_assert_geq(...) HOLDS_2(>=, __VA_ARGS__, 0)
#define cr_assert_arr_eq(...) HOLDS_BYTES(__VA_ARGS__, 0)
#define cr_assert_str_eq(...) HOLDS_STRINGS(==, __VA_ARGS__, 0)
#define cr_assert_str_neq(...) HOLDS_STRINGS(!=, __VA_ARGS__, 0)
#define cr_assert_str_not_empty(...) HOLDS_1(strlen, > 0, __VA_ARGS__, 0)

#define cr_expect cr_assert
#define cr_expect_not cr_assert_not
#define cr_expect_null cr_assert_null
#define cr_expect_not_null cr_assert_not_null
#define cr_expect_eq cr_assert_eq
#define cr_expect_neq cr_assert_neq
#define cr_expect_lt cr_assert_lt
#define cr_expect_leq cr_assert_leq
#define cr_expect_gt cr_assert_gt
#define cr_expect_geq cr_assert_geq
#define cr_expect_arr_eq cr_assert_arr_eq
#define cr_expect_str_eq cr_assert_str_eq
#define cr_expect_str_neq cr_assert_str_neq
#define cr_expect_str_not_empty cr_assert_str_not_empty

#endif
