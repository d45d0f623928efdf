//! Reads a ledger without the responses to its successes, which are most of its bytes.

use std::{borrow::Cow, path::Path};

use anyhow::Result;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::{LedgerEntry, journal::read_with, may_be_refused};

#[derive(Deserialize)]
struct Glance<'a> {
    #[serde(borrow)]
    path: Cow<'a, str>,
    status: u16,
    response: &'a RawValue,
}

pub(crate) fn read_briefly(path: &Path) -> Result<impl Iterator<Item = Result<LedgerEntry>> + use<>> {
    read_with(path, |line| {
        let Glance { path, status, response } = serde_json::from_str(line)?;
        if may_be_refused(&path, status) {
            return serde_json::from_str(line);
        }
        let start = response.get().as_ptr().addr() - line.as_ptr().addr();
        serde_json::from_str(&[&line[..start], "null", &line[start + response.get().len()..]].concat())
    })
}
