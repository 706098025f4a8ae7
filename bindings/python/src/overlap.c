/* shares_memory. */
#include "arrays.h"
#include "functions.h"

/* NumPy's special values of max_work. */
enum { EXACT = -1, BOUNDS_ONLY = 0 };

/* Settles ordinary pairs, in too little time to be worth releasing the GIL for. */
enum { QUICK_WORK = 256 };

static bool bounds_meet(view a, view b)
{
    if (mdl_size(a.mapping) == 0 || mdl_size(b.mapping) == 0)
        return false;
    return a.base < b.base ? b.base - a.base < mdl_required_span_size(a.mapping)
                           : a.base - b.base < mdl_required_span_size(b.mapping);
}

/* Runs Python's signal handlers, with the GIL taken back for that long. */
static bool no_signal_raised(void *saved_state)
{
    PyThreadState **saved = saved_state;
    PyEval_RestoreThread(*saved);
    bool quiet = !PyErr_Occurred() && PyErr_CheckSignals() == 0;
    *saved = PyEval_SaveThread();
    return quiet;
}

PyObject *overlap_of(view a, view b, PyObject *max_work)
{
    int64_t budget = max_work == Py_None ? EXACT : PyLong_AsLongLong(max_work);
    if (PyErr_Occurred())
        return nullptr;
    if (budget < EXACT)
        return PyErr_Format(PyExc_ValueError, "max_work must be None or at least -1");
    if (budget == BOUNDS_ONLY)
        return PyBool_FromLong(bounds_meet(a, b));

    mdl_answer answer = MDL_UNKNOWN;
    mdl_status status = mdl_overlap(a.mapping, a.base, b.mapping, b.base, QUICK_WORK, &answer);
    if (status == MDL_OK && answer == MDL_UNKNOWN && (budget == EXACT || budget > QUICK_WORK)) {
        PyThreadState *saved = PyEval_SaveThread();
        status = mdl_overlap_while(a.mapping, a.base, b.mapping, b.base,
                                   budget == EXACT ? UINT64_MAX : (uint64_t)budget,
                                   no_signal_raised, (void *)&saved, &answer);
        PyEval_RestoreThread(saved);
        if (PyErr_Occurred())
            return nullptr;
    }
    if (status == MDL_OK && answer == MDL_UNKNOWN)
        status = MDL_ERROR_UNDECIDED;
    return status == MDL_OK ? PyBool_FromLong(answer == MDL_YES) : raise_status(status);
}

/* The array's bytes, placed in the whole address space. */
static mdl_status place_bytes(PyArrayObject *array, view *out)
{
    mdl_status status = layout_of_bytes(array, &out->mapping);
    out->base = (int64_t)((uintptr_t)PyArray_DATA(array) - (uint64_t)mdl_origin(out->mapping));
    return status;
}

PyObject *py_shares_memory(PyObject *Py_UNUSED(module), PyObject *args, PyObject *kwargs)
{
    PyObject *a_object, *b_object, *max_work = Py_None, *result = nullptr;
    if (!PyArg_ParseTupleAndKeywords(args, kwargs, "OO|O:shares_memory",
                                     KEYWORDS("", "", "max_work"), &a_object, &b_object, &max_work))
        return nullptr;
    PyArrayObject *a = as_array(a_object, READ);
    PyArrayObject *b = a ? as_array(b_object, READ) : nullptr;
    if (b) {
        view a_bytes = {nullptr, 0}, b_bytes = {nullptr, 0};
        mdl_status status = place_bytes(a, &a_bytes);
        if (status == MDL_OK)
            status = place_bytes(b, &b_bytes);
        result = status == MDL_OK ? overlap_of(a_bytes, b_bytes, max_work) : raise_status(status);
        mdl_free(a_bytes.mapping);
        mdl_free(b_bytes.mapping);
    }
    Py_XDECREF(a);
    Py_XDECREF(b);
    return result;
}
