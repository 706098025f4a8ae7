/* Turns channels of small integers into planes of floats without a stage. Widening a number takes a
 * byte shuffle anyway, and that can as well skip the other channels and swap the bytes.
 *
 * For the green of RGB bytes, each 16 bytes are shuffled from  g b r g b r g b r g ...
 * to four lanes  g 0 0 0 | g 0 0 0 | g 0 0 0 | g 0 0 0.  The channels take turns at a stretch of
 * pixels, which stays in the first-level cache. */
#include "move/convert.h"

enum { SEGMENT_LANES = SEGMENT / sizeof(float) };

struct picker {
    const struct converter *converter;
    struct step_options options;
    struct axis pixels;
    const char *src_end;
    bool streams;
    struct stream stream;
};

bool mdli_suits_channels(const struct converter *converter, const struct box *box)
{
    const struct axis *pixels = &box->axes[0];
    const ptrdiff_t bytes = (ptrdiff_t)converter->src_bytes;
    return converter->pick && box->rank > 0 && pixels->extent >= 4 * converter->block &&
           (size_t)pixels->dst == converter->dst_bytes && pixels->scale == 0 &&
           pixels->src > bytes && pixels->src <= (SEGMENT - bytes) / (ptrdiff_t)(SEGMENT_LANES - 1);
}

/* A signed number goes to the top of its lane, to be shifted down. */
static void list_picks(uint8_t picks[SEGMENT], const struct conversion *element, size_t step)
{
    const size_t bytes = element->src_bytes;
    const size_t place = is_signed(element->src_type) ? sizeof(float) - bytes : 0;
    for (size_t k = 0; k < SEGMENT; k++) {
        const size_t byte = k % sizeof(float) - place;
        const size_t from = element->src_swapped ? bytes - 1 - byte : byte;
        picks[k] = byte < bytes ? (uint8_t)(k / sizeof(float) * step + from) : NOT_PICKED;
    }
}

/* At most `most` of what is left, unless that would leave less than a block. */
static inline size_t next_length(const struct converter *converter, size_t left, size_t most)
{
    return left < most + converter->block ? left : most;
}

/* Takes at least a block. */
static void pick_channel(struct picker *p, char *dst, const char *src, size_t count,
                         ptrdiff_t position)
{
    const struct converter *c = p->converter;
    if ((ptrdiff_t)(count - SEGMENT_LANES) * p->pixels.src + SEGMENT > p->src_end - src) {
        /* The last load would pass the source's end. */
        const size_t safe = count < 2 * c->block ? 0 : count - c->block;
        const struct rows rest = {.rows = 1,
                                  .dst_at = &(ptrdiff_t){(ptrdiff_t)safe * p->pixels.dst},
                                  .src_at = &(ptrdiff_t){(ptrdiff_t)safe * p->pixels.src},
                                  .count = count - safe,
                                  .dst_step = p->pixels.dst,
                                  .src_step = p->pixels.src};
        mdli_convert_rows(c, dst, src, &rest, (struct row_scales){.start = position});
        count = safe;
    }
    mdli_scale_evenly(&p->options, c, position);
    for (size_t length; count > 0; count -= length) {
        alignas(LINE_BYTES) char converted[STREAMED_BYTES + 2 * MAX_VECTOR_BYTES];
        const size_t most = (STREAMED_BYTES - (uintptr_t)dst % LINE_BYTES) >> c->dst_log;
        length = p->streams ? next_length(c, count, most) : count;
        c->pick(p->streams ? converted : dst, src, length, &p->options);
        if (p->streams)
            c->tier->stream(
                &p->stream,
                &(struct run){.dst = dst, .src = converted, .bytes = length << c->dst_log}, 1);
        dst += (ptrdiff_t)length * p->pixels.dst;
        src += (ptrdiff_t)length * p->pixels.src;
    }
}

void mdli_convert_channels(const struct converter *converter, const struct box *box,
                           const struct move_setting *setting, const struct buffers *buffers)
{
    const struct axis pixels = box->axes[0];
    struct axis channels = {.extent = 1};
    struct box outer; /* The other axes. */
    clear_box(&outer);
    for (size_t r = 1; r < box->rank; r++) {
        if (channels.extent == 1 && magnitude(box->axes[r].src) < (uint64_t)pixels.src)
            channels = box->axes[r];
        else
            outer.axes[outer.rank++] = box->axes[r];
    }

    struct picker p;
    p.pixels = pixels;
    p.src_end = buffers->src_end;
    p.streams = should_stream(setting) && pixels.extent << converter->dst_log >= STREAMED_BYTES;
    start_stream(&p.stream);
    p.converter = converter;
    p.options = (struct step_options){.dst_ahead = p.streams ? 0 : DST_LEAD,
                                      .src_ahead = SRC_LEAD,
                                      .src_step = (size_t)pixels.src};
    list_picks(p.options.picks, &setting->element, (size_t)pixels.src);

    const size_t stretch = setting->tuning->l1_bytes / 2 / SEGMENT_LANES;
    struct odometer at;
    start_odometer(&at, outer.rank);
    do {
        for (size_t done = 0, length; done < pixels.extent; done += length) {
            length = next_length(converter, pixels.extent - done, stretch);
            const ptrdiff_t to = box->dst_start + at.dst + (ptrdiff_t)done * pixels.dst;
            const ptrdiff_t from = box->src_start + at.src + (ptrdiff_t)done * pixels.src;
            for (ptrdiff_t k = 0; k < (ptrdiff_t)channels.extent; k++)
                pick_channel(&p, buffers->dst + (to + k * channels.dst),
                             buffers->src + (from + k * channels.src), length,
                             box->scale_start + at.scale + k * channels.scale);
        }
    } while (turn_odometer(&at, outer.rank, outer.axes));
    if (p.streams)
        converter->tier->end_stream(&p.stream);
}
