/* Builds a line in a caller's buffer, which may be too short or missing. */
#ifndef MDL_BASE_TEXT_H
#define MDL_BASE_TEXT_H

#include <inttypes.h>
#include <stddef.h>
#include <stdio.h>

struct text {
    char *buffer;
    size_t capacity;
    size_t length; /* Of the whole line, however little of it fits. */
};

static inline size_t text_room(const struct text *text)
{
    return text->buffer && text->length < text->capacity ? text->capacity - text->length : 0;
}

#define TEXT_APPEND(text, ...)                                                                     \
    ((text)->length +=                                                                             \
     (size_t)snprintf(text_room(text) ? (text)->buffer + (text)->length : nullptr,                 \
                      text_room(text), __VA_ARGS__))

static inline void text_append_tuple(struct text *text, size_t count, const int64_t *items)
{
    for (size_t k = 0; k < count; k++)
        TEXT_APPEND(text, k ? ",%" PRId64 : "(%" PRId64, items[k]);
    TEXT_APPEND(text, count ? ")" : "()");
}

#endif
