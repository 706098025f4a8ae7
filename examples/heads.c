/* Splits attention heads and merges them again, copying only where no view will do. */
#include "check.h"

#include <mdlayout/array.h>

enum { BATCH = 2, TOKENS = 50, HEADS = 4, DEPTH = 16, MODEL = HEADS * DEPTH };
typedef float activations[BATCH * TOKENS * MODEL];

/* Moves the tensor to `spare`, in row-major order. */
static void make_contiguous(mdl_array *tensor, float *spare)
{
    mdl_array dense = {spare, sizeof(activations), nullptr, sizeof(float)};
    check(mdl_layout_right(mdl_rank(tensor->map), mdl_extents(tensor->map), &dense.map));
    check(mdl_array_copy(&dense, tensor));
    mdl_free(tensor->map);
    *tensor = dense;
}

static void reshape_or_copy(mdl_array *tensor, size_t rank, const int64_t *shape, float *spare)
{
    mdl_mapping *view;
    mdl_status status = mdl_reshape(tensor->map, rank, shape, MDL_ROW_MAJOR, &view);
    if (status == MDL_ERROR_NEEDS_COPY) {
        make_contiguous(tensor, spare);
        status = mdl_reshape(tensor->map, rank, shape, MDL_ROW_MAJOR, &view);
    }
    check(status);
    mdl_free(tensor->map);
    tensor->map = view;
}

static void swap_tokens_and_heads(mdl_array *tensor)
{
    mdl_mapping *view;
    check(mdl_permute(tensor->map, 4, (size_t[]){0, 2, 1, 3}, &view));
    mdl_free(tensor->map);
    tensor->map = view;
}

int main(void)
{
    static activations input, by_head, output;
    for (int k = 0; k < BATCH * TOKENS * MODEL; k++)
        input[k] = (float)k;
    mdl_array tensor = {input, sizeof input, nullptr, sizeof(float)};
    check(mdl_layout_right(3, (int64_t[]){BATCH, TOKENS, MODEL}, &tensor.map));

    reshape_or_copy(&tensor, 4, (int64_t[]){BATCH, TOKENS, HEADS, DEPTH}, by_head);
    swap_tokens_and_heads(&tensor);
    bool split_is_a_view = tensor.data == input;

    /* One stack of matrices, as a batched product wants. Batches and heads do not run on. */
    reshape_or_copy(&tensor, 3, (int64_t[]){(int64_t)BATCH * HEADS, TOKENS, DEPTH}, by_head);
    int wrong = by_head[(size_t)TOKENS * DEPTH] != DEPTH; /* The first item of head 1. */

    reshape_or_copy(&tensor, 4, (int64_t[]){BATCH, HEADS, TOKENS, DEPTH}, output);
    swap_tokens_and_heads(&tensor);
    reshape_or_copy(&tensor, 3, (int64_t[]){BATCH, TOKENS, MODEL}, output);
    for (int k = 0; k < BATCH * TOKENS * MODEL; k++)
        wrong += output[k] != input[k];

    printf("splitting was a %s, merging a %s; %d wrong\n", split_is_a_view ? "view" : "copy",
           tensor.data == output ? "copy" : "view", wrong);
    mdl_free(tensor.map);
    return wrong != 0 || !split_is_a_view;
}
