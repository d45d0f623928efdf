//! The seal's view of the file system: the host's, with its sockets out of reach.

use std::{
    fs::{self, File},
    os::{
        fd::AsRawFd,
        unix::fs::{FileTypeExt, OpenOptionsExt},
    },
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use nix::{
    libc::O_PATH,
    mount::{MsFlags, mount, umount},
    sys::statfs::{OVERLAYFS_SUPER_MAGIC, statfs},
};

use super::{Identity, SCRATCH, Spec};
use crate::stub::REAL_HOSTS;

pub(super) const HOST_NAME: &str = "forge-e2e";

/// Where daemons listen, and where podman would leave locks and caches.
const MASKED: [&str; 8] =
    ["/run", "/var/run", "/tmp", "/var/tmp", "/dev/shm", "/var/lib", "/var/cache", "/nix/var/nix/daemon-socket"];
const ALWAYS_KEPT: [&str; 2] = ["/run/current-system", "/run/wrappers"];

pub(super) fn build(spec: &Spec, host_sockets: &[PathBuf]) -> Result<()> {
    mount(None::<&str>, "/", None::<&str>, MsFlags::MS_REC | MsFlags::MS_PRIVATE, None::<&str>)
        .context("making the mounts private")?;
    fresh("proc", "/proc", MsFlags::MS_NOEXEC)?;
    // Only podman needs these, and says so itself if they are missing.
    let _ = fresh("sysfs", "/sys", MsFlags::MS_RDONLY);
    let _ = fresh("cgroup2", "/sys/fs/cgroup", MsFlags::MS_RDONLY);

    let kept = open_kept(&spec.keep);
    // Someone who works in /tmp itself keeps it. Its sockets are still covered one by one.
    let (whole, kept): (Vec<_>, Vec<_>) = kept.into_iter().partition(|(path, _)| is_masked_folder(path));
    let is_folder = |folder: &&str| fs::symlink_metadata(folder).is_ok_and(|stat| stat.is_dir());
    for folder in
        MASKED.into_iter().filter(is_folder).filter(|folder| whole.iter().all(|(path, _)| path != Path::new(folder)))
    {
        fresh("tmpfs", folder, MsFlags::empty())?;
    }
    for (path, handle) in kept {
        bind_back(&path, &handle).with_context(|| format!("keeping {} visible", path.display()))?;
    }
    for socket in host_sockets.iter().filter(|path| fs::metadata(path).is_ok_and(|m| m.file_type().is_socket())) {
        // A socket may vanish at any moment, which serves as well.
        bind(Path::new("/dev/null"), socket).or_else(|error| if socket.exists() { Err(error) } else { Ok(()) })?;
    }
    fs::create_dir_all(format!("{SCRATCH}/etc")).context("creating the scratch folder")?;
    write_etc(spec)
}

/// Whether a seal hides this path unless it is kept.
pub(crate) fn is_masked(path: &Path) -> bool {
    MASKED.iter().any(|folder| path.starts_with(folder))
}

pub(super) fn is_masked_folder(path: &Path) -> bool {
    MASKED.iter().any(|folder| path == Path::new(folder))
}

/// The paths of the Unix sockets in this network namespace. Unlike abstract ones, they work across namespaces.
pub(super) fn bound_sockets() -> Vec<PathBuf> {
    let table = fs::read("/proc/net/unix").unwrap_or_default();
    let table = String::from_utf8_lossy(&table);
    // The name follows seven columns. The table does not say what a relative one is relative to, so we guess our own directory.
    let names = table
        .lines()
        .skip(1)
        .filter_map(|line| (0..7).try_fold(line, |rest, _| Some(rest.trim_start().split_once(' ')?.1)));
    let mut paths: Vec<_> = names.filter_map(|name| std::path::absolute(name).ok()).collect();
    paths.sort();
    paths.dedup();
    paths
}

/// Handles to what masking would hide, parents first.
fn open_kept(keep: &[PathBuf]) -> Vec<(PathBuf, File)> {
    let given = keep.iter().cloned().chain(ALWAYS_KEPT.map(PathBuf::from));
    let mut paths: Vec<PathBuf> = given.flat_map(|path| [path.canonicalize().ok(), Some(path)]).flatten().collect();
    paths.retain(|path| is_masked(path) && path != Path::new("/run"));
    paths.sort();
    paths.dedup_by(|child, parent| child.starts_with(parent));
    let open = |path: &Path| File::options().read(true).custom_flags(O_PATH).open(path).ok();
    paths.into_iter().filter_map(|path| open(&path).map(|handle| (path, handle))).collect()
}

fn bind_back(path: &Path, handle: &File) -> Result<()> {
    if handle.metadata()?.is_dir() {
        fs::create_dir_all(path)?;
    } else if !path.exists() {
        create_with_parents(path)?;
    }
    bind(Path::new(&format!("/proc/self/fd/{}", handle.as_raw_fd())), path)
}

fn write_etc(spec: &Spec) -> Result<()> {
    let host_file = |name: &str| fs::read_to_string(format!("/etc/{name}")).unwrap_or_default();
    replace("hosts", &format!("127.0.0.1 localhost {HOST_NAME} {}\n::1 ip6-localhost\n", REAL_HOSTS.join(" ")))?;
    replace("resolv.conf", "nameserver 127.0.0.1\n")?;
    replace("nsswitch.conf", "passwd: files\ngroup: files\nhosts: files dns\n")?;
    // A directory service's socket is masked now, and initdb and ssh need an entry.
    let mut passwd = host_file("passwd").trim_end().to_owned() + "\n";
    for (name, Identity { uid, gid }) in [(spec.caller_name.as_str(), spec.caller), ("nobody", Identity::NOBODY)] {
        if !passwd.lines().any(|line| line.split(':').nth(2) == Some(&uid.to_string())) {
            passwd += &format!("{name}:x:{uid}:{gid}::{SCRATCH}/home:/bin/sh\n");
        }
    }
    replace("passwd", &passwd)
}

/// Mounts new contents over a file in `/etc`, if the host has it.
fn replace(name: &str, contents: &str) -> Result<()> {
    let source = PathBuf::from(format!("{SCRATCH}/etc/{name}"));
    fs::write(&source, contents)?;
    let mut target = Path::new("/etc").join(name);
    // resolv.conf is often a link into /run, which is empty now.
    for _ in 0..8 {
        let Ok(next) = fs::read_link(&target) else { break };
        target = target.parent().and_then(|parent| parent.canonicalize().ok()).unwrap_or_default().join(next);
    }
    let lands_in_mask = |path: &Path| {
        let existing = path.ancestors().find_map(|folder| folder.canonicalize().ok());
        existing.is_some_and(|folder| is_masked(&folder))
    };
    if !target.exists() && lands_in_mask(&target) {
        create_with_parents(&target)?;
    }
    if target.exists() { bind(&source, &target) } else { Ok(()) }
}

fn create_with_parents(file: &Path) -> Result<()> {
    file.parent().map(fs::create_dir_all).transpose()?;
    File::create(file).with_context(|| format!("creating {}", file.display()))?;
    Ok(())
}

fn fresh(kind: &str, target: &str, flags: MsFlags) -> Result<()> {
    let flags = flags | MsFlags::MS_NOSUID | MsFlags::MS_NODEV;
    mount(Some(kind), target, Some(kind), flags, None::<&str>).with_context(|| format!("mounting {kind} on {target}"))
}

fn bind(source: &Path, target: &Path) -> Result<()> {
    mount(Some(source), target, None::<&str>, MsFlags::MS_BIND | MsFlags::MS_REC, None::<&str>)
        .with_context(|| format!("mounting over {}", target.display()))
}

/// Whether podman can stack image layers in `cache` under a writable layer in the scratch folder.
pub(crate) fn overlay_works(cache: &Path, caller: Identity) -> bool {
    let release = fs::read_to_string("/proc/sys/kernel/osrelease").unwrap_or_default();
    let version: Vec<u32> = release.split(['.', '-']).take(2).filter_map(|part| part.parse().ok()).collect();
    // Rootless overlays need user attributes, which tmpfs has from Linux 6.6.
    let has_attributes = caller.is_root() || version[..] >= [6, 6][..];
    let [lower, upper, work] = ["lower", "upper", "work"].map(|name| format!("{SCRATCH}/probe/{name}"));
    let options = format!("lowerdir={lower},upperdir={upper},workdir={work}");
    has_attributes
        && statfs(cache).is_ok_and(|stat| stat.filesystem_type() != OVERLAYFS_SUPER_MAGIC)
        && [&lower, &upper, &work].iter().all(|folder| fs::create_dir_all(folder).is_ok())
        && mount(Some("overlay"), lower.as_str(), Some("overlay"), MsFlags::empty(), Some(options.as_str())).is_ok()
        && umount(lower.as_str()).is_ok()
}
