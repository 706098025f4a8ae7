/**
 * @file
 * `std::mdspan` (C++23) and run-time mappings: conversions both ways, and a layout policy that
 * indexes through any handle. The padded layouts are supported where `<mdspan>` has them.
 */
#ifndef MDLAYOUT_MDSPAN_HPP
#define MDLAYOUT_MDSPAN_HPP

#include <mdlayout/mdlayout.hpp>

#include <algorithm>
#include <mdspan>
#include <tuple>

namespace mdl
{

/** @cond */
namespace detail
{

template <class To, class From> To narrow(From value)
{
    check(std::in_range<To>(value) ? MDL_OK : MDL_ERROR_OVERFLOW);
    return static_cast<To>(value);
}

template <class Extents> Extents extents_of(const mapping &m)
{
    using index_type = typename Extents::index_type;
    check(m.rank() == Extents::rank() ? MDL_OK : MDL_ERROR_RANK_MISMATCH);
    narrow<index_type>(std::max(m.size(), m.required_span_size()));
    std::array<index_type, Extents::rank()> extents{};
    for (size_t axis = 0; axis != extents.size(); axis++) {
        extents[axis] = narrow<index_type>(m.extents()[axis]);
        size_t fixed = Extents::static_extent(axis);
        if (fixed != std::dynamic_extent && std::cmp_not_equal(fixed, extents[axis]))
            throw error(MDL_ERROR_SHAPE_MISMATCH);
    }
    return Extents(extents);
}

template <class Layout> constexpr mdl_layout_kind kind_of = MDL_LAYOUT_CUSTOM;
template <> inline constexpr mdl_layout_kind kind_of<std::layout_left> = MDL_LAYOUT_LEFT;
template <> inline constexpr mdl_layout_kind kind_of<std::layout_right> = MDL_LAYOUT_RIGHT;
template <> inline constexpr mdl_layout_kind kind_of<std::layout_stride> = MDL_LAYOUT_STRIDE;
#if __cpp_lib_submdspan >= 202403L
template <size_t Padding>
constexpr mdl_layout_kind kind_of<std::layout_left_padded<Padding>> = MDL_LAYOUT_LEFT_PADDED;
template <size_t Padding>
constexpr mdl_layout_kind kind_of<std::layout_right_padded<Padding>> = MDL_LAYOUT_RIGHT_PADDED;
#endif

// A user-defined layout that calls its own copy of `source`.
template <class Mapping> mapping wrap(const Mapping &source, list<int64_t> extents)
{
    mdl_layout_table table{};
    table.struct_size = sizeof table;
    table.offset = [](void *self, const int64_t *index) noexcept {
        std::array<typename Mapping::index_type, Mapping::extents_type::rank()> narrowed{};
        std::copy_n(index, narrowed.size(), narrowed.begin());
        return static_cast<int64_t>(std::apply(*static_cast<const Mapping *>(self), narrowed));
    };
    table.required_span_size = [](void *self) noexcept {
        return static_cast<int64_t>(static_cast<const Mapping *>(self)->required_span_size());
    };
    table.destroy = [](void *self) noexcept { delete static_cast<Mapping *>(self); };
    table.is_unique = [](void *self) noexcept { return static_cast<Mapping *>(self)->is_unique(); };
    table.is_exhaustive = [](void *self) noexcept {
        return static_cast<Mapping *>(self)->is_exhaustive();
    };
    table.is_strided = [](void *self) noexcept {
        return static_cast<Mapping *>(self)->is_strided();
    };
    auto context = std::make_unique<Mapping>(source);
    mdl_mapping *handle = nullptr;
    check(mdl_layout_custom(extents.size(), extents.data(), &table, context.get(), &handle));
    std::ignore = context.release();
    return mapping(handle);
}

// layout_stride wants positive strides, each at least the one before times that one's extent.
inline bool strides_nest(list<int64_t> extents, list<int64_t> strides)
{
    std::vector<std::pair<int64_t, int64_t>> axes(extents.size());
    for (size_t axis = 0; axis < extents.size(); axis++)
        axes[axis] = {strides[axis], extents[axis]};
    std::ranges::sort(axes);
    std::pair<int64_t, int64_t> inner{1, 1};
    for (const auto &outer : axes) {
        if (outer.first / inner.first < std::max<int64_t>(inner.second, 1))
            return false;
        inner = outer;
    }
    return true;
}

// The strides of `m`, but for those that address nothing, which change if the standard needs it.
inline std::vector<int64_t> standard_strides(const mapping &m)
{
    std::vector<int64_t> strides = m.strides();
    if (strides_nest(m.extents(), strides))
        return strides;
    if (m.size() == 0) {
        std::vector<int64_t> filled(m.extents().begin(), m.extents().end());
        std::ranges::replace(filled, 0, 1);
        return mapping::right(filled).strides();
    }
    for (size_t axis = 0; axis < m.rank(); axis++)
        if (m.extents()[axis] == 1)
            strides[axis] = 1;
    check(strides_nest(m.extents(), strides) ? MDL_OK : MDL_ERROR_NOT_CONVERTIBLE);
    return strides;
}

} // namespace detail
/** @endcond */

/** A layout policy for `std::mdspan` whose layout is any mdl::mapping. */
struct layout_any {
    /** Meets the standard's LayoutMapping requirement. */
    template <class Extents> class mapping
    {
      public:
        /**
         * Throws #MDL_ERROR_RANK_MISMATCH, #MDL_ERROR_SHAPE_MISMATCH for a static extent, or
         * #MDL_ERROR_OVERFLOW if the size or the span does not fit `index_type`.
         */
        explicit mapping(mdl::mapping m)
            : extents_(detail::extents_of<Extents>(m)), runtime_(std::move(m))
        {
        }

        /** The mapping that it calls. */
        const mdl::mapping &runtime() const noexcept
        {
            return runtime_;
        }

        /** @name As in the standard
         *  @{ */
        /** Indices are not checked. `is_strided` is false if a stride does not fit `index_type`. */
        using extents_type = Extents;
        using index_type = typename Extents::index_type;
        using size_type = typename Extents::size_type;
        using rank_type = typename Extents::rank_type;
        using layout_type = layout_any;

        const Extents &extents() const noexcept
        {
            return extents_;
        }
        index_type required_span_size() const noexcept
        {
            return static_cast<index_type>(runtime_.required_span_size());
        }
        template <std::convertible_to<index_type>... Indices>
        index_type operator()(Indices... indices) const noexcept
        {
            static_assert(sizeof...(Indices) == Extents::rank(), "one index for each axis");
            std::array<int64_t, Extents::rank()> index{static_cast<int64_t>(indices)...};
            return static_cast<index_type>(mdl_offset_unchecked(runtime_.get(), index.data()));
        }
        index_type stride(rank_type axis) const
        {
            int64_t result = 0;
            check(mdl_stride(runtime_.get(), axis, &result));
            return detail::narrow<index_type>(result);
        }
        bool is_unique() const noexcept
        {
            return runtime_.is_unique();
        }
        bool is_exhaustive() const noexcept
        {
            return runtime_.is_exhaustive();
        }
        bool is_strided() const noexcept
        {
            std::array<int64_t, Extents::rank()> strides{};
            return mdl_strides(runtime_.get(), strides.data()) == MDL_OK &&
                   std::ranges::all_of(strides,
                                       [](int64_t s) { return std::in_range<index_type>(s); });
        }
        static constexpr bool is_always_unique() noexcept
        {
            return false;
        }
        static constexpr bool is_always_exhaustive() noexcept
        {
            return false;
        }
        static constexpr bool is_always_strided() noexcept
        {
            return false;
        }
        friend bool operator==(const mapping &, const mapping &) noexcept = default;
        /** @} */

      private:
        Extents extents_;
        mdl::mapping runtime_;
    };
};

/**
 * A `std::mdspan` of rank `Rank` over a contiguous range, such as a vector. Throws as
 * mdl_check_buffer() and mdl::layout_any::mapping do.
 */
template <size_t Rank, std::ranges::contiguous_range Range>
auto make_mdspan(Range &&buffer, const mapping &m)
{
    static_assert(std::ranges::borrowed_range<Range>, "the buffer must outlive the mdspan");
    auto *data = std::ranges::data(buffer);
    check(mdl_check_buffer(m.get(), sizeof *data, std::ranges::size(buffer) * sizeof *data));
    return std::mdspan(data, layout_any::mapping<std::dextents<int64_t, Rank>>(m));
}

/**
 * The run-time form of any LayoutMapping. Left, right, stride and padded mappings keep their kind;
 * any other becomes a user-defined layout that holds a copy of `source`.
 */
template <class Mapping> mapping from_std(const Mapping &source)
{
    using layout = typename Mapping::layout_type;
    std::array<int64_t, Mapping::extents_type::rank()> extents{};
    for (size_t axis = 0; axis != extents.size(); axis++)
        extents[axis] = detail::narrow<int64_t>(source.extents().extent(axis));

    if constexpr (std::is_same_v<layout, layout_any>) {
        return source.runtime();
    } else if constexpr (detail::kind_of<layout> == MDL_LAYOUT_CUSTOM) {
        return detail::wrap(source, extents);
    } else {
        auto strides = extents;
        if constexpr (Mapping::extents_type::rank() > 0)
            for (size_t axis = 0; axis != strides.size(); axis++)
                strides[axis] = detail::narrow<int64_t>(source.stride(axis));
        return mapping::stride_relaxed(extents, strides).convert(detail::kind_of<layout>);
    }
}

/**
 * The standard mapping with the offsets of `m`, as in
 * `to_std<std::layout_left, std::dextents<int, 2>>(m)`. Throws as mdl::layout_any::mapping does, or
 * #MDL_ERROR_NOT_CONVERTIBLE if no such mapping meets the standard's preconditions.
 */
template <class Layout, class Extents>
typename Layout::template mapping<Extents> to_std(const mapping &m)
{
    using result = typename Layout::template mapping<Extents>;
    using index_type = typename Extents::index_type;
    constexpr mdl_layout_kind kind = detail::kind_of<Layout>;
    static_assert(kind != MDL_LAYOUT_CUSTOM, "the layout must be one of the standard's");
    const Extents extents = detail::extents_of<Extents>(m);
    const mapping converted = m.convert(kind);

    if constexpr (kind == MDL_LAYOUT_STRIDE) {
        std::array<index_type, Extents::rank()> strides{};
        std::ranges::transform(detail::standard_strides(converted), strides.begin(),
                               detail::narrow<index_type, int64_t>);
        return result(extents, strides);
    } else if constexpr (kind == MDL_LAYOUT_LEFT || kind == MDL_LAYOUT_RIGHT ||
                         Extents::rank() < 2) {
        return result(extents);
    } else {
        constexpr bool left = kind == MDL_LAYOUT_LEFT_PADDED;
        int64_t padding = result::padding_value == std::dynamic_extent
                              ? converted.strides()[left ? 1 : Extents::rank() - 2]
                              : static_cast<int64_t>(result::padding_value);
        padding = std::max<int64_t>(padding, 1);
        const mapping padded = left ? mapping::left_padded(m.extents(), padding)
                                    : mapping::right_padded(m.extents(), padding);
        check(padded == m ? MDL_OK : MDL_ERROR_NOT_CONVERTIBLE);
        // The standard also counts the last column's padding, which the span leaves out.
        constexpr size_t slowest = left ? Extents::rank() - 1 : 0;
        detail::narrow<index_type>(static_cast<uint64_t>(padded.strides()[slowest]) *
                                   static_cast<uint64_t>(m.extents()[slowest]));
        return result(extents, detail::narrow<index_type>(padding));
    }
}

} // namespace mdl

#endif
