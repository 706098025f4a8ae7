#include "torch.h"

#include "dlpack.h"

#include <stdatomic.h>

/* All that is looked up once, and kept for good. */
typedef struct torch_parts {
    PyObject *tensor_type, *parameter_type, *is_grad_enabled;
    PyObject *is_neg, *is_conj, *requires_grad, *detach; /* The names of attributes. */
    PyObject *increment_version;                         /* nullptr before PyTorch 2.1. */
    const exchange_api *exchange;                        /* nullptr before PyTorch 2.10. */
} torch_parts;

static const torch_parts *find_torch(void)
{
    static _Atomic(const torch_parts *) found;
    const torch_parts *known = atomic_load(&found);
    if (known)
        return known;
    torch_parts parts;
    bool ok = (parts.tensor_type = import_from("torch", "Tensor")) &&
              (parts.parameter_type = import_from("torch.nn", "Parameter")) &&
              (parts.is_grad_enabled = import_from("torch", "is_grad_enabled")) &&
              (parts.is_neg = PyUnicode_InternFromString("is_neg")) &&
              (parts.is_conj = PyUnicode_InternFromString("is_conj")) &&
              (parts.requires_grad = PyUnicode_InternFromString("requires_grad")) &&
              (parts.detach = PyUnicode_InternFromString("detach"));
    if (!ok)
        return nullptr;
    parts.increment_version = import_from("torch.autograd.graph", "increment_version");
    PyErr_Clear();
    parts.exchange = exchange_api_of(parts.tensor_type);
    torch_parts *kept = PyMem_RawMalloc(sizeof parts);
    if (!kept)
        return (torch_parts *)PyErr_NoMemory();
    *kept = parts;
    atomic_store(&found, kept); /* Threads that race here find the same parts. */
    return kept;
}

bool is_torch_tensor(PyObject *object)
{
    for (const PyTypeObject *type = Py_TYPE(object); type; type = type->tp_base)
        if (strcmp(type->tp_name, "torch._C.TensorBase") == 0 ||
            strcmp(type->tp_name, "torch._C._TensorBase") == 0)
            return true;
    return false;
}

/* Releases `answer`. It counts as true if it is missing, with an exception set. */
static bool holds(PyObject *answer)
{
    Py_XDECREF(answer);
    return answer != Py_False;
}

static PyArrayObject *refuse(const char *reason)
{
    if (!PyErr_Occurred())
        PyErr_SetString(PyExc_BufferError, reason);
    return nullptr;
}

static PyArrayObject *export(const torch_parts *torch, PyObject *tensor, array_use use)
{
    /* A subclass may export itself in its own way. */
    PyObject *type = (PyObject *)Py_TYPE(tensor);
    if (torch->exchange && (type == torch->tensor_type || type == torch->parameter_type)) {
        PyArrayObject *array = array_from_exchange(torch->exchange, tensor);
        bool is_real = array && (PyArray_ISFLOAT(array) || PyArray_ISINTEGER(array) ||
                                 PyArray_ITEMSIZE(array) <= 2);
        if (is_real || (array && !holds(PyObject_CallMethodNoArgs(tensor, torch->is_conj))))
            return array;
        /* __dlpack__ words the refusal better. */
        Py_XDECREF(array);
        PyErr_Clear();
    }
    PyObject *detached = PyObject_CallMethodNoArgs(tensor, torch->detach);
    PyArrayObject *array = detached ? array_from_dlpack(detached, use, true) : nullptr;
    Py_XDECREF(detached);
    return array;
}

PyArrayObject *array_from_torch(PyObject *tensor, array_use use)
{
    const torch_parts *torch = find_torch();
    if (!torch)
        return nullptr;
    if (holds(PyObject_CallMethodNoArgs(tensor, torch->is_neg)))
        return refuse("the tensor is negated lazily: call resolve_neg()");
    if (holds(PyObject_GetAttr(tensor, torch->requires_grad)) &&
        (PyErr_Occurred() || holds(PyObject_CallNoArgs(torch->is_grad_enabled))))
        return refuse("the tensor requires a gradient, which a copy here does not record: "
                      "use detach() or torch.no_grad()");
    /* An alias keeps the memory, even if `tensor.data` is set later. */
    PyObject *owner =
        use & KEEP ? PyObject_CallMethodNoArgs(tensor, torch->detach) : Py_NewRef(tensor);
    PyArrayObject *array = owner ? export(torch, owner, use) : nullptr;
    Py_XDECREF(owner);
    return array;
}

bool tell_torch_of_write(PyObject *tensor)
{
    const torch_parts *torch = find_torch();
    if (!torch)
        return false;
    if (torch->increment_version)
        return discard(PyObject_CallOneArg(torch->increment_version, tensor));
    /* Views share the count, so it is enough to write to an empty one. */
    PyObject *nothing = PyObject_CallMethod(tensor, "as_strided", "(i)(i)", 0, 1);
    bool ok = nothing && discard(PyObject_CallMethod(nothing, "zero_", nullptr));
    Py_XDECREF(nothing);
    return ok;
}
