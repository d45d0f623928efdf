//! What the gRPC hops share: private Unix sockets, limits and the runner's token.

use std::fs::{self, Permissions};
use std::os::unix::fs::{FileTypeExt, PermissionsExt};
use std::os::unix::net::{SocketAddr, UnixStream};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use tempfile::TempDir;
use tokio::net::UnixListener;
use tokio_stream::wrappers::UnixListenerStream;
use tonic::Status;
use tonic::transport::{Channel, Endpoint};

/// Where a container sees its gateway.
pub(super) const AGENT_SOCKET: &str = "/run/compass/agent.sock";
pub(super) const RUNNER_TOKEN_VARIABLE: &str = "COMPASS_RUNNER_TOKEN";
/// The largest message that an agent may send.
pub(super) const AGENT_MESSAGE_LIMIT: usize = 16 << 20;
/// The limit on every other hop: room for a wrapped agent message or a full list of issues.
pub(super) const MESSAGE_LIMIT: usize = 64 << 20;
/// How often the hub and a runner check that the other is still there.
pub(super) const KEEP_ALIVE: Duration = Duration::from_secs(15);

/// Read from the environment only, since any user can list a process's arguments.
pub(super) fn runner_token() -> Result<String> {
    let token = std::env::var(RUNNER_TOKEN_VARIABLE).unwrap_or_default();
    ensure!(
        !token.is_empty() && token.bytes().all(|byte| byte.is_ascii_graphic()),
        "set {RUNNER_TOKEN_VARIABLE} to the runner's token: 32 random bytes in base64url"
    );
    Ok(token)
}

/// A status as a plain error, without the metadata that its `Display` adds.
pub(super) fn status_error(status: Status) -> anyhow::Error {
    anyhow!("{}: {}", code_name(&status), status.message())
}

/// The status's code as gRPC spells it, such as `not_found`.
pub(super) fn code_name(status: &Status) -> String {
    let mut name = String::new();
    for letter in format!("{:?}", status.code()).chars() {
        if letter.is_ascii_uppercase() && !name.is_empty() {
            name.push('_');
        }
        name.push(letter.to_ascii_lowercase());
    }
    name
}

pub(super) async fn connect_unix(socket: &Path) -> Result<Channel> {
    let path = socket.to_str().context("the path is not UTF-8")?;
    let connected = Endpoint::from_shared(format!("unix://{path}"))?.connect().await;
    connected.map_err(root_cause)
}

/// tonic repeats the same cause at several levels of its errors.
pub(super) fn root_cause(error: tonic::transport::Error) -> anyhow::Error {
    anyhow!("{}", anyhow::Error::new(error).root_cause())
}

/// A new directory in `parent` with mode 0700, removed on drop.
pub(super) fn private_directory(parent: &Path) -> Result<TempDir> {
    tempfile::Builder::new()
        .prefix("")
        .permissions(Permissions::from_mode(0o700))
        .tempdir_in(parent)
        .with_context(|| format!("cannot create a directory in {}", parent.display()))
}

/// Removes a socket's file on drop.
pub(super) struct SocketFile(PathBuf);

impl Drop for SocketFile {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.0);
    }
}

/// Listens at `path` with mode 0600, replacing a socket that nobody serves any more.
pub(super) fn listen_unix(path: &Path) -> Result<(UnixListenerStream, SocketFile)> {
    SocketAddr::from_pathname(path).context("choose a shorter path")?;
    if let Ok(existing) = fs::symlink_metadata(path) {
        ensure!(existing.file_type().is_socket(), "it exists and is not a socket");
        ensure!(UnixStream::connect(path).is_err(), "another process is listening there");
    }
    // Bound out of reach and then moved, so that nobody can connect before the mode is set.
    let staging = private_directory(path.parent().context("it has no parent directory")?)?;
    let staged = staging.path().join("s");
    let listener = UnixListener::bind(&staged)?;
    fs::set_permissions(&staged, Permissions::from_mode(0o600))?;
    fs::rename(&staged, path)?;
    Ok((UnixListenerStream::new(listener), SocketFile(path.to_owned())))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn codes_are_snake_case() {
        assert_eq!(code_name(&Status::permission_denied("")), "permission_denied");
    }

    #[tokio::test]
    async fn a_socket_is_private_exclusive_and_removed() {
        let directory = tempfile::tempdir().unwrap();
        let path = directory.path().join("control.sock");
        let listening = listen_unix(&path).unwrap();
        assert_eq!(fs::metadata(&path).unwrap().permissions().mode() & 0o777, 0o600);
        assert!(listen_unix(&path).is_err());
        drop(listening);
        assert!(!path.exists());
    }
}
