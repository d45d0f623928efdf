use std::{
    io::{BufRead, BufReader, Write},
    os::unix::net::UnixStream,
};

use anyhow::{Context, Result};
use serde::{Serialize, de::DeserializeOwned};

/// JSON Lines between the launcher and its seal.
pub(crate) struct Channel(BufReader<UnixStream>);

impl Channel {
    pub(super) fn new(stream: UnixStream) -> Self {
        Self(BufReader::new(stream))
    }

    /// A second handle, for sending while this one waits to receive.
    pub(crate) fn sender(&self) -> Result<Self> {
        Ok(Self::new(self.0.get_ref().try_clone()?))
    }

    pub(crate) fn send(&self, message: &impl Serialize) -> Result<()> {
        let mut line = serde_json::to_vec(message).context("paths must be UTF-8")?;
        line.push(b'\n');
        self.0.get_ref().write_all(&line).context("the seal's channel is closed")
    }

    pub(crate) fn receive<T: DeserializeOwned>(&mut self) -> Result<T> {
        let mut line = Vec::new();
        self.0.read_until(b'\n', &mut line).context("the seal's channel broke")?;
        anyhow::ensure!(line.ends_with(b"\n"), "the seal ended before it reported");
        Ok(serde_json::from_slice(&line)?)
    }

    /// The worker takes the end of its input as the order to stop.
    pub(super) fn hang_up(&self) {
        let _ = self.0.get_ref().shutdown(std::net::Shutdown::Write);
    }
}
