/* copyto, ascontiguousarray, asfortranarray and reorder_in_place. */
#include "assign.h"
#include "dtypes.h"
#include "functions.h"

PyObject *py_copyto(PyObject *Py_UNUSED(module), PyObject *const *args, Py_ssize_t count,
                    PyObject *keywords)
{
    static const signature takes = {.function = "copyto",
                                    .required = 2,
                                    .positional = 4,
                                    .names = {"dst", "src", CONVERSION_OPTIONS}};
    PyObject *values[2 + OPTION_COUNT] = {nullptr};
    if (!unpack(&takes, args, count, keywords, values, nullptr))
        return nullptr;
    PyArrayObject *dst = as_array(values[0], WRITE), *src = nullptr;
    if (!dst)
        return nullptr;
    request r;
    start_request(&r);
    int64_t extents[MDL_MAX_RANK];
    if (read_request(&r, values + 2, shape_of(dst, extents), extents, PyArray_DESCR(dst)))
        src = read_source(values[1], PyArray_DESCR(dst), &r);
    bool ok = src && assign(dst, src, &r) && note_write(values[0]);
    end_request(&r);
    Py_DECREF(dst);
    Py_XDECREF(src);
    return ok ? Py_NewRef(Py_None) : nullptr;
}

/* `wanted` is borrowed. */
static PyObject *make_contiguous(PyArrayObject *array, PyArray_Descr *wanted, NPY_ORDER order,
                                 PyObject *threads)
{
    if (!check_result_dtype(wanted))
        return nullptr;
    Py_INCREF(wanted);
    PyObject *result;
    if (!PyArray_CHKFLAGS(array, contiguity_flag(order)) ||
        !same_dtype(PyArray_DESCR(array), wanted))
        result = (PyObject *)copy_of(array, wanted, order, threads);
    else if (wanted == PyArray_DESCR(array))
        result = PyArray_FromArray(array, wanted, NPY_ARRAY_ENSUREARRAY);
    else
        result = PyArray_View(array, wanted, &PyArray_Type);
    if (result && PyArray_NDIM((PyArrayObject *)result) == 0)
        Py_SETREF(result, PyArray_Ravel((PyArrayObject *)result, NPY_CORDER));
    return result;
}

/* `numpys` is NumPy's function for the same job. Only that knows how Python's values become a
 * dtype, and which width or unit a class of dtypes should take. */
static PyObject *convert_to(PyObject *object, PyObject *dtype, NPY_ORDER order, PyObject *threads,
                            PyObject *numpys)
{
    PyArray_Descr *wanted = nullptr;
    if (!shares_its_memory(object))
        return PyObject_CallFunctionObjArgs(numpys, object, dtype, nullptr);
    if (!to_dtype(dtype, &wanted))
        return nullptr;
    PyArrayObject *array = nullptr;
    PyObject *result = nullptr;
    if ((PyBytes_Check(object) && holds_text(wanted)) ||
        (is_dtype_class(dtype) && type_of_dtype(wanted) == MDL_TYPE_NONE))
        result = PyObject_CallFunctionObjArgs(numpys, object, dtype, nullptr);
    else
        array = as_array(object, KEEP);
    if (array) {
        /* The array's own class leaves its byte order as it is. */
        PyArray_Descr *own = PyArray_DESCR(array);
        result = make_contiguous(array, dtype == (PyObject *)Py_TYPE(own) ? own : wanted, order,
                                 threads);
    }
    Py_XDECREF(array);
    Py_DECREF(wanted);
    return result;
}

