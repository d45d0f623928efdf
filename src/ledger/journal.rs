use std::{
    fs::File,
    io::{BufRead, BufReader},
    os::unix::fs::FileExt,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use serde::{Serialize, de::DeserializeOwned};

const KEPT_BUFFER_BYTES: usize = 1 << 20;

/// A JSON Lines file that takes each line in one `write`, so that a SIGKILL loses none.
#[derive(Debug)]
pub(crate) struct Journal {
    path: PathBuf,
    file: File,
    lines: u64,
    length: u64,
    /// Kept from line to line, to spare its growing.
    buffer: Vec<u8>,
}

impl Journal {
    pub(crate) fn create(path: PathBuf) -> Result<Self> {
        let file = File::create(&path).with_context(|| format!("cannot write {}", path.display()))?;
        Ok(Self { path, file, lines: 0, length: 0, buffer: Vec::new() })
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    pub(crate) fn next_seq(&self) -> u64 {
        self.lines + 1
    }

    pub(crate) fn append(&mut self, entry: &impl Serialize) -> Result<()> {
        self.buffer.clear();
        self.buffer.shrink_to(KEPT_BUFFER_BYTES);
        serde_json::to_writer(&mut self.buffer, entry)?;
        self.buffer.push(b'\n');
        let line = super::secrets::scrub(&self.buffer);
        if let Err(error) = self.file.write_all_at(&line, self.length) {
            // Half a line would run into the next one.
            let _ = self.file.set_len(self.length);
            return Err(error).with_context(|| format!("cannot write {}", self.path.display()));
        }
        (self.lines, self.length) = (self.lines + 1, self.length + line.len() as u64);
        Ok(())
    }
}

/// Streams a journal's entries. A last line that a SIGKILL cut short is left out.
pub(crate) fn read_lines<T: DeserializeOwned>(path: &Path) -> Result<impl Iterator<Item = Result<T>> + use<T>> {
    read_with(path, |line| serde_json::from_str(line))
}

pub(super) fn read_with<T>(
    path: &Path,
    parse: fn(&str) -> serde_json::Result<T>,
) -> Result<impl Iterator<Item = Result<T>> + use<T>> {
    let name = path.display().to_string();
    let mut reader = BufReader::new(File::open(path).with_context(|| format!("cannot read {name}"))?);
    let (mut number, mut line) = (0, Vec::new());
    Ok(std::iter::from_fn(move || {
        line.clear();
        number += 1;
        let entry = match reader.read_until(b'\n', &mut line) {
            Ok(_) if !line.ends_with(b"\n") => return None,
            Ok(_) => str::from_utf8(&line).map_err(anyhow::Error::from).and_then(|text| Ok(parse(text)?)),
            Err(error) => Err(error.into()),
        };
        Some(entry.with_context(|| format!("cannot read {name}:{number}")))
    }))
}
