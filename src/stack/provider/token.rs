//! A short-lived token that is minted on first use and again shortly before it expires.

use std::time::SystemTime;

use anyhow::Result;
use tokio::sync::Mutex;

pub(super) struct Token {
    pub value: String,
    pub renew_at: SystemTime,
}

#[derive(Default)]
pub(super) struct TokenCache(Mutex<Option<Token>>);

impl TokenCache {
    /// Awaits `mint` only if there is no fresh token. The lock is held meanwhile, so that concurrent callers share it.
    pub(super) async fn get(&self, mint: impl Future<Output = Result<Token>>) -> Result<String> {
        let mut cached = self.0.lock().await;
        if let Some(token) = cached.as_ref().filter(|token| SystemTime::now() < token.renew_at) {
            return Ok(token.value.clone());
        }
        Ok(cached.insert(mint.await?).value.clone())
    }

    /// Forgets `refused`, unless another caller has replaced it already.
    pub(super) async fn discard(&self, refused: &str) {
        self.0.lock().await.take_if(|token| token.value == refused);
    }
}
