/* An emulated CPU must get the kernels that its target file names, or they would go untested. */
#include <mdlayout/mdlayout.h>
#include <stdio.h>
#include <string.h>

int main(int argc, char **argv)
{
    puts(mdl_isa());
    return argc != 2 || strcmp(mdl_isa(), argv[1]) != 0;
}
