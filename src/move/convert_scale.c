/* Tiles know nothing of scales: an element's position in them is worked back from its address.
 *
 * The first axis that changes the scale makes a cycle. Where it holds each position for long, as in
 * planes of colour, a run is cut into pieces with one scale each. Otherwise a stretch of the cycle
 * is listed, r g b r g b ..., and serves every run that falls within it. */
#include "move/convert_scale.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* What stands in for a missing scale or bias, and changes no number. */
static const double no_scale = 1, no_bias = -0.0;

static inline uint64_t as_lanes(double factor, size_t width)
{
    uint64_t bits;
    memcpy(&bits, width == 4 ? (const void *)(float[]){(float)factor, (float)factor} : &factor,
           sizeof bits);
    return bits;
}

void mdli_scale_evenly(struct step_options *options, const struct converter *converter,
                       ptrdiff_t position)
{
    const double scale = converter->scale ? converter->scale[position] : no_scale;
    const double bias = converter->bias ? converter->bias[position] : no_bias;
    options->factors = fabs(scale) <= FLT_MAX && fabs(bias) <= FLT_MAX ? ONE_FINITE_PAIR : ONE_PAIR;
    const size_t width = MAX(converter->factor_bytes, sizeof(float));
    options->scale = as_lanes(scale, width);
    options->bias = as_lanes(bias, width);
}

SPECIALISED void list_factors(char *list, size_t width, size_t count, size_t pitch,
                              const double *factors, ptrdiff_t step)
{
    for (size_t k = 0; k < count; k++) {
        const double factor = factors[(ptrdiff_t)k * step];
        memcpy(list + k * pitch, width == 4 ? (const void *)&(float){(float)factor} : &factor,
               width);
    }
}

static void list_one_kind(const struct converter *converter, char *list, size_t count,
                          const double *factors, ptrdiff_t step)
{
    if (converter->factor_bytes == 8)
        list_factors(list, 8, count, 8 * converter->numbers_per_element, factors, step);
    else if (step == 1 && count >= converter->tier->vector_bytes)
        converter->tier->conversion_steps->plain[MDL_TYPE_FLOAT64][MDL_TYPE_FLOAT32](
            list, (const char *)factors, count, &converter->options);
    else if (step == 0)
        list_factors(list, 4, count, 4, &(double){*factors}, 0);
    else
        list_factors(list, 4, count, 4, factors, step);
}

void mdli_list_scales(struct scaler *scaler, size_t first, size_t count, ptrdiff_t position,
                      ptrdiff_t step)
{
    const struct converter *c = scaler->converter;
    for (size_t half = 0; half < c->numbers_per_element; half++) {
        const size_t at = (first * c->numbers_per_element + half) * c->factor_bytes;
        const bool biased = c->bias && half == 0;
        list_one_kind(c, scaler->scales + at, count, c->scale ? c->scale + position : &no_scale,
                      c->scale ? step : 0);
        list_one_kind(c, scaler->biases + at, count, biased ? c->bias + position : &no_bias,
                      biased ? step : 0);
    }
    scaler->options.factors = LISTED_PAIRS;
    scaler->options.scales = scaler->scales;
    scaler->options.biases = scaler->biases;
}

static const struct axis *first_scaled_axis(const struct converter *converter,
                                            const struct box *box)
{
    for (size_t r = 0; converter->factor_bytes && r < box->rank; r++)
        if (box->axes[r].scale)
            return &box->axes[r];
    return nullptr;
}

bool mdli_can_scale_runs(const struct converter *converter, const struct box *box)
{
    return can_scale_evenly(converter) && (!first_scaled_axis(converter, box) ||
                                           box_is_nested(box, (size_t)1 << converter->dst_log));
}

/* A cycle that is too long for the scaler's own lists goes on the heap, if it comes round often and
 * always the same. Without the memory it is listed piece by piece. */
static void make_room(struct scaler *scaler)
{
    enum { FEWEST_ROUNDS = 4, LONGEST_CYCLE = 1 << 16 };
    const struct converter *c = scaler->converter;
    const struct axis *axis = scaler->axis;
    const size_t hold = (size_t)axis->dst >> c->dst_log, period = hold * axis->extent;
    size_t rounds = 1;
    for (const struct axis *outer = axis + 1; outer < scaler->box->axes + scaler->box->rank;
         outer++)
        rounds *= outer->scale ? 0 : outer->extent;
    scaler->room = most_listed(c);
    if (!c->may_allocate || hold >= 2 * c->block || period <= scaler->room / 4 ||
        period > LONGEST_CYCLE || rounds < FEWEST_ROUNDS)
        return;
    const size_t bytes = (period + scaler->room) * c->numbers_per_element * c->factor_bytes;
    scaler->whole_cycle = malloc(2 * bytes);
    if (scaler->whole_cycle) {
        scaler->room += period;
        scaler->scales = scaler->whole_cycle;
        scaler->biases = scaler->whole_cycle + bytes;
    }
}

