/* copyto, copy, ascontiguousarray and asfortranarray. */
#include "buffer.h"
#include "dtypes.h"
#include "functions.h"
#include "mapping.h"

typedef struct byte_axes {
    size_t rank;
    int64_t extents[MDL_MAX_RANK], strides[MDL_MAX_RANK];
} byte_axes;

/* Leaves out an axis of extent 1, which makes room for the axis that mdl_layout_bytes() adds. */
static void append_axis(byte_axes *axes, int64_t extent, int64_t stride)
{
    axes->extents[axes->rank] = extent;
    axes->strides[axes->rank] = stride;
    axes->rank += extent != 1;
}

static bool check_dtypes(PyArray_Descr *to, PyArray_Descr *from)
{
    if (PyDataType_REFCHK(to) || PyDataType_REFCHK(from))
        raise_about_dtypes("cannot copy %U into %U: object references", from, to);
    else if (to != from && !PyArray_EquivTypes(to, from))
        raise_about_dtypes("the dtypes differ: cannot copy %U into %U", from, to);
    else
        return true;
    return false;
}

/* Gives the source the destination's axes. As in NumPy, its extra leading axes must be 1. */
static bool align_axes(PyArrayObject *dst, PyArrayObject *src, byte_axes *to, byte_axes *from)
{
    int extra = PyArray_NDIM(src) - PyArray_NDIM(dst);
    bool fits = true;
    for (int axis = 0; axis < extra; axis++)
        fits = fits && PyArray_DIM(src, axis) == 1;
    to->rank = from->rank = 0;
    for (int axis = 0; axis < PyArray_NDIM(dst); axis++) {
        bool repeats = axis + extra < 0 || PyArray_DIM(src, axis + extra) == 1;
        fits = fits && (repeats || PyArray_DIM(src, axis + extra) == PyArray_DIM(dst, axis));
        append_axis(to, PyArray_DIM(dst, axis), PyArray_STRIDE(dst, axis));
        append_axis(from, PyArray_DIM(dst, axis), repeats ? 0 : PyArray_STRIDE(src, axis + extra));
    }
    if (fits)
        return true;
    PyObject *have = PyArray_IntTupleFromIntp(PyArray_NDIM(src), PyArray_DIMS(src));
    PyObject *want = PyArray_IntTupleFromIntp(PyArray_NDIM(dst), PyArray_DIMS(dst));
    if (have && want)
        PyErr_Format(PyExc_ValueError,
                     "could not broadcast input array from shape %R into shape %R", have, want);
    Py_XDECREF(have);
    Py_XDECREF(want);
    return false;
}

static bool report_copy(mdl_status status)
{
    if (status == MDL_ERROR_NOT_UNIQUE)
        PyErr_SetString(PyExc_ValueError, "the destination's elements overlap each other");
    else if (status != MDL_OK)
        raise_status(status);
    return status == MDL_OK;
}

/* Copies whole elements. The dtypes agree. */
static bool copy_bytes(PyArrayObject *dst, PyArrayObject *src)
{
    byte_axes to, from;
    if (!align_axes(dst, src, &to, &from))
        return false;
    size_t item_size = (size_t)PyArray_ITEMSIZE(dst);
    if (PyArray_NBYTES(dst) == 0)
        return true;
    mdl_mapping *dst_map = NULL, *src_map = NULL;
    mdl_status status = mdl_layout_bytes(to.rank, to.extents, to.strides, item_size, &dst_map);
    if (status == MDL_OK)
        status = mdl_layout_bytes(from.rank, from.extents, from.strides, item_size, &src_map);
    if (status == MDL_OK) {
        char *dst_start = PyArray_BYTES(dst) - mdl_origin(dst_map);
        const char *src_start = PyArray_BYTES(src) - mdl_origin(src_map);
        PyThreadState *saved = begin_long_call(mdl_size(dst_map), 1);
        status = mdl_copy(dst_start, (size_t)mdl_required_span_size(dst_map), dst_map, src_start,
                          (size_t)mdl_required_span_size(src_map), src_map, 1);
        end_long_call(saved);
    }
    mdl_free(dst_map);
    mdl_free(src_map);
    return report_copy(status);
}

