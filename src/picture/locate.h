/* Who lives at an offset, for mappings with aliases too, without visiting every index. */
#ifndef MDLAYOUT_PICTURE_LOCATE_H
#define MDLAYOUT_PICTURE_LOCATE_H

#include "notation.h"

typedef enum occupancy { VACANT, SINGLE, SHARED, UNDECIDED } occupancy;

typedef struct locator {
    view target;
    bool unique;
    bool symmetric;    /* Not unique, yet mdl_index() answers: it gives the stored one of a pair. */
    uint64_t max_work; /* For each question to the solver. */
    int setbacks;      /* How often that was not enough. */
} locator;

/* `max_work` is as for mdl_overlap(). The locator borrows the mapping. */
locator make_locator(view target, uint64_t max_work);

/* How many indices have `offset`. For SINGLE and SHARED, `index` receives one of them. */
occupancy locate(locator *self, int64_t offset, int64_t *index);

#endif
