/**
 * @file
 * MPI datatypes from strided mappings. It compiles against your own `<mpi.h>`, MPI 3.0 or later.
 */
#ifndef MDLAYOUT_MPI_H
#define MDLAYOUT_MPI_H

#include <limits.h>
#include <mdlayout/mdlayout.h>
#include <mpi.h>

/** @cond */
static inline void mdl_detail_mpi_free(MPI_Datatype *type)
{
    if (*type != MPI_DATATYPE_NULL)
        MPI_Type_free(type);
}

/* `count` copies of `type`, `stride` bytes apart. */
static inline int mdl_detail_mpi_repeat(int64_t count, MPI_Aint stride, MPI_Datatype type,
                                        MPI_Datatype *out)
{
    const int block = 1 << 30;
    MPI_Datatype inner = MPI_DATATYPE_NULL;
    if (count <= INT_MAX) {
        /* Not MPI_Type_create_hvector: Open MPI 4.1 takes a stride of -1 for "contiguous". */
        int error = MPI_Type_create_resized(type, 0, stride, &inner);
        if (error == MPI_SUCCESS)
            error = MPI_Type_contiguous((int)count, inner, out);
        mdl_detail_mpi_free(&inner);
        return error;
    }

    /* Counts are ints, so a longer axis becomes whole blocks and then a rest. */
    int64_t blocks = (count - 1) / block;
    int ones[2] = {1, 1};
    MPI_Aint starts[2] = {0, (MPI_Aint)(blocks * block) * stride};
    MPI_Datatype parts[2] = {MPI_DATATYPE_NULL, MPI_DATATYPE_NULL};
    int error = mdl_detail_mpi_repeat(block, stride, type, &inner);
    if (error == MPI_SUCCESS)
        error = mdl_detail_mpi_repeat(blocks, stride * block, inner, &parts[0]);
    if (error == MPI_SUCCESS)
        error = mdl_detail_mpi_repeat(count - blocks * block, stride, type, &parts[1]);
    if (error == MPI_SUCCESS)
        error = MPI_Type_create_struct(2, ones, starts, parts, out);
    mdl_detail_mpi_free(&inner);
    mdl_detail_mpi_free(&parts[0]);
    mdl_detail_mpi_free(&parts[1]);
    return error;
}
/** @endcond */

/**
 * A committed datatype that holds the elements of `m` in row-major index order; for column-major
 * order, pass its mdl_transpose(). Use it with the array's data pointer, and release it with
 * `MPI_Type_free`. Its lower bound is 0 and its extent is the span, in extents of `element`. Axes
 * may be longer than `INT_MAX`. MPI allows receiving into it only if `m` is unique.
 *
 * On failure `*out` is `MPI_DATATYPE_NULL`. Fails with #MDL_ERROR_NOT_STRIDED, with
 * #MDL_ERROR_ZERO_ELEMENT_SIZE unless the extent of `element` is positive, with
 * #MDL_ERROR_TOO_MANY_BYTES for the span or the message, or with #MDL_ERROR_MPI if MPI's error
 * handler lets a failed call return.
 */
static inline mdl_status mdl_to_mpi_datatype(const mdl_mapping *m, MPI_Datatype element,
                                             MPI_Datatype *out)
{
    if (out)
        *out = MPI_DATATYPE_NULL;
    if (!out || element == MPI_DATATYPE_NULL)
        return MDL_ERROR_NULL_POINTER;
    MPI_Aint lower_bound;
    MPI_Aint element_size;
    if (MPI_Type_get_extent(element, &lower_bound, &element_size) != MPI_SUCCESS)
        return MDL_ERROR_MPI;
    size_t bytes;
    mdl_status status = mdl_required_bytes(m, element_size > 0 ? (size_t)element_size : 0, &bytes);
    if (status != MDL_OK)
        return status;
    if (mdl_size(m) > PTRDIFF_MAX / element_size)
        return MDL_ERROR_TOO_MANY_BYTES;

    mdl_mapping *merged;
    int64_t strides[MDL_MAX_RANK];
    status = mdl_coalesce(m, MDL_ROW_MAJOR, &merged);
    if (status == MDL_OK)
        status = mdl_strides(merged, strides);
    if (status != MDL_OK) {
        mdl_free(merged);
        return status;
    }

    int one = 1;
    MPI_Aint origin = (MPI_Aint)mdl_origin(m) * element_size;
    MPI_Datatype type = MPI_DATATYPE_NULL;
    int error = MPI_Type_create_hindexed(1, &one, &origin, element, &type);
    for (size_t axis = mdl_rank(merged); error == MPI_SUCCESS && axis-- > 0;) {
        MPI_Datatype inner = type;
        type = MPI_DATATYPE_NULL;
        error = mdl_detail_mpi_repeat(mdl_extents(merged)[axis],
                                      (MPI_Aint)strides[axis] * element_size, inner, &type);
        MPI_Type_free(&inner);
    }
    mdl_free(merged);
    if (error == MPI_SUCCESS)
        error = MPI_Type_create_resized(type, 0, (MPI_Aint)bytes, out);
    if (error == MPI_SUCCESS && (error = MPI_Type_commit(out)) != MPI_SUCCESS)
        MPI_Type_free(out);
    mdl_detail_mpi_free(&type);
    return error == MPI_SUCCESS ? MDL_OK : MDL_ERROR_MPI;
}

#endif
