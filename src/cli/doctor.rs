use anyhow::Result;

use super::{GREEN, HOST_CANNOT};
use crate::{
    fixture::doctor::CHECKS,
    report::terminal::{Terminal, badge},
    seal::signals,
};

pub(super) fn run() -> Result<u8> {
    signals::stop_on_interrupt()?;
    let (terminal, mut status, mut can_seal) = (Terminal::default(), GREEN, true);
    for (index, check) in CHECKS.iter().enumerate() {
        let name = check.name;
        if check.needs_seal && !can_seal {
            terminal.print(&format!("{} {name}: cannot be tried without a seal", badge("?", false)));
            continue;
        }
        let spinner = terminal.spinner(name);
        let found = (check.attempt)();
        drop(spinner);
        signals::check()?;
        can_seal &= index > 0 || found.is_ok();
        terminal.print(&match found {
            Ok(found) => format!("{} {name}: {found}", badge("ok", true)),
            Err(error) if check.required => {
                status = HOST_CANNOT;
                format!("{} {name}: {error:#}", badge("fails", false))
            }
            Err(error) => format!("{} {name}: {error:#}", badge("lacks", false)),
        });
    }
    Ok(status)
}
