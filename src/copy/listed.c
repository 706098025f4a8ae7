/* A window is cut into batches: all of its fastest few axes, and part of the next. Within a piece
 * each axis adds its own term to an offset, so batches that differ only in the other axes share one
 * list, and just their base moves. A side with no piece is asked for every offset. */
#include "copy/listed.h"

#include "base/compiler.h"
#include "copy/border.h"
#include "move/listed.h"

enum { BATCH = 256 };

struct listing {
    const struct job *job;
    const struct step *step;
    const struct window *window;
    uint8_t order[MDL_MAX_RANK]; /* The axes, fastest first. */
    size_t inner;                /* How many of them a batch spans. */
    int64_t chunk;               /* How much of the last of those. */
    int64_t index[MDL_MAX_RANK]; /* Of the batch's first element. */
    size_t count;
    ptrdiff_t dst_at[BATCH], src_at[BATCH], scale_at[BATCH];
};

enum operand { DST, SRC, SCALE };

static int64_t extent_of(const struct listing *l, size_t axis)
{
    return l->window->end[axis] - l->window->begin[axis];
}

/* How far the batch reaches along its k-th axis. */
static int64_t length_of(const struct listing *l, size_t k)
{
    const size_t axis = l->order[k];
    const int64_t left = l->window->end[axis] - l->index[axis];
    return k + 1 == l->inner ? MIN(l->chunk, left) : left;
}

static const struct piece *piece_of(const struct listing *l, enum operand operand)
{
    return operand == DST ? l->step->listed->dst : l->step->listed->src;
}

/* What one coordinate of the destination adds to the offset of an operand that has a piece. */
SPECIALISED uint64_t term_of(const struct listing *l, enum operand operand, size_t axis, int64_t at)
{
    const struct job *job = l->job;
    const struct piece *piece = piece_of(l, operand);
    if (operand == SCALE)
        return axis == job->scale_axis ? (uint64_t)at : 0;
    if (operand == DST)
        return piece_term(piece, axis, at) * job->dst.unit;
    const size_t own = source_axis(job, axis);
    return piece && own < job->src.rank
               ? piece_term(piece, own, segment_at(job, axis, at).from) * job->src.unit
               : 0;
}

static ptrdiff_t base_of(const struct listing *l, enum operand operand)
{
    const struct piece *piece = piece_of(l, operand);
    uint64_t base =
        piece ? (uint64_t)piece->base * (operand == DST ? &l->job->dst : &l->job->src)->unit : 0;
    for (size_t r = 0; piece && r < l->job->dst.rank; r++)
        base += term_of(l, operand, r, l->index[r]);
    return (ptrdiff_t)base;
}

/* Whether the batch's next `length` coordinates along an axis add one stride each. */
static bool is_even(const struct listing *l, enum operand operand, size_t axis, int64_t length)
{
    const struct piece *piece = piece_of(l, operand);
    return operand == SCALE || !piece ||
           (!piece->blocking && !piece_grows(piece) &&
            (operand == DST || segment_at(l->job, axis, l->index[axis]).length >= length));
}

/* Offsets count from the batch's first element, and positions of scales from 0. */
SPECIALISED void list_terms(struct listing *l, enum operand operand, ptrdiff_t *list)
{
    const size_t scaled = l->job->scale_axis;
    list[0] = operand == SCALE ? (ptrdiff_t)l->index[scaled] : 0;
    for (size_t k = 0, count = 1; k < l->inner; k++) {
        const size_t axis = l->order[k];
        const size_t length = (size_t)length_of(l, k);
        const uint64_t first = term_of(l, operand, axis, l->index[axis]);
        const ptrdiff_t step =
            length > 1 ? (ptrdiff_t)(term_of(l, operand, axis, l->index[axis] + 1) - first) : 0;
        const bool even = is_even(l, operand, axis, (int64_t)length);
        for (size_t i = 1; i < length; i++) {
            const ptrdiff_t term =
                even ? (ptrdiff_t)i * step
                     : (ptrdiff_t)(term_of(l, operand, axis, l->index[axis] + (int64_t)i) - first);
            for (size_t j = 0; j < count; j++)
                list[i * count + j] = list[j] + term;
        }
        count *= length;
    }
}

/* As a layout's offsets_along(), but an index that has no offset gets -1. */
static bool ask_along(const struct side *side, int64_t *index, size_t axis, struct segment segment,
                      ptrdiff_t *list, const char *array)
{
    const mdl_mapping *m = side->map;
    if (m->layout->offsets_along)
        return m->layout->offsets_along(m, index, axis, segment.direction, (size_t)segment.length,
                                        side->unit, list, array);
    for (int64_t k = 0; k < segment.length; k++, index[axis] += segment.direction) {
        const int64_t offset = m->layout->offset(m, index);
        list[k] = offset < 0 ? -1 : (ptrdiff_t)((size_t)offset * side->unit);
    }
    return true;
}