static PyObject *as_contiguous(const signature *takes, NPY_ORDER order, PyObject *const *args,
                               Py_ssize_t count, PyObject *keywords)
{
    if (count == 1 && !keywords && PyArray_CheckExact(args[0])) {
        /* NumPy moves a few elements in less time than it takes to make two mappings. */
        enum { FEW = 200 };
        PyArrayObject *array = (PyArrayObject *)args[0];
        bool in_order = PyArray_CHKFLAGS(array, contiguity_flag(order));
        if (in_order && PyArray_NDIM(array) > 0)
            return Py_NewRef(array);
        if (!in_order && PyArray_SIZE(array) <= FEW)
            return PyArray_NewCopy(array, order);
    }
    PyObject *values[4] = {nullptr};
    if (!unpack(takes, args, count, keywords, values, nullptr))
        return nullptr;
    PyObject *object = values[0], *dtype = values[1] == Py_None ? nullptr : values[1];
    PyObject *like = values[2], *threads = values[3];
    request r;
    if (!read_threads(&r, threads))
        return nullptr;
    PyObject *numpys = order == NPY_CORDER ? numpy.ascontiguousarray : numpy.asfortranarray;
    if (like && like != Py_None)
        return call_with(numpys, Py_BuildValue("(OO)", object, dtype ? dtype : Py_None),
                         Py_BuildValue("{sO}", "like", like));
    if (dtype)
        return convert_to(object, dtype, order, threads, numpys);
    PyArrayObject *array = as_array(object, KEEP);
    PyObject *result =
        array ? make_contiguous(array, PyArray_DESCR(array), order, threads) : nullptr;
    Py_XDECREF(array);
    return result;
}

PyObject *py_ascontiguousarray(PyObject *Py_UNUSED(module), PyObject *const *args, Py_ssize_t count,
                               PyObject *keywords)
{
    static const signature takes = {.function = "ascontiguousarray",
                                    .required = 1,
                                    .positional = 2,
                                    .names = {"a", "dtype", "like", "threads"}};
    return as_contiguous(&takes, NPY_CORDER, args, count, keywords);
}

PyObject *py_asfortranarray(PyObject *Py_UNUSED(module), PyObject *const *args, Py_ssize_t count,
                            PyObject *keywords)
{
    static const signature takes = {.function = "asfortranarray",
                                    .required = 1,
                                    .positional = 2,
                                    .names = {"a", "dtype", "like", "threads"}};
    return as_contiguous(&takes, NPY_FORTRANORDER, args, count, keywords);
}

/* An array of the shape of `array`, in `order`, on the memory that `array` must fill. */
static PyArrayObject *in_same_memory(PyArrayObject *array, mdl_order order)
{
    byte_range range = range_of(array);
    if (range.length != (size_t)PyArray_NBYTES(array) || check_unique(array) != MDL_OK)
        return (PyArrayObject *)PyErr_Format(
            PyExc_ValueError, "the array must fill its memory, with no gaps and no repeats");
    int flags = NPY_ARRAY_WRITEABLE | (order == MDL_COLUMN_MAJOR ? NPY_ARRAY_F_CONTIGUOUS : 0);
    PyArray_Descr *dtype = (PyArray_Descr *)Py_NewRef(PyArray_DESCR(array));
    return owned_by(PyArray_NewFromDescr(&PyArray_Type, dtype, PyArray_NDIM(array),
                                         PyArray_DIMS(array), nullptr, range.start, flags, nullptr),
                    (PyObject *)array);
}

static PyArrayObject *with_axes(PyArrayObject *array, PyObject *axes)
{
    PyObject *plain = PyArray_View(array, nullptr, &PyArray_Type);
    if (plain && axes && axes != Py_None)
        Py_SETREF(plain, PyObject_CallMethod(plain, "transpose", "(O)", axes));
    return (PyArrayObject *)plain;
}

PyObject *py_reorder_in_place(PyObject *Py_UNUSED(module), PyObject *const *args, Py_ssize_t count,
                              PyObject *keywords)
{
    static const signature takes = {.function = "reorder_in_place",
                                    .required = 1,
                                    .positional = 3,
                                    .names = {"a", "axes", "order", "threads"}};
    PyObject *values[4] = {nullptr};
    mdl_order order = MDL_ROW_MAJOR;
    request r;
    start_request(&r);
    if (!unpack(&takes, args, count, keywords, values, nullptr) ||
        (values[2] && !to_order(values[2], &order)) || !read_threads(&r, values[3]))
        return nullptr;
    PyArrayObject *array = as_array(values[0], WRITE | KEEP);
    PyArrayObject *src =
        array && check_result_dtype(PyArray_DESCR(array)) ? with_axes(array, values[1]) : nullptr;
    PyArrayObject *dst = src ? in_same_memory(src, order) : nullptr;
    if (dst && !(assign(dst, src, &r) && note_write(values[0])))
        Py_CLEAR(dst);
    end_request(&r);
    Py_XDECREF(array);
    Py_XDECREF(src);
    return (PyObject *)dst;
}
