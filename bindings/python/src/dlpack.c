#include "dlpack.h"

#include <stdckdint.h>

#include "dtypes.h"

#include <mdlayout/dlpack_core.h>

/* The ABI of DLPack 1.x, and of the unversioned struct before it. */
enum { FLAG_READ_ONLY = 1, FLAG_IS_COPIED = 2 };

typedef struct tensor {
    char *data;
    int32_t device_type, device_id, rank;
    uint8_t code, bits;
    uint16_t lanes;
    const int64_t *extents, *strides;
    uint64_t byte_offset;
} tensor;

typedef struct unversioned {
    tensor tensor;
    void *context;
    void (*deleter)(struct unversioned *self);
} unversioned;

typedef struct versioned {
    uint32_t major, minor;
    void *context;
    void (*deleter)(struct versioned *self);
    uint64_t flags;
    tensor tensor;
} versioned;

struct exchange_api {
    uint32_t major, minor;
    const void *older;
    void (*unused[3])(void);
    int (*describe)(void *object, tensor *out); /* May be nullptr. */
};

static const char OWNS_VERSIONED[] = "mdlayout.versioned", OWNS_UNVERSIONED[] = "mdlayout.tensor";

static void release_tensor(PyObject *owner)
{
    /* A deleter may run Python code, which must not see a pending exception. */
    PyObject *type, *value, *traceback;
    PyErr_Fetch(&type, &value, &traceback);
    if (PyCapsule_IsValid(owner, OWNS_VERSIONED)) {
        versioned *managed = PyCapsule_GetPointer(owner, OWNS_VERSIONED);
        if (managed->deleter)
            managed->deleter(managed);
    } else {
        unversioned *managed = PyCapsule_GetPointer(owner, OWNS_UNVERSIONED);
        if (managed->deleter)
            managed->deleter(managed);
    }
    PyErr_Restore(type, value, traceback);
}

static bool check_device(int64_t type)
{
    if (mdl_dlpack_is_addressable(type))
        return true;
    PyErr_Format(PyExc_BufferError,
                 "the array is in device memory (DLPack device type %lld): move it to the CPU",
                 (long long)type);
    return false;
}

static bool check_producer(PyObject *object)
{
    PyObject *device = PyObject_CallMethod(object, "__dlpack_device__", nullptr);
    int_list numbers = {};
    bool ok = device && to_int_list(device, &numbers) && check_device(numbers.items[0]);
    Py_XDECREF(device);
    return ok;
}

/* Takes the producer's tensor into a capsule of our own. */
static PyObject *consume(PyObject *object)
{
    PyObject *method = PyObject_GetAttrString(object, "__dlpack__");
    PyObject *kwargs = method ? Py_BuildValue("{s(ii)}", "max_version", 1, 0) : nullptr;
    PyObject *capsule = kwargs ? PyObject_VectorcallDict(method, nullptr, 0, kwargs) : nullptr;
    if (kwargs && !capsule && PyErr_ExceptionMatches(PyExc_TypeError)) {
        PyErr_Clear();
        capsule = PyObject_CallNoArgs(method);
    }
    Py_XDECREF(kwargs);
    Py_XDECREF(method);
    if (!capsule)
        return nullptr;
    bool is_versioned = PyCapsule_IsValid(capsule, "dltensor_versioned");
    PyObject *owner = nullptr;
    if (is_versioned || PyCapsule_IsValid(capsule, "dltensor"))
        owner = PyCapsule_New(PyCapsule_GetPointer(capsule, PyCapsule_GetName(capsule)),
                              is_versioned ? OWNS_VERSIONED : OWNS_UNVERSIONED, release_tensor);
    else
        PyErr_SetString(PyExc_BufferError, "__dlpack__ did not return an unused DLPack capsule");
    if (owner)
        PyCapsule_SetName(capsule, is_versioned ? "used_dltensor_versioned" : "used_dltensor");
    Py_DECREF(capsule);
    return owner;
}

