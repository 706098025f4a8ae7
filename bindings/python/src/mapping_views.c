/* m[...] and the methods of Mapping that make views. */
#include "mapping.h"

#include <stdckdint.h>

/* Saturates, since a bound past 64 bits selects the same as the largest that fits. */
static bool read_saturated(PyObject *object, int64_t *number)
{
    int overflow = 0;
    *number = PyLong_AsLongLongAndOverflow(object, &overflow);
    if (overflow)
        *number = overflow * INT64_MAX;
    return *number != -1 || !PyErr_Occurred();
}

static bool read_selector(PyObject *object, selector *item)
{
    *item = (selector){.kind = SELECT_AT, .step = 1};
    if (PySlice_Check(object)) {
        const PySliceObject *slice = (PySliceObject *)object;
        item->kind = SELECT_RANGE;
        item->has_start = slice->start != Py_None;
        item->has_stop = slice->stop != Py_None;
        return (!item->has_start || read_saturated(slice->start, &item->start)) &&
               (!item->has_stop || read_saturated(slice->stop, &item->stop)) &&
               (slice->step == Py_None || read_saturated(slice->step, &item->step));
    }
    if (object == Py_None || object == Py_Ellipsis) {
        item->kind = object == Py_None ? SELECT_NEW_AXIS : SELECT_ELLIPSIS;
        return true;
    }
    if (PyIndex_Check(object) && !PyBool_Check(object))
        return read_saturated(object, &item->start);
    PyErr_Format(
        PyExc_TypeError,
        "a Mapping takes integers, slices, ... and None, not %s; for arrays call offsets()",
        Py_TYPE(object)->tp_name);
    return false;
}

static PyObject *raise_out_of_bounds(const mdl_mapping *m, size_t axis)
{
    return PyErr_Format(PyExc_IndexError, "the index is out of bounds for axis %zu with size %lld",
                        axis, (long long)mdl_extents(m)[axis]);
}

static PyObject *offset_at(view target, const subscript *selectors)
{
    const int64_t *extents = mdl_extents(target.mapping);
    int64_t index[MDL_MAX_RANK];
    index[0] = 0;
    for (size_t r = 0; r < selectors->count; r++) {
        index[r] = from_end(selectors->items[r].start, extents[r]);
        if (index[r] < 0 || index[r] >= extents[r])
            return raise_out_of_bounds(target.mapping, r);
    }
    int64_t offset = mdl_offset(target.mapping, index);
    if (offset < 0)
        return PyErr_Format(PyExc_IndexError, "%s", mdl_status_message(MDL_ERROR_NO_OFFSET));
    return PyLong_FromLongLong(target.base + offset);
}

PyObject *mapping_subscript(PyObject *self, PyObject *key)
{
    const mdl_mapping *m = handle_of(self);
    bool is_tuple = PyTuple_Check(key);
    size_t seen[SELECT_NEW_AXIS + 1] = {}, rank = mdl_rank(m), bad_axis = 0;
    subscript selectors;
    selectors.count = is_tuple ? (size_t)PyTuple_GET_SIZE(key) : 1;
    for (size_t k = 0; k < selectors.count && k < MAX_SELECTORS; k++) {
        if (!read_selector(is_tuple ? PyTuple_GET_ITEM(key, (Py_ssize_t)k) : key,
                           &selectors.items[k]))
            return nullptr;
        seen[selectors.items[k].kind]++;
    }
    if (selectors.count > MAX_SELECTORS || seen[SELECT_AT] + seen[SELECT_RANGE] > rank)
        return PyErr_Format(PyExc_IndexError, "too many indices for a mapping of rank %zu", rank);
    if (seen[SELECT_ELLIPSIS] > 1)
        return PyErr_Format(PyExc_IndexError, "an index can have only a single ellipsis");
    if (seen[SELECT_AT] == rank && selectors.count == rank)
        return offset_at(view_of(self), &selectors);
    view made = {nullptr, 0};
    mdl_status status = subscript_view(m, &selectors, &made, &bad_axis);
    if (status == MDL_ERROR_INDEX_OUT_OF_RANGE)
        return raise_out_of_bounds(m, bad_axis);
    return new_mapping(status, &made, self);
}

