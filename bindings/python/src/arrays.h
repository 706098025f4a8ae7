/* Every operand becomes a NumPy array onto the same memory, so the rest handles one type. */
#ifndef MDLAYOUT_PYTHON_ARRAYS_H
#define MDLAYOUT_PYTHON_ARRAYS_H

#include "arguments.h"

/* What will be done with an array besides reading it. The flags combine. */
typedef unsigned array_use;
enum {
    READ = 0,
    KEEP = 1, /* A result may share its memory. */
    WRITE = 2 /* Follow the write with note_write(). */
};

/* A new reference. Unless it is to be written, `object` may be anything that NumPy converts. */
PyArrayObject *as_array(PyObject *object, array_use use);

/* Tells the library that `object` comes from, if that keeps count of writes. */
bool note_write(PyObject *object);

/* Whether it is an array of some library, and not a scalar or a container of Python values. */
bool shares_its_memory(PyObject *object);

/* Whether results may have the array's dtype, which a stand-in forbids. */
bool check_result_dtype(PyArray_Descr *dtype);

/* Makes the new `array`, which may be nullptr, hold a reference to `owner`. */
PyArrayObject *owned_by(PyObject *array, PyObject *owner);

/* The bytes from an array's lowest element to the end of its highest. */
typedef struct byte_range {
    char *start;
    size_t length;
} byte_range;

byte_range range_of(PyArrayObject *array);

/* Writes the extents, and returns the rank. */
static inline size_t shape_of(PyArrayObject *array, int64_t *extents)
{
    for (int axis = 0; axis < PyArray_NDIM(array); axis++)
        extents[axis] = PyArray_DIM(array, axis);
    return (size_t)PyArray_NDIM(array);
}

/* Writes the strides in elements. False, with no exception, if they are not whole numbers. */
bool element_strides(PyArrayObject *array, int64_t *strides);

/* As mdl_layout_bytes() describes the array, but without its axes of extent 1. */
mdl_status layout_of_bytes(PyArrayObject *array, mdl_mapping **out);

/* MDL_OK if no two elements share a byte, and otherwise a status that says why not. */
mdl_status check_unique(PyArrayObject *array);

static inline int contiguity_flag(NPY_ORDER order)
{
    return order == NPY_CORDER ? NPY_ARRAY_C_CONTIGUOUS : NPY_ARRAY_F_CONTIGUOUS;
}

/* Raises ValueError with `subject`, then `format`, which has a %R for the shape of `array` and
 * one for the other shape. Returns false. */
bool raise_about_shapes(const char *subject, const char *format, PyArrayObject *array, size_t rank,
                        const int64_t *extents);

#endif
