#include "parse.h"

#include <criterion/criterion.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

typedef struct refusal {
    const char *text, *cause;
} refusal;

static void expect_cause(const char *error, refusal expected)
{
    cr_expect(error && strstr(error, expected.cause), "'%s' gave: %s", expected.text,
              error ? error : "no error");
}

Test(parse, lists_as_people_type_them)
{
    const char *spellings[] = {"3x4",   "3X4",     "3 x 4",     "3,4",  "3, 4",  "(3, 4)",
                               "[3,4]", "{3, 4}",  " ( 3 4 ) ", "3*4",  "3;4",   "3,4,",
                               "3 4",   "(3, 4,)", "3×4",       "+3x4", "3\t4\n"};
    for (size_t k = 0; k < COUNT(spellings); k++) {
        int_list list;
        cr_assert_null(parse_list(spellings[k], &list), "%s", spellings[k]);
        cr_expect(mdl_index_equal(list.count, list.items, 2, (int64_t[]){3, 4}), "%s",
                  spellings[k]);
    }
}

Test(parse, lists_at_their_limits)
{
    int_list list;
    cr_expect(!parse_list("()", &list) && list.count == 0);
    cr_expect(!parse_list("0x10", &list) && list.count == 2 && list.items[1] == 10);
    cr_assert_null(parse_list("-9223372036854775808,9223372036854775807", &list));
    cr_expect(list.items[0] == INT64_MIN && list.items[1] == INT64_MAX);

    char ones[2 * MDL_MAX_RANK + 2] = "";
    for (size_t k = 0; k < sizeof ones - 2; k++)
        ones[k] = k % 2 ? ',' : '1';
    cr_expect(!parse_list(ones, &list) && list.count == MDL_MAX_RANK);
    ones[sizeof ones - 2] = '1';
    expect_cause(parse_list(ones, &list), (refusal){ones, "more than 64"});
}

Test(parse, bad_lists_name_the_cause)
{
    const refusal cases[] = {
        {"", "expected a whole number"},
        {"3x", "expected a whole number"},
        {"3,,4", "expected a whole number"},
        {"(3,4", "not closed"},
        {"(3,4]", "inside the brackets"},
        {"3,4)", "at the end"},
        {"3-4", "at the end"},
        {"1,000", "starts with 0"},
        {"1,920x1,080", "mixed"},
        {"3.5", "plain digits"},
        {"1e6", "plain digits"},
        {"9223372036854775808", "64 bits"},
    };
    for (size_t k = 0; k < COUNT(cases); k++)
        expect_cause(parse_list(cases[k].text, &(int_list){0}), cases[k]);
}

Test(parse, strides_follow_a_colon)
{
    int_list extents, strides;
    bool has_strides = false;
    cr_assert_null(parse_shape("(3, 2) : (-4, 1)", &extents, &strides, &has_strides));
    cr_expect(has_strides && extents.count == 2 && strides.count == 2 && strides.items[0] == -4);
    cr_expect(!parse_shape("3x2", &extents, &strides, &has_strides) && !has_strides);
    cr_expect_not_null(parse_shape("3x2:", &extents, &strides, &has_strides));
}

Test(parse, subscripts)
{
    subscript s;
    cr_assert_null(parse_subscript("[1: , ::-2, -1, ..., None, :7,]", &s));
    cr_assert_eq(s.count, 6);
    const selector *item = s.items;
    cr_expect(item[0].has_start && item[0].start == 1 && !item[0].has_stop && item[0].step == 1);
    cr_expect(item[1].kind == SELECT_RANGE && !item[1].has_start && item[1].step == -2);
    cr_expect(item[2].kind == SELECT_AT && item[2].start == -1);
    cr_expect(item[3].kind == SELECT_ELLIPSIS && item[4].kind == SELECT_NEW_AXIS);
    cr_expect(!item[5].has_start && item[5].has_stop && item[5].stop == 7);

    const refusal cases[] = {
        {"", "expected an index"}, {"1,,2", "expected an index"}, {"1:2:3:4", "at the end"},
        {"[1:", "not closed"},     {"...,...", "more than one"},  {"1..3", "plain digits"},
    };
    for (size_t k = 0; k < COUNT(cases); k++)
        expect_cause(parse_subscript(cases[k].text, &s), cases[k]);
}

Test(parse, names)
{
    cr_expect(spells("Left-Padded", "left_padded") && spells(" leftpadded ", "left_padded"));
    cr_expect(!spells("left", "left_padded") && !spells("left_padded", "left"));
}