PyObject *mapping_transposed(PyObject *self, void *Py_UNUSED(closure))
{
    view made = {nullptr, 0};
    return new_mapping(mdl_transpose(handle_of(self), &made.mapping), &made, self);
}

/* f(2, 3) or f((2, 3)). */
static bool read_spread_list(PyObject *args, int_list *list)
{
    return to_int_list(PyTuple_GET_SIZE(args) == 1 ? PyTuple_GET_ITEM(args, 0) : args, list);
}

PyObject *mapping_transpose(PyObject *self, PyObject *args, PyObject *kwargs)
{
    if (kwargs && PyDict_Size(kwargs))
        return PyErr_Format(PyExc_TypeError, "transpose() takes no keyword arguments");
    if (PyTuple_GET_SIZE(args) == 0)
        return mapping_transposed(self, nullptr);
    int_list axes;
    view made = {nullptr, 0};
    if (!read_spread_list(args, &axes))
        return nullptr;
    return new_mapping(permute_view(handle_of(self), &axes, &made.mapping), &made, self);
}

PyObject *mapping_reshape(PyObject *self, PyObject *args, PyObject *kwargs)
{
    int_list shape;
    mdl_order order = MDL_ROW_MAJOR;
    view made = {nullptr, 0};
    PyObject *no_args = PyTuple_New(0);
    bool ok = no_args && read_spread_list(args, &shape) &&
              PyArg_ParseTupleAndKeywords(no_args, kwargs, "|O&:reshape", KEYWORDS("order"),
                                          to_order, &order);
    Py_XDECREF(no_args);
    if (!ok)
        return nullptr;
    const char *ambiguity = why_ambiguous(&shape);
    if (ambiguity)
        return PyErr_Format(PyExc_ValueError, "%s", ambiguity);
    return new_mapping(reshape_view(handle_of(self), shape, order, &made.mapping), &made, self);
}

PyObject *mapping_coalesce(PyObject *self, PyObject *args, PyObject *kwargs)
{
    mdl_order order = MDL_ROW_MAJOR;
    view made = {nullptr, 0};
    if (!PyArg_ParseTupleAndKeywords(args, kwargs, "|O&:coalesce", KEYWORDS("order"), to_order,
                                     &order))
        return nullptr;
    return new_mapping(mdl_coalesce(handle_of(self), order, &made.mapping), &made, self);
}

PyObject *mapping_broadcast_to(PyObject *self, PyObject *args, PyObject *kwargs)
{
    int_list shape;
    view made = {nullptr, 0};
    if (!PyArg_ParseTupleAndKeywords(args, kwargs, "O&:broadcast_to", KEYWORDS("shape"),
                                     to_int_list, &shape))
        return nullptr;
    return new_mapping(mdl_broadcast(handle_of(self), shape.count, shape.items, &made.mapping),
                       &made, self);
}

static size_t axis_of(PyObject *self, int64_t number)
{
    return axis_number(number, mdl_rank(handle_of(self)));
}

static PyObject *along_axis(PyObject *self, PyObject *args, PyObject *kwargs, const char *format,
                            mdl_status (*make)(const mdl_mapping *, size_t, mdl_mapping **))
{
    int64_t number;
    view made = {nullptr, 0};
    if (!PyArg_ParseTupleAndKeywords(args, kwargs, format, KEYWORDS("axis"), to_int64, &number))
        return nullptr;
    size_t axis = axis_number(number, mdl_rank(handle_of(self)) + (make == mdl_insert_axis));
    return new_mapping(make(handle_of(self), axis, &made.mapping), &made, self);
}

