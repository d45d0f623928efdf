//! The mutations file: how to build a project, and the faults to put into it.

use std::path::{Component, Path, PathBuf};

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::document::{FileError, Format, Node, Source};

/// In `build`, `env` and `vars`, `{{root}}` is the project and `{{copy}}` its scratch copy.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct MutationsFile {
    #[expect(dead_code, reason = "checked as it is read")]
    format: Option<Format>,
    /// The project's folder, relative to this file; this file's folder if left out.
    root: Option<PathBuf>,
    /// Runs in the copy, outside the seal. Leave it out if there is nothing to build.
    #[serde(default)]
    pub build: Vec<String>,
    /// Further variables for the build.
    #[serde(default)]
    pub env: IndexMap<String, String>,
    /// Overrides of the leg's `[vars]`, to point it at what was built.
    #[serde(default)]
    pub vars: IndexMap<String, String>,
    /// Folders that are linked into the copy, such as `node_modules`.
    #[serde(default)]
    pub link: Vec<PathBuf>,
    pub mutation: Vec<Mutation>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Mutation {
    pub name: String,
    /// Relative to the root.
    pub file: PathBuf,
    /// Text that stands in the file exactly once.
    pub find: String,
    pub replace: String,
    /// Text that the leg's first failure must hold.
    pub expect: Option<String>,
}

pub(crate) struct Mutations {
    pub file: MutationsFile,
    pub root: PathBuf,
    pub tree: Node,
}

impl Mutations {
    /// Checks every edit too, so that a stale one is reported before any build.
    pub(crate) fn load(path: &Path) -> Result<Self, FileError> {
        let tree = Node::parse::<MutationsFile>(&Source::read(path)?)?;
        let mut file: MutationsFile = tree.deserialize()?;
        // A trailing slash would make file operations follow the link into the project.
        for path in file.link.iter_mut().chain(file.mutation.iter_mut().map(|mutation| &mut mutation.file)) {
            *path = path.components().filter(|part| *part != Component::CurDir).collect();
        }
        let root = Path::new(".").join(path).with_file_name("").join(file.root.clone().unwrap_or_default());
        let root =
            root.canonicalize().map_err(|error| tree.nearest(["root"]).error(format!("no such folder: {error}")))?;
        if file.mutation.is_empty() {
            return Err(tree.nearest(["mutation"]).error("there is no mutation to try"));
        }
        if let Some(link) = file.link.iter().find(|link| !is_inside(link) || !root.join(link).exists()) {
            return Err(tree.nearest(["link"]).error(format!("{} is not in {}", link.display(), root.display())));
        }
        let mutations = Self { file, root, tree };
        (0..mutations.file.mutation.len()).try_for_each(|index| mutations.apply(index).map(drop))?;
        Ok(mutations)
    }

    pub(crate) fn node(&self, index: usize, key: &str) -> &Node {
        self.tree.nearest(["mutation", &index.to_string(), key])
    }

    /// The text of a mutation's file with its edit made.
    pub(super) fn apply(&self, index: usize) -> Result<String, FileError> {
        let Mutation { file, find, replace, .. } = &self.file.mutation[index];
        if !is_inside(file) {
            return Err(self.node(index, "file").error("the path must lie inside the root, without `..`"));
        }
        let text = std::fs::read_to_string(self.root.join(file))
            .map_err(|error| self.node(index, "file").error(format!("cannot read {}: {error}", file.display())))?;
        let uses_crlf = text.contains("\r\n") && (!find.contains('\n') || !text.contains(find));
        let as_in_file = |edit: &str| if uses_crlf { edit.replace('\n', "\r\n") } else { edit.to_owned() };
        match text.matches(&as_in_file(find)).count() {
            _ if find == replace => Err(self.node(index, "replace").error("this edit changes nothing")),
            1 => Ok(text.replace(&as_in_file(find), &as_in_file(replace))),
            0 => Err(self
                .node(index, "find")
                .error(format!("this text is no longer in {}; update the mutation", file.display()))),
            times => Err(self
                .node(index, "find")
                .error(format!("this text is in {} {times} times; quote more of it", file.display()))),
        }
    }
}

fn is_inside(path: &Path) -> bool {
    path.file_name().is_some() && path.components().all(|part| matches!(part, Component::Normal(_)))
}
