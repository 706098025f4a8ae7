/* An array as the buffer behind a Mapping, whose offsets count from the array's lowest address. */
#ifndef MDLAYOUT_PYTHON_BUFFER_H
#define MDLAYOUT_PYTHON_BUFFER_H

#include "mapping.h"

/* Fills in `out`, which is zero so far, for the Mapping that describes `array`. */
bool trace_provenance(PyArrayObject *array, provenance *out);

/* The array's memory from the Mapping's lowest offset on. Refuses an array with gaps unless the
 * Mapping is known to avoid them, and one that begins before the array that the Mapping describes.
 * `role` names the array in messages. */
bool find_buffer(PyArrayObject *array, PyObject *mapping, const char *role, byte_range *out);

#endif
