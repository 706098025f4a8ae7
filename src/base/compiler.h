/* The GCC and Clang extensions that the library leans on. */
#ifndef MDL_BASE_COMPILER_H
#define MDL_BASE_COMPILER_H

/* For a body that is written once and specialised by its callers' constant arguments. */
#define SPECIALISED [[gnu::always_inline]] static inline

/* Keeps a rare path's registers and stack out of its hot caller. */
#define OUT_OF_LINE [[gnu::noinline]]

/* For a function so short that one more line of code to fetch would show. */
#define LINE_ALIGNED [[gnu::aligned(64)]]

#define SANITISED                                                                                  \
    (__has_feature(address_sanitizer) || __has_feature(undefined_behavior_sanitizer) ||            \
     __has_feature(thread_sanitizer) || __has_feature(memory_sanitizer))

/* For loops over arrays of vectors, which stay in registers only if every index is a constant.
 * With a sanitiser's checks in each copy, they would take minutes to compile. */
#if SANITISED
#define UNROLLED
#elif defined(__clang__)
#define UNROLLED _Pragma("clang loop unroll(full)")
#else
#define UNROLLED _Pragma("GCC unroll 64")
#endif

#define EACH(k, count)                                                                             \
    UNROLLED                                                                                       \
    for (size_t k = 0; k != (count); k++)

#define UNROLLED_BY_4 _Pragma("GCC unroll 4")
#define UNROLLED_BY_8 _Pragma("GCC unroll 8")

/* Hides where a value came from. GCC would otherwise work out each address that derives from it
 * ahead of the loop, and keep them all on the stack. */
#define OPAQUE(variable) __asm__("" : "+r"(variable))

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

#endif
