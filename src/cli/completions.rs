use anyhow::Result;
use clap::CommandFactory;

use crate::report::terminal::Terminal;

#[derive(clap::Args)]
pub(super) struct Completions {
    shell: clap_complete::Shell,
}

impl Completions {
    pub(super) fn run(self) -> Result<u8> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut super::Cli::command(), "forge-e2e", &mut script);
        Terminal::default().print(String::from_utf8(script)?.trim_end());
        Ok(super::GREEN)
    }
}
