/* Copies of any layouts with any options, against the plain loop. */
#include "support/drawn_machine.h"
#include "support/make.h"
#include "target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    dice d = {.bytes = data, .bytes_left = size};
    copier *const copy = one_in(&d, 3) ? copy_by_any_call : copy_on_drawn_machine;
    check_copy_case(&d, random_copy_case(&d, one_in(&d, 16) ? 12000 : 1000), copy);
    release_to(0);
    return 0;
}
