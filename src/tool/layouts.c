#include "layouts.h"

#include "words.h"

#include <stdlib.h>

static mdl_status make_right(const array_request *a, mdl_mapping **out)
{
    return a->given & ONLY(OPT_PADDING)
               ? mdl_layout_right_padded(a->extents.count, a->extents.items, a->padding, out)
               : mdl_layout_right(a->extents.count, a->extents.items, out);
}

static mdl_status make_left(const array_request *a, mdl_mapping **out)
{
    return a->given & ONLY(OPT_PADDING)
               ? mdl_layout_left_padded(a->extents.count, a->extents.items, a->padding, out)
               : mdl_layout_left(a->extents.count, a->extents.items, out);
}

static mdl_status make_relaxed(const array_request *a, mdl_mapping **out)
{
    return mdl_layout_stride_relaxed(a->extents.count, a->extents.items, a->strides.items, out);
}

/* Strides without a layout's name may be any. */
static mdl_status make_stride(const array_request *a, mdl_mapping **out)
{
    mdl_status status =
        mdl_layout_stride(a->extents.count, a->extents.items, a->strides.items, out);
    return status == MDL_OK || a->layout_name ? status : make_relaxed(a, out);
}

static mdl_status make_blocked(const array_request *a, mdl_mapping **out)
{
    return mdl_layout_blocked(a->extents.count, a->extents.items, a->levels.counts, a->levels.items,
                              out);
}

static mdl_status make_tiled(const array_request *a, mdl_mapping **out)
{
    return mdl_layout_tiled(a->extents.count, a->extents.items, a->tile.items, a->tile_order,
                            a->order, out);
}

static mdl_status make_tagged(const array_request *a, mdl_mapping **out)
{
    return mdl_layout_tagged(a->extents.count, a->extents.items, a->tag, out);
}

/* One number may stand for both extents, and for both bandwidths. */
static mdl_status make_band(const array_request *a, mdl_mapping **out)
{
    bool rows = a->given & ONLY(OPT_ORDER) && a->order == MDL_ROW_MAJOR;
    mdl_band_order order = a->by_diagonals
                               ? (rows ? MDL_BAND_BY_DIAGONALS : MDL_BAND_BY_DIAGONALS_T)
                               : (rows ? MDL_BAND_BY_ROWS : MDL_BAND_BY_COLUMNS);
    return mdl_layout_band(a->extents.items[0], a->extents.items[a->extents.count - 1],
                           a->bands.items[0], a->bands.items[a->bands.count - 1], order,
                           a->leading_dimension, out);
}

static mdl_status make_rfp(const array_request *a, mdl_mapping **out)
{
    return mdl_layout_rfp(a->extents.items[0], a->triangle, a->transposed, out);
}

static mdl_status make_packed(const array_request *a, mdl_mapping **out)
{
    return mdl_layout_blas_packed(a->extents.items[0], a->triangle, a->order, out);
}

typedef enum shape_rule { ANY_SHAPE, MATRIX, SQUARE } shape_rule;

typedef struct layout {
    const char *const *names; /* Messages use the first. */
    mdl_status (*make)(const array_request *, mdl_mapping **);
    option_set needs;      /* One option at most, which also implies the layout. */
    option_set implied_by; /* The same, for an option that has a default. */
    option_set takes;      /* Besides those two. */
    shape_rule shape;
} layout;

const char LAYOUT_NAMES[] = "right, left, right_padded, left_padded, stride, stride_relaxed, "
                            "blocked, tiled, band, blas_packed or rfp";

/* The first is the default. Where several fit a name, or there is no name, the options decide. */
static const layout LAYOUTS[] = {
    {.names = NAMES("right", "layout_right", "row", "row_major", "c"),
     .make = make_right,
     .takes = ONLY(OPT_PADDING)},
    {.names =
         NAMES("left", "layout_left", "column", "column_major", "col", "col_major", "f", "fortran"),
     .make = make_left,
     .takes = ONLY(OPT_PADDING)},
    {.names = NAMES("stride", "layout_stride", "strided"),
     .make = make_stride,
     .needs = ONLY(OPT_STRIDES)},
    {.names = NAMES("stride_relaxed", "layout_stride_relaxed"),
     .make = make_relaxed,
     .needs = ONLY(OPT_STRIDES)},
    {.names = NAMES("blocked"), .make = make_blocked, .needs = ONLY(OPT_LEVELS)},
    {.names = NAMES("tiled", "blocked", "chunked"),
     .make = make_tiled,
     .needs = ONLY(OPT_TILE),
     .takes = ONLY(OPT_TILE_ORDER) | ONLY(OPT_ORDER)},
    {.names = NAMES("blocked", "tagged"), .make = make_tagged, .needs = ONLY(OPT_TAG)},
    {.names = NAMES("band", "banded"),
     .make = make_band,
     .needs = ONLY(OPT_BANDS),
     .takes = ONLY(OPT_LEADING_DIMENSION) | ONLY(OPT_ORDER),
     .shape = MATRIX},
    {.names = NAMES("rfp"),
     .make = make_rfp,
     .implied_by = ONLY(OPT_TRANSR),
     .takes = ONLY(OPT_TRIANGLE),
     .shape = SQUARE},
    {.names = NAMES("blas_packed", "layout_blas_packed", "packed"),
     .make = make_packed,
     .implied_by = ONLY(OPT_TRIANGLE),
     .takes = ONLY(OPT_ORDER),
     .shape = SQUARE},
    {.names = NAMES("right_padded", "layout_right_padded"),
     .make = make_right,
     .needs = ONLY(OPT_PADDING)},
    {.names = NAMES("left_padded", "layout_left_padded"),
     .make = make_left,
     .needs = ONLY(OPT_PADDING)},
};

