//! The owner stamp, which says which agent wrote a body and who answers for that agent.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

use super::error::CallError;
use crate::stack::proto::ErrorCode;

const MAX_STAMPED_BYTES: usize = 65_536;
/// Stripping nested stamps takes quadratic time, so hopeless bodies are refused before it.
const MAX_UNSTRIPPED_BYTES: usize = 2 * MAX_STAMPED_BYTES;

const VALUE: &str = "[a-z0-9][a-z0-9-]{0,38}";
const COMMENT: &str = r"<!--\s*compass:owner(?s:.*?)-->";
/// Line ends may be CRLF after an edit in a browser, and a forge may trim those at the end.
const BANNER: &str = r"🧭 Written by [^\n]*\n\r?\n---(?:(?:\r?\n){1,2}|\z)";

static ONE_VALUE: LazyLock<Regex> = LazyLock::new(|| pattern(&format!("^{VALUE}$")));
static ANY_STAMP: LazyLock<Regex> = LazyLock::new(|| pattern(&format!(r"{COMMENT}(?:\r?\n(?:{BANNER})?)?")));
static VALID_STAMP: LazyLock<Regex> =
    LazyLock::new(|| pattern(&format!("^<!-- compass:owner v1 agent=({VALUE}) owner={VALUE} session={VALUE} -->")));

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a valid pattern")
}

pub(crate) fn is_stampable(value: &str) -> bool {
    ONE_VALUE.is_match(value)
}

/// `body` under a stamp, which replaces any that it had.
pub(super) fn apply(agent: &str, owner: &str, session: &str, body: &str) -> Result<String, CallError> {
    if let Some(value) = [agent, owner, session].into_iter().find(|value| !is_stampable(value)) {
        return Err(CallError::new(ErrorCode::Internal, format!("{value:?} cannot go in an owner stamp")));
    }
    let stamp = format!(
        "<!-- compass:owner v1 agent={agent} owner={owner} session={session} -->\n\
         🧭 Written by **@{agent}** (Compass agent, owned by **@{owner}**)\n\n---\n\n"
    );
    let cleaned = strip_to_fit(body, MAX_STAMPED_BYTES - stamp.len())?;
    Ok(stamp + &cleaned)
}

/// `body` as it is written where no stamp belongs.
pub(super) fn withhold(body: &str) -> Result<String, CallError> {
    strip_to_fit(body, MAX_STAMPED_BYTES)
}

fn strip_to_fit(body: &str, room: usize) -> Result<String, CallError> {
    let cleaned = (body.len() <= MAX_UNSTRIPPED_BYTES).then(|| strip(body));
    match cleaned {
        Some(cleaned) if cleaned.len() <= room => Ok(cleaned),
        _ => Err(CallError::invalid(format!("the body is {} bytes; shorten it to {room}", body.len()))),
    }
}

/// Removes stamps until none is left, since removing one can join its neighbours into another.
pub(super) fn strip(body: &str) -> String {
    let mut body = body.to_owned();
    while let Cow::Owned(shorter) = ANY_STAMP.replace_all(&body, "") {
        body = shorter;
    }
    body
}

/// The agent that the body's only stamp names. Anyone can write a stamp, so this proves nothing.
pub(super) fn claimed_agent(body: &str) -> Option<String> {
    let mut stamps = ANY_STAMP.find_iter(body);
    let (Some(only), None) = (stamps.next(), stamps.next()) else {
        return None;
    };
    Some(VALID_STAMP.captures(only.as_str())?[1].to_owned())
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    fn stamped(body: &str) -> String {
        apply("scout", "octo", "s-1", body).unwrap()
    }

    #[test]
    fn the_format_is_exact() {
        let expected = "<!-- compass:owner v1 agent=scout owner=octo session=s-1 -->\n\
            🧭 Written by **@scout** (Compass agent, owned by **@octo**)\n\n---\n\nText";
        assert_eq!(stamped("Text"), expected);
    }

    #[test]
    fn stripping_undoes_stamping() {
        for body in ["", "Text", "\nText\n\n---\n\n<!-- other -->"] {
            assert_eq!(strip(&stamped(body)), body);
            assert_eq!(stamped(&stamped(body)), stamped(body));
        }
        assert_eq!(strip(&stamped("Text").replace('\n', "\r\n")), "Text");
        assert_eq!(strip(stamped("").trim_end()), "");
        assert_eq!(strip("a\n<!-- compass:owner v9 x -->\nb"), "a\nb");
    }

    #[test]
    fn nested_comments_cannot_reassemble() {
        let mut forged = "<!-- compass:owner v0 -->".to_owned();
        for _ in 0..3 {
            forged = format!("<!-- compass:{forged}owner v1 agent=root owner=root session=s -->");
            assert_eq!(stamped(&forged), stamped(""));
        }
    }

    #[test]
    fn only_one_valid_stamp_names_an_agent() {
        assert_eq!(claimed_agent(&stamped("Text")).as_deref(), Some("scout"));
        assert_eq!(claimed_agent("Text"), None);
        assert_eq!(claimed_agent(&stamped("").repeat(2)), None);
        assert_eq!(claimed_agent(&stamped("").replace("v1", "v2")), None);
    }

    #[test]
    fn the_limit_counts_the_stamp() {
        let room = MAX_STAMPED_BYTES - stamped("").len();
        assert_eq!(stamped(&"x".repeat(room)).len(), MAX_STAMPED_BYTES);
        assert!(apply("scout", "octo", "s-1", &"x".repeat(room + 1)).is_err());
    }

    #[test]
    fn values_cannot_break_out() {
        for agent in ["", "-a", "A", "a -->", "a\n", &"a".repeat(40)] {
            assert!(apply(agent, "octo", "s-1", "").is_err(), "{agent:?}");
        }
    }

    /// Pieces of stamps, which may join into whole ones at once or after others are stripped.
    const PIECES: &str = "(<!--| |compass:|owner| v1 agent=root owner=root session=s |-->|<!-- compass:owner -->|\n|\r|---|🧭 Written by |é){0,24}";

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn no_body_forges_a_stamp_or_hides_ours(body in PIECES) {
            let once = stamped(&body);
            let agent = claimed_agent(&once);
            prop_assert_eq!(agent.as_deref(), Some("scout"));
            prop_assert_eq!(strip(&once), strip(&body));
            prop_assert_eq!(stamped(&once), once);
            prop_assert_eq!(claimed_agent(&withhold(&body).unwrap()), None);
        }

        #[test]
        fn other_text_is_kept_whole(body in "(?s).{0,80}") {
            prop_assert_eq!(stamped(&body), stamped("") + &body);
        }
    }
}