static PyArray_Descr *dtype_of(const tensor *t, uint64_t flags)
{
    enum { FIRST_SMALL_FLOAT = 7 };
    static const struct {
        const char *name;
        int bits;
    } small_floats[] = {
        {"float8_e3m4", 8},     {"float8_e4m3", 8},     {"float8_e4m3b11fnuz", 8},
        {"float8_e4m3fn", 8},   {"float8_e4m3fnuz", 8}, {"float8_e5m2", 8},
        {"float8_e5m2fnuz", 8}, {"float8_e8m0fnu", 8},  {"float6_e2m3fn", 6},
        {"float6_e3m2fn", 6},   {"float4_e2m1fn", 4},
    };
    mdl_type type = mdl_dlpack_type(t->code, t->bits, t->lanes);
    if (type != MDL_TYPE_NONE)
        return dtype_of_type(type);

    char name[64];
    size_t k = (size_t)t->code - FIRST_SMALL_FLOAT, item_size;
    if (k < sizeof small_floats / sizeof *small_floats && small_floats[k].bits == t->bits)
        PyOS_snprintf(name, sizeof name, t->lanes == 1 ? "%s" : "%s_x%d", small_floats[k].name,
                      t->lanes);
    else
        PyOS_snprintf(name, sizeof name, "DLPack type %d, %d x %d bits", t->code, t->lanes,
                      t->bits);
    if (mdl_dlpack_element_size(t->bits, t->lanes, flags, &item_size) == MDL_OK)
        return foreign_dtype(name, item_size);
    PyErr_Format(PyExc_TypeError, "an element is not a whole number of bytes: %s", name);
    return nullptr;
}

/* An array onto the tensor's memory, which `owner` keeps alive. */
static PyArrayObject *wrap(const tensor *t, uint64_t flags, PyObject *owner)
{
    PyArray_Descr *dtype = check_device(t->device_type) ? dtype_of(t, flags) : nullptr;
    if (!dtype)
        return nullptr;
    npy_intp extents[MDL_MAX_RANK], strides[MDL_MAX_RANK];
    bool valid = t->rank >= 0 && t->rank <= MDL_MAX_RANK && t->byte_offset <= PTRDIFF_MAX;
    bool empty = false;
    for (int axis = 0; valid && axis < t->rank; axis++) {
        extents[axis] = (npy_intp)t->extents[axis];
        empty = empty || extents[axis] == 0;
        int64_t stride = t->strides && extents[axis] > 1 ? t->strides[axis] : 0;
        valid = extents[axis] == t->extents[axis] &&
                !ckd_mul(&strides[axis], stride, PyDataType_ELSIZE(dtype));
    }
    if (!valid || (!t->data && !empty)) {
        Py_DECREF(dtype);
        PyErr_Format(PyExc_BufferError, "the DLPack tensor has %s",
                     valid ? "no data" : "a rank, extent, stride or offset that is out of range");
        return nullptr;
    }
    static char nothing; /* Given nullptr, NumPy would allocate. */
    PyObject *array =
        PyArray_NewFromDescr(&PyArray_Type, dtype, t->rank, extents, t->strides ? strides : nullptr,
                             empty ? &nothing : t->data + t->byte_offset,
                             flags & FLAG_READ_ONLY ? 0 : NPY_ARRAY_WRITEABLE, nullptr);
    return owned_by(array, owner);
}

static PyArrayObject *wrap_versioned(const versioned *managed, array_use use, PyObject *owner)
{
    if (managed->major != 1)
        PyErr_Format(PyExc_BufferError, "cannot read DLPack version %u", managed->major);
    else if (use & WRITE && managed->flags & FLAG_IS_COPIED)
        PyErr_SetString(PyExc_BufferError, "the destination exports only a copy of itself");
    else
        return wrap(&managed->tensor, managed->flags, owner);
    return nullptr;
}

PyArrayObject *array_from_dlpack(PyObject *object, array_use use, bool known_writable)
{
    PyObject *owner = check_producer(object) ? consume(object) : nullptr;
    if (!owner)
        return nullptr;
    void *managed = PyCapsule_GetPointer(owner, PyCapsule_GetName(owner));
    PyArrayObject *array =
        PyCapsule_IsValid(owner, OWNS_VERSIONED)
            ? wrap_versioned(managed, use, owner)
            : wrap(&((unversioned *)managed)->tensor, known_writable ? 0 : FLAG_READ_ONLY, owner);
    Py_DECREF(owner);
    return array;
}

const exchange_api *exchange_api_of(PyObject *type)
{
    PyObject *capsule = PyObject_GetAttrString(type, "__dlpack_c_exchange_api__");
    const exchange_api *api =
        capsule ? PyCapsule_GetPointer(capsule, "dlpack_exchange_api") : nullptr;
    Py_XDECREF(capsule);
    PyErr_Clear();
    return api && api->major == 1 && api->describe ? api : nullptr;
}

PyArrayObject *array_from_exchange(const exchange_api *api, PyObject *object)
{
    tensor described;
    return api->describe(object, &described) == 0 ? wrap(&described, 0, object) : nullptr;
}
