//! One Tokio runtime for the whole process, so that a cluster in a static outlives each test.

use std::sync::{LazyLock, mpsc};

use tokio::runtime::{Builder, Runtime};

pub(crate) static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| {
    Builder::new_multi_thread()
        .worker_threads(2)
        .enable_all()
        .build()
        .expect("start a Tokio runtime")
});

/// Runs a future, such as a call on [`crate::Api::client`], from a test that is not async.
pub fn block_on<T>(future: impl Future<Output = T>) -> T {
    RUNTIME.block_on(future)
}

/// Unlike [`block_on`], this also works on a thread of another runtime.
pub(crate) fn run<T: Send + 'static>(future: impl Future<Output = T> + Send + 'static) -> T {
    let (sender, receiver) = mpsc::channel();
    RUNTIME.spawn(async move { sender.send(future.await).ok() });
    receiver.recv().expect("a background task panicked")
}
