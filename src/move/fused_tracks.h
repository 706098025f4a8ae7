/* Streams a fusion of long runs straight from the source, with no stage. */
#ifndef MDL_MOVE_FUSED_TRACKS_H
#define MDL_MOVE_FUSED_TRACKS_H

#include "move/fused_cursor.h"

/* Whether all runs are whole, aligned words, and on average half a line or longer. */
bool mdli_suits_tracks(const struct fusion *fusion, const char *dst);

/* Moves the positions that start before `end`. Each box has a cursor. */
void mdli_stream_tracks(const struct fusion *fusion, struct cursor *cursors, ptrdiff_t end,
                        const struct tier *tier, const struct buffers *buffers, const char *fill);

#endif
