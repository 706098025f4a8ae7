/* Python values to C values and back, and statuses to exceptions. Every file of the extension
 * includes this first. A function that returns NULL, false or 0 has set an exception. */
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
    {                                                                                              \
        name, (PyCFunction)(void (*)(void))(function), METH_VARARGS | METH_KEYWORDS | (flags),     \
            name signature "\n--\n\n" summary                                                      \
    }

#define KEYWORDS(...) ((char *[]){__VA_ARGS__, NULL})

bool add_exceptions(PyObject *module);

/* `from module import name`. */
PyObject *import_from(const char *module, const char *name);

/* Releases the result of a call, and tells whether there was one. */
static inline bool discard(PyObject *result)
{
    Py_XDECREF(result);
    return result != NULL;
}

/* Raises the exception that suits `status`, and returns NULL. */
PyObject *raise_status(mdl_status status);

/* Converters for "O&". */
int to_int64(PyObject *object, void *int64_out);
int to_int_list(PyObject *object, void *int_list_out); /* One integer, or a sequence of them. */
int to_order(PyObject *object, void *order_out);       /* "C", "F" or None. */

/* Which of the NULL-terminated `names` the string `object` spells, or -1 with an exception that
 * says `expected`. */
int choose(PyObject *object, const char *const *names, const char *expected);

PyObject *tuple_of(size_t count, const int64_t *items);

/* Lets other threads run during work on at least this many bytes. Pass the result to
 * end_long_call(). */
static inline PyThreadState *begin_long_call(int64_t count, int64_t item_size)
{
    enum { LONG_CALL_BYTES = 1 << 15 };
    return count >= LONG_CALL_BYTES || count * item_size >= LONG_CALL_BYTES ? PyEval_SaveThread()
                                                                            : NULL;
}

static inline void end_long_call(PyThreadState *saved)
{
    if (saved)
        PyEval_RestoreThread(saved);
}

#endif
