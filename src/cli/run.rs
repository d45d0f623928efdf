use std::{
    num::NonZeroU32,
    path::{Path, PathBuf},
};

use anyhow::Result;

use super::{GREEN, Out, RED, Vars, legs};
use crate::{
    fixture::{
        doctor,
        launch::{self, Options},
    },
    leg::Leg,
    report::{Outcome, json, terminal::Terminal},
    seal::signals,
};

#[derive(clap::Args)]
pub(super) struct Run {
    /// Leg files, folders of them, or bundled legs such as @github [default: the bundled legs]
    #[arg(value_name = "LEG|DIR")]
    pub legs: Vec<PathBuf>,
    #[command(flatten)]
    pub flags: Flags,
}

#[derive(clap::Args)]
pub(super) struct Flags {
    #[command(flatten)]
    out: Out,
    #[command(flatten)]
    vars: Vars,
    /// Run each leg N times, and show the first difference between their ledgers
    #[arg(long, value_name = "N", default_value = "1")]
    repeat: NonZeroU32,
    /// Refuse any tool from outside the Nix store
    #[arg(long)]
    require_pinned: bool,
}

impl Run {
    pub(super) fn run(self) -> Result<u8> {
        let legs = legs::load(&self.legs)?;
        launch::check_vars(&legs.iter().collect::<Vec<_>>(), &self.flags.vars.pairs)?;
        signals::stop_on_interrupt()?;
        let (terminal, mut status) = (Terminal::default(), GREEN);
        for (leg, out) in legs.iter().zip(legs::out_folders(&legs, &self.flags.out.path)) {
            if !self.flags.run_leg(leg, &out, &terminal)?.run.is_green() {
                status = RED;
            }
        }
        Ok(status)
    }
}

impl Flags {
    fn run_leg<'a>(&self, leg: &'a Leg, out: &Path, terminal: &Terminal) -> Result<Outcome<'a>> {
        let options =
            Options { vars: self.vars.pairs.clone(), require_pinned: self.require_pinned, ..Options::default() };
        let spinner = terminal.spinner(&leg.origin.to_string());
        let run = launch::run_repeatedly(leg, out, &options, self.repeat.get(), &|what| spinner.show(what))?;
        doctor::rule_out_host(leg, &run)?;
        let outcome = Outcome { leg, run };
        drop(spinner);
        json::write(&outcome)?;
        terminal.outcome(&outcome);
        Ok(outcome)
    }
}
