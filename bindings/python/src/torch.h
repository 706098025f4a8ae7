/* What DLPack does not say about a PyTorch tensor: lazy signs, gradients and the count of writes.
 * PyTorch is never imported before one of its tensors arrives. */
#ifndef MDLAYOUT_PYTHON_TORCH_H
#define MDLAYOUT_PYTHON_TORCH_H

#include "arrays.h"

bool is_torch_tensor(PyObject *object);

PyArrayObject *array_from_torch(PyObject *tensor, array_use use);

/* Counts a write, so that autograd refuses the values that it saved before. */
bool tell_torch_of_write(PyObject *tensor);

#endif
