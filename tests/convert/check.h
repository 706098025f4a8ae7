/* What the tests of conversions share. */
#ifndef TESTS_CONVERT_CHECK_H
#define TESTS_CONVERT_CHECK_H

#include "support/convert_oracle.h"
#include "support/dice.h"

#include "kernels/conversion.h"

/* The same request in the engine's terms. */
struct conversion conversion_of(const mdl_copy_options *options);

/* Writes one element in this CPU's byte order. It is often a tie, a limit or not finite. */
void roll_element(dice *d, mdl_type type, void *element);

/* Options for any pair of types that has a conversion, without scaling. */
mdl_copy_options roll_types(dice *d);

#endif
