/**
 * @file
 * `std::mdspan` (C++23) and run-time mappings: conversions both ways, a layout policy that indexes
 * through any handle, and copies. The padded layouts and `std::submdspan` are supported where
 * `<mdspan>` has them.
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
    using index_type = Extents::index_type;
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

template <class Mapping, class Layout = Mapping::layout_type>
concept standard_mapping =
    std::same_as<Mapping, typename Layout::template mapping<typename Mapping::extents_type>> &&
    (kind_of<Layout> != MDL_LAYOUT_CUSTOM);

template <class Mapping> using axis_values = std::array<int64_t, Mapping::extents_type::rank()>;

template <class Mapping> axis_values<Mapping> extents_in(const Mapping &source)
{
    axis_values<Mapping> extents{};
    for (size_t axis = 0; axis != extents.size(); axis++)
        extents[axis] = narrow<int64_t>(source.extents().extent(axis));
    return extents;
}

template <class Mapping> axis_values<Mapping> strides_in(const Mapping &source)
{
    axis_values<Mapping> strides{};
    if constexpr (Mapping::extents_type::rank() > 0)
        for (size_t axis = 0; axis != strides.size(); axis++)
            strides[axis] = narrow<int64_t>(source.stride(axis));
    return strides;
}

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

#if __cpp_lib_submdspan >= 202603L
// std::submdspan has reduced each slice to one of these three forms.
template <class Index, class Slice> mdl_slice c_slice(Slice slice)
{
    auto value = [](Index number) { return static_cast<int64_t>(number); };
    if constexpr (std::is_same_v<Slice, std::full_extent_t>)
        return {.kind = MDL_SLICE_ALL, .first = 0, .count = 0, .step = 1};
    else if constexpr (std::is_convertible_v<Slice, Index>)
        return {.kind = MDL_SLICE_AT, .first = value(slice), .count = 0, .step = 1};
    else
        return {.kind = MDL_SLICE_RANGE,
                .first = value(slice.offset),
                .count = value(slice.extent),
                .step = value(slice.stride)};
}
#endif

} // namespace detail

template <class Mapping> mapping from_std(const Mapping &source);
template <class Layout, class Extents> Layout::template mapping<Extents> to_std(const mapping &m);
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
        explicit mapping(const mdl::mapping &m)
            : extents_(detail::extents_of<Extents>(m)), runtime_(m)
        {
        }

        /** From other extents: implicit wherever the extents' own conversion is. Throws likewise.
         */
        template <class Other>
        explicit(!std::is_convertible_v<Other, Extents>) mapping(const mapping<Other> &other)
            requires std::is_constructible_v<Extents, Other>
            : mapping(other.runtime())
        {
        }

        /** The same from a left, right, stride or padded mapping. */
        template <detail::standard_mapping Other>
        explicit(!std::is_convertible_v<typename Other::extents_type, Extents>)
            mapping(const Other &other)
            requires std::is_constructible_v<Extents, typename Other::extents_type>
            : mapping(from_std(other))
        {
        }

        /** To `std::layout_stride` or another standard layout. Throws as mdl::to_std() does. */
        template <detail::standard_mapping Other>
        explicit operator Other() const
            requires std::is_constructible_v<typename Other::extents_type, Extents>
        {
            return to_std<typename Other::layout_type, typename Other::extents_type>(runtime_);
        }

        /** The mapping that it calls. */
        const mdl::mapping &runtime() const noexcept
        {
            return runtime_;
        }

        /** @name As in the standard
         *  @{ */
        /**
         * Indices must lie within the extents; one outside a band throws #MDL_ERROR_NO_OFFSET.
         * `is_strided` is false if a stride does not fit `index_type`. Slices throw as
         * mdl_submapping() fails.
         */
        using extents_type = Extents;
        using index_type = Extents::index_type;
        using size_type = Extents::size_type;
        using rank_type = Extents::rank_type;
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
        index_type operator()(Indices... indices) const
        {
            static_assert(sizeof...(Indices) == Extents::rank(), "one index for each axis");
            std::array<int64_t, Extents::rank()> index{static_cast<int64_t>(indices)...};
            int64_t offset = mdl_offset_unchecked(runtime_.get(), index.data());
            return static_cast<index_type>(offset < 0 ? runtime_.offset(index) : offset);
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
        template <class Other> bool operator==(const mapping<Other> &other) const noexcept
        {
            return runtime_ == other.runtime();
        }
#if __cpp_lib_submdspan >= 202603L
        template <class... Slices> friend auto submdspan_mapping(const mapping &m, Slices... slices)
        {
            using result = mapping<decltype(std::subextents(m.extents(), slices...))>;
            if constexpr ((std::is_same_v<Slices, std::full_extent_t> && ...)) {
                return std::submdspan_mapping_result<result>{m, 0};
            } else {
                auto [view, offset] =
                    m.runtime().submapping({detail::c_slice<index_type>(slices)...});
                return std::submdspan_mapping_result<result>{result(view),
                                                             static_cast<size_t>(offset)};
            }
        }
#endif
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
    using layout = Mapping::layout_type;
    if constexpr (std::is_same_v<layout, layout_any>)
        return source.runtime();
    else if constexpr (detail::kind_of<layout> == MDL_LAYOUT_CUSTOM)
        return detail::wrap(source, detail::extents_in(source));
    else
        return mapping::stride_relaxed(detail::extents_in(source), detail::strides_in(source))
            .convert(detail::kind_of<layout>);
}

