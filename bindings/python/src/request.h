/* The options that the copying functions share, and the choice of who does a copy. */
#ifndef MDLAYOUT_PYTHON_REQUEST_H
#define MDLAYOUT_PYTHON_REQUEST_H

#include "arrays.h"

/* The options' places among the values that unpack() gives, counted from the first option. */
enum { CASTING, WHERE, SCALE, BIAS, SATURATE, THREADS, BEFORE, MODE, FILL, TRIANGLE, OPTION_COUNT };
#define CONVERSION_OPTIONS "casting", "where", "scale", "bias", "saturate", "threads"
#define PLACEMENT_OPTIONS "before", "mode", "fill", "triangle"

/* `options` points into the rest, so a request stays where it was started. */
typedef struct request {
    mdl_copy_options options;
    NPY_CASTING casting;
    PyObject *casting_name; /* Borrowed; nullptr for the default. */
    PyObject *where;        /* Borrowed; nullptr for everywhere. */
    bool saturates;
    PyArrayObject *fill;
    double one_pair[2], *many_pairs;
    int_list before;
} request;

/* A plain copy under the "same_kind" rule. end_request() must follow. */
void start_request(request *r);
void end_request(request *r);

/* Reads the options for a destination of this shape and dtype. Each of `given` may be nullptr. */
bool read_request(request *r, PyObject *const *given, size_t rank, const int64_t *extents,
                  PyArray_Descr *dtype);
bool read_threads(request *r, PyObject *threads);
bool read_mode(request *r, PyObject *mode);
bool read_fill(request *r, PyObject *value, PyArray_Descr *dtype);

/* Whether the library can make this copy, in which case the request gets its types. No exception is
 * set either way. */
bool library_can_copy(request *r, PyArray_Descr *to, PyArray_Descr *from);

/* Whether the job may be left to NumPy, which then judges the cast. No exception is set. */
bool numpy_can_copy(const request *r, PyArray_Descr *to, PyArray_Descr *from);

/* Raises the reason why the library cannot make this copy, and returns false. */
bool refuse_dtypes(const request *r, PyArray_Descr *to, PyArray_Descr *from);

/* Raises the exception for the status of a copy, unless that is MDL_OK. */
bool report_copy(mdl_status status);

#endif
