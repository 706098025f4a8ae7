/* Whether two mappings in one buffer share an element.
 *
 * The offsets of a mapping with pieces are a union of lattices, its cells: one if it is strided or
 * exhaustive, one for each combination of whole and ragged blocks, or the body of a band and the
 * short rows at its ends. The solver takes each pair of cells. Other mappings are walked. */
#include "base/compiler.h"
#include "mapping/offset_set.h"
#include "mapping/pieces.h"
#include "mapping/walk.h"
#include "shape/lattice.h"

struct cell {
    size_t piece;
    uint64_t number; /* Within the piece. */
    uint64_t cuts;   /* How many strips were cut to find it, and are not yet paid for. */
};

/* The offsets that a cell adds to a lattice lie from `lowest` to `highest`. */
struct range {
    uint64_t lowest, highest;
};

static void add_term(struct lattice *lattice, struct range *range, int64_t extent, int64_t stride)
{
    lattice_add(lattice, extent, stride, 0);
    *(stride < 0 ? &range->lowest : &range->highest) += (uint64_t)stride * (uint64_t)(extent - 1);
}

/* The number, in a mixed radix, picks one strip of each axis. */
static bool add_strips(struct lattice *lattice, struct range *range, const mdl_mapping *m,
                       const struct piece *piece, struct cell *cell)
{
    uint64_t number = cell->number;
    range->lowest = range->highest = (uint64_t)piece->base;
    for (size_t r = 0; r < m->rank; r++) {
        const struct radix radix = piece_axis(piece, r);
        const struct cutter start = {.at = r < 2 ? piece->region.begin[r] : 0};
        const int64_t end = r < 2 ? piece->region.end[r] : m->extents[r];
        struct strip_level levels[MDL_MAX_RANK];
        struct cutter cut = start;
        uint64_t strips = 0;
        for (; number > 0 && cut.at < end; strips++)
            mdli_cut_strip(1, &radix, end, &cut, levels);
        cell->cuts += strips;
        cut = start;
        for (uint64_t skip = number ? number % strips : 0; skip > 0; skip--)
            mdli_cut_strip(1, &radix, end, &cut, levels);
        number = number ? number / strips : 0;
        const int64_t at = cut.at;
        range->lowest += radix_offset(radix, at);
        range->highest += radix_offset(radix, at);
        for (size_t k = mdli_cut_strip(1, &radix, end, &cut, levels); k-- > 0;)
            add_term(lattice, range, levels[k].extent, radix_distance(radix, at, levels[k].step));
    }
    return number == 0;
}

/* Cell 0 is the rows that are all as long; each other row is a cell. Packed pieces, whose strides
 * grow, are exhaustive and never get here. */
static bool add_rows(struct lattice *lattice, struct range *range, const struct piece *piece,
                     uint64_t number)
{
    const struct region *region = &piece->region;
    const int64_t begins_slant = region->begin[1] - region->lowest;
    const int64_t ends_slant = region->end[1] - 1 - region->highest;
    const int64_t first = MIN(begins_slant, ends_slant);
    const int64_t rows = MAX(begins_slant, ends_slant) - first + 1;
    if (number > (uint64_t)(region->end[0] - region->begin[0] - rows))
        return false;
    int64_t row = region->begin[0] + (int64_t)number - 1;
    row = number == 0 ? first : row < first ? row : row + rows;
    const int64_t column = row_begin(region, row);
    const int64_t across = piece_axis(piece, 1).stride;
    range->lowest = range->highest = (uint64_t)piece_offset(piece, 2, (int64_t[]){row, column});
    add_term(lattice, range, row_end(region, row) - column, across);
    if (number == 0 && rows > 1)
        add_term(lattice, range, rows,
                 piece_axis(piece, 0).stride + (begins_slant < ends_slant ? across : 0));
    return true;
}

static bool is_one_cell(const mdl_mapping *m)
{
    return m->known & (EXHAUSTIVE | PLAIN);
}

static inline void add_only_cell(struct lattice *lattice, const mdl_mapping *m)
{
    if (is_known(m, EXHAUSTIVE))
        lattice_add(lattice, m->span, 1, 0);
    else
        for (size_t r = 0; r < m->rank; r++)
            lattice_add(lattice, m->extents[r], plain_strides(m)[r], 0);
}

