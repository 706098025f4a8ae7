/* The Mapping type and its queries. */
#include "mapping.h"

#include "functions.h"
#include "picture.h"

static void mapping_dealloc(PyObject *self)
{
    mdl_free(view_of(self).mapping);
    Py_XDECREF(((mapping_object *)self)->parent);
    Py_XDECREF(((mapping_object *)self)->provenance.owner);
    PyObject_Free(self);
}

/* An empty mapping has no offsets, so its base tells nothing. */
static int64_t effective_base(PyObject *self)
{
    return mdl_size(handle_of(self)) ? view_of(self).base : 0;
}

static PyObject *mapping_compare(PyObject *self, PyObject *other, int operation)
{
    if (!Py_IS_TYPE(other, &mapping_type) || (operation != Py_EQ && operation != Py_NE))
        Py_RETURN_NOTIMPLEMENTED;
    bool equal = effective_base(self) == effective_base(other) &&
                 mdl_equal(handle_of(self), handle_of(other));
    return PyBool_FromLong(equal == (operation == Py_EQ));
}

static Py_hash_t mapping_hash(PyObject *self)
{
    return (Py_hash_t)((mdl_hash(handle_of(self)) + (uint64_t)effective_base(self)) &
                       PY_SSIZE_T_MAX);
}

static PyObject *mapping_repr(PyObject *self)
{
    char text[DESCRIPTION_SIZE];
    mdl_describe(handle_of(self), text, sizeof text);
    long long base = view_of(self).base;
    return PyUnicode_FromFormat(base ? "<Mapping %s offset %lld>" : "<Mapping %s>", text, base);
}

static PyObject *mapping_svg(PyObject *self, PyObject *Py_UNUSED(unused))
{
    PyObject *parent = ((mapping_object *)self)->parent;
    PyThreadState *saved = PyEval_SaveThread();
    picture *drawing =
        compose_picture(view_of(self), parent ? view_of(parent) : (view){nullptr, 0});
    PyEval_RestoreThread(saved);
    char *text = nullptr;
    size_t length = 0;
    FILE *out = drawing ? open_memstream(&text, &length) : nullptr;
    if (out)
        write_svg(drawing, out);
    bool written = out && !ferror(out);
    written = out && fclose(out) == 0 && written;
    PyObject *result =
        written ? PyUnicode_FromStringAndSize(text, (Py_ssize_t)length) : PyErr_NoMemory();
    free(text);
    free(drawing);
    return result;
}

static PyObject *mapping_index(PyObject *self, PyObject *args, PyObject *kwargs)
{
    int64_t offset, index[MDL_MAX_RANK];
    if (!PyArg_ParseTupleAndKeywords(args, kwargs, "O&:index", KEYWORDS("offset"), to_int64,
                                     &offset))
        return nullptr;
    view target = view_of(self);
    mdl_status status =
        mdl_index(target.mapping, offset < target.base ? -1 : offset - target.base, index);
    return status == MDL_OK ? tuple_of(mdl_rank(target.mapping), index) : raise_status(status);
}

static PyObject *mapping_offsets(PyObject *self, PyObject *args, PyObject *kwargs)
{
    PyObject *multi_index, *mode = Py_None;
    if (!PyArg_ParseTupleAndKeywords(args, kwargs, "O|O:offsets", KEYWORDS("multi_index", "mode"),
                                     &multi_index, &mode))
        return nullptr;
    return offsets_of(view_of(self), multi_index, mode);
}

static PyObject *mapping_indices(PyObject *self, PyObject *args, PyObject *kwargs)
{
    PyObject *offsets;
    if (!PyArg_ParseTupleAndKeywords(args, kwargs, "O:indices", KEYWORDS("offsets"), &offsets))
        return nullptr;
    return indices_of(view_of(self), offsets);
}

static PyObject *mapping_overlaps(PyObject *self, PyObject *args, PyObject *kwargs)
{
    PyObject *other, *max_work = Py_None;
    if (!PyArg_ParseTupleAndKeywords(args, kwargs, "O!|O:overlaps", KEYWORDS("other", "max_work"),
                                     &mapping_type, &other, &max_work))
        return nullptr;
    return overlap_of(view_of(self), view_of(other), max_work);
}

static PyObject *mapping_is_contiguous(PyObject *self, PyObject *args, PyObject *kwargs)
{
    mdl_order order = MDL_ROW_MAJOR;
    if (!PyArg_ParseTupleAndKeywords(args, kwargs, "|O&:is_contiguous", KEYWORDS("order"), to_order,
                                     &order))
        return nullptr;
    return PyBool_FromLong(mdl_is_contiguous(handle_of(self), order));
}

static PyObject *mapping_blas_matrix(PyObject *self, PyObject *args, PyObject *kwargs)
{
    mdl_order order = MDL_ROW_MAJOR;
    if (!PyArg_ParseTupleAndKeywords(args, kwargs, "|O&:blas_matrix", KEYWORDS("order"), to_order,
                                     &order))
        return nullptr;
    bool transposed = false;
    int64_t leading = 0;
    mdl_status status = mdl_blas_matrix(handle_of(self), order, &transposed, &leading);
    return status == MDL_OK ? Py_BuildValue("NL", PyBool_FromLong(transposed), (long long)leading)
                            : raise_status(status);
}

