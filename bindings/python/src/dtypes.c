#include "dtypes.h"

/* A stand-in's only field has this name, followed by that of its type. */
static const char STAND_IN[] = "mdlayout stand-in for ";

/* From names to dtypes. Nothing is ever removed, so borrowed items last. */
static PyObject *foreign_dtypes, *bfloat16_name;

bool prepare_dtypes(void)
{
    foreign_dtypes = PyDict_New();
    bfloat16_name = PyUnicode_InternFromString("bfloat16");
    return foreign_dtypes && bfloat16_name;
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
    PyArray_Descr *dtype = nullptr;
    if (description)
        PyArray_DescrConverter(description, &dtype);
    Py_XDECREF(description);
    return dtype;
}

static PyArray_Descr *look_up(PyObject *name, size_t item_size)
{
    PyObject *dtype = PyDict_GetItemWithError(foreign_dtypes, name);
    if (!dtype && !PyErr_Occurred()) {
        PyObject *made = (PyObject *)make_foreign_dtype(PyUnicode_DATA(name), item_size);
        dtype = made ? PyDict_SetDefault(foreign_dtypes, name, made) : nullptr;
        Py_XDECREF(made);
    }
    return (PyArray_Descr *)Py_XNewRef(dtype);
}

PyArray_Descr *foreign_dtype(const char *name, size_t item_size)
{
    PyObject *key = PyUnicode_FromString(name);
    PyArray_Descr *dtype = key ? look_up(key, item_size) : nullptr;
    Py_XDECREF(key);
    return dtype;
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
    return type == MDL_TYPE_BFLOAT16 ? look_up(bfloat16_name, 2)
                                     : PyArray_DescrFromType(numbers[type]);
}

const char *stands_in_for(PyArray_Descr *dtype)
{
    if (!PyDataType_HASFIELDS(dtype) || PyTuple_GET_SIZE(PyDataType_NAMES(dtype)) != 1)
        return nullptr;
    PyObject *field = PyTuple_GET_ITEM(PyDataType_NAMES(dtype), 0);
    const char *name = PyUnicode_IS_ASCII(field) ? PyUnicode_DATA(field) : "";
    return strncmp(name, STAND_IN, strlen(STAND_IN)) == 0 ? name + strlen(STAND_IN) : nullptr;
}

bool to_dtype(PyObject *object, PyArray_Descr **out)
{
    /* NumPy's converter would take such a class for the dtype `object`. */
    PyObject *meant =
        is_dtype_class(object) ? PyObject_GetAttrString(object, "type") : Py_NewRef(object);
    bool ok = meant && PyArray_DescrConverter(meant, out);
    Py_XDECREF(meant);
    return ok;
}

mdl_type type_of_dtype(PyArray_Descr *dtype)
{
    enum { WIDEST = 16 };
    static const mdl_type signed_types[WIDEST + 1] = {
        [1] = MDL_TYPE_INT8, [2] = MDL_TYPE_INT16, [4] = MDL_TYPE_INT32, [8] = MDL_TYPE_INT64};
    static const mdl_type unsigned_types[WIDEST + 1] = {
        [1] = MDL_TYPE_UINT8, [2] = MDL_TYPE_UINT16, [4] = MDL_TYPE_UINT32, [8] = MDL_TYPE_UINT64};
    static const mdl_type real_types[WIDEST + 1] = {
        [2] = MDL_TYPE_FLOAT16, [4] = MDL_TYPE_FLOAT32, [8] = MDL_TYPE_FLOAT64};
    static const mdl_type complex_types[WIDEST + 1] = {[8] = MDL_TYPE_COMPLEX64,
                                                       [16] = MDL_TYPE_COMPLEX128};
    npy_intp size = PyDataType_ELSIZE(dtype);
    if (size > WIDEST)
        return MDL_TYPE_NONE;
    if (PyDataType_ISNUMBER(dtype))
        return dtype->kind == 'f'   ? real_types[size]
               : dtype->kind == 'i' ? signed_types[size]
               : dtype->kind == 'u' ? unsigned_types[size]
               : dtype->kind == 'c' ? complex_types[size]
                                    : MDL_TYPE_BOOL;
    const char *name = PyDataType_ISUSERDEF(dtype) ? dtype->typeobj->tp_name : stands_in_for(dtype);
    bool is_bfloat16 = name && size == 2 &&
                       (strcmp(name, "bfloat16") == 0 || strcmp(name, "ml_dtypes.bfloat16") == 0);
    return is_bfloat16 ? MDL_TYPE_BFLOAT16 : MDL_TYPE_NONE;
}

bool can_cast(PyArray_Descr *from, PyArray_Descr *to, NPY_CASTING casting)
{
    if (casting == NPY_UNSAFE_CASTING || from == to)
        return true;
    if (!stands_in_for(from) && !stands_in_for(to))
        return PyArray_CanCastTypeTo(from, to, casting);
    /* One is bfloat16, and these are the rules of ml_dtypes. */
    if (casting < NPY_SAFE_CASTING)
        return false;
    if (stands_in_for(to))
        return casting == NPY_SAME_KIND_CASTING || PyDataType_ELSIZE(from) == 1;
    return !PyDataType_ISINTEGER(to) && PyDataType_ELSIZE(to) >= 4;
}

static PyObject *name_of(PyArray_Descr *dtype)
{
    const char *name = stands_in_for(dtype);
    return name ? PyUnicode_FromString(name) : PyObject_Str((PyObject *)dtype);
}

void raise_about_dtypes(const char *format, PyArray_Descr *first, PyArray_Descr *second)
{
    PyObject *first_name = name_of(first);
    PyObject *second_name = first_name ? name_of(second ? second : first) : nullptr;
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
        for (PyObject *field; PyDict_Next(PyDataType_FIELDS(dtype), &position, nullptr, &field);) {
            PyArray_Descr *member = (PyArray_Descr *)PyTuple_GET_ITEM(field, 0);
            Py_ssize_t start = PyLong_AsSsize_t(PyTuple_GET_ITEM(field, 1));
            if (start <= filled && start + PyDataType_ELSIZE(member) > filled && is_solid(member))
                filled = start + PyDataType_ELSIZE(member);
        }
    }
    return filled == PyDataType_ELSIZE(dtype);
}
