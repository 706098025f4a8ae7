#include "request.h"

#include "assign.h"
#include "dtypes.h"

void start_request(request *r)
{
    r->options = (mdl_copy_options){.struct_size = sizeof r->options};
    r->casting = NPY_SAME_KIND_CASTING;
    r->casting_name = r->where = nullptr;
    r->saturates = false;
    r->fill = nullptr;
    r->many_pairs = nullptr;
}

void end_request(request *r)
{
    Py_XDECREF(r->fill);
    PyMem_Free(r->many_pairs);
}

static bool is_given(PyObject *value)
{
    return value && value != Py_None;
}

bool read_threads(request *r, PyObject *threads)
{
    int64_t count = 1;
    if (threads && !to_int64(threads, &count))
        return false;
    if (count < 1)
        return PyErr_Format(PyExc_ValueError, "threads must be at least 1, not %R", threads);
    r->options.threads = (size_t)Py_MIN(count, PY_SSIZE_T_MAX);
    return true;
}

/* A scale or a bias, broadcast to the destination. */
typedef struct factors {
    PyArrayObject *values; /* Of doubles; nullptr for a Python float. */
    double only;
    npy_intp step; /* In bytes along the request's axis; 0 if all are the same. */
} factors;

static bool read_factors(request *r, PyObject *given, const char *name, size_t rank,
                         const int64_t *extents, factors *out)
{
    if (PyFloat_Check(given)) {
        out->only = PyFloat_AS_DOUBLE(given);
        return true;
    }
    PyArrayObject *array = as_array(given, READ);
    if (!array)
        return false;
    mdl_type type = type_of_dtype(PyArray_DESCR(array));
    bool is_real = (type != MDL_TYPE_NONE || PyArray_ISFLOAT(array)) && !PyArray_ISCOMPLEX(array);
    if (!is_real)
        raise_about_dtypes("scale and bias must be real numbers, not %U", PyArray_DESCR(array),
                           nullptr);
    else if (stands_in_for(PyArray_DESCR(array)))
        out->values = copy_of(array, dtype_of_type(MDL_TYPE_FLOAT64), NPY_CORDER, nullptr);
    else
        out->values = (PyArrayObject *)PyArray_FromArray(array, dtype_of_type(MDL_TYPE_FLOAT64),
                                                         NPY_ARRAY_ALIGNED | NPY_ARRAY_FORCECAST);
    /* NumPy's conversion fills in the axes along which the given array only repeats itself. */
    int own_rank = PyArray_NDIM(array);
    for (int own = 0; out->values && own < own_rank && !PyErr_Occurred(); own++) {
        int axis = own + (int)rank - own_rank;
        npy_intp extent = PyArray_DIM(array, own);
        /* They may end where a placed source does, which the library checks. */
        bool may_be_short = r->options.before && extent > 1;
        if (extent != 1 && (axis < 0 || (extent != extents[axis] && !may_be_short))) {
            raise_about_shapes(name, " of shape %R does not broadcast to the shape %R", array, rank,
                               extents);
        } else if (extent > 1 && PyArray_STRIDE(array, own) != 0) {
            if (r->options.scale_count > 1 &&
                (r->options.scale_axis != (size_t)axis || r->options.scale_count != (size_t)extent))
                PyErr_SetString(PyExc_ValueError,
                                "scale and bias may vary along one axis only, with one length");
            r->options.scale_count = (size_t)extent;
            r->options.scale_axis = (size_t)axis;
            out->step = PyArray_STRIDE(out->values, own);
        }
    }
    Py_DECREF(array);
    return !PyErr_Occurred();
}

static const double *spread(factors given, size_t count, double *room)
{
    for (size_t k = 0; k < count; k++)
        room[k] = given.values && PyArray_SIZE(given.values)
                      ? *(double *)(PyArray_BYTES(given.values) + (npy_intp)k * given.step)
                      : given.only;
    return room;
}

