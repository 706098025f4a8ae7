/* Transposes a matrix of 8-byte numbers while the address space has little to spare. */
#include "transposes.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

static bool cap_address_space(size_t spare)
{
    char line[256];
    FILE *statistics = fopen("/proc/self/statm", "r");
    if (!statistics)
        return false;
    const bool read = fgets(line, sizeof line, statistics);
    if (fclose(statistics) != 0 || !read)
        return false;
    const rlim_t cap = strtoul(line, nullptr, 10) * (size_t)sysconf(_SC_PAGESIZE) + spare;
    return setrlimit(RLIMIT_AS, &(struct rlimit){.rlim_cur = cap, .rlim_max = cap}) == 0;
}

int main(int count, char **arguments)
{
    if (count != 4) {
        puts("usage: capped ROWS COLUMNS SPARE_MEBIBYTES");
        return EXIT_FAILURE;
    }
    const int64_t rows = strtol(arguments[1], nullptr, 10);
    const int64_t columns = strtol(arguments[2], nullptr, 10);
    const size_t bytes = (size_t)(rows * columns) * sizeof(uint64_t);
    void *items = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (items == MAP_FAILED || !cap_address_space(strtoul(arguments[3], nullptr, 10) << 20)) {
        perror("capped");
        return EXIT_FAILURE;
    }
    madvise(items, bytes, MADV_HUGEPAGE); /* Page faults would take longer than the work. */
    return transposes(items, rows, columns, 1) ? EXIT_SUCCESS : EXIT_FAILURE;
}
