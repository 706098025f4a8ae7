/* The handle, and the table through which every layout answers. */
#ifndef MDL_MAPPING_MAPPING_H
#define MDL_MAPPING_MAPPING_H

#include <stdckdint.h>
#include <stdlib.h>

#include "base/text.h"
#include "shape/piece.h"
#include "shape/shape.h"

enum property {
    UNIQUE = 1,
    EXHAUSTIVE = 2,
    STRIDED = 4,
    /* The pieces cover one triangle, and the other has the offsets of its mirror image. */
    SYMMETRIC = 8,
    /* Some indices of a matrix have the offset -1, and lie in absent pieces. The first piece is
     * tight, and holds all others, (0, 0) among them. */
    PARTIAL = 16,
    /* The mapping is one strided piece with a lowest offset of 0, and its state begins with the
     * strides. Calls that take nanoseconds read them there. */
    PLAIN = 32,
};

struct draft;

/* What a layout says of itself, for mdl_verify() to try. */
struct claims {
    unsigned properties;
    int64_t strides[MDL_MAX_RANK]; /* If it claims to be strided. */
    /* An inverse of its own, or nullptr. */
    bool (*inverse)(const mdl_mapping *m, int64_t offset, int64_t *index);
};

/* A family of layouts. Unless a comment says otherwise, a function sees only valid indices, and
 * only mappings that are not empty. */
struct layout {
    int64_t (*offset)(const mdl_mapping *m, const int64_t *index);
    /* For an offset within the span. It writes `index` only if it succeeds. */
    mdl_status (*index)(const mdl_mapping *m, int64_t offset, int64_t *index);
    /* Also for empty mappings. It may write `strides` even when it fails. */
    mdl_status (*strides)(const mdl_mapping *m, int64_t *strides);
    /* Each is called only if the handle's `known` properties do not settle the question. */
    mdl_status (*self_overlap)(const mdl_mapping *m, uint64_t max_work, mdl_answer *answer);
    bool (*is_exhaustive)(const mdl_mapping *m);
    /* How many pieces there are. Where that varies, count_pieces() says, and gives 0 if `max_work`
     * steps find none. A PLAIN mapping has one, and is not asked for it. */
    size_t pieces;
    size_t (*count_pieces)(const mdl_mapping *m, uint64_t max_work);
    void (*piece)(const mdl_mapping *m, size_t k, struct piece *piece);

    /* Everything from here on may be nullptr. */

    /* For two of this family with the same extents and origin. MDL_UNKNOWN leaves it to a walk. */
    mdl_answer (*equal)(const mdl_mapping *a, const mdl_mapping *b);
    /* These five also see empty mappings. The first appends what follows the name and extents. */
    void (*describe)(const mdl_mapping *m, struct text *text);
    size_t (*parameters)(const mdl_mapping *m, int64_t *parameters);
    mdl_status (*from_parameters)(mdl_layout_kind kind, size_t rank, const int64_t *extents,
                                  size_t count, const int64_t *parameters, mdl_mapping **out);
    /* A mapping of this family's `kind` that equals `m`, which is of another kind. */
    mdl_status (*convert)(const mdl_mapping *m, mdl_layout_kind kind, mdl_mapping **out);
    size_t (*levels)(const mdl_mapping *m, size_t axis, int64_t *first, mdl_level *levels);

    /* Faster than one call for each point. Both set `*bad` if a point is at fault. */
    mdl_status (*offsets)(const mdl_mapping *m, const struct points *points, size_t *bad);
    mdl_status (*indices)(const mdl_mapping *m, const struct points *points, size_t *bad);
    /* Lists offsets, times `unit`, from `index` on as its coordinate `axis` moves by `step`, and
     * prefetches them in `array`, which may be nullptr. False if one lies outside the span. */
    bool (*offsets_along)(const mdl_mapping *m, int64_t *index, size_t axis, int64_t step,
                          size_t count, size_t unit, ptrdiff_t *list, const char *array);

