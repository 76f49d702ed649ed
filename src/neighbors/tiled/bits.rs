//! Hamming distances, from bits that say which value each column has.

// Iterator adapters are not always inlined, and would then miss the vector instructions.
#![allow(clippy::needless_range_loop)]

use super::code::{Code, Summary};
use crate::neighbors::Block;
use crate::numeric::stats::spread_sample;
use crate::points::{Values, widen, with_slice};
use crate::simd::{Pair, Simd};

/// Rows in which the values of each column are looked for.
const SAMPLE: usize = 128;
/// The most values of one column that get a bit.
const MAX_LEVELS: usize = 32;
const BITS: usize = u32::BITS as usize;

/// A bit for each column and each of its *levels*, the values that a sample shows there.
///
/// Two levels then differ in two bits. If no column has more than two, the first bit is enough.
/// A value that is no level may differ in fewer bits than it should, and adds to its row's doubt.
pub struct Bits {
    /// The first level of each column, then the second, and so on. NaN stands for none.
    levels: Vec<Vec<f64>>,
    /// The levels that get bits.
    n_planes: usize,
}

impl Bits {
    /// `None` if the columns have so many values that over a tenth would be no level.
    pub fn new(block: &Block) -> Option<Self> {
        let (width, mut expanded) = (block.points.n_features(), Vec::new());
        let (mut levels, mut n_unlisted): (Vec<Vec<f64>>, _) = (Vec::new(), 0);
        for position in spread_sample(block.members, SAMPLE) {
            let row = block.points.coordinates(position, &mut expanded);
            for (column, value) in (0..width).map(|column| (column, row.get(column))) {
                let is_free = |plane: &Vec<f64>| (plane[column] == value) | plane[column].is_nan();
                let level = levels.iter().position(is_free).unwrap_or(levels.len());
                if level == levels.len() && level < MAX_LEVELS {
                    levels.push(vec![f64::NAN; width]);
                }
                match levels.get_mut(level) {
                    Some(plane) => plane[column] = value,
                    None => n_unlisted += 1,
                }
            }
        }
        let n_planes = if levels.len() <= 2 { 1 } else { levels.len() };
        (10 * n_unlisted <= SAMPLE * width).then_some(Self { n_planes, levels })
    }

    fn bits_per_difference(&self) -> usize {
        self.n_planes.min(2)
    }
}

impl Code for Bits {
    const IS_SQUARED: bool = false;
    type Total = i32;

    fn n_words(&self) -> usize {
        self.n_planes * self.levels[0].len().div_ceil(BITS)
    }

    fn stretch(&self) -> f64 {
        (self.bits_per_difference() * self.levels[0].len()) as f64
    }

    #[inline(always)]
    fn encode(&self, row: Values, words: &mut [Pair], _: &mut Vec<f32>) -> Summary {
        let (mut words, mut n_unknown) = (words.iter_mut(), self.levels[0].len());
        for plane in &self.levels {
            with_slice!(row, row => for (values, levels) in row.chunks(BITS).zip(plane.chunks(BITS)) {
                let mut word = 0u32;
                for bit in 0..values.len().min(levels.len()) {
                    word |= u32::from(widen(values[bit]) == levels[bit]) << bit;
                }
                n_unknown -= word.count_ones() as usize;
                if let Some(out) = words.next() {
                    *out = bytemuck::cast(word);
                }
            });
        }
        Summary { doubt: n_unknown as f32, ..Summary::default() }
    }

    #[inline(always)]
    fn add_term<S: Simd>(
        &self,
        simd: S,
        sums: S::Sums,
        [a, b]: [S::Pairs; 2],
        _: usize,
    ) -> S::Sums {
        simd.add_differing_bits(sums, a, b)
    }

    #[inline(always)]
    fn add_chunk(total: i32, sum: i32) -> i32 {
        total + sum
    }

    #[inline(always)]
    fn measure(total: i32, _: Summary, _: Summary) -> f32 {
        total as f32
    }
}
