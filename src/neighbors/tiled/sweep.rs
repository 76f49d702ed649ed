//! Every query of one block against every row of another, a tile of registers at a time.

// Iterator adapters are not always inlined, and would then miss the vector instructions.
#![allow(clippy::needless_range_loop)]

use std::hint::black_box;
use std::ops::Range;

use super::code::{CHUNK, Code, Encoded, PANEL, Summary};
use crate::neighbors::select::{NO_LIMIT, bound_on_kth};
use crate::simd::{Aligned, Kernel, LANES, Pair, Simd, Strip, prefetch, take_bit};

/// The queries of a tile. Its rows are a [`PANEL`].
const QUERIES: usize = 8;
const GROUPS: usize = PANEL / LANES;
/// The most rows of a sweep.
pub const MAX_ROWS: usize = 512;

/// Receives the pairs that may be near. Queries and rows are members of their blocks.
pub trait Collector {
    /// The longest distance of interest to a query, and to each row of the sweep. A negative one
    /// lets nothing through.
    fn limits(&self, query: usize) -> (f32, &[f32]);
    /// How many of a query's nearest rows it takes to set a limit.
    fn wanted(&self) -> usize;
    /// Hears that so many rows are within `upper`.
    fn preview(&mut self, query: usize, upper: f32);
    /// Takes a row that is within the query's limit or its own, with the bounds on their distance.
    fn collect(&mut self, query: usize, row: usize, bounds: [f32; 2]);
}

/// Some members of an encoded block. Their range is whole panels.
pub type Members<'a> = (&'a Encoded, Range<usize>);

/// The rows should fit the second cache, a chunk of their words at a time.
pub struct Sweep<'a, C, R> {
    pub code: &'a C,
    /// That of the code.
    pub caution: f32,
    pub queries: Members<'a>,
    pub rows: Members<'a>,
    pub collector: &'a mut R,
}

/// What a strip of rows adds up to with one query.
type Totals<C> = Aligned<[<C as Code>::Total; LANES]>;

impl<C: Code, R: Collector> Kernel for Sweep<'_, C, R> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(mut self, simd: S) {
        let (queries, n_words) = (self.queries.1.clone(), self.code.n_words());
        // A few queries need not pay for a whole panel.
        let queries =
            queries.start..queries.end.min(self.queries.0.n_rows.next_multiple_of(QUERIES));
        let n_groups = self.rows.1.len() / LANES;
        // Only long rows have totals that must wait for the next chunk.
        let n_waiting = if n_words > CHUNK { queries.len() } else { QUERIES };
        let mut totals = vec![Totals::<C>::default(); n_waiting * n_groups];
        let mut words = vec![[[0; 2]; QUERIES]; n_words.min(CHUNK)];

        for first_word in (0..n_words).step_by(CHUNK) {
            for first in queries.clone().step_by(QUERIES) {
                let totals = &mut totals[(first - queries.start) % n_waiting * n_groups..];
                match first_word {
                    0 => self.add_chunk::<S, true>(simd, first, first_word, &mut words, totals),
                    _ => self.add_chunk::<S, false>(simd, first, first_word, &mut words, totals),
                }
                if first_word + CHUNK >= n_words {
                    for i in 0..QUERIES {
                        self.filter(simd, first + i, &totals[i * n_groups..][..n_groups]);
                    }
                }
            }
        }
    }
}

