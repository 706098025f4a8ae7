#include "assign.h"

#include "dtypes.h"

bool numpy_copyto(PyArrayObject *dst, PyObject *src, const request *r)
{
    PyObject *where = !r->where                     ? Py_NewRef(Py_True)
                      : shares_its_memory(r->where) ? (PyObject *)as_array(r->where, READ)
                                                    : Py_NewRef(r->where);
    PyObject *arguments[] = {(PyObject *)dst, src,
                             r->casting_name ? r->casting_name : numpy.same_kind, where};
    bool is_plain = PyArray_CheckExact(dst) && PyArray_CheckExact(src) && where &&
                    (where == Py_True || PyArray_CheckExact(where));
    bool ok = where && discard(PyObject_Vectorcall(is_plain ? numpy.plain_copyto : numpy.copyto,
                                                   arguments, 4, nullptr));
    Py_XDECREF(where);
    return ok;
}

/* Whether every version of NumPy casts the number to `dtype` under the rule "same_kind". */
static bool is_of_kind(PyObject *number, PyArray_Descr *dtype)
{
    bool is_inexact = PyDataType_ISFLOAT(dtype) || PyDataType_ISCOMPLEX(dtype);
    if (!PyLong_CheckExact(number))
        return is_inexact && PyFloat_CheckExact(number);
    int overflow = 0;
    bool is_negative = PyLong_AsLongLongAndOverflow(number, &overflow) < 0;
    return !overflow && (is_inexact || PyDataType_ISSIGNED(dtype) ||
                         (PyDataType_ISUNSIGNED(dtype) && !is_negative));
}

/* Python's numbers have no dtype, so NumPy gives them the destination's, by its version's rules. */
static PyArrayObject *read_number(PyObject *number, PyArray_Descr *dtype, const request *r)
{
    Py_INCREF(dtype);
    PyArrayObject *value = (PyArrayObject *)PyArray_NewFromDescr(&PyArray_Type, dtype, 0, nullptr,
                                                                 nullptr, nullptr, 0, nullptr);
    if (!value)
        return nullptr;
    if (is_of_kind(number, dtype) && r->casting >= NPY_SAME_KIND_CASTING
            ? PyArray_SETITEM(value, PyArray_BYTES(value), number) < 0
            : !numpy_copyto(value, number, &(request){.casting_name = r->casting_name}))
        Py_CLEAR(value);
    return value;
}

PyArrayObject *read_source(PyObject *object, PyArray_Descr *dtype, const request *r)
{
    bool is_number =
        PyLong_CheckExact(object) || PyFloat_CheckExact(object) || PyComplex_CheckExact(object);
    if (is_number && !stands_in_for(dtype) && numpy_can_copy(r, dtype, dtype))
        return read_number(object, dtype, r);
    if (PyBytes_Check(object) && holds_text(dtype))
        return (PyArrayObject *)PyArray_FROM_O(object);
    return as_array(object, READ);
}

/* One side of a copy, without the axes of extent 1, which leaves room for mdl_layout_bytes(). */
typedef struct side {
    int64_t extents[MDL_MAX_RANK], strides[MDL_MAX_RANK]; /* The strides count bytes. */
} side;

/* As in NumPy, the source may have extra leading axes of extent 1. */
static bool check_broadcast(PyArrayObject *dst, PyArrayObject *src)
{
    int extra = PyArray_NDIM(src) - PyArray_NDIM(dst);
    for (int axis = 0; axis < PyArray_NDIM(src); axis++) {
        npy_intp extent = PyArray_DIM(src, axis);
        if (extent != 1 && (axis < extra || extent != PyArray_DIM(dst, axis - extra))) {
            int64_t extents[MDL_MAX_RANK];
            return raise_about_shapes("could not broadcast input array",
                                      " from shape %R into shape %R", src, shape_of(dst, extents),
                                      extents);
        }
    }
    return true;
}

/* Whether every stride is a multiple of the item size. An odd size is not worth the division. */
static bool counts_elements(const side *s, size_t rank, size_t item_size)
{
    uint64_t bits = item_size;
    for (size_t r = 0; r < rank; r++)
        bits |= (uint64_t)s->strides[r];
    return (item_size & (item_size - 1)) == 0 && (bits & (item_size - 1)) == 0;
}

static mdl_status make_mapping(side *s, size_t rank, size_t item_size, mdl_units units,
                               mdl_mapping **out)
{
    if (units == MDL_IN_BYTES)
        return mdl_layout_bytes(rank, s->extents, s->strides, item_size, out);
    for (size_t r = 0; r < rank; r++)
        s->strides[r] /= (int64_t)item_size;
    return mdl_layout_stride_relaxed(rank, s->extents, s->strides, out);
}

