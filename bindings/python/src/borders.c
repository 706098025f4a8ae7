/* pad and roll. Each is one placed copy. What that cannot express goes to NumPy's function, and so
 * do arguments that look wrong, so that NumPy is the one to accept them or to say what is amiss. */
#include "assign.h"

#include <stdckdint.h>

#include "dtypes.h"
#include "functions.h"

/* What became of the attempt to use the library. */
typedef enum outcome { FAILED, DONE, LEFT_TO_NUMPY } outcome;

/* The operands of either function. `dst` is nullptr until it is made, unless `out` was given. */
typedef struct operands {
    PyObject *out;
    PyArrayObject *dst, *src;
    request request;
} operands;

static bool start(operands *o, PyObject *array, PyObject *out, PyObject *threads)
{
    o->out = out == Py_None ? nullptr : out;
    o->dst = nullptr;
    start_request(&o->request);
    o->src = as_array(array, READ);
    if (!o->src || !read_threads(&o->request, threads))
        return false;
    if (!o->out)
        return check_result_dtype(PyArray_DESCR(o->src));
    o->dst = as_array(o->out, WRITE);
    return o->dst != nullptr;
}

static PyObject *finish(operands *o, bool ok)
{
    PyObject *result = !ok                  ? nullptr
                       : !o->out            ? Py_NewRef(o->dst)
                       : note_write(o->out) ? Py_NewRef(o->out)
                                            : nullptr;
    end_request(&o->request);
    Py_XDECREF(o->dst);
    Py_XDECREF(o->src);
    return result;
}

static bool library_takes(operands *o)
{
    PyArrayObject *dst = o->dst ? o->dst : o->src;
    return !overrides_numpy(o->src) && !overrides_numpy(dst) && PyArray_ITEMSIZE(o->src) > 0 &&
           library_can_copy(&o->request, PyArray_DESCR(dst), PyArray_DESCR(o->src));
}

/* An exception from reading an argument, other than an interruption, is for NumPy to raise. */
static outcome leave_to_numpy(void)
{
    if (PyErr_Occurred() && !PyErr_ExceptionMatches(PyExc_Exception))
        return FAILED;
    PyErr_Clear();
    return LEFT_TO_NUMPY;
}

static bool check_out(const operands *o, int rank, const npy_intp *shape)
{
    if (PyArray_NDIM(o->dst) == rank && PyArray_CompareLists(PyArray_DIMS(o->dst), shape, rank))
        return true;
    int64_t extents[MDL_MAX_RANK];
    for (int axis = 0; axis < rank; axis++)
        extents[axis] = shape[axis];
    return raise_about_shapes("out", " has the shape %R, but the result has %R", o->dst,
                              (size_t)rank, extents);
}

/* Takes over `result`, which is that of NumPy's function, or nullptr. */
static bool adopt(operands *o, PyObject *result)
{
    if (!o->out || !result) {
        Py_XSETREF(o->dst, (PyArrayObject *)result);
        return result != nullptr;
    }
    request r;
    start_request(&r);
    PyArrayObject *made = as_array(result, READ);
    bool ok =
        made && check_out(o, PyArray_NDIM(made), PyArray_DIMS(made)) && assign(o->dst, made, &r);
    end_request(&r);
    Py_XDECREF(made);
    Py_DECREF(result);
    return ok;
}

/* The `rank` pairs that `pad_width` broadcasts to, for those of its forms that are arrays. */
static bool read_widths(PyObject *pad_width, int rank, int64_t *before, int64_t *after)
{
    PyArrayObject *given = (PyArrayObject *)PyArray_FROM_O(pad_width);
    PyArrayObject *pairs = given && PyArray_ISSIGNED(given) && PyArray_NDIM(given) <= 2
                               ? (PyArrayObject *)PyArray_FromArray(
                                     given, PyArray_DescrFromType(NPY_INT64), NPY_ARRAY_IN_ARRAY)
                               : nullptr;
    Py_XDECREF(given);
    if (!pairs)
        return false;
    int own_rank = PyArray_NDIM(pairs);
    npy_intp rows = own_rank == 2 ? PyArray_DIM(pairs, 0) : 1;
    npy_intp columns = own_rank ? PyArray_DIM(pairs, own_rank - 1) : 1;
    bool ok = (rows == 1 || rows == rank) && (columns == 1 || columns == 2) && rank > 0;
    for (int axis = 0; ok && axis < rank; axis++) {
        const int64_t *pair = (int64_t *)PyArray_DATA(pairs) + (rows == 1 ? 0 : axis * columns);
        before[axis] = pair[0];
        after[axis] = pair[columns - 1];
        ok = before[axis] >= 0 && after[axis] >= 0;
    }
    Py_DECREF(pairs);
    return ok;
}

