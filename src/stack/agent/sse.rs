//! Decodes server-sent events from a stream that may be split at any byte.

use std::mem;

#[derive(Default)]
pub(super) struct Decoder {
    line: Vec<u8>,
    data: Vec<String>,
    after_carriage_return: bool,
}

impl Decoder {
    /// The data of each event that `bytes` completes.
    pub(super) fn feed(&mut self, bytes: &[u8]) -> Vec<String> {
        let mut events = Vec::new();
        for &byte in bytes {
            let follows_return = mem::replace(&mut self.after_carriage_return, byte == b'\r');
            match byte {
                b'\n' if follows_return => {}
                b'\n' | b'\r' => events.extend(self.end_line()),
                _ => self.line.push(byte),
            }
        }
        events
    }

    fn end_line(&mut self) -> Option<String> {
        let line = mem::take(&mut self.line);
        if let Some(value) = line.strip_prefix(b"data:") {
            let value = value.strip_prefix(b" ").unwrap_or(value);
            self.data.push(String::from_utf8_lossy(value).into_owned());
        }
        (line.is_empty() && !self.data.is_empty()).then(|| mem::take(&mut self.data).join("\n"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn events_survive_every_split() {
        let stream = ": ping\n\ndata: 🧭\r\ndata:two\r\n\r\nevent: x\rdata: [DONE]\r\rdata: cut";
        for size in 1..=stream.len() {
            let mut decoder = Decoder::default();
            let events: Vec<_> = stream.as_bytes().chunks(size).flat_map(|chunk| decoder.feed(chunk)).collect();
            assert_eq!(events, ["🧭\ntwo", "[DONE]"], "in chunks of {size}");
        }
    }
}
