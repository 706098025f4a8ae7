#include "copy/triangle.h"

#include "copy/surfaces.h"

/* Whether the job reaches past the stored triangle. To pack a whole matrix it need not. */
static inline bool needs_mirror_image(const struct job *job, const struct region *stored,
                                      bool packs)
{
    const bool is_upper = stored->lowest >= 0;
    const bool asks_for_stored = (is_upper ? job->lowest : job->highest) == 0;
    const bool asks_for_other = (is_upper ? job->highest : job->lowest) == 0;
    return packs ? asks_for_other : !asks_for_stored;
}

/* `shaped` is the side whose pieces cut the matrix. The other is plain. */
SPECIALISED bool copy_pieces(const struct job *job, const struct buffers *arrays, bool packs)
{
    const mdl_mapping *shaped = packs ? job->dst.map : job->src.map;
    const mdl_mapping *plain = packs ? job->src.map : job->dst.map;
    const struct piece whole = {.base = plain->origin, .strides = plain_strides(plain)};
    const bool is_symmetric = is_known(shaped, SYMMETRIC);
    for (size_t k = 0; k < (is_symmetric ? shaped->layout->pieces : 1); k++) {
        struct piece part;
        get_piece(shaped, k, &part);
        if (k == 0 && is_symmetric && needs_mirror_image(job, &part.region, packs))
            return false;
        struct region region = part.region;
        region.lowest = MAX(region.lowest, job->lowest);
        region.highest = MIN(region.highest, job->highest);
        if (clip_region(&region, &region)) {
            struct trapezoid t;
            make_trapezoid(&t, job, &region, packs ? &part : &whole, packs ? &whole : &part,
                           FROM_ARRAY, true);
            mdli_move_trapezoid(&t, &job->setting, arrays, 0, 1);
        }
    }
    return true;
}

bool mdli_copy_small_triangle(struct job *job, const struct buffers *arrays)
{
    const mdl_mapping *dst = job->dst.map, *src = job->src.map;
    if (job->placed || job->setting.element.converts || job->dst.rank != 2 || job->src.rank != 2 ||
        dst->extents[0] != src->extents[0] || dst->extents[1] != src->extents[1] ||
        job->dst.bytes > job->setting.tuning->l2_bytes)
        return false;
    job->setting.traffic = 2 * (uint64_t)job->dst.bytes;
    if (dst->known & (SYMMETRIC | PARTIAL))
        return is_known(src, PLAIN) && copy_pieces(job, arrays, true);
    return is_known(dst, PLAIN) && is_known(dst, UNIQUE) && src->known & (SYMMETRIC | PLAIN) &&
           copy_pieces(job, arrays, false);
}
