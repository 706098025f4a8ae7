#include "arrays.h"

#include "dlpack.h"
#include "dtypes.h"
#include "torch.h"

static PyArrayObject *array_from_buffer(PyObject *memory)
{
    const Py_buffer *buffer = PyMemoryView_GET_BUFFER(memory);
    for (int axis = 0; buffer->suboffsets && axis < buffer->ndim; axis++) {
        if (buffer->suboffsets[axis] >= 0) {
            PyErr_SetString(PyExc_BufferError, "a buffer with suboffsets has no strided layout");
            return nullptr;
        }
    }
    return (PyArrayObject *)PyArray_FROM_O(memory);
}

/* Common values that are no arrays, told apart without the cost of a failed attribute look-up. */
static bool is_plain(PyObject *object)
{
    return PyLong_CheckExact(object) || PyFloat_CheckExact(object) || PyList_CheckExact(object) ||
           PyTuple_CheckExact(object) || PyArray_IsScalar(object, Generic);
}

/* A source that DLPack refuses, such as Arrow's packed booleans, may still give NumPy a copy. If
 * that fails too, the first refusal stands. */
static PyArrayObject *array_after_refusal(PyObject *object)
{
    PyObject *type, *value, *traceback, *array = nullptr;
    if (!PyErr_ExceptionMatches(PyExc_Exception))
        return nullptr;
    PyErr_Fetch(&type, &value, &traceback);
    if (PyObject_HasAttrString(object, "__array__"))
        array = PyArray_FROM_O(object);
    PyErr_Restore(type, value, traceback);
    if (array)
        PyErr_Clear();
    return (PyArrayObject *)array;
}

static PyArrayObject *convert(PyObject *object, array_use use)
{
    if (PyArray_Check(object))
        return (PyArrayObject *)Py_NewRef(object);
    if (is_torch_tensor(object))
        return array_from_torch(object, use);
    /* A NumPy scalar has a buffer too, but that loses types such as datetime64. */
    if (PyObject_CheckBuffer(object) && !PyArray_IsScalar(object, Generic)) {
        PyObject *memory = PyMemoryView_FromObject(object);
        if (memory) {
            PyArrayObject *array = array_from_buffer(memory);
            Py_DECREF(memory);
            return array;
        }
        /* DLPack knows more element types. */
        if (!PyObject_HasAttrString((PyObject *)Py_TYPE(object), "__dlpack__"))
            return nullptr;
        PyErr_Clear();
    }
    if (!is_plain(object) && PyObject_HasAttrString(object, "__dlpack__")) {
        PyArrayObject *array = array_from_dlpack(object, use, false);
        return array || use & WRITE ? array : array_after_refusal(object);
    }
    if (!(use & WRITE))
        return (PyArrayObject *)PyArray_FROM_O(object);
    PyErr_Format(PyExc_TypeError,
                 "the destination must be an array with the buffer protocol or DLPack, not %s",
                 Py_TYPE(object)->tp_name);
    return nullptr;
}

PyArrayObject *as_array(PyObject *object, array_use use)
{
    PyArrayObject *array = convert(object, use);
    if (array && use & WRITE && PyArray_FailUnlessWriteable(array, "the destination") < 0)
        Py_CLEAR(array);
    return array;
}

bool note_write(PyObject *object)
{
    return PyArray_Check(object) || !is_torch_tensor(object) || tell_torch_of_write(object);
}

bool shares_its_memory(PyObject *object)
{
    return !is_plain(object) &&
           (PyObject_CheckBuffer(object) || PyObject_HasAttrString(object, "__dlpack__"));
}

bool check_result_dtype(PyArray_Descr *dtype)
{
    const char *name = stands_in_for(dtype);
    if (name)
        PyErr_Format(PyExc_TypeError,
                     "NumPy has no dtype for %s: give a destination, or try installing ml_dtypes",
                     name);
    return !name;
}

PyArrayObject *owned_by(PyObject *array, PyObject *owner)
{
    if (array && PyArray_SetBaseObject((PyArrayObject *)array, Py_NewRef(owner)) < 0)
        Py_CLEAR(array);
    return (PyArrayObject *)array;
}

byte_range range_of(PyArrayObject *array)
{
    size_t below = 0, length = (size_t)PyArray_ITEMSIZE(array);
    for (int axis = 0; axis < PyArray_NDIM(array); axis++) {
        if (PyArray_DIM(array, axis) == 0)
            return (byte_range){.start = PyArray_BYTES(array), .length = 0};
        size_t reach = (size_t)PyArray_STRIDE(array, axis) * (size_t)(PyArray_DIM(array, axis) - 1);
        bool descends = PyArray_STRIDE(array, axis) < 0;
        below -= descends ? reach : 0;
        length += descends ? -reach : reach;
    }
    return (byte_range){.start = PyArray_BYTES(array) - below, .length = length};
}

bool element_strides(PyArrayObject *array, int64_t *strides)
{
    npy_intp item_size = PyArray_ITEMSIZE(array);
    bool whole = item_size > 0;
    for (int axis = 0; whole && axis < PyArray_NDIM(array); axis++) {
        strides[axis] = PyArray_STRIDE(array, axis) / item_size;
        whole = PyArray_DIM(array, axis) < 2 || PyArray_STRIDE(array, axis) % item_size == 0;
    }
    return whole;
}

mdl_status layout_of_bytes(PyArrayObject *array, mdl_mapping **out)
{
    if (PyArray_NBYTES(array) == 0)
        return mdl_layout_right(1, &(int64_t){0}, out);
    /* Leaving axes out makes room for the one that mdl_layout_bytes() adds. */
    int64_t extents[MDL_MAX_RANK], strides[MDL_MAX_RANK];
    size_t rank = 0;
    for (int axis = 0; axis < PyArray_NDIM(array); axis++) {
        extents[rank] = PyArray_DIM(array, axis);
        strides[rank] = PyArray_STRIDE(array, axis);
        rank += extents[rank] != 1;
    }
    return mdl_layout_bytes(rank, extents, strides, (size_t)PyArray_ITEMSIZE(array), out);
}

mdl_status check_unique(PyArrayObject *array)
{
    mdl_mapping *bytes = nullptr;
    mdl_answer repeats = MDL_NO;
    mdl_status status = layout_of_bytes(array, &bytes);
    if (status == MDL_OK)
        status = mdl_self_overlap(bytes, 0, &repeats);
    mdl_free(bytes);
    return repeats == MDL_NO    ? status
           : repeats == MDL_YES ? MDL_ERROR_NOT_UNIQUE
                                : MDL_ERROR_UNDECIDED;
}

bool raise_about_shapes(const char *subject, const char *format, PyArrayObject *array, size_t rank,
                        const int64_t *extents)
{
    PyObject *own = PyArray_IntTupleFromIntp(PyArray_NDIM(array), PyArray_DIMS(array));
    PyObject *other = own ? tuple_of(rank, extents) : nullptr;
    PyObject *rest = other ? PyUnicode_FromFormat(format, own, other) : nullptr;
    if (rest)
        PyErr_Format(PyExc_ValueError, "%s%U", subject, rest);
    Py_XDECREF(rest);
    Py_XDECREF(other);
    Py_XDECREF(own);
    return false;
}
