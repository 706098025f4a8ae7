/* copy, plan_copy and the Plan class: copies between buffers that are read through mappings. */
#include "assign.h"
#include "buffer.h"
#include "dtypes.h"
#include "functions.h"

enum { DST, DST_MAPPING, SRC, SRC_MAPPING, FIRST_OPTION };
enum { VALUE_COUNT = FIRST_OPTION + OPTION_COUNT };
#define OPERANDS "dst", "dst_mapping", "src", "src_mapping"

static bool check_mappings(PyObject *const *values)
{
    for (int k = DST_MAPPING; k <= SRC_MAPPING; k += SRC_MAPPING - DST_MAPPING)
        if (!Py_IS_TYPE(values[k], &mapping_type))
            return PyErr_Format(PyExc_TypeError, "%s must be a Mapping, not %s",
                                k == DST_MAPPING ? "dst_mapping" : "src_mapping",
                                Py_TYPE(values[k])->tp_name);
    return true;
}

static bool read_options(request *r, PyObject *const *values, PyArray_Descr *dtype)
{
    const mdl_mapping *m = handle_of(values[DST_MAPPING]);
    return read_request(r, values + FIRST_OPTION, mdl_rank(m), mdl_extents(m), dtype);
}

/* Where two shapes do not fit, the message shows them. */
static bool report_between(mdl_status status, PyObject *to, PyObject *from)
{
    if (status != MDL_ERROR_SHAPE_MISMATCH && status != MDL_ERROR_RANK_MISMATCH &&
        status != MDL_ERROR_BUFFER_TOO_SMALL)
        return report_copy(status);
    return PyErr_Format(PyExc_ValueError, "cannot copy from %R to %R: %s", from, to,
                        mdl_status_message(status));
}

static bool copy_through(PyArrayObject *dst, PyObject *to, PyArrayObject *src, PyObject *from,
                         const mdl_copy_options *options)
{
    byte_range target, source;
    if (!find_buffer(dst, to, "destination", &target) || !find_buffer(src, from, "source", &source))
        return false;
    PyThreadState *saved = begin_long_call(mdl_size(handle_of(to)), PyArray_ITEMSIZE(dst));
    mdl_status status =
        mdl_copy_with(target.start, target.length, handle_of(to), source.start, source.length,
                      handle_of(from), (size_t)PyArray_ITEMSIZE(dst), options);
    end_long_call(saved);
    return report_between(status, to, from);
}

/* NumPy chooses between row-major copies of the old values and of the new ones. */
static bool copy_where(PyArrayObject *dst, PyObject *to, PyArrayObject *src, PyObject *from,
                       const request *r)
{
    const mdl_mapping *m = handle_of(to);
    npy_intp shape[MDL_MAX_RANK];
    for (size_t axis = 0; axis < mdl_rank(m); axis++)
        shape[axis] = (npy_intp)Py_MIN(mdl_extents(m)[axis], NPY_MAX_INTP);
    view made = {nullptr, 0};
    PyObject *rows =
        new_mapping(mdl_layout_right(mdl_rank(m), mdl_extents(m), &made.mapping), &made, nullptr);
    if (!rows)
        return false;
    PyArrayObject *old = (PyArrayObject *)PyArray_Zeros(
        (int)mdl_rank(m), shape, (PyArray_Descr *)Py_NewRef(PyArray_DESCR(dst)), 0);
    mdl_copy_options plain = {.struct_size = sizeof plain, .region = r->options.region};
    PyArrayObject *fresh = old && copy_through(old, rows, dst, to, &plain)
                               ? (PyArrayObject *)PyArray_NewCopy(old, NPY_CORDER)
                               : nullptr;
    bool ok = fresh && copy_through(fresh, rows, src, from, &r->options) &&
              numpy_copyto(old, (PyObject *)fresh, r) && copy_through(dst, to, old, rows, &plain);
    Py_XDECREF(fresh);
    Py_XDECREF(old);
    Py_DECREF(rows);
    return ok;
}