/* As NumPy does, this makes an array of `values` first. It must hold a single value. */
static bool read_constant(request *r, PyObject *values, PyArray_Descr *dtype)
{
    if (!values && type_of_dtype(dtype) != MDL_TYPE_NONE)
        return true;
    PyObject *given = values ? Py_NewRef(values) : PyLong_FromLong(0);
    PyArrayObject *array = given ? (PyArrayObject *)PyArray_FROM_O(given) : nullptr;
    PyObject *value = array && PyArray_SIZE(array) == 1 && PyArray_NDIM(array) <= 2
                          ? PyArray_ToScalar(PyArray_DATA(array), array)
                          : nullptr;
    bool ok = value && read_fill(r, value, dtype);
    Py_XDECREF(value);
    Py_XDECREF(array);
    Py_XDECREF(given);
    return ok;
}

static outcome pad(operands *o, PyObject *pad_width, PyObject *mode, PyObject *constant)
{
    request *r = &o->request;
    int rank = PyArray_NDIM(o->src);
    int64_t *before = r->before.items, after[MDL_MAX_RANK];
    if (!library_takes(o) || !read_mode(r, mode) || !read_widths(pad_width, rank, before, after))
        return leave_to_numpy();
    if (r->options.border == MDL_BORDER_CONSTANT
            ? !read_constant(r, constant, PyArray_DESCR(o->dst ? o->dst : o->src))
            : constant || PyArray_SIZE(o->src) == 0)
        return leave_to_numpy();
    npy_intp shape[MDL_MAX_RANK];
    for (int axis = 0; axis < rank; axis++)
        if (ckd_add(&shape[axis], PyArray_DIM(o->src, axis), before[axis]) ||
            ckd_add(&shape[axis], shape[axis], after[axis]))
            return LEFT_TO_NUMPY;
    if (!o->out)
        o->dst = (PyArrayObject *)PyArray_Empty(rank, shape,
                                                (PyArray_Descr *)Py_NewRef(PyArray_DESCR(o->src)),
                                                PyArray_ISFORTRAN(o->src));
    r->options.before = before;
    return o->dst && check_out(o, rank, shape) && copy_array(o->dst, o->src, r) ? DONE : FAILED;
}

/* NumPy's {axis: width or (before, after)}, as a list of pairs. Anything else stays as it is. */
static PyObject *list_widths(PyObject *pad_width, int rank)
{
    if (!PyDict_Check(pad_width))
        return Py_NewRef(pad_width);
    PyObject *one = Py_BuildValue("[(ii)]", 0, 0), *items = PyDict_Items(pad_width);
    PyObject *list = one && items ? PySequence_Repeat(one, rank) : nullptr;
    for (Py_ssize_t k = 0; list && k < PyList_GET_SIZE(items); k++) {
        PyObject *item = PyList_GET_ITEM(items, k), *width = PyTuple_GET_ITEM(item, 1);
        PyObject *pair = PyTuple_Check(width) ? Py_NewRef(width) : PyTuple_Pack(2, width, width);
        if (!pair || PyObject_SetItem(list, PyTuple_GET_ITEM(item, 0), pair) < 0)
            Py_CLEAR(list);
        Py_XDECREF(pair);
    }
    Py_XDECREF(one);
    Py_XDECREF(items);
    return list;
}

static PyObject *numpy_pad(PyArrayObject *src, PyObject *widths, PyObject *mode, PyObject *constant,
                           PyObject *others)
{
    if (!check_result_dtype(PyArray_DESCR(src)))
        return nullptr;
    PyObject *keywords = others ? Py_NewRef(others) : PyDict_New();
    if (keywords && ((mode && PyDict_SetItemString(keywords, "mode", mode) < 0) ||
                     (constant && PyDict_SetItemString(keywords, "constant_values", constant) < 0)))
        Py_CLEAR(keywords);
    return call_with(numpy.pad, keywords ? PyTuple_Pack(2, src, widths) : nullptr, keywords);
}

PyObject *py_pad(PyObject *Py_UNUSED(module), PyObject *const *args, Py_ssize_t count,
                 PyObject *keywords)
{
    static const signature takes = {
        .function = "pad",
        .required = 2,
        .positional = 3,
        .names = {"array", "pad_width", "mode", "constant_values", "out", "threads"}};
    PyObject *values[6] = {nullptr}, *others = nullptr;
    if (!unpack(&takes, args, count, keywords, values, &others))
        return nullptr;
    PyObject *mode = values[2], *constant = values[3];
    operands o;
    PyObject *widths = start(&o, values[0], values[4], values[5])
                           ? list_widths(values[1], PyArray_NDIM(o.src))
                           : nullptr;
    outcome result = !widths ? FAILED : others ? LEFT_TO_NUMPY : pad(&o, widths, mode, constant);
    bool ok = result == DONE || (result == LEFT_TO_NUMPY &&
                                 adopt(&o, numpy_pad(o.src, widths, mode, constant, others)));
    Py_XDECREF(widths);
    Py_XDECREF(others);
    return finish(&o, ok);
}