impl<C: Code, R: Collector> Sweep<'_, C, R> {
    /// Takes in one chunk of the queries from `first` on, and of all rows. Most time is spent here.
    #[inline(always)]
    fn add_chunk<S: Simd, const IS_FIRST: bool>(
        &self,
        simd: S,
        first: usize,
        first_word: usize,
        words: &mut [[Pair; QUERIES]],
        totals: &mut [Totals<C>],
    ) {
        let ((queries, query_range), (rows, row_range)) = (&self.queries, &self.rows);
        let strips = queries.chunk(first / LANES, first_word);
        let words = &mut words[..strips.len()];
        for (out, strip) in words.iter_mut().zip(strips) {
            // Left to itself, the compiler gathers vectors across the words.
            black_box(());
            let own = strip.0.as_chunks::<QUERIES>().0[first % LANES / QUERIES];
            for query in 0..QUERIES {
                out[query] = C::for_query(own[query]);
            }
        }
        let ([n_queries, n_strips], n_groups) = (S::TILE, row_range.len() / LANES);
        let next = queries.chunk((first + QUERIES).min(query_range.end - 1) / LANES, first_word);
        let mut ahead = next.chunks(next.len().div_ceil(n_groups / n_strips));
        for group in (0..n_groups).step_by(n_strips) {
            ahead.next().unwrap_or_default().iter().for_each(prefetch);
            let at = row_range.start / LANES + group;
            if first_word + CHUNK < self.code.n_words() {
                // Each tile of queries fetches its part of the rows' next chunk.
                let (tile, n_tiles) =
                    ((first - query_range.start) / QUERIES, query_range.len() / QUERIES);
                for next in (at..at + n_strips).map(|group| rows.chunk(group, first_word + CHUNK)) {
                    next.chunks(next.len().div_ceil(n_tiles))
                        .nth(tile)
                        .into_iter()
                        .flatten()
                        .for_each(prefetch);
                }
            }
            let mut strips: [&[Strip]; GROUPS] = [&[]; GROUPS];
            for j in 0..n_strips {
                strips[j] = rows.chunk(at + j, first_word);
            }
            for part in 0..QUERIES / n_queries {
                let sums = self.sum_terms(simd, (words, part * n_queries), strips, first_word);
                for i in 0..n_queries {
                    let totals =
                        &mut totals[(part * n_queries + i) * n_groups + group..][..n_strips];
                    for j in 0..n_strips {
                        let mut total = if IS_FIRST { Default::default() } else { totals[j].0 };
                        let sums = simd.store_sums(sums[i][j]);
                        for lane in 0..LANES {
                            total[lane] = C::add_chunk(total[lane], sums[lane]);
                        }
                        totals[j].0 = total;
                    }
                }
            }
        }
    }

    /// The sums of one [`Simd::TILE`], whose queries start at `first` among those of `words`.
    #[inline(always)]
    fn sum_terms<S: Simd>(
        &self,
        simd: S,
        (words, first): (&[[Pair; QUERIES]], usize),
        mut strips: [&[Strip]; GROUPS],
        first_word: usize,
    ) -> [[S::Sums; GROUPS]; QUERIES] {
        for j in 0..S::TILE[1] {
            strips[j] = &strips[j][..words.len()];
        }
        let mut sums = [[simd.load_sums(&[0; LANES]); GROUPS]; QUERIES];
        for word in 0..words.len() {
            for i in 0..S::TILE[0] {
                let query = simd.splat(words[word][first + i]);
                for j in 0..S::TILE[1] {
                    sums[i][j] = self.code.add_term(
                        simd,
                        sums[i][j],
                        [query, simd.load(&strips[j][word])],
                        first_word + word,
                    );
                }
            }
        }
        sums
    }

    /// Hands on the pairs of one query whose lower bound is within a limit.
    #[inline(always)]
    fn filter<S: Simd>(&mut self, simd: S, member: usize, totals: &[Totals<C>]) {
        if self.collector.limits(member).0 == f32::INFINITY {
            self.preview(simd, member, totals);
        }
        let (query, first_row) = (self.queries.0.summary(member), self.rows.1.start);
        let (own_limit, row_limits) = self.collector.limits(member);
        let row_limits = &row_limits.as_chunks::<LANES>().0[..totals.len()];
        let rows = &self.rows.0.summaries[first_row / LANES..][..totals.len()];
        let mut masks = [0u16; MAX_ROWS / LANES];
        for group in 0..totals.len().min(masks.len()) {
            let (mut measures, mut most) = ([0; LANES], [0; LANES]);
            for lane in 0..LANES {
                let (row, other) = (rows[group].0.get(lane), row_limits[group][lane]);
                let limit =
                    if other > own_limit { other } else { own_limit } + (query.error + row.error);
                let limit = if C::IS_SQUARED { limit * limit.abs() } else { limit };
                measures[lane] = C::measure(totals[group].0[lane], query, row).to_bits() as i32;
                most[lane] = limit.to_bits() as i32;
            }
            // Against a limit that is not negative, the bits of floats compare as they do.
            masks[group] = !simd.greater(simd.load_sums(&measures), simd.load_sums(&most));
        }
        // One loop over all hits has one branch that is hard to predict.
        let masks: [u64; MAX_ROWS / 64] = bytemuck::cast(masks);
        let (mut masks, mut taken) = (masks, 0u64);
        for word in 0..masks.len() {
            taken |= u64::from(masks[word] != 0) << word;
        }
        while taken != 0 {
            let word = taken.trailing_zeros() as usize % masks.len();
            let i = 64 * word + take_bit(&mut masks[word]);
            taken &= taken - u64::from(masks[word] == 0);
            let (total, row) = (totals[i / LANES].0[i % LANES], rows[i / LANES].0.get(i % LANES));
            self.collector.collect(
                member,
                first_row + i,
                bounds::<C>(total, [query, row], self.caution),
            );
        }
    }

    /// Gives a query its first limit, from the least upper bound in each of some lanes. Row by row,
    /// most rows would pass.
    #[inline(always)]
    fn preview<S: Simd>(&mut self, simd: S, member: usize, totals: &[Totals<C>]) {
        let (query, wanted) = (self.queries.0.summary(member), self.collector.wanted());
        let rows = &self.rows.0.summaries[self.rows.1.start / LANES..][..totals.len()];
        // With four times as many lanes as rows wanted, few of the nearest share one.
        let n_sets = wanted.saturating_mul(4).div_ceil(LANES).min(totals.len());
        let mut least = [[NO_LIMIT; LANES]; MAX_ROWS / LANES];
        for (group, set) in (0..totals.len()).zip((0..n_sets).cycle()) {
            let mut uppers = least[set];
            for lane in 0..LANES {
                let [_, upper] = bounds::<C>(
                    totals[group].0[lane],
                    [query, rows[group].0.get(lane)],
                    self.caution,
                );
                uppers[lane] = uppers[lane].min(upper.to_bits() as i32);
            }
            least[set] = uppers;
        }
        let bound = bound_on_kth(simd, &least[..n_sets], wanted);
        if bound < NO_LIMIT {
            self.collector.preview(member, f32::from_bits(bound as u32));
        }
    }
}

/// The least and the most that the distance of a query and a row can be.
#[inline(always)]
fn bounds<C: Code>(total: C::Total, [query, row]: [Summary; 2], caution: f32) -> [f32; 2] {
    let (measure, error) = (C::measure(total, query, row), query.error + row.error);
    let (mut lower, mut upper) = (measure, measure + (query.doubt + row.doubt));
    if C::IS_SQUARED {
        (lower, upper) = (if lower > 0.0 { lower } else { 0.0 }.sqrt(), upper.abs().sqrt());
    }
    [lower - error, upper + caution * error]
}
