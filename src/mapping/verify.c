/* Checks a mapping's claims against its offsets. */
#include <string.h>

#include "mapping/custom.h"
#include "mapping/walk.h"

struct trial {
    const mdl_mapping *m;
    bool unique, exhaustive, strided, invertible; /* The claims. */
    int64_t strides[MDL_MAX_RANK];
    struct offset_set seen;
    mdl_counterexample evidence;
};

/* What the library works out for a user-defined layout is no claim of that layout's. */
static void gather_claims(struct trial *trial)
{
    const mdl_mapping *m = trial->m;
    if (m->kind == MDL_LAYOUT_CUSTOM) {
        trial->unique = promises(m, UNIQUE);
        trial->exhaustive = promises(m, EXHAUSTIVE);
        trial->invertible = custom_of(m)->table.index != NULL;
        /* If a probe leaves the span, the walk will say where. */
        trial->strided = promises(m, STRIDED) && mdli_probe_strides(m, trial->strides) == MDL_OK;
    } else {
        trial->unique = mdl_is_unique(m);
        trial->exhaustive = mdl_is_exhaustive(m);
        trial->strided = mdl_strides(m, trial->strides) == MDL_OK;
    }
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
    struct walk walk = {.m = m};
    while (walk_on(&walk) && walk.offset != offset && walk.visited < visited)
        continue;
    memcpy(index, walk.index, m->rank * sizeof *index);
}

static bool inverse_leads_back(const mdl_mapping *m, int64_t offset)
{
    int64_t index[MDL_MAX_RANK] = {0};
    const struct custom *custom = custom_of(m);
    return custom->table.index(custom->context, offset, index) && mdl_offset(m, index) == offset;
}

static mdl_status try_index(struct trial *trial, const struct walk *walk)
{
    if (!mdli_offset_set_add(&trial->seen, walk->offset) && trial->unique) {
        find_first_index(trial->m, walk->offset, walk->visited, trial->evidence.other_index);
        return refute(trial, MDL_CLAIM_UNIQUE, walk->offset, walk->index);
    }
    if (trial->strided && !walk_follows(walk, trial->strides))
        return refute(trial, MDL_CLAIM_STRIDED, walk->offset, walk->index);
    if (trial->invertible && !inverse_leads_back(trial->m, walk->offset))
        return refute(trial, MDL_CLAIM_INVERSE, walk->offset, walk->index);
    return MDL_OK;
}

static mdl_status try_all(struct trial *trial, uint64_t budget)
{
    const mdl_mapping *m = trial->m;
    struct walk walk = {.m = m};
    int64_t highest = -1;
    while ((uint64_t)walk.visited < budget && walk_on(&walk)) {
        TRY(try_index(trial, &walk));
        highest = MAX(highest, walk.offset);
    }
    if (walk.status != MDL_OK)
        return refute(trial, MDL_CLAIM_IN_SPAN, walk.offset, walk.index);
    REQUIRE(walk.visited == m->size, MDL_ERROR_UNDECIDED);
    if (highest + 1 < m->span) {
        find_first_index(m, highest, m->size, walk.index);
        return refute(trial, MDL_CLAIM_SPAN_IS_TIGHT, highest, walk.index);
    }
    if (trial->exhaustive && trial->seen.count < m->span) {
        int64_t gap = 0;
        while (mdli_offset_set_has(&trial->seen, gap))
            gap++;
        return refute(trial, MDL_CLAIM_EXHAUSTIVE, gap, NULL);
    }
    return MDL_OK;
}

mdl_status mdl_verify(const mdl_mapping *m, uint64_t max_work, mdl_counterexample *counterexample)
{
    REQUIRE(m, MDL_ERROR_NULL_POINTER);
    struct trial trial = {.m = m};
    gather_claims(&trial);
    uint64_t budget = walk_budget(max_work);
    TRY(mdli_offset_set_init(&trial.seen, MIN(budget, (uint64_t)m->size), m->span));
    mdl_status status = try_all(&trial, budget);
    free(trial.seen.pages);
    if (status == MDL_ERROR_BROKEN_LAYOUT && counterexample)
        *counterexample = trial.evidence;
    return status;
}