/* NumPy spares the gaps of records, but would write to a destination that overlaps itself. */
static bool copy_fields(PyArrayObject *dst, PyArrayObject *src)
{
    mdl_mapping *map = NULL;
    mdl_answer overlaps = MDL_NO;
    mdl_status status = layout_of_bytes(dst, &map);
    if (status == MDL_OK)
        status = mdl_self_overlap(map, 0, &overlaps);
    mdl_free(map);
    if (overlaps != MDL_NO)
        status = overlaps == MDL_YES ? MDL_ERROR_NOT_UNIQUE : MDL_ERROR_UNDECIDED;
    return report_copy(status) && PyArray_CopyInto(dst, src) == 0;
}

static PyArrayObject *convert_literal(PyObject *object, PyArray_Descr *dtype)
{
    Py_INCREF(dtype);
    return (PyArrayObject *)PyArray_FromAny(object, dtype, 0, 0, NPY_ARRAY_FORCECAST, NULL);
}

/* Python's own values have no dtype, so NumPy turns them into the destination's by its rules. */
static PyArrayObject *read_source(PyObject *object, PyArrayObject *dst)
{
    bool is_literal =
        !PyArray_Check(object) && !stands_in_for(PyArray_DESCR(dst)) &&
        (PyBytes_Check(object) ? PyArray_TYPE(dst) == NPY_STRING : !shares_its_memory(object));
    if (!is_literal)
        return as_array(object, READ);
    bool is_inexact = PyArray_ISFLOAT(dst) || PyArray_ISCOMPLEX(dst);
    if ((PyFloat_CheckExact(object) && is_inexact) ||
        (PyLong_CheckExact(object) && (is_inexact || PyArray_ISINTEGER(dst))))
        return convert_literal(object, PyArray_DESCR(dst));
    PyArrayObject *values = (PyArrayObject *)PyArray_FROM_O(object);
    if (!values || PyArray_EquivArrTypes(values, dst))
        return values;
    PyObject *cast =
        PyArray_NewLikeArray(values, NPY_CORDER, (PyArray_Descr *)Py_NewRef(PyArray_DESCR(dst)), 0);
    PyObject *numpy = cast ? PyImport_ImportModule("numpy") : NULL;
    PyObject *source = PyArray_NDIM(values) ? (PyObject *)values : object;
    PyObject *done = numpy ? PyObject_CallMethod(numpy, "copyto", "OO", cast, source) : NULL;
    if (!done)
        Py_CLEAR(cast);
    Py_XDECREF(done);
    Py_XDECREF(numpy);
    Py_DECREF(values);
    return (PyArrayObject *)cast;
}

PyObject *py_copyto(PyObject *Py_UNUSED(module), PyObject *args, PyObject *kwargs)
{
    PyObject *dst_object, *src_object;
    if (!PyArg_ParseTupleAndKeywords(args, kwargs, "OO:copyto", KEYWORDS("dst", "src"), &dst_object,
                                     &src_object))
        return NULL;
    PyArrayObject *dst = as_array(dst_object, WRITE);
    PyArrayObject *src = dst ? read_source(src_object, dst) : NULL;
    bool ok = src && check_dtypes(PyArray_DESCR(dst), PyArray_DESCR(src));
    if (ok)
        ok = is_solid(PyArray_DESCR(dst)) ? copy_bytes(dst, src) : copy_fields(dst, src);
    Py_XDECREF(dst);
    Py_XDECREF(src);
    return ok && note_write(dst_object) ? Py_NewRef(Py_None) : NULL;
}

static bool copy_through(PyArrayObject *dst, PyObject *to, PyArrayObject *src, PyObject *from)
{
    if (!is_solid(PyArray_DESCR(dst)))
        return PyErr_Format(PyExc_ValueError, "the dtype has gaps between its fields");
    byte_range target, source;
    if (!find_buffer(dst, to, "destination", &target) || !find_buffer(src, from, "source", &source))
        return false;
    PyThreadState *saved = begin_long_call(mdl_size(handle_of(to)), PyArray_ITEMSIZE(dst));
    mdl_status status = mdl_copy(target.start, target.length, handle_of(to), source.start,
                                 source.length, handle_of(from), (size_t)PyArray_ITEMSIZE(dst));
    end_long_call(saved);
    return report_copy(status);
}

