#include "copy/in_place/array.h"

#include <string.h>

#include "base/compiler.h"

enum { WIDEST_WORD = 16 };

/* An element of one to two words is its first word and its last. */
SPECIALISED void move_words(char *dst, const char *src, struct axis axis, size_t word, size_t last)
{
    ptrdiff_t to = 0;
    ptrdiff_t from = 0;
    UNROLLED_BY_4
    for (size_t left = axis.extent; left > 0; left--, to += axis.dst, from += axis.src) {
        char head[WIDEST_WORD];
        char tail[WIDEST_WORD];
        memcpy(head, src + from, word);
        memcpy(tail, src + from + last, word);
        memcpy(dst + to, head, word);
        memcpy(dst + to + last, tail, word);
    }
}

void mdli_move_in_order(char *dst, const char *src, const struct axis *axis, size_t element_bytes)
{
    EACH (doublings, 5) {
        const size_t word = (size_t)1 << doublings;
        if (element_bytes >= 2 * word)
            continue;
        if (element_bytes == word)
            move_words(dst, src, *axis, word, 0);
        else
            move_words(dst, src, *axis, word, element_bytes - word);
        return;
    }
    for (ptrdiff_t k = 0; k < (ptrdiff_t)axis->extent; k++)
        memmove(dst + k * axis->dst, src + k * axis->src, element_bytes);
}

void mdli_transfer(const struct array *array, size_t at, size_t bytes, char *buffer,
                   enum transfer way)
{
    if (array->rank == 0) {
        char *place = array->first + at;
        memcpy(way == STORE ? place : buffer, way == STORE ? buffer : place, bytes);
        return;
    }
    struct array item = *array;
    const struct axis *outer = &item.axes[--item.rank];
    item.bytes /= outer->extent;
    size_t index = at / item.bytes;
    for (at %= item.bytes; bytes > 0; at = 0) {
        item.first = array->first + (ptrdiff_t)index * outer->dst;
        size_t done = MIN(bytes, item.bytes - at);
        if (item.rank == 0 && done == item.bytes) {
            const struct axis runs = {.extent = bytes / done,
                                      .dst = way == STORE ? outer->dst : (ptrdiff_t)done,
                                      .src = way == STORE ? (ptrdiff_t)done : outer->dst};
            mdli_move_in_order(way == STORE ? item.first : buffer,
                               way == STORE ? buffer : item.first, &runs, done);
            index += runs.extent;
            done *= runs.extent;
        } else {
            mdli_transfer(&item, at, done, buffer, way);
            index++;
        }
        buffer += done;
        bytes -= done;
    }
}
