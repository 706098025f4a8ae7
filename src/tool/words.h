/* The words that options take. Each reader returns null, or a phrase that says what it expected. */
#ifndef MDLAYOUT_TOOL_WORDS_H
#define MDLAYOUT_TOOL_WORDS_H

#include "request.h"

/* Whether `text` spells one of `names`, which end with nullptr. */
bool spells_any(const char *text, const char *const *names);

#define NAMES(...) ((const char *const[]){__VA_ARGS__, nullptr})

const char *read_order(const char *text, mdl_order *order);

/* An order, or a band's diagonals as the rows (row-major) or columns of its storage. */
const char *read_band_order(const char *text, mdl_order *order, bool *by_diagonals);

const char *read_triangle(const char *text, mdl_triangle *triangle);
const char *read_transr(const char *text, bool *transposed);
const char *read_border(const char *text, mdl_border *border);

/* NumPy's name or code, perhaps after a byte order (float32, >i2), or a number of bytes. */
const char *read_type(const char *text, element_type *element);

#endif
