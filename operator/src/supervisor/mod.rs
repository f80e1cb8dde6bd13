//! Runs the controllers whenever the cluster lets it, and says why when it does not.
//!
//! One attempt connects, checks the cluster, takes the lease and runs the controllers beside a
//! heartbeat. Whichever of them fails first ends the attempt, and with it all the others.

mod heartbeat;
mod lease;

use std::{
    convert::Infallible, future::pending, panic::AssertUnwindSafe, sync::Arc, time::Duration,
};

use futures::FutureExt;
use tokio::{
    sync::watch,
    time::{Instant, sleep},
};
use tracing::info;

use self::{
    heartbeat::{HealthChecks, Heartbeat, Outlook},
    lease::Election,
};
use crate::{
    Process, cluster::Cluster, context::Context, controller, failure::Failure, health,
    metrics::Metrics, status::Warnings,
};

const HEARTBEAT_INTERVAL: Duration = Duration::from_secs(3);
const MIN_BACKOFF: Duration = Duration::from_secs(1);
/// How long work that failed must run again before it counts as recovered. It is longer than a
/// controller bears with a failing watch, so that a lasting fault is one outage and not many.
const PROBATION: Duration = Duration::from_secs(9);

/// Why an attempt ended.
enum Stop {
    /// The heartbeat found the fault, so it will also find it gone.
    Checked(Failure),
    /// The work itself ran into the fault, and only more work can show that it is gone.
    Encountered(Failure),
}

pub(crate) struct Supervisor<'a> {
    process: &'a Process,
    identity: Arc<str>,
}

impl<'a> Supervisor<'a> {
    pub(crate) fn new(process: &'a Process) -> Self {
        // A restarted container keeps its host name, but must not pass for its former self.
        let host = hostname::get().unwrap_or_default();
        let identity = format!("{}_{:016x}", host.to_string_lossy(), fastrand::u64(..)).into();
        Self { process, identity }
    }

    pub(crate) async fn run_until(&self, stop: impl Future<Output = ()>) {
        let mut election = None;
        tokio::select! {
            biased;
            () = stop => {}
            never = self.keep_trying(&mut election) => match never {},
        }
        // The controllers were dropped above, so a successor cannot overlap with them.
        resign(&mut election).await;
    }

    async fn keep_trying(&self, election: &mut Option<Election>) -> Infallible {
        let mut probation = Duration::ZERO;
        loop {
            let Err(stop) = self.attempt(election, probation).await;
            let failure;
            (failure, probation) = match stop {
                Stop::Checked(failure) => (failure, Duration::ZERO),
                Stop::Encountered(failure) => (failure, PROBATION),
            };
            let attempts = self.process.status.failed(&failure);
            // Another replica may fare better.
            tokio::join!(sleep(self.backoff(attempts)), resign(election));
        }
    }

    async fn attempt(
        &self,
        election: &mut Option<Election>,
        probation: Duration,
    ) -> Result<Infallible, Stop> {
        let Process {
            flags,
            connector,
            status,
            ..
        } = self.process;
        let cluster = connector.connect().await.map_err(Stop::Checked)?;
        let outlook = Outlook::default();
        let mut heartbeat = Heartbeat::new(&cluster, flags.namespaces(), status, &outlook);
        let shortfall = heartbeat.beat().await.map_err(Stop::Checked)?;

        *election = flags.leader_elect.then(|| {
            let namespace = flags.leader_election_namespace.as_deref();
            Election::new(cluster.clone(), namespace, self.identity.clone())
        });
        // Before reporting any success, find out whether the lease can be had at all.
        if let Some(election) = election {
            election.claim().await.map_err(Stop::Encountered)?;
        }

        let work = async {
            let Some(election) = election else {
                return Ok(self.lead(&cluster, &outlook).await);
            };
            election.win().await?;
            // After a pause of the whole process, the lease's deadline is the first to be heard.
            tokio::select! {
                biased;
                failure = election.hold() => Ok(failure),
                failure = self.lead(&cluster, &outlook) => Ok(failure),
            }
        };
        tokio::select! {
            biased;
            ended = work => {
                let (Ok(failure) | Err(failure)) = ended;
                Err(Stop::Encountered(failure))
            }
            failure = self.monitor(heartbeat, shortfall, probation) => Err(Stop::Checked(failure)),
        }
    }

    /// Reports each beat's result, until one finds that no work can be done.
    async fn monitor(
        &self,
        mut heartbeat: Heartbeat<'_>,
        mut shortfall: Option<Failure>,
        probation: Duration,
    ) -> Failure {
        let proven = Instant::now() + probation;
        loop {
            let unproven = proven.saturating_duration_since(Instant::now());
            let pause = match shortfall {
                Some(failure) => self.backoff(self.process.status.failed(&failure)),
                None if !unproven.is_zero() => unproven.min(HEARTBEAT_INTERVAL),
                None => {
                    self.process.status.working();
                    HEARTBEAT_INTERVAL
                }
            };
            sleep(pause).await;
            shortfall = match heartbeat.beat().await {
                Ok(shortfall) => shortfall,
                Err(failure) => return failure,
            };
        }
    }

