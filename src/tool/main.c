/* The mdlayout command: makes the mapping that was asked for, and shows it or answers about it. */
#include "locate.h"
#include "options.h"
#include "picture.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static mdl_status make_layout(const request *r, mdl_mapping **out)
{
    size_t rank = r->extents.count;
    const int64_t *extents = r->extents.items;
    switch (r->kind) {
    case MDL_LAYOUT_LEFT:
        return mdl_layout_left(rank, extents, out);
    case MDL_LAYOUT_RIGHT:
        return mdl_layout_right(rank, extents, out);
    case MDL_LAYOUT_LEFT_PADDED:
        return mdl_layout_left_padded(rank, extents, r->padding, out);
    case MDL_LAYOUT_RIGHT_PADDED:
        return mdl_layout_right_padded(rank, extents, r->padding, out);
    case MDL_LAYOUT_BLAS_PACKED:
        return mdl_layout_blas_packed(extents[0], r->triangle, r->order, out);
    case MDL_LAYOUT_STRIDE:
        return mdl_layout_stride(rank, extents, r->strides.items, out);
    default:
        if (r->kind == MDL_LAYOUT_NONE &&
            mdl_layout_stride(rank, extents, r->strides.items, out) == MDL_OK)
            return MDL_OK;
        return mdl_layout_stride_relaxed(rank, extents, r->strides.items, out);
    }
}

static mdl_status make_view(const mdl_mapping *m, const step *s, mdl_order order, view *out,
                            size_t *bad_axis)
{
    switch (s->kind) {
    case STEP_SLICE:
        return subscript_view(m, &s->selectors, out, bad_axis);
    case STEP_PERMUTE:
        return permute_view(m, &s->numbers, &out->mapping);
    case STEP_TRANSPOSE:
        return mdl_transpose(m, &out->mapping);
    case STEP_RESHAPE:
        return reshape_view(m, s->numbers, order, &out->mapping);
    default:
        return mdl_broadcast(m, s->numbers.count, s->numbers.items, &out->mapping);
    }
}

/* Replaces `current` by a view of it. */
static int apply_step(view *current, const step *s, mdl_order order)
{
    view next = {NULL, 0};
    size_t bad_axis = 0;
    mdl_status status = make_view(current->mapping, s, order, &next, &bad_axis);
    if (status == MDL_ERROR_INDEX_OUT_OF_RANGE)
        return complain(EXIT_REFUSED, "--%s '%s': axis %zu has the extent %" PRId64, s->option,
                        s->text, bad_axis, mdl_extents(current->mapping)[bad_axis]);
    if (status != MDL_OK) {
        const char *cause = mdl_status_message(status);
        if (s->kind == STEP_SLICE && status == MDL_ERROR_RANK_MISMATCH)
            cause = "there are more slices than axes";
        else if (s->kind == STEP_RESHAPE && why_ambiguous(&s->numbers))
            cause = why_ambiguous(&s->numbers);
        char source[DESCRIPTION_SIZE];
        mdl_describe(current->mapping, source, sizeof source);
        return complain(EXIT_REFUSED, "--%s '%s' of %s: %s", s->option, s->text, source, cause);
    }
    mdl_free(current->mapping);
    *current = (view){next.mapping, current->base + next.base};
    return EXIT_SUCCESS;
}

static int write_offset(view shown, int_list index)
{
    size_t rank = mdl_rank(shown.mapping);
    if (index.count != rank)
        return complain(EXIT_REFUSED, "--index: rank %zu needs as many coordinates, not %zu", rank,
                        index.count);
    for (size_t r = 0; r < rank; r++) {
        int64_t extent = mdl_extents(shown.mapping)[r], typed = index.items[r];
        index.items[r] = from_end(typed, extent);
        if (mdl_check_index(1, &extent, &index.items[r]) != MDL_OK)
            return complain(EXIT_REFUSED,
                            "--index: %" PRId64 " is outside axis %zu, of extent %" PRId64, typed,
                            r, extent);
    }
    printf("%" PRId64 "\n", shown.base + mdl_offset(shown.mapping, index.items));
    return EXIT_SUCCESS;
}

static int write_index(view shown, int64_t offset)
{
    int64_t end = shown.base + mdl_required_span_size(shown.mapping), index[MDL_MAX_RANK];
    if (offset < shown.base || offset >= end)
        return complain(EXIT_REFUSED,
                        "offset %" PRId64 " is outside the span [%" PRId64 ", %" PRId64 ")", offset,
                        shown.base, end);
    locator finder = make_locator(shown, 0);
    occupancy found = locate(&finder, offset, index);
    if (found == VACANT || found == UNDECIDED)
        return complain(EXIT_REFUSED, "offset %" PRId64 " %s", offset,
                        found == VACANT ? "lies in a gap" : "is too costly to trace back");
    char label[LABEL_SIZE];
    format_index(label, mdl_rank(shown.mapping), index);
    if (found == SHARED && mdl_kind(shown.mapping) != MDL_LAYOUT_BLAS_PACKED)
        return complain(EXIT_REFUSED, "offset %" PRId64 " is shared by %s and other indices",
                        offset, label);
    puts(label);
    return EXIT_SUCCESS;
}

static int write_answer(const request *r, view shown, mdl_mapping *parent)
{
    if (r->action == FIND_OFFSET)
        return write_offset(shown, r->index);
    if (r->action == FIND_INDEX)
        return write_index(shown, r->offset);
    picture *drawing = compose_picture(shown, (view){parent, 0});
    if (!drawing)
        return complain(EXIT_REFUSED, "%s", mdl_status_message(MDL_ERROR_OUT_OF_MEMORY));
    (r->action == SHOW_SVG ? write_svg : write_text)(drawing, stdout);
    free(drawing);
    return EXIT_SUCCESS;
}

static int serve(const request *r)
{
    if (r->action == SHOW_HELP) {
        write_help();
        return EXIT_SUCCESS;
    }
    if (r->action == SHOW_VERSION) {
        printf("mdlayout %s (%s)\n", mdl_version(), mdl_isa());
        return EXIT_SUCCESS;
    }
    mdl_mapping *layout = NULL;
    view shown = {NULL, 0};
    mdl_status status = make_layout(r, &layout);
    if (status == MDL_OK)
        status = mdl_clone(layout, &shown.mapping);
    int exit_code = EXIT_SUCCESS;
    if (status != MDL_OK)
        exit_code =
            complain(EXIT_REFUSED, "cannot make the layout: %s", mdl_status_message(status));
    for (size_t k = 0; k < r->step_count && exit_code == EXIT_SUCCESS; k++)
        exit_code = apply_step(&shown, &r->steps[k], r->order);
    if (exit_code == EXIT_SUCCESS)
        exit_code = write_answer(r, shown, r->step_count ? layout : NULL);
    mdl_free(shown.mapping);
    mdl_free(layout);
    return exit_code;
}

int main(int argc, char **argv)
{
    static request asked;
    int exit_code = read_request(argc, argv, &asked);
    if (exit_code == EXIT_SUCCESS)
        exit_code = serve(&asked);
    if (fflush(stdout) != 0 || ferror(stdout))
        return complain(EXIT_REFUSED, "cannot write the output: %s", strerror(errno));
    return exit_code;
}
