/* A box seen as a stack of matrices of cells, and cut into tiles. A row of a matrix is a stretch of
 * the destination. Three choices make the plan, each in its own file and in this order:
 *
 *     strategies.c  the kernel, and with it what a cell is and which axes are the columns
 *     policy.c      how to treat memory: prefetch, stream, stage
 *     tile_shape.c  the size of a tile, and the order of tiles
 *
 * Take 1080 x 1920 RGB pixels that become three planes. The box has the axes 2073600 (1 <- 3) and
 * 3 (2073600 <- 1). The kernel "split" makes them the columns and the rows of one matrix of bytes.
 * That fits the cache and is read as one stream, so the policy is to do nothing, and it is one
 * tile. */
#ifndef MDL_MOVE_TILING_H
#define MDL_MOVE_TILING_H

#include "move/box.h"
#include "move/setting.h"

enum {
    MOST_ROWS = 128,                /* That a kernel takes at once. */
    MOST_LISTED = 256,              /* Columns in the tile of a transposition. */
    MOST_PREFETCHED = 256,          /* Lines of one tile, */
    MOST_PREFETCHED_BY_HEAP = 2304, /* or if their list may be allocated. */
    STAGE_BYTES = 4096,
    MOST_STAGED_ROWS = 64,
    SHORTEST_STREAMED_RUN = 8 * LINE_BYTES, /* Shorter ones have too many partial lines. */
};

/* A few axes numbered as one line of positions, the first axis fastest. */
struct group {
    size_t first, rank; /* Its place among the tiling's axes. */
    size_t positions;
    size_t period;     /* The positions in one step of the last axis. */
    ptrdiff_t growth;  /* In a packed triangle each step between listed rows is this much longer. */
    size_t least;      /* The kernel's block. */
    size_t tile, most; /* Its usual length, and what the tables and the stage have room for. */
    size_t
        alignment; /* A first short tile can bring all others to a multiple of this many bytes. */
};

static inline bool is_evenly_spaced(const struct group *group)
{
    return group->rank == 1 && !group->growth;
}

/* NEIGHBOURS is at most one axis, which leads to source that lies close to a tile's own. */
enum role { COLUMNS, ROWS, NEIGHBOURS, OUTER, ROLES };

/* Which of its two forms struct tile has, and who chooses the rows. */
enum traversal {
    SWEEP,     /* Any axes can be the rows. */
    SPLIT,     /* The rows are a pixel's channels. */
    TRANSPOSE, /* The rows step through the source, and the columns are listed. */
};

/* Which rows a kernel can stream by itself, without the stage. */
enum line_writing { IN_NO_ROWS, IN_ALIGNED_ROWS, IN_ANY_ROWS };

struct tiling {
    const struct tier *tier;
    ptrdiff_t dst_start, src_start;
    size_t rank;
    struct axis axes[MDL_MAX_RANK]; /* Sorted by role, and within the last by destination stride. */
    struct group groups[ROLES];

    bool source_stays_cached; /* It is so small that the order of reading it does not matter. */

    /* The kernel. */
    const char *name;
    tile_kernel *kernel;
    small_kernel *matrix_kernel; /* Or nullptr. Quicker, but cannot prefetch, stream or stage. */
    tile_kernel *streamer;       /* Or nullptr. Streams segments in order of address. */
    enum traversal traversal;
    struct cell cell;
    size_t column_step; /* In the destination. The cell's own step is for the stage, if any. */
    bool dense;         /* A row has no gaps in the destination. */
    bool contiguous;    /* Nor in the source, so a tile needs no kernel to be streamed. */
    enum line_writing writes_lines;
    struct axis planes;        /* A cell reads from so many places that lie far apart. */
    unsigned dst_log, src_log; /* Of the sizes of an element that is converted, or else 0. */

    /* The policy. */
    bool prefetches;
    bool streams, staged; /* Without a stage it is the kernel that streams. */
    bool in_order;        /* It is the streamer that does. */
    bool followed;        /* The hardware can prefetch the source, if a tile has few enough rows. */
    bool may_allocate;

    /* The tiles. */
    enum role order[OUTER]; /* Fastest first. */
    bool is_one_tile;       /* That needs nothing but its kernel. */
    bool gathers;           /* A tile's source is first copied to a dense panel. */
    bool has_long_list;     /* Of lines to prefetch. */
    size_t stage_rows, stage_pitch;
    bool rows_adjoin; /* In the stage and in the destination. */
};

static inline const struct axis *axes_of(const struct tiling *t, enum role role)
{
    return t->axes + t->groups[role].first;
}

/* Whether the source rows of a transposition lie so close that they are read as one. */
static inline bool is_one_stream(const struct tiling *t)
{
    return is_evenly_spaced(&t->groups[COLUMNS]) &&
           magnitude(t->axes[0].src) <= 2 * (uint64_t)LINE_BYTES;
}

/* Whether tiles can overlap so as to stream whole lines of rows that are not aligned alike. */
static inline bool joins_at_seams(const struct tiling *t)
{
    return t->streams && !t->in_order && (t->staged || t->writes_lines == IN_ANY_ROWS);
}

/* Takes each staged run, in place of a plain copy. `stream` is nullptr unless the move streams. */
struct sink {
    void (*write)(void *context, const struct run *runs, size_t count, struct stream *stream);
    void *context;
};

/* For a conversion, elements keep the source's size until they leave the stage for a sink. The
 * first axis must then be dense in the destination, and `scale` strides are ignored. */
void mdli_plan_tiles(struct tiling *t, const struct box *box, const struct move_setting *setting,
                     bool converts);

/* A rectangle to transpose in a packed triangle, where each step from one row of a side to the next
 * is longer than the last. The strides along each side's rows are positive. */
struct packed_matrix {
    ptrdiff_t dst_start, src_start;
    struct axis columns, rows;
    ptrdiff_t dst_growth, src_growth;
};

void mdli_plan_packed_tiles(struct tiling *t, const struct packed_matrix *matrix,
                            const struct move_setting *setting);

void mdli_run_tiles(const struct tiling *t, const struct buffers *buffers, size_t part,
                    size_t parts, const struct sink *sink);

/* The second and third choices. */
void mdli_choose_policy(struct tiling *t, const struct move_setting *setting, bool converts);
void mdli_shape_tiles(struct tiling *t, const struct move_setting *setting);

#endif
