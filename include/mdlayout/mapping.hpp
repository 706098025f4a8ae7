/**
 * @file
 * An owning C++20 wrapper for mappings. Failures throw mdl::error. For any call that it lacks, pass
 * mdl::mapping::get() to the C function.
 */
#ifndef MDLAYOUT_MAPPING_HPP
#define MDLAYOUT_MAPPING_HPP

#include <mdlayout/mdlayout.h>

#include <array>
#include <concepts>
#include <functional>
#include <initializer_list>
#include <memory>
#include <ranges>
#include <span>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

/** The C++ interface. */
namespace mdl
{

/** A failed call. `what()` is its mdl_status_message(). */
class error : public std::runtime_error
{
  public:
    /** The exception for `status`. */
    explicit error(mdl_status status) : runtime_error(mdl_status_message(status)), status_(status)
    {
    }

    /** The cause. */
    mdl_status status() const noexcept
    {
        return status_;
    }

  private:
    mdl_status status_;
};

/** Throws mdl::error unless `status` is #MDL_OK. */
inline void check(mdl_status status)
{
    if (status != MDL_OK)
        throw error(status);
}

/** A parameter that takes `{2, 3}` as well as any contiguous range. It owns nothing. */
template <class T> struct list : std::span<const T> {
    /** From a vector, array or span. */
    template <std::ranges::contiguous_range Range>
    list(const Range &items) : std::span<const T>(items)
    {
    }

    /** From a braced list, which lives until the call ends. */
    list(std::initializer_list<T> items) : std::span<const T>(items.begin(), items.size()) {}
};

/** @cond */
namespace detail
{

// A shared_ptr whose moves are copies, so that a moved-from owner still works.
template <class T> class shared_handle
{
  public:
    shared_handle() = default;
    shared_handle(T *handle, void (*release)(T *)) : pointer_(handle, release) {}
    shared_handle(const shared_handle &) noexcept = default;
    shared_handle &operator=(const shared_handle &) noexcept = default;

    const T *get() const noexcept
    {
        return pointer_.get();
    }

  private:
    std::shared_ptr<T> pointer_;
};

template <class T>
std::string text_of(size_t (*describe)(const T *, char *, size_t), const T *handle)
{
    std::string text(describe(handle, nullptr, 0), '\0');
    describe(handle, text.data(), text.size() + 1);
    return text;
}

} // namespace detail
/** @endcond */

/**
 * An immutable mapping. Copies share one handle, so they are cheap and never throw, and a move
 * leaves its source as it was. Each member is the C function of the same name, and `std::hash`
 * calls mdl_hash().
 */
class mapping
{
  public:
    /** Takes over a handle, which must not be NULL. */
    explicit mapping(mdl_mapping *handle) : handle_(handle, mdl_free)
    {
        check(handle ? MDL_OK : MDL_ERROR_NULL_POINTER);
    }

    /** Calls a C function whose last parameter receives a mapping: `make(mdl_flip, m.get(), 0)`. */
    template <class... Parameters, class... Arguments>
    static mapping make(mdl_status (*function)(Parameters...), Arguments... arguments)
    {
        mdl_mapping *handle = nullptr;
        check(function(arguments..., &handle));
        return mapping(handle);
    }

    /** @name Layouts
     *  @{ */
    /** Strides, levels or a tile of another rank than the extents give #MDL_ERROR_RANK_MISMATCH. */
    static mapping left(list<int64_t> extents)
    {
        return make(mdl_layout_left, extents.size(), extents.data());
    }
    static mapping right(list<int64_t> extents)
    {
        return make(mdl_layout_right, extents.size(), extents.data());
    }
    static mapping left_padded(list<int64_t> extents, int64_t padding)
    {
        return make(mdl_layout_left_padded, extents.size(), extents.data(), padding);
    }
    static mapping right_padded(list<int64_t> extents, int64_t padding)
    {
        return make(mdl_layout_right_padded, extents.size(), extents.data(), padding);
    }
    static mapping stride(list<int64_t> extents, list<int64_t> strides)
    {
        check_ranks(extents.size(), strides.size());
        return make(mdl_layout_stride, extents.size(), extents.data(), strides.data());
    }
    static mapping stride_relaxed(list<int64_t> extents, list<int64_t> strides)
    {
        check_ranks(extents.size(), strides.size());
        return make(mdl_layout_stride_relaxed, extents.size(), extents.data(), strides.data());
    }
    static mapping blas_packed(int64_t n, mdl_triangle triangle, mdl_order order)
    {
        return make(mdl_layout_blas_packed, n, triangle, order);
    }
    static mapping rfp(int64_t n, mdl_triangle triangle, bool transposed = false)
    {
        return make(mdl_layout_rfp, n, triangle, transposed);
    }
    static mapping band(int64_t rows, int64_t columns, int64_t lower, int64_t upper,
                        mdl_band_order order = MDL_BAND_BY_COLUMNS, int64_t leading_dimension = 0)
    {
        return make(mdl_layout_band, rows, columns, lower, upper, order, leading_dimension);
    }
    static mapping blocked(list<int64_t> extents, const std::vector<std::vector<mdl_level>> &levels)
    {
        check_ranks(extents.size(), levels.size());
        std::vector<size_t> counts;
        std::vector<mdl_level> all;
        for (const std::vector<mdl_level> &axis : levels) {
            counts.push_back(axis.size());
            all.insert(all.end(), axis.begin(), axis.end());
        }
        return make(mdl_layout_blocked, extents.size(), extents.data(), counts.data(), all.data());
    }
    static mapping tiled(list<int64_t> extents, list<int64_t> tile,
                         mdl_order tile_order = MDL_ROW_MAJOR,
                         mdl_order element_order = MDL_ROW_MAJOR)
    {
        check_ranks(extents.size(), tile.size());
        return make(mdl_layout_tiled, extents.size(), extents.data(), tile.data(), tile_order,
                    element_order);
    }
    static mapping tagged(list<int64_t> extents, const std::string &tag)
    {
        return make(mdl_layout_tagged, extents.size(), extents.data(), tag.c_str());
    }
    /** @} */

