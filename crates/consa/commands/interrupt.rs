//! The Ctrl-C that lets a command finish its files.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};

use signal_hook::consts::SIGINT;
use signal_hook::flag;

/// The exit status after Ctrl-C, as shells give it.
pub(super) const INTERRUPTED: u8 = 130;

/// Whether Ctrl-C has been pressed since this was first asked. A second one ends the process at once.
pub(super) fn is_interrupted() -> bool {
    static PRESSED: LazyLock<Arc<AtomicBool>> = LazyLock::new(|| {
        let pressed = Arc::new(AtomicBool::new(false));
        // Where a handler cannot be set, Ctrl-C keeps its usual effect.
        let _ = flag::register_conditional_shutdown(SIGINT, INTERRUPTED.into(), pressed.clone())
            .and_then(|_| flag::register(SIGINT, pressed.clone()));
        pressed
    });
    PRESSED.load(Ordering::Relaxed)
}
