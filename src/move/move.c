#include "move/move.h"

uint64_t mdli_box_traffic(const struct box *box, const struct conversion *element)
{
    uint64_t elements = 1;
    uint64_t src_reach = element->src_bytes;
    for (size_t r = 0; r < box->rank; r++) {
        elements *= box->axes[r].extent;
        src_reach += magnitude(box->axes[r].src) * (box->axes[r].extent - 1);
    }
    /* A source with gaps is taken to drag in up to its own size again. */
    return elements * element->dst_bytes + MIN(src_reach, 2 * elements * element->src_bytes);
}

OUT_OF_LINE static void move_by_tiles(const struct box *box, const struct move_setting *setting,
                                      const struct buffers *buffers)
{
    struct tiling tiling;
    mdli_plan_tiles(&tiling, box, setting, false);
    mdli_run_tiles(&tiling, buffers, 0, 1, NULL);
}

/* Its tables must not lie on the stack under those of a tiling. */
OUT_OF_LINE static void move_small(const struct small_move *small, const struct box *box,
                                   const struct buffers *buffers)
{
    run_small_move(small, buffers->dst + box->dst_start, buffers->src + box->src_start);
}

void mdli_move_box(const struct box *box, const struct move_setting *setting,
                   const struct buffers *buffers)
{
    struct converter converter;
    struct small_move small;
    if (plan_conversion(&converter, setting))
        mdli_convert_box(&converter, box, setting, buffers);
    else if (plan_small_move(&small, box, setting))
        move_small(&small, box, buffers);
    else
        move_by_tiles(box, setting, buffers);
}

void mdli_plan_move(struct move *move, const struct box *box, const struct move_setting *setting)
{
    move->box = *box;
    move->setting = *setting;
    if (plan_conversion(&move->converter, setting))
        return;
    move->is_small = plan_small_move(&move->small, box, setting);
    if (!move->is_small)
        mdli_plan_tiles(&move->tiling, box, setting, false);
}

OUT_OF_LINE static void convert_share(const struct move *move, const struct buffers *buffers,
                                      size_t part, size_t parts)
{
    struct box share = move->box;
    if (mdli_share_box(&share, part, parts))
        mdli_convert_box(&move->converter, &share, &move->setting, buffers);
}

void mdli_run_move(const struct move *move, const struct buffers *buffers, size_t part,
                   size_t parts)
{
    if (move->converter.length)
        convert_share(move, buffers, part, parts);
    else if (!move->is_small)
        mdli_run_tiles(&move->tiling, buffers, part, parts, NULL);
    else if (part == 0)
        move_small(&move->small, &move->box, buffers);
}

static void describe_tiles(const struct tiling *t, struct text *text)
{
    TEXT_APPEND(text, ", tiles of %" PRIu64 " x %" PRIu64 "%s%s%s", (uint64_t)t->groups[ROWS].tile,
                (uint64_t)t->groups[COLUMNS].tile, t->prefetches ? ", prefetched" : "",
                t->gathers ? ", gathered" : "", t->streams ? ", streamed" : "");
}

void mdli_describe_move(const struct move *move, struct text *text)
{
    const bool is_tiled = !move->converter.length && !move->is_small;
    TEXT_APPEND(text, "%s on %s",
                is_tiled                 ? move->tiling.name
                : move->converter.length ? "conversion"
                : move->small.transposer ? "small transpose"
                                         : "small moves",
                move->setting.tuning->tier->name);
    if (is_tiled)
        describe_tiles(&move->tiling, text);
    TEXT_APPEND(text, ", %" PRIu64 "-byte elements", (uint64_t)move->setting.element.dst_bytes);
    for (size_t r = 0; r < move->box.rank; r++) {
        const struct axis *axis = &move->box.axes[r];
        TEXT_APPEND(text, "%s %" PRIu64 " (%" PRId64 " <- %" PRId64 ")", r ? "," : ", axes",
                    (uint64_t)axis->extent, (int64_t)axis->dst, (int64_t)axis->src);
    }
}
