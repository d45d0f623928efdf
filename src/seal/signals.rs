//! What the launcher does with signals while seals run.

use std::sync::atomic::{AtomicI32, Ordering};

use anyhow::Result;
use parking_lot::Mutex;
use signal_hook::{
    consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2},
    iterator::{Signals, SignalsInfo, exfiltrator::WithOrigin},
    low_level::siginfo::Cause,
};

use super::Channel;

pub(super) const HANDLED: [i32; 6] = [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2];

static LIVE: Mutex<Vec<(u32, Channel)>> = Mutex::new(Vec::new());
static RECEIVED: AtomicI32 = AtomicI32::new(0);

#[derive(Debug, thiserror::Error)]
#[error("interrupted")]
pub(crate) struct Interrupted(pub i32);

/// Fails once [`stop_on_interrupt`] has seen a signal.
pub(crate) fn check() -> Result<(), Interrupted> {
    match RECEIVED.load(Ordering::SeqCst) {
        0 => Ok(()),
        signal => Err(Interrupted(signal)),
    }
}

/// Makes a signal end every seal, so that the launcher exits only once they are gone.
/// A second signal exits at once.
pub(crate) fn stop_on_interrupt() -> Result<()> {
    let mut signals = Signals::new([SIGHUP, SIGINT, SIGTERM])?;
    std::thread::spawn(move || {
        for signal in signals.forever() {
            if RECEIVED.swap(signal, Ordering::SeqCst) != 0 {
                std::process::exit(128 + signal);
            }
            LIVE.lock().iter().for_each(|(_, channel)| channel.hang_up());
        }
    });
    Ok(())
}

/// Passes signals on to a seal's worker. The terminal's own reach the command directly.
pub(crate) fn forward(to: Channel) -> Result<()> {
    let mut signals = SignalsInfo::<WithOrigin>::new(HANDLED)?;
    std::thread::spawn(move || {
        for origin in signals.forever() {
            if origin.cause != Cause::Kernel || origin.signal == SIGHUP {
                let _ = to.send(&origin.signal);
            }
        }
    });
    Ok(())
}

pub(super) fn register(keeper: u32, channel: Channel) -> Result<(), Interrupted> {
    LIVE.lock().push((keeper, channel));
    check()
}

pub(super) fn unregister(keeper: u32) {
    LIVE.lock().retain(|(id, _)| *id != keeper);
}
