#include "dtypes.h"

/* A stand-in's only field has this name, followed by that of its type. */
static const char STAND_IN[] = "mdlayout stand-in for ";

/* From names to dtypes. Nothing is ever removed, so borrowed items last. */
static PyObject *foreign_dtypes;

bool prepare_dtypes(void)
{
    foreign_dtypes = PyDict_New();
    return foreign_dtypes != NULL;
}

PyArray_Descr *dtype_of_type(mdl_type type)
{
    static const int numbers[] = {
        [MDL_TYPE_BOOL] = NPY_BOOL,           [MDL_TYPE_INT8] = NPY_INT8,
        [MDL_TYPE_UINT8] = NPY_UINT8,         [MDL_TYPE_INT16] = NPY_INT16,
        [MDL_TYPE_UINT16] = NPY_UINT16,       [MDL_TYPE_INT32] = NPY_INT32,
        [MDL_TYPE_UINT32] = NPY_UINT32,       [MDL_TYPE_INT64] = NPY_INT64,
        [MDL_TYPE_UINT64] = NPY_UINT64,       [MDL_TYPE_FLOAT16] = NPY_FLOAT16,
        [MDL_TYPE_FLOAT32] = NPY_FLOAT32,     [MDL_TYPE_FLOAT64] = NPY_FLOAT64,
        [MDL_TYPE_COMPLEX64] = NPY_COMPLEX64, [MDL_TYPE_COMPLEX128] = NPY_COMPLEX128,
    };
    return type == MDL_TYPE_BFLOAT16 ? foreign_dtype("bfloat16", 2)
                                     : PyArray_DescrFromType(numbers[type]);
}

static PyArray_Descr *make_foreign_dtype(const char *name, size_t item_size)
{
    PyObject *description = import_from("ml_dtypes", name);
    if (!description && (PyErr_ExceptionMatches(PyExc_ImportError) ||
                         PyErr_ExceptionMatches(PyExc_AttributeError))) {
        PyErr_Clear();
        description = Py_BuildValue("[(NN)]", PyUnicode_FromFormat("%s%s", STAND_IN, name),
                                    PyUnicode_FromFormat("V%zu", item_size));
    }
    PyArray_Descr *dtype = NULL;
    if (description)
        PyArray_DescrConverter(description, &dtype);
    Py_XDECREF(description);
    return dtype;
}

PyArray_Descr *foreign_dtype(const char *name, size_t item_size)
{
    PyObject *key = PyUnicode_FromString(name);
    PyObject *dtype = key ? PyDict_GetItemWithError(foreign_dtypes, key) : NULL;
    if (!dtype && !PyErr_Occurred()) {
        PyObject *made = (PyObject *)make_foreign_dtype(name, item_size);
        dtype = made ? PyDict_SetDefault(foreign_dtypes, key, made) : NULL;
        Py_XDECREF(made);
    }
    Py_XDECREF(key);
    return (PyArray_Descr *)Py_XNewRef(dtype);
}

const char *stands_in_for(PyArray_Descr *dtype)
{
    if (!PyDataType_HASFIELDS(dtype) || PyTuple_GET_SIZE(PyDataType_NAMES(dtype)) != 1)
        return NULL;
    PyObject *field = PyTuple_GET_ITEM(PyDataType_NAMES(dtype), 0);
    const char *name = PyUnicode_IS_ASCII(field) ? PyUnicode_DATA(field) : "";
    return strncmp(name, STAND_IN, strlen(STAND_IN)) == 0 ? name + strlen(STAND_IN) : NULL;
}

static PyObject *name_of(PyArray_Descr *dtype)
{
    const char *name = stands_in_for(dtype);
    return name ? PyUnicode_FromString(name) : PyObject_Str((PyObject *)dtype);
}

void raise_about_dtypes(const char *format, PyArray_Descr *first, PyArray_Descr *second)
{
    PyObject *first_name = name_of(first);
    PyObject *second_name = first_name ? name_of(second ? second : first) : NULL;
    if (second_name)
        PyErr_Format(PyExc_TypeError, format, first_name, second_name);
    Py_XDECREF(first_name);
    Py_XDECREF(second_name);
}

bool is_solid(PyArray_Descr *dtype) // NOLINT(misc-no-recursion): as deep as the dtype.
{
    if (PyDataType_HASSUBARRAY(dtype))
        return is_solid(PyDataType_SUBARRAY(dtype)->base);
    if (!PyDataType_HASFIELDS(dtype))
        return true;
    /* Fields come in any order, and twice if they have titles. Each round extends the first
     * `filled` bytes by every field that adjoins them. */
    Py_ssize_t filled = 0;
    for (Py_ssize_t before = -1; before < filled && filled < PyDataType_ELSIZE(dtype);) {
        before = filled;
        Py_ssize_t position = 0;
        for (PyObject *field; PyDict_Next(PyDataType_FIELDS(dtype), &position, NULL, &field);) {
            PyArray_Descr *member = (PyArray_Descr *)PyTuple_GET_ITEM(field, 0);
            Py_ssize_t start = PyLong_AsSsize_t(PyTuple_GET_ITEM(field, 1));
            if (start <= filled && start + PyDataType_ELSIZE(member) > filled && is_solid(member))
                filled = start + PyDataType_ELSIZE(member);
        }
    }
    return filled == PyDataType_ELSIZE(dtype);
}
