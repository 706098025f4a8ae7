/* Memory between two pages that fault when touched. */
#ifndef TESTS_COPY_GUARDED_H
#define TESTS_COPY_GUARDED_H

#include <stddef.h>

/* Returns `bytes` of memory, a multiple of 64 KiB, that lasts until the process ends. */
unsigned char *guarded_memory(size_t bytes);

#endif
