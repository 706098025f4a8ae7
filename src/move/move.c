#include "move/move.h"

#include "move/box_parts.h"

OUT_OF_LINE static void move_by_tiles(const struct box *box, const struct move_setting *setting,
                                      const struct buffers *buffers)
{
    struct tiling tiling;
    mdli_plan_tiles(&tiling, box, setting, false);
    mdli_run_tiles(&tiling, buffers, 0, 1, nullptr);
}

OUT_OF_LINE static bool convert_by_tiles(const struct converter *converter, const struct box *box,
                                         const struct move_setting *setting,
                                         const struct buffers *buffers)
{
    struct tiling tiling;
    if (!mdli_plan_converting_tiles(&tiling, converter, box, setting))
        return false;
    mdli_convert_tiles(converter, box, &tiling, buffers, 0, 1);
    return true;
}

static void convert(const struct converter *converter, const struct box *box,
                    const struct move_setting *setting, const struct buffers *buffers)
{
    if (!convert_by_tiles(converter, box, setting, buffers))
        mdli_convert_box(converter, box, setting, buffers);
}

/* Its tables must not lie on the stack under those of a tiling. */
OUT_OF_LINE void mdli_move_small_cells(char *dst, const char *src, const struct small_move *small)
{
    const struct axis *columns = &small->columns, *rows = &small->rows;
    ptrdiff_t dst_at[MOST_SMALL_ROWS], src_at[MOST_SMALL_ROWS];
    size_t to = 0, from = 0;
    for (size_t i = 0; i < rows->extent; i++, to += (size_t)rows->dst, from += (size_t)rows->src) {
        OPAQUE(to); /* Too short a loop for vectors. */
        dst_at[i] = (ptrdiff_t)to;
        src_at[i] = (ptrdiff_t)from;
    }
    small->mover(dst, src,
                 &(struct rows){.rows = rows->extent,
                                .dst_at = dst_at,
                                .src_at = src_at,
                                .count = columns->extent,
                                .dst_step = columns->dst,
                                .src_step = columns->src},
                 small->bytes);
}

void mdli_move_box(const struct box *box, const struct move_setting *setting,
                   const struct buffers *buffers)
{
    struct converter converter;
    struct small_move small;
    if (plan_conversion(&converter, setting))
        convert(&converter, box, setting, buffers);
    else if (plan_small_move(&small, box, setting))
        run_small_move(&small, buffers->dst, buffers->src);
    else
        move_by_tiles(box, setting, buffers);
}

void mdli_plan_move(struct move *move, const struct box *box, const struct move_setting *setting)
{
    copy_box(&move->box, box);
    move->setting = *setting;
    if (plan_conversion(&move->converter, setting))
        move->way = mdli_plan_converting_tiles(&move->tiling, &move->converter, box, setting)
                        ? CONVERTED_IN_TILES
                        : CONVERTED;
    else
        move->way = plan_small_move(&move->small, box, setting) ? SMALL : TILED;
    if (move->way == TILED)
        mdli_plan_tiles(&move->tiling, box, setting, false);
}

OUT_OF_LINE static void convert_share(const struct move *move, const struct buffers *buffers,
                                      size_t part, size_t parts)
{
    struct box share;
    copy_box(&share, &move->box);
    if (mdli_share_box(&share, part, parts))
        mdli_convert_box(&move->converter, &share, &move->setting, buffers);
}

void mdli_run_move(const struct move *move, const struct buffers *buffers, size_t part,
                   size_t parts)
{
    if (move->way == CONVERTED_IN_TILES)
        mdli_convert_tiles(&move->converter, &move->box, &move->tiling, buffers, part, parts);
    else if (move->way == TILED)
        mdli_run_tiles(&move->tiling, buffers, part, parts, nullptr);
    else if (move->way == CONVERTED && parts == 1)
        mdli_convert_box(&move->converter, &move->box, &move->setting, buffers);
    else if (move->way == CONVERTED)
        convert_share(move, buffers, part, parts);
    else if (part == 0)
        run_small_move(&move->small, buffers->dst, buffers->src);
}

static void describe_tiles(const struct tiling *t, struct text *text)
{
    TEXT_APPEND(text, ", tiles of %" PRIu64 " x %" PRIu64 "%s%s%s", (uint64_t)t->groups[ROWS].tile,
                (uint64_t)t->groups[COLUMNS].tile, t->prefetches ? ", prefetched" : "",
                t->gathers ? ", gathered" : "",
                t->in_order  ? ", streamed in order"
                : t->streams ? ", streamed"
                             : "");
}

static const char *untiled_conversion(const struct move *move)
{
    return mdli_suits_channels(&move->converter, &move->box)                ? "channels"
           : mdli_suits_slabs(&move->converter, &move->box, &move->setting) ? "slabs"
                                                                            : "rows";
}

void mdli_describe_move(const struct move *move, struct text *text)
{
    const struct conversion *element = &move->setting.element;
    const bool converts = move->way >= CONVERTED_IN_TILES;
    const bool is_tiled = move->way == TILED || move->way == CONVERTED_IN_TILES;
    TEXT_APPEND(text, "%s on %s",
                is_tiled                 ? move->tiling.name
                : converts               ? untiled_conversion(move)
                : move->small.transposer ? "small transpose"
                                         : "small moves",
                move->setting.tuning->tier->name);
    if (is_tiled)
        describe_tiles(&move->tiling, text);
    if (converts)
        TEXT_APPEND(text, ", %s to %s", mdl_type_name(element->src_type),
                    mdl_type_name(element->dst_type));
    else
        TEXT_APPEND(text, ", %" PRIu64 "-byte elements", (uint64_t)element->dst_bytes);
    for (size_t r = 0; r < move->box.rank; r++) {
        const struct axis *axis = &move->box.axes[r];
        TEXT_APPEND(text, "%s %" PRIu64 " (%" PRId64 " <- %" PRId64 ")", r ? "," : ", axes",
                    (uint64_t)axis->extent, (int64_t)axis->dst, (int64_t)axis->src);
    }
}
