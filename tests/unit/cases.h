/* Reads the files in tests/data, whose first lines give their grammar. */
#ifndef TESTS_UNIT_CASES_H
#define TESTS_UNIT_CASES_H

#include "expect.h"

/* Calls `check` on each case, which it reads with the calls below. Returns the number of cases. */
int for_each_case(const char *file_name, void (*check)(void));

/* Fails the test, quoting the case, unless `condition` holds. */
#define expect_of_case(condition) check_case(condition, #condition)
void check_case(bool holds, const char *condition);

/* Takes the next word if it is `word`. */
bool next_is(const char *word);
/* These first take `label`, unless that is nullptr. */
int64_t read_number(const char *label);
void read_numbers(const char *label, size_t count, int64_t *numbers);
/* A rank, then `label`, then the extents. */
shape read_shape(const char *label);
mdl_layout_kind read_kind(void);
mdl_order read_order(void);
/* A held mapping, and the place in the buffer of its lowest offset. */
mdl_mapping *read_view(int64_t *place);

#endif
