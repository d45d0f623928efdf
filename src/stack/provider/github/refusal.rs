//! Turns GitHub's error replies into errors that a caller can act on.

use std::time::Duration;

use anyhow::anyhow;
use reqwest::StatusCode;
use serde_json::Value;

use crate::stack::provider::Error;

/// `retry_after` is set when the reply's headers announced a rate limit.
pub(super) fn classify(status: StatusCode, body: &[u8], retry_after: Option<Duration>) -> Error {
    let explanation = explanation(body);
    // A secondary rate limit may show in nothing but its message.
    let is_limited = retry_after.is_some() || explanation.to_lowercase().contains("rate limit");
    let described = format!("GitHub answered HTTP {status}: {explanation}");
    match status {
        StatusCode::TOO_MANY_REQUESTS => Error::RateLimited { retry_after },
        StatusCode::FORBIDDEN if is_limited => Error::RateLimited { retry_after },
        StatusCode::FORBIDDEN | StatusCode::NOT_FOUND => Error::NotFound(described),
        StatusCode::UNPROCESSABLE_ENTITY => Error::Invalid(explanation),
        _ => Error::Other(anyhow!(described)),
    }
}

/// The reply's `message`, followed by its `errors`, which say what to correct.
pub(super) fn explanation(body: &[u8]) -> String {
    let reply: Value = serde_json::from_slice(body).unwrap_or_default();
    let message = reply["message"].as_str().unwrap_or("no message");
    let details: Vec<_> = match &reply["errors"] {
        Value::Null => Vec::new(),
        Value::Array(errors) => errors.iter().map(detail).collect(),
        error => vec![detail(error)],
    };
    if details.is_empty() { message.to_owned() } else { format!("{message}: {}", details.join("; ")) }
}

fn detail(error: &Value) -> String {
    if let Some(message) = error.as_str().or(error["message"].as_str()) {
        return message.to_owned();
    }
    match (error["field"].as_str(), error["code"].as_str()) {
        (Some(field), Some(code)) => format!("{field}: {code}"),
        _ => error.to_string(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn refusal(status: u16, body: &str) -> Error {
        classify(StatusCode::from_u16(status).unwrap(), body.as_bytes(), None)
    }

    #[test]
    fn validation_errors_are_spelled_out() {
        let body = r#"{"message": "Validation Failed", "errors": [
            {"field": "head", "code": "invalid"}, {"code": "custom", "message": "No commits"}, "plain"
        ]}"#;
        let Error::Invalid(message) = refusal(422, body) else { panic!("wrong kind") };
        assert_eq!(message, "Validation Failed: head: invalid; No commits; plain");
        assert_eq!(explanation(br#"{"message": "Unprocessable", "errors": "Too long"}"#), "Unprocessable: Too long");
    }

    #[test]
    fn a_403_is_a_rate_limit_or_a_missing_resource() {
        let secondary = r#"{"message": "You have exceeded a secondary rate limit."}"#;
        assert!(matches!(refusal(403, secondary), Error::RateLimited { .. }));
        assert!(matches!(refusal(403, r#"{"message": "Not accessible"}"#), Error::NotFound(_)));
        let announced = classify(StatusCode::FORBIDDEN, b"", Some(Duration::from_secs(1)));
        assert!(matches!(announced, Error::RateLimited { retry_after: Some(_) }));
    }

    #[test]
    fn the_status_decides_when_the_body_is_not_json() {
        assert!(matches!(refusal(404, ""), Error::NotFound(_)));
        assert!(matches!(refusal(429, ""), Error::RateLimited { retry_after: None }));
        for status in [400, 401, 502] {
            assert!(matches!(refusal(status, "<html>"), Error::Other(_)));
        }
    }
}
