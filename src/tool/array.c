#include "array.h"

#include "layouts.h"
#include "picture.h"

#include <inttypes.h>
#include <stdlib.h>

/* `numbers` are the arguments of NumPy's diagonal(): a shift, and perhaps two axes. */
static mdl_status diagonal_view(const mdl_mapping *m, const int_list *numbers, view *out)
{
    size_t rank = mdl_rank(m);
    size_t row_axis = numbers->count == 3 ? axis_number(numbers->items[1], rank) : 0;
    size_t column_axis = numbers->count == 3 ? axis_number(numbers->items[2], rank) : 1;
    return mdl_diagonal(m, row_axis, column_axis, numbers->items[0], &out->mapping, &out->base);
}

/* Slides a window of this shape along the last axes. */
static mdl_status window_view(const mdl_mapping *m, const int_list *shape, mdl_mapping **out)
{
    if (shape->count > mdl_rank(m))
        return MDL_ERROR_RANK_MISMATCH;
    mdl_status status = mdl_clone(m, out);
    for (size_t k = 0; k < shape->count && status == MDL_OK; k++) {
        mdl_mapping *so_far = *out;
        status = mdl_sliding_window(so_far, mdl_rank(m) - shape->count + k, shape->items[k], out);
        mdl_free(so_far);
    }
    return status;
}

static mdl_status make_view(const mdl_mapping *m, const view_option *v, mdl_order order, view *out,
                            size_t *bad_axis)
{
    switch (v->id) {
    case OPT_SLICE:
        return subscript_view(m, &v->selectors, out, bad_axis);
    case OPT_PERMUTE:
        return permute_view(m, &v->numbers, &out->mapping);
    case OPT_TRANSPOSE:
        return mdl_transpose(m, &out->mapping);
    case OPT_RESHAPE:
        return reshape_view(m, v->numbers, order, &out->mapping);
    case OPT_DIAGONAL:
        return diagonal_view(m, &v->numbers, out);
    case OPT_WINDOW:
        return window_view(m, &v->numbers, &out->mapping);
    default:
        return mdl_broadcast(m, v->numbers.count, v->numbers.items, &out->mapping);
    }
}

static const char *cause_of(mdl_status status, const view_option *v)
{
    if (v->id == OPT_SLICE && status == MDL_ERROR_RANK_MISMATCH)
        return "there are more slices than axes";
    if (v->id == OPT_WINDOW && status == MDL_ERROR_RANK_MISMATCH)
        return "the window has more axes than the array";
    if (v->id == OPT_RESHAPE && why_ambiguous(&v->numbers))
        return why_ambiguous(&v->numbers);
    return mdl_status_message(status);
}

/* Replaces `current` by a view of it. */
static int apply_view(view *current, const view_option *v, mdl_order order)
{
    view next = {};
    size_t bad_axis = 0;
    mdl_status status = make_view(current->mapping, v, order, &next, &bad_axis);
    if (status == MDL_ERROR_INDEX_OUT_OF_RANGE)
        return complain(EXIT_REFUSED, "--%s '%s': axis %zu has the extent %" PRId64,
                        option_name(v->id), v->text, bad_axis,
                        mdl_extents(current->mapping)[bad_axis]);
    if (status != MDL_OK) {
        char source[DESCRIPTION_SIZE];
        mdl_describe(current->mapping, source, sizeof source);
        return complain(EXIT_REFUSED, "--%s '%s' of %s: %s", option_name(v->id), v->text, source,
                        cause_of(status, v));
    }
    mdl_free(current->mapping);
    *current = (view){.mapping = next.mapping, .base = current->base + next.base};
    return EXIT_SUCCESS;
}

int make_array(const array_request *asked, array *out)
{
    int exit_code = make_layout(asked, &out->layout);
    if (exit_code != EXIT_SUCCESS)
        return exit_code;
    mdl_status status = mdl_clone(out->layout, &out->shown.mapping);
    if (status != MDL_OK)
        return complain(EXIT_REFUSED, "%s", mdl_status_message(status));
    for (size_t k = 0; k < asked->view_count && exit_code == EXIT_SUCCESS; k++)
        exit_code = apply_view(&out->shown, &asked->views[k], asked->order);
    return exit_code;
}

void free_array(array *a)
{
    mdl_free(a->shown.mapping);
    mdl_free(a->layout);
}