PyObject *mapping_flip(PyObject *self, PyObject *args, PyObject *kwargs)
{
    return along_axis(self, args, kwargs, "O&:flip", mdl_flip);
}

PyObject *mapping_expand_dims(PyObject *self, PyObject *args, PyObject *kwargs)
{
    return along_axis(self, args, kwargs, "O&:expand_dims", mdl_insert_axis);
}

PyObject *mapping_squeeze(PyObject *self, PyObject *args, PyObject *kwargs)
{
    return along_axis(self, args, kwargs, "O&:squeeze", mdl_remove_axis);
}

PyObject *mapping_diagonal(PyObject *self, PyObject *args, PyObject *kwargs)
{
    int64_t shift = 0, row_axis = 0, column_axis = 1;
    view made = {nullptr, 0};
    if (!PyArg_ParseTupleAndKeywords(args, kwargs, "|O&O&O&:diagonal",
                                     KEYWORDS("offset", "axis1", "axis2"), to_int64, &shift,
                                     to_int64, &row_axis, to_int64, &column_axis))
        return nullptr;
    return new_mapping(mdl_diagonal(handle_of(self), axis_of(self, row_axis),
                                    axis_of(self, column_axis), shift, &made.mapping, &made.base),
                       &made, self);
}

PyObject *mapping_sliding_window(PyObject *self, PyObject *args, PyObject *kwargs)
{
    int64_t width, axis = -1;
    view made = {nullptr, 0};
    if (!PyArg_ParseTupleAndKeywords(args, kwargs, "O&|O&:sliding_window",
                                     KEYWORDS("width", "axis"), to_int64, &width, to_int64, &axis))
        return nullptr;
    return new_mapping(
        mdl_sliding_window(handle_of(self), axis_of(self, axis), width, &made.mapping), &made,
        self);
}

/* The result may be larger than its source, so it has no parent. */
PyObject *mapping_whole_blocks(PyObject *self, PyObject *Py_UNUSED(unused))
{
    view made = {nullptr, 0};
    int64_t end;
    mdl_status status = mdl_whole_blocks(handle_of(self), &made.mapping, &made.base);
    if (status == MDL_OK && (ckd_add(&made.base, made.base, view_of(self).base) || made.base < 0 ||
                             ckd_add(&end, made.base, mdl_required_span_size(made.mapping)))) {
        mdl_free(made.mapping);
        return PyErr_Format(PyExc_ValueError,
                            "the whole blocks would have offsets below 0 or beyond 64 bits");
    }
    return inherit_provenance(new_mapping(status, &made, nullptr), self);
}

/* The result counts other units than its source, so it has no parent. */
PyObject *mapping_reinterpret(PyObject *self, PyObject *args, PyObject *kwargs)
{
    Py_ssize_t old_size, new_size;
    int64_t axis = -1, base_bytes, end_bytes;
    if (!PyArg_ParseTupleAndKeywords(args, kwargs, "nn|O&:reinterpret",
                                     KEYWORDS("itemsize", "new_itemsize", "axis"), &old_size,
                                     &new_size, to_int64, &axis))
        return nullptr;
    view source = view_of(self);
    if (old_size < 1 || new_size < 1)
        return PyErr_Format(PyExc_ValueError, "item sizes must be positive");
    if (ckd_mul(&end_bytes, source.base + mdl_required_span_size(source.mapping), old_size))
        return raise_status(MDL_ERROR_TOO_MANY_BYTES);
    base_bytes = source.base * old_size;
    if (base_bytes % new_size != 0)
        return raise_status(MDL_ERROR_NEEDS_COPY);
    view made = {nullptr, base_bytes / new_size};
    mdl_status status = mdl_reinterpret(source.mapping, axis_of(self, axis), (size_t)old_size,
                                        (size_t)new_size, &made.mapping);
    return inherit_provenance(new_mapping(status, &made, nullptr), self);
}
