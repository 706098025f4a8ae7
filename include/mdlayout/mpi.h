/**
 * @file
 * MPI datatypes from strided and blocked mappings. It compiles against your own `<mpi.h>`, MPI 3.0
 * or later.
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

/* Replaces `*type` by `level.extent` copies of it. */
static inline int mdl_detail_mpi_grow(MPI_Datatype *type, mdl_level level, MPI_Aint element_size)
{
    if (level.extent == 1)
        return MPI_SUCCESS;
    MPI_Datatype inner = *type;
    *type = MPI_DATATYPE_NULL;
    int error =
        mdl_detail_mpi_repeat(level.extent, (MPI_Aint)level.stride * element_size, inner, type);
    MPI_Type_free(&inner);
    return error;
}

/* Replaces `*type` by one copy of it for each coordinate along `axis`. The axis is cut into the
 * longest stretches of whole blocks: with levels of 4 and 5, positions 3 to 13 are one element, two
 * blocks, and two elements. There are at most two stretches for each level. */
static inline mdl_status mdl_detail_mpi_add_axis(MPI_Datatype *type, const mdl_mapping *m,
                                                 size_t axis, MPI_Aint element_size)
{
    int64_t first;
    size_t count;
    mdl_level levels[MDL_MAX_LEVELS];
    mdl_status status = mdl_levels(m, axis, &first, &count, levels);
    if (status != MDL_OK || mdl_extents(m)[axis] == 1)
        return status;

    int stretches = 0;
    int ones[2 * MDL_MAX_LEVELS];
    MPI_Aint starts[2 * MDL_MAX_LEVELS];
    MPI_Datatype types[2 * MDL_MAX_LEVELS];
    int64_t index[MDL_MAX_RANK] = {0};
    int error = MPI_SUCCESS;
    while (error == MPI_SUCCESS && index[axis] < mdl_extents(m)[axis]) {
        MPI_Datatype *stretch = &types[stretches];
        error = MPI_Type_dup(*type, stretch);
        if (error != MPI_SUCCESS)
            break;
        ones[stretches] = 1;
        starts[stretches++] = (MPI_Aint)(mdl_offset(m, index) - mdl_origin(m)) * element_size;
        int64_t digits = first + index[axis];
        int64_t left = mdl_extents(m)[axis] - index[axis];
        int64_t length = 1;
        for (size_t k = 0; error == MPI_SUCCESS && k < count; k++) {
            mdl_level taken = levels[k];
            taken.extent -= digits % taken.extent;
            if (taken.extent > left / length)
                taken.extent = left / length;
            error = mdl_detail_mpi_grow(stretch, taken, element_size);
            length *= taken.extent;
            if (taken.extent < levels[k].extent)
                break;
            digits /= taken.extent;
        }
        index[axis] += length;
    }
    mdl_detail_mpi_free(type);
    if (error == MPI_SUCCESS)
        error = stretches == 1 ? MPI_Type_dup(types[0], type)
                               : MPI_Type_create_struct(stretches, ones, starts, types, type);
    while (stretches > 0)
        mdl_detail_mpi_free(&types[--stretches]);
    return error == MPI_SUCCESS ? MDL_OK : MDL_ERROR_MPI;
}
/** @endcond */

/**
 * A committed datatype that holds the elements of `m` in row-major index order; for column-major
 * order, pass its mdl_transpose(). Use it with the array's data pointer, and release it with
 * `MPI_Type_free`. Its lower bound is 0 and its extent is the span, in extents of `element`. Axes
 * may be longer than `INT_MAX`. MPI allows receiving into it only if `m` is unique.
 *
 * On failure `*out` is `MPI_DATATYPE_NULL`. Fails with #MDL_ERROR_NOT_STRIDED unless `m` is strided
 * or blocked, with #MDL_ERROR_ZERO_ELEMENT_SIZE unless the extent of `element` is positive, with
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

    /* Fewer axes make a simpler datatype, where the layout has that view. */
    mdl_mapping *merged = NULL;
    const mdl_mapping *axes = mdl_coalesce(m, MDL_ROW_MAJOR, &merged) == MDL_OK ? merged : m;
    int count = mdl_size(m) != 0;
    MPI_Aint origin = (MPI_Aint)mdl_origin(m) * element_size;
    MPI_Datatype type = MPI_DATATYPE_NULL;
    if (MPI_Type_create_hindexed(1, &count, &origin, element, &type) != MPI_SUCCESS)
        status = MDL_ERROR_MPI;
    for (size_t axis = count ? mdl_rank(axes) : 0; status == MDL_OK && axis-- > 0;)
        status = mdl_detail_mpi_add_axis(&type, axes, axis, element_size);
    mdl_free(merged);
    if (status == MDL_OK &&
        (MPI_Type_create_resized(type, 0, (MPI_Aint)bytes, out) != MPI_SUCCESS ||
         MPI_Type_commit(out) != MPI_SUCCESS)) {
        mdl_detail_mpi_free(out);
        status = MDL_ERROR_MPI;
    }
    mdl_detail_mpi_free(&type);
    return status;
}

#endif
