#include "words.h"

bool spells_any(const char *text, const char *const *names)
{
    while (*names && !spells(text, *names))
        names++;
    return *names;
}

const char *read_order(const char *text, mdl_order *order)
{
    bool column = spells_any(
        text, NAMES("column", "columns", "column_major", "col", "col_major", "f", "fortran"));
    *order = column ? MDL_COLUMN_MAJOR : MDL_ROW_MAJOR;
    return column || spells_any(text, NAMES("row", "rows", "row_major", "c"))
               ? nullptr
               : "expected row or column";
}

const char *read_band_order(const char *text, mdl_order *order, bool *by_diagonals)
{
    bool transposed = spells_any(text, NAMES("diagonal_t", "diagonals_t"));
    *by_diagonals = transposed || spells_any(text, NAMES("diagonal", "diagonals"));
    *order = transposed ? MDL_COLUMN_MAJOR : MDL_ROW_MAJOR;
    return *by_diagonals || !read_order(text, order)
               ? nullptr
               : "expected row or column, or for a band diagonal or diagonal-t";
}

const char *read_triangle(const char *text, mdl_triangle *triangle)
{
    bool lower = spells_any(text, NAMES("lower", "l"));
    *triangle = lower ? MDL_LOWER : MDL_UPPER;
    return lower || spells_any(text, NAMES("upper", "u")) ? nullptr : "expected upper or lower";
}

const char *read_transr(const char *text, bool *transposed)
{
    *transposed = spells_any(text, NAMES("t", "c", "transposed"));
    return *transposed || spells_any(text, NAMES("n", "normal")) ? nullptr : "expected N or T";
}

const char *read_border(const char *text, mdl_border *border)
{
    static const char *const names[] = {
        [MDL_BORDER_NONE] = "none",       [MDL_BORDER_CONSTANT] = "constant",
        [MDL_BORDER_EDGE] = "edge",       [MDL_BORDER_WRAP] = "wrap",
        [MDL_BORDER_REFLECT] = "reflect", [MDL_BORDER_SYMMETRIC] = "symmetric",
    };
    for (*border = 0; *border < sizeof names / sizeof *names; ++*border)
        if (spells(text, names[*border]))
            return nullptr;
    return "expected none, constant, edge, wrap, reflect or symmetric";
}

static bool spells_type(const char *text, mdl_type type)
{
    /* NumPy's code is the name's initial and the size, as f4 is float32's. */
    char code[24];
    (void)snprintf(code, sizeof code, "%c%zu", *mdl_type_name(type), mdl_type_size(type));
    return spells(text, mdl_type_name(type)) || (type != MDL_TYPE_BFLOAT16 && spells(text, code)) ||
           (type == MDL_TYPE_FLOAT64 && spells(text, "double"));
}

const char *read_type(const char *text, element_type *element)
{
    int64_t bytes = 0;
    if (!parse_number(text, &bytes)) {
        *element = (element_type){.bytes = (size_t)bytes};
        return bytes >= 1 && bytes <= INT32_MAX ? nullptr : "expected 1 to 2147483647 bytes";
    }
    mdl_byte_order order = *text == '>'   ? MDL_BIG_ENDIAN
                           : *text == '<' ? MDL_LITTLE_ENDIAN
                                          : MDL_NATIVE_ENDIAN;
    text += order != MDL_NATIVE_ENDIAN || *text == '=' || *text == '|';
    for (mdl_type type = MDL_TYPE_NONE + 1; mdl_type_size(type); type++) {
        if (spells_type(text, type)) {
            *element =
                (element_type){.type = type, .byte_order = order, .bytes = mdl_type_size(type)};
            return nullptr;
        }
    }
    return "expected a type such as uint8, float32 or '>i2', or a number of bytes";
}
