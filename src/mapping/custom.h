/* User-defined layouts. */
#ifndef MDL_MAPPING_CUSTOM_H
#define MDL_MAPPING_CUSTOM_H

#include <stdatomic.h>

#include "mapping/mapping.h"

struct custom {
    mdl_layout_table table;
    void *context;
    unsigned promised, always; /* Sets of enum property. */
    atomic_size_t references;
};

static inline struct custom *custom_of(const mdl_mapping *m)
{
    return mapping_state(m);
}

/* Whether a user-defined layout vouches for a property, so that no walk is needed. */
static inline bool promises(const mdl_mapping *m, enum property property)
{
    return custom_of(m)->promised & property;
}

#endif