static PyObject *mapping_blas_vector(PyObject *self, PyObject *Py_UNUSED(unused))
{
    int64_t increment = 0;
    mdl_status status = mdl_blas_vector(handle_of(self), &increment);
    return status == MDL_OK ? PyLong_FromLongLong(increment) : raise_status(status);
}

static PyObject *get_strides(PyObject *self, void *Py_UNUSED(closure))
{
    int64_t strides[MDL_MAX_RANK];
    mdl_status status = mdl_strides(handle_of(self), strides);
    return status == MDL_OK ? tuple_of(mdl_rank(handle_of(self)), strides) : raise_status(status);
}

static PyObject *pairs_of(size_t count, const mdl_level *levels)
{
    PyObject *pairs = PyTuple_New((Py_ssize_t)count);
    for (size_t k = 0; pairs && k < count; k++)
        put_item(&pairs, k, tuple_of(2, (int64_t[]){levels[k].extent, levels[k].stride}));
    return pairs;
}

/* For each axis, its levels or, with `starts`, the position in them of its first item. */
static PyObject *describe_levels(const mdl_mapping *m, bool starts)
{
    PyObject *axes = PyTuple_New((Py_ssize_t)mdl_rank(m));
    for (size_t axis = 0; axes && axis < mdl_rank(m); axis++) {
        mdl_level levels[MDL_MAX_LEVELS];
        int64_t first;
        size_t count;
        mdl_status status = mdl_levels(m, axis, &first, &count, levels);
        put_item(&axes, axis,
                 status != MDL_OK ? raise_status(status)
                 : starts         ? PyLong_FromLongLong(first)
                                  : pairs_of(count, levels));
    }
    return axes;
}

#define GETTER(name, value)                                                                        \
    static PyObject *get_##name(PyObject *self, void *Py_UNUSED(closure))                          \
    {                                                                                              \
        view v = view_of(self);                                                                    \
        return value;                                                                              \
    }

GETTER(kind, PyUnicode_FromString(mdl_kind_name(mdl_kind(v.mapping))))
GETTER(shape, tuple_of(mdl_rank(v.mapping), mdl_extents(v.mapping)))
GETTER(levels, describe_levels(v.mapping, false))
GETTER(level_starts, describe_levels(v.mapping, true))
GETTER(ndim, PyLong_FromSize_t(mdl_rank(v.mapping)))
GETTER(size, PyLong_FromLongLong(mdl_size(v.mapping)))
GETTER(offset, PyLong_FromLongLong(v.base))
GETTER(origin, PyLong_FromLongLong(v.base + mdl_origin(v.mapping)))
GETTER(required_span_size, PyLong_FromLongLong(mdl_required_span_size(v.mapping)))
GETTER(is_unique, PyBool_FromLong(mdl_is_unique(v.mapping)))
GETTER(is_exhaustive, PyBool_FromLong(mdl_is_exhaustive(v.mapping)))
GETTER(is_strided, PyBool_FromLong(mdl_is_strided(v.mapping)))
GETTER(is_always_unique, PyBool_FromLong(mdl_is_always_unique(v.mapping)))
GETTER(is_always_exhaustive, PyBool_FromLong(mdl_is_always_exhaustive(v.mapping)))
GETTER(is_always_strided, PyBool_FromLong(mdl_is_always_strided(v.mapping)))

