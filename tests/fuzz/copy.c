/* Copies against the plain loop. */
#include "support/copy_check.h"
#include "support/make.h"
#include "target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    dice d = {.bytes = data, .bytes_left = size};
    check_random_copy(&d, one_in(&d, 16) ? 40000 : 2000);
    release_to(0);
    return 0;
}
