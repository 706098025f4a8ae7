#include "copy/in_place/array.h"

#include <string.h>

#include "base/compiler.h"

enum { WIDEST_WORD = 16, GROUP = 4, ELEMENTS_AHEAD = 256 };

/* An element of one to two words is its first word and its last. A group is read before it is
 * written, which is always safe and lets the CPU store an element in every cycle. */
SPECIALISED void move_group(char *dst, const char *src, struct axis axis, size_t count, size_t word,
                            size_t last)
{
    char heads[GROUP][WIDEST_WORD];
    char tails[GROUP][WIDEST_WORD];
    EACH (k, count) {
        if (k == 2) {
            src += 2 * axis.src;
            OPAQUE(src);
        }
        memcpy(heads[k], src + (k % 2 ? axis.src : 0), word);
        memcpy(tails[k], src + (k % 2 ? axis.src : 0) + last, word);
    }
    EACH (k, count) {
        if (k == 2) {
            dst += 2 * axis.dst;
            OPAQUE(dst);
        }
        memcpy(dst + (k % 2 ? axis.dst : 0), heads[k], word);
        if (last > 0)
            memcpy(dst + (k % 2 ? axis.dst : 0) + last, tails[k], word);
    }
}

SPECIALISED void move_words(char *dst, const char *src, struct axis axis, size_t word, size_t last)
{
    /* Prefetching only some of the lines would confuse the hardware. */
    const bool fetches = magnitude(axis.src) <= LINE_BYTES / GROUP;
    const uintptr_t ahead = fetches ? (uintptr_t)axis.src * ELEMENTS_AHEAD : 0;
    size_t left = axis.extent;
    for (; left > GROUP; left -= GROUP, dst += GROUP * axis.dst, src += GROUP * axis.src) {
        OPAQUE(dst);
        OPAQUE(src);
        fetch_to_l2((uintptr_t)src + ahead);
        move_group(dst, src, axis, GROUP, word, last);
    }
    for (ptrdiff_t k = 0; k < (ptrdiff_t)left; k++)
        move_group(dst + k * axis.dst, src + k * axis.src, axis, 1, word, last);
}

SPECIALISED bool moved_as_words(char *dst, const char *src, const struct axis *axis, size_t bytes,
                                size_t word)
{
    if (bytes == word)
        move_words(dst, src, *axis, word, 0);
    else if (bytes < 2 * word)
        move_words(dst, src, *axis, word, bytes - word);
    return bytes < 2 * word;
}

void mdli_move_in_order(char *dst, const char *src, const struct axis *axis, size_t bytes)
{
    if (moved_as_words(dst, src, axis, bytes, 1) || moved_as_words(dst, src, axis, bytes, 2) ||
        moved_as_words(dst, src, axis, bytes, 4) || moved_as_words(dst, src, axis, bytes, 8) ||
        moved_as_words(dst, src, axis, bytes, WIDEST_WORD))
        return;
    for (ptrdiff_t k = 0; k < (ptrdiff_t)axis->extent; k++)
        memmove(dst + k * axis->dst, src + k * axis->src, bytes);
}

void mdli_transfer(const struct array *array, size_t at, size_t bytes, char *buffer,
                   enum transfer way)
{
    if (array->rank == 0) {
        char *place = array->first + at;
        char *dst = way == STORE ? place : buffer;
        const char *src = way == STORE ? buffer : place;
        if (array->ahead)
            copy_and_prefetch(dst, src, bytes, (uintptr_t)place + (uintptr_t)array->ahead);
        else
            memcpy(dst, src, bytes);
        return;
    }
    struct array item = *array;
    const struct axis *outer = &item.axes[--item.rank];
    item.bytes /= outer->extent;
    size_t index = at / item.bytes;
    for (at %= item.bytes; bytes > 0; at = 0) {
        item.first = array->first + (ptrdiff_t)index * outer->dst;
        size_t done = MIN(bytes, item.bytes - at);
        if (item.rank == 0 && done == item.bytes && done < SHORTEST_FAST_RUN) {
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
