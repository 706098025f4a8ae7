/* Runs the registered tests one after another, each in a process of its own as Criterion does, so
 * that what one leaves behind cannot reach the next. Windows has no fork, and uses one process. */
#define _POSIX_C_SOURCE 200809L

#include <criterion/criterion.h>
#include <stdarg.h>

#ifndef _WIN32
#include <sys/wait.h>
#include <unistd.h>
#endif

static test_case *tests;

void register_test(test_case *test)
{
    test->next = tests;
    tests = test;
}

void fail_test(const char *file, int line, const char *assertion, const char *format, ...)
{
    (void)fprintf(stderr, "%s:%d: failed: %s\n", file, line, assertion);
    va_list arguments;
    va_start(arguments, format);
    if (format) {
        (void)vfprintf(stderr, format, arguments);
        (void)fputc('\n', stderr);
    }
    va_end(arguments);
    _Exit(EXIT_FAILURE);
}

static bool passes(const test_case *test)
{
#ifdef _WIN32
    test->run();
    return true;
#else
    pid_t child = fork();
    if (child == 0) {
        test->run();
        exit(EXIT_SUCCESS);
    }
    int status = -1;
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
#endif
}

int main(void)
{
    int passed = 0, failed = 0;
    for (const test_case *test = tests; test; test = test->next) {
        if (passes(test)) {
            passed++;
        } else {
            failed++;
            (void)fprintf(stderr, "FAILED %s\n", test->name);
        }
    }
    printf("%d passed, %d failed\n", passed, failed);
    return failed > 0 || passed == 0;
}
