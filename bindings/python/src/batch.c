/* ravel_multi_index and unravel_index. */
#include "arrays.h"
#include "dtypes.h"
#include "functions.h"

/* Coordinates that need work before the library sees them pass through scratch rows this long. */
enum { CHUNK = 1024 };

static const npy_intp ITEM = sizeof(int64_t);

static PyArrayObject *read_index_array(PyObject *object)
{
    PyArrayObject *array = as_array(object, READ);
    if (array && !PyArray_ISINTEGER(array) && !PyArray_ISBOOL(array)) {
        raise_about_dtypes(
            PyArray_SIZE(array) || shares_its_memory(object)
                ? "indices must be integers of up to 64 bits, not %U"
                : "indices must be integral: the provided empty sequence was taken for %U",
            PyArray_DESCR(array), nullptr);
        Py_CLEAR(array);
    }
    return array;
}

/* These two use masks, since branches on scattered coordinates are mispredicted. */
static int64_t clip(int64_t value, int64_t extent)
{
    value &= -(int64_t)(value >= 0);
    return value ^ ((value ^ (extent - 1)) & -(int64_t)(value >= extent));
}

static int64_t wrap(int64_t value, int64_t extent)
{
    value += (extent & -(int64_t)(value < 0)) - (extent & -(int64_t)(value >= extent));
    /* Most values are at most one turn away, and need no division. */
    if ((uint64_t)value >= (uint64_t)extent && extent > 0) {
        value %= extent;
        value += extent & -(int64_t)(value < 0);
    }
    return value;
}

static void gather(int64_t *to, const char *from, npy_intp stride, npy_intp count, int64_t extent,
                   NPY_CLIPMODE mode)
{
    for (npy_intp k = 0; k < count; k++) {
        int64_t value = *(const int64_t *)(from + k * stride);
        to[k] = mode == NPY_CLIP   ? clip(value, extent)
                : mode == NPY_WRAP ? wrap(value, extent)
                                   : value;
    }
}

typedef struct ravel_job {
    const mdl_mapping *mapping;
    NPY_CLIPMODE modes[MDL_MAX_RANK];
    int64_t (*scratch)[CHUNK];
    int64_t bad_index[MDL_MAX_RANK];
} ravel_job;

/* One inner loop of NumPy's iterator, whose last operand is the contiguous result. */
static mdl_status ravel_run(ravel_job *job, char *const *data, const npy_intp *strides,
                            npy_intp count)
{
    size_t rank = mdl_rank(job->mapping), bad = 0;
    bool all_ready = strides[0] > 0 && strides[0] % ITEM == 0;
    for (size_t r = 0; r < rank; r++)
        all_ready = all_ready && strides[r] == strides[0] && job->modes[r] == NPY_RAISE;
    size_t step = all_ready ? (size_t)(strides[0] / ITEM) : 1;
    npy_intp chunk = all_ready ? count : CHUNK;
    for (npy_intp done = 0; done < count; done += chunk) {
        npy_intp length = count - done < chunk ? count - done : chunk;
        const int64_t *axes[MDL_MAX_RANK];
        for (size_t r = 0; r < rank; r++) {
            const char *from = data[r] + done * strides[r];
            bool ready = all_ready || (strides[r] == ITEM && job->modes[r] == NPY_RAISE);
            if (!ready)
                gather(job->scratch[r], from, strides[r], length, mdl_extents(job->mapping)[r],
                       job->modes[r]);
            axes[r] = ready ? (const int64_t *)from : job->scratch[r];
        }
        mdl_status status = mdl_offsets(job->mapping, (size_t)length, axes, step,
                                        (int64_t *)data[rank] + done, &bad);
        for (size_t r = 0; status != MDL_OK && r < rank; r++)
            job->bad_index[r] = axes[r][bad * step];
        if (status != MDL_OK)
            return status;
    }
    return MDL_OK;
}

