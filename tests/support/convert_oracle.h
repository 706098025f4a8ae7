/* What a copy's options do to one element, worked out the slow way and without the library. */
#ifndef TESTS_SUPPORT_CONVERT_ORACLE_H
#define TESTS_SUPPORT_CONVERT_ORACLE_H

#include <mdlayout/mdlayout.h>

/* Reads the types, which must be given, the byte orders, the rounding, and item `scale_position` of
 * the scale and of the bias. The result is exact to the bit, also where the contract says only
 * "NaN": that keeps its sign and the top of its payload, and becomes quiet unless the types have
 * the same bits or are bfloat16 and float32. Scaling leaves the positive quiet NaN. */
void convert_by_oracle(void *dst, const void *src, const mdl_copy_options *options,
                       size_t scale_position);

#endif
