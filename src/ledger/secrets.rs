//! Keeps real credentials out of what a run writes down, wherever in a request they turn up.

use std::{borrow::Cow, collections::BTreeSet, sync::LazyLock};

use parking_lot::Mutex;
use regex::bytes::{Captures, Regex};

pub(crate) const REDACTED: &str = "<redacted>";

/// The shapes of GitHub's, Linear's, OpenAI's and Anthropic's tokens.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?-u)(?:gh[pousr]_|github_pat_|lin_api_|lin_oauth_)\w{30,}|sk-(?:proj|ant)-[\w-]{30,}")
        .expect("the pattern is valid")
});

static ISSUED: Mutex<BTreeSet<Vec<u8>>> = Mutex::new(BTreeSet::new());

/// Marks a token as this process's own, and so safe to write down.
pub(crate) fn issue(token: &str) {
    ISSUED.lock().insert(token.into());
}

pub(super) fn scrub(line: &[u8]) -> Cow<'_, [u8]> {
    let is_issued = |token: &[u8]| ISSUED.lock().contains(token);
    if TOKEN.find_iter(line).all(|found| is_issued(found.as_bytes())) {
        return Cow::Borrowed(line);
    }
    TOKEN.replace_all(
        line,
        |found: &Captures<'_>| if is_issued(&found[0]) { found[0].to_vec() } else { REDACTED.into() },
    )
}
