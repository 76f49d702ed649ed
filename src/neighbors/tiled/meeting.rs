//! Delivering the pairs that a sweep finds to their shortlists.

use super::code::PANEL;
use super::shortlist::{CLOSED, Rules, Shortlist, WIDENING};
use super::sweep::{Collector, MAX_ROWS};
use crate::simd::prefetch;

/// Offers that are delivered together. A shortlist gets so few that it is rarely in the cache, and
/// those of a batch can all be fetched at once.
const BATCH: usize = 64;

/// Consecutive queries, in whole panels. Those that pad the last panel have no shortlist.
pub struct Side<'a, 'b> {
    pub first: usize,
    pub limits: &'a mut [f32],
    pub shortlists: &'a mut [Shortlist<'b>],
}

impl<'b> Side<'_, 'b> {
    pub fn len(&self) -> usize {
        self.limits.len()
    }

    pub fn halves(&mut self) -> [Side<'_, 'b>; 2] {
        let middle = self.len() / (2 * PANEL) * PANEL;
        let (limits, shortlists) =
            (self.limits.split_at_mut(middle), self.shortlists.split_at_mut(middle));
        [
            Side { first: self.first, limits: limits.0, shortlists: shortlists.0 },
            Side { first: self.first + middle, limits: limits.1, shortlists: shortlists.1 },
        ]
    }
}

/// A row for the shortlist at `index` of a side, with the bounds on its distance.
#[derive(Clone, Copy, Default)]
struct Offer {
    index: u32,
    member: u32,
    bounds: [f32; 2],
}

/// A side, and the offers that are on their way to it.
struct Inbox<'a, 's, 'b> {
    side: &'a mut Side<'s, 'b>,
    offers: [Offer; BATCH],
    len: usize,
}

impl<'a, 's, 'b> Inbox<'a, 's, 'b> {
    fn new(side: &'a mut Side<'s, 'b>) -> Self {
        Self { side, offers: [Offer::default(); BATCH], len: 0 }
    }

    /// Keeps the offer if it is within the query's limit, without a branch.
    #[inline(always)]
    fn post(&mut self, query: usize, member: usize, bounds: [f32; 2], rules: &Rules) {
        let index = query - self.side.first;
        self.offers[self.len % BATCH] =
            Offer { index: index as u32, member: member as u32, bounds };
        self.len += usize::from(bounds[0] <= self.side.limits[index]);
        if self.len == BATCH {
            self.deliver(rules);
        }
    }

    #[inline(never)]
    fn deliver(&mut self, rules: &Rules) {
        let offers = &self.offers[..std::mem::take(&mut self.len)];
        let Side { limits, shortlists, .. } = self.side;
        offers.iter().for_each(|offer| prefetch(&shortlists[offer.index as usize]));
        offers.iter().for_each(|offer| shortlists[offer.index as usize].prefetch());
        for &Offer { index, member, bounds } in offers {
            shortlists[index as usize].offer(member, bounds, &mut limits[index as usize], rules);
        }
    }
}

/// The queries of a sweep, and its rows if they want the queries in turn.
pub struct Meeting<'a, 'q, 'r, 'b> {
    rules: &'a Rules<'a>,
    queries: Inbox<'a, 'q, 'b>,
    rows: Option<Inbox<'a, 'r, 'b>>,
}

impl<'a, 'q, 'r, 'b> Meeting<'a, 'q, 'r, 'b> {
    pub fn new(
        rules: &'a Rules,
        queries: &'a mut Side<'q, 'b>,
        rows: Option<&'a mut Side<'r, 'b>>,
    ) -> Self {
        Self { rules, queries: Inbox::new(queries), rows: rows.map(Inbox::new) }
    }

    /// Delivers the last offers.
    pub fn deliver(mut self) {
        self.queries.deliver(self.rules);
        self.rows.iter_mut().for_each(|rows| rows.deliver(self.rules));
    }
}

impl Collector for Meeting<'_, '_, '_, '_> {
    #[inline(always)]
    fn limits(&self, query: usize) -> (f32, &[f32]) {
        let own = self.queries.side.limits[query - self.queries.side.first];
        (own, self.rows.as_ref().map_or(&[CLOSED; MAX_ROWS], |rows| rows.side.limits))
    }

    #[inline(always)]
    fn wanted(&self) -> usize {
        self.rules.task.exclusion.most_rows().saturating_add(self.rules.k)
    }

    #[inline(always)]
    fn preview(&mut self, query: usize, upper: f32) {
        self.queries.side.limits[query - self.queries.side.first] = upper * WIDENING;
    }

    #[inline(always)]
    fn collect(&mut self, query: usize, row: usize, bounds: [f32; 2]) {
        let task = self.rules.task;
        let positions = task.queries.members.get(query).zip(task.rows.members.get(row));
        if positions.is_some_and(|(&from, &to)| task.allows(from, to)) {
            self.queries.post(query, row, bounds, self.rules);
            if let Some(rows) = &mut self.rows {
                rows.post(row, query, bounds, self.rules);
            }
        }
    }
}
