//! Tests forge calls against a strict stub.
