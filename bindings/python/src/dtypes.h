/* NumPy's dtypes and the library's types.
 *
 * DLPack has types that NumPy lacks. Such a type gets the dtype of the ml_dtypes package, if that
 * is installed and has it, and otherwise a stand-in: a record of its size that equals only itself.
 * No user ever sees a stand-in, in a result or in a message. */
#ifndef MDLAYOUT_PYTHON_DTYPES_H
#define MDLAYOUT_PYTHON_DTYPES_H

#include "arguments.h"

bool prepare_dtypes(void);

/* New references. `name` is the one that ml_dtypes uses. */
PyArray_Descr *dtype_of_type(mdl_type type);
PyArray_Descr *foreign_dtype(const char *name, size_t item_size);

/* A new reference to the dtype that `object` names, which may be a class such as Float64DType. */
bool to_dtype(PyObject *object, PyArray_Descr **out);

static inline bool is_dtype_class(PyObject *object)
{
    return PyType_Check(object) && PyType_IsSubtype((PyTypeObject *)object, &PyArrayDescr_Type);
}

/* MDL_TYPE_NONE if the library has no such type. */
mdl_type type_of_dtype(PyArray_Descr *dtype);

static inline bool same_dtype(PyArray_Descr *a, PyArray_Descr *b)
{
    return a == b || PyArray_EquivTypes(a, b);
}

/* np.can_cast() for two of the library's types. */
bool can_cast(PyArray_Descr *from, PyArray_Descr *to, NPY_CASTING casting);

/* Whether `bytes` is one value of this dtype, and not an array of uint8. */
static inline bool holds_text(PyArray_Descr *dtype)
{
    return strchr("SUTO", dtype->kind) ||
           (dtype->type_num == NPY_VOID && !PyDataType_HASFIELDS(dtype));
}

/* The name of the type that `dtype` stands in for, or null, with no exception, for a real one. */
const char *stands_in_for(PyArray_Descr *dtype);

/* Raises TypeError. `format` has a %U for the name of `first`, and may have one for `second`. */
void raise_about_dtypes(const char *format, PyArray_Descr *first, PyArray_Descr *second);

/* Whether a record's fields fill it. If not, the bytes between them may hold other data: in
 * a[["x", "z"]] they are a["y"]. */
bool is_solid(PyArray_Descr *dtype);

#endif
