/* Band storage. Each element has a diagonal and a place along it, and these two numbers index a
 * matrix with a leading dimension. By columns, a 3x3 band with one diagonal on each side is
 *
 *     .  01 12
 *     00 11 22
 *     10 21 .
 *
 * The other orders store that matrix by rows, or do the same for the band's transpose. */
#include <stdckdint.h>

#include "layout/families.h"

struct band {
    int64_t lower, upper, leading_dimension;
    mdl_band_order order;
};

static const struct band *band_of(const mdl_mapping *m)
{
    return mapping_state(m);
}

/* The axis whose coordinate is the place along a diagonal. */
static size_t place_axis(mdl_band_order order)
{
    return order == MDL_BAND_BY_COLUMNS || order == MDL_BAND_BY_DIAGONALS;
}

static bool diagonals_are_lines(mdl_band_order order)
{
    return order == MDL_BAND_BY_DIAGONALS || order == MDL_BAND_BY_DIAGONALS_T;
}

/* The number of the main diagonal. */
static int64_t main_diagonal(const struct band *band)
{
    return place_axis(band->order) == 1 ? band->upper : band->lower;
}

static bool holds(const struct band *band, const int64_t *index)
{
    return index[1] - index[0] <= band->upper && index[0] - index[1] <= band->lower;
}

static bool offset_overflows(const struct band *band, const int64_t *index, int64_t *offset)
{
    const int64_t place = index[place_axis(band->order)];
    const int64_t diagonal = main_diagonal(band) + (index[!place_axis(band->order)] - place);
    const bool by_diagonals = diagonals_are_lines(band->order);
    return ckd_mul(offset, by_diagonals ? diagonal : place, band->leading_dimension) ||
           ckd_add(offset, *offset, by_diagonals ? place : diagonal);
}

static int64_t offset(const mdl_mapping *m, const int64_t *index)
{
    int64_t found = -1;
    if (holds(band_of(m), index))
        offset_overflows(band_of(m), index, &found);
    return found;
}

static mdl_status index_at(const mdl_mapping *m, int64_t wanted, int64_t *index)
{
    const struct band *band = band_of(m);
    const int64_t line = wanted / band->leading_dimension;
    const int64_t item = wanted % band->leading_dimension;
    int64_t found[2];
    found[place_axis(band->order)] = diagonals_are_lines(band->order) ? item : line;
    found[!place_axis(band->order)] = line + item - main_diagonal(band);
    REQUIRE(shape_holds(2, m->extents, found) && holds(band, found), MDL_ERROR_OFFSET_IN_GAP);
    index[0] = found[0];
    index[1] = found[1];
    return MDL_OK;
}

static mdl_status strides(const mdl_mapping *m, int64_t *found)
{
    const struct band *band = band_of(m);
    const int64_t ld = band->leading_dimension;
    const bool by_diagonals = diagonals_are_lines(band->order);
    found[place_axis(band->order)] = by_diagonals ? 1 - ld : ld - 1;
    found[!place_axis(band->order)] = by_diagonals ? ld : 1;
    return is_known(m, PARTIAL) ? MDL_ERROR_NOT_STRIDED : MDL_OK;
}

static struct region band_region(const mdl_mapping *m)
{
    struct region region = whole_region(2, m->extents);
    struct region band = region;
    band.lowest = -band_of(m)->lower;
    band.highest = band_of(m)->upper;
    clip_region(&region, &band);
    return region;
}

static bool is_exhaustive(const mdl_mapping *m)
{
    const struct region band = band_region(m);
    return region_size(&band) == m->span;
}

static size_t count_pieces(const mdl_mapping *m, uint64_t)
{
    return is_known(m, PARTIAL) ? 3 : 1;
}

static void piece(const mdl_mapping *m, size_t k, struct piece *piece)
{
    const struct region band = band_region(m);
    piece->absent = k > 0;
    if (k == 0)
        piece->region = band;
    else if (k == 1)
        piece->region.lowest = band.highest + 1;
    else
        piece->region.highest = band.lowest - 1;
    (void)strides(m, piece->matrix_strides);
}

/* Offsets are linear within a band, so the neighbours of the origin settle it. */
static mdl_answer equal(const mdl_mapping *a, const mdl_mapping *b)
{
    bool same = band_region(a).lowest == band_region(b).lowest &&
                band_region(a).highest == band_region(b).highest;
    for (int64_t corner = 1; corner < 4; corner++) {
        const int64_t index[2] = {corner / 2, corner % 2};
        same &= mdl_offset(a, index) == mdl_offset(b, index);
    }
    return answer_if(same);
}

static void describe(const mdl_mapping *m, struct text *text)
{
    static const char *const orders[] = {[MDL_BAND_BY_COLUMNS] = "columns",
                                         [MDL_BAND_BY_ROWS] = "rows",
                                         [MDL_BAND_BY_DIAGONALS] = "diagonals",
                                         [MDL_BAND_BY_DIAGONALS_T] = "transposed diagonals"};
    const struct band *band = band_of(m);
    TEXT_APPEND(text, " lower %" PRId64 " upper %" PRId64 " by %s ld %" PRId64, band->lower,
                band->upper, orders[band->order], band->leading_dimension);
}

static size_t parameters(const mdl_mapping *m, int64_t *numbers)
{
    numbers[0] = band_of(m)->lower;
    numbers[1] = band_of(m)->upper;
    numbers[2] = band_of(m)->order;
    numbers[3] = band_of(m)->leading_dimension;
    return 4;
}

