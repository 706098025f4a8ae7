/* The table of each built-in family. Its state is private to its file or folder. */
#ifndef MDL_LAYOUT_FAMILIES_H
#define MDL_LAYOUT_FAMILIES_H

#include "mapping/mapping.h"

extern const struct layout mdli_strided_layout, mdli_packed_layout, mdli_custom_layout,
    mdli_blocked_layout, mdli_band_layout, mdli_rfp_layout;

#endif
