#include "parse.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

static const char *const EXPECTED_NUMBER = "expected a whole number";

static void skip_spaces(const char **at)
{
    while (isspace((unsigned char)**at))
        ++*at;
}

/* Consumes `word`, which is in lower case, if it comes next. */
static bool take(const char **at, const char *word)
{
    skip_spaces(at);
    size_t length = 0;
    for (; word[length]; length++)
        if (tolower((unsigned char)(*at)[length]) != (unsigned char)word[length])
            return false;
    *at += length;
    return true;
}

static bool next_is_number(const char **at)
{
    skip_spaces(at);
    return isdigit((unsigned char)(*at)[**at == '-' || **at == '+']);
}

static const char *take_number(const char **at, int64_t *number)
{
    if (!next_is_number(at))
        return EXPECTED_NUMBER;
    /* This keeps 1,000 from passing as the shape (1, 0). */
    const char *digits = *at + (**at == '-' || **at == '+');
    if (digits[0] == '0' && isdigit((unsigned char)digits[1]))
        return "a number starts with 0 (leave out thousands separators)";
    char *end = nullptr;
    errno = 0;
    *number = strtoll(*at, &end, 10);
    *at = end;
    if (errno == ERANGE)
        return "a number does not fit 64 bits";
    return *end == '.' || *end == 'e' || *end == '_' ? "write whole numbers in plain digits"
                                                     : nullptr;
}

/* Consumes an opening bracket, if any, and returns what must close it. */
static const char *take_opening(const char **at)
{
    return take(at, "(") ? ")" : take(at, "[") ? "]" : take(at, "{") ? "}" : "";
}

static const char *take_closing(const char **at, const char *closing)
{
    if (take(at, closing))
        return nullptr;
    return **at ? "unexpected text inside the brackets" : "a bracket is not closed";
}

static const char *expect_end(const char *at)
{
    skip_spaces(&at);
    return *at ? "unexpected text at the end" : nullptr;
}

/* ',' or 'x', ' ' between bare numbers, or 0 at the end of a list. */
static int take_separator(const char **at)
{
    if (take(at, ",") || take(at, ";"))
        return ',';
    if (take(at, "x") || take(at, "*") || take(at, "\xc3\x97")) /* The multiplication sign. */
        return 'x';
    return next_is_number(at) && isspace((unsigned char)(*at)[-1]) ? ' ' : 0;
}

static const char *take_list(const char **at, int_list *list)
{
    const char *closing = take_opening(at);
    list->count = 0;
    if (*closing && take(at, closing))
        return nullptr;
    for (int previous = 0;;) {
        if (list->count == MDL_MAX_RANK)
            return "more than 64 numbers";
        const char *error = take_number(at, &list->items[list->count++]);
        if (error)
            return error;
        int separator = take_separator(at);
        if (!separator || (separator == ',' && strchr(")]}:", (*at)[strspn(*at, " \t")])))
            return take_closing(at, closing);
        if (previous && separator != previous)
            return "the separators are mixed (use only commas or only x)";
        previous = separator;
    }
}

const char *parse_number(const char *text, int64_t *number)
{
    const char *error = take_number(&text, number);
    return error ? error : expect_end(text);
}

const char *parse_list(const char *text, int_list *list)
{
    const char *error = take_list(&text, list);
    return error ? error : expect_end(text);
}

const char *parse_shape(const char *text, int_list *extents, int_list *strides, bool *has_strides)
{
    const char *error = take_list(&text, extents);
    if (error)
        return error;
    *has_strides = take(&text, ":");
    return *has_strides ? parse_list(text, strides) : expect_end(text);
}

static const char *take_level(const char **at, mdl_level *level)
{
    static const char *const expected = "expected EXTENT:STRIDE, as in 2:2,2:8/2:1,2:4";
    if (!next_is_number(at))
        return expected;
    const char *error = take_number(at, &level->extent);
    return error ? error : take(at, ":") ? take_number(at, &level->stride) : expected;
}

const char *parse_levels(const char *text, level_list *levels)
{
    size_t total = 0;
    levels->rank = 0;
    const char *outer = take_opening(&text);
    do {
        if (levels->rank == MDL_MAX_RANK)
            return mdl_status_message(MDL_ERROR_RANK_TOO_LARGE);
        size_t first = total;
        const char *inner = take_opening(&text);
        do {
            if (total == MDL_MAX_LEVELS)
                return mdl_status_message(MDL_ERROR_TOO_MANY_LEVELS);
            const char *error = take_level(&text, &levels->items[total++]);
            if (error)
                return error;
        } while (take(&text, ",") || next_is_number(&text));
        levels->counts[levels->rank++] = total - first;
        if (!take(&text, inner))
            return take_closing(&text, inner);
    } while (take(&text, "/") || take(&text, ";") || take(&text, ","));
    const char *error = take_closing(&text, outer);
    return error ? error : expect_end(text);
}

static const char *take_bound(const char **at, bool *present, int64_t *number)
{
    *present = !take(at, "none") && next_is_number(at);
    return *present ? take_number(at, number) : nullptr;
}

static const char *take_selector(const char **at, selector *item)
{
    *item = (selector){.kind = SELECT_AT, .step = 1};
    if (take(at, "...")) {
        item->kind = SELECT_ELLIPSIS;
        return nullptr;
    }
    const char *past = *at;
    if (take(&past, "np.newaxis") || take(&past, "newaxis") ||
        (take(&past, "none") && !take(&past, ":"))) {
        *at = past;
        item->kind = SELECT_NEW_AXIS;
        return nullptr;
    }
    const char *error = take_bound(at, &item->has_start, &item->start);
    if (error)
        return error;
    if (!take(at, ":"))
        return item->has_start ? nullptr : "expected an index, start:stop:step, ... or None";
    item->kind = SELECT_RANGE;
    error = take_bound(at, &item->has_stop, &item->stop);
    bool has_step = false;
    return error || !take(at, ":") ? error : take_bound(at, &has_step, &item->step);
}

const char *parse_subscript(const char *text, subscript *selectors)
{
    const char *closing = take_opening(&text), *error = nullptr;
    size_t ellipses = 0;
    selectors->count = 0;
    do {
        skip_spaces(&text);
        if (selectors->count && *text == *closing)
            break;
        if (selectors->count == MAX_SELECTORS)
            return "too many slices";
        selector *item = &selectors->items[selectors->count++];
        error = take_selector(&text, item);
        if (error)
            return error;
        if (item->kind == SELECT_ELLIPSIS && ++ellipses > 1)
            return "more than one ...";
    } while (take(&text, ","));
    error = take_closing(&text, closing);
    return error ? error : expect_end(text);
}

bool spells(const char *text, const char *name)
{
    for (;; text++, name++) {
        text += strspn(text, " -_");
        name += strspn(name, "_");
        if (tolower((unsigned char)*text) != (unsigned char)*name)
            return false;
        if (!*name)
            return true;
    }
}
