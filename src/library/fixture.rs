use anyhow::anyhow;
use serde::Deserialize;

use super::{Error, ForgeStub};
use crate::{
    document::{FileError, Node, Source},
    stub::model::Entry,
};

/// A canned model and a forge stub for one test of an agent. Dropping it stops them.
///
/// ```
/// # #[tokio::main]
/// # async fn main() -> Result<(), forge_e2e::Error> {
/// let script = r#"
///     [[model]]
///     text = "Nothing to do."
/// "#;
/// let fixture = forge_e2e::Fixture::builder().with_forge_stub().with_canned_script(script).start().await?;
///
/// // No agent has asked `fixture.openai_base_url()` for that reply.
/// assert!(fixture.verify().is_err());
/// # Ok(())
/// # }
/// ```
#[derive(Debug)]
pub struct Fixture {
    stub: ForgeStub,
}

/// What a [`Fixture`] starts with.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct FixtureBuilder {
    world: String,
    script: String,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
struct Script {
    model: Vec<Entry>,
}

impl FixtureBuilder {
    /// Lays the TOML text of a world file over the default world.
    pub fn with_world(self, world: impl Into<String>) -> Self {
        Self { world: world.into(), ..self }
    }

    /// States that the test uses the forge stub. It shares its server with the model, so it starts either way.
    pub fn with_forge_stub(self) -> Self {
        self
    }

    /// Sets what the model says: the TOML text of `[[model]]` entries, as in a leg file.
    pub fn with_canned_script(self, script: impl Into<String>) -> Self {
        Self { script: script.into(), ..self }
    }

    /// Starts serving on the current tokio runtime.
    pub async fn start(self) -> Result<Fixture, Error> {
        let script = parse_script(&self.script).map_err(Error::new)?;
        Ok(Fixture { stub: ForgeStub::launch(&self.world, script).map_err(Error::new)? })
    }
}

impl Fixture {
    /// A builder with the default world and an empty script.
    pub fn builder() -> FixtureBuilder {
        FixtureBuilder::default()
    }

    /// The forge that the agent acts on.
    pub fn forge_stub(&self) -> &ForgeStub {
        &self.stub
    }

    /// The value for `OPENAI_BASE_URL`. Any key will do there.
    pub fn openai_base_url(&self) -> String {
        format!("http://{}/v1", self.stub.stubs.model_http)
    }

    /// The value for `ANTHROPIC_BASE_URL`. Any key will do there.
    pub fn anthropic_base_url(&self) -> String {
        format!("http://{}", self.stub.stubs.model_http)
    }

    /// Fails with each way in which the agent departed from the script, such as an entry that it never requested.
    pub fn verify(&self) -> Result<(), Error> {
        let report = self.stub.stubs.shared.model.lock().report();
        let problems: Vec<_> = report.problems.into_iter().chain(report.unused).map(|(_, problem)| problem).collect();
        if problems.is_empty() {
            return Ok(());
        }
        Err(Error::new(anyhow!("the agent departed from the model script:\n- {}", problems.join("\n- "))))
    }
}

fn parse_script(text: &str) -> Result<Vec<Entry>, FileError> {
    let tree = Node::parse::<Script>(&Source::new("the model script", text))?;
    let Script { model } = tree.deserialize()?;
    for (index, entry) in model.iter().enumerate() {
        entry.check().map_err(|(key, cause)| tree.nearest(["model", &index.to_string(), key]).error(cause))?;
    }
    Ok(model)
}
