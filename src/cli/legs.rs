//! From the legs and folders on a command line to legs, each with its own output folder.

use std::path::{Component, Path, PathBuf};

use crate::{
    document::FileError,
    leg::{Leg, Origin, bundled},
};

/// Loads every leg before any runs, so that a bad file is reported at once.
pub(super) fn load(arguments: &[PathBuf]) -> Result<Vec<Leg>, FileError> {
    let mut origins: Vec<Origin> = Vec::new();
    if arguments.is_empty() {
        origins.extend(bundled::LEGS.map(|name| Origin::Bundled(name.to_owned())));
    }
    for argument in arguments {
        if argument.is_dir() {
            origins.extend(legs_in(argument)?);
        } else {
            origins.push(Origin::parse(argument));
        }
    }
    let mut seen = std::collections::HashSet::new();
    origins.retain(|origin| seen.insert(origin.identity()));
    origins.into_iter().map(Leg::load).collect()
}

/// The TOML files under a folder that have something to run and that no other one includes.
fn legs_in(folder: &Path) -> Result<Vec<Origin>, FileError> {
    let (mut legs, mut parts) = (Vec::new(), Vec::new());
    let walk = ignore::WalkBuilder::new(folder)
        .parents(false)
        .sort_by_file_name(Ord::cmp)
        .filter_entry(|entry| entry.file_name() != "node_modules" && !entry.path().join("CACHEDIR.TAG").exists())
        .build();
    for entry in walk {
        let path = entry.map_err(|error| FileError::whole(folder.display(), error))?.into_path();
        if path.is_file() && path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml")) {
            let origin = Origin::File(path);
            let (included, is_leg) = origin.survey()?;
            parts.extend(included);
            legs.extend(is_leg.then_some(origin));
        }
    }
    // Files that include each other would otherwise hide one another.
    legs.iter().filter(|leg| parts.contains(&leg.identity())).try_for_each(Origin::check_includes)?;
    legs.retain(|leg| !parts.contains(&leg.identity()));
    if legs.is_empty() {
        return Err(FileError::whole(folder.display(), "no leg file is in this folder; `forge-e2e init` writes one"));
    }
    Ok(legs)
}

/// The stem of `...toml` would lead out of `--out`.
pub(super) fn folder_name(origin: &Origin) -> String {
    let stem = origin.stem();
    if matches!(stem.as_str(), "" | "." | "..") { format!("{stem}_") } else { stem }
}

/// A leg's folder is named after its file, or after its path where names collide.
pub(super) fn out_folders(legs: &[Leg], out: &Path) -> Vec<PathBuf> {
    let here = std::env::current_dir().unwrap_or_default();
    let mut folders: Vec<PathBuf> = Vec::new();
    for leg in legs {
        let stem = leg.origin.stem();
        let collides = legs.iter().filter(|other| other.origin.stem() == stem).count() > 1;
        let name: PathBuf = match &leg.origin {
            Origin::File(path) if collides => {
                let relative = path.strip_prefix(&here).unwrap_or(path).with_extension("");
                relative.components().filter(|part| matches!(part, Component::Normal(_))).collect()
            }
            Origin::Bundled(_) if collides => leg.origin.to_string().into(),
            origin => folder_name(origin).into(),
        };
        let mut folder = out.join(name).into_os_string();
        while out.join("report.html") == folder || folders.iter().any(|taken| *taken == folder) {
            folder.push("_");
        }
        folders.push(folder.into());
    }
    folders
}