/* clang-format off */
#define PROPERTY(name, summary) {#name, get_##name, nullptr, summary, nullptr}
#define CONSTRUCTOR(name, signature, summary) \
    KEYWORD_METHOD(#name, mapping_##name, METH_STATIC, "(" signature ")", summary)
#define METHOD(name, signature, summary) \
    KEYWORD_METHOD(#name, mapping_##name, 0, "($self, /, " signature ")", summary)
/* clang-format on */

static PyGetSetDef properties[] = {
    PROPERTY(kind, "The name of the layout, such as 'left_padded'."),
    PROPERTY(shape, "The extents."),
    PROPERTY(ndim, "The number of axes."),
    PROPERTY(size, "The number of indices."),
    PROPERTY(strides, "The strides, in elements. ValueError if there are none."),
    PROPERTY(levels, "Each axis's (extent, stride) pairs, fastest first, as blocked() takes them."),
    PROPERTY(level_starts, "How far into its levels each axis starts: 0 unless this is a view."),
    PROPERTY(offset, "The lowest offset, which is 0 unless this is a view."),
    PROPERTY(origin, "The offset of the index of all zeros."),
    PROPERTY(required_span_size, "How many elements lie from the lowest offset to the highest."),
    PROPERTY(is_unique, "Whether no two indices share an offset."),
    PROPERTY(is_exhaustive, "Whether the span has no gaps."),
    PROPERTY(is_strided, "Whether strides give every offset."),
    PROPERTY(is_always_unique, "Whether every mapping of this kind and rank is unique."),
    PROPERTY(is_always_exhaustive, "Whether every mapping of this kind and rank is exhaustive."),
    PROPERTY(is_always_strided, "Whether every mapping of this kind and rank is strided."),
    {"T", mapping_transposed, nullptr, "The view with the axes reversed.", nullptr},
    {0},
};

static PyMethodDef methods[] = {
    CONSTRUCTOR(left, "shape", "Column-major."),
    CONSTRUCTOR(right, "shape", "Row-major."),
    CONSTRUCTOR(left_padded, "shape, padding", "Columns start at multiples of padding."),
    CONSTRUCTOR(right_padded, "shape, padding", "Rows start at multiples of padding."),
    CONSTRUCTOR(stride, "shape, strides", "Unique, with strides that are not negative."),
    CONSTRUCTOR(stride_relaxed, "shape, strides", "Any strides."),
    CONSTRUCTOR(blas_packed, "n, triangle='upper', order='C'", "Half of a symmetric matrix."),
    CONSTRUCTOR(rfp, "n, triangle, transposed=False", "LAPACK's rectangular full packed form."),
    CONSTRUCTOR(band, "shape, lower, upper, order='F', leading_dimension=None",
                "The main diagonal, with lower diagonals below it and upper ones above.\n\n"
                "order is 'F' for LAPACK, 'C' for row-major CBLAS, 'diagonals' for SciPy's\n"
                "solve_banded and row-major LAPACKE, or 'diagonals_t' for its transpose."),
    CONSTRUCTOR(
        blocked, "shape, levels",
        "levels[axis] lists (extent, stride), fastest first. The last block may be ragged."),
    CONSTRUCTOR(tiled, "shape, tile, tile_order='C', element_order='C'",
                "Tiles or chunks, of which the ragged ones take as much room as whole ones."),
    CONSTRUCTOR(tagged, "shape, tag", "A format of oneDNN, such as 'nChw16c' or 'ABcd16b16a'."),
    CONSTRUCTOR(from_array, "a", "The layout of an array, counted from its lowest address."),
    METHOD(convert, "kind", "The same offsets as another kind. ValueError if there is none."),
    METHOD(index, "offset", "The index that lives at an offset."),
    METHOD(offsets, "multi_index, mode='raise'", "ravel_multi_index() for this layout."),
    METHOD(indices, "offsets", "unravel_index() for this layout."),
    METHOD(overlaps, "other, max_work=None", "shares_memory() for two mappings of one buffer."),
    METHOD(is_contiguous, "order='C'", "Whether the offsets are consecutive in that order."),
    METHOD(blas_matrix, "order='C'", "(transposed, leading dimension) for a BLAS call."),
    {"blas_vector", mapping_blas_vector, METH_NOARGS,
     "blas_vector($self, /)\n--\n\nThe increment for a BLAS call."},
    METHOD(transpose, "*axes", "The view with the axes permuted, or reversed if none are given."),
    METHOD(reshape, "*shape, order='C'", "The view with another shape, or NeedsCopyError."),
    METHOD(coalesce, "order='C'", "The reshape with the fewest axes."),
    METHOD(broadcast_to, "shape", "The view that repeats this one to fill a shape."),
    METHOD(flip, "axis", "The view that runs an axis backwards."),
    METHOD(expand_dims, "axis", "The view with a new axis of extent 1."),
    METHOD(squeeze, "axis", "The view without an axis of extent 1."),
    METHOD(diagonal, "offset=0, axis1=0, axis2=1", "The view of a diagonal, as the last axis."),
    METHOD(sliding_window, "width, axis=-1", "The view of all windows along an axis."),
    METHOD(reinterpret, "itemsize, new_itemsize, axis=-1", "The same bytes as other elements."),
    {"whole_blocks", mapping_whole_blocks, METH_NOARGS,
     "whole_blocks($self, /)\n--\n\nThe mapping with each axis grown to whole blocks."},
    {"__reduce__", mapping_reduce, METH_NOARGS, nullptr},
    {"_restore", mapping_restore, METH_VARARGS | METH_STATIC, nullptr},
    {"_repr_svg_", mapping_svg, METH_NOARGS, "_repr_svg_($self, /)\n--\n\nA picture, as SVG."},
    {0},
};

PyTypeObject mapping_type = {
    PyVarObject_HEAD_INIT(nullptr, 0).tp_name = "mdlayout.Mapping",
    .tp_doc = "An immutable function from indices to offsets, which count elements.\n\n"
              "Make one with Mapping.right(shape) or its siblings. m[i, j] is an offset, and\n"
              "m[1:, ::-2] a view whose offsets count from the same place as those of m.",
    .tp_basicsize = sizeof(mapping_object),
    .tp_flags = Py_TPFLAGS_DEFAULT,
    .tp_dealloc = mapping_dealloc,
    .tp_repr = mapping_repr,
    .tp_hash = mapping_hash,
    .tp_richcompare = mapping_compare,
    .tp_as_mapping = &(PyMappingMethods){.mp_subscript = mapping_subscript},
    .tp_getset = properties,
    .tp_methods = methods,
};
