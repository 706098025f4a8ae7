/* A conversion as a chain of steps over dense arrays. Common ones are a single step, and the rest
 * pass through the first-level cache: big-endian float16 -> float16 -> float32 -> float64. */
#ifndef MDL_KERNELS_CONVERTER_H
#define MDL_KERNELS_CONVERTER_H

#include "kernels/conversion.h"
#include "kernels/tier.h"

enum { MOST_STEPS = 7 };

/* It counts numbers, of which a complex source has two in each element. */
struct converter {
    const struct tier *tier;
    conversion_step *steps[MOST_STEPS];
    conversion_step *pick; /* Does all the steps' work from a source with gaps. Or nullptr. */
    size_t length;
    size_t numbers_per_element;
    size_t dst_bytes, src_bytes; /* For each number. */
    unsigned dst_log, src_log;   /* Of the bytes in an element. */
    size_t factor_bytes;         /* Of the scaling type, or 0 if there is no scaling. */
    size_t block;                /* The fewest numbers that every step takes. */
    size_t chunk;                /* The most that fit between two steps. */
    bool may_allocate;           /* For a long list of factors. Set by plan_conversion(). */
    const double *scale, *bias;
    struct step_options options;
};

/* False if the conversion changes no bit, which leaves a plain move. */
bool mdli_plan_converter(struct converter *converter, const struct conversion *conversion,
                         const struct tier *tier);

/* Pads the numbers to a block. */
void mdli_convert_few(const struct converter *converter, char *dst, const char *src, size_t count,
                      const struct step_options *given);

/* For at least a block, if there are several steps or the two sides are the same. */
void mdli_convert_in_pieces(const struct converter *converter, char *dst, const char *src,
                            size_t count, const struct step_options *given);

/* Takes any count. `options` are the converter's, with any scale and bias filled in. `dst` may be
 * `src` if the types are of one size. */
static inline void convert_numbers(const struct converter *converter, char *dst, const char *src,
                                   size_t count, const struct step_options *options)
{
    if (count < converter->block)
        mdli_convert_few(converter, dst, src, count, options);
    else if (converter->length == 1 && dst != src)
        converter->steps[0](dst, src, count, options);
    else
        mdli_convert_in_pieces(converter, dst, src, count, options);
}

#endif