/* Takes over `src`, and returns it in a dtype that the library can copy into `dtype`. */
static PyArrayObject *make_copyable(PyArrayObject *src, PyObject *from, PyArray_Descr *dtype,
                                    request *r)
{
    PyArray_Descr *own = PyArray_DESCR(src);
    if (library_can_copy(r, dtype, own))
        return src;
    PyArrayObject *cast = nullptr;
    byte_range unused;
    if (!PyArray_ISONESEGMENT(src) || !numpy_can_copy(r, dtype, own) ||
        !library_can_copy(r, dtype, dtype))
        refuse_dtypes(r, dtype, own);
    else if (find_buffer(src, from, "source", &unused))
        cast = (PyArrayObject *)PyArray_NewLikeArray(src, NPY_ANYORDER,
                                                     (PyArray_Descr *)Py_NewRef(dtype), 0);
    if (cast && !numpy_copyto(cast, (PyObject *)src, &(request){.casting_name = r->casting_name}))
        Py_CLEAR(cast);
    Py_DECREF(src);
    return cast;
}

PyObject *py_copy(PyObject *Py_UNUSED(module), PyObject *const *args, Py_ssize_t count,
                  PyObject *keywords)
{
    static const signature takes = {.function = "copy",
                                    .required = FIRST_OPTION,
                                    .positional = FIRST_OPTION,
                                    .names = {OPERANDS, CONVERSION_OPTIONS, PLACEMENT_OPTIONS}};
    PyObject *values[VALUE_COUNT] = {nullptr};
    if (!unpack(&takes, args, count, keywords, values, nullptr) || !check_mappings(values))
        return nullptr;
    PyObject *to = values[DST_MAPPING], *from = values[SRC_MAPPING];
    PyArrayObject *dst = as_array(values[DST], WRITE), *src = nullptr;
    if (!dst)
        return nullptr;
    request r;
    start_request(&r);
    if (read_options(&r, values, PyArray_DESCR(dst)))
        src = read_source(values[SRC], PyArray_DESCR(dst), &r);
    src = src ? make_copyable(src, from, PyArray_DESCR(dst), &r) : nullptr;
    bool ok = src &&
              (r.where ? copy_where(dst, to, src, from, &r)
                       : copy_through(dst, to, src, from, &r.options)) &&
              note_write(values[DST]);
    end_request(&r);
    Py_DECREF(dst);
    Py_XDECREF(src);
    return ok ? Py_NewRef(Py_None) : nullptr;
}

typedef struct plan_object {
    PyObject ob_base;
    mdl_plan *plan;
    PyObject *to, *from; /* Mappings. */
    PyArray_Descr *dst_dtype, *src_dtype;
} plan_object;

static void plan_dealloc(PyObject *object)
{
    plan_object *self = (plan_object *)object;
    mdl_plan_free(self->plan);
    Py_DECREF(self->to);
    Py_DECREF(self->from);
    Py_XDECREF(self->dst_dtype);
    Py_XDECREF(self->src_dtype);
    PyObject_Free(self);
}

/* A dtype, or an array that has it. */
static bool read_example(PyObject *object, PyArray_Descr **dtype)
{
    if (!shares_its_memory(object))
        return to_dtype(object, dtype);
    PyArrayObject *array = as_array(object, READ);
    *dtype = array ? (PyArray_Descr *)Py_NewRef(PyArray_DESCR(array)) : nullptr;
    Py_XDECREF(array);
    return *dtype != nullptr;
}

static bool fill_plan(plan_object *self, PyObject *const *values, request *r)
{
    if (!read_example(values[DST], &self->dst_dtype) ||
        !read_example(values[SRC], &self->src_dtype) || !read_options(r, values, self->dst_dtype))
        return false;
    if (r->where)
        return PyErr_Format(PyExc_TypeError, "a plan takes no mask: call copy()");
    if (!library_can_copy(r, self->dst_dtype, self->src_dtype))
        return refuse_dtypes(r, self->dst_dtype, self->src_dtype);
    mdl_status status =
        mdl_plan_copy_with(handle_of(self->to), handle_of(self->from),
                           (size_t)PyDataType_ELSIZE(self->dst_dtype), &r->options, &self->plan);
    return report_between(status, self->to, self->from);
}