PyObject *py_copy(PyObject *Py_UNUSED(module), PyObject *args, PyObject *kwargs)
{
    PyObject *dst_object, *src_object, *to, *from;
    if (!PyArg_ParseTupleAndKeywords(
            args, kwargs, "OO!OO!:copy", KEYWORDS("dst", "dst_mapping", "src", "src_mapping"),
            &dst_object, &mapping_type, &to, &src_object, &mapping_type, &from))
        return NULL;
    PyArrayObject *dst = as_array(dst_object, WRITE);
    PyArrayObject *src = dst ? read_source(src_object, dst) : NULL;
    bool ok = src && check_dtypes(PyArray_DESCR(dst), PyArray_DESCR(src)) &&
              copy_through(dst, to, src, from);
    Py_XDECREF(dst);
    Py_XDECREF(src);
    return ok && note_write(dst_object) ? Py_NewRef(Py_None) : NULL;
}

/* `dtype`, which may be NULL, is borrowed. */
static PyObject *make_contiguous(PyArrayObject *array, PyArray_Descr *dtype, NPY_ORDER order)
{
    PyArray_Descr *own = PyArray_DESCR(array);
    bool converts = dtype && !PyArray_EquivTypes(own, dtype);
    if (!check_result_dtype(own))
        return NULL;
    int flag = order == NPY_CORDER ? NPY_ARRAY_C_CONTIGUOUS : NPY_ARRAY_F_CONTIGUOUS;
    bool in_order = PyArray_CHKFLAGS(array, flag);
    if (in_order && !dtype && PyArray_CheckExact(array) && PyArray_NDIM(array) > 0)
        return Py_NewRef(array);
    if (in_order || converts || PyDataType_REFCHK(own)) {
        /* There is nothing to move, or NumPy converts as it moves. */
        Py_XINCREF(dtype);
        PyObject *result =
            PyArray_FromAny((PyObject *)array, dtype, 0, 0,
                            flag | NPY_ARRAY_ENSUREARRAY | NPY_ARRAY_FORCECAST, NULL);
        if (result && PyArray_NDIM((PyArrayObject *)result) == 0)
            Py_SETREF(result, PyArray_Ravel((PyArrayObject *)result, NPY_CORDER));
        return result;
    }
    PyObject *result = PyArray_NewLikeArray(array, order, NULL, 0);
    if (result && !copy_bytes((PyArrayObject *)result, array))
        Py_CLEAR(result);
    return result;
}

/* PyArray_DescrConverter2() takes a class such as np.dtypes.Float64DType for `object`. */
static int to_dtype(PyObject *object, void *dtype_out)
{
    bool is_class =
        PyType_Check(object) && PyType_IsSubtype((PyTypeObject *)object, &PyArrayDescr_Type);
    PyObject *meant = is_class ? PyObject_GetAttrString(object, "type") : Py_NewRef(object);
    int ok = meant && PyArray_DescrConverter2(meant, dtype_out);
    Py_XDECREF(meant);
    return ok;
}

static PyObject *as_contiguous(PyObject *args, PyObject *kwargs, const char *format,
                               NPY_ORDER order)
{
    PyObject *object;
    PyArray_Descr *dtype = NULL;
    PyArrayObject *array = NULL;
    if (PyArg_ParseTupleAndKeywords(args, kwargs, format, KEYWORDS("a", "dtype"), &object, to_dtype,
                                    &dtype)) {
        array = dtype && !shares_its_memory(object) ? convert_literal(object, dtype)
                                                    : as_array(object, KEEP);
    }
    PyObject *result = array ? make_contiguous(array, dtype, order) : NULL;
    Py_XDECREF(array);
    Py_XDECREF(dtype);
    return result;
}

PyObject *py_ascontiguousarray(PyObject *Py_UNUSED(module), PyObject *args, PyObject *kwargs)
{
    return as_contiguous(args, kwargs, "O|O&:ascontiguousarray", NPY_CORDER);
}

PyObject *py_asfortranarray(PyObject *Py_UNUSED(module), PyObject *args, PyObject *kwargs)
{
    return as_contiguous(args, kwargs, "O|O&:asfortranarray", NPY_FORTRANORDER);
}