    async fn lead(&self, cluster: &Cluster, outlook: &Outlook) -> Failure {
        with_latest(&outlook.namespaces, async |namespaces: Arc<[String]>| {
            let _leading = Leading::begin(&self.process.metrics);
            let names = if namespaces.is_empty() {
                "all".into()
            } else {
                namespaces.join(",")
            };
            info!(namespaces = names, "starting the controllers");
            let context = || Context {
                client: cluster.client.clone(),
                settings: self.process.settings.clone(),
                namespaces: namespaces.clone(),
                identity: self.identity.clone(),
                metrics: self.process.metrics.clone(),
                warnings: Arc::new(Warnings::new(&self.process.status)),
                owners_are_guarded: outlook.owners_are_guarded.clone(),
            };
            let check_health = async |checks| self.check_health(&context, checks).await;
            tokio::select! {
                failure = contain_panic(controller::run(context())) => failure,
                never = with_latest(&outlook.health_checks, check_health) => match never {},
            }
        })
        .await
    }

    /// Runs the health-check controller if it can run. Caches do not depend on it, so whatever
    /// ails it is only a warning.
    async fn check_health(
        &self,
        context: impl Fn() -> Context,
        checks: HealthChecks,
    ) -> Infallible {
        let warnings = Warnings::new(&self.process.status);
        let warn = |failure: Option<&Failure>| {
            let warning = failure.map(|failure| format!("health checks do not work: {failure}"));
            warnings.set("health-checks", warning);
        };
        warn(checks.shortfall.as_ref());
        if !checks.can_run {
            return pending().await;
        }
        let mut attempts = 0;
        loop {
            let recover = async {
                sleep(PROBATION).await;
                attempts = 0;
                warn(checks.shortfall.as_ref());
                pending::<Infallible>().await
            };
            let failure = tokio::select! {
                failure = contain_panic(health::run(context())) => failure,
                never = recover => match never {},
            };
            warn(Some(&failure));
            attempts += 1;
            sleep(self.backoff(attempts)).await;
        }
    }

    fn backoff(&self, attempts: u32) -> Duration {
        backoff(
            attempts,
            self.process.flags.max_retry_backoff,
            fastrand::f64(),
        )
    }
}

/// Doubles with each failed attempt. `jitter`, from 0 to 1, keeps replicas out of step.
fn backoff(attempts: u32, max: Duration, jitter: f64) -> Duration {
    let longest = MIN_BACKOFF
        .saturating_mul(2u32.saturating_pow(attempts))
        .min(max);
    let shortest = (longest / 2).max(MIN_BACKOFF);
    shortest + longest.saturating_sub(shortest).mul_f64(jitter)
}

async fn resign(election: &mut Option<Election>) {
    if let Some(election) = election {
        election.release().await;
    }
    // Only now, so that a release that SIGTERM interrupts is made again.
    *election = None;
}

/// Runs `work` with the channel's value, and starts it afresh whenever that changes.
async fn with_latest<T: Clone, R>(channel: &watch::Sender<T>, work: impl AsyncFn(T) -> R) -> R {
    let mut values = channel.subscribe();
    loop {
        let value = values.borrow_and_update().clone();
        tokio::select! {
            result = work(value) => return result,
            _ = values.changed() => {}
        }
    }
}

/// A controller's state ends with its future, so it can start afresh after a panic.
async fn contain_panic(controller: impl Future<Output = Failure>) -> Failure {
    let ended = AssertUnwindSafe(controller).catch_unwind().await;
    ended.unwrap_or_else(|_| Failure::new("the controller panicked; the log says where"))
}

/// Keeps the metrics true however the controllers end.
struct Leading<'a>(&'a Metrics);

impl<'a> Leading<'a> {
    fn begin(metrics: &'a Metrics) -> Self {
        metrics.leader.set(1);
        Self(metrics)
    }
}

impl Drop for Leading<'_> {
    fn drop(&mut self) {
        self.0.leader.set(0);
        self.0.forget_all();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn backoff_doubles_from_a_second_up_to_the_maximum() {
        for (attempts, max, expected) in [
            (1, 15, [1.0, 2.0]),
            (2, 15, [2.0, 4.0]),
            (3, 15, [4.0, 8.0]),
            (4, 15, [7.5, 15.0]),
            (u32::MAX, 300, [150.0, 300.0]),
            (9, 1, [1.0, 1.0]),
        ] {
            let range = [0.0, 1.0]
                .map(|jitter| backoff(attempts, Duration::from_secs(max), jitter).as_secs_f64());
            assert_eq!(range, expected, "attempt {attempts}");
        }
    }

    #[tokio::test]
    async fn a_panic_becomes_a_failure() {
        let failure = contain_panic(async { panic!("a bug") }).await;
        assert!(failure.to_string().contains("panicked"), "{failure}");
    }
}
