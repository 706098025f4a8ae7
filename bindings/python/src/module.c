/* The extension module mdlayout._core. */
#define IMPORTS_NUMPY
#include "dtypes.h"
#include "functions.h"
#include "mapping.h"

#define FUNCTION(name, signature, summary) KEYWORD_METHOD(#name, py_##name, 0, signature, summary)

static PyMethodDef functions[] = {
    FUNCTION(copyto, "(dst, src)",
             "Copy src, broadcast, into dst. They may overlap, and must have the same dtype."),
    FUNCTION(copy, "(dst, dst_mapping, src, src_mapping)",
             "Copy between two contiguous buffers, each read through a Mapping."),
    FUNCTION(ascontiguousarray, "(a, dtype=None)",
             "a as a row-major NumPy array of at least one axis, copied only if need be."),
    FUNCTION(asfortranarray, "(a, dtype=None)",
             "a as a column-major NumPy array of at least one axis, copied only if need be."),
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
    if (_import_array() < 0 || !prepare_dtypes())
        return NULL;
    PyObject *module = PyModule_Create(&definition);
    if (module && (!add_exceptions(module) || PyModule_AddType(module, &mapping_type) < 0 ||
                   PyModule_AddStringConstant(module, "__version__", mdl_version()) < 0 ||
                   PyModule_AddStringConstant(module, "isa", mdl_isa()) < 0))
        Py_CLEAR(module);
    return module;
}
