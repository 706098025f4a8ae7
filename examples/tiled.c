/* A user-defined layout: a matrix stored as square tiles, each of them row-major. */
#include <inttypes.h>
#include <mdlayout/mdlayout.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct tiling {
    int64_t rows, columns;
    int64_t side; /* Tiles at the edges take a whole tile's room, which leaves gaps. */
} tiling;

static int64_t tiles_across(const tiling *t)
{
    return (t->columns + t->side - 1) / t->side;
}

static int64_t tiled_offset(void *context, const int64_t *index)
{
    const tiling *t = context;
    int64_t tile = index[0] / t->side * tiles_across(t) + index[1] / t->side;
    return (tile * t->side + index[0] % t->side) * t->side + index[1] % t->side;
}

static int64_t tiled_span(void *context)
{
    const tiling *t = context;
    return tiled_offset(context, (const int64_t[]){t->rows - 1, t->columns - 1}) + 1;
}

/* This and is_unique are optional: they save the library from visiting every index. */
static bool tiled_index(void *context, int64_t offset, int64_t *index)
{
    const tiling *t = context;
    int64_t tile = offset / (t->side * t->side);
    index[0] = tile / tiles_across(t) * t->side + offset / t->side % t->side;
    index[1] = tile % tiles_across(t) * t->side + offset % t->side;
    return index[0] < t->rows && index[1] < t->columns;
}

static bool yes(void *context)
{
    (void)context;
    return true;
}

static mdl_status layout_tiled(tiling parameters, mdl_mapping **out)
{
    static const mdl_layout_table table = {
        .struct_size = sizeof table,
        .offset = tiled_offset,
        .required_span_size = tiled_span,
        .destroy = free,
        .index = tiled_index,
        .is_always_unique = yes,
    };
    tiling *context = malloc(sizeof *context);
    if (!context)
        return MDL_ERROR_OUT_OF_MEMORY;
    *context = parameters;
    const int64_t extents[] = {parameters.rows, parameters.columns};
    mdl_status status = mdl_layout_custom(2, extents, &table, context, out);
    if (status != MDL_OK)
        free(context);
    return status;
}

int main(void)
{
    mdl_mapping *tiled = NULL;
    mdl_status status = layout_tiled((tiling){.rows = 4, .columns = 5, .side = 2}, &tiled);
    if (status == MDL_OK)
        status = mdl_verify(tiled, 0, NULL); /* Do the functions keep their promises? */
    if (status != MDL_OK) {
        (void)fprintf(stderr, "tiled: %s\n", mdl_status_message(status));
        mdl_free(tiled);
        return EXIT_FAILURE;
    }
    for (int64_t row = 0; row < 4; row++) {
        for (int64_t column = 0; column < 5; column++)
            printf("%3" PRId64, mdl_offset(tiled, (const int64_t[]){row, column}));
        printf("\n");
    }
    printf("span %" PRId64 ", %s\n", mdl_required_span_size(tiled),
           mdl_is_exhaustive(tiled) ? "no gaps" : "with gaps");
    mdl_free(tiled);
    return EXIT_SUCCESS;
}
