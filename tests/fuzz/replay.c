/* Runs a fuzz target on each file of a directory, without libFuzzer. */
#include "support/require.h"
#include "target.h"

#include <dirent.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    REQUIRE(argc == 2 && chdir(argv[1]) == 0, nullptr);
    DIR *directory = opendir(".");
    REQUIRE(directory, nullptr);
    int count = 0;
    for (const struct dirent *entry; (entry = readdir(directory));) {
        if (entry->d_name[0] == '.')
            continue;
        static uint8_t data[1 << 16];
        FILE *file = fopen(entry->d_name, "rb");
        REQUIRE(file, nullptr);
        size_t size = fread(data, 1, sizeof data, file);
        (void)fclose(file);
        (void)fprintf(stderr, "%s\n", entry->d_name);
        LLVMFuzzerTestOneInput(data, size);
        count++;
    }
    closedir(directory);
    return count > 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