/**
 * The standard mapping with the offsets of `m`, as in
 * `to_std<std::layout_left, std::dextents<int, 2>>(m)`. Throws as mdl::layout_any::mapping does, or
 * #MDL_ERROR_NOT_CONVERTIBLE if no such mapping meets the standard's preconditions.
 */
template <class Layout, class Extents> Layout::template mapping<Extents> to_std(const mapping &m)
{
    using result = Layout::template mapping<Extents>;
    using index_type = Extents::index_type;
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

/** @cond */
namespace detail
{

// A copy needs no particular kind, nor a shared handle, so a standard mapping costs one allocation.
template <class Mapping> auto handle_of(const Mapping &source)
{
    if constexpr (standard_mapping<Mapping>) {
        mdl_mapping *handle = nullptr;
        check(mdl_layout_stride_relaxed(Mapping::extents_type::rank(), extents_in(source).data(),
                                        strides_in(source).data(), &handle));
        return std::unique_ptr<mdl_mapping, void (*)(mdl_mapping *)>(handle, mdl_free);
    } else {
        return from_std(source);
    }
}

template <class Mdspan> std::span<typename Mdspan::element_type> buffer_of(const Mdspan &array)
{
    static_assert(std::is_convertible_v<typename Mdspan::accessor_type,
                                        std::default_accessor<typename Mdspan::element_type>>,
                  "copies go straight to memory, so they cannot use this accessor");
    return {array.data_handle(), static_cast<size_t>(array.mapping().required_span_size())};
}

} // namespace detail
/** @endcond */

/**
 * mdl_copy_with() between two `std::mdspan`s of any layouts, as in
 * `mdl::copy(floats, bytes, {.scale = {1 / 255.0}})`. The destination comes first. The elements are
 * numbers, or else of one trivially copyable type.
 */
template <class T, class... DstParts, class U, class... SrcParts>
void copy(const std::mdspan<T, DstParts...> &dst, const std::mdspan<U, SrcParts...> &src,
          const copy_options<std::type_identity_t<T>> &options = {})
{
    detail::copy(detail::buffer_of(dst), detail::handle_of(dst.mapping()).get(),
                 detail::buffer_of(src), detail::handle_of(src.mapping()).get(),
                 detail::c_options<T, std::remove_const_t<U>>(options, dst.rank()));
}

/** A plan for mdl::copy() between `std::mdspan`s, made as `mdl::mdspan_plan plan(dst, src)`. */
template <class Dst, class Src> class mdspan_plan
{
    using dst_element = Dst::value_type;

  public:
    /** Plans for the mappings of `dst` and `src`, and does not touch or keep their data. */
    mdspan_plan(const Dst &dst, const Src &src, const copy_options<dst_element> &options = {})
        : dst_map_(dst.mapping()), src_map_(src.mapping()),
          plan_(from_std(dst_map_), from_std(src_map_), options)
    {
    }

    /** @name As in mdl::plan
     *  @{ */
    /** Arrays with other mappings than the planned ones give #MDL_ERROR_SHAPE_MISMATCH. */
    void run(const Dst &dst, const Src &src) const
    {
        check_mappings(dst, src);
        plan_.run(detail::buffer_of(dst), detail::buffer_of(src));
    }
    void run_part(const Dst &dst, const Src &src, size_t part, size_t parts) const
    {
        check_mappings(dst, src);
        plan_.run_part(detail::buffer_of(dst), detail::buffer_of(src), part, parts);
    }
    std::string describe() const
    {
        return plan_.describe();
    }
    /** @} */

  private:
    void check_mappings(const Dst &dst, const Src &src) const
    {
        if (dst.mapping() != dst_map_ || src.mapping() != src_map_)
            throw error(MDL_ERROR_SHAPE_MISMATCH);
    }

    Dst::mapping_type dst_map_;
    Src::mapping_type src_map_;
    plan<dst_element, typename Src::value_type> plan_;
};

} // namespace mdl

#endif