static bool add_cell_of_pieces(struct lattice *lattice, struct range *range, const mdl_mapping *m,
                               size_t pieces, struct cell *cell)
{
    for (; cell->piece < pieces; *cell = (struct cell){.piece = cell->piece + 1}) {
        struct piece piece;
        get_piece(m, cell->piece, &piece);
        if (piece.absent || !clip_region(&piece.region, &piece.region))
            continue;
        struct lattice own;
        lattice_init(&own, 0, nullptr, nullptr);
        if (!(is_cut(&piece.region) ? add_rows(&own, range, &piece, cell->number)
                                    : add_strips(&own, range, m, &piece, cell)))
            continue;
        for (const struct term *term = own.terms; term < own.terms + own.count; term++)
            lattice_add(lattice, (int64_t)term->bound + 1, (int64_t)term->coefficient, 0);
        return true;
    }
    return false;
}

/* Adds a cell to the lattice, first moving `*cell` on to one that exists. False if none is left. */
static bool add_cell(struct lattice *lattice, struct range *range, const mdl_mapping *m,
                     size_t pieces, struct cell *cell)
{
    if (!is_one_cell(m))
        return add_cell_of_pieces(lattice, range, m, pieces, cell);
    if (cell->number > 0)
        return false;
    *range = (struct range){.lowest = 0, .highest = (uint64_t)m->span - 1};
    add_only_cell(lattice, m);
    return true;
}

struct operand {
    const mdl_mapping *m;
    size_t pieces; /* 0 if it must be walked. */
};

static struct operand operand_of(const mdl_mapping *m, uint64_t max_work)
{
    return (struct operand){.m = m,
                            .pieces = is_known(m, EXHAUSTIVE) ? 1 : count_pieces(m, max_work)};
}

/* One step for a pair of cells, and one for every few cuts. */
static bool pay_for_cells(struct budget *budget, struct cell *a, struct cell *b)
{
    enum { CUTS_FOR_A_STEP = 2 };
    uint64_t steps = (a->number || b->number) + (a->cuts + b->cuts) / CUTS_FOR_A_STEP;
    a->cuts = b->cuts = 0;
    while (steps > 0 && spend(budget))
        steps--;
    return steps == 0;
}

/* With `b` placed `distance` elements after `a`. */
OUT_OF_LINE static mdl_answer search_cells(struct operand a, struct operand b, uint64_t distance,
                                           struct budget *budget)
{
    for (struct cell in_a = {}, in_b = {};; in_b.number++) {
        struct lattice lattice;
        struct range of_a, of_b;
        lattice_init(&lattice, 0, nullptr, nullptr);
        if (!add_cell(&lattice, &of_b, b.m, b.pieces, &in_b)) {
            in_a.number++;
            in_b = (struct cell){};
            add_cell(&lattice, &of_b, b.m, b.pieces, &in_b);
        }
        if (!add_cell(&lattice, &of_a, a.m, a.pieces, &in_a))
            return MDL_NO;
        if (!pay_for_cells(budget, &in_a, &in_b))
            return MDL_UNKNOWN;
        if (distance + of_b.highest < of_a.lowest || distance + of_b.lowest > of_a.highest)
            continue;
        /* A lattice is symmetric, so counting b's down from its top makes x = y + distance one sum.
         */
        const mdl_answer answer =
            mdli_lattice_holds(&lattice, distance + of_b.highest - of_a.lowest, budget);
        if (answer != MDL_NO)
            return answer;
    }
}

OUT_OF_LINE static mdl_answer search_only_cells(const mdl_mapping *a, const mdl_mapping *b,
                                                uint64_t distance, struct budget *budget)
{
    struct lattice lattice;
    lattice_init(&lattice, 0, nullptr, nullptr);
    add_only_cell(&lattice, a);
    add_only_cell(&lattice, b);
    return mdli_lattice_holds(&lattice, distance + (uint64_t)b->span - 1, budget);
}

/* In both searches, offset x of `walked` is offset x + `shift` of the other mapping, modulo 2^64:
 * what wraps around lands far outside any span. */
