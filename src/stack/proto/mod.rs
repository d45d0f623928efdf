//! The messages and services of every hop, generated from the `.proto` files beside this one.

tonic::include_proto!("stack");

/// An enumeration that the database, the command line and the model spell in snake case.
pub(crate) trait Named: Sized {
    fn name(self) -> String;
    fn from_name(name: &str) -> Option<Self>;
}

macro_rules! named {
    ($($enumeration:ty => $prefix:literal),* $(,)?) => {$(
        impl Named for $enumeration {
            fn name(self) -> String {
                self.as_str_name().trim_start_matches($prefix).to_ascii_lowercase()
            }

            fn from_name(name: &str) -> Option<Self> {
                Self::from_str_name(&format!("{}{}", $prefix, name.to_ascii_uppercase()))
            }
        }
    )*};
}

named! {
    ArtifactKind => "ARTIFACT_KIND_",
    ErrorCode => "ERROR_CODE_",
    EventKind => "EVENT_KIND_",
    Provider => "PROVIDER_",
}

impl Event {
    pub(crate) fn new(kind: EventKind, text: impl Into<String>) -> Self {
        Self::of_tool(kind, "", text)
    }

    pub(crate) fn of_tool(kind: EventKind, tool: &str, text: impl Into<String>) -> Self {
        Self { kind: kind.into(), tool: tool.to_owned(), text: text.into() }
    }

    pub(crate) fn ends_turn(&self) -> bool {
        matches!(self.kind(), EventKind::Settled | EventKind::Failed)
    }
}
