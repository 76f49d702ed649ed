//! Threads, cancelling and progress.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Barrier};
use std::time::Duration;

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::{Error, Result};

const WATCH_INTERVAL: Duration = Duration::from_millis(50);
/// That of a main thread, since [`with_workers`] runs other libraries' code.
const STACK_SIZE: usize = 8 << 20;

/// The link between running work and whoever waits for it.
#[derive(Debug, Default)]
pub struct Control {
    cancelled: Arc<AtomicBool>,
    done: AtomicUsize,
    total: AtomicUsize,
}

impl Control {
    /// Asks the work to stop at its next check.
    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }

    /// A link for inner work whose steps the caller counts itself. Cancelling reaches it too.
    pub fn unreported(&self) -> Self {
        Self { cancelled: Arc::clone(&self.cancelled), ..Self::default() }
    }

    /// Fails once the work is cancelled.
    #[inline]
    pub fn check(&self) -> Result<()> {
        if self.cancelled.load(Relaxed) { Err(Error::Cancelled) } else { Ok(()) }
    }

    /// Announces more steps of work.
    pub fn expect(&self, steps: usize) {
        self.total.fetch_add(steps, Relaxed);
    }

    /// Records finished steps, and fails once the work is cancelled.
    pub fn advance(&self, steps: usize) -> Result<()> {
        self.done.fetch_add(steps, Relaxed);
        self.check()
    }

    /// The steps finished and the steps announced so far.
    pub fn progress(&self) -> (usize, usize) {
        (self.done.load(Relaxed), self.total.load(Relaxed))
    }
}

/// Starts the threads of one computation.
///
/// They must not outlive it, because a forked child would inherit a pool that has no threads.
pub fn thread_pool(n_threads: usize) -> Result<ThreadPool> {
    (ThreadPoolBuilder::new().num_threads(n_threads).stack_size(STACK_SIZE).build())
        .map_err(|error| Error::Internal(format!("cannot start {n_threads} threads: {error}")))
}

/// Runs `work` in the pool, while the calling thread calls `watch` now and then.
///
/// The caller stays free because only it can see signals. A panic in `work` comes back as
/// [`Error::Internal`].
pub fn run<T: Send>(
    pool: &ThreadPool,
    work: impl FnOnce(&Control) -> Result<T> + Send,
    mut watch: impl FnMut(&Control),
) -> Result<T> {
    let control = &Control::default();
    let (sender, receiver) = mpsc::channel();
    pool.in_place_scope(|scope| {
        scope.spawn(move |_| {
            // The receiver outlives the scope, so this cannot fail.
            let _ = sender.send(run_here(work, control));
        });
        loop {
            match receiver.recv_timeout(WATCH_INTERVAL) {
                Ok(outcome) => return outcome,
                Err(RecvTimeoutError::Timeout) => watch(control),
                Err(error) => return Err(Error::Internal(error.to_string())),
            }
        }
    })
}

/// Runs `work` on the calling thread. A panic comes back as [`Error::Internal`].
pub fn run_here<T>(work: impl FnOnce(&Control) -> Result<T>, control: &Control) -> Result<T> {
    control.check()?;
    catch_unwind(AssertUnwindSafe(|| work(control)))
        .unwrap_or_else(|panic| Err(panic_error(&*panic)))
}

/// Runs `work` on each of the pool's first `n_workers` threads, and `lead` on the calling one.
///
/// The other threads, and each worker once it returns, help with the parallel loops of the rest.
pub fn with_workers<T>(
    pool: &ThreadPool,
    n_workers: usize,
    work: impl Fn() + Sync,
    lead: impl FnOnce() -> T,
) -> T {
    // A thread that started its `work` in the middle of helping another would stall that one.
    let all_started = Barrier::new(pool.current_num_threads());
    pool.in_place_scope(|scope| {
        scope.spawn_broadcast(|_, thread| {
            all_started.wait();
            if thread.index() < n_workers {
                work();
            }
        });
        lead()
    })
}

fn panic_error(panic: &(dyn Any + Send)) -> Error {
    let formatted = panic.downcast_ref::<String>().map(String::as_str);
    let message = formatted.or_else(|| panic.downcast_ref::<&str>().copied());
    Error::Internal(message.unwrap_or("a thread panicked").to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_an_error() {
        let outcome: Result<()> = run(&thread_pool(2).unwrap(), |_| panic!("broken {}", 7), |_| ());
        assert!(matches!(outcome, Err(Error::Internal(text)) if text == "broken 7"));
    }

    #[test]
    fn the_watcher_can_cancel() {
        let endless = |control: &Control| -> Result<()> {
            loop {
                control.advance(1)?;
            }
        };
        assert!(matches!(
            run(&thread_pool(1).unwrap(), endless, Control::cancel),
            Err(Error::Cancelled)
        ));
    }
}
