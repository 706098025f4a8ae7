#include "arguments.h"

#include "parse.h"

static PyObject *needs_copy_error, *too_hard_error;

PyObject *import_from(const char *module, const char *name)
{
    PyObject *home = PyImport_ImportModule(module);
    PyObject *found = home ? PyObject_GetAttrString(home, name) : NULL;
    Py_XDECREF(home);
    return found;
}

bool add_exceptions(PyObject *module)
{
    too_hard_error = import_from("numpy.exceptions", "TooHardError");
    if (!too_hard_error) { /* Before NumPy 1.25. */
        PyErr_Clear();
        too_hard_error = import_from("numpy", "TooHardError");
    }
    if (!too_hard_error)
        return false;
    needs_copy_error = PyErr_NewExceptionWithDoc("mdlayout.NeedsCopyError",
                                                 "No view gives that: copy the data first.",
                                                 PyExc_ValueError, NULL);
    return PyModule_AddObjectRef(module, "NeedsCopyError", needs_copy_error) == 0;
}

PyObject *raise_status(mdl_status status)
{
    PyObject *type = status == MDL_ERROR_OUT_OF_MEMORY ? PyExc_MemoryError
                     : status == MDL_ERROR_NEEDS_COPY  ? needs_copy_error
                     : status == MDL_ERROR_UNDECIDED   ? too_hard_error
                                                       : PyExc_ValueError;
    PyErr_SetString(type, mdl_status_message(status));
    return NULL;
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

int to_int_list(PyObject *object, void *int_list_out)
{
    int_list *list = int_list_out;
    if (!PySequence_Check(object) || PyArray_IsZeroDim(object)) {
        list->count = 1;
        return to_int64(object, list->items);
    }
    Py_ssize_t count = PySequence_Size(object);
    if (count > MDL_MAX_RANK)
        raise_status(MDL_ERROR_RANK_TOO_LARGE);
    bool ok = count >= 0 && count <= MDL_MAX_RANK;
    for (Py_ssize_t k = 0; ok && k < count; k++) {
        PyObject *item = PySequence_GetItem(object, k);
        ok = item && to_int64(item, &list->items[k]);
        Py_XDECREF(item);
    }
    list->count = (size_t)count;
    return ok;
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
    static const char *const names[] = {[MDL_ROW_MAJOR] = "c", [MDL_COLUMN_MAJOR] = "f", NULL};
    int chosen = object == Py_None ? 0 : choose(object, names, "order must be 'C' or 'F'");
    *(mdl_order *)order_out = chosen == MDL_COLUMN_MAJOR ? MDL_COLUMN_MAJOR : MDL_ROW_MAJOR;
    return chosen >= 0;
}

PyObject *tuple_of(size_t count, const int64_t *items)
{
    PyObject *tuple = PyTuple_New((Py_ssize_t)count);
    for (size_t k = 0; tuple && k < count; k++) {
        PyObject *item = PyLong_FromLongLong(items[k]);
        if (item)
            PyTuple_SET_ITEM(tuple, (Py_ssize_t)k, item);
        else
            Py_CLEAR(tuple);
    }
    return tuple;
}