static bool read_scaling(request *r, PyObject *scale, PyObject *bias, size_t rank,
                         const int64_t *extents)
{
    factors scales = {}, biases = {};
    r->options.scale_count = 1;
    bool ok = (!is_given(scale) || read_factors(r, scale, "scale", rank, extents, &scales)) &&
              (!is_given(bias) || read_factors(r, bias, "bias", rank, extents, &biases));
    size_t count = r->options.scale_count;
    double *room = r->one_pair;
    if (ok && count > 1) {
        room = r->many_pairs = PyMem_Calloc(count, sizeof r->one_pair);
        ok = room != nullptr;
        if (!ok)
            PyErr_NoMemory();
    }
    if (ok) {
        r->options.scale = is_given(scale) ? spread(scales, count, room) : nullptr;
        r->options.bias = is_given(bias) ? spread(biases, count, room + count) : nullptr;
    }
    Py_XDECREF(scales.values);
    Py_XDECREF(biases.values);
    return ok;
}

bool read_mode(request *r, PyObject *mode)
{
    static const char *const names[] = {[MDL_BORDER_NONE] = "empty",
                                        [MDL_BORDER_CONSTANT] = "constant",
                                        [MDL_BORDER_EDGE] = "edge",
                                        [MDL_BORDER_WRAP] = "wrap",
                                        [MDL_BORDER_REFLECT] = "reflect",
                                        [MDL_BORDER_SYMMETRIC] = "symmetric",
                                        nullptr};
    int chosen = mode ? choose(mode, names,
                               "mode must be 'constant', 'edge', 'wrap', 'reflect', 'symmetric' "
                               "or 'empty'")
                      : MDL_BORDER_CONSTANT;
    if (chosen >= 0)
        r->options.border = (mdl_border)chosen;
    return chosen >= 0;
}

bool read_fill(request *r, PyObject *value, PyArray_Descr *dtype)
{
    Py_INCREF(dtype);
    if (stands_in_for(dtype)) {
        PyArrayObject *number = (PyArrayObject *)PyArray_FROM_O(value);
        r->fill = number ? copy_of(number, (PyArray_Descr *)Py_NewRef(dtype), NPY_CORDER, nullptr)
                         : nullptr;
        Py_XDECREF(number);
        Py_DECREF(dtype);
    } else {
        r->fill = (PyArrayObject *)PyArray_Zeros(0, nullptr, dtype, 0);
        if (r->fill && PyObject_SetItem((PyObject *)r->fill, Py_Ellipsis, value) < 0)
            Py_CLEAR(r->fill);
    }
    if (r->fill && PyArray_SIZE(r->fill) != 1)
        return PyErr_Format(PyExc_ValueError, "fill must be a single value");
    r->options.fill = r->fill ? PyArray_DATA(r->fill) : nullptr;
    return r->fill != nullptr;
}

static bool read_placement(request *r, PyObject *const *given, size_t rank, PyArray_Descr *dtype)
{
    if (!read_mode(r, given[MODE]))
        return false;
    PyObject *fill = given[FILL];
    bool has_fill = is_given(fill) && !(PyLong_CheckExact(fill) && PyObject_Not(fill));
    if (has_fill && !read_fill(r, fill, dtype))
        return false;
    if (is_given(given[BEFORE])) {
        if (!to_int_list(given[BEFORE], &r->before))
            return false;
        if (r->before.count != rank)
            return PyErr_Format(PyExc_ValueError, "before needs %zu coordinates, not %zu", rank,
                                r->before.count);
    } else if (has_fill || r->options.border != MDL_BORDER_CONSTANT) {
        r->before = (int_list){.count = rank};
    } else {
        r->options.border = MDL_BORDER_NONE;
        return true;
    }
    r->options.before = r->before.items;
    return true;
}

