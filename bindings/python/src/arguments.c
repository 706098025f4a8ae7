#include "arguments.h"

#include "parse.h"

struct numpy_parts numpy;
static PyObject *needs_copy_error;

PyObject *import_from(const char *module, const char *name)
{
    PyObject *home = PyImport_ImportModule(module);
    PyObject *found = home ? PyObject_GetAttrString(home, name) : nullptr;
    Py_XDECREF(home);
    return found;
}

/* NumPy 1.24 can be told not to wrap its functions. */
static PyObject *unwrapped(PyObject *function)
{
    return PyObject_HasAttrString(function, "__wrapped__")
               ? PyObject_GetAttrString(function, "__wrapped__")
               : function;
}

bool find_numpy_parts(void)
{
    numpy.too_hard_error = import_from("numpy.exceptions", "TooHardError");
    if (!numpy.too_hard_error) { /* Before NumPy 1.25. */
        PyErr_Clear();
        numpy.too_hard_error = import_from("numpy", "TooHardError");
    }
    return numpy.too_hard_error && (numpy.copyto = import_from("numpy", "copyto")) &&
           (numpy.plain_copyto = unwrapped(numpy.copyto)) &&
           (numpy.ascontiguousarray = import_from("numpy", "ascontiguousarray")) &&
           (numpy.asfortranarray = import_from("numpy", "asfortranarray")) &&
           (numpy.pad = import_from("numpy", "pad")) &&
           (numpy.roll = import_from("numpy", "roll")) &&
           (numpy.same_kind = PyUnicode_InternFromString("same_kind")) &&
           (numpy.array_function =
                PyObject_GetAttrString((PyObject *)&PyArray_Type, "__array_function__"));
}

PyObject *call_with(PyObject *function, PyObject *args, PyObject *kwargs)
{
    PyObject *result = args && kwargs ? PyObject_Call(function, args, kwargs) : nullptr;
    Py_XDECREF(args);
    Py_XDECREF(kwargs);
    return result;
}

static bool place_keyword(const signature *takes, PyObject *name, PyObject *value,
                          PyObject **values, PyObject **others)
{
    const char *text = PyUnicode_IS_ASCII(name) ? PyUnicode_DATA(name) : "";
    for (size_t k = 0; takes->names[k]; k++) {
        if (*text != *takes->names[k] ||
            PyUnicode_CompareWithASCIIString(name, takes->names[k]) != 0)
            continue;
        if (values[k])
            return PyErr_Format(PyExc_TypeError, "%s() got multiple values for argument %R",
                                takes->function, name);
        values[k] = value;
        return true;
    }
    if (!others)
        return PyErr_Format(PyExc_TypeError, "%s() got an unexpected keyword argument %R",
                            takes->function, name);
    *others = *others ? *others : PyDict_New();
    return *others && PyDict_SetItem(*others, name, value) == 0;
}

bool unpack(const signature *takes, PyObject *const *args, Py_ssize_t count, PyObject *keywords,
            PyObject **values, PyObject **others)
{
    if (count > takes->positional)
        return PyErr_Format(PyExc_TypeError,
                            "%s() takes at most %zd positional arguments (%zd given)",
                            takes->function, takes->positional, count);
    for (Py_ssize_t k = 0; k < count; k++)
        values[k] = args[k];
    bool ok = true;
    for (Py_ssize_t k = 0; ok && keywords && k < PyTuple_GET_SIZE(keywords); k++)
        ok = place_keyword(takes, PyTuple_GET_ITEM(keywords, k), args[count + k], values, others);
    for (Py_ssize_t k = count; ok && k < takes->required; k++)
        ok = values[k] || PyErr_Format(PyExc_TypeError, "%s() missing required argument '%s'",
                                       takes->function, takes->names[k]);
    if (!ok && others)
        Py_CLEAR(*others);
    return ok;
}

bool add_exceptions(PyObject *module)
{
    needs_copy_error = PyErr_NewExceptionWithDoc("mdlayout.NeedsCopyError",
                                                 "No view gives that: copy the data first.",
                                                 PyExc_ValueError, nullptr);
    return PyModule_AddObjectRef(module, "NeedsCopyError", needs_copy_error) == 0;
}

PyObject *raise_status(mdl_status status)
{
    PyObject *type = status == MDL_ERROR_OUT_OF_MEMORY ? PyExc_MemoryError
                     : status == MDL_ERROR_NEEDS_COPY  ? needs_copy_error
                     : status == MDL_ERROR_UNDECIDED   ? numpy.too_hard_error
                                                       : PyExc_ValueError;
    PyErr_SetString(type, mdl_status_message(status));
    return nullptr;
}

int to_int64(PyObject *object, void *int64_out)
{
    int overflow = 0;
    long long value = PyLong_AsLongLongAndOverflow(object, &overflow);
    if (overflow)
        PyErr_Format(PyExc_ValueError, "%R does not fit 64 bits", object);
    *(int64_t *)int64_out = value;
    return value != -1 || !PyErr_Occurred();
}

bool read_integers(PyObject *object, size_t capacity, mdl_status too_many, size_t *count,
                   int64_t *items)
{
    if (!PySequence_Check(object) || PyArray_IsZeroDim(object)) {
        *count = 1;
        return to_int64(object, items);
    }
    Py_ssize_t length = PySequence_Size(object);
    bool ok = length >= 0 && ((size_t)length <= capacity || raise_status(too_many));
    for (Py_ssize_t k = 0; ok && k < length; k++) {
        PyObject *item = PySequence_GetItem(object, k);
        ok = item && to_int64(item, &items[k]);
        Py_XDECREF(item);
    }
    *count = (size_t)length;
    return ok;
}

int to_int_list(PyObject *object, void *int_list_out)
{
    int_list *list = int_list_out;
    return read_integers(object, MDL_MAX_RANK, MDL_ERROR_RANK_TOO_LARGE, &list->count, list->items);
}

int choose(PyObject *object, const char *const *names, const char *expected)
{
    bool is_text = PyUnicode_Check(object);
    Py_ssize_t length = 0;
    const char *text = is_text ? PyUnicode_AsUTF8AndSize(object, &length) : "";
    if (!text)
        return -1;
    for (int k = 0; names[k] && strlen(text) == (size_t)length; k++)
        if (spells(text, names[k]))
            return k;
    PyErr_Format(is_text ? PyExc_ValueError : PyExc_TypeError, "%s, not %R", expected, object);
    return -1;
}

int to_order(PyObject *object, void *order_out)
{
    static const char *const names[] = {[MDL_ROW_MAJOR] = "c", [MDL_COLUMN_MAJOR] = "f", nullptr};
    int chosen = object == Py_None ? 0 : choose(object, names, "order must be 'C' or 'F'");
    *(mdl_order *)order_out = chosen == MDL_COLUMN_MAJOR ? MDL_COLUMN_MAJOR : MDL_ROW_MAJOR;
    return chosen >= 0;
}

int to_triangle(PyObject *object, void *triangle_out)
{
    static const char *const names[] = {[MDL_UPPER] = "upper", [MDL_LOWER] = "lower", nullptr};
    int chosen = choose(object, names, "triangle must be 'upper' or 'lower'");
    *(mdl_triangle *)triangle_out = chosen == MDL_LOWER ? MDL_LOWER : MDL_UPPER;
    return chosen >= 0;
}

PyObject *tuple_of(size_t count, const int64_t *items)
{
    PyObject *tuple = PyTuple_New((Py_ssize_t)count);
    for (size_t k = 0; tuple && k < count; k++)
        put_item(&tuple, k, PyLong_FromLongLong(items[k]));
    return tuple;
}
