/* Packing and unpacking the faces of a cube: a copy plan beside MPI with a subarray datatype. */
#include <mdlayout/mpi.h>
#include <string.h>

#include "../bindings/check.h"
#include "timing.h"

typedef struct face {
    unsigned char *cube;
    unsigned char *corner; /* The face's lowest address. */
    size_t span_bytes;
    unsigned char *message;
    int message_bytes;
    mdl_plan *pack;
    mdl_plan *unpack;
    MPI_Datatype type;
} face;

static void pack_by_plan(void *context, size_t repeats)
{
    const face *f = context;
    while (repeats--)
        mdl_plan_run(f->pack, f->message, (size_t)f->message_bytes, f->corner, f->span_bytes);
}

static void unpack_by_plan(void *context, size_t repeats)
{
    const face *f = context;
    while (repeats--)
        mdl_plan_run(f->unpack, f->corner, f->span_bytes, f->message, (size_t)f->message_bytes);
}

static void pack_by_mpi(void *context, size_t repeats)
{
    const face *f = context;
    while (repeats--)
        MPI_Pack(f->cube, 1, f->type, f->message, f->message_bytes, &(int){0}, MPI_COMM_SELF);
}

static void unpack_by_mpi(void *context, size_t repeats)
{
    const face *f = context;
    while (repeats--)
        MPI_Unpack(f->message, f->message_bytes, &(int){0}, f->cube, 1, f->type, MPI_COMM_SELF);
}

/* The outermost `depth` layers along `axis` of a cube of side `n` inside a halo that deep. */
static face make_face(int n, int depth, int axis, MPI_Datatype element, size_t element_size)
{
    int side = n + 2 * depth;
    int sizes[] = {side, side, side};
    int counts[] = {n, n, n};
    int starts[] = {depth, depth, depth};
    counts[axis] = depth;
    mdl_slice slices[3];
    for (int k = 0; k < 3; k++)
        slices[k] = (mdl_slice){MDL_SLICE_RANGE, starts[k], counts[k], 1};

    face f = {.message_bytes = n * n * depth * (int)element_size};
    mdl_mapping *cube;
    mdl_mapping *view;
    mdl_mapping *dense;
    int64_t offset;
    size_t cube_bytes;
    CHECK(mdl_layout_right(3, (int64_t[]){side, side, side}, &cube) == MDL_OK);
    CHECK(mdl_submapping(cube, 3, slices, &view, &offset) == MDL_OK);
    CHECK(mdl_layout_right(3, mdl_extents(view), &dense) == MDL_OK);
    CHECK(mdl_plan_copy(dense, view, element_size, &f.pack) == MDL_OK);
    CHECK(mdl_plan_copy(view, dense, element_size, &f.unpack) == MDL_OK);
    CHECK(mdl_required_bytes(cube, element_size, &cube_bytes) == MDL_OK);
    CHECK(mdl_required_bytes(view, element_size, &f.span_bytes) == MDL_OK);
    mdl_free(cube);
    mdl_free(view);
    mdl_free(dense);
    MPI_Type_create_subarray(3, sizes, counts, starts, MPI_ORDER_C, element, &f.type);
    MPI_Type_commit(&f.type);

    f.cube = malloc(cube_bytes);
    f.message = malloc((size_t)f.message_bytes);
    CHECK(f.cube && f.message);
    f.corner = f.cube + (size_t)offset * element_size;
    for (size_t k = 0; k < cube_bytes; k++)
        f.cube[k] = (unsigned char)(k % 251);
    return f;
}

/* Each side must read back what the other wrote. */
static void check_agreement(face *f)
{
    size_t bytes = (size_t)f->message_bytes;
    unsigned char *wanted = malloc(bytes);
    CHECK(wanted != nullptr);
    pack_by_mpi(f, 1);
    memcpy(wanted, f->message, bytes);
    memset(f->message, 0, bytes);
    unpack_by_plan(f, 1);
    pack_by_mpi(f, 1);
    CHECK(f->message[0] == 0 && memcmp(f->message, f->message + 1, bytes - 1) == 0);
    memcpy(f->message, wanted, bytes);
    unpack_by_mpi(f, 1);
    memset(f->message, 0, bytes);
    pack_by_plan(f, 1);
    CHECK(memcmp(f->message, wanted, bytes) == 0);
    free(wanted);
}

static void race(int n, int depth, int axis, MPI_Datatype element, size_t element_size)
{
    face f = make_face(n, depth, axis, element, element_size);
    check_agreement(&f);
    contestant c[] = {{.run = pack_by_plan, .context = &f},
                      {.run = pack_by_mpi, .context = &f},
                      {.run = unpack_by_plan, .context = &f},
                      {.run = unpack_by_mpi, .context = &f}};
    /* Apart, so that no pack pays for writing back the lines that an unpack left dirty. */
    time_contestants(c, 2, 25);
    time_contestants(c + 2, 2, 25);
    printf("%4d %5d %4d %5zu %9.2f %9.2f %6.2f %9.2f %10.2f %6.2f\n", n, depth, axis, element_size,
           1e6 * c[0].seconds, 1e6 * c[1].seconds, c[1].seconds / c[0].seconds, 1e6 * c[2].seconds,
           1e6 * c[3].seconds, c[3].seconds / c[2].seconds);
    mdl_plan_free(f.pack);
    mdl_plan_free(f.unpack);
    MPI_Type_free(&f.type);
    free(f.cube);
    free(f.message);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    puts("Times are in microseconds. The face along axis 2 is the strided one.");
    puts("side depth axis bytes      pack  MPI_Pack  ratio    unpack MPI_Unpack  ratio");
    for (int axis = 0; axis < 3; axis++) {
        for (int n = 16; n <= 256; n *= 4) {
            race(n, 1, axis, MPI_DOUBLE, sizeof(double));
            race(n, 3, axis, MPI_FLOAT, sizeof(float));
        }
    }
    MPI_Finalize();
    return 0;
}
