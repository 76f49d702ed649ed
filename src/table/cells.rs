//! Stepping through the cells of some lines.

use csv_core::{ReadFieldResult, Reader, ReaderBuilder};

use super::{Lines, Notation};
use crate::Result;
use crate::error::ensure;

pub(super) struct Cells<'a> {
    rest: &'a [u8],
    delimiter: u8,
    reader: Reader,
    buffer: Vec<u8>,
    line: usize,
    /// The line on which the current row began.
    pub row_line: usize,
    /// Whether the current row has more cells.
    pub has_more: bool,
    pub blank_lines: Vec<usize>,
}

impl<'a> Cells<'a> {
    pub fn new(Lines { text, first, delimiter }: Lines<'a>) -> Result<Self> {
        ensure!(delimiter.is_ascii(), "the delimiter must be an ASCII character");
        Ok(Self {
            rest: text.as_bytes(),
            delimiter,
            reader: ReaderBuilder::new().delimiter(delimiter).build(),
            buffer: vec![0; text.len()],
            line: first,
            row_line: first,
            has_more: false,
            blank_lines: Vec::new(),
        })
    }

    /// Moves past blank lines, which it notes, and says if there is another row.
    pub fn next_row(&mut self) -> bool {
        let first_blank = self.line;
        while let [first @ (b' ' | b'\n'), rest @ ..] = self.rest {
            (self.rest, self.line) = (rest, self.line + usize::from(*first == b'\n'));
        }
        self.blank_lines.extend(first_blank..self.line);
        (self.row_line, self.has_more) = (self.line, !self.rest.is_empty());
        self.has_more
    }

    pub fn starts_with(&self, text: &[u8]) -> bool {
        self.rest.starts_with(text)
    }

    /// The next cell's value, or None if it is empty.
    #[inline]
    pub fn number(&mut self, notation: &Notation) -> Result<Option<f64>> {
        // Most cells end where a number does. Splitting them first would take 3 times as long.
        if notation.decimal() != self.delimiter
            && let Some((value, length)) = notation.leading_number(self.rest)
            && self.pass_end(length)
        {
            return Ok(Some(value));
        }
        Ok(Some(self.text()?).filter(|cell| !cell.is_empty()).map(|cell| notation.parse(cell)))
    }

    /// The next cell, without its quotes and the space around it.
    pub fn text(&mut self) -> Result<&str> {
        if self.pass_end(0) {
            return Ok("");
        }
        let before = self.reader.line();
        let (outcome, n_read, n_written) = self.reader.read_field(self.rest, &mut self.buffer);
        let raw = &self.rest[..n_read.saturating_sub(1)];
        let n_breaks = (self.reader.line() - before) as usize;
        let n_inner_breaks = n_breaks - usize::from(self.rest[..n_read].ends_with(b"\n"));
        self.line += n_inner_breaks;
        // The reader forgives a stray quote, which then swallows all lines up to the next one.
        ensure!(
            matches!(outcome, ReadFieldResult::Field { .. })
                && (n_inner_breaks == 0 || raw.trim_ascii_end().ends_with(b"\""))
                && self.pass_end(raw.len()),
            "the row that begins on line {} has a quote that is not closed",
            self.row_line
        );
        Ok(std::str::from_utf8(&self.buffer[..n_written]).map_or("", str::trim))
    }

    /// If the cell ends after `length` bytes, moves to the start of the next, and says so.
    #[inline]
    fn pass_end(&mut self, length: usize) -> bool {
        let end = self.rest.get(length).copied();
        self.has_more = end == Some(self.delimiter);
        if !self.has_more && end != Some(b'\n') {
            return false;
        }
        (self.rest, self.line) =
            (&self.rest[length + 1..], self.line + usize::from(!self.has_more));
        while let [b' ', rest @ ..] = self.rest {
            self.rest = rest;
        }
        // Spaces at the end of a line open no cell.
        !(self.has_more && self.delimiter == b' ' && self.rest.starts_with(b"\n"))
            || self.pass_end(0)
    }
}
