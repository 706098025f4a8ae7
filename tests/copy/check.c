#include "check.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

#include "guarded.h"
#include "support/random.h"

enum { MARGIN = 128, CANARY = 0xc5 };

static uint64_t seed = 1;

int64_t between(int64_t low, int64_t high)
{
    return random_between(&seed, low, high);
}

bool one_in(int64_t chances)
{
    return between(1, chances) == 1;
}

size_t any_element_size(void)
{
    static const size_t sizes[] = {1, 1, 1, 2, 2, 3, 4, 4, 4, 6, 8, 8, 12, 16};
    if (one_in(6))
        return (size_t)between(1, one_in(3) ? 300 : 40);
    return sizes[between(0, COUNT_OF(sizes) - 1)];
}

int rounds(int usual)
{
    const char *factor = getenv("MDLAYOUT_TEST_ROUNDS");
    return usual * (factor ? (int)strtol(factor, nullptr, 10) : 1);
}

/* Against the start of the arena, against its end, or anywhere in a cache line. */
static size_t any_place(size_t bytes)
{
    if (one_in(2))
        return one_in(2) ? 0 : ARENA_BYTES - bytes;
    return MARGIN + (size_t)(one_in(2) ? between(0, 63) : 16 * between(0, 3));
}

static struct cache any_cache(int least_log, int most_log)
{
    return (struct cache){.bytes = (size_t)between(2, 3) << between(least_log, most_log),
                          .ways = (size_t)between(1, 16),
                          .sharers = (size_t)1 << between(0, 5)};
}

/* The traffic is made up too, so that small moves take the paths of large ones. */
static void check_on_tier(const struct subject *subject, const struct tier *tier, bool is_large,
                          const struct buffers *buffers, char *window, const char *expected,
                          size_t length)
{
    const struct caches caches = {
        .l1 = any_cache(10, 16), .l2 = any_cache(12, 21), .l3 = any_cache(22, 26)};
    const struct tuning tuning = mdli_derive_tuning(tier, &caches);
    const struct move_setting setting = {.tuning = &tuning,
                                         .element = no_conversion(subject->element_bytes),
                                         .traffic = (uint64_t)1 << (is_large ? 30 : between(8, 23)),
                                         .threads = (size_t)between(1, 4),
                                         .reused = !one_in(4),
                                         .cached = one_in(8)};
    char text[512] = "";
    const size_t parts = one_in(5) ? (size_t)between(2, 7) : 1;
    memset(window, CANARY, length);
    for (size_t part = parts; part-- > 0;)
        subject->by_engine(subject, &setting, buffers, part, parts, text);
    cr_assert(memcmp(window, expected, length) == 0, "%s in %d parts: %s", tier->name, (int)parts,
              text);
    if (parts == 1 || !one_in(3))
        return;
    size_t surplus = 0;
    for (size_t part = 0; part < parts; part++) {
        memset(window, CANARY, length);
        subject->by_engine(subject, &setting, buffers, part, parts, text);
        for (size_t k = 0; k < length; k++)
            surplus += (window[k] != (char)CANARY) - (size_t)(!part && expected[k] != (char)CANARY);
    }
    cr_assert_eq(surplus, 0, "shares overlap: %s", text);
}

void check_move(const struct subject *subject)
{
    static char *dst_arena, *src_arena;
    static char expected[ARENA_BYTES];
    if (!dst_arena) {
        dst_arena = (char *)guarded_memory(ARENA_BYTES);
        src_arena = (char *)guarded_memory(ARENA_BYTES);
        for (size_t k = 0; k < ARENA_BYTES; k++)
            src_arena[k] = (char)between(0, CANARY - 1);
    }
    if (MAX(subject->dst_bytes, subject->src_bytes) > ARENA_BYTES - 3 * MARGIN)
        return;
    const size_t dst_at = any_place(subject->dst_bytes);
    const size_t first = dst_at - MIN(dst_at, MARGIN);
    const size_t length = MIN(dst_at + subject->dst_bytes + MARGIN, ARENA_BYTES) - first;
    struct buffers buffers = {.dst = expected + dst_at,
                              .src = src_arena + any_place(subject->src_bytes)};
    buffers.src_end = buffers.src + subject->src_bytes;
    memset(expected + first, CANARY, length);
    subject->by_loop(subject, &buffers);
    buffers.dst = dst_arena + dst_at;
    for (const struct tier *tier = mdli_tuning()->tier; tier; tier = tier->narrower)
        for (int is_large = 0; is_large < 2; is_large++)
            check_on_tier(subject, tier, is_large, &buffers, dst_arena + first, expected + first,
                          length);
}
