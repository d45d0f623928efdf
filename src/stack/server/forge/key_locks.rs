//! Makes work that shares a scope and a key take turns.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use tokio::sync::{Mutex, OwnedMutexGuard};

type ScopeAndKey = (String, String);

#[derive(Default)]
pub(super) struct KeyLocks(parking_lot::Mutex<HashMap<ScopeAndKey, Weak<Mutex<()>>>>);

impl KeyLocks {
    pub(super) async fn lock(&self, scope: &str, key: &str) -> OwnedMutexGuard<()> {
        let lock = {
            let mut locks = self.0.lock();
            locks.retain(|_, lock| lock.strong_count() > 0);
            let entry = locks.entry((scope.to_owned(), key.to_owned())).or_default();
            let lock = entry.upgrade().unwrap_or_default();
            *entry = Arc::downgrade(&lock);
            lock
        };
        lock.lock_owned().await
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::*;

    #[test]
    fn only_the_same_scope_and_key_wait() {
        let locks = KeyLocks::default();
        let is_free = |scope, key| locks.lock(scope, key).now_or_never().is_some();
        let held = locks.lock("a", "k").now_or_never();
        assert!(!is_free("a", "k"));
        assert!(is_free("a", "other") && is_free("other", "k"));
        drop(held);
        assert!(is_free("a", "k"));
    }
}
