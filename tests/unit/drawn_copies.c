/* Random layouts and options on every tier, with caches so small that all paths are taken. */
#include <criterion/criterion.h>

#include "support/drawn_machine.h"
#include "support/make.h"

Test(drawn_copies, agree_with_the_plain_loop)
{
    const char *factor = getenv("MDLAYOUT_TEST_ROUNDS");
    const long rounds = 6000 * (factor ? strtol(factor, nullptr, 10) : 1);
    dice d = {.seed = (uint64_t)rounds};
    for (long round = 0; round < rounds; round++, release_to(0))
        check_copy_case(&d, random_copy_case(&d, round % 8 ? 600 : 20000), copy_on_drawn_machine);
}
