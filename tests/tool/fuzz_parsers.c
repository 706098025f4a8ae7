/* Feeds the command's parsers, and draws what they accept. An input is up to three lines: a shape,
 * slices, and either levels or a list that serves as a permutation or a new shape. */
#include "fuzz/target.h"
#include "parse.h"
#include "picture.h"

#include <stdlib.h>
#include <string.h>

static void require(bool condition)
{
    if (!condition)
        abort();
}

/* A list that was accepted, written out plainly, must read back the same. */
static void check_round_trip(const int_list *list)
{
    char text[24 * MDL_MAX_RANK] = "(";
    size_t length = 1;
    for (size_t k = 0; k < list->count; k++)
        length += (size_t)snprintf(text + length, sizeof text - length, "%lld, ",
                                   (long long)list->items[k]);
    text[length] = ')';
    int_list again;
    require(!parse_list(text, &again));
    require(mdl_index_equal(list->count, list->items, again.count, again.items));
}

static void draw(view shown, mdl_mapping *parent)
{
    picture *drawing = compose_picture(shown, (view){parent, 0});
    FILE *sink = fopen("/dev/null", "w");
    require(drawing && sink);
    write_text(drawing, sink);
    write_svg(drawing, sink);
    require(fclose(sink) == 0);
    free(drawing);
}

static mdl_mapping *read_layout(const char *text, const char *levels_text)
{
    int_list extents, strides;
    level_list levels;
    bool has_strides = false;
    mdl_mapping *layout = nullptr;
    if (parse_shape(text, &extents, &strides, &has_strides))
        return nullptr;
    check_round_trip(&extents);
    if (!parse_levels(levels_text, &levels) && levels.rank == extents.count)
        mdl_layout_blocked(extents.count, extents.items, levels.counts, levels.items, &layout);
    else if (!has_strides)
        mdl_layout_right(extents.count, extents.items, &layout);
    else if (strides.count == extents.count)
        mdl_layout_stride_relaxed(extents.count, extents.items, strides.items, &layout);
    return layout;
}

static void try_lines(char *const *lines)
{
    int64_t number = 0;
    int_list list;
    subscript selectors;
    bool has_list = !parse_list(lines[2], &list);
    bool has_slices = !parse_subscript(lines[1], &selectors);
    if (!parse_number(lines[2], &number))
        require(has_list && list.count == 1 && list.items[0] == number);
    if (spells(lines[2], "left_padded"))
        require(!has_list);

    mdl_mapping *layout = read_layout(lines[0], lines[2]), *last = nullptr;
    view sliced = {nullptr, 0};
    size_t bad_axis = 0;
    if (layout && has_slices && subscript_view(layout, &selectors, &sliced, &bad_axis) == MDL_OK) {
        if (has_list && permute_view(sliced.mapping, &list, &last) != MDL_OK)
            reshape_view(sliced.mapping, list, MDL_ROW_MAJOR, &last);
        draw((view){last ? last : sliced.mapping, sliced.base}, layout);
    }
    mdl_free(last);
    mdl_free(sliced.mapping);
    mdl_free(layout);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    /* Each line gets its own allocation, so that ASan sees a read past its end. */
    char *lines[3];
    for (size_t k = 0, start = 0; k < 3; k++) {
        size_t length = 0;
        while (start + length < size && data[start + length] != '\n')
            length++;
        lines[k] = calloc(length + 1, 1);
        require(lines[k]);
        if (length)
            memcpy(lines[k], data + start, length);
        start += length + 1;
    }
    try_lines(lines);
    for (size_t k = 0; k < 3; k++)
        free(lines[k]);
    return 0;
}
