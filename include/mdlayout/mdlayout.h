/**
 * @file
 * Run-time mdspan layouts: where an index lives, which index lives at an offset, other views of an
 * array, and copies between layouts that may convert and pad on the way.
 *
 * These rules hold for every function, unless its own comment says otherwise.
 *
 * - **Units.** Extents, strides, indices and offsets count elements. Only names with `bytes` or
 *   `element_size` in them count bytes. A data pointer is the address of offset 0, which no
 *   element lies below.
 * - **Statuses.** A failed call leaves its outputs untouched, except that a handle output becomes
 *   NULL. Besides the statuses that it lists, a call gives #MDL_ERROR_NULL_POINTER for a NULL that
 *   it does not allow, #MDL_ERROR_BAD_ENUM for a value outside an enumeration, and
 *   #MDL_ERROR_OUT_OF_MEMORY if it allocates. An array of length 0 may be NULL.
 * - **Shapes.** A call that takes or makes a shape gives #MDL_ERROR_RANK_TOO_LARGE,
 *   #MDL_ERROR_NEGATIVE_EXTENT or #MDL_ERROR_OVERFLOW where they apply.
 * - **Ownership.** The caller frees each handle that it receives. Handles are independent: a view,
 *   plan or iterator outlives the mappings it was made from. Input arrays are never kept.
 * - **Threads.** Mappings and plans are immutable, so any call may run on any number of threads at
 *   once. An iterator belongs to one thread at a time. No call takes more than 32 KiB of stack.
 */
