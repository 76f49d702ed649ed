//! What the back ends build on one set of rows, kept for the queries that come later.

use std::any::Any;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use foldhash::HashMap;

use crate::Result;

type Parts = HashMap<&'static str, Arc<dyn Any + Send + Sync>>;

/// The parts of an index, by name. One memo must always go with the same rows.
#[derive(Default)]
pub struct Memo {
    parts: Mutex<Parts>,
    n_queries: AtomicUsize,
}

impl Memo {
    /// The queries of all searches so far, among which the cost of building is shared.
    pub(super) fn n_queries(&self) -> usize {
        self.n_queries.load(Relaxed)
    }

    pub(super) fn add_queries(&self, count: usize) {
        self.n_queries.fetch_add(count, Relaxed);
    }

    /// The part that has this name, which is built if there is none yet.
    ///
    /// No lock is held meanwhile, since building may run other tasks on this thread. If two
    /// searches race, both get what the first one built.
    pub(super) fn part<T: Any + Send + Sync>(
        &self,
        name: &'static str,
        build: impl FnOnce() -> Result<T>,
    ) -> Result<Arc<T>> {
        let known = self.parts().get(name).cloned();
        let part = match known {
            Some(part) => part,
            None => {
                let built = Arc::new(build()?);
                Arc::clone(self.parts().entry(name).or_insert(built))
            }
        };
        Ok(part.downcast().expect("each name has one type"))
    }

    fn parts(&self) -> MutexGuard<'_, Parts> {
        self.parts.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
