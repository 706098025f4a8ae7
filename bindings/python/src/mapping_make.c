/* The constructors of Mapping. */
#include "buffer.h"
#include "mapping.h"

PyObject *inherit_provenance(PyObject *made, PyObject *source)
{
    if (made) {
        ((mapping_object *)made)->provenance = ((mapping_object *)source)->provenance;
        Py_XINCREF(((mapping_object *)made)->provenance.owner);
    }
    return made;
}

PyObject *new_mapping(mdl_status status, const view *made, PyObject *source)
{
    if (status != MDL_OK)
        return raise_status(status);
    mapping_object *self = PyObject_New(mapping_object, &mapping_type);
    if (!self) {
        mdl_free(made->mapping);
        return nullptr;
    }
    self->view = *made;
    self->parent = nullptr;
    self->provenance = (provenance){0};
    if (source) {
        inherit_provenance((PyObject *)self, source);
        PyObject *ancestor = ((mapping_object *)source)->parent;
        self->view.base += view_of(source).base;
        self->parent = Py_NewRef(ancestor ? ancestor : source);
    }
    return (PyObject *)self;
}

static PyObject *make_dense(PyObject *args, PyObject *kwargs, const char *format,
                            mdl_status (*layout)(size_t, const int64_t *, mdl_mapping **))
{
    int_list shape;
    view made = {nullptr, 0};
    if (!PyArg_ParseTupleAndKeywords(args, kwargs, format, KEYWORDS("shape"), to_int_list, &shape))
        return nullptr;
    return new_mapping(layout(shape.count, shape.items, &made.mapping), &made, nullptr);
}

PyObject *mapping_left(PyObject *Py_UNUSED(type), PyObject *args, PyObject *kwargs)
{
    return make_dense(args, kwargs, "O&:left", mdl_layout_left);
}

PyObject *mapping_right(PyObject *Py_UNUSED(type), PyObject *args, PyObject *kwargs)
{
    return make_dense(args, kwargs, "O&:right", mdl_layout_right);
}

static PyObject *make_padded(PyObject *args, PyObject *kwargs, const char *format,
                             mdl_status (*layout)(size_t, const int64_t *, int64_t, mdl_mapping **))
{
    int_list shape;
    int64_t padding;
    view made = {nullptr, 0};
    if (!PyArg_ParseTupleAndKeywords(args, kwargs, format, KEYWORDS("shape", "padding"),
                                     to_int_list, &shape, to_int64, &padding))
        return nullptr;
    return new_mapping(layout(shape.count, shape.items, padding, &made.mapping), &made, nullptr);
}

PyObject *mapping_left_padded(PyObject *Py_UNUSED(type), PyObject *args, PyObject *kwargs)
{
    return make_padded(args, kwargs, "O&O&:left_padded", mdl_layout_left_padded);
}

PyObject *mapping_right_padded(PyObject *Py_UNUSED(type), PyObject *args, PyObject *kwargs)
{
    return make_padded(args, kwargs, "O&O&:right_padded", mdl_layout_right_padded);
}

static PyObject *make_strided(PyObject *args, PyObject *kwargs, const char *format,
                              mdl_status (*layout)(size_t, const int64_t *, const int64_t *,
                                                   mdl_mapping **))
{
    int_list shape, strides;
    view made = {nullptr, 0};
    if (!PyArg_ParseTupleAndKeywords(args, kwargs, format, KEYWORDS("shape", "strides"),
                                     to_int_list, &shape, to_int_list, &strides))
        return nullptr;
    if (strides.count != shape.count)
        return PyErr_Format(PyExc_ValueError, "a shape of rank %zu needs as many strides, not %zu",
                            shape.count, strides.count);
    return new_mapping(layout(shape.count, shape.items, strides.items, &made.mapping), &made,
                       nullptr);
}

PyObject *mapping_stride(PyObject *Py_UNUSED(type), PyObject *args, PyObject *kwargs)
{
    return make_strided(args, kwargs, "O&O&:stride", mdl_layout_stride);
}

PyObject *mapping_stride_relaxed(PyObject *Py_UNUSED(type), PyObject *args, PyObject *kwargs)
{
    return make_strided(args, kwargs, "O&O&:stride_relaxed", mdl_layout_stride_relaxed);
}

PyObject *mapping_blas_packed(PyObject *Py_UNUSED(type), PyObject *args, PyObject *kwargs)
{
    int64_t n;
    mdl_triangle triangle = MDL_UPPER;
    mdl_order order = MDL_ROW_MAJOR;
    view made = {nullptr, 0};
    if (!PyArg_ParseTupleAndKeywords(args, kwargs, "O&|O&O&:blas_packed",
                                     KEYWORDS("n", "triangle", "order"), to_int64, &n, to_triangle,
                                     &triangle, to_order, &order))
        return nullptr;
    return new_mapping(mdl_layout_blas_packed(n, triangle, order, &made.mapping), &made, nullptr);
}

