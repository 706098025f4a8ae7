#ifndef TESTS_SUPPORT_AUDIT_H
#define TESTS_SUPPORT_AUDIT_H

#include "support/make.h"

/* The most indices that checks enumerate. They sample larger mappings. */
#define LISTABLE 600

/* Checks every query, the inverse and every conversion of `m` against its offsets. */
void audit(const mdl_mapping *m);

#endif
