use std::{
    fs::File,
    io::{ErrorKind, Write},
    path::PathBuf,
};

use anyhow::Result;

use crate::{document::FileError, report::terminal::Terminal};

#[derive(clap::Args)]
pub(super) struct Init {
    /// The leg file to write
    #[arg(default_value = "leg.toml")]
    file: PathBuf,
}

impl Init {
    pub(super) fn run(self) -> Result<u8> {
        let write = || {
            self.file.parent().map(std::fs::create_dir_all).transpose()?;
            File::create_new(&self.file)?.write_all(include_bytes!("first-leg.toml"))
        };
        let name = self.file.display().to_string();
        write().map_err(|error| match error.kind() {
            ErrorKind::AlreadyExists if self.file.exists() => {
                FileError::whole(&name, "it exists already; name another file")
            }
            _ => FileError::whole(&name, format!("cannot write it: {error}")),
        })?;
        Terminal::default().print(&format!("Wrote {name}. Run it with: forge-e2e run {}", shlex::try_quote(&name)?));
        Ok(super::GREEN)
    }
}
