//! The enrolled runners, and which agent each of their containers and sessions belongs to.

use std::collections::{BTreeMap, HashMap};

use parking_lot::Mutex;
use tokio::sync::{mpsc, oneshot};
use tonic::Status;

use super::store::Agent;
use crate::stack::proto::command::Action;
use crate::stack::proto::{Acknowledgement, Command};

pub(super) type Commands = mpsc::UnboundedSender<Result<Command, Status>>;

#[derive(Default)]
pub(super) struct Fleet(Mutex<State>);

#[derive(Default)]
struct State {
    runners: BTreeMap<String, Runner>,
    /// An agent has at most one container.
    bindings: Vec<Binding>,
    last_command: u64,
}

struct Runner {
    commands: Commands,
    unacknowledged: HashMap<u64, oneshot::Sender<Option<String>>>,
}

#[derive(Clone)]
pub(super) struct Binding {
    pub(super) agent: Agent,
    pub(super) runner: String,
    pub(super) container: String,
    session: Option<String>,
    /// Why the container ended. Kept, so that its next use fails with the cause.
    exit: Option<String>,
}

impl Binding {
    fn has_session(&self, session: &str) -> bool {
        self.session.as_deref() == Some(session)
    }

    fn check_running(&self) -> Result<(), Status> {
        self.exit.as_ref().map_or(Ok(()), |cause| Err(Status::failed_precondition(cause)))
    }
}

impl State {
    /// Forgets a runner and what it held, and gives the sessions that end with it.
    fn remove_runner(&mut self, id: &str, farewell: Status) -> Vec<String> {
        if let Some(runner) = self.runners.remove(id) {
            let _ = runner.commands.send(Err(farewell));
        }
        let bindings = self.bindings.extract_if(.., |binding| binding.runner == id);
        bindings.filter_map(|binding| binding.session).collect()
    }
}

impl Fleet {
    /// Replaces any earlier enrolment, and gives the sessions that end with that.
    pub(super) fn enrol(&self, id: &str, commands: Commands) -> Vec<String> {
        let mut state = self.0.lock();
        let ended = state.remove_runner(id, Status::aborted("another runner enrolled with this id"));
        state.runners.insert(id.to_owned(), Runner { commands, unacknowledged: HashMap::new() });
        ended
    }

    /// Ends the enrolment that `commands` belongs to, unless a newer one has replaced it.
    pub(super) fn disconnect(&self, id: &str, commands: &Commands) -> Vec<String> {
        let mut state = self.0.lock();
        if !state.runners.get(id).is_some_and(|runner| runner.commands.same_channel(commands)) {
            return Vec::new();
        }
        state.remove_runner(id, Status::cancelled("disconnected"))
    }

    pub(super) fn expel(&self, id: &str) -> Vec<String> {
        self.0.lock().remove_runner(id, Status::unauthenticated("the runner's token is no longer valid"))
    }

    /// Binds a new container to `agent`, on the runner that has the fewest.
    pub(super) fn bind_container(&self, agent: Agent, container: String) -> Result<Binding, Status> {
        let mut state = self.0.lock();
        state.bindings.retain(|binding| binding.agent.id != agent.id || binding.exit.is_none());
        if let Some(existing) = state.bindings.iter().find(|binding| binding.agent.id == agent.id) {
            return Err(Status::already_exists(format!(
                "{} has container {} already",
                agent.handle, existing.container
            )));
        }
        let load = |id: &&String| state.bindings.iter().filter(|binding| binding.runner == **id).count();
        let Some(runner) = state.runners.keys().min_by_key(load).cloned() else {
            return Err(Status::failed_precondition("no runner is enrolled; start `stack runner`"));
        };
        let binding = Binding { agent, runner, container, session: None, exit: None };
        state.bindings.push(binding.clone());
        Ok(binding)
    }

    pub(super) fn unbind_container(&self, container: &str) {
        self.0.lock().bindings.retain(|binding| binding.container != container);
    }

    pub(super) fn bind_session(&self, agent: &Agent, session: &str) -> Result<Binding, Status> {
        let handle = &agent.handle;
        let mut state = self.0.lock();
        let Some(binding) = state.bindings.iter_mut().find(|binding| binding.agent.id == agent.id) else {
            return Err(Status::failed_precondition(format!(
                "{handle} has no container; run `ctl provision {handle}`"
            )));
        };
        binding.check_running()?;
        if let Some(existing) = &binding.session {
            return Err(Status::already_exists(format!("{handle} has session {existing} already")));
        }
        binding.session = Some(session.to_owned());
        Ok(binding.clone())
    }

