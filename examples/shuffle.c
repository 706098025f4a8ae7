/* The byte shuffle of Blosc and HDF5, which helps numbers compress: all first bytes, then all
 * second bytes, and so on. It is the transposition of a matrix of bytes. */
#include "check.h"

#include <string.h>

enum { COUNT = 10007, SIZE = sizeof(int64_t), BYTES = COUNT * SIZE };

int main(void)
{
    static int64_t numbers[COUNT], restored[COUNT];
    static unsigned char shuffled[BYTES];
    for (int64_t k = 0; k < COUNT; k++)
        numbers[k] = k * k * k * 1009;

    mdl_mapping *by_element, *by_byte;
    check(mdl_layout_right(2, (int64_t[]){COUNT, SIZE}, &by_element));
    check(mdl_layout_left(2, (int64_t[]){COUNT, SIZE}, &by_byte));
    check(mdl_copy(shuffled, BYTES, by_byte, numbers, BYTES, by_element, 1));
    check(mdl_copy(restored, BYTES, by_element, shuffled, BYTES, by_byte, 1));
    mdl_free(by_byte);
    mdl_free(by_element);

    int wrong = memcmp(restored, numbers, BYTES) != 0;
    for (size_t k = 0; k < BYTES; k++)
        wrong += shuffled[k % SIZE * COUNT + k / SIZE] != ((unsigned char *)numbers)[k];
    printf("shuffled and restored %d bytes, %d wrong\n", BYTES, wrong);
    return wrong != 0;
}
