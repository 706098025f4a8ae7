/* Passing statuses up. */
#ifndef MDL_BASE_STATUS_H
#define MDL_BASE_STATUS_H

#include <mdlayout/mdlayout.h>

/* Returns from the calling function unless `call` gives MDL_OK. */
#define TRY(call)                                                                                  \
    do {                                                                                           \
        mdl_status tried = (call);                                                                 \
        if (tried != MDL_OK)                                                                       \
            return tried;                                                                          \
    } while (0)

/* Returns `failure` from the calling function unless `condition` holds. */
#define REQUIRE(condition, failure)                                                                \
    do {                                                                                           \
        if (__builtin_expect(!(condition), 0))                                                     \
            return (failure);                                                                      \
    } while (0)

/* Opens a function with a handle output, which must be nullptr after any failure. */
#define CLEAR_OUTPUT(out)                                                                          \
    do {                                                                                           \
        REQUIRE(out, MDL_ERROR_NULL_POINTER);                                                      \
        *(out) = nullptr;                                                                          \
    } while (0)

static inline bool is_order(mdl_order order)
{
    return order == MDL_ROW_MAJOR || order == MDL_COLUMN_MAJOR;
}

static inline bool is_triangle(mdl_triangle triangle)
{
    return triangle == MDL_UPPER || triangle == MDL_LOWER;
}

static inline mdl_order other_order(mdl_order order)
{
    return order == MDL_ROW_MAJOR ? MDL_COLUMN_MAJOR : MDL_ROW_MAJOR;
}

static inline mdl_answer answer_if(bool condition)
{
    return condition ? MDL_YES : MDL_NO;
}

#endif
