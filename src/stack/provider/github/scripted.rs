//! A GitHub client whose server plays back replies.

use std::collections::VecDeque;
use std::sync::{Arc, LazyLock};

use getrandom::SysRng;
use getrandom::rand_core::UnwrapErr;
use hyper::body::Bytes;
use hyper::{Request, Response};
use parking_lot::Mutex;
use rsa::PrivateKey;
use rsa::pkcs1::{EncodeRsaPrivateKey, LineEnding};

use super::{App, GitHub};
use crate::stack::provider::scripted::{Script, serve};

static APP_KEY: LazyLock<String> = LazyLock::new(|| {
    let key = PrivateKey::new(&mut UnwrapErr(SysRng), 2048).unwrap();
    key.to_pkcs1_pem(LineEnding::LF).unwrap().to_string()
});

/// `mint`, or a request's token and what follows `/repos/a/b/` in its URL.
fn describe(request: &Request<Bytes>) -> String {
    let token = request.headers()["authorization"].to_str().unwrap().trim_start_matches("Bearer ");
    match request.uri().to_string().as_str() {
        "/api/v3/app/installations/1/access_tokens" => "mint".to_owned(),
        url => format!("{token} {}", url.trim_start_matches("/api/v3/repos/a/b/")),
    }
}

/// A client whose requests get `replies`, in order.
pub(super) async fn play(replies: impl Into<VecDeque<Response<String>>>) -> (GitHub, Arc<Mutex<Script>>) {
    let (address, ca, script) = serve(replies.into(), describe).await;
    let app = App { id: 1, installation_id: 1, key: Box::new(|| Ok(APP_KEY.clone())) };
    (GitHub::new(address.to_string().parse().unwrap(), app, Some(ca.path())).unwrap(), script)
}
