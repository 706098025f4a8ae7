/* NumPy's notation for views: negative numbers, `...`, `None` and an extent of -1. */
#ifndef MDLAYOUT_PICTURE_NOTATION_H
#define MDLAYOUT_PICTURE_NOTATION_H

#include <mdlayout/mdlayout.h>

/* A shape, an index, strides or axes. */
typedef struct int_list {
    size_t count;
    int64_t items[MDL_MAX_RANK];
} int_list;

/* A mapping whose offsets count from `base` in its buffer. */
typedef struct view {
    mdl_mapping *mapping;
    int64_t base;
} view;

typedef enum selector_kind {
    SELECT_AT,
    SELECT_RANGE,
    SELECT_ELLIPSIS,
    SELECT_NEW_AXIS
} selector_kind;

/* One item between the brackets of a[...]. SELECT_AT reads `start` alone. */
typedef struct selector {
    selector_kind kind;
    bool has_start, has_stop;
    int64_t start, stop, step;
} selector;

/* Enough to remove every axis and add as many, around an ellipsis. */
enum { MAX_SELECTORS = 2 * MDL_MAX_RANK + 1 };

/* At most one selector may be an ellipsis. */
typedef struct subscript {
    size_t count;
    selector items[MAX_SELECTORS];
} subscript;

/* A negative `position` counts from the end. */
static inline int64_t from_end(int64_t position, int64_t length)
{
    return position < 0 ? position + length : position;
}

/* The axis that `number` names, or one that the library will refuse. */
size_t axis_number(int64_t number, size_t rank);

/* m[selectors]. With MDL_ERROR_INDEX_OUT_OF_RANGE, `bad_axis` is the axis of `m` at fault. */
mdl_status subscript_view(const mdl_mapping *m, const subscript *selectors, view *out,
                          size_t *bad_axis);

/* mdl_permute() with axes that may be negative. */
mdl_status permute_view(const mdl_mapping *m, const int_list *axes, mdl_mapping **out);

/* Why the -1 in a new shape could stand for more than one extent, or nullptr. */
const char *why_ambiguous(const int_list *shape);

/* mdl_reshape() to a shape in which one -1 stands for whatever is left. */
mdl_status reshape_view(const mdl_mapping *m, int_list shape, mdl_order order, mdl_mapping **out);

#endif
