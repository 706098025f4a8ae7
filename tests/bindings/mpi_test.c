/* mdlayout/mpi.h against a real MPI: its datatypes must move what enumeration says they hold. */
#include <mdlayout/mpi.h>
#include <string.h>

#include "../support/random.h"
#include "check.h"

enum { MAX_RANK = 4, CAPACITY = 1 << 14 };

static void check_transfers(const mdl_mapping *m, MPI_Datatype element, size_t element_size)
{
    static unsigned char array[CAPACITY];
    static unsigned char wanted[CAPACITY];
    static unsigned char message[CAPACITY];
    static unsigned char wanted_back[CAPACITY];
    static unsigned char back[CAPACITY];
    uint64_t state = 1;
    for (size_t k = 0; k < (size_t)mdl_required_span_size(m) * element_size; k++)
        array[k] = (unsigned char)random_next(&state);
    memset(wanted_back, 0, sizeof wanted_back);
    memset(back, 0, sizeof back);

    int count = 0;
    int64_t index[MAX_RANK];
    for (bool more = mdl_first_index(mdl_rank(m), mdl_extents(m), index); more;
         more = mdl_next_index(mdl_rank(m), mdl_extents(m), index)) {
        size_t at = (size_t)mdl_offset(m, index) * element_size;
        memcpy(wanted + (size_t)count++ * element_size, array + at, element_size);
        memcpy(wanted_back + at, array + at, element_size);
    }

    MPI_Datatype type;
    MPI_Aint lower_bound;
    MPI_Aint extent;
    CHECK(mdl_to_mpi_datatype(m, element, &type) == MDL_OK);
    MPI_Type_get_extent(type, &lower_bound, &extent);
    CHECK(lower_bound == 0 && extent == mdl_required_span_size(m) * (MPI_Aint)element_size);
    MPI_Sendrecv(array, 1, type, 0, 0, message, count, element, 0, 0, MPI_COMM_SELF,
                 MPI_STATUS_IGNORE);
    CHECK(memcmp(message, wanted, (size_t)count * element_size) == 0);
    if (mdl_is_unique(m)) {
        MPI_Sendrecv(message, count, element, 0, 0, back, 1, type, 0, 0, MPI_COMM_SELF,
                     MPI_STATUS_IGNORE);
        CHECK(memcmp(back, wanted_back, sizeof back) == 0);
    }
    MPI_Type_free(&type);
}

static void random_strides_transfer_in_index_order(void)
{
    uint64_t state = 2027;
    for (int round = 0; round < 4000; round++) {
        size_t rank = (size_t)random_between(&state, 0, MAX_RANK);
        int64_t extents[MAX_RANK];
        int64_t strides[MAX_RANK];
        int64_t reach = round % 2 ? 3 : 30;
        for (size_t axis = 0; axis < rank; axis++) {
            extents[axis] = random_between(&state, round % 8 ? 1 : 0, 4);
            strides[axis] = random_between(&state, -reach, reach);
        }
        mdl_mapping *m;
        CHECK(mdl_layout_stride_relaxed(rank, extents, strides, &m) == MDL_OK);
        check_transfers(m, MPI_BYTE, 1);
        check_transfers(m, MPI_INT16_T, 2);
        check_transfers(m, MPI_DOUBLE, 8);
        mdl_free(m);
    }
}

