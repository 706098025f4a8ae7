/* Symbols for mdlayout.f90 to call. Compile this with your Fortran compiler's C companion. */
#include <mdlayout/cfi.h>

mdl_status mdl_fortran_from_cfi(const CFI_cdesc_t *array, mdl_array *out)
{
    return mdl_from_cfi(array, out);
}

mdl_status mdl_fortran_from_cfi_bytes(const CFI_cdesc_t *array, mdl_array *out)
{
    return mdl_from_cfi_bytes(array, out);
}

mdl_status mdl_fortran_copy_cfi(const CFI_cdesc_t *dst, const CFI_cdesc_t *src)
{
    return mdl_copy_cfi(dst, src);
}

mdl_status mdl_fortran_array_copy(const mdl_array *dst, const mdl_array *src)
{
    return mdl_array_copy(dst, src);
}

mdl_status mdl_fortran_copy_cfi_with(const CFI_cdesc_t *dst, const CFI_cdesc_t *src,
                                     const mdl_copy_options *options)
{
    return mdl_copy_cfi_with(dst, src, options);
}

mdl_status mdl_fortran_array_copy_with(const mdl_array *dst, const mdl_array *src,
                                       const mdl_copy_options *options)
{
    return mdl_array_copy_with(dst, src, options);
}

mdl_type mdl_fortran_cfi_type(const CFI_cdesc_t *array)
{
    return mdl_cfi_type(array);
}
