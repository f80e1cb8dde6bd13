//! Decides which key is worked on next. No key is worked on twice at once, or waits twice.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap, HashSet, VecDeque};
use std::convert::Infallible;
use std::time::Duration;

use futures::StreamExt;
use futures::stream::FuturesUnordered;
use tokio::sync::Notify;
use tokio::time::{Instant, sleep_until};

use super::api::Key;

const FIRST_RETRY: Duration = Duration::from_millis(250);
const SLOWEST_RETRY: Duration = Duration::from_secs(15);

/// When to work on a key again, if nothing adds it sooner.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Next {
    Idle,
    After(Duration),
    /// After a delay that doubles with each failure in a row.
    Retry,
}

#[derive(Default)]
pub(crate) struct Queue {
    state: RefCell<State>,
    added: Notify,
}

impl Queue {
    pub(crate) fn add(&self, key: Key) {
        self.state.borrow_mut().add(key);
        self.added.notify_one();
    }

    /// Whether any key is waiting for a worker.
    pub(crate) fn has_backlog(&self) -> bool {
        !self.state.borrow().order.is_empty()
    }

    /// Runs `job` for the keys as they come, on at most `workers` at once.
    pub(crate) async fn work(&self, workers: usize, job: impl AsyncFn(&Key) -> Next) -> Infallible {
        let job = &job;
        let mut running = FuturesUnordered::new();
        loop {
            let alarm = self.state.borrow_mut().ring(Instant::now());
            while running.len() < workers {
                let Some(key) = self.state.borrow_mut().start() else {
                    break;
                };
                running.push(async move { (job(&key).await, key) });
            }
            tokio::select! {
                Some((next, key)) = running.next() => {
                    self.state.borrow_mut().finish(key, next, Instant::now());
                }
                () = self.added.notified() => {}
                () = sleep_until(alarm.unwrap_or_else(Instant::now)), if alarm.is_some() => {}
            }
            // A job that needs no request never waits, and thousands in a row would starve the probes.
            tokio::task::coop::consume_budget().await;
        }
    }
}

#[derive(Default)]
struct State {
    order: VecDeque<Key>,
    /// Keys in `order`, and running keys that will join it when they finish.
    waiting: HashSet<Key>,
    running: HashSet<Key>,
    alarms: BTreeSet<(Instant, Key)>,
    alarm_of: HashMap<Key, Instant>,
    delays: HashMap<Key, Duration>,
}

impl State {
    fn add(&mut self, key: Key) {
        if self.waiting.insert(key.clone()) && !self.running.contains(&key) {
            self.order.push_back(key);
        }
    }

    /// Adds the keys that are due, and returns when the next one is.
    fn ring(&mut self, now: Instant) -> Option<Instant> {
        while self.alarms.first()?.0 <= now {
            let (_, key) = self.alarms.pop_first()?;
            self.add(key);
        }
        self.alarms.first().map(|(at, _)| *at)
    }

    fn start(&mut self) -> Option<Key> {
        let key = self.order.pop_front()?;
        self.waiting.remove(&key);
        if let Some(at) = self.alarm_of.remove(&key) {
            self.alarms.remove(&(at, key.clone()));
        }
        self.running.insert(key.clone());
        Some(key)
    }

    fn finish(&mut self, key: Key, next: Next, now: Instant) {
        self.running.remove(&key);
        let last_delay = self.delays.remove(&key);
        let delay = match next {
            Next::Idle => None,
            Next::After(delay) => Some(delay),
            Next::Retry => {
                let delay = last_delay.map_or(FIRST_RETRY, |last| SLOWEST_RETRY.min(last * 2));
                self.delays.insert(key.clone(), delay);
                Some(delay)
            }
        };
        if self.waiting.contains(&key) {
            self.order.push_back(key);
        } else if let Some(at) = delay.and_then(|delay| now.checked_add(delay)) {
            self.alarms.insert((at, key.clone()));
            self.alarm_of.insert(key, at);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn key(name: &str) -> Key {
        Key::new("default", name)
    }

    #[test]
    fn a_key_added_while_it_runs_gets_one_more_turn_afterwards() {
        let mut state = State::default();
        state.add(key("a"));
        assert_eq!(state.start(), Some(key("a")));
        for name in ["a", "b", "a", "b"] {
            state.add(key(name));
        }
        assert_eq!([state.start(), state.start()], [Some(key("b")), None]);
        state.finish(key("a"), Next::Idle, Instant::now());
        assert_eq!([state.start(), state.start()], [Some(key("a")), None]);
    }

    #[test]
    fn retries_slow_down_to_a_limit_and_success_leaves_nothing_behind() {
        let (mut state, mut now) = (State::default(), Instant::now());
        state.add(key("a"));
        for expected in [250, 500, 1000, 2000, 4000, 8000, 15_000, 15_000] {
            assert_eq!(state.start(), Some(key("a")));
            state.finish(key("a"), Next::Retry, now);
            assert_eq!(state.ring(now), Some(now + Duration::from_millis(expected)));
            assert_eq!(state.start(), None);
            now += Duration::from_millis(expected);
            assert_eq!(state.ring(now), None);
        }
        state.start();
        state.finish(key("a"), Next::Idle, now);
        assert!(state.delays.is_empty() && state.alarm_of.is_empty() && state.running.is_empty());
    }

    #[test]
    fn an_earlier_turn_cancels_the_alarm() {
        let (mut state, now) = (State::default(), Instant::now());
        for next in [Next::After(Duration::from_secs(60)), Next::Idle] {
            state.add(key("a"));
            state.start();
            state.finish(key("a"), next, now);
        }
        assert_eq!(state.ring(now), None);
    }
}