PyObject *mapping_rfp(PyObject *Py_UNUSED(type), PyObject *args, PyObject *kwargs)
{
    int64_t n;
    mdl_triangle triangle;
    int transposed = 0;
    view made = {nullptr, 0};
    if (!PyArg_ParseTupleAndKeywords(args, kwargs, "O&O&|p:rfp",
                                     KEYWORDS("n", "triangle", "transposed"), to_int64, &n,
                                     to_triangle, &triangle, &transposed))
        return nullptr;
    return new_mapping(mdl_layout_rfp(n, triangle, transposed, &made.mapping), &made, nullptr);
}

PyObject *mapping_band(PyObject *Py_UNUSED(type), PyObject *args, PyObject *kwargs)
{
    static const char *const orders[] = {[MDL_BAND_BY_COLUMNS] = "f",
                                         [MDL_BAND_BY_ROWS] = "c",
                                         [MDL_BAND_BY_DIAGONALS] = "diagonals",
                                         [MDL_BAND_BY_DIAGONALS_T] = "diagonals_t",
                                         nullptr};
    int_list shape;
    int64_t lower, upper, leading = 0;
    PyObject *name = Py_None, *given_leading = Py_None;
    if (!PyArg_ParseTupleAndKeywords(
            args, kwargs, "O&O&O&|OO:band",
            KEYWORDS("shape", "lower", "upper", "order", "leading_dimension"), to_int_list, &shape,
            to_int64, &lower, to_int64, &upper, &name, &given_leading) ||
        (given_leading != Py_None && !to_int64(given_leading, &leading)))
        return nullptr;
    if (shape.count != 2)
        return PyErr_Format(PyExc_ValueError, "a band needs a shape of rank 2, not %zu",
                            shape.count);
    int order = name == Py_None
                    ? MDL_BAND_BY_COLUMNS
                    : choose(name, orders, "order must be 'F', 'C', 'diagonals' or 'diagonals_t'");
    if (order < 0)
        return nullptr;
    view made = {nullptr, 0};
    return new_mapping(mdl_layout_band(shape.items[0], shape.items[1], lower, upper,
                                       (mdl_band_order)order, leading, &made.mapping),
                       &made, nullptr);
}

/* Appends one axis's (extent, stride) pairs to the `*count` levels so far. */
static bool read_levels(PyObject *given, size_t *count, mdl_level *levels)
{
    PyObject *pairs = PySequence_Tuple(given);
    bool ok = pairs != nullptr;
    for (Py_ssize_t k = 0; ok && k < PyTuple_GET_SIZE(pairs); k++) {
        int_list pair;
        ok = to_int_list(PyTuple_GET_ITEM(pairs, k), &pair) &&
             (pair.count == 2 ||
              PyErr_Format(PyExc_ValueError, "each axis needs a list of (extent, stride), not %R",
                           given)) &&
             (*count < MDL_MAX_LEVELS || raise_status(MDL_ERROR_TOO_MANY_LEVELS));
        if (ok)
            levels[(*count)++] = (mdl_level){.extent = pair.items[0], .stride = pair.items[1]};
    }
    Py_XDECREF(pairs);
    return ok;
}

PyObject *mapping_blocked(PyObject *Py_UNUSED(type), PyObject *args, PyObject *kwargs)
{
    int_list shape;
    PyObject *given;
    if (!PyArg_ParseTupleAndKeywords(args, kwargs, "O&O:blocked", KEYWORDS("shape", "levels"),
                                     to_int_list, &shape, &given))
        return nullptr;
    PyObject *axes = PySequence_Tuple(given);
    bool ok = axes && ((size_t)PyTuple_GET_SIZE(axes) == shape.count ||
                       PyErr_Format(PyExc_ValueError,
                                    "a shape of rank %zu needs as many lists of levels, not %zd",
                                    shape.count, PyTuple_GET_SIZE(axes)));
    mdl_level levels[MDL_MAX_LEVELS];
    size_t counts[MDL_MAX_RANK], total = 0;
    for (size_t axis = 0; ok && axis < shape.count; axis++) {
        size_t earlier = total;
        ok = read_levels(PyTuple_GET_ITEM(axes, (Py_ssize_t)axis), &total, levels);
        counts[axis] = total - earlier;
    }
    Py_XDECREF(axes);
    view made = {nullptr, 0};
    return ok ? new_mapping(
                    mdl_layout_blocked(shape.count, shape.items, counts, levels, &made.mapping),
                    &made, nullptr)
              : nullptr;
}

PyObject *mapping_tiled(PyObject *Py_UNUSED(type), PyObject *args, PyObject *kwargs)
{
    int_list shape, tile;
    mdl_order tile_order = MDL_ROW_MAJOR, element_order = MDL_ROW_MAJOR;
    view made = {nullptr, 0};
    if (!PyArg_ParseTupleAndKeywords(args, kwargs, "O&O&|O&O&:tiled",
                                     KEYWORDS("shape", "tile", "tile_order", "element_order"),
                                     to_int_list, &shape, to_int_list, &tile, to_order, &tile_order,
                                     to_order, &element_order))
        return nullptr;
    if (tile.count != shape.count)
        return PyErr_Format(PyExc_ValueError,
                            "a shape of rank %zu needs a tile of that rank, not %zu", shape.count,
                            tile.count);
    return new_mapping(mdl_layout_tiled(shape.count, shape.items, tile.items, tile_order,
                                        element_order, &made.mapping),
                       &made, nullptr);
}

