//! The crate's one error type.

/// Why a computation gave no result.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The data or a parameter cannot be used. The text names the cause.
    #[error("{0}")]
    Invalid(String),
    /// A row cannot be used. Its number stands apart, for callers that count rows differently.
    #[error("{before}row {row}{after}")]
    InvalidRow {
        /// The text before the row is named.
        before: String,
        /// The row.
        row: usize,
        /// The text after it.
        after: String,
    },
    /// A back end from outside this crate failed.
    #[error(transparent)]
    Backend(Box<dyn std::error::Error + Send + Sync>),
    /// The request does not fit in memory.
    #[error("{what} would take {:.1} GB of memory, which is more than is available", .bytes / 1e9)]
    OutOfMemory {
        /// What the memory was for.
        what: String,
        /// The size of the request.
        bytes: f64,
    },
    /// The caller cancelled the work.
    #[error("the computation was cancelled")]
    Cancelled,
    /// A fault in this crate, or in the system below it.
    #[error("internal error: {0}")]
    Internal(String),
}

/// A result with this crate's [`Error`].
pub type Result<T> = std::result::Result<T, Error>;

/// Returns [`Error::Invalid`] with a formatted message unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::Error::Invalid(format!($($message)+)));
        }
    };
}
pub(crate) use ensure;
