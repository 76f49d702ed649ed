//! The back end that computes every distance.

use rayon::prelude::*;

use super::NeighborLists;
use super::backend::{Backend, Task};
use super::lists::List;
use crate::Result;

/// Queries that share a pass over the rows.
const PACKET: usize = 16;
/// Rows that stay in the cache while each query of a packet meets them.
const CHUNK: usize = 32;

/// Every distance, for any data.
#[derive(Clone, Copy, Debug)]
pub struct Scan;

impl Backend for Scan {
    fn propose(&self, task: &Task, lists: &mut NeighborLists) -> Result<()> {
        let Task { queries, rows, control, .. } = task;
        lists.lists().enumerate().chunks(PACKET).try_for_each(|mut packet: Vec<(usize, List)>| {
            let mut distances = [0.0; CHUNK];
            for chunk in rows.members.chunks(CHUNK) {
                control.check()?;
                for (query, list) in &mut packet {
                    queries.points.distances_to(
                        queries.members[*query],
                        rows.points,
                        chunk,
                        &mut distances,
                    );
                    for (&position, &distance) in chunk.iter().zip(&distances) {
                        if task.allows(queries.members[*query], position) {
                            list.offer(rows.first_row + position, distance);
                        }
                    }
                }
            }
            control.advance(packet.len())
        })
    }
}
