use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

use super::{Place, suggest};

/// A fault in a file that the user wrote, rendered with its line.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct FileError(String);

impl FileError {
    pub(crate) fn whole(file: impl std::fmt::Display, cause: impl std::fmt::Display) -> Self {
        Self(format!("{file}: {cause}"))
    }

    pub(crate) fn at(place: &Place, cause: &str) -> Self {
        let text = place.source.text();
        let first_line_end = text[place.span.start..].find('\n').map(|n| place.span.start + n);
        let span = place.span.start..place.span.end.min(first_line_end.unwrap_or(text.len()));
        let snippet = Snippet::source(text).annotation(AnnotationKind::Primary.span(span));
        let title = format!("{place}: {cause}");
        let report = [Level::ERROR.no_name().primary_title(&title).element(snippet)];
        Self(Renderer::plain().render(&report))
    }

    /// Rewords serde's "unknown field `x`, expected one of ..." as a suggestion.
    pub(super) fn from_parser(place: &Place, message: &str) -> Self {
        let noun = [("unknown field `", "key"), ("unknown variant `", "value")]
            .into_iter()
            .find_map(|(prefix, noun)| message.starts_with(prefix).then_some(noun));
        let mut quoted = message.split('`').skip(1).step_by(2);
        match (noun, quoted.next()) {
            (Some(noun), Some(name)) => Self::at(place, &format!("unknown {noun} `{name}`; {}", suggest(name, quoted))),
            _ => Self::at(
                place,
                &message
                    .replace("missing field", "missing key")
                    .replace("a sequence", "an array, such as [\"a\", \"b\"]"),
            ),
        }
    }
}