/* Adds up the shifts for each of `rank` axes. `axes` is nullptr for axis 0. */
static bool read_shifts(PyObject *shift, PyObject *axes, int rank, const npy_intp *shape,
                        int64_t *sums)
{
    int_list shifts, numbers;
    numbers.count = 1;
    numbers.items[0] = 0;
    if (!to_int_list(shift, &shifts) || (axes && !to_int_list(axes, &numbers)) ||
        (shifts.count != numbers.count && shifts.count != 1 && numbers.count != 1))
        return false;
    for (int axis = 0; axis < rank; axis++)
        sums[axis] = 0;
    size_t pairs = shifts.count == 1 ? numbers.count : shifts.count;
    for (size_t k = 0; k < pairs; k++) {
        size_t axis = axis_number(numbers.items[numbers.count == 1 ? 0 : k], (size_t)rank);
        if (axis >= (size_t)rank)
            return false;
        int64_t extent = Py_MAX(shape[axis], 1);
        int64_t turn = from_end(shifts.items[shifts.count == 1 ? 0 : k] % extent, extent);
        sums[axis] = (int64_t)(((uint64_t)sums[axis] + (uint64_t)turn) % (uint64_t)extent);
    }
    return pairs > 0;
}

static bool roll_as_one_row(PyArrayObject *dst, PyArrayObject *src, const request *r)
{
    PyArrayObject *to = (PyArrayObject *)PyArray_Ravel(dst, NPY_CORDER);
    PyArrayObject *from = to ? (PyArrayObject *)PyArray_Ravel(src, NPY_CORDER) : nullptr;
    bool ok = from && copy_array(to, from, r);
    Py_XDECREF(to);
    Py_XDECREF(from);
    return ok;
}

/* Only a row-major array is one row, so any other passes through one. */
static bool roll_flattened(operands *o)
{
    PyArrayObject *dst = o->dst, *src = o->src;
    if (PyArray_IS_C_CONTIGUOUS(dst) && PyArray_IS_C_CONTIGUOUS(src) && PyArray_CheckExact(dst) &&
        PyArray_CheckExact(src))
        return roll_as_one_row(dst, src, &o->request);
    request convert, move, turn;
    start_request(&convert);
    start_request(&move);
    convert.options.threads = move.options.threads = o->request.options.threads;
    turn = move;
    turn.options.border = MDL_BORDER_WRAP;
    turn.options.before = o->request.options.before;
    PyArrayObject *row_major =
        (PyArrayObject *)(PyArray_IS_C_CONTIGUOUS(dst)
                              ? PyArray_View(dst, nullptr, &PyArray_Type)
                              : PyArray_NewLikeArray(dst, NPY_CORDER, nullptr, 0));
    bool ok = row_major && assign(row_major, src, &convert) &&
              roll_as_one_row(row_major, row_major, &turn) && copy_array(dst, row_major, &move);
    Py_XDECREF(row_major);
    return ok;
}

static outcome roll(operands *o, PyObject *shift, PyObject *axes)
{
    request *r = &o->request;
    int rank = PyArray_NDIM(o->src);
    npy_intp size = PyArray_SIZE(o->src), *shape = PyArray_DIMS(o->src);
    /* NumPy returns the class that it was given, and rolls a mask along with its array. */
    if ((!o->out && !PyArray_CheckExact(o->src)) || !library_takes(o) ||
        !read_shifts(shift, axes, axes ? rank : 1, axes ? shape : &size, r->before.items))
        return leave_to_numpy();
    if (!o->out)
        o->dst = (PyArrayObject *)PyArray_NewLikeArray(o->src, axes ? NPY_KEEPORDER : NPY_CORDER,
                                                       nullptr, 0);
    if (!o->dst || !check_out(o, rank, shape))
        return FAILED;
    r->options.border = MDL_BORDER_WRAP;
    r->options.before = r->before.items;
    return (axes || rank == 1 ? copy_array(o->dst, o->src, r) : roll_flattened(o)) ? DONE : FAILED;
}

PyObject *py_roll(PyObject *Py_UNUSED(module), PyObject *const *args, Py_ssize_t count,
                  PyObject *keywords)
{
    static const signature takes = {.function = "roll",
                                    .required = 2,
                                    .positional = 3,
                                    .names = {"a", "shift", "axis", "out", "threads"}};
    PyObject *values[5] = {nullptr};
    if (!unpack(&takes, args, count, keywords, values, nullptr))
        return nullptr;
    PyObject *shift = values[1], *axes = values[2] == Py_None ? nullptr : values[2];
    operands o;
    outcome result = start(&o, values[0], values[3], values[4]) ? roll(&o, shift, axes) : FAILED;
    bool ok = result == DONE ||
              (result == LEFT_TO_NUMPY && check_result_dtype(PyArray_DESCR(o.src)) &&
               adopt(&o, PyObject_CallFunctionObjArgs(numpy.roll, o.src, shift, axes, nullptr)));
    return finish(&o, ok);
}
