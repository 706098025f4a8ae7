/* The consumer's side of DLPack. NumPy has one too, but it refuses bfloat16 and the 8-bit floats,
 * and makes tensors from before DLPack 1.0 read-only. */
#include "arrays.h"

/* The ABI of DLPack 1.x, and of the unversioned struct before it. */
enum { DEVICE_CPU = 1, DEVICE_CUDA_HOST = 3, DEVICE_ROCM_HOST = 11 };
enum { CODE_INT, CODE_UINT, CODE_FLOAT, CODE_BFLOAT = 4, CODE_COMPLEX, CODE_BOOL };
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

static bool check_device(long type)
{
    if (type == DEVICE_CPU || type == DEVICE_CUDA_HOST || type == DEVICE_ROCM_HOST)
        return true;
    PyErr_Format(PyExc_BufferError,
                 "the array is in device memory (DLPack device type %ld): move it to the CPU",
                 type);
    return false;
}

static bool check_producer(PyObject *object)
{
    PyObject *device = PyObject_CallMethod(object, "__dlpack_device__", NULL);
    int_list numbers = {0};
    bool ok = device && to_int_list(device, &numbers) && check_device((long)numbers.items[0]);
    Py_XDECREF(device);
    if (!ok || !PyObject_HasAttrString(object, "is_neg"))
        return ok;
    /* PyTorch exports a lazily negated tensor without its sign. */
    PyObject *negated = PyObject_CallMethod(object, "is_neg", NULL);
    if (negated == Py_True)
        PyErr_SetString(PyExc_BufferError, "the tensor is negated lazily: call resolve_neg()");
    Py_XDECREF(negated);
    return !PyErr_Occurred();
}

/* Takes the producer's tensor into a capsule of our own. */
static PyObject *consume(PyObject *object)
{
    PyObject *method = PyObject_GetAttrString(object, "__dlpack__");
    PyObject *kwargs = method ? Py_BuildValue("{s(ii)}", "max_version", 1, 0) : NULL;
    PyObject *capsule = kwargs ? PyObject_VectorcallDict(method, NULL, 0, kwargs) : NULL;
    if (kwargs && !capsule && PyErr_ExceptionMatches(PyExc_TypeError)) {
        PyErr_Clear();
        capsule = PyObject_CallNoArgs(method);
    }
    Py_XDECREF(kwargs);
    Py_XDECREF(method);
    if (!capsule)
        return NULL;
    bool is_versioned = PyCapsule_IsValid(capsule, "dltensor_versioned");
    PyObject *owner = NULL;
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

/* A type that NumPy lacks becomes a record named after it, which equals only itself. */
static PyArray_Descr *dtype_of(const tensor *t, array_use use)
{
    static const struct {
        int code, bits, number;
    } known[] = {
        {CODE_INT, 8, NPY_INT8},           {CODE_INT, 16, NPY_INT16},
        {CODE_INT, 32, NPY_INT32},         {CODE_INT, 64, NPY_INT64},
        {CODE_UINT, 8, NPY_UINT8},         {CODE_UINT, 16, NPY_UINT16},
        {CODE_UINT, 32, NPY_UINT32},       {CODE_UINT, 64, NPY_UINT64},
        {CODE_FLOAT, 16, NPY_FLOAT16},     {CODE_FLOAT, 32, NPY_FLOAT32},
        {CODE_FLOAT, 64, NPY_FLOAT64},     {CODE_BOOL, 8, NPY_BOOL},
        {CODE_COMPLEX, 64, NPY_COMPLEX64}, {CODE_COMPLEX, 128, NPY_COMPLEX128},
    };
    for (size_t k = 0; t->lanes == 1 && k < sizeof known / sizeof *known; k++)
        if (known[k].code == t->code && known[k].bits == t->bits)
            return PyArray_DescrFromType(known[k].number);

    char name[64] = "bfloat16";
    if (t->code != CODE_BFLOAT || t->bits != 16 || t->lanes != 1)
        PyOS_snprintf(name, sizeof name, "DLPack type %d, %d x %d bits", t->code, t->lanes,
                      t->bits);
    int bits = t->bits * t->lanes;
    PyObject *fields = NULL;
    if (bits == 0 || bits % 8 != 0)
        PyErr_Format(PyExc_TypeError, "an element is not a whole number of bytes: %s", name);
    else if (use == READ_VALUES)
        PyErr_Format(PyExc_TypeError, "NumPy has no dtype for %s: use copyto()", name);
    else
        fields = Py_BuildValue("[(sN)]", name, PyUnicode_FromFormat("V%d", bits / 8));
    PyArray_Descr *dtype = NULL;
    if (fields)
        PyArray_DescrConverter(fields, &dtype);
    Py_XDECREF(fields);
    return dtype;
}

static PyObject *wrap(const tensor *t, array_use use, bool writable)
{
    if (!check_device(t->device_type))
        return NULL;
    npy_intp extents[MDL_MAX_RANK], strides[MDL_MAX_RANK];
    bool valid = t->rank >= 0 && t->rank <= MDL_MAX_RANK, empty = false;
    for (int axis = 0; valid && axis < t->rank; axis++) {
        extents[axis] = (npy_intp)t->extents[axis];
        empty = empty || extents[axis] == 0;
        int64_t stride = t->strides && extents[axis] > 1 ? t->strides[axis] : 0;
        valid = extents[axis] == t->extents[axis] &&
                !__builtin_mul_overflow(stride, t->bits * t->lanes / 8, &strides[axis]);
    }
    if (!valid || (!t->data && !empty))
        return PyErr_Format(PyExc_BufferError, "the DLPack tensor has %s",
                            valid ? "no data" : "a rank, extent or stride that is out of range");
    PyArray_Descr *dtype = dtype_of(t, use);
    if (!dtype)
        return NULL;
    static char nothing; /* Given NULL, NumPy would allocate. */
    return PyArray_NewFromDescr(&PyArray_Type, dtype, t->rank, extents, t->strides ? strides : NULL,
                                empty ? &nothing : t->data + t->byte_offset,
                                writable ? NPY_ARRAY_WRITEABLE : 0, NULL);
}

static PyObject *wrap_versioned(const versioned *managed, array_use use)
{
    if (managed->major != 1)
        return PyErr_Format(PyExc_BufferError, "cannot read DLPack version %u", managed->major);
    if (use == WRITE_BYTES && managed->flags & FLAG_IS_COPIED)
        return PyErr_Format(PyExc_BufferError, "the destination exports only a copy of itself");
    return wrap(&managed->tensor, use, !(managed->flags & FLAG_READ_ONLY));
}

PyArrayObject *array_from_dlpack(PyObject *object, array_use use)
{
    PyObject *owner = check_producer(object) ? consume(object) : NULL;
    if (!owner)
        return NULL;
    void *managed = PyCapsule_GetPointer(owner, PyCapsule_GetName(owner));
    PyObject *array = PyCapsule_IsValid(owner, OWNS_VERSIONED)
                          ? wrap_versioned(managed, use)
                          : wrap(&((unversioned *)managed)->tensor, use, true);
    if (!array)
        Py_DECREF(owner);
    else if (PyArray_SetBaseObject((PyArrayObject *)array, owner) < 0)
        Py_CLEAR(array);
    return (PyArrayObject *)array;
}