/* Asks a layout for the offsets of the batch, a line at a time. */
OUT_OF_LINE static mdl_status ask_offsets(struct listing *l, enum operand operand, ptrdiff_t *list,
                                          const char *array)
{
    const struct job *job = l->job;
    const struct side *side = operand == DST ? &job->dst : &job->src;
    const size_t missing = job->dst.rank - side->rank;
    int64_t at[MDL_MAX_RANK], own[MDL_MAX_RANK + 1];
    for (size_t r = 0; r < job->dst.rank; r++)
        at[r] = l->index[r];
    const size_t line = l->inner ? l->order[0] : 0;
    own[side->rank] = 0; /* Stands in for an axis that the side lacks. */
    for (size_t done = 0; done < l->count;) {
        struct segment segment = {.length = 1};
        for (size_t r = missing; r < job->dst.rank; r++)
            own[r - missing] = operand == DST ? at[r] : segment_at(job, r, at[r]).from;
        if (l->inner) {
            segment = operand == DST ? (struct segment){.direction = 1, .length = BATCH}
                                     : segment_at(job, line, at[line]);
            segment.length = MIN(segment.length, l->index[line] + length_of(l, 0) - at[line]);
            at[line] += segment.length - 1;
        }
        const size_t axis = line < missing || !l->inner ? side->rank : line - missing;
        REQUIRE(ask_along(side, own, axis, segment, list + done, array), MDL_ERROR_BROKEN_LAYOUT);
        done += (size_t)segment.length;
        for (size_t k = 0;
             k < l->inner && ++at[l->order[k]] == l->index[l->order[k]] + length_of(l, k); k++)
            at[l->order[k]] = l->index[l->order[k]];
    }
    return MDL_OK;
}

/* One side's lines arrive while the other is asked for its offsets. */
static void prefetch_listed(const struct listing *l, const char *first, const ptrdiff_t *list,
                            size_t unit)
{
    const size_t per_line = (size_t)divide_up(LINE_BYTES, unit);
    for (size_t k = 0; k < l->count; k += per_line)
        prefetch(first, list[k]);
}

static void move_batch(const struct listing *l, const struct buffers *arrays)
{
    const struct job *job = l->job;
    const enum source source = l->step->source;
    const struct move_setting setting = setting_for(job, source);
    struct buffers buffers = buffers_for(job, source, arrays);
    buffers.dst += base_of(l, DST);
    buffers.src += base_of(l, SRC);
    const bool scales = job->scale_axis != NO_AXIS && source != FROM_FILL;
    const bool may_lack =
        source == FROM_ARRAY && !l->step->listed->src && is_known(job->src.map, PARTIAL);
    const bool may_stay = job->sharing == IN_ITS_PLACE;
    /* Elements that have no source, or lie in their place already, break the list. */
    for (size_t first = 0, end; first < l->count; first = end + 1) {
        for (end = may_lack || may_stay ? first : l->count; end < l->count; end++)
            if ((may_lack && l->src_at[end] == -1) ||
                (may_stay && buffers.dst + l->dst_at[end] == buffers.src + l->src_at[end]))
                break;
        if (end > first)
            mdli_move_listed(&setting, &buffers, end - first, l->dst_at + first, l->src_at + first,
                             scales ? l->scale_at + first : nullptr);
        if (end < l->count && may_lack && l->src_at[end] == -1) {
            const struct buffers zero = buffers_for(job, FROM_ZERO, &buffers);
            mdli_move_listed(&setting, &zero, 1, l->dst_at + end, &(ptrdiff_t){0},
                             scales ? l->scale_at + end : nullptr);
        }
    }
}

/* Orders the axes as they lie in the destination, or else in the source, or else by rows. */
static void order_axes(struct listing *l)
{
    const struct job *job = l->job;
    const struct patch *patch = l->step->listed;
    uint64_t strides[MDL_MAX_RANK];
    for (size_t k = 0; k < job->dst.rank; k++) {
        const size_t axis = job->dst.rank - 1 - k;
        const size_t own = source_axis(job, axis);
        uint64_t stride = patch->dst ? magnitude(piece_axis(patch->dst, axis).stride)
                          : patch->src && own < job->src.rank
                              ? magnitude(piece_axis(patch->src, own).stride)
                              : 0;
        stride = extent_of(l, axis) > 1 ? stride - 1 : UINT64_MAX;
        size_t place = k;
        for (; place > 0 && strides[place - 1] > stride; place--) {
            strides[place] = strides[place - 1];
            l->order[place] = l->order[place - 1];
        }
        strides[place] = stride;
        l->order[place] = (uint8_t)axis;
    }
    int64_t room = BATCH;
    for (l->inner = 0, l->chunk = 1; l->inner < job->dst.rank && room > 1;) {
        const int64_t extent = extent_of(l, l->order[l->inner++]);
        l->chunk = MIN(extent, room);
        room /= extent;
    }
}

/* The axes along which one batch follows another, fastest first. */
struct course {
    size_t count;
    uint8_t axes[MDL_MAX_RANK];
    size_t shared; /* The one of them that a batch has part of. */
    bool is_even;  /* One list serves all along that axis. */
};

