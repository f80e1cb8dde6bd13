//! Whether the operator is working. Each change goes to `/operator`, the metrics and the log.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use k8s_openapi::jiff::Timestamp;
use serde::Serialize;
use tracing::{error, info, warn};

use crate::{failure::Failure, metrics::Metrics};

pub(crate) struct Status {
    report: Mutex<Report>,
    metrics: Arc<Metrics>,
}

/// The body of `GET /operator`.
#[derive(Clone, Serialize)]
pub(crate) struct Report {
    #[serde(flatten)]
    pub(crate) state: State,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    warnings: BTreeMap<&'static str, String>,
}

#[derive(Clone, Serialize)]
#[serde(tag = "status", rename_all = "lowercase")]
pub(crate) enum State {
    Ok,
    Unavailable {
        reason: String,
        since: String,
        attempts: u32,
    },
}

impl Status {
    pub(crate) fn new(metrics: Arc<Metrics>) -> Self {
        let state = State::Unavailable {
            reason: "starting".into(),
            since: now(),
            attempts: 0,
        };
        let report = Mutex::new(Report {
            state,
            warnings: BTreeMap::new(),
        });
        Self { report, metrics }
    }

    pub(crate) fn report(&self) -> Report {
        lock(&self.report).clone()
    }

    pub(crate) fn working(&self) {
        self.metrics.available.set(1);
        let before = std::mem::replace(&mut lock(&self.report).state, State::Ok);
        match before {
            State::Ok => {}
            State::Unavailable { attempts: 0, .. } => info!("operator available"),
            State::Unavailable {
                since, attempts, ..
            } => info!(since, attempts, "operator recovered"),
        }
    }

    /// Returns how many attempts have now failed in a row.
    pub(crate) fn failed(&self, failure: &Failure) -> u32 {
        self.metrics.available.set(0);
        self.metrics.start_failures.inc();
        let reason = failure.to_string();
        let mut report = lock(&self.report);
        let (since, attempts) = match &report.state {
            State::Ok => (now(), 1),
            State::Unavailable {
                since, attempts, ..
            } => (since.clone(), attempts.saturating_add(1)),
        };
        report.state = State::Unavailable {
            reason: reason.clone(),
            since,
            attempts,
        };
        // The log can block, and `/operator` must not wait for it.
        drop(report);
        if attempts == 1 {
            error!(reason, "operator unavailable");
        } else {
            warn!(reason, attempts, "still unavailable");
        }
        attempts
    }

    /// Raises or withdraws a warning: something is amiss, but caches are still reconciled.
    pub(crate) fn warn(&self, topic: &'static str, warning: Option<String>) {
        self.metrics.warning(topic, warning.is_some());
        let before = match &warning {
            Some(warning) => lock(&self.report).warnings.insert(topic, warning.clone()),
            None => lock(&self.report).warnings.remove(topic),
        };
        match warning {
            _ if warning == before => {}
            Some(reason) => warn!(topic, reason, "warning raised"),
            None => info!(topic, "warning withdrawn"),
        }
    }
}

/// The warnings of one task, which are withdrawn when it ends.
pub(crate) struct Warnings {
    status: Arc<Status>,
    topics: Mutex<BTreeSet<&'static str>>,
}

impl Warnings {
    pub(crate) fn new(status: &Arc<Status>) -> Self {
        Self {
            status: status.clone(),
            topics: Mutex::default(),
        }
    }

    pub(crate) fn set(&self, topic: &'static str, warning: Option<String>) {
        lock(&self.topics).insert(topic);
        self.status.warn(topic, warning);
    }
}

impl Drop for Warnings {
    fn drop(&mut self) {
        for topic in lock(&self.topics).iter() {
            self.status.warn(topic, None);
        }
    }
}

/// Locks data that is whole between any two statements, so that a panic cannot have spoiled it.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn now() -> String {
    format!("{:.0}", Timestamp::now())
}