PyObject *py_plan_copy(PyObject *Py_UNUSED(module), PyObject *const *args, Py_ssize_t count,
                       PyObject *keywords)
{
    static const signature takes = {.function = "plan_copy",
                                    .required = FIRST_OPTION,
                                    .positional = FIRST_OPTION,
                                    .names = {OPERANDS, CONVERSION_OPTIONS, PLACEMENT_OPTIONS}};
    PyObject *values[VALUE_COUNT] = {nullptr};
    if (!unpack(&takes, args, count, keywords, values, nullptr) || !check_mappings(values))
        return nullptr;
    plan_object *self = (plan_object *)PyType_GenericAlloc(&plan_type, 0);
    if (!self)
        return nullptr;
    self->to = Py_NewRef(values[DST_MAPPING]);
    self->from = Py_NewRef(values[SRC_MAPPING]);
    request r;
    start_request(&r);
    if (!fill_plan(self, values, &r))
        Py_CLEAR(self);
    end_request(&r);
    return (PyObject *)self;
}

static bool check_planned(PyArrayObject *array, PyArray_Descr *planned)
{
    if (same_dtype(PyArray_DESCR(array), planned))
        return true;
    raise_about_dtypes("the plan was made for %U, not for %U", planned, PyArray_DESCR(array));
    return false;
}

/* `parts` is 0 for the whole copy. */
static bool run_on(const plan_object *self, PyArrayObject *dst, PyArrayObject *src, size_t part,
                   size_t parts)
{
    byte_range target, source;
    if (!check_planned(dst, self->dst_dtype) || !check_planned(src, self->src_dtype) ||
        !find_buffer(dst, self->to, "destination", &target) ||
        !find_buffer(src, self->from, "source", &source))
        return false;
    PyThreadState *saved = begin_long_call(mdl_size(handle_of(self->to)), PyArray_ITEMSIZE(dst));
    mdl_status status =
        parts ? mdl_plan_run_part(self->plan, target.start, target.length, source.start,
                                  source.length, part, parts)
              : mdl_plan_run(self->plan, target.start, target.length, source.start, source.length);
    end_long_call(saved);
    return report_between(status, self->to, self->from);
}

static PyObject *plan_run(PyObject *self, PyObject *const *args, Py_ssize_t count,
                          PyObject *keywords)
{
    static const signature takes = {.function = "run",
                                    .required = 2,
                                    .positional = 2,
                                    .names = {"dst", "src", "part", "parts"}};
    PyObject *values[4] = {nullptr};
    int64_t part = 0, parts = 1;
    if (!unpack(&takes, args, count, keywords, values, nullptr) ||
        (values[2] && !to_int64(values[2], &part)) || (values[3] && !to_int64(values[3], &parts)))
        return nullptr;
    if (part < 0 || part >= parts || parts > PY_SSIZE_T_MAX)
        return PyErr_Format(PyExc_ValueError, "part must be at least 0 and less than parts");
    PyArrayObject *dst = as_array(values[0], WRITE);
    PyArrayObject *src = dst ? as_array(values[1], READ) : nullptr;
    bool ok = src &&
              run_on((plan_object *)self, dst, src, (size_t)part, parts > 1 ? (size_t)parts : 0) &&
              note_write(values[0]);
    Py_XDECREF(dst);
    Py_XDECREF(src);
    return ok ? Py_NewRef(Py_None) : nullptr;
}

static PyObject *plan_repr(PyObject *self)
{
    const mdl_plan *plan = ((plan_object *)self)->plan;
    size_t capacity = mdl_plan_describe(plan, nullptr, 0) + 1;
    char *text = PyMem_Malloc(capacity);
    if (!text)
        return PyErr_NoMemory();
    mdl_plan_describe(plan, text, capacity);
    PyObject *result = PyUnicode_FromFormat("<Plan %s>", text);
    PyMem_Free(text);
    return result;
}

static PyMethodDef plan_methods[] = {
    FAST_METHOD("run", plan_run, "($self, /, dst, src, *, part=0, parts=1)",
                "Do the copy, or one of several parts that may run at once."),
    {0},
};

PyTypeObject plan_type = {
    PyVarObject_HEAD_INIT(nullptr, 0).tp_name = "mdlayout.Plan",
    .tp_doc = "An immutable, checked copy that holds no buffers. Make one with plan_copy().",
    .tp_basicsize = sizeof(plan_object),
    .tp_flags = Py_TPFLAGS_DEFAULT,
    .tp_dealloc = plan_dealloc,
    .tp_repr = plan_repr,
    .tp_methods = plan_methods,
};
