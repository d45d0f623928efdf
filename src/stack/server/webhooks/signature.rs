//! `X-Hub-Signature-256`: the HMAC of a delivery's body under the App's webhook key.

use ring::hmac;

/// Compares in constant time.
pub(super) fn is_valid(key: &str, body: &[u8], signature: &str) -> bool {
    let tag = signature.strip_prefix("sha256=").and_then(|digits| hex::decode(digits).ok());
    tag.is_some_and(|tag| hmac::verify(&hmac::Key::new(hmac::HMAC_SHA256, key.as_bytes()), body, &tag).is_ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// From `printf '{}' | openssl dgst -sha256 -hmac key`.
    const TAG: &str = "a777724d943eb48dc69bca8a4a6d57a04db3f9ec7e1de4e581e860265bdf3032";

    #[test]
    fn only_the_whole_tag_of_this_body_under_this_key_is_valid() {
        let signature = format!("sha256={TAG}");
        assert!(is_valid("key", b"{}", &signature));
        assert!(!is_valid("other", b"{}", &signature));
        assert!(!is_valid("key", b"{} ", &signature));
        for malformed in ["", "sha256=", "sha256=é", TAG, &signature[..69], &format!("sha1={TAG}")] {
            assert!(!is_valid("key", b"{}", malformed), "{malformed}");
        }
    }
}
