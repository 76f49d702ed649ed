//! Numbers as people and spreadsheets write them.

use lexical_core::format::STANDARD;
use lexical_core::{ParseFloatOptions, parse_partial_with_options};

use crate::{Error, Result};

/// What a cell of text reads as. Infinite values of either sign read as its negative.
pub const WORD: f64 = f64::INFINITY;

const MISSING: [&str; 9] = ["", "-", "?", ".", "na", "n/a", "<na>", "null", "none"];
const DIGIT_SEPARATORS: [char; 7] = ['.', ',', ' ', '\'', '\u{a0}', '\u{202f}', '\u{2019}'];

/// The numbers under one decimal mark.
pub struct Notation(ParseFloatOptions);

impl Notation {
    /// The mark is usually a point or a comma.
    pub fn new(decimal: u8) -> Result<Self> {
        let options = ParseFloatOptions::builder().decimal_point(decimal).build();
        options.map(Self).map_err(|error| Error::Invalid(error.to_string()))
    }

    /// A cell's value. It is NaN if the cell is missing, and may be [`WORD`].
    pub fn parse(&self, cell: &str) -> f64 {
        let is = |word: &&str| cell.eq_ignore_ascii_case(word);
        let is_formula_error = cell.starts_with('#') && (cell.ends_with(['!', '?']) || is(&"#n/a"));
        if is_formula_error || MISSING.iter().any(is) {
            return f64::NAN;
        }
        (["false", "true"].iter().position(is).map(|truth| truth as f64))
            .or_else(|| self.whole_number(cell))
            .or_else(|| self.whole_number(&self.ungrouped(cell)?))
            .unwrap_or(WORD)
    }

    pub(super) fn decimal(&self) -> u8 {
        self.0.decimal_point()
    }

    /// The plainly written number that `text` starts with, and its length.
    #[inline]
    pub(super) fn leading_number(&self, text: &[u8]) -> Option<(f64, usize)> {
        let (value, length) = parse_partial_with_options::<f64, STANDARD>(text, &self.0).ok()?;
        Some((if value.is_infinite() { -WORD } else { value }, length))
    }

    fn whole_number(&self, cell: &str) -> Option<f64> {
        let (value, length) = self.leading_number(cell.as_bytes())?;
        (length == cell.len()).then_some(value)
    }

    /// With plain minus signs, and without separators, which must stand before groups of 3 digits.
    fn ungrouped(&self, cell: &str) -> Option<String> {
        let ends = [char::from(self.decimal()), 'e', 'E'];
        let (whole, fraction) = cell.split_at(cell.find(ends).unwrap_or(cell.len()));
        let mut groups = whole.trim_start_matches(['+', '-', '\u{2212}']).split(DIGIT_SEPARATORS);
        let leading = groups.next()?.as_bytes();
        let can_lead = matches!(leading, [b'1'..=b'9', ..]) && leading.len() <= 3;
        let is_number = leading.iter().all(u8::is_ascii_digit)
            && groups.all(|group| can_lead && group.len() == 3);
        is_number.then(|| (whole.replace(DIGIT_SEPARATORS, "") + fraction).replace('\u{2212}', "-"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(cell: &str, decimal: char) -> f64 {
        Notation::new(decimal as u8).unwrap().parse(cell)
    }

    #[test]
    fn spellings() {
        let numbers = [
            ("1,234.5", '.', 1234.5),
            ("1.234,5", ',', 1234.5),
            ("\u{2212}1\u{a0}234,5e\u{2212}1", ',', -123.45),
            ("1'234'567", '.', 1_234_567.0),
            ("0.000000000000000000012345", '.', 1.2345e-20),
            (",5", ',', 0.5),
            ("TRUE", ',', 1.0),
            ("1e999", '.', -WORD),
        ];
        for (cell, decimal, value) in numbers {
            assert_eq!(parse(cell, decimal), value, "{cell}");
        }
        for cell in ["1,5", "0,123", "1234,567", "1.2.3", "1_000", "12 kg", "--1", "1.234,5"] {
            assert_eq!(parse(cell, '.'), WORD, "{cell}");
        }
        for cell in ["1.5", "01.02.2024", "1,234.5"] {
            assert_eq!(parse(cell, ','), WORD, "{cell}");
        }
        for cell in ["", "NaN", "NA", "#DIV/0!", "#N/A", "-"] {
            assert!(parse(cell, '.').is_nan() && parse(cell, ',').is_nan(), "{cell}");
        }
    }
}
