/**
 * @file
 * Typed copies and plans for C++20, which convert from one element type to the other.
 */
#ifndef MDLAYOUT_COPY_HPP
#define MDLAYOUT_COPY_HPP

#include <mdlayout/mapping.hpp>

#include <complex>
#include <optional>

namespace mdl
{

/**
 * The library's name for `T`, or #MDL_TYPE_NONE if a copy can only move it. Specialise it for a
 * class that holds one such number, such as your own half-precision type.
 */
template <class T> inline constexpr mdl_type type_of = MDL_TYPE_NONE;

/** @cond */
template <std::integral T>
inline constexpr mdl_type type_of<T> =
    std::is_same_v<T, bool> ? MDL_TYPE_BOOL
    : sizeof(T) == 1        ? (std::is_signed_v<T> ? MDL_TYPE_INT8 : MDL_TYPE_UINT8)
    : sizeof(T) == 2        ? (std::is_signed_v<T> ? MDL_TYPE_INT16 : MDL_TYPE_UINT16)
    : sizeof(T) == 4        ? (std::is_signed_v<T> ? MDL_TYPE_INT32 : MDL_TYPE_UINT32)
    : sizeof(T) == 8        ? (std::is_signed_v<T> ? MDL_TYPE_INT64 : MDL_TYPE_UINT64)
                            : MDL_TYPE_NONE;
template <> inline constexpr mdl_type type_of<float> = MDL_TYPE_FLOAT32;
template <> inline constexpr mdl_type type_of<double> = MDL_TYPE_FLOAT64;
template <> inline constexpr mdl_type type_of<std::complex<float>> = MDL_TYPE_COMPLEX64;
template <> inline constexpr mdl_type type_of<std::complex<double>> = MDL_TYPE_COMPLEX128;
#if defined(__STDCPP_FLOAT16_T__) || (defined(__clang__) && defined(__FLT16_MAX__))
template <> inline constexpr mdl_type type_of<_Float16> = MDL_TYPE_FLOAT16;
#endif
#ifdef __STDCPP_BFLOAT16_T__
template <> inline constexpr mdl_type type_of<decltype(0.0bf16)> = MDL_TYPE_BFLOAT16;
#endif
/** @endcond */

/**
 * #mdl_copy_options for a destination of `T`. Name what you need, in this order, as in
 * `{.scale = {1 / 255.0}, .threads = 2}`.
 */
template <class T> struct copy_options {
    // NOLINTBEGIN(readability-redundant-member-init): without `{}`, compilers warn of omissions.
    std::vector<double> scale{}; /**< None, one, or one for each position along `scale_axis`. */
    std::vector<double> bias{};  /**< None, or as many as the scales if there are any. */
    size_t scale_axis = 0;       /**< An axis of the destination. */
    mdl_rounding rounding = MDL_SATURATE; /**< #MDL_TRUNCATE is nearer to `static_cast`. */
    mdl_byte_order dst_byte_order = MDL_NATIVE_ENDIAN; /**< Applies to numbers only. */
    mdl_byte_order src_byte_order = MDL_NATIVE_ENDIAN; /**< Applies to numbers only. */
    std::vector<int64_t> before{};       /**< None, or the index at which the source starts. */
    mdl_border border = MDL_BORDER_NONE; /**< What fills the rest of the destination. */
    std::optional<T> fill{};             /**< A constant border's element, in place of zeros. */
    mdl_region region = MDL_REGION_ALL;  /**< One triangle of a matrix, or everything. */
    size_t threads = 1;                  /**< The most to use. */
    // NOLINTEND(readability-redundant-member-init)
};

/** @cond */
namespace detail
{

template <class Dst, class Src> mdl_copy_options c_options()
{
    static_assert(std::is_trivially_copyable_v<Dst>, "copies move bytes");
    static_assert(std::is_same_v<Dst, Src> ||
                      (type_of<Dst> != MDL_TYPE_NONE && type_of<Src> != MDL_TYPE_NONE),
                  "only numbers convert: see mdl::type_of");
    mdl_copy_options result{};
    result.struct_size = sizeof result;
    result.dst_type = type_of<Dst>;
    result.src_type = type_of<Src>;
    return result;
}

// The result points into `options`.
template <class Dst, class Src>
mdl_copy_options c_options(const copy_options<Dst> &options, size_t rank)
{
    const std::vector<double> &scale = options.scale;
    const std::vector<double> &bias = options.bias;
    const std::vector<int64_t> &before = options.before;
    if (!scale.empty() && !bias.empty() && scale.size() != bias.size())
        throw error(MDL_ERROR_SCALE_LENGTH);
    if (!before.empty() && before.size() != rank)
        throw error(MDL_ERROR_RANK_MISMATCH);
    mdl_copy_options result = c_options<Dst, Src>();
    result.dst_byte_order = options.dst_byte_order;
    result.src_byte_order = options.src_byte_order;
    result.rounding = options.rounding;
    result.border = options.border;
    result.region = options.region;
    result.scale = scale.empty() ? nullptr : scale.data();
    result.bias = bias.empty() ? nullptr : bias.data();
    result.scale_count = scale.empty() ? bias.size() : scale.size();
    result.scale_axis = options.scale_axis;
    result.before = before.empty() ? nullptr : before.data();
    result.fill = options.fill ? std::addressof(*options.fill) : nullptr;
    result.threads = options.threads;
    return result;
}

template <class Dst, class Src>
void copy(Dst &&dst, const mdl_mapping *dst_map, const Src &src, const mdl_mapping *src_map,
          const mdl_copy_options &options)
{
    auto *to = std::ranges::data(dst);
    auto *from = std::ranges::data(src);
    check(mdl_copy_with(to, std::ranges::size(dst) * sizeof *to, dst_map, from,
                        std::ranges::size(src) * sizeof *from, src_map, sizeof *to, &options));
}

} // namespace detail
/** @endcond */

/**
 * mdl_copy_with() between contiguous ranges, such as vectors or spans. Their elements are numbers,
 * or else of one trivially copyable type.
 */
template <std::ranges::contiguous_range Dst, std::ranges::contiguous_range Src,
          class T = std::ranges::range_value_t<Dst>>
void copy(Dst &&dst, const mapping &dst_map, const Src &src, const mapping &src_map)
{
    detail::copy(dst, dst_map.get(), src, src_map.get(),
                 detail::c_options<T, std::ranges::range_value_t<Src>>());
}

/** The same with options. */
template <std::ranges::contiguous_range Dst, std::ranges::contiguous_range Src>
void copy(Dst &&dst, const mapping &dst_map, const Src &src, const mapping &src_map,
          const copy_options<std::ranges::range_value_t<Dst>> &options)
{
    using std::ranges::range_value_t;
    detail::copy(
        dst, dst_map.get(), src, src_map.get(),
        detail::c_options<range_value_t<Dst>, range_value_t<Src>>(options, dst_map.rank()));
}

/** An immutable #mdl_plan from elements of `Src` to elements of `Dst`. Copies share one handle. */
template <class Dst, class Src = Dst> class plan
{
  public:
    /** mdl_plan_copy_with(). */
    plan(const mapping &dst_map, const mapping &src_map, const copy_options<Dst> &options = {})
    {
        const mdl_copy_options c_options = detail::c_options<Dst, Src>(options, dst_map.rank());
        mdl_plan *handle = nullptr;
        check(mdl_plan_copy_with(dst_map.get(), src_map.get(), sizeof(Dst), &c_options, &handle));
        handle_ = detail::shared_handle(handle, mdl_plan_free);
    }

    /** mdl_plan_run(). */
    void run(std::span<Dst> dst, std::span<const Src> src) const
    {
        check(mdl_plan_run(get(), dst.data(), dst.size_bytes(), src.data(), src.size_bytes()));
    }

    /** mdl_plan_run_part(). */
    void run_part(std::span<Dst> dst, std::span<const Src> src, size_t part, size_t parts) const
    {
        check(mdl_plan_run_part(get(), dst.data(), dst.size_bytes(), src.data(), src.size_bytes(),
                                part, parts));
    }

    /** mdl_plan_describe(). */
    std::string describe() const
    {
        return detail::text_of(mdl_plan_describe, get());
    }

    /** The handle, which lives as long as any copy of this object. */
    const mdl_plan *get() const noexcept
    {
        return handle_.get();
    }

  private:
    detail::shared_handle<mdl_plan> handle_;
};

} // namespace mdl

#endif
