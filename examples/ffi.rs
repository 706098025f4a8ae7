//! Row-major to column-major from Rust, with no crate: declare what you call, and own the handle.
use std::ffi::{c_void, CStr};
use std::mem::{size_of, size_of_val};
use std::os::raw::c_char;
use std::ptr::null_mut;

type Status = i32;
type Handle = *mut c_void;
type Layout = unsafe extern "C" fn(usize, *const i64, *mut Handle) -> Status;

#[link(name = "mdlayout")]
extern "C" {
    fn mdl_status_message(status: Status) -> *const c_char;
    fn mdl_layout_left(rank: usize, extents: *const i64, out: *mut Handle) -> Status;
    fn mdl_layout_right(rank: usize, extents: *const i64, out: *mut Handle) -> Status;
    fn mdl_free(m: Handle);
    fn mdl_copy(
        dst: *mut c_void,
        dst_bytes: usize,
        dst_map: Handle,
        src: *const c_void,
        src_bytes: usize,
        src_map: Handle,
        element_size: usize,
    ) -> Status;
}

fn check(status: Status) -> Result<(), String> {
    match status {
        0 => Ok(()),
        // SAFETY: messages are static strings, and never NULL.
        _ => Err(unsafe { CStr::from_ptr(mdl_status_message(status)) }
            .to_string_lossy()
            .into()),
    }
}

struct Mapping(Handle);

impl Mapping {
    fn new(layout: Layout, extents: &[i64]) -> Result<Mapping, String> {
        let mut handle = null_mut();
        // SAFETY: the pointer and the length come from one slice.
        check(unsafe { layout(extents.len(), extents.as_ptr(), &mut handle) })?;
        Ok(Mapping(handle))
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: this is the handle's only owner.
        unsafe { mdl_free(self.0) }
    }
}

fn copy<T: Copy>(dst: &mut [T], to: &Mapping, src: &[T], from: &Mapping) -> Result<(), String> {
    // SAFETY: the library checks both mappings against the sizes of the slices.
    check(unsafe {
        mdl_copy(
            dst.as_mut_ptr().cast(),
            size_of_val(dst),
            to.0,
            src.as_ptr().cast(),
            size_of_val(src),
            from.0,
            size_of::<T>(),
        )
    })
}

fn main() -> Result<(), String> {
    let by_rows = Mapping::new(mdl_layout_right, &[2, 3])?;
    let by_columns = Mapping::new(mdl_layout_left, &[2, 3])?;
    let rows = [1, 2, 3, 4, 5, 6];
    let mut columns = [0; 6];
    copy(&mut columns, &by_columns, &rows, &by_rows)?;
    assert_eq!(columns, [1, 4, 2, 5, 3, 6]);
    println!("{columns:?}");

    let refusal = copy(&mut columns[..5], &by_columns, &rows, &by_rows).unwrap_err();
    println!("into five items: {refusal}");
    Ok(())
}
