#include "arrays.h"

static PyArrayObject *array_from_buffer(PyObject *memory)
{
    const Py_buffer *buffer = PyMemoryView_GET_BUFFER(memory);
    for (int axis = 0; buffer->suboffsets && axis < buffer->ndim; axis++) {
        if (buffer->suboffsets[axis] >= 0) {
            PyErr_SetString(PyExc_BufferError, "a buffer with suboffsets has no strided layout");
            return NULL;
        }
    }
    return (PyArrayObject *)PyArray_FROM_O(memory);
}

/* Common values that are no arrays, told apart without the cost of a failed attribute look-up. */
static bool is_plain(PyObject *object)
{
    return PyLong_CheckExact(object) || PyList_CheckExact(object) || PyTuple_CheckExact(object) ||
           PyArray_IsScalar(object, Generic);
}

static PyArrayObject *convert(PyObject *object, array_use use)
{
    if (PyArray_Check(object))
        return (PyArrayObject *)Py_NewRef(object);
    /* A NumPy scalar has a buffer too, but that loses types such as datetime64. */
    if (PyObject_CheckBuffer(object) && !PyArray_IsScalar(object, Generic)) {
        PyObject *memory = PyMemoryView_FromObject(object);
        if (memory) {
            PyArrayObject *array = array_from_buffer(memory);
            Py_DECREF(memory);
            return array;
        }
        /* DLPack knows more element types, but its old form cannot say "read-only". */
        if (use == WRITE_BYTES ||
            !PyObject_HasAttrString((PyObject *)Py_TYPE(object), "__dlpack__"))
            return NULL;
        PyErr_Clear();
    }
    if (!is_plain(object) && PyObject_HasAttrString(object, "__dlpack__"))
        return array_from_dlpack(object, use);
    if (use != WRITE_BYTES)
        return (PyArrayObject *)PyArray_FROM_O(object);
    PyErr_Format(PyExc_TypeError,
                 "the destination must be an array with the buffer protocol or DLPack, not %s",
                 Py_TYPE(object)->tp_name);
    return NULL;
}

bool shares_its_memory(PyObject *object)
{
    return !is_plain(object) &&
           (PyObject_CheckBuffer(object) || PyObject_HasAttrString(object, "__dlpack__"));
}

PyArrayObject *as_array(PyObject *object, array_use use)
{
    PyArrayObject *array = convert(object, use);
    if (array && use == WRITE_BYTES && PyArray_FailUnlessWriteable(array, "the destination") < 0)
        Py_CLEAR(array);
    return array;
}

void read_axes(PyArrayObject *array, byte_axes *axes)
{
    axes->rank = 0;
    for (int axis = 0; axis < PyArray_NDIM(array); axis++)
        append_axis(axes, PyArray_DIM(array, axis), PyArray_STRIDE(array, axis));
}
