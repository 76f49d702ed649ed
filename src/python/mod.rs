//! The extension module `intdim._core`. It converts, and computes nothing.

mod arrays;
mod backend;
mod candidates;
mod context;
mod estimators;
mod geometry;
mod neighbors;
mod points;
mod table;

#[pyo3::pymodule(name = "_core")]
mod extension {
    #[pymodule_export]
    use super::candidates::{
        ball_statistics, danco_look_up, danco_simulate, danco_statistics, mind_kl, mind_ml,
    };
    #[pymodule_export]
    use super::context::{ThreadPool, available_cores, release_memory, require_memory};
    #[pymodule_export]
    use super::estimators::{
        abide_counts, abide_counts_compact, ball_sizes, log_tree_lengths, packing_sizes,
        shape_profiles, shape_statistics, subsample_edge_sums, sum_log_ratios,
    };
    #[pymodule_export]
    use super::geometry::{
        angle_divergence, count_pairs, distance_divergence, distance_table, geodesic_distances,
        geodesic_forests, local_spectra, neighbors_at_ranks, patch_shapes, tree_ends,
        unbent_components,
    };
    #[pymodule_export]
    use super::neighbors::{
        Memo, TopK, build_graph, distinct_in_lists, distinct_rows, merge_listed, merge_within,
        nearest, nearest_prepared, rank_candidates,
    };
    #[pymodule_export]
    use super::points::Points;
    #[pymodule_export]
    use super::table::{count_lines, parse_cells, parse_lines, split_cells};
}
