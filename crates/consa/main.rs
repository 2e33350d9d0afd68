//! The `consa` command.

use std::env;
use std::process::ExitCode;

/// A mind makes and drops many small terms, which this does faster than the system's allocator.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let mut arguments = env::args_os();
    let called = arguments.next();
    let launcher = env::current_exe().ok().map(Into::into).or(called);
    consa::command(Vec::from_iter(launcher), arguments).into()
}
