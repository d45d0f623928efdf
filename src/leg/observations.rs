//! What a run showed, apart from its ledger.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Leg, values::Values, verdict::Failure};
use crate::{ledger::Delivery, stub::model};

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub(crate) struct Observations {
    /// What ended the run early: a deadline, a dead service, an unmodelled route.
    pub aborted: Option<Failure>,
    /// The steps that ended. The run stops after one with the wrong exit code.
    pub steps: Vec<StepOutcome>,
    /// The rows of each SQL expectation, or the database's error.
    pub rows: Vec<Result<Value, String>>,
    pub model: model::Report,
    /// Read from their file once the run is over.
    #[serde(skip)]
    pub deliveries: Vec<Delivery>,
    pub blocked_hosts: Vec<String>,
    pub failed_handshakes: Vec<String>,
    /// By index among the leg's faults, which the world's follow.
    pub unused_faults: Vec<usize>,
    pub values: Values,
    /// How long each part of the run took.
    pub timings: Vec<(String, u64)>,
    /// Each image's name and digest.
    pub images: Vec<(String, String)>,
}

impl Observations {
    pub(crate) fn handshake_problems(&self) -> impl Iterator<Item = String> {
        let advice = "does the client use https and trust FORGE_E2E_CA?";
        self.failed_handshakes
            .iter()
            .map(move |cause| format!("a TLS handshake with the stub failed ({cause}); {advice}"))
    }

    pub(crate) fn ran_to_the_end(&self, leg: &Leg) -> bool {
        self.aborted.is_none()
            && leg.file.step.iter().zip(&self.steps).all(|(step, seen)| step.exit_code() == seen.exit_code)
    }
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub(crate) struct StepOutcome {
    /// 128 and the signal's number, if one killed it.
    pub exit_code: i32,
    pub stdout: String,
    pub stderr: String,
    /// Whether there was more output than is kept.
    pub truncated: bool,
    /// The last lines of both.
    pub tail: Vec<String>,
}