static bool ravel_all(ravel_job *job, NpyIter *iterator)
{
    if (NpyIter_GetIterSize(iterator) == 0)
        return true;
    NpyIter_IterNextFunc *next = NpyIter_GetIterNext(iterator, nullptr);
    if (!next)
        return false;
    size_t rank = mdl_rank(job->mapping);
    job->scratch = PyMem_Malloc(rank * sizeof *job->scratch);
    mdl_status status = job->scratch ? MDL_OK : MDL_ERROR_OUT_OF_MEMORY;
    PyThreadState *saved = begin_long_call(NpyIter_GetIterSize(iterator), ITEM);
    for (bool more = true; more && status == MDL_OK; more = next(iterator))
        status =
            ravel_run(job, NpyIter_GetDataPtrArray(iterator), NpyIter_GetInnerStrideArray(iterator),
                      *NpyIter_GetInnerLoopSizePtr(iterator));
    end_long_call(saved);
    PyMem_Free(job->scratch);
    if (status == MDL_ERROR_INDEX_OUT_OF_RANGE) {
        PyObject *index = tuple_of(rank, job->bad_index);
        PyObject *shape = tuple_of(rank, mdl_extents(job->mapping));
        if (index && shape)
            PyErr_Format(PyExc_ValueError,
                         "invalid entry in coordinates array: %R is outside the shape %R", index,
                         shape);
        Py_XDECREF(index);
        Py_XDECREF(shape);
    } else if (status != MDL_OK) {
        raise_status(status);
    }
    return status == MDL_OK;
}

/* NumPy's iterator broadcasts the coordinates and converts them to int64, a buffer at a time. */
static PyObject *ravel_arrays(ravel_job *job, int rank, PyArrayObject **operands)
{
    npy_uint32 flags[MDL_MAX_RANK + 1];
    PyArray_Descr *dtypes[MDL_MAX_RANK + 1], *int64 = PyArray_DescrFromType(NPY_INT64);
    for (int k = 0; k <= rank; k++) {
        flags[k] = k < rank ? NPY_ITER_READONLY | NPY_ITER_ALIGNED
                            : NPY_ITER_WRITEONLY | NPY_ITER_ALLOCATE | NPY_ITER_NO_SUBTYPE;
        dtypes[k] = int64;
    }
    NpyIter *iterator = NpyIter_MultiNew(rank + 1, operands,
                                         NPY_ITER_BUFFERED | NPY_ITER_GROWINNER |
                                             NPY_ITER_EXTERNAL_LOOP | NPY_ITER_ZEROSIZE_OK,
                                         NPY_KEEPORDER, NPY_SAME_KIND_CASTING, flags, dtypes);
    Py_DECREF(int64);
    if (!iterator)
        return nullptr;
    PyObject *result =
        ravel_all(job, iterator) ? Py_NewRef(NpyIter_GetOperandArray(iterator)[rank]) : nullptr;
    NpyIter_Deallocate(iterator);
    return result;
}

static PyObject *ravel_sequence(view target, PyObject *multi_index, PyObject *mode)
{
    int rank = (int)mdl_rank(target.mapping), count = 0;
    ravel_job job;
    job.mapping = target.mapping;
    if (!PyArray_ConvertClipmodeSequence(mode, job.modes, rank))
        return nullptr;
    if (PySequence_Size(multi_index) != rank)
        return PyErr_Occurred() ? nullptr
                                : PyErr_Format(PyExc_ValueError,
                                               "multi_index must be a sequence of length %d", rank);
    PyArrayObject *operands[MDL_MAX_RANK + 1];
    for (; count < rank; count++) {
        PyObject *item = PySequence_GetItem(multi_index, count);
        operands[count] = item ? read_index_array(item) : nullptr;
        Py_XDECREF(item);
        if (!operands[count])
            break;
    }
    operands[count] = nullptr;
    PyObject *result = count == rank ? ravel_arrays(&job, rank, operands) : nullptr;
    while (count > 0)
        Py_DECREF(operands[--count]);
    if (result && target.base) {
        int64_t *offsets = PyArray_DATA((PyArrayObject *)result);
        for (npy_intp k = PyArray_SIZE((PyArrayObject *)result); k-- > 0;)
            offsets[k] += target.base;
    }
    return PyArray_Return((PyArrayObject *)result);
}

PyObject *offsets_of(view target, PyObject *multi_index, PyObject *mode)
{
    PyObject *sequence = shares_its_memory(multi_index) ? (PyObject *)as_array(multi_index, READ)
                                                        : Py_NewRef(multi_index);
    PyObject *result = sequence ? ravel_sequence(target, sequence, mode) : nullptr;
    Py_XDECREF(sequence);
    return result;
}

