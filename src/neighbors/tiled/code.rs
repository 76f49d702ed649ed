//! Rows as strings of 32-bit words, from which a few instructions bound a distance.

use rayon::prelude::*;

use crate::exec::Control;
use crate::neighbors::Block;
use crate::points::Values;
use crate::simd::{Aligned, LANES, Pair, Simd, Strip, vectorized};
use crate::{Result, memory};

/// The words whose terms are summed at a time. Those of a tile's queries fit the fastest cache.
pub const CHUNK: usize = 256;
/// Rows are padded to a multiple of this, so that every tile is full.
pub const PANEL: usize = 4 * LANES;

/// One way to encode rows, and to compare them.
///
/// The *measure* of two rows is the distance between their codes, or its square. With `root` to
/// undo any square, and `d` their true distance times [`Code::stretch`],
///
/// ```text
/// root(measure) - errors  <=  d  <=  root(measure + doubts) + errors
/// ```
pub trait Code: Sync {
    /// Whether a measure is a squared distance.
    const IS_SQUARED: bool;
    /// What the chunks of a row add up to.
    type Total: Copy + Default + Send;

    /// The length of a code.
    fn n_words(&self) -> usize;
    /// A true distance of 1, in the units of the codes.
    fn stretch(&self) -> f64;
    /// The fraction of the errors that upper bounds allow for. Under 1 they are only likely, and
    /// exactness rests on the check at the end of [`search`](super::pairs::search).
    fn caution(&self) -> f32 {
        1.0
    }

    /// Writes a row's code. This must be `#[inline(always)]`, like all that follows.
    fn encode(&self, row: Values, words: &mut [Pair], scratch: &mut Vec<f32>) -> Summary;

    /// A word as [`Code::add_term`] takes it from a query.
    #[inline(always)]
    fn for_query(word: Pair) -> Pair {
        word
    }

    /// Takes in word `index` of a query and of a strip of rows.
    fn add_term<S: Simd>(
        &self,
        simd: S,
        sums: S::Sums,
        words: [S::Pairs; 2],
        index: usize,
    ) -> S::Sums;

    /// Takes in the sum of one chunk.
    fn add_chunk(total: Self::Total, sum: i32) -> Self::Total;
    /// The measure of a query and a row.
    fn measure(total: Self::Total, query: Summary, row: Summary) -> f32;
}

/// What goes with a row's words. The fields hold a value for one row, or for a strip of them.
#[derive(Clone, Copy, Debug, Default)]
pub struct Summary<T = f32, I = i32> {
    /// How far encoding can have moved the row, towards any other or away from it.
    pub error: T,
    /// By how much more the measure may fall short. It is infinite if the row was clipped.
    pub doubt: T,
    /// For dot products: the value of a unit, and a little less than the squared length.
    pub unit: T,
    pub square: T,
    /// What an unsigned query adds to a dot product of bytes.
    pub offset: I,
}

type Summaries = Summary<[f32; LANES], [i32; LANES]>;

impl Summaries {
    #[inline(always)]
    pub fn get(&self, lane: usize) -> Summary {
        let Self { error, doubt, unit, square, offset } = self;
        Summary {
            error: error[lane],
            doubt: doubt[lane],
            unit: unit[lane],
            square: square[lane],
            offset: offset[lane],
        }
    }

    fn set(&mut self, lane: usize, Summary { error, doubt, unit, square, offset }: Summary) {
        (self.error[lane], self.doubt[lane]) = (error, doubt);
        (self.unit[lane], self.square[lane], self.offset[lane]) = (unit, square, offset);
    }
}

/// The codes of a block's members, in *groups* of [`LANES`].
pub struct Encoded {
    /// By chunk, then by group, then by word. So one chunk of many rows is contiguous, however
    /// long the rows are, and spreads evenly over the cache.
    strips: Vec<Strip>,
    pub summaries: Vec<Aligned<Summaries>>,
    pub n_rows: usize,
    n_words: usize,
}

impl Encoded {
    pub fn new(code: &impl Code, block: &Block, control: &Control) -> Result<Self> {
        let (n_rows, n_words) = (block.len(), code.n_words());
        let n_groups = n_rows.next_multiple_of(PANEL) / LANES;
        let bytes = (n_groups * n_words) as f64 * size_of::<Strip>() as f64;
        memory::require(bytes, || format!("the search index of {n_rows} rows"))?;
        let mut strips = memory::filled(n_groups * n_words, Strip::default(), control)?;
        // Padding has no upper bound, so it lowers no limit.
        let mut summaries =
            vec![
                Aligned(Summary { doubt: [f32::INFINITY; LANES], ..Summary::default() });
                n_groups
            ];

        let mut groups = Vec::from_iter((0..n_groups).map(|_| Vec::new()));
        for chunk in strips.chunks_mut(n_groups * CHUNK) {
            let pieces = chunk.chunks_mut(chunk.len() / n_groups);
            groups.iter_mut().zip(pieces).for_each(|(group, piece)| group.push(piece));
        }
        let outputs = groups.into_par_iter().zip(&mut summaries);
        block.members.par_chunks(LANES).zip(outputs).try_for_each_init(
            || (vec![[0; 2]; LANES * n_words], Vec::new(), Vec::new()),
            |(words, scratch, expanded), (positions, (mut group, summary))| {
                for (lane, &position) in positions.iter().enumerate() {
                    let row = block.points.coordinates(position, expanded);
                    let encoded = vectorized(
                        #[inline(always)]
                        || code.encode(row, &mut words[lane * n_words..][..n_words], scratch),
                    );
                    summary.0.set(lane, encoded);
                }
                for (chunk, strips) in group.iter_mut().enumerate() {
                    for lane in 0..positions.len() {
                        let words = &words[lane * n_words + chunk * CHUNK..];
                        strips.iter_mut().zip(words).for_each(|(out, &word)| out.0[lane] = word);
                    }
                }
                control.check()
            },
        )?;
        Ok(Self { strips, summaries, n_rows, n_words })
    }

    /// The words of a group from `first_word`, which starts a chunk, to the end of that chunk.
    #[inline(always)]
    pub fn chunk(&self, group: usize, first_word: usize) -> &[Strip] {
        let length = CHUNK.min(self.n_words - first_word);
        &self.strips[first_word * self.summaries.len() + group * length..][..length]
    }

    #[inline(always)]
    pub fn summary(&self, member: usize) -> Summary {
        self.summaries[member / LANES].0.get(member % LANES)
    }
}