bool copy_array(PyArrayObject *dst, PyArrayObject *src, const request *r)
{
    const int64_t *placed_at = r->options.before;
    if (!placed_at && !check_broadcast(dst, src))
        return false;
    byte_range target = range_of(dst), source = range_of(src);
    if (target.length == 0)
        return true;

    mdl_copy_options options = r->options;
    int64_t before[MDL_MAX_RANK];
    side to, from;
    size_t rank = 0;
    for (int axis = 0; axis < PyArray_NDIM(dst); axis++) {
        if (PyArray_DIM(dst, axis) == 1 && (!placed_at || PyArray_DIM(src, axis) == 1))
            continue;
        int own = axis + PyArray_NDIM(src) - PyArray_NDIM(dst);
        to.extents[rank] = PyArray_DIM(dst, axis);
        to.strides[rank] = PyArray_STRIDE(dst, axis);
        from.extents[rank] = placed_at ? PyArray_DIM(src, own) : to.extents[rank];
        from.strides[rank] = own < 0 || PyArray_DIM(src, own) == 1 ? 0 : PyArray_STRIDE(src, own);
        before[rank] = placed_at ? placed_at[axis] : 0;
        if ((size_t)axis == r->options.scale_axis)
            options.scale_axis = rank;
        rank++;
    }
    options.before = placed_at ? before : nullptr;
    size_t dst_size = (size_t)PyArray_ITEMSIZE(dst), src_size = (size_t)PyArray_ITEMSIZE(src);
    if (!counts_elements(&to, rank, dst_size) || !counts_elements(&from, rank, src_size))
        options.units = MDL_IN_BYTES;

    mdl_mapping *dst_map = nullptr, *src_map = nullptr;
    mdl_status status = make_mapping(&to, rank, dst_size, options.units, &dst_map);
    if (status == MDL_OK)
        status = make_mapping(&from, rank, src_size, options.units, &src_map);
    if (status == MDL_OK) {
        PyThreadState *saved = begin_long_call(
            mdl_size(dst_map), options.units == MDL_IN_BYTES ? 1 : (int64_t)dst_size);
        status = mdl_copy_with(target.start, target.length, dst_map, source.start, source.length,
                               src_map, dst_size, &options);
        end_long_call(saved);
    }
    mdl_free(dst_map);
    mdl_free(src_map);
    return report_copy(status);
}

bool overrides_numpy(PyArrayObject *array)
{
    if (PyArray_CheckExact(array))
        return false;
    PyObject *own = PyObject_GetAttrString((PyObject *)Py_TYPE(array), "__array_function__");
    PyErr_Clear();
    Py_XDECREF(own);
    return own != numpy.array_function;
}

/* NumPy would write to a destination that overlaps itself, with a result left to chance. */
static bool assign_by_numpy(PyArrayObject *dst, PyArrayObject *src, const request *r)
{
    return (PyArray_ISONESEGMENT(dst) || report_copy(check_unique(dst))) &&
           numpy_copyto(dst, (PyObject *)src, r);
}

bool assign(PyArrayObject *dst, PyArrayObject *src, request *r)
{
    PyArray_Descr *to = PyArray_DESCR(dst), *from = PyArray_DESCR(src);
    bool needs_numpy = r->where || overrides_numpy(dst) || overrides_numpy(src);
    if (needs_numpy && numpy_can_copy(r, to, from))
        return assign_by_numpy(dst, src, r);
    if (!library_can_copy(r, to, from))
        return numpy_can_copy(r, to, from) ? assign_by_numpy(dst, src, r)
                                           : refuse_dtypes(r, to, from);
    if (!r->where)
        return copy_array(dst, src, r);
    /* The library converts, and NumPy masks. */
    PyArrayObject *converted =
        (PyArrayObject *)PyArray_NewLikeArray(dst, NPY_KEEPORDER, nullptr, 0);
    bool ok = converted && copy_array(converted, src, r) && assign_by_numpy(dst, converted, r);
    Py_XDECREF(converted);
    return ok;
}

PyArrayObject *copy_of(PyArrayObject *array, PyArray_Descr *dtype, NPY_ORDER order,
                       PyObject *threads)
{
    request r;
    start_request(&r);
    r.casting = NPY_UNSAFE_CASTING;
    PyArray_Descr *own = PyArray_DESCR(array);
    PyArrayObject *result = nullptr;
    if (!dtype || !read_threads(&r, threads)) {
        Py_XDECREF(dtype);
    } else if (library_can_copy(&r, dtype, own) && PyDataType_ELSIZE(dtype) > 0) {
        result = (PyArrayObject *)PyArray_NewFromDescr(&PyArray_Type, dtype, PyArray_NDIM(array),
                                                       PyArray_DIMS(array), nullptr, nullptr,
                                                       order == NPY_FORTRANORDER, nullptr);
        if (result && !copy_array(result, array, &r))
            Py_CLEAR(result);
    } else if (numpy_can_copy(&r, dtype, own)) {
        int flags = NPY_ARRAY_ENSUREARRAY | NPY_ARRAY_FORCECAST | contiguity_flag(order);
        result = (PyArrayObject *)PyArray_FromAny((PyObject *)array, dtype, 0, 0,
                                                  flags | NPY_ARRAY_ENSURECOPY, nullptr);
    } else {
        refuse_dtypes(&r, dtype, own);
        Py_DECREF(dtype);
    }
    end_request(&r);
    return result;
}
