//! The cells of a text table. `csv-core` splits them, and `lexical` reads the numbers.
//!
//! The layout is the caller's: which delimiter and decimal mark apply, and where the data begins.

mod cells;
mod notation;

pub use notation::{Notation, WORD};

use crate::Result;
use crate::error::ensure;
use cells::Cells;

/// Whole lines of a table.
#[derive(Clone, Copy, Debug)]
pub struct Lines<'a> {
    /// Every line ends in `\n`.
    pub text: &'a str,
    /// The number of the first.
    pub first: usize,
    /// An ASCII character. A space stands for any run of spaces.
    pub delimiter: u8,
}

/// The rows of a table as numbers.
#[derive(Debug, Default)]
pub struct Numbers {
    /// What [`Notation::parse`] makes of each cell, row after row.
    pub values: Vec<f64>,
    /// The line on which each row begins.
    pub lines: Vec<usize>,
    /// The lines of the rows whose cells are all empty. They have no values.
    pub empty_lines: Vec<usize>,
    /// The lines that hold nothing at all.
    pub blank_lines: Vec<usize>,
    /// For each column, the cells that are numbers; and then for each, those that are words.
    pub counts: Vec<usize>,
}

impl Lines<'_> {
    /// Each row's first line, and its cells. A blank line is no row.
    pub fn split(self) -> Result<Vec<(usize, Vec<String>)>> {
        let (mut cells, mut rows) = (Cells::new(self)?, Vec::new());
        while cells.next_row() {
            let mut row = Vec::new();
            while cells.has_more {
                row.push(cells.text()?.to_owned());
            }
            rows.push((cells.row_line, row));
        }
        Ok(rows)
    }

    /// The first `width` cells of each row. A row may have more only if those are empty.
    ///
    /// One of another length that starts with `# `, and holds no number, is a comment.
    pub fn numbers(self, width: usize, notation: &Notation) -> Result<Numbers> {
        ensure!(width > 0, "a table needs a column");
        let (mut cells, mut table) = (Cells::new(self)?, Numbers::default());
        table.values.reserve((count_lines(self.text) * width).min(self.text.len()));
        while cells.next_row() {
            let (line, mut n_cells, mut last_filled) = (cells.row_line, 0, 0);
            let has_mark = cells.starts_with(b"# ");
            while cells.has_more {
                let value = cells.number(notation)?;
                table.values.push(value.unwrap_or(f64::NAN));
                n_cells += 1;
                last_filled = value.map_or(last_filled, |_| n_cells);
            }
            if last_filled == 0 {
                table.empty_lines.push(line);
            } else if (last_filled..=n_cells).contains(&width) {
                table.lines.push(line);
            } else {
                let row = &table.values[table.lines.len() * width..];
                let is_comment = has_mark && !row.iter().any(|value| value.is_finite());
                ensure!(is_comment, "line {line} has {n_cells} cells, but most have {width}");
            }
            table.values.truncate(table.lines.len() * width);
        }
        table.counts = count_kinds(&table.values, width);
        Ok(Numbers { blank_lines: cells.blank_lines, ..table })
    }
}

/// The number of line ends.
pub fn count_lines(text: &str) -> usize {
    memchr::memchr_iter(b'\n', text.as_bytes()).count()
}

fn count_kinds(values: &[f64], width: usize) -> Vec<usize> {
    let mut counts = vec![0; 2 * width];
    let (numbers, words) = counts.split_at_mut(width);
    for row in values.chunks(width) {
        for ((n_numbers, n_words), &value) in numbers.iter_mut().zip(&mut *words).zip(row) {
            *n_numbers += usize::from(value.is_finite());
            *n_words += usize::from(value == WORD);
        }
    }
    counts
}
