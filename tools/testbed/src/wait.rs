//! Polling with deadlines that a heavily loaded machine still meets.

use std::fmt::Debug;
use std::thread::sleep;
use std::time::{Duration, Instant};

const DEADLINE: Duration = Duration::from_secs(120);
const LONGEST_PAUSE: Duration = Duration::from_millis(250);

/// What one attempt of [`eventually`] may return: a `bool`, an `Option` or a `Result`.
pub trait Outcome {
    type Value;

    /// The value, or a description of what was seen instead.
    fn into_result(self) -> Result<Self::Value, String>;
}

impl Outcome for bool {
    type Value = ();

    fn into_result(self) -> Result<(), String> {
        self.then_some(()).into_result()
    }
}

impl<T> Outcome for Option<T> {
    type Value = T;

    fn into_result(self) -> Result<T, String> {
        self.ok_or_else(String::new)
    }
}

impl<T, E: Debug> Outcome for Result<T, E> {
    type Value = T;

    fn into_result(self) -> Result<T, String> {
        self.map_err(|seen| format!("; last seen: {seen:?}"))
    }
}

/// Repeats `attempt` until it succeeds, and panics after two minutes.
#[track_caller]
pub fn eventually<O: Outcome>(what: &str, attempt: impl FnMut() -> O) -> O::Value {
    eventually_within(DEADLINE, what, attempt)
}

/// [`eventually`] with another deadline.
#[track_caller]
pub fn eventually_within<O: Outcome>(
    deadline: Duration,
    what: &str,
    mut attempt: impl FnMut() -> O,
) -> O::Value {
    let start = Instant::now();
    let mut pause = Duration::from_millis(20);
    loop {
        match attempt().into_result() {
            Ok(value) => return value,
            Err(seen) if start.elapsed() > deadline => {
                panic!("waited {deadline:?} for {what}{seen}")
            }
            Err(_) => sleep(pause),
        }
        pause = LONGEST_PAUSE.min(pause * 2);
    }
}

/// Panics unless `holds` stays true for the whole `period`.
#[track_caller]
pub fn consistently(what: &str, period: Duration, mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    loop {
        let elapsed = start.elapsed();
        assert!(holds(), "no longer true after {elapsed:?}: {what}");
        if elapsed > period {
            return;
        }
        sleep(LONGEST_PAUSE);
    }
}