bool read_request(request *r, PyObject *const *given, size_t rank, const int64_t *extents,
                  PyArray_Descr *dtype)
{
    r->casting_name = given[CASTING];
    r->where = given[WHERE] == Py_True ? nullptr : given[WHERE];
    if (given[CASTING] && !PyArray_CastingConverter(given[CASTING], &r->casting))
        return false;
    int saturates = given[SATURATE] ? PyObject_IsTrue(given[SATURATE]) : 0;
    r->saturates = saturates > 0 && PyDataType_ISINTEGER(dtype);
    if (saturates < 0 || !read_threads(r, given[THREADS]))
        return false;
    if ((given[BEFORE] || given[MODE] || given[FILL]) && !read_placement(r, given, rank, dtype))
        return false;
    if (is_given(given[TRIANGLE])) {
        mdl_triangle triangle;
        if (!to_triangle(given[TRIANGLE], &triangle))
            return false;
        r->options.region = triangle == MDL_UPPER ? MDL_REGION_UPPER : MDL_REGION_LOWER;
    }
    return !(is_given(given[SCALE]) || is_given(given[BIAS])) ||
           read_scaling(r, given[SCALE], given[BIAS], rank, extents);
}

static bool is_scaled(const request *r)
{
    return r->options.scale || r->options.bias;
}

static mdl_byte_order byte_order_of(const PyArray_Descr *dtype)
{
    return dtype->byteorder == NPY_BIG      ? MDL_BIG_ENDIAN
           : dtype->byteorder == NPY_LITTLE ? MDL_LITTLE_ENDIAN
                                            : MDL_NATIVE_ENDIAN;
}

bool library_can_copy(request *r, PyArray_Descr *to, PyArray_Descr *from)
{
    mdl_type dst_type = type_of_dtype(to), src_type = type_of_dtype(from);
    if (!is_scaled(r) && dst_type == src_type && same_dtype(to, from))
        return !PyDataType_REFCHK(to) && is_solid(to);
    if (dst_type == MDL_TYPE_NONE || src_type == MDL_TYPE_NONE ||
        (PyDataType_ISCOMPLEX(from) && !PyDataType_ISCOMPLEX(to)) ||
        !can_cast(from, to, r->casting))
        return false;
    r->options.dst_type = dst_type;
    r->options.src_type = src_type;
    r->options.dst_byte_order = byte_order_of(to);
    r->options.src_byte_order = byte_order_of(from);
    r->options.rounding = r->saturates ? MDL_SATURATE : MDL_TRUNCATE;
    return true;
}

bool numpy_can_copy(const request *r, PyArray_Descr *to, PyArray_Descr *from)
{
    return !is_scaled(r) && !r->saturates &&
           ((!stands_in_for(to) && !stands_in_for(from)) || same_dtype(to, from));
}

bool refuse_dtypes(const request *r, PyArray_Descr *to, PyArray_Descr *from)
{
    const char *format = "cannot convert %U to %U here";
    if (PyDataType_REFCHK(to) || PyDataType_REFCHK(from))
        format = "cannot copy %U to %U here: one of them holds object references";
    else if (!is_solid(to) && same_dtype(to, from))
        return PyErr_Format(PyExc_ValueError, "the dtype has gaps between its fields");
    else if (PyDataType_ISCOMPLEX(from) && !PyDataType_ISCOMPLEX(to))
        format = "converting %U to %U would drop the imaginary parts";
    else if (type_of_dtype(to) != MDL_TYPE_NONE && type_of_dtype(from) != MDL_TYPE_NONE)
        format = "the casting rule forbids converting %U to %U: pass casting='unsafe'";
    else if (is_scaled(r) || r->saturates)
        format = "scale, bias and saturate do not work from %U to %U";
    raise_about_dtypes(format, from, to);
    return false;
}

bool report_copy(mdl_status status)
{
    if (status == MDL_ERROR_NOT_UNIQUE)
        PyErr_SetString(PyExc_ValueError, "the destination's elements overlap each other");
    else if (status != MDL_OK)
        raise_status(status);
    return status == MDL_OK;
}
