/* The state of an iterator, which walks by boxes (iterator.c) or by rows (iterator_rows.c). */
#ifndef MDL_MAPPING_ITERATOR_H
#define MDL_MAPPING_ITERATOR_H

#include "mapping/pieces.h"
#include "shape/nest.h"

struct operand {
    mdl_mapping *m;
    size_t pieces;
    struct piece piece; /* The only one, in a walk by boxes. */
};

/* What an iterator needs unless all its operands are plain. It follows the axes in memory. */
struct irregular {
    size_t rank;
    bool by_rows;
    mdl_visit visit;
    uint64_t begin, end; /* The share, in indices. */
    uint64_t passed;     /* How many indices the boxes so far hold. */
    int64_t *extents;    /* These two are only for boxes, and follow the operands. */
    struct cutter *cuts; /* Where the next box starts. */
    struct operand operands[];
};

struct mdl_iterator {
    mdl_block block;
    int64_t repeats;  /* How many runs follow that differ from this one only by a step on axis 1. */
    struct nest nest; /* Of at least three axes. */
    uint64_t begin, position, end; /* Along the nest's axes. */
    mdl_status status;
    struct irregular *irregular;
    struct joint_axis axes[];
};

/* Fills in the run for the operands that are not plain, and shortens it to suit them. Returns how
 * many positions it takes up, which outside a band is more than its length of 0. */
int64_t mdli_follow_row(mdl_iterator *it);

#endif
