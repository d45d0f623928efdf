//! Fails calls locally while a forge's rate limit is spent, or nearly so.

use std::time::{Duration, SystemTime};

use parking_lot::Mutex;
use reqwest::header::HeaderMap;

/// Requests left unspent, for whatever else uses the identity.
const RESERVE: u64 = 10;
const DEFAULT_CLOSURE: Duration = Duration::from_mins(1);

/// The headers in which a forge reports its rate limit.
pub(super) struct Quota {
    remaining: &'static str,
    reset: &'static str,
    since_epoch: fn(u64) -> Duration,
}

impl Quota {
    pub(super) const GITHUB: Self =
        Self { remaining: "x-ratelimit-remaining", reset: "x-ratelimit-reset", since_epoch: Duration::from_secs };
    pub(super) const LINEAR: Self = Self {
        remaining: "x-ratelimit-requests-remaining",
        reset: "x-ratelimit-requests-reset",
        since_epoch: Duration::from_millis,
    };
}

/// What a reply says about the rate limit, apart from its headers.
#[derive(Clone, Copy)]
pub(super) enum Signal {
    Success,
    /// A refusal that is a rate limit if the headers say so.
    MaybeLimited,
    Limited,
    Unrelated,
}

pub(super) struct Gate {
    quota: Quota,
    reopens_at: Mutex<Option<SystemTime>>,
}

impl Gate {
    pub(super) fn new(quota: Quota) -> Self {
        Self { quota, reopens_at: Mutex::default() }
    }

    pub(super) fn closed_for(&self, now: SystemTime) -> Option<Duration> {
        let reopens_at = (*self.reopens_at.lock())?;
        reopens_at.duration_since(now).ok().filter(|wait| !wait.is_zero())
    }

    /// Closes the gate if this reply calls for it, and then says for how long.
    pub(super) fn observe(&self, signal: Signal, headers: &HeaderMap, now: SystemTime) -> Option<Duration> {
        let text = |name| headers.get(name)?.to_str().ok();
        let number = |name| text(name)?.parse::<u64>().ok();
        let remaining = number(self.quota.remaining);
        let retry_after = text("retry-after");
        let closes = match signal {
            Signal::MaybeLimited => retry_after.is_some() || remaining == Some(0),
            Signal::Success => remaining.is_some_and(|left| left <= RESERVE),
            Signal::Limited => true,
            Signal::Unrelated => false,
        };
        if !closes {
            return None;
        }
        let asked = retry_after.and_then(|value| match value.parse() {
            Ok(seconds) => now.checked_add(Duration::from_secs(seconds)),
            Err(_) => httpdate::parse_http_date(value).ok(),
        });
        let reset = number(self.quota.reset)
            .and_then(|count| SystemTime::UNIX_EPOCH.checked_add((self.quota.since_epoch)(count)));
        let until = [asked, reset].into_iter().flatten().find(|time| *time >= now).unwrap_or(now + DEFAULT_CLOSURE);
        // Replies can arrive out of order, so a closure is never shortened.
        let mut reopens_at = self.reopens_at.lock();
        *reopens_at = (*reopens_at).max(Some(until));
        reopens_at.and_then(|time| time.duration_since(now).ok())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const REMAINING: &str = "x-ratelimit-remaining";
    const RESET: (&str, &str) = ("x-ratelimit-reset", "1100");

    /// The seconds for which one reply, seen at second 1000, closes a gate.
    fn closure(signal: Signal, headers: &[(&str, &str)]) -> Option<u64> {
        let now = SystemTime::UNIX_EPOCH + Duration::from_secs(1000);
        let headers = headers.iter().map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap())).collect();
        let gate = Gate::new(Quota::GITHUB);
        let wait = gate.observe(signal, &headers, now);
        assert_eq!(gate.closed_for(now), wait);
        assert_eq!(gate.closed_for(now + wait.unwrap_or_default()), None);
        wait.map(|wait| wait.as_secs())
    }

    #[test]
    fn a_success_closes_it_at_the_reserve() {
        assert_eq!(closure(Signal::Success, &[(REMAINING, "11"), RESET]), None);
        assert_eq!(closure(Signal::Success, &[(REMAINING, "10"), RESET]), Some(100));
    }

    #[test]
    fn retry_after_is_preferred() {
        assert_eq!(closure(Signal::MaybeLimited, &[("retry-after", "7"), (REMAINING, "0"), RESET]), Some(7));
        assert_eq!(closure(Signal::MaybeLimited, &[("retry-after", "Thu, 01 Jan 1970 00:17:00 GMT")]), Some(20));
    }

    #[test]
    fn an_unusable_time_closes_it_for_a_minute() {
        assert_eq!(closure(Signal::MaybeLimited, &[(REMAINING, "0")]), Some(60));
        assert_eq!(closure(Signal::MaybeLimited, &[("retry-after", "18446744073709551615")]), Some(60));
    }

    #[test]
    fn other_refusals_leave_it_open() {
        assert_eq!(closure(Signal::MaybeLimited, &[(REMAINING, "5"), RESET]), None);
        assert_eq!(closure(Signal::MaybeLimited, &[]), None);
    }
}
