//! What families of estimators share: the measurements of a neighbourhood.

pub mod angles;
pub mod geodesics;
pub mod pairs;
pub mod patches;
pub mod ratios;
pub mod sides;
pub mod spanning;
pub mod spectra;
pub mod table;
pub mod unbending;
