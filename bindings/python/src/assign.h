/* Copies between NumPy arrays: by the library where it has the types, and otherwise by NumPy. */
#ifndef MDLAYOUT_PYTHON_ASSIGN_H
#define MDLAYOUT_PYTHON_ASSIGN_H

#include "request.h"

/* as_array() for the source of a copy into `dtype`, which decides what a Python number means. */
PyArrayObject *read_source(PyObject *object, PyArray_Descr *dtype, const request *r);

/* The library's copy, for which library_can_copy() has agreed to the request. The source is
 * broadcast, unless the request places it; then the destination is no shorter on any axis. */
bool copy_array(PyArrayObject *dst, PyArrayObject *src, const request *r);

/* np.copyto(), for any dtypes and with the request's options. */
bool assign(PyArrayObject *dst, PyArrayObject *src, request *r);

/* np.copyto() itself, with the request's `casting` and `where`. */
bool numpy_copyto(PyArrayObject *dst, PyObject *src, const request *r);

/* `array.astype(dtype, order)`, which takes over the reference to `dtype`. `threads` may be
 * nullptr.
 */
PyArrayObject *copy_of(PyArrayObject *array, PyArray_Descr *dtype, NPY_ORDER order,
                       PyObject *threads);

/* Whether the array's class has its own versions of NumPy's functions, as arrays with units do. */
bool overrides_numpy(PyArrayObject *array);

#endif
