#include "buffer.h"

#include <stdckdint.h>

#include "torch.h"

/* The last in the chain of objects that hold an array's memory. Borrowed. */
static PyObject *root_of(PyObject *object)
{
    for (;;) {
        PyObject *base = PyArray_Check(object)        ? PyArray_BASE((PyArrayObject *)object)
                         : PyMemoryView_Check(object) ? PyMemoryView_GET_BASE(object)
                                                      : nullptr;
        if (!base)
            return object;
        object = base;
    }
}

/* Whether `start` is known to be where all the memory of `root` begins. */
static bool begins_at(PyObject *root, const char *start)
{
    if (PyArray_Check(root))
        return PyArray_CHKFLAGS((PyArrayObject *)root, NPY_ARRAY_OWNDATA) &&
               PyArray_BYTES((PyArrayObject *)root) == start;
    bool begins = false;
    Py_buffer whole;
    if (is_torch_tensor(root)) {
        PyObject *offset = PyObject_CallMethod(root, "storage_offset", nullptr);
        PyArrayObject *array = offset && PyObject_Not(offset) == 1 ? as_array(root, READ) : nullptr;
        begins = array && PyArray_BYTES(array) == start;
        Py_XDECREF(array);
        Py_XDECREF(offset);
    } else if (PyObject_CheckBuffer(root) && PyObject_GetBuffer(root, &whole, PyBUF_SIMPLE) == 0) {
        begins = whole.buf == start;
        PyBuffer_Release(&whole);
    }
    PyErr_Clear();
    return begins;
}

bool trace_provenance(PyArrayObject *array, provenance *out)
{
    PyObject *root = root_of((PyObject *)array);
    byte_range range = range_of(array);
    if (begins_at(root, range.start))
        return true;
    out->range = range;
    if (!PyArray_Check(root) || !PyArray_CHKFLAGS((PyArrayObject *)root, NPY_ARRAY_OWNDATA))
        return true;
    out->owner = PyWeakref_NewRef(root, nullptr);
    return out->owner != nullptr;
}

/* Whether the described memory lies within `buffer`, but not at its start. */
static bool lies_inside(const provenance *described, byte_range buffer)
{
    size_t skip = (uintptr_t)described->range.start - (uintptr_t)buffer.start;
    if (described->range.length == 0 || skip == 0 || skip >= buffer.length ||
        described->range.length > buffer.length - skip)
        return false;
    /* Once its owner is gone, the address may belong to any array. */
    PyObject *owner = described->owner ? PyObject_CallNoArgs(described->owner) : nullptr;
    Py_XDECREF(owner);
    return owner != Py_None;
}

static bool is_layout_of(PyObject *mapping, PyArrayObject *array)
{
    int64_t own[MDL_MAX_RANK], given[MDL_MAX_RANK];
    const mdl_mapping *m = handle_of(mapping);
    bool same = view_of(mapping).base == 0 && mdl_rank(m) == (size_t)PyArray_NDIM(array) &&
                element_strides(array, own) && mdl_strides(m, given) == MDL_OK;
    for (int axis = 0; same && axis < PyArray_NDIM(array); axis++)
        same = mdl_extents(m)[axis] == PyArray_DIM(array, axis) &&
               (own[axis] == given[axis] || PyArray_DIM(array, axis) < 2);
    return same;
}

bool find_buffer(PyArrayObject *array, PyObject *mapping, const char *role, byte_range *out)
{
    const mapping_object *self = (mapping_object *)mapping;
    *out = range_of(array);
    if (!PyArray_ISONESEGMENT(array) && !is_layout_of(mapping, array) &&
        !(self->parent && is_layout_of(self->parent, array)))
        return PyErr_Format(PyExc_ValueError,
                            "the %s must be contiguous, unless its mapping is "
                            "Mapping.from_array() of it, or a view of that",
                            role);
    if (lies_inside(&self->provenance, *out))
        return PyErr_Format(PyExc_ValueError,
                            "the %s's mapping was made from a part of this array, and counts from "
                            "there: pass that part, or slice the mapping of the whole",
                            role);
    /* A buffer that ends before the mapping begins is left for the library to refuse. */
    size_t skip;
    if (ckd_mul(&skip, self->view.base, PyArray_ITEMSIZE(array)) || skip > out->length)
        skip = out->length;
    out->start += skip;
    out->length -= skip;
    return true;
}
