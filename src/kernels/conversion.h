/* What happens to each element on its way from the source to the destination. */
#ifndef MDL_KERNELS_CONVERSION_H
#define MDL_KERNELS_CONVERSION_H

#include <mdlayout/mdlayout.h>

struct conversion {
    size_t dst_bytes, src_bytes; /* Of one element. */
    bool converts;               /* If false the sizes are equal, and nothing below is read. */
    mdl_type dst_type, src_type;
    bool dst_swapped, src_swapped; /* Not in this CPU's byte order. */
    bool truncates;                /* MDL_TRUNCATE, not MDL_SATURATE. */
    const double *scale, *bias;    /* Borrowed; either may be nullptr. */
};

static inline struct conversion no_conversion(size_t element_bytes)
{
    return (struct conversion){.dst_bytes = element_bytes, .src_bytes = element_bytes};
}

#endif
