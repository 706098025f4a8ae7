/* Every operand becomes a NumPy array onto the same memory, so the rest handles one type. */
#ifndef MDLAYOUT_PYTHON_ARRAYS_H
#define MDLAYOUT_PYTHON_ARRAYS_H

#include "arguments.h"

typedef enum array_use {
    READ_VALUES, /* NumPy must know the element type. */
    READ_BYTES,
    WRITE_BYTES
} array_use;

/* A new reference. Unless it is to be written, `object` may be anything that NumPy converts. */
PyArrayObject *as_array(PyObject *object, array_use use);

/* The same for an object with __dlpack__. */
PyArrayObject *array_from_dlpack(PyObject *object, array_use use);

/* An array's axes, with strides in bytes. */
typedef struct byte_axes {
    size_t rank;
    int64_t extents[MDL_MAX_RANK], strides[MDL_MAX_RANK];
} byte_axes;

/* Leaves out an axis of extent 1, which makes room for the axis that mdl_layout_bytes() adds. */
static inline void append_axis(byte_axes *axes, int64_t extent, int64_t stride)
{
    axes->extents[axes->rank] = extent;
    axes->strides[axes->rank] = stride;
    axes->rank += extent != 1;
}

void read_axes(PyArrayObject *array, byte_axes *axes);

/* Whether it is an array of some library, and not a scalar or a container of Python values. */
bool shares_its_memory(PyObject *object);

#endif
