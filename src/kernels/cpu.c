#include "kernels/cpu.h"

#include <stdio.h>
#include <stdlib.h>

enum { MOST_CACHES = 8 };

static void note_cache(struct caches *caches, size_t level, struct cache cache)
{
    if (level >= 1 && level <= 3)
        *(level == 1 ? &caches->l1 : level == 2 ? &caches->l2 : &caches->l3) = cache;
}

#if defined(__x86_64__) || defined(__i386__)
#include <cpuid.h>

struct leaf {
    unsigned eax, ebx, ecx, edx;
};

/* All zeros if the CPU has no such leaf. */
static struct leaf read_leaf(unsigned number, unsigned subleaf)
{
    struct leaf leaf = {};
    __get_cpuid_count(number, subleaf, &leaf.eax, &leaf.ebx, &leaf.ecx, &leaf.edx);
    return leaf;
}

static bool has_all(unsigned bits, unsigned wanted)
{
    return (bits & wanted) == wanted;
}

/* __builtin_cpu_supports() finds nothing on a CPU whose vendor it does not know. */
const struct tier *mdli_best_tier(void)
{
    enum { YMM_STATE = 0x06, ZMM_STATE = 0xe6 };
    const struct leaf basic = read_leaf(1, 0);
    const struct leaf extended = read_leaf(7, 0);
    unsigned saved_by_system = 0;
    if (basic.ecx & bit_OSXSAVE)
        __asm__ volatile("xgetbv" : "=a"(saved_by_system) : "c"(0) : "edx");
    if (!has_all(saved_by_system, YMM_STATE) || !has_all(basic.ecx, bit_AVX | bit_F16C) ||
        !has_all(extended.ebx, bit_AVX2))
        return basic.edx & bit_SSE2 ? &mdli_tier_sse2 : &mdli_tier_scalar;
    bool has_avx512 =
        has_all(saved_by_system, ZMM_STATE) && has_all(extended.ecx, bit_AVX512VBMI) &&
        has_all(extended.ebx, bit_AVX512F | bit_AVX512BW | bit_AVX512DQ | bit_AVX512VL);
#ifdef EMULATES_AVX512
    has_avx512 = true;
#endif
    return has_avx512 ? &mdli_tier_avx512 : &mdli_tier_avx2;
}

/* Intel and AMD list their caches in one format, under different leaves. */
struct caches mdli_find_caches(void)
{
    enum { NO_MORE = 0, INSTRUCTIONS = 2 };
    const unsigned number = (read_leaf(4, 0).eax & 31) != NO_MORE ? 4 : 0x8000001d;
    struct caches caches = {.l1.bytes = 0};
    for (unsigned k = 0; k < MOST_CACHES; k++) {
        const struct leaf leaf = read_leaf(number, k);
        if ((leaf.eax & 31) == NO_MORE)
            break;
        const size_t ways = (leaf.ebx >> 22) + 1;
        const size_t partitions = (leaf.ebx >> 12 & 0x3ff) + 1;
        const size_t line_bytes = (leaf.ebx & 0xfff) + 1;
        const struct cache cache = {.bytes = ways * partitions * line_bytes * (leaf.ecx + 1),
                                    .ways = ways,
                                    .sharers = (leaf.eax >> 14 & 0xfff) + 1};
        if ((leaf.eax & 31) != INSTRUCTIONS)
            note_cache(&caches, leaf.eax >> 5 & 7, cache);
    }
    return caches;
}

#else

const struct tier *mdli_best_tier(void)
{
#if defined(__aarch64__) && !defined(__AARCH64EB__)
    return &mdli_tier_neon;
#else
    return &mdli_tier_scalar;
#endif
}

enum { LONGEST_FACT = 256 };

/* What Linux says of the first CPU's cache number `index`, or "". */
static const char *read_fact(size_t index, const char *name, char text[LONGEST_FACT])
{
    (void)snprintf(text, LONGEST_FACT, "/sys/devices/system/cpu/cpu0/cache/index%d/%s", (int)index,
                   name);
    FILE *file = fopen(text, "re");
    if (!file)
        return "";
    const char *fact = fgets(text, LONGEST_FACT, file);
    return fclose(file) == 0 && fact ? fact : "";
}

struct caches mdli_find_caches(void)
{
    struct caches caches = {.l1.bytes = 0};
    char text[LONGEST_FACT];
    for (size_t k = 0; k < MOST_CACHES; k++) {
        if (*read_fact(k, "type", text) == 'I')
            continue;
        struct cache cache = {.bytes = strtoul(read_fact(k, "size", text), nullptr, 10) << 10};
        cache.ways = strtoul(read_fact(k, "ways_of_associativity", text), nullptr, 10);
        for (const char *digit = read_fact(k, "shared_cpu_map", text); *digit; digit++)
            cache.sharers += (size_t)__builtin_popcountl(strtoul((char[]){*digit, 0}, nullptr, 16));
        note_cache(&caches, strtoul(read_fact(k, "level", text), nullptr, 10), cache);
    }
    return caches;
}

#endif
