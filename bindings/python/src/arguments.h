/* Python values to C values and back, and statuses to exceptions. Every file of the extension
 * includes this first. A function that returns nullptr, false or 0 has set an exception. */
#ifndef MDLAYOUT_PYTHON_ARGUMENTS_H
#define MDLAYOUT_PYTHON_ARGUMENTS_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#define NPY_NO_DEPRECATED_API NPY_1_7_API_VERSION
#define PY_ARRAY_UNIQUE_SYMBOL mdlayout_numpy_api
#ifndef IMPORTS_NUMPY
#define NO_IMPORT_ARRAY
#endif
#include <numpy/arrayobject.h>
#include <numpy/arrayscalars.h>

#include "notation.h"

#if NPY_ABI_VERSION < 0x02000000
#define PyDataType_ELSIZE(dtype) ((dtype)->elsize)
#define PyDataType_FIELDS(dtype) ((dtype)->fields)
#define PyDataType_NAMES(dtype) ((dtype)->names)
#define PyDataType_SUBARRAY(dtype) ((dtype)->subarray)
#endif

/* The type of most functions and methods. */
typedef PyObject *keyword_function(PyObject *self, PyObject *args, PyObject *kwargs);

/* A PyMethodDef for a keyword_function, with the signature that help() shows. */
#define KEYWORD_METHOD(name, function, flags, signature, summary)                                  \
    {name, (PyCFunction)(void (*)(void))(function), METH_VARARGS | METH_KEYWORDS | (flags),        \
     name signature "\n--\n\n" summary}

/* The type of those that are called often on little data, and so take their arguments as they lie
 * on Python's stack: `count` by position, then one for each name in the tuple `keywords`. */
typedef PyObject *fast_function(PyObject *self, PyObject *const *args, Py_ssize_t count,
                                PyObject *keywords);

#define FAST_METHOD(name, function, signature, summary)                                            \
    {name, (PyCFunction)(void (*)(void))(function), METH_FASTCALL | METH_KEYWORDS,                 \
     name signature "\n--\n\n" summary}

enum { MAX_PARAMETERS = 14 };

/* Of the parameters, the first `required` must be given, and `positional` need no keyword. */
typedef struct signature {
    const char *function;
    Py_ssize_t required, positional;
    const char *names[MAX_PARAMETERS + 1];
} signature;

/* Sorts the arguments of a fast_function into `values`, which are nullptr so far, and borrowed. If
 * `others` is not nullptr, unknown keywords are no error, and go into a new dict there. */
bool unpack(const signature *takes, PyObject *const *args, Py_ssize_t count, PyObject *keywords,
            PyObject **values, PyObject **others);

#define KEYWORDS(...) ((char *[]){__VA_ARGS__, nullptr})

/* What the package takes from NumPy's Python interface, when it is imported. */
extern struct numpy_parts {
    PyObject *copyto, *ascontiguousarray, *asfortranarray, *pad, *roll;
    PyObject *plain_copyto; /* Without the search for classes that override it. */
    PyObject *array_function, *too_hard_error, *same_kind;
} numpy;

bool find_numpy_parts(void);
bool add_exceptions(PyObject *module);

/* Calls `function`, and releases `args` and `kwargs`. Fails if either is nullptr. */
PyObject *call_with(PyObject *function, PyObject *args, PyObject *kwargs);

/* `from module import name`. */
PyObject *import_from(const char *module, const char *name);

/* Releases the result of a call, and tells whether there was one. */
static inline bool discard(PyObject *result)
{
    Py_XDECREF(result);
    return result != nullptr;
}

/* Raises the exception that suits `status`, and returns nullptr. */
PyObject *raise_status(mdl_status status);

/* Converters for "O&". */
int to_int64(PyObject *object, void *int64_out);
int to_int_list(PyObject *object, void *int_list_out); /* One integer, or a sequence of them. */
int to_order(PyObject *object, void *order_out);       /* "C", "F" or None. */
int to_triangle(PyObject *object, void *triangle_out);

/* Reads one integer, or a sequence of them. Fails with `too_many` if they exceed `capacity`. */
bool read_integers(PyObject *object, size_t capacity, mdl_status too_many, size_t *count,
                   int64_t *items);

/* Which of the nullptr-terminated `names` the string `object` spells, or -1 with an exception that
 * says `expected`. */
int choose(PyObject *object, const char *const *names, const char *expected);

/* Stores `item` in a new tuple, or, if it is nullptr, releases the tuple. */
static inline void put_item(PyObject **tuple, size_t k, PyObject *item)
{
    if (item)
        PyTuple_SET_ITEM(*tuple, (Py_ssize_t)k, item);
    else
        Py_CLEAR(*tuple);
}

PyObject *tuple_of(size_t count, const int64_t *items);

/* Lets other threads run during work on at least this many bytes. Pass the result to
 * end_long_call(). */
static inline PyThreadState *begin_long_call(int64_t count, int64_t item_size)
{
    enum { LONG_CALL_BYTES = 1 << 15 };
    return count >= LONG_CALL_BYTES || count * item_size >= LONG_CALL_BYTES ? PyEval_SaveThread()
                                                                            : nullptr;
}

static inline void end_long_call(PyThreadState *saved)
{
    if (saved)
        PyEval_RestoreThread(saved);
}

#endif
