#include "cases.h"

#include <stdio.h>
#include <stdlib.h>

static char line[1 << 14];
static char *cursor;

int for_each_case(const char *file_name, void (*check)(void))
{
    (void)snprintf(line, sizeof line, "%s/%s", DATA_DIRECTORY, file_name);
    FILE *file = fopen(line, "r");
    cr_assert_not_null(file, "cannot open %s", line);
    int count = 0;
    while ((cursor = fgets(line, sizeof line, file))) {
        if (line[0] == '#')
            continue;
        check();
        release_to(0);
        count++;
    }
    (void)fclose(file);
    return count;
}

void check_case(bool holds, const char *condition)
{
    cr_expect(holds, "not true: %s\n%s", condition, line);
}

bool next_is(const char *word)
{
    cursor += strspn(cursor, " ");
    size_t length = strcspn(cursor, " \r\n");
    bool found = length == strlen(word) && strncmp(cursor, word, length) == 0;
    cursor += found ? length : 0;
    return found;
}

void read_numbers(const char *label, size_t count, int64_t *numbers)
{
    cr_assert(!label || next_is(label), "no %s in %s", label, line);
    for (size_t k = 0; k < count; k++) {
        const char *start = cursor;
        numbers[k] = strtoll(start, &cursor, 10);
        cr_assert_neq(cursor, start, "a number is missing in %s", line);
    }
}

int64_t read_number(const char *label)
{
    int64_t number = 0;
    read_numbers(label, 1, &number);
    return number;
}

shape read_shape(const char *label)
{
    shape s = {.rank = (size_t)read_number(nullptr)};
    read_numbers(label, s.rank, s.extents);
    return s;
}

mdl_layout_kind read_kind(void)
{
    mdl_layout_kind kind = MDL_LAYOUT_LEFT;
    while (!next_is(mdl_kind_name(kind)))
        cr_assert_lt(++kind, MDL_LAYOUT_CUSTOM, "no layout in %s", line);
    return kind;
}

mdl_order read_order(void)
{
    if (next_is("C") || next_is("row"))
        return MDL_ROW_MAJOR;
    cr_assert(next_is("F") || next_is("col"), "no order in %s", line);
    return MDL_COLUMN_MAJOR;
}

mdl_mapping *read_view(int64_t *place)
{
    shape s = read_shape("ext");
    int64_t strides[MDL_MAX_RANK];
    read_numbers("str", s.rank, strides);
    mdl_mapping *m = relaxed(s.rank, s.extents, strides);
    *place = read_number("off") - mdl_origin(m);
    return m;
}
