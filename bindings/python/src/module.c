/* The extension module mdlayout._core. */
#define IMPORTS_NUMPY
#include "dtypes.h"
#include "functions.h"
#include "mapping.h"

#define FUNCTION(name, signature, summary) KEYWORD_METHOD(#name, py_##name, 0, signature, summary)

#define FAST_FUNCTION(name, signature, summary) FAST_METHOD(#name, py_##name, signature, summary)

#define SCALING "scale=None, bias=None, saturate=False, threads=1"
#define THROUGH_MAPPINGS                                                                           \
    "(dst, dst_mapping, src, src_mapping, *, before=None, mode='constant', fill=0, "               \
    "triangle=None, casting='same_kind', "

static PyMethodDef functions[] = {
    FAST_FUNCTION(
        copyto, "(dst, src, casting='same_kind', where=True, *, " SCALING ")",
        "Copy src, broadcast and converted, into dst. They may overlap.\n\n"
        "dst gets src * scale + bias, where both broadcast to dst and vary along at most\n"
        "one axis. saturate rounds and clamps to an integer dst, where a cast would\n"
        "truncate and wrap."),
    FAST_FUNCTION(
        copy, THROUGH_MAPPINGS "where=True, " SCALING ")",
        "copyto() between two buffers, each read through a Mapping.\n\n"
        "before is the index of dst at which the source starts; the rest of dst is filled\n"
        "by mode, as in pad(). triangle, 'upper' or 'lower', leaves the other one alone."),
    FAST_FUNCTION(
        plan_copy, THROUGH_MAPPINGS SCALING ")",
        "A Plan that does this copy() for any buffers. dst and src only give their dtypes,\n"
        "and may be dtypes themselves."),
    FAST_FUNCTION(ascontiguousarray, "(a, dtype=None, *, like=None, threads=1)",
                  "a as a row-major NumPy array of at least one axis, copied only if need be."),
    FAST_FUNCTION(asfortranarray, "(a, dtype=None, *, like=None, threads=1)",
                  "a as a column-major NumPy array of at least one axis, copied only if need be."),
    FAST_FUNCTION(
        reorder_in_place, "(a, axes=None, order='C', *, threads=1)",
        "a, with its axes permuted if axes are given, contiguous in order, in the same memory.\n\n"
        "Use the result from then on: a itself still has its old strides."),
    FAST_FUNCTION(
        pad,
        "(array, pad_width, mode='constant', *, constant_values=0, out=None, "
        "threads=1, **kwargs)",
        "NumPy's pad(). The result goes to out if that is given, and array may lie inside it."),
    FAST_FUNCTION(roll, "(a, shift, axis=None, *, out=None, threads=1)",
                  "NumPy's roll(). The result goes to out if that is given, which may be a."),
    FUNCTION(ravel_multi_index, "(multi_index, dims, mode='raise', order='C')",
             "Flat indices from one array of coordinates for each axis."),
    FUNCTION(unravel_index, "(indices, shape, order='C')",
             "One array of coordinates for each axis, from flat indices."),
    FUNCTION(shares_memory, "(a, b, /, max_work=None)",
             "Whether two arrays have a byte in common. max_work=0 compares only their bounds;\n"
             "a positive max_work raises NumPy's TooHardError once that much work is spent."),
    {0},
};

static PyModuleDef definition = {
    PyModuleDef_HEAD_INIT,
    .m_name = "mdlayout._core",
    .m_size = -1,
    .m_methods = functions,
};

PyMODINIT_FUNC PyInit__core(void)
{
    if (_import_array() < 0 || !find_numpy_parts() || !prepare_dtypes())
        return nullptr;
    PyObject *module = PyModule_Create(&definition);
    if (module && (!add_exceptions(module) || PyModule_AddType(module, &mapping_type) < 0 ||
                   PyModule_AddType(module, &plan_type) < 0 ||
                   PyModule_AddStringConstant(module, "__version__", mdl_version()) < 0 ||
                   PyModule_AddStringConstant(module, "isa", mdl_isa()) < 0))
        Py_CLEAR(module);
#ifdef Py_GIL_DISABLED
    if (module && PyUnstable_Module_SetGIL(module, Py_MOD_GIL_NOT_USED) < 0)
        Py_CLEAR(module);
#endif
    return module;
}
