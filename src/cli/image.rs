use std::path::PathBuf;

use anyhow::Result;

use crate::{
    document::FileError,
    fixture::{image, out},
    report::terminal::Terminal,
};

#[derive(clap::Args)]
pub(super) struct Image {
    /// The archive to write
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// The executable to put in it, in place of this one
    #[arg(long, value_name = "FILE")]
    binary: Option<PathBuf>,
}

impl Image {
    pub(super) fn run(self) -> Result<u8> {
        let binary = self.binary.map_or_else(std::env::current_exe, Ok)?;
        // Every entry of a tar file has this word in its header.
        out::check_ours(&self.out, "ustar")?;
        let digest =
            image::build(&binary, &self.out).map_err(|error| FileError::whole("image", format!("{error:#}")))?;
        Terminal::default().print(&digest);
        Ok(super::GREEN)
    }
}
