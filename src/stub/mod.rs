//! The stand-ins for GitHub, Linear and the model, and the HTTP front that they share.

#[cfg(feature = "cli")]
mod act;
pub(crate) mod control;
pub(crate) mod courier;
pub(crate) mod credentials;
mod exchange;
pub(crate) mod faults;
mod front;
#[cfg(fuzzing)]
mod fuzzing;
pub(crate) mod github;
mod graphql;
mod intake;
mod linear;
pub(crate) mod model;
mod routing;
pub(crate) mod tls;

use std::{
    collections::BTreeSet,
    net::{Ipv4Addr, SocketAddr, TcpListener},
    path::{Path, PathBuf},
    sync::{Arc, atomic::AtomicUsize},
    time::Instant,
};

use anyhow::{Context, Result};
use parking_lot::Mutex;
use tokio::{
    sync::{Notify, watch},
    task::JoinSet,
};

pub(crate) use self::github::GitProgram;
use self::{courier::Courier, credentials::Credentials, faults::Faults, github::GitHub, linear::Linear, model::Model};
use crate::{
    ledger::{DELIVERIES_FILE, Journal, LEDGER_FILE},
    world::World,
};

/// The names that the stubs answer to on port 443 of a seal.
pub(crate) const REAL_HOSTS: [&str; 5] =
    ["github.com", "api.github.com", "api.linear.app", "api.openai.com", "api.anthropic.com"];

pub(crate) struct Config<'a> {
    pub world: World,
    pub script: Vec<model::Entry>,
    /// Where `ledger.jsonl`, `deliveries.jsonl` and `model.jsonl` go.
    pub out: &'a Path,
    /// Where the CA certificate and the git repositories go.
    pub scratch: &'a Path,
    /// Bound already, so that early clients queue. The first is the one that is advertised.
    pub https: Vec<TcpListener>,
    pub model_http: TcpListener,
    pub git: GitProgram,
    /// Whether the services' real names lead here.
    pub is_sealed: bool,
}

/// Running stubs. Dropping this closes their listeners and connections.
pub(crate) struct Stubs {
    pub shared: Arc<Shared>,
    pub https: SocketAddr,
    pub model_http: SocketAddr,
    pub ca_path: PathBuf,
    _listeners: JoinSet<()>,
}

/// What every connection sees.
pub(crate) struct Shared {
    pub credentials: Arc<Credentials>,
    /// One lock covers a change and its ledger line, so that the ledger's order is the real one.
    pub forge: Mutex<Forge>,
    pub model: Mutex<Model>,
    pub courier: Courier,
    /// Why clients gave up on TLS, which leaves no request to record.
    pub failed_handshakes: Mutex<BTreeSet<String>>,
    world: World,
    scratch: PathBuf,
    started: Instant,
    fatal: watch::Sender<Option<String>>,
    /// Rung for each request to a forge or the model.
    pub heard: Notify,
    /// How many replies a `delay` or `stall` is holding back.
    pub held: AtomicUsize,
}

pub(crate) struct Forge {
    pub github: GitHub,
    linear: Linear,
    pub faults: Faults,
    pub ledger: Journal,
    entries_before_reset: usize,
    deliveries_before_reset: usize,
}

impl Stubs {
    /// Starts serving on the current tokio runtime.
    pub(crate) fn start(config: Config<'_>) -> Result<Self> {
        let https = config.https.first().map(reachable_address).transpose()?.unwrap_or((Ipv4Addr::LOCALHOST, 0).into());
        let model_http = reachable_address(&config.model_http)?;
        let address = https.ip().to_string();
        let names = ["localhost", "127.0.0.1", "::1", "host.docker.internal", "host.containers.internal", &address]
            .into_iter()
            .chain(REAL_HOSTS);
        let identity = tls::Identity::generate(names)?;
        let ca_path = config.scratch.join("ca.pem");
        std::fs::write(&ca_path, &identity.ca_pem).with_context(|| format!("cannot write {}", ca_path.display()))?;

        let credentials = Arc::new(Credentials::generate(&config.world)?);
        let own_host = (!config.is_sealed).then(|| https.to_string());
        let github = GitHub::seed(&config.world, credentials.clone(), config.scratch, config.git, own_host)?;
        let linear = Linear::seed(&config.world, credentials.clone())?;
        let ledger = Journal::create(config.out.join(LEDGER_FILE))?;
        let model = Model::new(config.script, Journal::create(config.out.join("model.jsonl"))?);
        let (deliveries, started) = (Journal::create(config.out.join(DELIVERIES_FILE))?, Instant::now());
        let (courier, delivering) = Courier::new(&config.world, &credentials, deliveries, started);
        let shared = Arc::new(Shared {
            credentials,
            courier,
            forge: Mutex::new(Forge {
                github,
                linear,
                faults: Faults::new(config.world.fault.clone()),
                ledger,
                entries_before_reset: 0,
                deliveries_before_reset: 0,
            }),
            model: Mutex::new(model),
            failed_handshakes: Mutex::default(),
            world: config.world,
            scratch: config.scratch.to_owned(),
            started,
            heard: Notify::new(),
            held: AtomicUsize::new(0),
            fatal: watch::Sender::new(None),
        });

        let mut listeners = JoinSet::new();
        let alarm = shared.clone();
        listeners.spawn(async move { delivering.await.unwrap_or_else(|error| alarm.raise(format!("{error:#}"))) });
        let acceptor = identity.acceptor()?;
        for listener in config.https {
            listeners.spawn(front::serve(listener, Some(acceptor.clone()), shared.clone())?);
        }
        listeners.spawn(front::serve(config.model_http, None, shared.clone())?);
        Ok(Self { shared, https, model_http, ca_path, _listeners: listeners })
    }
}

/// A listener on every interface is advertised on loopback.
fn reachable_address(listener: &TcpListener) -> Result<SocketAddr> {
    let address = listener.local_addr()?;
    Ok(if address.ip().is_unspecified() { (Ipv4Addr::LOCALHOST, address.port()).into() } else { address })
}

impl Shared {
    /// Resolves with the first event after which no leg can be green.
    #[cfg(feature = "cli")]
    pub(crate) async fn fatal(&self) -> String {
        let mut receiver = self.fatal.subscribe();
        let cause = receiver.wait_for(Option::is_some).await;
        cause.ok().and_then(|cause| cause.clone()).unwrap_or_default()
    }

    #[cfg(feature = "cli")]
    pub(crate) fn fatal_so_far(&self) -> Option<String> {
        self.fatal.borrow().clone()
    }

    /// Resolves with the first entry of the ledger that is `wanted`, whether it is there already or still to come.
    #[cfg(feature = "cli")]
    pub(crate) async fn first_request(&self, wanted: impl Fn(&serde_json::Value) -> bool) -> Result<serde_json::Value> {
        let mut entries = crate::ledger::read_lines(self.forge.lock().ledger.path())?;
        let mut unread = 1;
        loop {
            let rung = self.heard.notified();
            let unwritten = self.forge.lock().ledger.next_seq();
            for _ in std::mem::replace(&mut unread, unwritten)..unwritten {
                let entry = entries.next().context("the ledger has lost a line")??;
                if wanted(&entry) {
                    return Ok(entry);
                }
            }
            rung.await;
        }
    }

    fn raise(&self, cause: String) {
        self.fatal.send_modify(|first| _ = first.get_or_insert(cause));
    }

    fn elapsed_ms(&self) -> u64 {
        self.started.elapsed().as_millis() as u64
    }
}