#ifndef MDLAYOUT_MDLAYOUT_H
#define MDLAYOUT_MDLAYOUT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/** Marks a function that the library exports. */
#if defined(__GNUC__) && !defined(_WIN32)
#define MDL_API __attribute__((visibility("default")))
#else
#define MDL_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/** @defgroup basics Statuses and limits
 *  Each enumeration is 32 bits wide, which its last value ensures, and its values never change.
 *  @{ */

#define MDL_VERSION_MAJOR 1 /**< Changes with the soname. */
#define MDL_VERSION_MINOR 1 /**< Changes when the API grows. */
#define MDL_VERSION_PATCH 0 /**< Changes with fixes. */
#define MDL_MAX_RANK 64     /**< The most axes that a shape may have. */
#define MDL_MAX_LEVELS 128  /**< The most levels of a blocked layout, over all its axes. */
#define MDL_MAX_OPERANDS 8  /**< The most mappings that one iterator walks. */

/** Success, or the cause of a failure. Later releases may add causes. */
typedef enum mdl_status {
    MDL_OK = 0,                        /**< Success. */
    MDL_ERROR_NULL_POINTER = 1,        /**< A required pointer is NULL. */
    MDL_ERROR_BAD_ENUM = 2,            /**< A value is not in its enumeration. */
    MDL_ERROR_OUT_OF_MEMORY = 3,       /**< An allocation failed. */
    MDL_ERROR_RANK_TOO_LARGE = 4,      /**< A rank exceeds #MDL_MAX_RANK. */
    MDL_ERROR_NEGATIVE_EXTENT = 5,     /**< An extent is negative. */
    MDL_ERROR_OVERFLOW = 6,            /**< A size, stride or span exceeds INT64_MAX. */
    MDL_ERROR_BAD_PADDING = 7,         /**< A padding is less than 1. */
    MDL_ERROR_NEGATIVE_STRIDE = 8,     /**< Only stride_relaxed takes negative strides. */
    MDL_ERROR_INDEX_OUT_OF_RANGE = 9,  /**< An index lies outside the extents. */
    MDL_ERROR_OFFSET_OUT_OF_SPAN = 10, /**< An offset is negative or not below the span. */
    MDL_ERROR_OFFSET_IN_GAP = 11,      /**< An offset lies in the span, but no index has it. */
    MDL_ERROR_AXIS_OUT_OF_RANGE = 12,  /**< The mapping has no such axis. */
    MDL_ERROR_REPEATED_AXIS = 13,      /**< An axis is named twice. */
    MDL_ERROR_NOT_UNIT_AXIS = 14,      /**< The axis to remove has an extent other than 1. */
    MDL_ERROR_RANK_MISMATCH = 15,      /**< The mapping's rank is not the one needed. */
    MDL_ERROR_SHAPE_MISMATCH = 16,     /**< Shapes do not broadcast. */
    MDL_ERROR_SIZE_MISMATCH = 17,      /**< A new shape holds another number of elements. */
    MDL_ERROR_ZERO_STEP = 18,          /**< A step is 0. */
    MDL_ERROR_SLICE_OUT_OF_RANGE = 19, /**< A slice or window leaves its axis. */
    MDL_ERROR_NOT_STRIDED = 20,        /**< The call needs a strided layout. */
    MDL_ERROR_NOT_UNIQUE = 21,         /**< Two indices share an offset. */
    MDL_ERROR_NOT_PACKED = 22,         /**< The call needs a blas_packed mapping. */
    MDL_ERROR_NOT_CONVERTIBLE = 23,    /**< No mapping of that kind has these offsets. */
    MDL_ERROR_NEEDS_COPY = 24,         /**< No view gives that; copy the data first. */
    MDL_ERROR_UNDECIDED = 25,          /**< The work budget ran out before the answer. */
    MDL_ERROR_ZERO_ELEMENT_SIZE = 26,  /**< An element size is 0. */
    MDL_ERROR_TOO_MANY_BYTES = 27,     /**< A byte count exceeds PTRDIFF_MAX. */
    MDL_ERROR_BUFFER_TOO_SMALL = 28,   /**< A buffer is shorter than its mapping's span. */
    MDL_ERROR_BAD_TABLE = 29,          /**< A layout table is incomplete or too new. */
    MDL_ERROR_BROKEN_LAYOUT = 30,      /**< A user-defined layout broke one of its promises. */
    MDL_ERROR_BAD_OPERAND_COUNT = 31,  /**< Not 1 to #MDL_MAX_OPERANDS operands. */
    MDL_ERROR_BAD_PART = 32,           /**< `part` is not below `parts`, or `threads` is 0. */
    MDL_ERROR_OPERANDS_OVERLAP = 33,   /**< Overlapping operands cannot be copied in parts. */
    MDL_ERROR_SUB_BYTE_ELEMENT = 34,   /**< Adapters: an element is not whole bytes. */
    MDL_ERROR_DEVICE_MEMORY = 35,      /**< Adapters: the CPU cannot address the memory. */
    MDL_ERROR_ASSUMED_SIZE = 36,       /**< Adapters: a Fortran array is assumed-size. */
    MDL_ERROR_FOREIGN_VERSION = 37,    /**< Adapters: a descriptor's version is unknown. */
    MDL_ERROR_ELEMENT_MISMATCH = 38,   /**< Adapters: two element types differ. */
    MDL_ERROR_MPI = 39,                /**< Adapters: an MPI call failed. */
    MDL_ERROR_NOT_ASSIGNABLE = 40,     /**< Adapters: copying bytes may not assign this type. */
    MDL_ERROR_BAD_OPTIONS = 41,        /**< An options struct has a wrong size or is too new. */
    MDL_ERROR_UNKNOWN_TYPE = 42,       /**< An element type is missing or unknown. */
    MDL_ERROR_COMPLEX_TO_REAL = 43,    /**< A conversion would drop imaginary parts. */
    MDL_ERROR_SCALE_LENGTH = 44,       /**< Scales are neither one nor one for each position. */
    MDL_ERROR_EMPTY_SOURCE = 45,       /**< A border rule has no element to repeat. */
    MDL_ERROR_EMPTY_LEVEL = 46,        /**< A level or tile has an extent below 1. */
    MDL_ERROR_LEVELS_TOO_SHORT = 47,   /**< An axis is longer than its levels. */
    MDL_ERROR_TOO_MANY_LEVELS = 48,    /**< There are more than #MDL_MAX_LEVELS levels. */
    MDL_ERROR_BAD_TAG = 49,            /**< A format tag is malformed. */
    MDL_ERROR_NO_OFFSET = 50,          /**< An index lies outside the band. */
    MDL_ERROR_NEGATIVE_BANDWIDTH = 51, /**< A number of diagonals is negative. */
    MDL_ERROR_LEADING_DIMENSION = 52,  /**< A leading dimension is too small. */
    MDL_ERROR_BAD_PARAMETERS = 53,     /**< Numbers describe no mapping of that kind. */
    MDL_STATUS_32_BITS = 0x7fffffff    /**< Not a status. */
} mdl_status;

/** Which end of a shape varies fastest. */
typedef enum mdl_order {
    MDL_ROW_MAJOR = 0,             /**< The last axis, as in C. */
    MDL_COLUMN_MAJOR = 1,          /**< The first axis, as in Fortran. */
    MDL_ORDER_32_BITS = 0x7fffffff /**< Not an order. */
} mdl_order;

/** The answer to a question that may cost too much to settle. */
typedef enum mdl_answer {
    MDL_NO = 0,                     /**< Proven false. */
    MDL_YES = 1,                    /**< Proven true. */
    MDL_UNKNOWN = 2,                /**< The work budget ran out. */
    MDL_ANSWER_32_BITS = 0x7fffffff /**< Not an answer. */
} mdl_answer;

/** A static English phrase for any `status`, known or not. Never NULL. */
MDL_API const char *mdl_status_message(mdl_status status);

/** The running library's version as a static string, such as "1.1.0". */
MDL_API const char *mdl_version(void);

/**
 * The instruction set in use, as a static string: "scalar", "sse2", "avx2", "avx512" or "neon".
 * The library chooses once: the best that the CPU has, capped by the environment variable
 * `MDLAYOUT_ISA` if that holds one of these names (in any letter case).
 */
MDL_API const char *mdl_isa(void);

/** @} */

/** @defgroup shapes Shapes and coordinates
 *  These calls need no handle and never allocate. Positions count in row-major order.
 *  @{ */

/** The product of the extents: 1 at rank 0, and 0 if any extent is 0, whatever the others are. */
MDL_API mdl_status mdl_shape_size(size_t rank, const int64_t *extents, int64_t *size);

/** Writes shape `a`, then shape `b`, to the `a_rank + b_rank` items of `extents`. */
MDL_API mdl_status mdl_shape_concat(size_t a_rank, const int64_t *a, size_t b_rank,
                                    const int64_t *b, int64_t *extents);

/** #MDL_OK if `index` lies within the shape, else #MDL_ERROR_INDEX_OUT_OF_RANGE. */
MDL_API mdl_status mdl_check_index(size_t rank, const int64_t *extents, const int64_t *index);

/** Whether two indices have the same rank and coordinates. False if either is missing. */
MDL_API bool mdl_index_equal(size_t a_rank, const int64_t *a, size_t b_rank, const int64_t *b);

/**
 * Sets `index` to zeros. False, with `index` untouched, if the shape is empty or invalid. Visit a
 * shape with `for (more = mdl_first_index(...); more; more = mdl_next_index(...))`.
 */
MDL_API bool mdl_first_index(size_t rank, const int64_t *extents, int64_t *index);

/** Advances `index`. False, with `index` untouched, if it is the last one or is invalid. */
MDL_API bool mdl_next_index(size_t rank, const int64_t *extents, int64_t *index);

/** The position of `index`. Fails with #MDL_ERROR_INDEX_OUT_OF_RANGE. */
MDL_API mdl_status mdl_linearize(size_t rank, const int64_t *extents, const int64_t *index,
                                 int64_t *flat);

/** The index at position `flat`. Fails with #MDL_ERROR_OFFSET_OUT_OF_SPAN outside [0, size). */
MDL_API mdl_status mdl_unlinearize(size_t rank, const int64_t *extents, int64_t flat,
                                   int64_t *index);

/**
 * The shape that `count` shapes broadcast to, by NumPy's rule: aligned at their last axes, extents
 * must agree or be 1. Shape k is the `ranks[k]` items of `shapes[k]`. `extents` needs room for the
 * highest of the ranks. Fails with #MDL_ERROR_SHAPE_MISMATCH.
 */
MDL_API mdl_status mdl_broadcast_shapes(size_t count, const size_t *ranks,
                                        const int64_t *const *shapes, size_t *rank,
                                        int64_t *extents);

/**
 * The index of the source that `target_index` reads once the source is broadcast to the target.
 * Fails with #MDL_ERROR_SHAPE_MISMATCH or #MDL_ERROR_INDEX_OUT_OF_RANGE.
 */
MDL_API mdl_status mdl_broadcast_index(size_t source_rank, const int64_t *source_extents,
                                       size_t target_rank, const int64_t *target_extents,
                                       const int64_t *target_index, int64_t *source_index);

/** @} */

/** @defgroup layouts Making mappings
 *  Each call makes one allocation, which mdl_free() releases. The size, every stride and the span
 *  must fit int64_t.
 *  @{ */

/** An immutable function from the indices of a shape to offsets. */
typedef struct mdl_mapping mdl_mapping;

/** The family that a mapping belongs to. Kinds count up from 0, and later releases may add some. */
typedef enum mdl_layout_kind {
    MDL_LAYOUT_NONE = -1,           /**< What mdl_kind() says of NULL. */
    MDL_LAYOUT_LEFT = 0,            /**< Column-major. */
    MDL_LAYOUT_RIGHT = 1,           /**< Row-major. */
    MDL_LAYOUT_STRIDE = 2,          /**< Unique, with strides that are not negative. */
    MDL_LAYOUT_LEFT_PADDED = 3,     /**< Column-major with padded columns. */
    MDL_LAYOUT_RIGHT_PADDED = 4,    /**< Row-major with padded rows. */
    MDL_LAYOUT_BLAS_PACKED = 5,     /**< One triangle of a symmetric matrix. */
    MDL_LAYOUT_STRIDE_RELAXED = 6,  /**< Any strides. */
    MDL_LAYOUT_CUSTOM = 7,          /**< User-defined. */
    MDL_LAYOUT_BLOCKED = 8,         /**< Each axis has several levels of strides. */
    MDL_LAYOUT_BAND = 9,            /**< Some diagonals of a matrix. */
    MDL_LAYOUT_RFP = 10,            /**< A symmetric matrix in rectangular full packed form. */
    MDL_LAYOUT_32_BITS = 0x7fffffff /**< Not a kind. */
} mdl_layout_kind;

/** The triangle that a packed matrix stores, diagonal included. */
typedef enum mdl_triangle {
    MDL_UPPER = 0,                    /**< row <= column */
    MDL_LOWER = 1,                    /**< row >= column */
    MDL_TRIANGLE_32_BITS = 0x7fffffff /**< Not a triangle. */
} mdl_triangle;

/** Column-major: the first axis has stride 1, and there are no gaps. */
MDL_API mdl_status mdl_layout_left(size_t rank, const int64_t *extents, mdl_mapping **out);

/** Row-major: the last axis has stride 1, and there are no gaps. */
MDL_API mdl_status mdl_layout_right(size_t rank, const int64_t *extents, mdl_mapping **out);

/**
 * Column-major, with the stride of axis 1 rounded up to a multiple of `padding`. The span leaves
 * out the last column's padding, but must fit int64_t with it. Fails with #MDL_ERROR_BAD_PADDING.
 */
MDL_API mdl_status mdl_layout_left_padded(size_t rank, const int64_t *extents, int64_t padding,
                                          mdl_mapping **out);

/** The mirror image of mdl_layout_left_padded(): each row starts at a multiple of `padding`. */
MDL_API mdl_status mdl_layout_right_padded(size_t rank, const int64_t *extents, int64_t padding,
                                           mdl_mapping **out);

/**
 * Any strides that are not negative and give each index its own offset. Fails with
 * #MDL_ERROR_NEGATIVE_STRIDE, #MDL_ERROR_NOT_UNIQUE, or #MDL_ERROR_UNDECIDED if the default budget
 * cannot prove uniqueness; mdl_layout_stride_relaxed() takes all three.
 */
MDL_API mdl_status mdl_layout_stride(size_t rank, const int64_t *extents, const int64_t *strides,
                                     mdl_mapping **out);

/**
 * Any strides: zero, negative or overlapping. The lowest offset is 0, so with negative strides the
 * index of all zeros lies at mdl_origin().
 */
MDL_API mdl_status mdl_layout_stride_relaxed(size_t rank, const int64_t *extents,
                                             const int64_t *strides, mdl_mapping **out);

/**
 * The bytes of an array whose strides count bytes and need not be multiples of `element_size`: a
 * stride_relaxed mapping of rank `rank + 1` whose last axis is one element. Use it with an element
 * size of 1; copies lose no speed by it. Fails with #MDL_ERROR_ZERO_ELEMENT_SIZE or
 * #MDL_ERROR_TOO_MANY_BYTES.
 */
MDL_API mdl_status mdl_layout_bytes(size_t rank, const int64_t *extents,
                                    const int64_t *byte_strides, size_t element_size,
                                    mdl_mapping **out);

/**
 * An `n` by `n` symmetric matrix that stores one triangle, as BLAS does; `n` <= 3037000499. An
 * index in the other triangle has the offset of its mirror image.
 */
MDL_API mdl_status mdl_layout_blas_packed(int64_t n, mdl_triangle triangle, mdl_order order,
                                          mdl_mapping **out);

/**
 * A symmetric matrix in LAPACK's rectangular full packed form: `triangle` is `UPLO`, and
 * `transposed` is `TRANSR` = T. LAPACKE's row-major form is the one with `transposed` negated. An
 * index in the other triangle has the offset of its mirror image; `n` <= 3037000499.
 */
MDL_API mdl_status mdl_layout_rfp(int64_t n, mdl_triangle triangle, bool transposed,
                                  mdl_mapping **out);

/** Where element (i, j) of a band lies, with `ld` for the leading dimension. */
typedef enum mdl_band_order {
    MDL_BAND_BY_COLUMNS = 0,      /**< LAPACK and BLAS: `upper + i - j + j * ld`. */
    MDL_BAND_BY_ROWS = 1,         /**< Row-major CBLAS: `lower + j - i + i * ld`. */
    MDL_BAND_BY_DIAGONALS = 2,    /**< Row-major LAPACKE, SciPy: `(upper + i - j) * ld + j`. */
    MDL_BAND_BY_DIAGONALS_T = 3,  /**< The transpose of that: `(lower + j - i) * ld + i`. */
    MDL_BAND_32_BITS = 0x7fffffff /**< Not an order. */
} mdl_band_order;

/**
 * The main diagonal of a matrix, with `lower` diagonals below it and `upper` above. Other indices
 * have no offset, though `rows` x `columns` must fit int64_t. The data pointer is LAPACK's `AB`,
 * whose first items may be unused. A `leading_dimension` of 0 means the least possible. For `gbsv`,
 * which keeps its spare rows on top, count them among the upper diagonals. Fails with
 * #MDL_ERROR_NEGATIVE_BANDWIDTH or #MDL_ERROR_LEADING_DIMENSION.
 */
MDL_API mdl_status mdl_layout_band(int64_t rows, int64_t columns, int64_t lower, int64_t upper,
                                   mdl_band_order order, int64_t leading_dimension,
                                   mdl_mapping **out);

/** One digit of a coordinate that is written in a mixed radix. */
typedef struct mdl_level {
    int64_t extent; /**< The radix. */
    int64_t stride; /**< How far one step of this digit moves the offset. */
} mdl_level;

/**
 * A blocked layout: axis r has the next `level_counts[r]` items of `levels`, fastest first. Their
 * extents may multiply to more than the axis's, which then ends in a ragged block. As in
 * mdl_layout_stride_relaxed(), any strides will do and the lowest offset is 0. The size and span of
 * the whole blocks must fit int64_t too. Fails with #MDL_ERROR_EMPTY_LEVEL,
 * #MDL_ERROR_LEVELS_TOO_SHORT or #MDL_ERROR_TOO_MANY_LEVELS.
 */
MDL_API mdl_status mdl_layout_blocked(size_t rank, const int64_t *extents,
                                      const size_t *level_counts, const mdl_level *levels,
                                      mdl_mapping **out);

/**
 * Tiles, or Zarr's chunks, of the shape `tile`: they follow each other in `tile_order`, and each
 * holds its elements in `element_order`. Ragged tiles take up as much room as whole ones. Fails
 * with #MDL_ERROR_EMPTY_LEVEL.
 */
MDL_API mdl_status mdl_layout_tiled(size_t rank, const int64_t *extents, const int64_t *tile,
                                    mdl_order tile_order, mdl_order element_order,
                                    mdl_mapping **out);

/**
 * The blocked layout of a oneDNN format tag, such as "aBcd16b" or "ABcd16b16a": a letter for each
 * axis, slowest first, then the inner blocks, slowest first. Letter case, spaces, commas and
 * underscores do not matter. Names such as "nhwc", "nChw16c" and "OIhw16i16o" work too; their
 * extents go in the order x, t, g, o, i, n, c, d, h, w. Fails with
 * #MDL_ERROR_BAD_TAG, #MDL_ERROR_RANK_MISMATCH, or as mdl_layout_blocked() does.
 */
MDL_API mdl_status mdl_layout_tagged(size_t rank, const int64_t *extents, const char *tag,
                                     mdl_mapping **out);

/** Another handle to the same mapping, to be freed on its own. */
MDL_API mdl_status mdl_clone(const mdl_mapping *m, mdl_mapping **out);

/**
 * A mapping of the given kind that is mdl_equal() to `m`. Fails with #MDL_ERROR_NOT_CONVERTIBLE,
 * or with #MDL_ERROR_UNDECIDED if the default budget cannot tell. A user-defined layout becomes
 * blocked only if each of its axes starts with a whole block.
 */
MDL_API mdl_status mdl_convert(const mdl_mapping *m, mdl_layout_kind kind, mdl_mapping **out);

/**
 * An equal mapping of the first of these kinds that fits: right, left, right_padded, left_padded,
 * stride, stride_relaxed. If none does, a clone.
 */
MDL_API mdl_status mdl_simplify(const mdl_mapping *m, mdl_mapping **out);

/** The most numbers that mdl_parameters() gives. */
#define MDL_MAX_PARAMETERS (2 * MDL_MAX_RANK + 2 * MDL_MAX_LEVELS)

/**
 * The `count` numbers that define a mapping, along with its kind and extents. They may be stored:
 * every later release reads them. `parameters` needs room for #MDL_MAX_PARAMETERS. They are:
 *
 * - for blas_packed, the triangle and the order;
 * - for rfp, the triangle, `transposed`, and 1 if mdl_transpose() has swapped the axes, else 0;
 * - for band, `lower`, `upper`, the order and the leading dimension;
 * - for blocked, axis by axis, `first` and `count` of mdl_levels(), then each extent and stride;
 * - for the other built-in kinds, the strides.
 *
 * Fails with #MDL_ERROR_NOT_CONVERTIBLE for a user-defined layout.
 */
MDL_API mdl_status mdl_parameters(const mdl_mapping *m, size_t *count, int64_t *parameters);

/**
 * A mapping equal to the one that mdl_parameters() described, of the same kind. Fails with
 * #MDL_ERROR_BAD_PARAMETERS, #MDL_ERROR_NOT_CONVERTIBLE, or as that kind's constructor does.
 */
MDL_API mdl_status mdl_layout_from_parameters(mdl_layout_kind kind, size_t rank,
                                              const int64_t *extents, size_t count,
                                              const int64_t *parameters, mdl_mapping **out);

/** Releases a handle, which no thread may use afterwards. Ignores NULL. */
MDL_API void mdl_free(mdl_mapping *m);

/** @} */

/** @defgroup queries Asking a mapping
 *  Given a NULL mapping, a call that returns no status returns -1 for a number of elements, and
 *  otherwise 0, false or NULL.
 *  @{ */

/** The mapping's family. */
MDL_API mdl_layout_kind mdl_kind(const mdl_mapping *m);

/** A static name such as "left_padded", or "none" for an unknown `kind`. */
MDL_API const char *mdl_kind_name(mdl_layout_kind kind);

/** The number of axes. */
MDL_API size_t mdl_rank(const mdl_mapping *m);

/** The mdl_rank() extents. They belong to `m` and live as long as it does. */
MDL_API const int64_t *mdl_extents(const mdl_mapping *m);

/** The number of indices. */
MDL_API int64_t mdl_size(const mdl_mapping *m);

/** The highest offset plus 1, or 0 if the mapping is empty. */
MDL_API int64_t mdl_required_span_size(const mdl_mapping *m);

/** The offset of the index of all zeros, or 0 if the mapping is empty. */
MDL_API int64_t mdl_origin(const mdl_mapping *m);

/**
 * The offset of `index`: C++'s `operator()`. It is -1 if `index` is out of range, missing or
 * outside a band, or if a user-defined layout answers outside its span.
 */
MDL_API int64_t mdl_offset(const mdl_mapping *m, const int64_t *index);

/** mdl_offset() with no checks: `m` and `index` must be valid. Outside a band it is still -1. */
MDL_API int64_t mdl_offset_unchecked(const mdl_mapping *m, const int64_t *index);

/**
 * The index that lives at `offset`. For a packed or RFP mapping it lies in the stored triangle; any
 * other must be unique. Fails with #MDL_ERROR_OFFSET_OUT_OF_SPAN, #MDL_ERROR_OFFSET_IN_GAP,
 * #MDL_ERROR_NOT_UNIQUE, #MDL_ERROR_UNDECIDED or #MDL_ERROR_BROKEN_LAYOUT.
 */
MDL_API mdl_status mdl_index(const mdl_mapping *m, int64_t offset, int64_t *index);

/**
 * How far one step along `axis` moves the offset. Fails with #MDL_ERROR_AXIS_OUT_OF_RANGE, or as
 * mdl_strides() does.
 */
MDL_API mdl_status mdl_stride(const mdl_mapping *m, size_t axis, int64_t *stride);

/**
 * All mdl_rank() strides. Fails with #MDL_ERROR_NOT_STRIDED, and for a user-defined layout also
 * with #MDL_ERROR_UNDECIDED or #MDL_ERROR_BROKEN_LAYOUT.
 */
MDL_API mdl_status mdl_strides(const mdl_mapping *m, int64_t *strides);

/**
 * The `count` levels of one axis, fastest first: coordinate i has the digits of `first + i`, where
 * `first` is 0 except in a view. Only in a blocked mapping may an axis have no level, or several.
 * `levels` needs room for #MDL_MAX_LEVELS. Fails with #MDL_ERROR_AXIS_OUT_OF_RANGE, or, unless the
 * mapping is blocked, as mdl_strides() does.
 */
MDL_API mdl_status mdl_levels(const mdl_mapping *m, size_t axis, int64_t *first, size_t *count,
                              mdl_level *levels);

/** What mdl_layout_blas_packed() was given. Fails with #MDL_ERROR_NOT_PACKED. */
MDL_API mdl_status mdl_packed_variant(const mdl_mapping *m, mdl_triangle *triangle,
                                      mdl_order *order);

/** Whether no two indices share an offset. False if undecided; mdl_self_overlap() tells which. */
MDL_API bool mdl_is_unique(const mdl_mapping *m);

/** Whether every offset below the span belongs to an index. */
MDL_API bool mdl_is_exhaustive(const mdl_mapping *m);

/** Whether each offset is the origin plus the sum of coordinates times strides. */
MDL_API bool mdl_is_strided(const mdl_mapping *m);

/** Whether every mapping of this kind and rank is unique. */
MDL_API bool mdl_is_always_unique(const mdl_mapping *m);

/** Whether every mapping of this kind and rank is exhaustive. */
MDL_API bool mdl_is_always_exhaustive(const mdl_mapping *m);

/** Whether every mapping of this kind and rank is strided. */
MDL_API bool mdl_is_always_strided(const mdl_mapping *m);

/**
 * Whether the indices, taken in `order`, have the offsets 0, 1, 2 and so on. The strides of unit
 * axes do not matter, and an empty mapping is contiguous.
 */
MDL_API bool mdl_is_contiguous(const mdl_mapping *m, mdl_order order);

/** Whether `a` and `b` have the same extents and give each index the same offset. */
MDL_API bool mdl_equal(const mdl_mapping *a, const mdl_mapping *b);

/** A hash that agrees with mdl_equal(). It may change between releases: do not store it. */
MDL_API uint64_t mdl_hash(const mdl_mapping *m);

/**
 * The span times `element_size`. Fails with #MDL_ERROR_ZERO_ELEMENT_SIZE or
 * #MDL_ERROR_TOO_MANY_BYTES.
 */
MDL_API mdl_status mdl_required_bytes(const mdl_mapping *m, size_t element_size, size_t *bytes);

/**
 * #MDL_OK if every element lies within `buffer_bytes`. Fails with #MDL_ERROR_BUFFER_TOO_SMALL, or
 * as mdl_required_bytes() does.
 */
MDL_API mdl_status mdl_check_buffer(const mdl_mapping *m, size_t element_size, size_t buffer_bytes);

/**
 * One line for a log, such as `right_padded (2,3):(4,1) span 7`. Like `snprintf`, it writes at
 * most `capacity` bytes, the final NUL included, and returns the whole line's length. `text` may
 * be NULL. The wording may change between releases.
 */
MDL_API size_t mdl_describe(const mdl_mapping *m, char *text, size_t capacity);

/** @} */

/** @defgroup batches Batches
 *  Coordinate r of point k is `axes[r][k * step]`: `step` is 1 for one array per axis, and the
 *  rank for rows of coordinates, where `axes[r]` is `rows + r`. Inputs and outputs must not
 *  overlap. After a failure the outputs are unspecified, and if a point caused it, `*first_bad` is
 *  the first such k; `first_bad` may be NULL. Both calls fail with #MDL_ERROR_ZERO_STEP, and with
 *  #MDL_ERROR_TOO_MANY_BYTES if `count * step` items cannot exist. They allocate nothing, except to
 *  invert a user-defined layout that lacks `index` or `is_unique`, or blocks that interleave.
 *  @{ */

/** mdl_offset() of `count` points. Fails with #MDL_ERROR_INDEX_OUT_OF_RANGE, #MDL_ERROR_NO_OFFSET
 *  or #MDL_ERROR_BROKEN_LAYOUT. */
MDL_API mdl_status mdl_offsets(const mdl_mapping *m, size_t count, const int64_t *const *axes,
                               size_t step, int64_t *offsets, size_t *first_bad);

/** mdl_index() of `count` offsets, with the same statuses. */
MDL_API mdl_status mdl_indices(const mdl_mapping *m, size_t count, const int64_t *offsets,
                               int64_t *const *axes, size_t step, size_t *first_bad);

/** @} */

/** @defgroup custom User-defined layouts
 *  What a table does not promise, the library finds out by visiting every index, for mappings of up
 *  to 2^24 indices (a copy that is given its buffers has no such limit). Past that, a call with a
 *  status gives #MDL_ERROR_UNDECIDED, and a yes-or-no query, mdl_equal() included, says false. An
 *  offset outside the span is never used: the call fails with #MDL_ERROR_BROKEN_LAYOUT.
 *  @{ */

/**
 * The functions of a user-defined layout. Only `offset` and `required_span_size` are mandatory.
 * `offset` and `index` must depend on their arguments alone and be safe to call from several
 * threads; the other queries are called once, by mdl_layout_custom(). As in C++, true is a promise
 * and false is not.
 */
typedef struct mdl_layout_table {
    size_t struct_size; /**< `sizeof(mdl_layout_table)`, so that the table can grow. */
    /** The offset of an index, which is always within the extents. */
    int64_t (*offset)(void *context, const int64_t *index);
    /** The highest offset plus 1. Not called for an empty shape. */
    int64_t (*required_span_size)(void *context);
    /** Releases the context, once the last handle, plan or iterator that uses it is freed. */
    void (*destroy)(void *context);
    /** Writes the index at an offset within the span, or returns false for a gap. */
    bool (*index)(void *context, int64_t offset, int64_t *index);
    bool (*is_unique)(void *context);            /**< See mdl_is_unique(). */
    bool (*is_exhaustive)(void *context);        /**< See mdl_is_exhaustive(). */
    bool (*is_strided)(void *context);           /**< The strides follow from `offset`. */
    bool (*is_always_unique)(void *context);     /**< Implies `is_unique`. */
    bool (*is_always_exhaustive)(void *context); /**< Implies `is_exhaustive`. */
    bool (*is_always_strided)(void *context);    /**< Implies `is_strided`. */
} mdl_layout_table;

/**
 * A mapping that calls `table`, which is copied, with `context`, which may be NULL. On success the
 * mapping owns `context`; on failure the caller still does. Fails with #MDL_ERROR_BAD_TABLE if a
 * mandatory function is missing or an unknown field is set, and with #MDL_ERROR_BROKEN_LAYOUT if
 * the first index lies outside the span.
 */
MDL_API mdl_status mdl_layout_custom(size_t rank, const int64_t *extents,
                                     const mdl_layout_table *table, void *context,
                                     mdl_mapping **out);

/** A promise that mdl_verify() found to be false. */
typedef enum mdl_claim {
    MDL_CLAIM_IN_SPAN = 0,         /**< `index` has `offset`, which is outside the span. */
    MDL_CLAIM_SPAN_IS_TIGHT = 1,   /**< The highest `offset`, at `index`, is below span - 1. */
    MDL_CLAIM_UNIQUE = 2,          /**< `index` and the earlier `other_index` both have `offset`. */
    MDL_CLAIM_EXHAUSTIVE = 3,      /**< No index has `offset`. */
    MDL_CLAIM_STRIDED = 4,         /**< `index` has `offset`, which the strides do not give. */
    MDL_CLAIM_INVERSE = 5,         /**< `index` has `offset`, but the inverse does not lead back. */
    MDL_CLAIM_32_BITS = 0x7fffffff /**< Not a claim. */
} mdl_claim;

/** Evidence against a claim. Fields that the claim does not mention are 0. */
typedef struct mdl_counterexample {
    mdl_claim claim;                   /**< What is false, and how to read the other fields. */
    int64_t offset;                    /**< The offset at fault. */
    int64_t index[MDL_MAX_RANK];       /**< The index at fault. */
    int64_t other_index[MDL_MAX_RANK]; /**< The index that it collides with. */
} mdl_counterexample;

/**
 * Checks what any mapping claims against its offsets, visiting at most `max_work` indices (0 means
 * 2^24). Returns #MDL_OK if all holds, #MDL_ERROR_UNDECIDED if the budget ran out first, or
 * #MDL_ERROR_BROKEN_LAYOUT, and then fills `counterexample` unless that is NULL. Allocates.
 */
MDL_API mdl_status mdl_verify(const mdl_mapping *m, uint64_t max_work,
                              mdl_counterexample *counterexample);

/** @} */

/** @defgroup views Views
 *  A view is a new mapping onto the same memory. That of a built-in layout is made in time that
 *  depends only on the rank and the levels. Where
 *  a call has an `offset` output, add that many elements to the data pointer; otherwise the
 *  pointer stays. Views need strides: packed mappings (but for transposition) and user-defined
 *  ones give #MDL_ERROR_NOT_STRIDED, unless the latter are strided with a lowest offset of 0. A
 *  call that takes an axis fails with #MDL_ERROR_AXIS_OUT_OF_RANGE.
 *
 *  A view of a blocked mapping is blocked. A band or RFP mapping can be transposed. Any view that
 *  these three cannot express gives #MDL_ERROR_NEEDS_COPY.
 *
 *  Slices and transposes have the kinds that C++ gives them. Any other view is left, right or
 *  padded if it has the offsets of such a layout, else stride if its source is always unique and
 *  it has no repeats or negative strides, else stride_relaxed.
 *  @{ */

/** What a slice keeps of its axis. */
typedef enum mdl_slice_kind {
    MDL_SLICE_ALL = 0,             /**< Everything. */
    MDL_SLICE_AT = 1,              /**< Only `first`, and the axis goes away. */
    MDL_SLICE_RANGE = 2,           /**< `count` items: `first`, `first + step` and so on. */
    MDL_SLICE_32_BITS = 0x7fffffff /**< Not a kind. */
} mdl_slice_kind;

/** A selection along one axis. Nothing is clamped, and nothing counts from the end. */
typedef struct mdl_slice {
    mdl_slice_kind kind; /**< Decides which other fields are read. */
    int64_t first;       /**< May equal the extent if `count` is 0. */
    int64_t count;       /**< The extent of the result. */
    int64_t step;        /**< May be negative, and may be 0 only if `count` is below 2. */
} mdl_slice;

/**
 * Python's `start:stop:step` on an axis of this extent; a NULL `start` or `stop` is `None`. All
 * fields of `slice` are set; its kind is #MDL_SLICE_ALL for a plain `:` and #MDL_SLICE_RANGE
 * otherwise. Fails with #MDL_ERROR_ZERO_STEP.
 */
MDL_API mdl_status mdl_python_slice(int64_t extent, const int64_t *start, const int64_t *stop,
                                    int64_t step, mdl_slice *slice);

/**
 * C++'s `submdspan_mapping`, with one slice for each axis. If a slice starts at its axis's extent,
 * `offset` is the span of `m`. Fails with #MDL_ERROR_RANK_MISMATCH, #MDL_ERROR_SLICE_OUT_OF_RANGE
 * or #MDL_ERROR_ZERO_STEP.
 */
MDL_API mdl_status mdl_submapping(const mdl_mapping *m, size_t rank, const mdl_slice *slices,
                                  mdl_mapping **out, int64_t *offset);

/**
 * Axis k of the view is axis `axes[k]` of `m`. Fails with #MDL_ERROR_RANK_MISMATCH or
 * #MDL_ERROR_REPEATED_AXIS.
 */
MDL_API mdl_status mdl_permute(const mdl_mapping *m, size_t rank, const size_t *axes,
                               mdl_mapping **out);

/**
 * Reverses the order of the axes. As in `std::linalg::transposed`, left and right swap, padded or
 * not, and a packed mapping changes both its triangle and its order.
 */
MDL_API mdl_status mdl_transpose(const mdl_mapping *m, mdl_mapping **out);

/** Runs `axis` backwards. */
MDL_API mdl_status mdl_flip(const mdl_mapping *m, size_t axis, mdl_mapping **out);

/**
 * Repeats `m` along new leading axes and along its unit axes to fill a shape, as NumPy's
 * `broadcast_to` does. Fails with #MDL_ERROR_SHAPE_MISMATCH.
 */
MDL_API mdl_status mdl_broadcast(const mdl_mapping *m, size_t rank, const int64_t *extents,
                                 mdl_mapping **out);

/** Adds an axis of extent 1, which becomes axis number `axis`: 0 up to the rank of `m`. */
MDL_API mdl_status mdl_insert_axis(const mdl_mapping *m, size_t axis, mdl_mapping **out);

/** Removes an axis of extent 1. Fails with #MDL_ERROR_NOT_UNIT_AXIS. */
MDL_API mdl_status mdl_remove_axis(const mdl_mapping *m, size_t axis, mdl_mapping **out);

/**
 * Replaces two axes by a last one that runs along column = row + `shift`, as NumPy's `diagonal`
 * does. An empty result has `offset` 0. Fails with #MDL_ERROR_REPEATED_AXIS.
 */
MDL_API mdl_status mdl_diagonal(const mdl_mapping *m, size_t row_axis, size_t column_axis,
                                int64_t shift, mdl_mapping **out, int64_t *offset);

/**
 * Every window of `width` neighbours along `axis`: that axis now picks the window, and a new last
 * axis runs within it. Fails with #MDL_ERROR_SLICE_OUT_OF_RANGE unless 0 <= `width` <= extent.
 */
MDL_API mdl_status mdl_sliding_window(const mdl_mapping *m, size_t axis, int64_t width,
                                      mdl_mapping **out);

/**
 * The same elements, taken in `order`, in another shape. Fails with #MDL_ERROR_SIZE_MISMATCH, or
 * with #MDL_ERROR_NEEDS_COPY if no strides can express it.
 */
MDL_API mdl_status mdl_reshape(const mdl_mapping *m, size_t rank, const int64_t *extents,
                               mdl_order order, mdl_mapping **out);

/** The reshape in `order` with the fewest axes: rank 0 for one element, and shape (0) for none. */
MDL_API mdl_status mdl_coalesce(const mdl_mapping *m, mdl_order order, mdl_mapping **out);

/**
 * The same bytes as elements of `new_element_size`: `axis` grows or shrinks to match. Fails with
 * #MDL_ERROR_SIZE_MISMATCH if that axis does not hold a whole number of new elements,
 * #MDL_ERROR_NEEDS_COPY if its stride is not 1 or another stride is no whole number of them, or as
 * mdl_required_bytes() does.
 */
MDL_API mdl_status mdl_reinterpret(const mdl_mapping *m, size_t axis, size_t element_size,
                                   size_t new_element_size, mdl_mapping **out);

/**
 * A blocked mapping with each axis grown to the product of its levels, so that its span is the
 * storage that oneDNN and Zarr expect. `offset` is 0, or negative if `m` is a view or has negative
 * strides. For any other kind the result is a clone.
 */
MDL_API mdl_status mdl_whole_blocks(const mdl_mapping *m, mdl_mapping **out, int64_t *offset);

/**
 * How to pass a rank-2 mapping to a BLAS routine that is called with `order`: `transposed` chooses
 * `CblasTrans` over `CblasNoTrans`, and is false if both would do. Check that `leading_dimension`
 * fits your BLAS's integer. Fails with #MDL_ERROR_RANK_MISMATCH, or with #MDL_ERROR_NEEDS_COPY if
 * BLAS cannot take the matrix as it is.
 */
MDL_API mdl_status mdl_blas_matrix(const mdl_mapping *m, mdl_order order, bool *transposed,
                                   int64_t *leading_dimension);

/**
 * The BLAS increment of a rank-1 mapping, which is positive. Fails with #MDL_ERROR_RANK_MISMATCH,
 * or with #MDL_ERROR_NEEDS_COPY for a stride of 0 or below, on which `scal` and `asum` do nothing.
 */
MDL_API mdl_status mdl_blas_vector(const mdl_mapping *m, int64_t *increment);

/**
 * Whether two mappings, placed at these offsets (of either sign) in one buffer, share an element.
 * The question is NP-hard, so the answer is #MDL_UNKNOWN after `max_work` steps. 0 means the
 * default budget, which decides all ordinary slices of one array and gives up within milliseconds;
 * UINT64_MAX means no limit. Allocates only if a mapping is not strided.
 */
MDL_API mdl_status mdl_overlap(const mdl_mapping *a, int64_t a_offset, const mdl_mapping *b,
                               int64_t b_offset, uint64_t max_work, mdl_answer *answer);

/**
 * mdl_overlap() that can be cancelled: it calls `keep_going(context)` every few milliseconds, on
 * the calling thread, and answers #MDL_UNKNOWN once that returns false. `keep_going` may be NULL.
 */
MDL_API mdl_status mdl_overlap_while(const mdl_mapping *a, int64_t a_offset, const mdl_mapping *b,
                                     int64_t b_offset, uint64_t max_work,
                                     bool (*keep_going)(void *context), void *context,
                                     mdl_answer *answer);

/** Whether two indices of `m` share an offset. `max_work` is as for mdl_overlap(). */
MDL_API mdl_status mdl_self_overlap(const mdl_mapping *m, uint64_t max_work, mdl_answer *answer);

/** @} */

/** @defgroup iteration Iteration
 *  @{ */

/** A walk over several mappings at once. */
typedef struct mdl_iterator mdl_iterator;

/** The sequence in which an iterator visits the indices. */
typedef enum mdl_visit {
    MDL_VISIT_INDEX_ORDER = 0,     /**< Row-major. */
    MDL_VISIT_MEMORY_ORDER = 1,    /**< Whatever suits the caches; the first operand breaks ties. */
    MDL_VISIT_32_BITS = 0x7fffffff /**< Not a sequence. */
} mdl_visit;

/** A stretch of elements: item i of operand k has the offset `offsets[k] + i * strides[k]`. */
typedef struct mdl_run {
    int64_t length;                    /**< At least 1. */
    int64_t offsets[MDL_MAX_OPERANDS]; /**< Where each operand's first item lies. */
    int64_t strides[MDL_MAX_OPERANDS]; /**< The same for all runs, if all operands are strided. */
} mdl_run;

/** Runs of one length that lie evenly apart: run j starts `j * steps[k]` after the first. */
typedef struct mdl_block {
    mdl_run first;                   /**< Run 0. */
    int64_t runs;                    /**< At least 1. */
    int64_t steps[MDL_MAX_OPERANDS]; /**< The same for all blocks, if all operands are strided. */
} mdl_block;

/**
 * An iterator over `count` mappings, broadcast to one shape. It covers share number `part` of
 * `parts` near-equal shares, which together hold each index once; pass 0 and 1 for everything.
 * It skips the indices that lie outside a band, and shares out the others. Fails with
 * #MDL_ERROR_BAD_OPERAND_COUNT, #MDL_ERROR_SHAPE_MISMATCH or #MDL_ERROR_BAD_PART.
 */
MDL_API mdl_status mdl_iterate(size_t count, const mdl_mapping *const *operands, mdl_visit visit,
                               size_t part, size_t parts, mdl_iterator **out);

/**
 * The next run, or NULL at the end. The run belongs to the iterator and lasts until its next call.
 * With a user-defined layout, check mdl_iterator_status() at the end.
 */
MDL_API const mdl_run *mdl_iterator_next(mdl_iterator *iterator);

/**
 * As mdl_iterator_next(), but takes all the next runs that form a block. That saves a call for each
 * run, which counts when runs are short. The two calls may be mixed.
 */
MDL_API const mdl_block *mdl_iterator_next_block(mdl_iterator *iterator);

/** #MDL_ERROR_BROKEN_LAYOUT if the walk ended early at an offset outside a span, else #MDL_OK. */
MDL_API mdl_status mdl_iterator_status(const mdl_iterator *iterator);

/** Goes back to the first run. Ignores NULL. */
MDL_API void mdl_iterator_rewind(mdl_iterator *iterator);

/** Releases an iterator. Ignores NULL. */
MDL_API void mdl_iterator_free(mdl_iterator *iterator);

/** @} */

/** @defgroup copies Copies
 *  @{ */

/**
 * Sets `dst[dst_map(i)] = src[src_map(i)]` for every index i of `dst_map`, as if through a
 * temporary. The source is broadcast to the destination's shape, so a rank-0 source fills it.
 * Elements may have any size and alignment. The destination's gaps are never touched; the source's
 * may be read, but nothing outside its span. A buffer may be NULL if its mapping is empty.
 *
 * A packed, RFP or band destination takes the part that it stores; any other must be unique. A band
 * source reads as zero outside its band.
 *
 * Operands that overlap may need scratch, which is got before anything is written. A strided array
 * that becomes its own permutation, reflection, rotation or shift needs a sixteenth of its size at
 * most, or 1 MiB if that is more; other layouts, and triangles, may need the source's size.
 * Otherwise the call allocates only to check a user-defined or interleaved ragged layout, to hold a
 * zero element of over 256 bytes or options that it overwrites, and for a buffer that speeds up
 * large copies, which it can do without.
 *
 * Fails, with nothing written, with #MDL_ERROR_SHAPE_MISMATCH, #MDL_ERROR_NOT_UNIQUE,
 * #MDL_ERROR_UNDECIDED (uniqueness could not be proven), #MDL_ERROR_BROKEN_LAYOUT, or as
 * mdl_check_buffer() does.
 */
MDL_API mdl_status mdl_copy(void *dst, size_t dst_bytes, const mdl_mapping *dst_map,
                            const void *src, size_t src_bytes, const mdl_mapping *src_map,
                            size_t element_size);

/** The element types that a copy converts between. */
typedef enum mdl_type {
    MDL_TYPE_NONE = 0,            /**< Plain bytes, which are not converted. */
    MDL_TYPE_BOOL = 1,            /**< One byte. Any but 0 is true, and true is written as 1. */
    MDL_TYPE_INT8 = 2,            /**< `int8_t` */
    MDL_TYPE_UINT8 = 3,           /**< `uint8_t` */
    MDL_TYPE_INT16 = 4,           /**< `int16_t` */
    MDL_TYPE_UINT16 = 5,          /**< `uint16_t` */
    MDL_TYPE_INT32 = 6,           /**< `int32_t` */
    MDL_TYPE_UINT32 = 7,          /**< `uint32_t` */
    MDL_TYPE_INT64 = 8,           /**< `int64_t` */
    MDL_TYPE_UINT64 = 9,          /**< `uint64_t` */
    MDL_TYPE_FLOAT16 = 10,        /**< IEEE 754 binary16. */
    MDL_TYPE_BFLOAT16 = 11,       /**< The upper half of a `float`. */
    MDL_TYPE_FLOAT32 = 12,        /**< `float` */
    MDL_TYPE_FLOAT64 = 13,        /**< `double` */
    MDL_TYPE_COMPLEX64 = 14,      /**< Two `float`s, the real part first. */
    MDL_TYPE_COMPLEX128 = 15,     /**< Two `double`s, the real part first. */
    MDL_TYPE_32_BITS = 0x7fffffff /**< Not a type. */
} mdl_type;

/** The bytes of one element, or 0 for #MDL_TYPE_NONE and for an unknown `type`. */
MDL_API size_t mdl_type_size(mdl_type type);

/** NumPy's name for a type as a static string, such as "float32", or else "none". */
MDL_API const char *mdl_type_name(mdl_type type);

/** How a number's bytes lie in memory. The halves of a complex number count separately. */
typedef enum mdl_byte_order {
    MDL_NATIVE_ENDIAN = 0,              /**< As this CPU has them. */
    MDL_LITTLE_ENDIAN = 1,              /**< The lowest byte first. */
    MDL_BIG_ENDIAN = 2,                 /**< The highest byte first. */
    MDL_BYTE_ORDER_32_BITS = 0x7fffffff /**< Not an order. */
} mdl_byte_order;

/** How a value becomes an integer. Either way NaN gives 0. */
typedef enum mdl_rounding {
    MDL_SATURATE = 0, /**< Rounded to nearest even, and clamped to the type's range. */
    MDL_TRUNCATE = 1, /**< As NumPy casts: floats are truncated and clamped; integers wrap. */
    MDL_ROUNDING_32_BITS = 0x7fffffff /**< Not a rounding. */
} mdl_rounding;

/** What fills the destination around a placed source, shown for the source `abc`. */
typedef enum mdl_border {
    MDL_BORDER_NONE = 0,            /**< Nothing is written there. */
    MDL_BORDER_CONSTANT = 1,        /**< `000 abc 000` */
    MDL_BORDER_EDGE = 2,            /**< `aaa abc ccc` */
    MDL_BORDER_WRAP = 3,            /**< `abc abc abc` */
    MDL_BORDER_REFLECT = 4,         /**< `bcb abc bab` */
    MDL_BORDER_SYMMETRIC = 5,       /**< `cba abc cba` */
    MDL_BORDER_32_BITS = 0x7fffffff /**< Not a rule. */
} mdl_border;

/** The part of a matrix that a copy covers. A triangle includes the diagonal. */
typedef enum mdl_region {
    MDL_REGION_ALL = 0,             /**< Everything, at any rank. */
    MDL_REGION_UPPER = 1,           /**< row <= column */
    MDL_REGION_LOWER = 2,           /**< row >= column */
    MDL_REGION_32_BITS = 0x7fffffff /**< Not a region. */
} mdl_region;

/** What the two mappings of a copy count. */
typedef enum mdl_units {
    MDL_IN_ELEMENTS = 0, /**< Each counts its own side's elements. */
    MDL_IN_BYTES =
        1, /**< Both are as mdl_layout_bytes() makes them: the last axis is one element. */
    MDL_UNITS_32_BITS = 0x7fffffff /**< Not a unit. */
} mdl_units;

/**
 * All that a copy can do besides moving bytes. Set `struct_size` and zero what you do not need. The
 * options compose with each other and with every layout, in one pass over memory.
 *
 * **Conversion** gives the same bits on every CPU, in the default floating-point environment. A
 * float is rounded once, to nearest even; subnormals are kept and NaN stays NaN. Equal types keep
 * every bit, unless they are scaled.
 *
 * **Scaling** needs types, and stores `x * scale + bias`. That is worked in `float` if both types
 * are float32 or at most 16 bits wide, else in `double`, and product and sum are each rounded. An
 * imaginary part gets the scale but not the bias. The zeros around a band are scaled like any
 * element. Scales are indexed as the destination is, but may end where a placed source does, unless
 * a border repeats it.
 *
 * **A region** that is the other triangle of a packed or RFP destination writes its mirror image.
 *
 * **Placement** is asked for by `before`, `border` or both. The source is then not broadcast: it
 * has the destination's rank and any extents, and what falls outside the destination is dropped.
 */
typedef struct mdl_copy_options {
    size_t struct_size;            /**< `sizeof(mdl_copy_options)`, so that the struct can grow. */
    mdl_type dst_type;             /**< Give both types, or neither. */
    mdl_type src_type;             /**< Give both types, or neither. */
    mdl_byte_order dst_byte_order; /**< Needs types. */
    mdl_byte_order src_byte_order; /**< Needs types. */
    mdl_rounding rounding;         /**< For an integer destination. */
    mdl_border border;             /**< What to store where a placed source is not. */
    mdl_region region;   /**< In the destination's indices; the rest is not read or written. */
    mdl_units units;     /**< In bytes, the other options ignore the mappings' last axis. */
    const double *scale; /**< `scale_count` factors, or NULL for none. */
    const double *bias;  /**< `scale_count` addends, or NULL for none. */
    size_t scale_count;  /**< 1, or one for each coordinate along `scale_axis`. */
    size_t scale_axis;   /**< An axis of the destination; not read if `scale_count` is 1. */
    /** The destination index, of any sign, of the source's first element. NULL is zeros. */
    const int64_t *before;
    const void *fill; /**< The constant: one destination element, not scaled. NULL is zeros. */
    size_t threads;   /**< As for mdl_plan_run_threads(); 0 means 1. */
} mdl_copy_options;

/**
 * mdl_copy() with `options`, which may be NULL. `element_size` is read only if they give neither
 * types nor #MDL_IN_BYTES. A source that already lies in its place is not moved.
 *
 * Fails, with nothing written, as mdl_copy() does or with #MDL_ERROR_BAD_OPTIONS,
 * #MDL_ERROR_UNKNOWN_TYPE, #MDL_ERROR_COMPLEX_TO_REAL, #MDL_ERROR_SCALE_LENGTH,
 * #MDL_ERROR_AXIS_OUT_OF_RANGE, #MDL_ERROR_EMPTY_SOURCE (a border other than a constant),
 * #MDL_ERROR_RANK_MISMATCH (a placement, or a triangle of no matrix), or
 * (in bytes) #MDL_ERROR_NOT_STRIDED, or #MDL_ERROR_ELEMENT_MISMATCH for a last axis that is not one
 * element.
 */
MDL_API mdl_status mdl_copy_with(void *dst, size_t dst_bytes, const mdl_mapping *dst_map,
                                 const void *src, size_t src_bytes, const mdl_mapping *src_map,
                                 size_t element_size, const mdl_copy_options *options);

/** An immutable, checked list of steps for one copy, which holds no buffers. */
typedef struct mdl_plan mdl_plan;

/** Does the part of mdl_copy() that needs no buffers, and fails as it does. */
MDL_API mdl_status mdl_plan_copy(const mdl_mapping *dst_map, const mdl_mapping *src_map,
                                 size_t element_size, mdl_plan **out);

/** The same for mdl_copy_with(). The plan keeps its own copy of all that `options` points to. */
MDL_API mdl_status mdl_plan_copy_with(const mdl_mapping *dst_map, const mdl_mapping *src_map,
                                      size_t element_size, const mdl_copy_options *options,
                                      mdl_plan **out);

/**
 * The planned copy, on the threads that its options allow. Fails with #MDL_ERROR_BUFFER_TOO_SMALL,
 * or for want of scratch. A user-defined layout that was too large to visit when the plan was made
 * is checked now.
 */
MDL_API mdl_status mdl_plan_run(const mdl_plan *plan, void *dst, size_t dst_bytes, const void *src,
                                size_t src_bytes);

/**
 * Share number `part` of `parts`. The shares write different elements, so they may run in any
 * order or at once, and together they do mdl_plan_run(). Fails as that does, with
 * #MDL_ERROR_BAD_PART, or with #MDL_ERROR_OPERANDS_OVERLAP if the operands may overlap and `parts`
 * is not 1.
 */
MDL_API mdl_status mdl_plan_run_part(const mdl_plan *plan, void *dst, size_t dst_bytes,
                                     const void *src, size_t src_bytes, size_t part, size_t parts);

/**
 * mdl_plan_run() on at most `threads` threads, the calling one included: fewer if the copy is too
 * small to gain, or if a thread cannot start. All have ended when the call returns, so `fork` stays
 * safe. Fails as mdl_plan_run() does, or with #MDL_ERROR_BAD_PART.
 */
MDL_API mdl_status mdl_plan_run_threads(const mdl_plan *plan, void *dst, size_t dst_bytes,
                                        const void *src, size_t src_bytes, size_t threads);

/**
 * One line that names the strategy and axes of each step, with "; " between steps, written as
 * mdl_describe() writes. It holds for operands that do not overlap.
 */
MDL_API size_t mdl_plan_describe(const mdl_plan *plan, char *text, size_t capacity);

/** Releases a plan, which no thread may use afterwards. Ignores NULL. */
MDL_API void mdl_plan_free(mdl_plan *plan);

/** @} */

#ifdef __cplusplus
}
#endif

#endif