PyObject *mapping_tagged(PyObject *Py_UNUSED(type), PyObject *args, PyObject *kwargs)
{
    int_list shape;
    const char *tag;
    view made = {nullptr, 0};
    if (!PyArg_ParseTupleAndKeywords(args, kwargs, "O&s:tagged", KEYWORDS("shape", "tag"),
                                     to_int_list, &shape, &tag))
        return nullptr;
    return new_mapping(mdl_layout_tagged(shape.count, shape.items, tag, &made.mapping), &made,
                       nullptr);
}

/* The most specific kind that has these strides. */
static mdl_status make_simplest(size_t rank, const int64_t *extents, const int64_t *strides,
                                mdl_mapping **out)
{
    mdl_mapping *general = nullptr;
    mdl_status status = mdl_layout_stride_relaxed(rank, extents, strides, &general);
    if (status == MDL_OK)
        status = mdl_simplify(general, out);
    mdl_free(general);
    return status;
}

PyObject *mapping_from_array(PyObject *Py_UNUSED(type), PyObject *args, PyObject *kwargs)
{
    PyObject *object;
    if (!PyArg_ParseTupleAndKeywords(args, kwargs, "O:from_array", KEYWORDS("a"), &object))
        return nullptr;
    PyArrayObject *array = as_array(object, READ);
    if (!array)
        return nullptr;
    int64_t extents[MDL_MAX_RANK], strides[MDL_MAX_RANK];
    size_t rank = shape_of(array, extents);
    view made = {nullptr, 0};
    PyObject *result =
        element_strides(array, strides)
            ? new_mapping(make_simplest(rank, extents, strides, &made.mapping), &made, nullptr)
            : PyErr_Format(PyExc_ValueError, "the strides are not whole numbers of elements");
    if (result && !trace_provenance(array, &((mapping_object *)result)->provenance))
        Py_CLEAR(result);
    Py_DECREF(array);
    return result;
}

PyObject *mapping_convert(PyObject *self, PyObject *args, PyObject *kwargs)
{
    PyObject *name;
    if (!PyArg_ParseTupleAndKeywords(args, kwargs, "O:convert", KEYWORDS("kind"), &name))
        return nullptr;
    enum { ROOM_FOR_KINDS = 64 };
    const char *names[ROOM_FOR_KINDS + 1] = {nullptr};
    for (int k = 0; k < ROOM_FOR_KINDS && strcmp(mdl_kind_name((mdl_layout_kind)k), "none") != 0;
         k++)
        names[k] = mdl_kind_name((mdl_layout_kind)k);
    int kind = choose(name, names, "kind must be the name of a layout, such as 'left_padded'");
    if (kind < 0)
        return nullptr;
    view made = {nullptr, 0};
    return new_mapping(mdl_convert(handle_of(self), (mdl_layout_kind)kind, &made.mapping), &made,
                       self);
}

/* A pickle holds the kind, shape, parameters and offset, which every later release must read. */
PyObject *mapping_reduce(PyObject *self, PyObject *Py_UNUSED(unused))
{
    const mdl_mapping *m = handle_of(self);
    int64_t parameters[MDL_MAX_PARAMETERS];
    size_t count = 0;
    mdl_status status = mdl_parameters(m, &count, parameters);
    if (status != MDL_OK)
        return raise_status(status);
    return Py_BuildValue("N(iNNL)", PyObject_GetAttrString(self, "_restore"), (int)mdl_kind(m),
                         tuple_of(mdl_rank(m), mdl_extents(m)), tuple_of(count, parameters),
                         (long long)view_of(self).base);
}

PyObject *mapping_restore(PyObject *Py_UNUSED(type), PyObject *args)
{
    int kind;
    int_list shape;
    PyObject *given;
    int64_t parameters[MDL_MAX_PARAMETERS];
    size_t count;
    view made = {nullptr, 0};
    if (!PyArg_ParseTuple(args, "iO&OO&", &kind, to_int_list, &shape, &given, to_int64,
                          &made.base) ||
        !read_integers(given, MDL_MAX_PARAMETERS, MDL_ERROR_BAD_PARAMETERS, &count, parameters))
        return nullptr;
    mdl_status status = mdl_layout_from_parameters((mdl_layout_kind)kind, shape.count, shape.items,
                                                   count, parameters, &made.mapping);
    if (status == MDL_OK &&
        (made.base < 0 || made.base > INT64_MAX - mdl_required_span_size(made.mapping))) {
        mdl_free(made.mapping);
        status = MDL_ERROR_OVERFLOW;
    }
    return new_mapping(status, &made, nullptr);
}
