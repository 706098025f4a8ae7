/* The Mapping class. */
#ifndef MDLAYOUT_PYTHON_MAPPING_H
#define MDLAYOUT_PYTHON_MAPPING_H

#include "arrays.h"

/* The memory that Mapping.from_array() described, if that may be part of a larger array. Such a
 * mapping counts from `range.start`, so buffer.c refuses to apply it to the larger one. */
typedef struct provenance {
    byte_range range; /* Of length 0 if there is no such memory. */
    PyObject *owner;  /* A weak reference to the memory's owner, or nullptr if that is not known. */
} provenance;

typedef struct mapping_object {
    PyObject ob_base;
    view view;
    PyObject *parent; /* The Mapping that a chain of views began with, or nullptr. */
    provenance provenance;
} mapping_object;

extern PyTypeObject mapping_type;

static inline view view_of(PyObject *self)
{
    return ((mapping_object *)self)->view;
}

static inline const mdl_mapping *handle_of(PyObject *self)
{
    return view_of(self).mapping;
}

/* Raises `status`, or wraps `made`, whose base counts from that of the Mapping `source`. The source
 * may be nullptr. */
PyObject *new_mapping(mdl_status status, const view *made, PyObject *source);

/* Gives the new Mapping `made`, which may be nullptr, the provenance of `source`. */
PyObject *inherit_provenance(PyObject *made, PyObject *source);

/* mapping_make.c */
keyword_function mapping_left, mapping_right, mapping_left_padded, mapping_right_padded;
keyword_function mapping_stride, mapping_stride_relaxed, mapping_blas_packed, mapping_from_array;
keyword_function mapping_rfp, mapping_band, mapping_blocked, mapping_tiled, mapping_tagged;
keyword_function mapping_convert;
PyObject *mapping_reduce(PyObject *self, PyObject *Py_UNUSED(unused));
PyObject *mapping_restore(PyObject *Py_UNUSED(type), PyObject *args);

/* mapping_views.c */
PyObject *mapping_subscript(PyObject *self, PyObject *key);
PyObject *mapping_transposed(PyObject *self, void *Py_UNUSED(closure));
PyObject *mapping_whole_blocks(PyObject *self, PyObject *Py_UNUSED(unused));
keyword_function mapping_transpose, mapping_reshape, mapping_coalesce, mapping_broadcast_to;
keyword_function mapping_flip, mapping_expand_dims, mapping_squeeze, mapping_diagonal;
keyword_function mapping_sliding_window, mapping_reinterpret;

#endif
