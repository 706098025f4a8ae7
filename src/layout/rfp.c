/* LAPACK's rectangular full packed form. A triangle is cut between two columns, and its smaller
 * part is transposed into the corner that the larger leaves free, so that the two fill a rectangle
 * of (n + 1) / 2 columns. For n = 3, with elements named by row and column:
 *
 *     upper   01 02      lower   00 22
 *             11 12              10 11
 *             00 22              20 21
 *
 * The rectangle is stored by columns, or by rows if it is transposed. */
#include "layout/families.h"

struct rfp {
    mdl_triangle triangle;
    bool transposed;
    bool
        swapped; /* By mdl_transpose(): the function is the same, but it stores the mirror image. */
    int64_t split;       /* The first column of the second part. */
    int64_t down, right; /* The rectangle's strides. */
};

static const struct rfp *rfp_of(const mdl_mapping *m)
{
    return mapping_state(m);
}

/* Where a part of the triangle lies in the rectangle: its element (i, j) is at (i, j) plus this
 * shift, or at (j, i) plus it if the part is turned. */
struct part {
    bool turned;
    int64_t row, column;
};

static struct part part_of(const mdl_mapping *m, bool second)
{
    const int64_t split = rfp_of(m)->split;
    const int64_t even = 1 - m->extents[0] % 2;
    if (rfp_of(m)->triangle == MDL_UPPER)
        return second ? (struct part){.column = -split}
                      : (struct part){.turned = true, .row = split + 1};
    return second ? (struct part){.turned = true, .row = -split, .column = 1 - even - split}
                  : (struct part){.row = even};
}

static int64_t offset(const mdl_mapping *m, const int64_t *index)
{
    const struct rfp *rfp = rfp_of(m);
    const bool mirrored = (index[0] > index[1]) == (rfp->triangle == MDL_UPPER);
    const int64_t stored[2] = {index[mirrored], index[!mirrored]};
    const struct part part = part_of(m, stored[1] >= rfp->split);
    return (stored[part.turned] + part.row) * rfp->down +
           (stored[!part.turned] + part.column) * rfp->right;
}

/* Of the two parts, only one puts that place of the rectangle into the triangle. */
static mdl_status index_at(const mdl_mapping *m, int64_t wanted, int64_t *index)
{
    const struct rfp *rfp = rfp_of(m);
    const int64_t row = rfp->transposed ? wanted / rfp->down : wanted % rfp->right;
    const int64_t column = rfp->transposed ? wanted % rfp->down : wanted / rfp->right;
    const bool upper = rfp->triangle == MDL_UPPER;
    struct part part = part_of(m, upper);
    if (upper ? row - part.row > column - part.column : row - part.row < column - part.column)
        part = part_of(m, !upper);
    index[part.turned != rfp->swapped] = row - part.row;
    index[part.turned == rfp->swapped] = column - part.column;
    return MDL_OK;
}

static mdl_status strides(const mdl_mapping *m, int64_t *found)
{
    found[0] = found[1] = 1;
    return m->extents[0] <= 1 ? MDL_OK : MDL_ERROR_NOT_STRIDED;
}

static void piece(const mdl_mapping *m, size_t k, struct piece *piece)
{
    const struct rfp *rfp = rfp_of(m);
    const struct part part = part_of(m, k == 1);
    *(rfp->triangle == MDL_UPPER ? &piece->region.lowest : &piece->region.highest) = 0;
    *(k == 1 ? &piece->region.begin[1] : &piece->region.end[1]) = rfp->split;
    piece->base = part.row * rfp->down + part.column * rfp->right;
    piece->matrix_strides[part.turned] = rfp->down;
    piece->matrix_strides[!part.turned] = rfp->right;
    if (rfp->swapped)
        transpose_piece(piece);
}

static mdl_answer equal(const mdl_mapping *a, const mdl_mapping *b)
{
    const bool same = rfp_of(a)->triangle == rfp_of(b)->triangle &&
                      rfp_of(a)->transposed == rfp_of(b)->transposed;
    return same ? MDL_YES : MDL_UNKNOWN;
}

static void describe(const mdl_mapping *m, struct text *text)
{
    const struct rfp *rfp = rfp_of(m);
    TEXT_APPEND(text, " %s%s%s", rfp->triangle == MDL_UPPER ? "upper" : "lower",
                rfp->transposed ? " transposed" : "", rfp->swapped ? " with axes swapped" : "");
}

static size_t parameters(const mdl_mapping *m, int64_t *numbers)
{
    numbers[0] = rfp_of(m)->triangle;
    numbers[1] = rfp_of(m)->transposed;
    numbers[2] = rfp_of(m)->swapped;
    return 3;
}

static mdl_status from_parameters(mdl_layout_kind, size_t rank, const int64_t *extents,
                                  size_t count, const int64_t *numbers, mdl_mapping **out)
{
    REQUIRE(is_square(rank, extents) && count == 3 &&
                is_below(numbers[0] | numbers[1] | numbers[2], 2),
            MDL_ERROR_BAD_PARAMETERS);
    TRY(mdl_layout_rfp(extents[0], (mdl_triangle)numbers[0], numbers[1], out));
    ((struct rfp *)mapping_state(*out))->swapped = numbers[2];
    return MDL_OK;
}

static mdl_status convert(const mdl_mapping *m, mdl_layout_kind, mdl_mapping **out)
{
    REQUIRE(is_square(m->rank, m->extents), MDL_ERROR_NOT_CONVERTIBLE);
    mdl_status status = MDL_ERROR_NOT_CONVERTIBLE;
    for (int variant = 0; variant < 4 && status == MDL_ERROR_NOT_CONVERTIBLE; variant++)
        status = mdli_keep_if_equal(
            m, mdl_layout_rfp(m->extents[0], (mdl_triangle)(variant % 2), variant / 2, out), out);
    return status;
}

static mdl_status transpose(const mdl_mapping *m, mdl_mapping **out)
{
    TRY(mdl_clone(m, out));
    ((struct rfp *)mapping_state(*out))->swapped = !rfp_of(m)->swapped;
    return MDL_OK;
}

const struct layout mdli_rfp_layout = {
    .offset = offset,
    .index = index_at,
    .strides = strides,
    .pieces = 2,
    .piece = piece,
    .equal = equal,
    .describe = describe,
    .parameters = parameters,
    .from_parameters = from_parameters,
    .convert = convert,
    .transpose = transpose,
};

mdl_status mdl_layout_rfp(int64_t n, mdl_triangle triangle, bool transposed, mdl_mapping **out)
{
    CLEAR_OUTPUT(out);
    REQUIRE(is_triangle(triangle), MDL_ERROR_BAD_ENUM);
    TRY(mdli_new_mapping(&mdli_rfp_layout, MDL_LAYOUT_RFP, 2, (int64_t[]){n, n}, sizeof(struct rfp),
                         out));
    mdl_mapping *m = *out;
    *(struct rfp *)mapping_state(m) =
        (struct rfp){.triangle = triangle,
                     .transposed = transposed,
                     .split = triangle == MDL_UPPER ? n / 2 : (n + 1) / 2,
                     .down = transposed ? (n + 1) / 2 : 1,
                     .right = transposed ? 1 : n + 1 - n % 2};
    m->span = n * (n + 1) / 2;
    m->origin = n > 0 ? offset(m, (int64_t[]){0, 0}) : 0;
    m->always = m->known = EXHAUSTIVE | SYMMETRIC;
    return MDL_OK;
}
