#include "move/convert.h"

/* Little enough that reading the next piece overlaps with writing this one to memory. */
enum { STREAMED_BYTES = 1024 };

OUT_OF_LINE static void convert_and_stream(struct scaler *scaler, char *dst, const char *src,
                                           size_t numbers, struct stream *stream)
{
    const struct converter *c = scaler->converter;
    _Alignas(LINE_BYTES) char converted[STREAMED_BYTES];
    mdli_convert_numbers(c, converted, src, numbers, &scaler->options);
    c->tier->stream(
        stream, &(struct run){.dst = dst, .src = converted, .bytes = numbers * c->dst_bytes}, 1);
}

/* `stream` may be NULL. */
static inline void convert_run(struct scaler *scaler, char *dst, const char *src, size_t count,
                               struct stream *stream)
{
    const struct converter *c = scaler->converter;
    const unsigned log = log2_up(c->dst_bytes * c->numbers_per_element);
    while (count > 0) {
        size_t piece = stream ? (size_t)STREAMED_BYTES >> log : SIZE_MAX;
        size_t left = scaler->axis ? mdli_scale_run(scaler, dst, count, &piece) : count;
        for (count -= left; left > 0;) {
            const size_t past_line =
                scaler->options.scales ? 0 : (uintptr_t)dst % LINE_BYTES >> log;
            const size_t length = left <= piece ? left : piece - past_line;
            const size_t numbers = length * c->numbers_per_element;
            if (stream)
                convert_and_stream(scaler, dst, src, numbers, stream);
            else
                mdli_convert_numbers(c, dst, src, numbers, &scaler->options);
            dst += numbers * c->dst_bytes;
            src += numbers * c->src_bytes;
            left -= length;
        }
    }
}

static void convert_staged(void *context, const struct run *runs, size_t count,
                           struct stream *stream)
{
    struct scaler *scaler = context;
    const unsigned log =
        log2_up(scaler->converter->src_bytes * scaler->converter->numbers_per_element);
    for (size_t k = 0; k < count; k++)
        convert_run(scaler, runs[k].dst, runs[k].src, runs[k].bytes >> log, stream);
}

void mdli_convert_tiles(const struct converter *converter, const struct box *box,
                        const struct tiling *tiling, const struct buffers *buffers, size_t part,
                        size_t parts)
{
    struct scaler scaler;
    mdli_start_runs(&scaler, converter, box, buffers->dst);
    mdli_run_tiles(tiling, buffers, part, parts,
                   &(struct sink){.write = convert_staged, .context = &scaler});
}

/* The first axes of a box, as far as they are dense in the destination or on both sides. */
struct dense_part {
    size_t rank, elements;
};

static inline struct dense_part dense_part(const struct converter *c, const struct box *box,
                                           bool on_both_sides)
{
    struct dense_part part = {.rank = 0, .elements = 1};
    for (; part.rank < box->rank; part.elements *= box->axes[part.rank++].extent) {
        const size_t numbers = part.elements * c->numbers_per_element;
        if ((size_t)box->axes[part.rank].dst != numbers * c->dst_bytes ||
            (on_both_sides && (size_t)box->axes[part.rank].src != numbers * c->src_bytes))
            break;
    }
    return part;
}

bool mdli_plan_converting_tiles(struct tiling *tiling, const struct converter *converter,
                                const struct box *box, const struct move_setting *setting)
{
    /* Planning takes as long as gathering the first many. Runs of the second are worth a call. */
    enum { FEWEST_ELEMENTS = 512, LONG_RUN = 64 };
    size_t elements = 1;
    for (size_t r = 0; r < box->rank; r++)
        elements *= box->axes[r].extent;
    if (elements < FEWEST_ELEMENTS ||
        dense_part(converter, box, false).elements < converter->block ||
        (dense_part(converter, box, true).elements >= LONG_RUN && !should_stream(setting)) ||
        !mdli_can_scale_runs(converter, box))
        return false;
    mdli_plan_tiles(tiling, box, setting, true);
    return tiling->dense;
}

OUT_OF_LINE static void convert_by_runs(const struct converter *converter, const struct box *box,
                                        const struct buffers *buffers, struct dense_part run)
{
    struct scaler scaler;
    mdli_start_runs(&scaler, converter, box, buffers->dst);
    struct odometer at;
    start_odometer(&at, box->rank - run.rank);
    do
        convert_run(&scaler, buffers->dst + (box->dst_start + at.dst),
                    buffers->src + (box->src_start + at.src), run.elements, NULL);
    while (turn_odometer(&at, box->rank - run.rank, box->axes + run.rank));
}

void mdli_convert_box(const struct converter *converter, const struct box *box,
                      const struct buffers *buffers)
{
    const struct dense_part run = dense_part(converter, box, true);
    if ((run.elements >= converter->block || run.rank == box->rank) &&
        mdli_can_scale_runs(converter, box))
        convert_by_runs(converter, box, buffers, run);
    else
        mdli_convert_box_by_rows(converter, box, buffers);
}
