/* The terms are cut in two, again and again. At each cut the target is p * x + q * y, where x is a
 * sum of the larger terms and y one of the smaller, each in units of its own gcd. That fixes x
 * modulo q, the bounds confine it to an interval, and each candidate leaves two independent
 * problems. Cuts go where candidates are fewest. Slices of one array have at most two at every
 * boundary between axes, however long the axes are, so the search stays polynomial for them.
 *
 * For 10a + 4b + 2c = 26, the cut after the first term gives 5x + y = 13, in units of 2. If b <= 1
 * and c <= 1 then y <= 3, so x = 2 is the only candidate, and 2b + c = 3 is left. */
#include "shape/solver.h"

#include <stdckdint.h>

#include "base/arithmetic.h"
#include "base/compiler.h"

/* For b below the modulus, which is at most 2^63. */
static uint64_t multiply_modulo(uint64_t a, uint64_t b, uint64_t modulus)
{
    uint64_t product;
    if (!ckd_mul(&product, a, b))
        return product % modulus;
#ifdef __SIZEOF_INT128__
    return (uint64_t)((__uint128_t)a * b % modulus);
#else
    for (product = 0; a; a >>= 1) {
        product += a & 1 ? b : 0;
        product -= product >= modulus ? modulus : 0;
        b += b - (b + b >= modulus ? modulus : 0);
    }
    return product;
#endif
}

/* Euclid's algorithm. Its cofactors alternate in sign, so only their magnitudes are kept. */
static uint64_t invert_modulo(uint64_t value, uint64_t modulus)
{
    uint64_t cofactor = 1;
    uint64_t next_cofactor = 0;
    bool negative = false;
    for (uint64_t next = modulus; next > 0; negative = !negative) {
        uint64_t rest = value % next;
        uint64_t following = cofactor + value / next * next_cofactor;
        value = next;
        next = rest;
        cofactor = next_cofactor;
        next_cofactor = following;
    }
    return negative && cofactor ? modulus - cofactor : cofactor;
}

size_t mdli_merge_terms(size_t count, struct term *terms)
{
    size_t kept = 0;
    for (size_t k = 0; k < count; k++) {
        struct term small = terms[k];
        for (; kept > 0; kept--) {
            const struct term *large = &terms[kept - 1];
            uint64_t ratio = large->coefficient / small.coefficient;
            if (ratio * small.coefficient != large->coefficient || ratio - 1 > small.bound)
                break;
            small.bound += ratio * large->bound;
        }
        terms[kept++] = small;
    }
    return kept;
}

/* How many terms go before the best cut. Ties go to the middle, which keeps the tree shallow. */
OUT_OF_LINE static size_t choose_cut(size_t count, const struct term *terms)
{
    uint64_t low_unit[SOLVER_MAX_TERMS + 1];
    uint64_t low_reach = 0;
    low_unit[count] = 0;
    for (size_t k = count; k-- > 0;) {
        low_unit[k] = gcd(terms[k].coefficient, low_unit[k + 1]);
        low_reach += terms[k].coefficient * terms[k].bound;
    }
    uint64_t high_unit = 0;
    uint64_t high_reach = 0;
    uint64_t fewest = UINT64_MAX;
    size_t best = 1;
    for (size_t cut = 1; cut < count; cut++) {
        uint64_t moved = terms[cut - 1].coefficient * terms[cut - 1].bound;
        high_unit = gcd(terms[cut - 1].coefficient, high_unit);
        high_reach += moved;
        low_reach -= moved;
        uint64_t candidates =
            MIN(high_reach, low_reach) / high_unit / (low_unit[cut] / low_unit[0]);
        if (candidates < fewest ||
            (candidates == fewest && MIN(cut, count - cut) > MIN(best, count - best))) {
            fewest = candidates;
            best = cut;
        }
    }
    return best;
}

/* Only contrived strides make the tree deep. Even cuts then bound the stack that it needs. */
static struct solver_run build(struct solver *solver, const struct term *terms, size_t first,
                               size_t count, size_t depth)
{
    enum { DEEPEST_CHOICE = 32 };
    if (count == 1)
        return (struct solver_run){.unit = terms[first].coefficient, .most = terms[first].bound};
    const size_t cut =
        count == 2 || depth > DEEPEST_CHOICE ? count / 2 : choose_cut(count, terms + first);
    const struct solver_run high = build(solver, terms, first, cut, depth + 1);
    const struct solver_run low = build(solver, terms, first + cut, count - cut, depth + 1);
    const uint64_t unit = gcd(high.unit, low.unit);
    const uint64_t p = high.unit / unit;
    const uint64_t q = low.unit / unit;
    solver->nodes[first + cut] = (struct solver_node){.high_weight = p,
                                                      .low_weight = q,
                                                      .inverse = invert_modulo(p, q),
                                                      .high_most = high.most,
                                                      .low_most = low.most,
                                                      .high = (uint8_t)high.node,
                                                      .low = (uint8_t)low.node,
                                                      .high_first = 2 * cut <= count};
    return (struct solver_run){
        .unit = unit, .most = p * high.most + q * low.most, .node = first + cut};
}

void mdli_prepare_solver(struct solver *solver, size_t count, const struct term *terms)
{
    static const struct term only_zero = {.coefficient = 1, .bound = 0};
    solver->all = build(solver, count ? terms : &only_zero, 0, count ? count : 1, 0);
}

static mdl_answer search_cut(struct solver *solver, size_t cut, uint64_t target);

/* Searches a node, or else the single `term`, for a target that is at most its highest sum. */
static inline mdl_answer search(struct solver *solver, size_t node, size_t term, uint64_t target)
{
    if (node)
        return search_cut(solver, node, target);
    solver->solution[term] = target;
    return MDL_YES;
}

static inline mdl_answer search_side(struct solver *solver, size_t cut, bool high, uint64_t x,
                                     uint64_t y)
{
    const struct solver_node *node = &solver->nodes[cut];
    return search(solver, high ? node->high : node->low, cut - high, high ? x : y);
}

static mdl_answer search_cut(struct solver *solver, size_t cut, uint64_t target)
{
    const struct solver_node *node = &solver->nodes[cut];
    const uint64_t p = node->high_weight;
    const uint64_t q = node->low_weight;
    uint64_t low_reach = q * node->low_most;
    uint64_t x = target > low_reach ? divide_up(target - low_reach, p) : 0;
    uint64_t skip = 0;
    if (q > 1)
        skip = multiply_modulo(target - MIN(target, p * x), node->inverse, q);
    if (skip > node->high_most - x || p * (x + skip) > target)
        return MDL_NO;
    x += skip;
    for (uint64_t y = q > 1 ? (target - p * x) / q : target - p * x;; x += q, y -= p) {
        if (!spend(&solver->budget))
            return MDL_UNKNOWN;
        mdl_answer answer = search_side(solver, cut, node->high_first, x, y);
        if (answer == MDL_YES)
            answer = search_side(solver, cut, !node->high_first, x, y);
        if (answer != MDL_NO || y < p || node->high_most - x < q)
            return answer;
    }
}

mdl_answer mdli_solve(struct solver *solver, uint64_t target)
{
    const struct solver_run all = solver->all;
    if (target % all.unit != 0 || target / all.unit > all.most)
        return MDL_NO;
    return search(solver, all.node, 0, target / all.unit);
}
