/* Structs that the caller fills in, and that begin with their size so that they can grow. */
#ifndef MDL_BASE_SIZED_STRUCT_H
#define MDL_BASE_SIZED_STRUCT_H

#include <string.h>

/* The fields that a shorter struct lacks become 0. A longer one is fine while its extra ones are 0.
 * False if they are not, or if `given_size` cannot be such a struct's. */
static inline bool read_sized_struct(void *known, size_t known_size, const void *given,
                                     size_t given_size)
{
    enum { LONGEST_CREDIBLE = 4096 };
    if (given_size == known_size) {
        memcpy(known, given, known_size);
        return true;
    }
    if (given_size == 0 || given_size % sizeof(void *) != 0 || given_size > LONGEST_CREDIBLE)
        return false;
    for (size_t k = known_size; k < given_size; k++)
        if (((const unsigned char *)given)[k] != 0)
            return false;
    memset(known, 0, known_size);
    memcpy(known, given, given_size < known_size ? given_size : known_size);
    return true;
}

#endif
