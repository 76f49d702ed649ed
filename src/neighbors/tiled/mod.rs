//! The back end for data in which no tree excludes much: all pairs, as a product of integer matrices.
//!
//! ```text
//! encode each row in integers, and note how far that moved it    (code; products, gaps, bits)
//! for each block of queries and block of rows:                   (pairs)
//!     compare their codes, a tile of registers at a time         (sweep)
//!     shortlist the pairs whose lower bound is within a limit,
//!     and lower that limit by their upper bound                  (shortlist)
//! compute true distances for the rows that are still on a shortlist
//! ```
//!
//! Euclidean rows get 8 bits for each value where those resolve the neighbours, and 16 otherwise.

mod bits;
mod code;
mod columns;
mod gaps;
mod meeting;
mod pairs;
mod products;
mod shortlist;
mod sweep;

use self::bits::Bits;
use self::code::Code;
use self::gaps::{CHEBYSHEV, Differences, EUCLIDEAN, MANHATTAN};
use self::products::{Bytes, Shorts};
use super::frame::Frame;
use super::probe::Probe;
use super::{Backend, NeighborLists, Scan, Task};
use crate::Result;
use crate::error::ensure;
use crate::points::{Metric, Sparse};
use crate::simd::InstructionSet;

/// What it takes to hold a pair against its limits, and to put one on a shortlist.
const CYCLES_PER_PAIR: f64 = 0.45;
const CYCLES_PER_CANDIDATE: f64 = 60.0;
/// With fewer pairs, looking for idle columns takes longer than dropping them could save.
const MANY_PAIRS: f64 = 4e6;
/// From this fraction of entries on, all pairs of codes cost less than the shared columns alone.
const LEAST_DENSITY: f64 = 0.04;

/// A sample misses most values of a sparse column, so Hamming distances would get no bounds.
pub(super) fn suits(sparse: &Sparse) -> bool {
    sparse.density() >= LEAST_DENSITY && sparse.metric() != Metric::Hamming
}

/// All pairs, for any coordinates.
#[derive(Clone, Copy, Debug)]
pub struct Tiled {
    /// The instructions to use.
    pub instructions: InstructionSet,
    /// Whether to try 8 bits first, if the metric allows it.
    pub tries_bytes: bool,
    /// The length that 8 bits may leave out of a row, by dropping columns.
    pub negligible: f64,
}

impl Backend for Tiled {
    fn propose(&self, task: &Task, lists: &mut NeighborLists) -> Result<()> {
        let points = task.rows.points;
        let Some(metric) = points.metric() else {
            return Err(crate::Error::Invalid("the tiled search needs coordinates".into()));
        };
        ensure!(u32::try_from(task.rows.len()).is_ok(), "the tiled search takes under 2^32 rows");
        if metric == Metric::Hamming {
            return match &*task.prepared("bits", || Ok(Bits::new(&task.rows)))? {
                Some(code) => self.complete(code, task, lists),
                None => Scan.propose(task, lists),
            };
        }
        let frame = &*task.prepared("frame", || Ok(Frame::of(&task.rows)))?;
        let period = points.period();
        match (metric, period.is_some()) {
            (Metric::Euclidean, false)
                if self.tries_bytes && frame.center.len() <= Bytes::MAX_FEATURES =>
            {
                // So many true distances cost as much as meeting all rows again, in 16 bits.
                let most_distances = 8 * lists.k + 64 + task.rows.len() / 32;
                let columns = task.prepared("columns", || {
                    Ok(columns::worth_keeping(&task.rows, &frame.center, self.negligible))
                })?;
                let code = Bytes::new(frame, columns.to_vec());
                let unresolved =
                    pairs::search(&code, task, lists, most_distances, self.instructions)?;
                task.redo(&unresolved, &Self { tries_bytes: false, ..*self }, lists)
            }
            (Metric::Euclidean, false) => self.complete(&Shorts::new(frame), task, lists),
            (Metric::Euclidean, true) => {
                self.complete(&Differences::<EUCLIDEAN, true>::new(frame, period), task, lists)
            }
            (Metric::Manhattan, false) => {
                self.complete(&Differences::<MANHATTAN, false>::new(frame, period), task, lists)
            }
            (Metric::Manhattan, true) => {
                self.complete(&Differences::<MANHATTAN, true>::new(frame, period), task, lists)
            }
            (_, false) => {
                self.complete(&Differences::<CHEBYSHEV, false>::new(frame, period), task, lists)
            }
            (_, true) => {
                self.complete(&Differences::<CHEBYSHEV, true>::new(frame, period), task, lists)
            }
        }
    }
}

impl Tiled {
    /// In 8 bits first, and with all columns.
    pub fn new(instructions: InstructionSet) -> Self {
        Self { instructions, tries_bytes: true, negligible: 0.0 }
    }

    fn complete(&self, code: &impl Code, task: &Task, lists: &mut NeighborLists) -> Result<()> {
        // Where nearly all rows tie, or the code cannot tell them apart, a plain scan is faster.
        let most_distances = 8 * lists.k + 64 + task.rows.len() / 8;
        let open = pairs::search(code, task, lists, most_distances, self.instructions)?;
        task.redo(&open, &Scan, lists)
    }
}

/// The cheapest form of this search for a task, and its cycles for each query, without the true
/// distances to the neighbours, which any search needs.
pub(super) struct Plan {
    pub backend: Tiled,
    pub cycles: f64,
}

impl Plan {
    pub fn new(task: &Task, probe: &Probe, instructions: InstructionSet) -> Self {
        let points = task.rows.points;
        let (width, [shorts, bytes]) =
            (points.n_features() as f64, instructions.products_per_cycle());
        let n_pairs = task.rows.len() as f64 * if task.queries.is(&task.rows) { 0.5 } else { 1.0 };
        let cycles = |per_cycle: f64, error: f64| {
            // Two rows are usually the root of 2 times as far from each other as from the centre.
            let candidates = probe.rows_within(2f64.sqrt() * error * probe.usual);
            let n_offers = 1.0 + (task.rows.len() as f64 / candidates).ln();
            n_pairs * (width / per_cycle + CYCLES_PER_PAIR)
                + candidates * (points.cycles_per_distance() + n_offers * CYCLES_PER_CANDIDATE)
        };
        let is_product = points.metric() == Some(Metric::Euclidean) && points.period().is_none();
        let in_bytes = if is_product { cycles(bytes, Bytes::USUAL_ERROR) } else { f64::INFINITY };
        let in_shorts = cycles(if is_product { shorts } else { shorts / 4.0 }, Shorts::USUAL_ERROR);
        // Dropping so much lets about a third more rows through.
        let negligible = probe.reach * (0.15 / probe.dimension).sqrt();
        let negligible =
            if n_pairs * task.queries.len() as f64 > MANY_PAIRS { negligible } else { 0.0 };
        let backend = Tiled { instructions, tries_bytes: in_bytes < in_shorts, negligible };
        let needed = probe.rows_within(0.0) * points.cycles_per_distance();
        Self { backend, cycles: in_bytes.min(in_shorts) - needed }
    }
}