/* `name` may be nullptr. Returns nullptr if it is unknown. */
static const layout *find_layout(const char *name, option_set given)
{
    const layout *first = nullptr;
    for (const layout *l = LAYOUTS; l < LAYOUTS + sizeof LAYOUTS / sizeof *LAYOUTS; l++) {
        if (name && !spells_any(name, l->names))
            continue;
        if (given & (l->needs | l->implied_by))
            return l;
        first = first ? first : l;
    }
    return first;
}

bool is_layout_name(const char *text)
{
    return find_layout(text, 0);
}

/* An option that would have no effect is a mistake. */
static int check_options(const layout *l, const array_request *a)
{
    option_set allowed = l->needs | l->implied_by | l->takes;
    if (a->given & ONLY(OPT_RESHAPE))
        allowed |= ONLY(OPT_ORDER);
    if (l->make == make_blocked && !(a->given & l->needs))
        return complain(EXIT_USAGE, "blocked needs --levels, --tile or --tag");
    for (option_id id = 0; id < OPT_ORDER; id++) {
        if (l->needs & ~a->given & ONLY(id))
            return complain(EXIT_USAGE, "%s needs --%s", *l->names, option_name(id));
        if (a->given & ~allowed & ONLY(id))
            return complain(EXIT_USAGE, "%s takes no --%s", *l->names, option_name(id));
    }
    if (a->given & ~allowed & ONLY(OPT_ORDER))
        return complain(EXIT_USAGE, "--order is for tiled, band, blas_packed and --reshape; "
                                    "the column-major layout is called left");
    if (a->by_diagonals && !(a->given & ONLY(OPT_BANDS)))
        return complain(EXIT_USAGE, "only a band can be stored by diagonals");
    return EXIT_SUCCESS;
}

static int check_counts(const layout *l, const array_request *a)
{
    size_t rank = a->extents.count;
    const struct {
        option_id id;
        size_t count;
        const char *what;
    } per_axis[] = {
        {.id = OPT_STRIDES, .count = a->strides.count, .what = "strides"},
        {.id = OPT_TILE, .count = a->tile.count, .what = "tile extents"},
        {.id = OPT_LEVELS, .count = a->levels.rank, .what = "lists of levels, with / between them"},
    };
    for (size_t k = 0; k < sizeof per_axis / sizeof *per_axis; k++)
        if (a->given & ONLY(per_axis[k].id) && per_axis[k].count != rank)
            return complain(EXIT_USAGE, "a shape of rank %zu needs as many %s, not %zu", rank,
                            per_axis[k].what, per_axis[k].count);
    if (a->given & ONLY(OPT_BANDS) && a->bands.count != 1 && a->bands.count != 2)
        return complain(EXIT_USAGE, "--bands needs LOWER,UPPER, or one number for both");
    bool is_matrix = rank == 1 || rank == 2;
    if (l->shape == MATRIX && !is_matrix)
        return complain(EXIT_USAGE, "%s needs the shape of a matrix, such as 4x5", *l->names);
    if (l->shape == SQUARE && (!is_matrix || a->extents.items[0] != a->extents.items[rank - 1]))
        return complain(EXIT_USAGE, "%s needs a square shape, such as 4x4", *l->names);
    return EXIT_SUCCESS;
}

int make_layout(const array_request *a, mdl_mapping **out)
{
    const layout *l = find_layout(a->layout_name, a->given);
    if (check_options(l, a) != EXIT_SUCCESS || check_counts(l, a) != EXIT_SUCCESS)
        return EXIT_USAGE;
    mdl_status status = l->make(a, out);
    if (status != MDL_OK)
        return complain(EXIT_REFUSED, "cannot make the layout: %s", mdl_status_message(status));
    return EXIT_SUCCESS;
}
