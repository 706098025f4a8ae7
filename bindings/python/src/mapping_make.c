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
        return NULL;
    }
    self->view = *made;
    self->parent = NULL;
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
    view made = {NULL, 0};
    if (!PyArg_ParseTupleAndKeywords(args, kwargs, format, KEYWORDS("shape"), to_int_list, &shape))
        return NULL;
    return new_mapping(layout(shape.count, shape.items, &made.mapping), &made, NULL);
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
    view made = {NULL, 0};
    if (!PyArg_ParseTupleAndKeywords(args, kwargs, format, KEYWORDS("shape", "padding"),
                                     to_int_list, &shape, to_int64, &padding))
        return NULL;
    return new_mapping(layout(shape.count, shape.items, padding, &made.mapping), &made, NULL);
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
    view made = {NULL, 0};
    if (!PyArg_ParseTupleAndKeywords(args, kwargs, format, KEYWORDS("shape", "strides"),
                                     to_int_list, &shape, to_int_list, &strides))
        return NULL;
    if (strides.count != shape.count)
        return PyErr_Format(PyExc_ValueError, "a shape of rank %zu needs as many strides, not %zu",
                            shape.count, strides.count);
    return new_mapping(layout(shape.count, shape.items, strides.items, &made.mapping), &made, NULL);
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
    static const char *const triangles[] = {[MDL_UPPER] = "upper", [MDL_LOWER] = "lower", NULL};
    int64_t n;
    PyObject *name = NULL;
    mdl_order order = MDL_ROW_MAJOR;
    view made = {NULL, 0};
    if (!PyArg_ParseTupleAndKeywords(args, kwargs, "O&|OO&:blas_packed",
                                     KEYWORDS("n", "triangle", "order"), to_int64, &n, &name,
                                     to_order, &order))
        return NULL;
    int triangle =
        name ? choose(name, triangles, "triangle must be 'upper' or 'lower'") : MDL_UPPER;
    if (triangle < 0)
        return NULL;
    return new_mapping(mdl_layout_blas_packed(n, (mdl_triangle)triangle, order, &made.mapping),
                       &made, NULL);
}

/* The most specific kind that has these strides. */
static mdl_status make_simplest(size_t rank, const int64_t *extents, const int64_t *strides,
                                mdl_mapping **out)
{
    static const mdl_layout_kind kinds[] = {MDL_LAYOUT_RIGHT,        MDL_LAYOUT_LEFT,
                                            MDL_LAYOUT_RIGHT_PADDED, MDL_LAYOUT_LEFT_PADDED,
                                            MDL_LAYOUT_STRIDE,       MDL_LAYOUT_STRIDE_RELAXED};
    mdl_mapping *general = NULL;
    mdl_status status = mdl_layout_stride_relaxed(rank, extents, strides, &general);
    for (size_t k = 0; general && !*out && k < sizeof kinds / sizeof *kinds; k++)
        status = mdl_convert(general, kinds[k], out);
    mdl_free(general);
    return status;
}

PyObject *mapping_from_array(PyObject *Py_UNUSED(type), PyObject *args, PyObject *kwargs)
{
    PyObject *object;
    if (!PyArg_ParseTupleAndKeywords(args, kwargs, "O:from_array", KEYWORDS("a"), &object))
        return NULL;
    PyArrayObject *array = as_array(object, READ);
    if (!array)
        return NULL;
    int64_t extents[MDL_MAX_RANK], strides[MDL_MAX_RANK];
    size_t rank = shape_of(array, extents);
    view made = {NULL, 0};
    PyObject *result =
        element_strides(array, strides)
            ? new_mapping(make_simplest(rank, extents, strides, &made.mapping), &made, NULL)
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
        return NULL;
    const char *names[MDL_LAYOUT_CUSTOM + 1] = {NULL};
    for (int kind = 0; kind < MDL_LAYOUT_CUSTOM; kind++)
        names[kind] = mdl_kind_name((mdl_layout_kind)kind);
    int kind = choose(name, names, "kind must be the name of a layout, such as 'left_padded'");
    if (kind < 0)
        return NULL;
    view made = {NULL, 0};
    return new_mapping(mdl_convert(handle_of(self), (mdl_layout_kind)kind, &made.mapping), &made,
                       self);
}

/* The kind, shape, strides and offset. A packed mapping has its triangle and order for strides. */
PyObject *mapping_reduce(PyObject *self, PyObject *Py_UNUSED(unused))
{
    const mdl_mapping *m = handle_of(self);
    int64_t strides[MDL_MAX_RANK];
    mdl_triangle triangle;
    mdl_order order;
    if (mdl_packed_variant(m, &triangle, &order) == MDL_OK) {
        strides[0] = triangle;
        strides[1] = order;
    } else {
        mdl_strides(m, strides);
    }
    return Py_BuildValue("N(iNNL)", PyObject_GetAttrString(self, "_restore"), (int)mdl_kind(m),
                         tuple_of(mdl_rank(m), mdl_extents(m)), tuple_of(mdl_rank(m), strides),
                         (long long)view_of(self).base);
}

PyObject *mapping_restore(PyObject *Py_UNUSED(type), PyObject *args)
{
    int kind;
    int_list shape, strides;
    view made = {NULL, 0};
    if (!PyArg_ParseTuple(args, "iO&O&O&", &kind, to_int_list, &shape, to_int_list, &strides,
                          to_int64, &made.base))
        return NULL;
    if (shape.count != strides.count || (kind == MDL_LAYOUT_BLAS_PACKED && shape.count != 2))
        return raise_status(MDL_ERROR_RANK_MISMATCH);
    mdl_mapping *plain = NULL;
    mdl_status status =
        kind == MDL_LAYOUT_BLAS_PACKED
            ? mdl_layout_blas_packed(shape.items[0], (mdl_triangle)strides.items[0],
                                     (mdl_order)strides.items[1], &plain)
            : mdl_layout_stride_relaxed(shape.count, shape.items, strides.items, &plain);
    if (status == MDL_OK &&
        (made.base < 0 || made.base > INT64_MAX - mdl_required_span_size(plain)))
        status = MDL_ERROR_OVERFLOW;
    if (status == MDL_OK)
        status = mdl_convert(plain, (mdl_layout_kind)kind, &made.mapping);
    mdl_free(plain);
    return new_mapping(status, &made, NULL);
}