    pub(super) fn unbind_session(&self, session: &str) -> Result<Binding, Status> {
        let mut state = self.0.lock();
        let index = state.bindings.iter().position(|binding| binding.has_session(session));
        Ok(state.bindings.swap_remove(index.ok_or_else(|| unbound(session))?))
    }

    pub(super) fn session(&self, session: &str) -> Result<Binding, Status> {
        let state = self.0.lock();
        let binding = state.bindings.iter().find(|binding| binding.has_session(session));
        let binding = binding.ok_or_else(|| unbound(session))?;
        binding.check_running()?;
        Ok(binding.clone())
    }

    /// To `runner`, another runner's session looks like one that does not exist.
    pub(super) fn agent_of(&self, runner: &str, session: &str) -> Result<Agent, Status> {
        let binding = self.session(session).ok().filter(|binding| binding.runner == runner);
        binding.map(|binding| binding.agent).ok_or_else(|| unbound(session))
    }

    /// Notes that a container has ended, and gives its session.
    pub(super) fn record_exit(&self, runner: &str, container: &str, cause: &str) -> Option<String> {
        let mut state = self.0.lock();
        let binding =
            state.bindings.iter_mut().find(|binding| binding.runner == runner && binding.container == container)?;
        binding.exit = Some(cause.to_owned());
        binding.session.clone()
    }

    /// Sends `action` to the container's runner and waits until that has carried it out.
    pub(super) async fn command(&self, binding: &Binding, action: Action) -> Result<(), Status> {
        let lost = || Status::unavailable(format!("runner {} has disconnected", binding.runner));
        let (acknowledge, acknowledged) = oneshot::channel();
        {
            let mut state = self.0.lock();
            state.last_command += 1;
            let id = state.last_command;
            let command = Command { id, container: binding.container.clone(), action: Some(action) };
            let runner = state.runners.get_mut(&binding.runner).ok_or_else(lost)?;
            runner.commands.send(Ok(command)).map_err(|_| lost())?;
            runner.unacknowledged.insert(id, acknowledge);
        }
        let error = acknowledged.await.map_err(|_| lost())?;
        error.map_or(Ok(()), |error| Err(Status::aborted(error)))
    }

    pub(super) fn acknowledge(&self, runner: &str, acknowledgement: Acknowledgement) {
        if let Some(runner) = self.0.lock().runners.get_mut(runner)
            && let Some(waiter) = runner.unacknowledged.remove(&acknowledgement.command_id)
        {
            let _ = waiter.send(acknowledgement.error);
        }
    }
}

fn unbound(session: &str) -> Status {
    Status::not_found(format!("session {session} is not running"))
}

#[cfg(test)]
mod tests {
    use tonic::Code;

    use super::*;

    /// Runner `r` with session `s` in container `c`.
    fn fleet() -> (Fleet, Commands, Agent) {
        let agent = Agent { id: "1".into(), handle: "scout".into(), owner_id: "2".into(), owner_handle: "octo".into() };
        let (fleet, (commands, _)) = (Fleet::default(), mpsc::unbounded_channel());
        fleet.enrol("r", commands.clone());
        fleet.bind_container(agent.clone(), "c".into()).unwrap();
        fleet.bind_session(&agent, "s").unwrap();
        (fleet, commands, agent)
    }

    #[test]
    fn a_session_answers_only_to_its_runner() {
        let (fleet, ..) = fleet();
        assert!(fleet.agent_of("r", "s").is_ok());
        assert_eq!(fleet.agent_of("other", "s").err().unwrap().code(), Code::NotFound);
    }

    #[test]
    fn enrolling_again_ends_sessions_and_outlives_the_old_connection() {
        let (fleet, old, agent) = fleet();
        assert_eq!(fleet.enrol("r", mpsc::unbounded_channel().0), ["s"]);
        fleet.disconnect("r", &old);
        assert!(fleet.session("s").is_err());
        assert!(fleet.bind_container(agent, "d".into()).is_ok());
    }

    #[test]
    fn an_exit_explains_later_failures_and_frees_the_agent() {
        let (fleet, _, agent) = fleet();
        assert!(fleet.bind_container(agent.clone(), "d".into()).is_err());
        assert_eq!(fleet.record_exit("r", "c", "crashed").as_deref(), Some("s"));
        assert_eq!(fleet.session("s").err().unwrap().message(), "crashed");
        assert!(fleet.bind_container(agent, "d".into()).is_ok());
    }
}