    /* Views, of empty mappings too. Without `open_view`, all but `transpose` need a copy. */
    mdl_status (*open_view)(const mdl_mapping *m, struct draft *draft);
    mdl_status (*finish_view)(const struct draft *draft, mdl_mapping **out);
    mdl_status (*slice)(const mdl_mapping *m, const mdl_slice *slices, mdl_mapping **out,
                        int64_t *offset);
    mdl_status (*transpose)(const mdl_mapping *m, mdl_mapping **out);
    mdl_status (*whole_blocks)(const mdl_mapping *m, mdl_mapping **out, int64_t *offset);

    /* A quick overlap test for two of the family, `b` lying `distance` after `a`. May be nullptr,
     * and may say MDL_UNKNOWN. */
    mdl_answer (*windows_meet)(const mdl_mapping *a, const mdl_mapping *b, uint64_t distance);

    /* For a layout that comes from outside: whether all its offsets lie in the span, and what it
     * promises. */
    mdl_status (*check_offsets)(const mdl_mapping *m);
    void (*claims)(const mdl_mapping *m, struct claims *claims);
    /* For a layout whose state cannot be copied: its clones share one counted handle. */
    void (*retain)(mdl_mapping *m);
    void (*release)(mdl_mapping *m);
};

struct mdl_mapping {
    /* mdl_offset(). It is kept here, one load away, and may be specialised for the rank. */
    int64_t (*checked_offset)(const mdl_mapping *m, const int64_t *index);
    const struct layout *layout;
    mdl_layout_kind kind;
    uint16_t bytes; /* Of the whole allocation. */
    /* Sets of properties: those of the whole kind at this rank, and those that this mapping is
     * guaranteed to have. */
    uint8_t always, known;
    size_t rank;
    int64_t size, span, origin;
    int64_t extents[]; /* The layout's own state follows them. */
};

static inline void *mapping_state(const mdl_mapping *m)
{
    return (void *)(m->extents + m->rank);
}

static inline bool is_known(const mdl_mapping *m, enum property property)
{
    return m->known & property;
}

/* Only for a PLAIN mapping. */
static inline const int64_t *plain_strides(const mdl_mapping *m)
{
    return mapping_state(m);
}

/* Checks a shape and makes a handle for it, with no span and no properties yet. */
mdl_status mdli_new_mapping(const struct layout *layout, mdl_layout_kind kind, size_t rank,
                            const int64_t *extents, size_t state_bytes, mdl_mapping **out);

/* MDL_OK for a unique mapping, else the status that says why not. */
mdl_status mdli_require_unique(const mdl_mapping *m, uint64_t max_work);

/* The strides of any mapping that is strided and whose lowest offset is 0. */
mdl_status mdli_anchored_strides(const mdl_mapping *m, int64_t *strides);

/* Keeps the mapping `*candidate`, just made with `status`, if it equals `m`. Otherwise frees and
 * clears it, and fails as mdl_convert() does. */
mdl_status mdli_keep_if_equal(const mdl_mapping *m, mdl_status status, mdl_mapping **candidate);

/* For the table of a layout whose batches are the quickest way to one index. */
mdl_status mdli_index_by_batch(const mdl_mapping *m, int64_t offset, int64_t *index);

/* For the table of a layout with no batch of its own, or with one that only sometimes applies. */
mdl_status mdli_indices_one_by_one(const mdl_mapping *m, const struct points *points, size_t *bad);

/* Whether an offset from the table says that the index has none, and not that the layout broke. */
static inline bool is_absent(const mdl_mapping *m, int64_t offset)
{
    return offset == -1 && is_known(m, PARTIAL);
}

static inline mdl_status span_bytes(const mdl_mapping *m, size_t element_size, size_t *bytes)
{
    REQUIRE(element_size > 0, MDL_ERROR_ZERO_ELEMENT_SIZE);
    ptrdiff_t product;
    REQUIRE(!ckd_mul(&product, m->span, element_size), MDL_ERROR_TOO_MANY_BYTES);
    *bytes = (size_t)product;
    return MDL_OK;
}

#endif
