/* Checks a mapping's claims against its offsets. */
#include <string.h>

#include "mapping/offset_set.h"
#include "mapping/pieces.h"
#include "mapping/walk.h"

struct trial {
    const mdl_mapping *m;
    int64_t size; /* How many indices have offsets. */
    struct claims claims;
    struct offset_set seen; /* Has no words unless a claim needs it. */
    mdl_counterexample evidence;
};

/* A built-in layout claims whatever the library says of it. */
static void gather_claims(const mdl_mapping *m, struct claims *claims)
{
    if (m->layout->claims) {
        m->layout->claims(m, claims);
        return;
    }
    claims->properties = (mdl_is_unique(m) ? UNIQUE : 0) | (mdl_is_exhaustive(m) ? EXHAUSTIVE : 0) |
                         (mdl_strides(m, claims->strides) == MDL_OK ? STRIDED : 0);
}

static mdl_status refute(struct trial *trial, mdl_claim claim, int64_t offset, const int64_t *index)
{
    trial->evidence.claim = claim;
    trial->evidence.offset = offset;
    if (index)
        memcpy(trial->evidence.index, index, trial->m->rank * sizeof *index);
    return MDL_ERROR_BROKEN_LAYOUT;
}

static void find_first_index(const mdl_mapping *m, int64_t offset, int64_t visited, int64_t *index)
{
    struct walk walk = {.m = m, .limit = visited};
    while (walk_on(&walk) && walk.offset != offset)
        continue;
    memcpy(index, walk.index, m->rank * sizeof *index);
}

static bool inverse_leads_back(const struct trial *trial, int64_t offset)
{
    int64_t index[MDL_MAX_RANK] = {};
    return trial->claims.inverse(trial->m, offset, index) && mdl_offset(trial->m, index) == offset;
}

static mdl_status try_index(struct trial *trial, const struct walk *walk)
{
    const unsigned claimed = trial->claims.properties;
    if (trial->seen.words && !mdli_offset_set_add(&trial->seen, walk->offset) && claimed & UNIQUE) {
        find_first_index(trial->m, walk->offset, walk->visited, trial->evidence.other_index);
        return refute(trial, MDL_CLAIM_UNIQUE, walk->offset, walk->index);
    }
    if (claimed & STRIDED && !walk_follows(walk, trial->claims.strides))
        return refute(trial, MDL_CLAIM_STRIDED, walk->offset, walk->index);
    if (trial->claims.inverse && !inverse_leads_back(trial, walk->offset))
        return refute(trial, MDL_CLAIM_INVERSE, walk->offset, walk->index);
    return MDL_OK;
}

static mdl_status try_all(struct trial *trial, int64_t indices)
{
    const mdl_mapping *m = trial->m;
    struct walk walk = {.m = m, .limit = indices};
    int64_t highest = -1;
    while (walk_on(&walk)) {
        TRY(try_index(trial, &walk));
        highest = MAX(highest, walk.offset);
    }
    if (walk.status != MDL_OK)
        return refute(trial, MDL_CLAIM_IN_SPAN, walk.offset, walk.index);
    REQUIRE(indices == trial->size, MDL_ERROR_UNDECIDED);
    if (highest + 1 < m->span) {
        find_first_index(m, highest, indices, walk.index);
        return refute(trial, MDL_CLAIM_SPAN_IS_TIGHT, highest, walk.index);
    }
    if (trial->claims.properties & EXHAUSTIVE && trial->seen.count < m->span) {
        int64_t gap = 0;
        while (mdli_offset_set_has(&trial->seen, gap))
            gap++;
        return refute(trial, MDL_CLAIM_EXHAUSTIVE, gap, nullptr);
    }
    return MDL_OK;
}

mdl_status mdl_verify(const mdl_mapping *m, uint64_t max_work, mdl_counterexample *counterexample)
{
    REQUIRE(m, MDL_ERROR_NULL_POINTER);
    struct trial trial = {.m = m, .size = m->size};
    if (is_known(m, PARTIAL)) {
        const struct region held = held_region(m);
        trial.size = region_size(&held);
    }
    gather_claims(m, &trial.claims);
    const int64_t indices = (int64_t)MIN(walk_budget(max_work), (uint64_t)trial.size);
    if (trial.claims.properties & (UNIQUE | (indices == trial.size ? EXHAUSTIVE : 0)))
        TRY(mdli_offset_set_init(&trial.seen, m, indices));
    mdl_status status = try_all(&trial, indices);
    free(trial.seen.words);
    if (status == MDL_ERROR_BROKEN_LAYOUT && counterexample)
        *counterexample = trial.evidence;
    return status;
}
