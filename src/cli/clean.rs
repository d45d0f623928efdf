use anyhow::Result;

use super::GREEN;
use crate::{
    fixture::{cache, clean::clean},
    report::{count, terminal::Terminal},
};

pub(super) fn run() -> Result<u8> {
    let folder = cache::locate()?;
    let cleaned = clean(&folder)?;
    let spared = if cleaned.in_use > 0 { format!("; runs are using {} more", cleaned.in_use) } else { String::new() };
    Terminal::default().print(&format!(
        "removed {} from {}{spared}",
        count(cleaned.removed, "folder"),
        folder.display()
    ));
    Ok(GREEN)
}
