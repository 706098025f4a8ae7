#include "move/convert.h"

enum { MOST_PIECES = 8 };

/* Converted pieces that wait to be streamed. */
struct outbox {
    struct stream *stream;
    size_t count, filled;
    struct run pieces[MOST_PIECES];
    alignas(LINE_BYTES) char bytes[STREAMED_BYTES];
};

static inline void send(struct outbox *outbox, const struct tier *tier)
{
    tier->stream(outbox->stream, outbox->pieces, outbox->count);
    outbox->count = outbox->filled = 0;
}

/* Where to write what is meant for `dst`. */
static inline char *reserve(struct outbox *outbox, const struct tier *tier, char *dst, size_t bytes)
{
    if (outbox->filled + bytes > STREAMED_BYTES || outbox->count == MOST_PIECES)
        send(outbox, tier);
    char *place = outbox->bytes + outbox->filled;
    outbox->pieces[outbox->count++] = (struct run){.dst = dst, .src = place, .bytes = bytes};
    outbox->filled += (bytes + LINE_BYTES - 1) & -(size_t)LINE_BYTES;
    return place;
}

/* `outbox` may be nullptr. */
SPECIALISED void convert_run(struct scaler *scaler, char *dst, const char *src, size_t count,
                             struct outbox *outbox)
{
    const struct converter *c = scaler->converter;
    const unsigned log = c->dst_log;
    while (count > 0) {
        size_t piece = outbox ? (size_t)STREAMED_BYTES >> log : SIZE_MAX;
        size_t left = scaler->axis ? mdli_scale_run(scaler, dst, count, &piece) : count;
        for (count -= left; left > 0;) {
            const size_t length = left <= piece
                                      ? left
                                      : piece - (scaler->options.factors == LISTED_PAIRS
                                                     ? 0
                                                     : (uintptr_t)dst % LINE_BYTES >> log);
            const size_t numbers = length * c->numbers_per_element;
            convert_numbers(c, outbox ? reserve(outbox, c->tier, dst, length << log) : dst, src,
                            numbers, &scaler->options);
            dst += length << log;
            src += length << c->src_log;
            left -= length;
        }
    }
}

OUT_OF_LINE static void stream_runs(struct scaler *scaler, const struct run *runs, size_t count,
                                    struct stream *stream)
{
    struct outbox outbox;
    outbox.stream = stream;
    outbox.count = outbox.filled = 0;
    for (size_t k = 0; k < count; k++)
        convert_run(scaler, runs[k].dst, runs[k].src, runs[k].bytes >> scaler->converter->src_log,
                    &outbox);
    send(&outbox, scaler->converter->tier);
}

/* What will be touched about `lead` bytes from now, among runs that lie `stride` apart. */
static inline ptrdiff_t distance_ahead(size_t run_bytes, ptrdiff_t stride, size_t lead)
{
    if (run_bytes > 2 * lead || stride == 0)
        return (ptrdiff_t)lead;
    return (ptrdiff_t)((size_t)stride * (size_t)divide_up(lead, run_bytes));
}

static void convert_staged(void *context, const struct run *runs, size_t count,
                           struct stream *stream)
{
    struct scaler *scaler = context;
    const struct converter *c = scaler->converter;
    if (stream) {
        stream_runs(scaler, runs, count, stream);
        return;
    }
    if (count > 1)
        scaler->options.dst_ahead = distance_ahead(runs[0].bytes >> c->src_log << c->dst_log,
                                                   runs[1].dst - runs[0].dst, DST_LEAD);
    for (size_t k = 0; k < count; k++)
        convert_run(scaler, runs[k].dst, runs[k].src, runs[k].bytes >> c->src_log, nullptr);
}

void mdli_convert_tiles(const struct converter *converter, const struct box *box,
                        const struct tiling *tiling, const struct buffers *buffers, size_t part,
                        size_t parts)
{
    struct scaler scaler;
    mdli_start_runs(&scaler, converter, box, buffers->dst);
    scaler.options.dst_ahead = tiling->streams ? 0 : DST_LEAD;
    scaler.options.src_ahead = tiling->contiguous ? SRC_LEAD : 0;
    mdli_run_tiles(tiling, buffers, part, parts,
                   &(struct sink){.write = convert_staged, .context = &scaler});
    end_runs(&scaler);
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
    enum { FEWEST_ELEMENTS = 2048, LONG_RUN = 64 };
    if (elements_of(box) < (setting->reused ? FEWEST_ELEMENTS / 8 : FEWEST_ELEMENTS) ||
        mdli_suits_channels(converter, box) || mdli_suits_slabs(converter, box, setting) ||
        dense_part(converter, box, false).elements < converter->block ||
        (dense_part(converter, box, true).elements >= LONG_RUN && !should_stream(setting)) ||
        !mdli_can_scale_runs(converter, box))
        return false;
    mdli_plan_tiles(tiling, box, setting, true);
    /* The steps would have to pad each run that is shorter than a block. */
    const size_t run_bytes = tiling->groups[COLUMNS].positions * tiling->column_step;
    return tiling->dense &&
           (tiling->rows_adjoin || run_bytes >> converter->dst_log >= converter->block);
}

OUT_OF_LINE static void convert_by_runs(const struct converter *converter, const struct box *box,
                                        const struct buffers *buffers, struct dense_part run)
{
    struct scaler scaler;
    mdli_start_runs(&scaler, converter, box, buffers->dst);
    const struct axis outer = run.rank < box->rank ? box->axes[run.rank] : (struct axis){};
    scaler.options.dst_ahead =
        distance_ahead(run.elements << converter->dst_log, outer.dst, DST_LEAD);
    scaler.options.src_ahead =
        distance_ahead(run.elements << converter->src_log, outer.src, SRC_LEAD);
    struct odometer at;
    start_odometer(&at, box->rank - run.rank);
    do
        convert_run(&scaler, buffers->dst + (box->dst_start + at.dst),
                    buffers->src + (box->src_start + at.src), run.elements, nullptr);
    while (turn_odometer(&at, box->rank - run.rank, box->axes + run.rank));
    end_runs(&scaler);
}

void mdli_convert_in_order(const struct converter *converter, const struct box *box,
                           const struct buffers *buffers)
{
    const struct dense_part run = dense_part(converter, box, true);
    if ((run.elements >= converter->block || run.rank == box->rank) &&
        mdli_can_scale_runs(converter, box))
        convert_by_runs(converter, box, buffers, run);
    else
        mdli_convert_box_by_rows(converter, box, buffers);
}

void mdli_convert_box(const struct converter *converter, const struct box *box,
                      const struct move_setting *setting, const struct buffers *buffers)
{
    if (mdli_suits_channels(converter, box))
        mdli_convert_channels(converter, box, setting, buffers);
    else if (!mdli_suits_slabs(converter, box, setting) ||
             !mdli_convert_slabs(converter, box, setting, buffers))
        mdli_convert_in_order(converter, box, buffers);
}