void mdli_start_runs(struct scaler *scaler, const struct converter *converter,
                     const struct box *box, const char *dst)
{
    start_scaler(scaler, converter);
    scaler->box = box;
    scaler->origin = dst + box->dst_start;
    scaler->axis = first_scaled_axis(converter, box);
    scaler->first = scaler->count = 0;
    scaler->position = 0;
    scaler->whole_cycle = nullptr;
    if (scaler->axis)
        make_room(scaler);
    if (converter->factor_bytes)
        mdli_scale_evenly(&scaler->options, scaler->converter, box->scale_start);
}

/* Lists `count` elements of the cycle from number `first` on. It holds each position for `hold`. */
static void list_cycle(struct scaler *scaler, ptrdiff_t position, size_t hold, size_t first,
                       size_t count)
{
    const struct axis *axis = scaler->axis;
    scaler->position = position;
    scaler->first = first;
    scaler->count = count;
    const size_t period = MIN(hold * axis->extent, count);
    for (size_t done = 0, length; done < period; done += length) {
        const size_t at = (first + done) / hold % axis->extent;
        length = MIN(hold == 1 ? axis->extent - at : hold - (first + done) % hold, period - done);
        mdli_list_scales(scaler, done, length, position + (ptrdiff_t)at * axis->scale,
                         hold == 1 ? axis->scale : 0);
    }
    const size_t bytes = scaler->converter->factor_bytes * scaler->converter->numbers_per_element;
    for (size_t done = period; done < count; done *= 2) {
        memcpy(scaler->scales + done * bytes, scaler->scales, MIN(done, count - done) * bytes);
        memcpy(scaler->biases + done * bytes, scaler->biases, MIN(done, count - done) * bytes);
    }
}

size_t mdli_scale_run(struct scaler *scaler, const char *dst, size_t count, size_t *piece)
{
    const struct converter *c = scaler->converter;
    const struct axis *axis = scaler->axis;
    const unsigned log = c->dst_log;
    size_t offset = (size_t)(dst - scaler->origin);
    ptrdiff_t position = scaler->box->scale_start;
    for (const struct axis *outer = &scaler->box->axes[scaler->box->rank - 1]; outer > axis;
         outer--) {
        position += (ptrdiff_t)(offset / (size_t)outer->dst) * outer->scale;
        offset %= (size_t)outer->dst;
        if (outer->scale)
            count = MIN(count, ((size_t)outer->dst - offset) >> log);
    }
    const size_t stride = (size_t)axis->dst;
    const size_t hold = stride >> log;
    if (hold >= 2 * c->block || hold << log != stride) {
        mdli_scale_evenly(&scaler->options, scaler->converter,
                          position + (ptrdiff_t)(offset / stride) * axis->scale);
        return MIN(count, (stride - offset % stride) >> log);
    }
    const size_t phase = offset >> log, period = hold * axis->extent, room = scaler->room;
    const size_t first = period <= room / 4 || scaler->whole_cycle ? 0 : phase;
    *piece = MIN(*piece, room - (phase - first));
    if (first == 0 && period <= *piece) {
        /* Every piece starts at the same place in the cycle. */
        const size_t in_whole_blocks = period * c->block >> __builtin_ctzll(period | c->block);
        *piece -= *piece % (in_whole_blocks <= *piece ? in_whole_blocks : period);
    } else {
        count = MIN(count, *piece);
    }
    const size_t needed = MIN(count, *piece);
    if (position != scaler->position || phase < scaler->first ||
        phase + needed > scaler->first + scaler->count)
        list_cycle(scaler, position, hold, first, first ? needed : room);
    const size_t skipped = (phase - scaler->first) * c->numbers_per_element * c->factor_bytes;
    scaler->options.factors = LISTED_PAIRS;
    scaler->options.scales = scaler->scales + skipped;
    scaler->options.biases = scaler->biases + skipped;
    return count;
}
