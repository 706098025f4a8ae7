/* Runs the registered tests, one after another, in this process. */
#include <criterion/criterion.h>

static test_case *tests;

void register_test(test_case *test)
{
    test->next = tests;
    tests = test;
}

void fail_test(const char *file, int line, const char *assertion)
{
    (void)fprintf(stderr, "%s:%d: failed: %s\n", file, line, assertion);
    abort();
}

int main(void)
{
    int passed = 0;
    for (const test_case *test = tests; test; test = test->next, passed++) {
        (void)fprintf(stderr, "%s\n", test->name);
        test->run();
    }
    printf("%d passed, 0 failed\n", passed);
    return passed == 0;
}