    /** The handle, which lives as long as any copy of this object. */
    const mdl_mapping *get() const noexcept
    {
        return handle_.get();
    }

    /** @name Queries
     *  @{ */
    /**
     * An index of the wrong length gives #MDL_ERROR_RANK_MISMATCH, one outside the extents
     * #MDL_ERROR_INDEX_OUT_OF_RANGE, and one outside a band #MDL_ERROR_NO_OFFSET.
     */
    mdl_layout_kind kind() const noexcept
    {
        return mdl_kind(get());
    }
    size_t rank() const noexcept
    {
        return mdl_rank(get());
    }
    std::span<const int64_t> extents() const noexcept
    {
        return {mdl_extents(get()), rank()};
    }
    int64_t size() const noexcept
    {
        return mdl_size(get());
    }
    int64_t required_span_size() const noexcept
    {
        return mdl_required_span_size(get());
    }
    int64_t origin() const noexcept
    {
        return mdl_origin(get());
    }
    bool is_unique() const noexcept
    {
        return mdl_is_unique(get());
    }
    bool is_exhaustive() const noexcept
    {
        return mdl_is_exhaustive(get());
    }
    bool is_strided() const noexcept
    {
        return mdl_is_strided(get());
    }
    int64_t offset(list<int64_t> index) const
    {
        check_ranks(rank(), index.size());
        int64_t result = mdl_offset(get(), index.data());
        if (result < 0) {
            check(mdl_check_index(rank(), extents().data(), index.data()));
            throw error(kind() == MDL_LAYOUT_CUSTOM ? MDL_ERROR_BROKEN_LAYOUT
                                                    : MDL_ERROR_NO_OFFSET);
        }
        return result;
    }
    int64_t operator()(std::integral auto... index) const
    {
        return offset({static_cast<int64_t>(index)...});
    }
    std::vector<int64_t> index(int64_t offset) const
    {
        std::vector<int64_t> result(rank());
        check(mdl_index(get(), offset, result.data()));
        return result;
    }
    std::vector<int64_t> strides() const
    {
        std::vector<int64_t> result(rank());
        check(mdl_strides(get(), result.data()));
        return result;
    }
    std::string describe() const
    {
        return detail::text_of(mdl_describe, get());
    }
    friend bool operator==(const mapping &a, const mapping &b) noexcept
    {
        return mdl_equal(a.get(), b.get());
    }
    /** @} */

    /** @name Views
     *  @{ */
    /** `submapping` and `whole_blocks` also return the offset to add to the data pointer. */
    std::pair<mapping, int64_t> submapping(list<mdl_slice> slices) const
    {
        mdl_mapping *handle = nullptr;
        int64_t shift = 0;
        check(mdl_submapping(get(), slices.size(), slices.data(), &handle, &shift));
        return {mapping(handle), shift};
    }
    std::pair<mapping, int64_t> whole_blocks() const
    {
        mdl_mapping *handle = nullptr;
        int64_t shift = 0;
        check(mdl_whole_blocks(get(), &handle, &shift));
        return {mapping(handle), shift};
    }
    mapping permute(list<size_t> axes) const
    {
        return make(mdl_permute, get(), axes.size(), axes.data());
    }
    mapping transpose() const
    {
        return make(mdl_transpose, get());
    }
    mapping flip(size_t axis) const
    {
        return make(mdl_flip, get(), axis);
    }
    mapping broadcast(list<int64_t> shape) const
    {
        return make(mdl_broadcast, get(), shape.size(), shape.data());
    }
    mapping reshape(list<int64_t> shape, mdl_order order = MDL_ROW_MAJOR) const
    {
        return make(mdl_reshape, get(), shape.size(), shape.data(), order);
    }
    mapping convert(mdl_layout_kind to) const
    {
        return make(mdl_convert, get(), to);
    }
    /** @} */

  private:
    static void check_ranks(size_t a, size_t b)
    {
        check(a == b ? MDL_OK : MDL_ERROR_RANK_MISMATCH);
    }

    detail::shared_handle<mdl_mapping> handle_;
};

} // namespace mdl

/** @cond */
template <> struct std::hash<mdl::mapping> {
    size_t operator()(const mdl::mapping &m) const noexcept
    {
        return static_cast<size_t>(mdl_hash(m.get()));
    }
};
/** @endcond */

#endif