/* `flat` is contiguous int64, counted from the base. */
static PyObject *unravel_array(view target, PyArrayObject *flat)
{
    size_t rank = mdl_rank(target.mapping), bad = 0;
    int64_t *axes[MDL_MAX_RANK], index[MDL_MAX_RANK];
    bool is_scalar = PyArray_NDIM(flat) == 0;
    PyObject *result = PyTuple_New((Py_ssize_t)rank);
    for (size_t r = 0; result && r < rank; r++) {
        PyObject *axis = is_scalar
                             ? PyArrayScalar_New(Int64)
                             : PyArray_SimpleNew(PyArray_NDIM(flat), PyArray_DIMS(flat), NPY_INT64);
        if (!axis) {
            Py_DECREF(result);
            return nullptr;
        }
        PyTuple_SET_ITEM(result, (Py_ssize_t)r, axis);
        axes[r] = is_scalar ? &index[r] : PyArray_DATA((PyArrayObject *)axis);
    }
    if (!result)
        return nullptr;
    const int64_t *offsets = PyArray_DATA(flat);
    npy_intp count = PyArray_SIZE(flat);
    PyThreadState *saved = begin_long_call(count, ITEM);
    mdl_status status = mdl_indices(target.mapping, (size_t)count, offsets, axes, 1, &bad);
    end_long_call(saved);
    for (size_t r = 0; is_scalar && status == MDL_OK && r < rank; r++)
        PyArrayScalar_ASSIGN(PyTuple_GET_ITEM(result, (Py_ssize_t)r), Int64, index[r]);
    if (status == MDL_OK)
        return result;
    Py_DECREF(result);
    if (status != MDL_ERROR_OFFSET_OUT_OF_SPAN && status != MDL_ERROR_OFFSET_IN_GAP)
        return raise_status(status);
    long long offset = (int64_t)((uint64_t)offsets[bad] + (uint64_t)target.base);
    if (status == MDL_ERROR_OFFSET_IN_GAP)
        return PyErr_Format(PyExc_ValueError, "offset %lld lies in a gap", offset);
    return PyErr_Format(PyExc_ValueError, "offset %lld is out of bounds for [%lld, %lld)", offset,
                        (long long)target.base,
                        (long long)target.base + mdl_required_span_size(target.mapping));
}

PyObject *indices_of(view target, PyObject *offsets)
{
    PyArrayObject *given = read_index_array(offsets);
    if (!given)
        return nullptr;
    int flags = NPY_ARRAY_IN_ARRAY | NPY_ARRAY_FORCECAST | (target.base ? NPY_ARRAY_ENSURECOPY : 0);
    PyArrayObject *flat =
        (PyArrayObject *)PyArray_FromArray(given, PyArray_DescrFromType(NPY_INT64), flags);
    Py_DECREF(given);
    if (!flat)
        return nullptr;
    uint64_t *items = PyArray_DATA(flat);
    for (npy_intp k = target.base ? PyArray_SIZE(flat) : 0; k-- > 0;)
        items[k] -= (uint64_t)target.base;
    PyObject *result =
        mdl_rank(target.mapping) == 0 && PyArray_NDIM(flat) > 0
            ? PyErr_Format(PyExc_ValueError, "the shape of a 0d array takes only a single index")
            : unravel_array(target, flat);
    Py_DECREF(flat);
    return result;
}

static bool make_dense(const int_list *shape, mdl_order order, view *out)
{
    *out = (view){nullptr, 0};
    mdl_status status = (order == MDL_ROW_MAJOR ? mdl_layout_right : mdl_layout_left)(
        shape->count, shape->items, &out->mapping);
    return status == MDL_OK || raise_status(status);
}

PyObject *py_ravel_multi_index(PyObject *Py_UNUSED(module), PyObject *args, PyObject *kwargs)
{
    PyObject *multi_index, *mode = Py_None;
    int_list shape;
    mdl_order order = MDL_ROW_MAJOR;
    view dense;
    if (!PyArg_ParseTupleAndKeywords(args, kwargs, "OO&|OO&:ravel_multi_index",
                                     KEYWORDS("multi_index", "dims", "mode", "order"), &multi_index,
                                     to_int_list, &shape, &mode, to_order, &order) ||
        !make_dense(&shape, order, &dense))
        return nullptr;
    PyObject *result = offsets_of(dense, multi_index, mode);
    mdl_free(dense.mapping);
    return result;
}

PyObject *py_unravel_index(PyObject *Py_UNUSED(module), PyObject *args, PyObject *kwargs)
{
    PyObject *indices;
    int_list shape;
    mdl_order order = MDL_ROW_MAJOR;
    view dense;
    if (!PyArg_ParseTupleAndKeywords(args, kwargs, "OO&|O&:unravel_index",
                                     KEYWORDS("indices", "shape", "order"), &indices, to_int_list,
                                     &shape, to_order, &order) ||
        !make_dense(&shape, order, &dense))
        return nullptr;
    PyObject *result = indices_of(dense, indices);
    mdl_free(dense.mapping);
    return result;
}