/* The shared axis comes first, as it does in memory, unless each step along it needs new lists. */
static void set_course(struct listing *l, struct course *course)
{
    const size_t shared = course->shared = l->inner ? l->order[l->inner - 1] : 0;
    l->index[shared] = l->window->begin[shared];
    course->is_even = l->inner == 0 || (is_even(l, DST, shared, extent_of(l, shared)) &&
                                        is_even(l, SRC, shared, extent_of(l, shared)));
    course->count = course->is_even;
    for (size_t k = l->inner; k < l->job->dst.rank; k++)
        course->axes[course->count++] = l->order[k];
    course->axes[course->is_even ? 0 : course->count++] = (uint8_t)shared;
}

static int64_t step_along(const struct listing *l, const struct course *course, size_t axis)
{
    return axis == course->shared ? l->chunk : 1;
}

static uint64_t batches_along(const struct listing *l, const struct course *course, size_t axis)
{
    return divide_up((uint64_t)extent_of(l, axis), (uint64_t)step_along(l, course, axis));
}

/* Goes to the first batch of a share, and returns how many it has. */
static uint64_t seek_share(struct listing *l, const struct course *course, size_t part,
                           size_t parts)
{
    uint64_t batches = 1;
    for (size_t k = 0; k < course->count; k++)
        batches *= batches_along(l, course, course->axes[k]);
    const uint64_t first = share_start(batches, part, parts);
    for (size_t r = 0; r < l->job->dst.rank; r++)
        l->index[r] = l->window->begin[r];
    uint64_t rest = first;
    for (size_t k = 0; rest > 0 && k < course->count; k++) {
        const size_t axis = course->axes[k];
        l->index[axis] +=
            (int64_t)(rest % batches_along(l, course, axis)) * step_along(l, course, axis);
        rest /= batches_along(l, course, axis);
    }
    return share_start(batches, (uint64_t)part + 1, parts) - first;
}

/* Goes to the next batch, and returns the slowest axis that has moved. */
static size_t go_on(struct listing *l, const struct course *course)
{
    size_t axis = course->shared;
    for (size_t k = 0; k < course->count; k++) {
        axis = course->axes[k];
        if (l->window->end[axis] - l->index[axis] > step_along(l, course, axis)) {
            l->index[axis] += step_along(l, course, axis);
            break;
        }
        l->index[axis] = l->window->begin[axis];
    }
    return axis;
}

static mdl_status copy_window_share(struct listing *l, const struct buffers *arrays, size_t part,
                                    size_t parts)
{
    const struct patch *patch = l->step->listed;
    const bool asks_source = !patch->src && l->step->source == FROM_ARRAY;
    struct course course;
    order_axes(l);
    set_course(l, &course);
    size_t listed = 0; /* The lists of a batch begin with those of any shorter one. */
    for (uint64_t left = seek_share(l, &course, part, parts); left > 0; left--) {
        l->count = 1;
        for (size_t k = 0; k < l->inner; k++)
            l->count *= (size_t)length_of(l, k);
        if (listed < l->count && !asks_source)
            list_terms(l, SRC, l->src_at);
        if (listed < l->count && patch->dst)
            list_terms(l, DST, l->dst_at);
        listed = MAX(listed, l->count);
        if (l->job->scale_axis != NO_AXIS)
            list_terms(l, SCALE, l->scale_at);
        if (arrays && !patch->dst && patch->src)
            prefetch_listed(l, arrays->src + base_of(l, SRC), l->src_at, l->job->src.unit);
        if (arrays && asks_source && patch->dst)
            prefetch_listed(l, arrays->dst + base_of(l, DST), l->dst_at, l->job->dst.unit);
        if (!patch->dst)
            TRY(ask_offsets(l, DST, l->dst_at, arrays ? arrays->dst : nullptr));
        if (asks_source)
            TRY(ask_offsets(l, SRC, l->src_at, arrays ? arrays->src : nullptr));
        if (arrays)
            move_batch(l, arrays);
        if (go_on(l, &course) == course.shared && !course.is_even)
            listed = 0;
    }
    return MDL_OK;
}

mdl_status mdli_copy_listed(const struct job *job, const struct step *step,
                            const struct buffers *arrays, size_t part, size_t parts)
{
    struct listing l;
    l.job = job;
    l.step = step;
    l.window = step->listed->window;
    const struct region *region = step->listed->region;
    if (!is_cut(region))
        return copy_window_share(&l, arrays, part, parts);
    struct window row;
    l.window = &row;
    const uint64_t rows = (uint64_t)(region->end[0] - region->begin[0]);
    for (uint64_t k = part; k < rows; k += MIN(parts, rows)) {
        const int64_t i = region->begin[0] + (int64_t)k;
        const struct region line = rectangle(i, i + 1, row_begin(region, i), row_end(region, i));
        narrow_window(&row, &line);
        TRY(copy_window_share(&l, arrays, 0, 1));
    }
    return MDL_OK;
}