OUT_OF_LINE static mdl_status walk_against_cells(const mdl_mapping *walked, struct operand other,
                                                 uint64_t shift, struct budget budget,
                                                 mdl_answer *found)
{
    struct solver solver;
    solver.budget = budget;
    for (struct cell cell = {}; *found == MDL_NO; cell.number++) {
        struct lattice lattice;
        struct range range;
        lattice_init(&lattice, 0, nullptr, nullptr);
        if (!add_cell(&lattice, &range, other.m, other.pieces, &cell))
            break;
        mdli_prepare_solver(&solver, mdli_merge_terms(lattice.count, lattice.terms), lattice.terms);
        struct walk walk = {.m = walked};
        while (*found == MDL_NO && walk_on(&walk))
            *found = spend(&solver.budget)
                         ? mdli_solve(&solver, (uint64_t)walk.offset + shift - range.lowest)
                         : MDL_UNKNOWN;
        TRY(walk.status);
    }
    return MDL_OK;
}

static mdl_status walk_against_set(const mdl_mapping *walked, const mdl_mapping *other,
                                   uint64_t shift, struct budget budget, mdl_answer *found)
{
    struct offset_set set;
    TRY(mdli_collect_offsets(other, &set));
    struct walk walk = {.m = walked};
    while (*found == MDL_NO && walk_on(&walk)) {
        const int64_t offset = (int64_t)((uint64_t)walk.offset + shift);
        *found = spend(&budget) ? answer_if(offset >= 0 && mdli_offset_set_has(&set, offset))
                                : MDL_UNKNOWN;
    }
    free(set.words);
    return walk.status;
}

/* For mappings whose spans meet, with `second` placed `distance` elements after `first`. */
OUT_OF_LINE static mdl_status search(const mdl_mapping *first, const mdl_mapping *second,
                                     uint64_t distance, uint64_t max_work, struct budget budget,
                                     mdl_answer *found)
{
    if (first->layout == second->layout && first->layout->windows_meet) {
        const mdl_answer answer = first->layout->windows_meet(first, second, distance);
        if (answer != MDL_UNKNOWN) {
            *found = answer;
            return MDL_OK;
        }
    }
    const struct operand a = operand_of(first, max_work);
    const struct operand b = operand_of(second, max_work);
    if (a.pieces && b.pieces) {
        *found = search_cells(a, b, distance, &budget);
        return MDL_OK;
    }
    if ((!a.pieces && !can_walk(first, max_work)) || (!b.pieces && !can_walk(second, max_work))) {
        *found = MDL_UNKNOWN;
        return MDL_OK;
    }
    budget.steps_left = max_work ? max_work : 8 * (uint64_t)WALK_DEFAULT_WORK;
    if (a.pieces)
        return walk_against_cells(second, a, distance, budget, found);
    if (b.pieces)
        return walk_against_cells(first, b, 0 - distance, budget, found);
    return walk_against_set(second, first, distance, budget, found);
}

mdl_status mdl_overlap_while(const mdl_mapping *a, int64_t a_offset, const mdl_mapping *b,
                             int64_t b_offset, uint64_t max_work, bool (*keep_going)(void *context),
                             void *context, mdl_answer *answer)
{
    REQUIRE(a && b && answer, MDL_ERROR_NULL_POINTER);
    const mdl_mapping *first = a_offset <= b_offset ? a : b;
    const mdl_mapping *second = a_offset <= b_offset ? b : a;
    uint64_t distance = (uint64_t)MAX(a_offset, b_offset) - (uint64_t)MIN(a_offset, b_offset);
    struct budget budget = budget_of(max_work);
    budget.keep_going = keep_going;
    budget.context = context;
    mdl_answer found = MDL_NO;
    if (distance >= (uint64_t)first->span || second->size == 0)
        found = MDL_NO;
    else if (first->known & second->known & EXHAUSTIVE)
        found = MDL_YES;
    else if (is_one_cell(first) && is_one_cell(second))
        found = search_only_cells(first, second, distance, &budget);
    else
        TRY(search(first, second, distance, max_work, budget, &found));
    *answer = found;
    return MDL_OK;
}

mdl_status mdl_overlap(const mdl_mapping *a, int64_t a_offset, const mdl_mapping *b,
                       int64_t b_offset, uint64_t max_work, mdl_answer *answer)
{
    return mdl_overlap_while(a, a_offset, b, b_offset, max_work, nullptr, nullptr, answer);
}
