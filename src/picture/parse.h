/* Turns what people type into numbers. Each parser returns nullptr, or a static phrase that names
 * what is wrong. None prints, exits or allocates. */
#ifndef MDLAYOUT_PICTURE_PARSE_H
#define MDLAYOUT_PICTURE_PARSE_H

#include "notation.h"

/* One decimal number. */
const char *parse_number(const char *text, int64_t *number);

/* 3x4, 3,4, 3 4, (3, 4), [3, 4], (3,) or (). */
const char *parse_list(const char *text, int_list *list);

/* A list, and perhaps strides after a colon, as in (3,2):(-4,1). */
const char *parse_shape(const char *text, int_list *extents, int_list *strides, bool *has_strides);

/* The levels of a blocked layout, as mdl_layout_blocked() takes them. */
typedef struct level_list {
    size_t rank;
    size_t counts[MDL_MAX_RANK];
    mdl_level items[MDL_MAX_LEVELS];
} level_list;

/* EXTENT:STRIDE for each level, with slashes between the axes: 2:2,2:8/2:1,2:4. Or as
 * mdl_describe() writes them: ((2:2,2:8),(2:1,2:4)). */
const char *parse_levels(const char *text, level_list *levels);

/* Python's subscripts, with or without their brackets: 1:, ::-2, -1, ..., None. */
const char *parse_subscript(const char *text, subscript *selectors);

/* Whether `text` is `name` (lower case) but for letter case, spaces, hyphens and underscores. */
bool spells(const char *text, const char *name);

#endif
