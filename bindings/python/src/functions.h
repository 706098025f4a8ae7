/* The package's functions. */
#ifndef MDLAYOUT_PYTHON_FUNCTIONS_H
#define MDLAYOUT_PYTHON_FUNCTIONS_H

#include "arguments.h"

fast_function py_copyto, py_ascontiguousarray, py_asfortranarray, py_reorder_in_place;
fast_function py_pad, py_roll;
fast_function py_copy, py_plan_copy;
keyword_function py_ravel_multi_index, py_unravel_index;
keyword_function py_shares_memory;

extern PyTypeObject plan_type;

/* The batches and the solver, which the methods of Mapping share with these functions. */
PyObject *offsets_of(view target, PyObject *multi_index, PyObject *mode);
PyObject *indices_of(view target, PyObject *offsets);
PyObject *overlap_of(view a, view b, PyObject *max_work);

#endif
