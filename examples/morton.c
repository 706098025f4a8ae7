/* The least that a user-defined layout needs: Morton (Z) order, and a copy into it. */
#include <mdlayout/mdlayout.h>
#include <stdio.h>
#include <stdlib.h>

static const int64_t extents[] = {4, 4};

/* The bits of the row and of the column take turns. */
static int64_t morton_offset(void *context, const int64_t *index)
{
    (void)context;
    int64_t offset = 0;
    for (int bit = 0; (index[0] | index[1]) >> bit; bit++)
        offset |= ((index[0] >> bit & 1) * 2 + (index[1] >> bit & 1)) << 2 * bit;
    return offset;
}

static int64_t morton_span(void *context)
{
    return morton_offset(context, (const int64_t[]){extents[0] - 1, extents[1] - 1}) + 1;
}

int main(void)
{
    const mdl_layout_table table = {
        .struct_size = sizeof table,
        .offset = morton_offset,
        .required_span_size = morton_span,
    };
    const char by_rows[] = "abef"
                           "cdgh"
                           "ijmn"
                           "klop";
    char in_z_order[sizeof by_rows] = "";

    mdl_mapping *morton = NULL;
    mdl_mapping *row_major = NULL;
    mdl_status status = mdl_layout_custom(2, extents, &table, NULL, &morton);
    if (status == MDL_OK)
        status = mdl_layout_right(2, extents, &row_major);
    if (status == MDL_OK)
        status = mdl_copy(in_z_order, sizeof in_z_order, morton, by_rows, sizeof by_rows, row_major,
                          sizeof(char));
    if (status == MDL_OK)
        puts(in_z_order); /* abcdefghijklmnop */
    else
        (void)fprintf(stderr, "morton: %s\n", mdl_status_message(status));
    mdl_free(morton);
    mdl_free(row_major);
    return status == MDL_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
