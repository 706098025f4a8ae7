#define _DEFAULT_SOURCE

#include "guarded.h"

#include <stdlib.h>

#ifdef _WIN32
#include <windows.h>
#else
#include <sys/mman.h>
#endif

unsigned char *guarded_memory(size_t bytes)
{
    const size_t guard = (size_t)64 << 10;
#ifdef _WIN32
    unsigned char *all = VirtualAlloc(nullptr, bytes + 2 * guard, MEM_RESERVE, PAGE_NOACCESS);
    if (!all || !VirtualAlloc(all + guard, bytes, MEM_COMMIT, PAGE_READWRITE))
        abort();
#else
    unsigned char *all =
        mmap(nullptr, bytes + 2 * guard, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (all == MAP_FAILED || mprotect(all + guard, bytes, PROT_READ | PROT_WRITE) != 0)
        abort();
#endif
    return all + guard;
}
