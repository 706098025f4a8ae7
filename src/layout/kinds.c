/* The calls that are given a kind, and no mapping of it. */
#include "base/compiler.h"
#include "layout/families.h"

static const struct {
    const char *name;
    const struct layout *layout;
} kinds[] = {
    [MDL_LAYOUT_LEFT] = {.name = "left", .layout = &mdli_strided_layout},
    [MDL_LAYOUT_RIGHT] = {.name = "right", .layout = &mdli_strided_layout},
    [MDL_LAYOUT_STRIDE] = {.name = "stride", .layout = &mdli_strided_layout},
    [MDL_LAYOUT_LEFT_PADDED] = {.name = "left_padded", .layout = &mdli_strided_layout},
    [MDL_LAYOUT_RIGHT_PADDED] = {.name = "right_padded", .layout = &mdli_strided_layout},
    [MDL_LAYOUT_BLAS_PACKED] = {.name = "blas_packed", .layout = &mdli_packed_layout},
    [MDL_LAYOUT_STRIDE_RELAXED] = {.name = "stride_relaxed", .layout = &mdli_strided_layout},
    [MDL_LAYOUT_CUSTOM] = {.name = "custom", .layout = &mdli_custom_layout},
    [MDL_LAYOUT_BLOCKED] = {.name = "blocked", .layout = &mdli_blocked_layout},
    [MDL_LAYOUT_BAND] = {.name = "band", .layout = &mdli_band_layout},
    [MDL_LAYOUT_RFP] = {.name = "rfp", .layout = &mdli_rfp_layout},
};

const char *mdl_kind_name(mdl_layout_kind kind)
{
    return (size_t)kind < COUNT_OF(kinds) ? kinds[kind].name : "none";
}

mdl_status mdl_convert(const mdl_mapping *m, mdl_layout_kind kind, mdl_mapping **out)
{
    CLEAR_OUTPUT(out);
    REQUIRE(m, MDL_ERROR_NULL_POINTER);
    if (kind == m->kind)
        return mdl_clone(m, out);
    REQUIRE((size_t)kind < COUNT_OF(kinds), MDL_ERROR_BAD_ENUM);
    REQUIRE(kinds[kind].layout->convert, MDL_ERROR_NOT_CONVERTIBLE);
    return kinds[kind].layout->convert(m, kind, out);
}

mdl_status mdl_layout_from_parameters(mdl_layout_kind kind, size_t rank, const int64_t *extents,
                                      size_t count, const int64_t *parameters, mdl_mapping **out)
{
    CLEAR_OUTPUT(out);
    REQUIRE((size_t)kind < COUNT_OF(kinds), MDL_ERROR_BAD_ENUM);
    TRY(check_rank(rank, extents));
    REQUIRE(parameters || count == 0, MDL_ERROR_NULL_POINTER);
    REQUIRE(kinds[kind].layout->from_parameters, MDL_ERROR_NOT_CONVERTIBLE);
    return kinds[kind].layout->from_parameters(kind, rank, extents, count, parameters, out);
}
