/* The consumer's side of DLPack. NumPy has one too, but it refuses bfloat16 and the 8-bit floats.
 * The structs are declared here so that the package builds without DLPack's header; what their
 * numbers mean is in mdlayout/dlpack_core.h. */
#ifndef MDLAYOUT_PYTHON_DLPACK_H
#define MDLAYOUT_PYTHON_DLPACK_H

#include "arrays.h"

/* The array that `object.__dlpack__()` exports. An export from before DLPack 1.0 cannot say
 * whether it may be written, so it may only if `known_writable`. */
PyArrayObject *array_from_dlpack(PyObject *object, array_use use, bool known_writable);

/* DLPack's table of C functions, which exports a tensor without a Python call. */
typedef struct exchange_api exchange_api;

/* The table of a tensor type. nullptr, with no exception, if it has none that we can use. */
const exchange_api *exchange_api_of(PyObject *type);

/* A writable array that keeps `object` alive, and is valid while `object` keeps its memory. */
PyArrayObject *array_from_exchange(const exchange_api *api, PyObject *object);

#endif
