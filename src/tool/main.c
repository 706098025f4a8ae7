/* The mdlayout command: makes the mapping that was asked for, and shows it or answers about it. */
#include "array.h"
#include "explain.h"
#include "locate.h"
#include "picture.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const char HELP[] =
    "Usage: mdlayout [LAYOUT] SHAPE[:STRIDES] [OPTION]...\n"
    "  or:  mdlayout [LAYOUT] SHAPE [OPTION]... --to [LAYOUT] [SHAPE] [OPTION]...\n"
    "Show where each element of an array lies in memory, or how a copy would be done.\n"
    "\n"
    "LAYOUT is right (row-major, the default), left (column-major), right_padded,\n"
    "left_padded, stride, stride_relaxed, blocked, tiled, band, blas_packed or rfp.\n"
    "Its options imply it. Write SHAPE and other lists as 3x4, 3,4 or '(3, 4)'.\n"
    "\n"
    "The layout:\n"
    "  -p, --padding=N        start each row (left: column) at a multiple of N\n"
    "      --strides=LIST     the strides, in elements\n"
    "      --tile=SHAPE       tiles or chunks of this shape\n"
    "      --tile-order=ORDER the order of the tiles: row (default) or column\n"
    "      --tag=TAG          oneDNN's blocks: aBcd16b or nChw16c\n"
    "      --levels=LEVELS    any blocks, each axis fastest first: 2:2,2:8/2:1,2:4\n"
    "      --bands=LOW,UP     a band with so many diagonals below and above\n"
    "      --ld=N             the band's leading dimension\n"
    "      --triangle=WHICH   blas_packed and rfp store the upper (default) or lower\n"
    "      --transr=N|T       rfp is normal (default) or transposed\n"
    "      --order=ORDER      row (default) or column: in a tile, for blas_packed and\n"
    "                         for --reshape; for a band, column (default), row,\n"
    "                         diagonal or diagonal-t\n"
    "\n"
    "Views, applied from left to right and drawn inside the layout:\n"
    "  -s, --slice=SLICES     as in Python: 1:,::-2\n"
    "      --permute=AXES     reorder the axes: 2,0,1\n"
    "  -t, --transpose        reverse the axes\n"
    "  -r, --reshape=SHAPE    one extent may be -1\n"
    "  -b, --broadcast=SHAPE  repeat along new axes and axes of extent 1\n"
    "  -d, --diagonal=K[,A,B] the K-th diagonal above the main one, of axes A and B\n"
    "  -w, --window=SHAPE     every window of this shape, along the last axes\n"
    "\n"
    "Output, instead of a picture in text:\n"
    "      --svg              a picture in SVG\n"
    "  -i, --index=LIST       the offset of this index\n"
    "  -o, --offset=N         the index at this offset\n"
    "      --to               the steps of a copy to the array that follows\n"
    "  -h, --help             this help\n"
    "  -V, --version          the version, and the instruction set in use\n"
    "\n"
    "A copy:\n"
    "      --type=TYPE        one side's elements: float32, '>i2', or 24 (bytes)\n"
    "      --before=LIST      where the source starts in the destination\n"
    "      --border=RULE      the rest is constant, edge, wrap, reflect or symmetric\n"
    "      --threads=N        the most threads to use\n"
    "\n"
    "Examples:\n"
    "  mdlayout left 3x4 --padding 4\n"
    "  mdlayout 4x5 --slice 1:,::-2 --svg > view.svg\n"
    "  mdlayout 3x2 --strides=-4,1 --index 2,1\n"
    "  mdlayout 5x5 --tile 2x2\n"
    "  mdlayout 480x640x3 --permute 2,0,1 --type uint8 --to right --type float32\n";

static int write_offset(view shown, int_list index)
{
    size_t rank = mdl_rank(shown.mapping);
    if (index.count != rank)
        return complain(EXIT_REFUSED, "--index: rank %zu needs as many coordinates, not %zu", rank,
                        index.count);
    for (size_t r = 0; r < rank; r++) {
        int64_t extent = mdl_extents(shown.mapping)[r], typed = index.items[r];
        index.items[r] = from_end(typed, extent);
        if (mdl_check_index(1, &extent, &index.items[r]) != MDL_OK)
            return complain(EXIT_REFUSED,
                            "--index: %" PRId64 " is outside axis %zu, of extent %" PRId64, typed,
                            r, extent);
    }
    int64_t offset = mdl_offset(shown.mapping, index.items);
    if (offset < 0)
        return complain(EXIT_REFUSED, "--index: %s", mdl_status_message(MDL_ERROR_NO_OFFSET));
    printf("%" PRId64 "\n", shown.base + offset);
    return EXIT_SUCCESS;
}

static int write_index(view shown, int64_t offset)
{
    int64_t end = shown.base + mdl_required_span_size(shown.mapping), index[MDL_MAX_RANK];
    if (offset < shown.base || offset >= end)
        return complain(EXIT_REFUSED,
                        "offset %" PRId64 " is outside the span [%" PRId64 ", %" PRId64 ")", offset,
                        shown.base, end);
    locator finder = make_locator(shown, 0);
    occupancy found = locate(&finder, offset, index);
    if (found == VACANT || found == UNDECIDED)
        return complain(EXIT_REFUSED, "offset %" PRId64 " %s", offset,
                        found == VACANT ? "lies in a gap" : "is too costly to trace back");
    char label[LABEL_SIZE];
    format_index(label, mdl_rank(shown.mapping), index);
    if (found == SHARED && !finder.symmetric)
        return complain(EXIT_REFUSED, "offset %" PRId64 " is shared by %s and other indices",
                        offset, label);
    puts(label);
    return EXIT_SUCCESS;
}

static int write_answer(request *r, const array *subject)
{
    if (r->given & ONLY(OPT_TO))
        return explain_copy(r, subject->shown.mapping);
    if (r->given & ONLY(OPT_INDEX))
        return write_offset(subject->shown, r->index);
    if (r->given & ONLY(OPT_OFFSET))
        return write_index(subject->shown, r->offset);
    view parent = {.mapping = r->subject.view_count ? subject->layout : nullptr};
    picture *drawing = compose_picture(subject->shown, parent);
    if (!drawing)
        return complain(EXIT_REFUSED, "%s", mdl_status_message(MDL_ERROR_OUT_OF_MEMORY));
    (r->given & ONLY(OPT_SVG) ? write_svg : write_text)(drawing, stdout);
    free(drawing);
    return EXIT_SUCCESS;
}

static int serve(request *r)
{
    if (r->given & ONLY(OPT_HELP)) {
        (void)fputs(HELP, stdout);
        return EXIT_SUCCESS;
    }
    if (r->given & ONLY(OPT_VERSION)) {
        printf("mdlayout %s (%s)\n", mdl_version(), mdl_isa());
        return EXIT_SUCCESS;
    }
    array subject = {};
    int exit_code = make_array(&r->subject, &subject);
    if (exit_code == EXIT_SUCCESS)
        exit_code = write_answer(r, &subject);
    free_array(&subject);
    return exit_code;
}

int main(int argc, char **argv)
{
    static request asked;
    int exit_code = read_request(argc, argv, &asked);
    if (exit_code == EXIT_SUCCESS)
        exit_code = serve(&asked);
    if (fflush(stdout) != 0 || ferror(stdout))
        return complain(EXIT_REFUSED, "cannot write the output: %s", strerror(errno));
    return exit_code;
}
