//! Pages of a list, and the `Link` header between them.

use serde_json::Value;

use super::call::Call;
use crate::stub::exchange::Reply;

const DEFAULT_SIZE: usize = 30;
const MAX_SIZE: usize = 100;

/// Renders only the page that was asked for.
pub(super) fn page<T>(call: &Call, items: &[T], render: impl FnMut(&T) -> Value) -> Reply {
    let positive = |name| call.query(name).and_then(|text| text.parse::<usize>().ok()).filter(|&number| number > 0);
    let size = positive("per_page").map_or(DEFAULT_SIZE, |size| size.min(MAX_SIZE));
    let number = positive("page").unwrap_or(1);
    let last = items.len().div_ceil(size).max(1);
    let shown = items.chunks(size).nth(number - 1).unwrap_or_default();
    let reply = Reply::json(200, shown.iter().map(render).collect());

    let relations = [
        (number > 1, "prev", number - 1),
        (number < last, "next", number.saturating_add(1)),
        (number != last, "last", last),
        (number > 1, "first", 1),
    ];
    let links: Vec<_> = relations
        .into_iter()
        .filter(|(applies, ..)| *applies)
        .map(|(_, relation, target)| format!("<{}>; rel=\"{relation}\"", url_of_page(call, target)))
        .collect();
    if links.is_empty() { reply } else { reply.with_header("link", links.join(", ")) }
}

fn url_of_page(call: &Call, number: usize) -> String {
    let kept = call.request.query.iter().filter(|(name, _)| name != "page");
    let query = form_urlencoded::Serializer::new(String::new())
        .extend_pairs(kept)
        .append_pair("page", &number.to_string())
        .finish();
    format!("https://{}{}?{query}", call.request.host, call.request.path)
}
