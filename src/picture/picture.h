/* What a picture of a mapping shows, whether it is then written as text or as SVG. Large mappings
 * are abridged, so a picture's size and cost are bounded. */
#ifndef MDLAYOUT_PICTURE_PICTURE_H
#define MDLAYOUT_PICTURE_PICTURE_H

#include "notation.h"

#include <stdio.h>

enum {
    MAX_SIDE = 12,   /* Rows or columns of a plane. */
    MAX_PLANES = 8,  /* Planes of a grid. */
    MAX_SLOTS = 48,  /* Offsets in the strip of memory. */
    ELIDED = -1,     /* Stands for positions that are left out. */
    LABEL_SIZE = 256 /* Holds any index, since its extents multiply to less than 2^63. */
};

/* Holds what mdl_describe() writes. */
enum { DESCRIPTION_SIZE = 48 * MDL_MAX_RANK };

typedef enum mark {
    MARK_PLAIN,
    MARK_ALIAS,     /* Several indices have this offset. */
    MARK_UNDECIDED, /* Too costly to tell. */
    MARK_GAP,       /* No index has this offset. */
    MARK_OUTSIDE,   /* The parent has this offset, but the view does not. */
    MARK_NO_OFFSET, /* The index lies outside a band. */
    MARK_ELIDED,
    MARK_COUNT
} mark;

typedef struct cell {
    mark mark;
    int64_t offset;
} cell;

/* The positions shown along one axis, with ELIDED between stretches. */
typedef struct positions {
    int count;
    int64_t at[MAX_SLOTS];
    /* For rows and columns: how many nested blocks end before each position, and after the last.
     * At either end, 0 means that a block is cut short. */
    int walls[MAX_SIDE + 1];
} positions;

/* The last two axes, at one index of the others. */
typedef struct plane {
    bool elided;
    char title[LABEL_SIZE]; /* Such as "[1,:,:]" or "[5,:,:] in block 2". Empty below rank 3. */
    cell cells[MAX_SIDE][MAX_SIDE];
} plane;

/* The offset of each index. */
typedef struct grid {
    char heading[DESCRIPTION_SIZE];
    char properties[LABEL_SIZE];
    size_t rank;
    positions rows, columns;
    bool has_blocks; /* Whether the rows or the columns come in blocks. */
    int plane_count; /* 0 if the mapping is empty. */
    plane planes[MAX_PLANES];
    int digits; /* The most that a cell or a column's number has. */
} grid;

/* The index at one offset. */
typedef struct slot {
    cell cell;
    char label[LABEL_SIZE];
} slot;

typedef struct picture {
    int grid_count; /* 1, or 2 for a parent and its view. */
    grid grids[2];
    int slot_count;
    slot slots[MAX_SLOTS];
    int slot_digits;         /* The most characters that a slot's label or offset has. */
    int64_t lowest, highest; /* The range of the offsets that the mapping reaches. */
    bool uses[MARK_COUNT];
} picture;

/* A picture of `shown`, inside `parent` unless its mapping is nullptr. Release it with free().
 * nullptr if memory ran out. */
picture *compose_picture(view shown, view parent);

/* The legend's words for a mark, or nullptr if it needs none. */
const char *mark_meaning(mark kind);

/* How many characters `number` takes in decimal. */
int count_digits(int64_t number);

/* Writes an index such as "1,2" to the LABEL_SIZE bytes of `label`, and returns its length. */
int format_index(char *label, size_t rank, const int64_t *index);

static inline int larger(int a, int b)
{
    return a > b ? a : b;
}

void write_text(const picture *drawing, FILE *out);
void write_svg(const picture *drawing, FILE *out);

#endif
