//! The columns that vary too little to matter, like the margins of images or dead units.

use crate::neighbors::Block;
use crate::numeric::stats::spread_sample;

const SAMPLE: usize = 512;
/// Leaving columns out costs time too, so it takes at least this fraction of them.
const FEWEST: f64 = 0.1;

/// All columns, ascending, but some whose usual offset from `center` is `negligible` in all.
pub fn worth_keeping(block: &Block, center: &[f64], negligible: f64) -> Vec<u32> {
    let mut columns = Vec::from_iter(0..center.len() as u32);
    if negligible == 0.0 {
        return columns;
    }
    // One half of the sample ranks the columns. It would flatter those that are rarely active.
    let mut squares = [vec![0.0; center.len()], vec![0.0; center.len()]];
    let (mut row, mut expanded) = (vec![0.0; center.len()], Vec::new());
    for (i, position) in spread_sample(block.members, SAMPLE).enumerate() {
        block.points.coordinates(position, &mut expanded).copy_to(&mut row);
        for ((sum, value), center) in squares[i % 2].iter_mut().zip(&row).zip(center) {
            *sum += (value - center).powi(2);
        }
    }
    columns.sort_by(|&a, &b| f64::total_cmp(&squares[0][a as usize], &squares[0][b as usize]));
    let mut room = negligible.powi(2) * (SAMPLE.min(block.len()) / 2) as f64;
    let fits = |&&column: &&u32| {
        room -= squares[1][column as usize];
        room > 0.0
    };
    let n_idle = columns[..columns.len() - 1].iter().take_while(fits).count();
    if n_idle as f64 >= FEWEST * columns.len() as f64 {
        columns.drain(..n_idle);
    }
    columns.sort_unstable();
    columns
}