static void random_windows_of_blocks_transfer_in_index_order(void)
{
    uint64_t state = 2028;
    for (int round = 0; round < 1500; round++) {
        size_t rank = (size_t)random_between(&state, 1, 2);
        int64_t extents[2];
        size_t counts[2];
        mdl_level levels[6];
        mdl_slice window[2];
        mdl_level *level = levels;
        int64_t dense = 1;
        for (size_t axis = 0; axis < rank; axis++) {
            counts[axis] = (size_t)random_between(&state, 1, 3);
            int64_t room = 1;
            for (size_t k = 0; k < counts[axis]; k++, level++) {
                level->extent = random_between(&state, 1, axis ? 2 : 5);
                int64_t sign = random_between(&state, 0, 1) * 2 - 1;
                level->stride = round % 2 ? sign * dense : random_between(&state, -40, 40);
                dense *= level->extent;
                room *= level->extent;
            }
            extents[axis] = random_between(&state, (room + 1) / 2, room);
            int64_t first = random_between(&state, 0, extents[axis] / 2);
            int64_t count = random_between(&state, round % 16 != 0, extents[axis] - first);
            window[axis] =
                (mdl_slice){.kind = MDL_SLICE_RANGE, .first = first, .count = count, .step = 1};
        }
        mdl_mapping *m;
        mdl_mapping *view;
        int64_t offset;
        CHECK(mdl_layout_blocked(rank, extents, counts, levels, &m) == MDL_OK);
        CHECK(mdl_submapping(m, rank, window, &view, &offset) == MDL_OK);
        check_transfers(m, MPI_BYTE, 1);
        check_transfers(view, MPI_BYTE, 1);
        check_transfers(view, MPI_DOUBLE, 8);
        mdl_free(view);
        mdl_free(m);
    }
}

static void axes_may_be_longer_than_an_int(void)
{
    const int64_t lengths[] = {INT_MAX, INT64_C(1) << 31, (INT64_C(5) << 30) + 7};
    for (size_t k = 0; k < sizeof lengths / sizeof *lengths; k++) {
        for (int64_t stride = -3; stride <= 3; stride += 2) {
            mdl_mapping *m;
            MPI_Datatype type;
            MPI_Count bytes;
            MPI_Count lowest;
            MPI_Count reach;
            CHECK(mdl_layout_stride_relaxed(1, &lengths[k], &stride, &m) == MDL_OK);
            CHECK(mdl_to_mpi_datatype(m, MPI_INT16_T, &type) == MDL_OK);
            MPI_Type_size_x(type, &bytes);
            MPI_Type_get_true_extent_x(type, &lowest, &reach);
            CHECK(bytes == 2 * lengths[k] && lowest == 0 && reach == 2 * mdl_required_span_size(m));
            MPI_Type_free(&type);
            mdl_free(m);
        }
    }
}

static void check_refusal(const mdl_mapping *m, MPI_Datatype element, mdl_status expected)
{
    MPI_Datatype type = MPI_INT;
    CHECK(mdl_to_mpi_datatype(m, element, &type) == expected);
    CHECK(type == MPI_DATATYPE_NULL);
}

static void bad_input_is_refused(void)
{
    mdl_mapping *m;
    CHECK(mdl_layout_blas_packed(3, MDL_UPPER, MDL_ROW_MAJOR, &m) == MDL_OK);
    check_refusal(m, MPI_INT, MDL_ERROR_NOT_STRIDED);
    check_refusal(m, MPI_DATATYPE_NULL, MDL_ERROR_NULL_POINTER);
    check_refusal(nullptr, MPI_INT, MDL_ERROR_NULL_POINTER);
    mdl_free(m);
    CHECK(mdl_layout_band(4, 4, 1, 1, MDL_BAND_BY_COLUMNS, 0, &m) == MDL_OK);
    check_refusal(m, MPI_INT, MDL_ERROR_NOT_STRIDED);
    mdl_free(m);
    for (int64_t stride = 0; stride < 2; stride++) {
        CHECK(mdl_layout_stride_relaxed(1, (int64_t[]){INT64_C(1) << 61}, &stride, &m) == MDL_OK);
        check_refusal(m, MPI_DOUBLE, MDL_ERROR_TOO_MANY_BYTES);
        mdl_free(m);
    }
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    random_strides_transfer_in_index_order();
    random_windows_of_blocks_transfer_in_index_order();
    axes_may_be_longer_than_an_int();
    bad_input_is_refused();
    MPI_Finalize();
    return 0;
}