static mdl_status from_parameters(mdl_layout_kind, size_t rank, const int64_t *extents,
                                  size_t count, const int64_t *numbers, mdl_mapping **out)
{
    REQUIRE(rank == 2 && count == 4 && is_below(numbers[2], MDL_BAND_BY_DIAGONALS_T + 1),
            MDL_ERROR_BAD_PARAMETERS);
    return mdl_layout_band(extents[0], extents[1], numbers[0], numbers[1],
                           (mdl_band_order)numbers[2], numbers[3], out);
}

/* Only a band that covers the whole matrix can equal another layout, which is then strided. */
static mdl_status convert(const mdl_mapping *m, mdl_layout_kind, mdl_mapping **out)
{
    int64_t steps[MDL_MAX_RANK];
    mdl_status status = m->rank == 2 ? m->layout->strides(m, steps) : MDL_ERROR_NOT_STRIDED;
    REQUIRE(status == MDL_OK, status == MDL_ERROR_NOT_STRIDED ? MDL_ERROR_NOT_CONVERTIBLE : status);
    status = MDL_ERROR_NOT_CONVERTIBLE;
    for (int k = 0; k <= MDL_BAND_BY_DIAGONALS_T && status == MDL_ERROR_NOT_CONVERTIBLE; k++) {
        const mdl_band_order order = (mdl_band_order)k;
        const size_t along = place_axis(order);
        const bool by_diagonals = diagonals_are_lines(order);
        int64_t ld = 0;
        if (m->size > 0 && m->extents[along] > 1)
            ld = by_diagonals ? 1 - steps[along] : 1 + steps[along];
        else if (m->size > 0 && by_diagonals && m->extents[!along] > 1)
            ld = steps[!along];
        int64_t widths[2];
        widths[along] = by_diagonals && ld > 0 ? m->origin / ld : m->origin;
        widths[!along] = m->size > 0 ? m->extents[!along] - 1 : 0;
        status = mdli_keep_if_equal(
            m, mdl_layout_band(m->extents[0], m->extents[1], widths[0], widths[1], order, ld, out),
            out);
    }
    return status;
}

static mdl_status transpose(const mdl_mapping *m, mdl_mapping **out)
{
    const struct band *band = band_of(m);
    return mdl_layout_band(m->extents[1], m->extents[0], band->upper, band->lower,
                           (mdl_band_order)(band->order ^ 1), band->leading_dimension, out);
}

const struct layout mdli_band_layout = {
    .offset = offset,
    .index = index_at,
    .strides = strides,
    .is_exhaustive = is_exhaustive,
    .count_pieces = count_pieces,
    .piece = piece,
    .equal = equal,
    .describe = describe,
    .parameters = parameters,
    .from_parameters = from_parameters,
    .convert = convert,
    .transpose = transpose,
};

/* The highest offset lies at an end of the first or last row or column. */
static mdl_status measure(mdl_mapping *m)
{
    const struct region band = band_region(m);
    const int64_t last[2] = {band.end[0] - 1, band.end[1] - 1};
    const int64_t corners[][2] = {{0, 0},
                                  {0, band.highest},
                                  {-band.lowest, 0},
                                  {last[0], last[0] + band.lowest},
                                  {last[1] - band.highest, last[1]},
                                  {last[0], last[1]}};
    for (size_t k = 0; k < sizeof corners / sizeof *corners; k++) {
        int64_t found;
        REQUIRE(!offset_overflows(band_of(m), corners[k], &found) && found < INT64_MAX,
                MDL_ERROR_OVERFLOW);
        m->span = MAX(m->span, found + 1);
    }
    m->origin = offset(m, corners[0]);
    if (band.lowest > 1 - m->extents[0] || band.highest < m->extents[1] - 1)
        m->known |= PARTIAL;
    return MDL_OK;
}

mdl_status mdl_layout_band(int64_t rows, int64_t columns, int64_t lower, int64_t upper,
                           mdl_band_order order, int64_t leading_dimension, mdl_mapping **out)
{
    CLEAR_OUTPUT(out);
    REQUIRE((unsigned)order <= MDL_BAND_BY_DIAGONALS_T, MDL_ERROR_BAD_ENUM);
    REQUIRE(lower >= 0 && upper >= 0, MDL_ERROR_NEGATIVE_BANDWIDTH);
    REQUIRE(lower < INT64_MAX - upper, MDL_ERROR_OVERFLOW);
    const int64_t extents[2] = {rows, columns};
    const int64_t least =
        diagonals_are_lines(order) ? MAX(extents[place_axis(order)], 1) : lower + upper + 1;
    REQUIRE(leading_dimension == 0 || leading_dimension >= least, MDL_ERROR_LEADING_DIMENSION);
    mdl_mapping *m;
    TRY(mdli_new_mapping(&mdli_band_layout, MDL_LAYOUT_BAND, 2, extents, sizeof(struct band), &m));
    *(struct band *)mapping_state(m) =
        (struct band){.lower = lower,
                      .upper = upper,
                      .leading_dimension = MAX(leading_dimension, least),
                      .order = order};
    m->always = m->known = UNIQUE;
    if (m->size > 0 && measure(m) != MDL_OK) {
        free(m);
        return MDL_ERROR_OVERFLOW;
    }
    *out = m;
    return MDL_OK;
}
