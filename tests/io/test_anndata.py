"""Single cells: an AnnData in memory, backed or in a file, and 10x's files."""

import anndata
import h5py
import intdim
import numpy as np
import pandas as pd
import pytest
from intdim import DataWarning, estimate, neighbor_graph, open_rows
from matplotlib.figure import Figure
from scipy import sparse

from tests.helpers import assert_same_sample
from tests.io.reading import read, run_json

NAMES = [f"AAC{i}-1" for i in range(400)]
# AnnData announces changes to its own defaults.
pytestmark = pytest.mark.filterwarnings("ignore:.*[Zz]arr.*:UserWarning")


@pytest.fixture
def cells(base):
    """Each matrix has another dimension."""
    rng = np.random.default_rng(0)
    return anndata.AnnData(
        sparse.csr_matrix(base),
        obs=pd.DataFrame(index=pd.Index(NAMES, dtype=object)),
        layers={"counts": rng.random((400, 4)) @ rng.random((4, 30))},
        obsm={"X_pca": rng.random((400, 3)), "X_umap": rng.random((400, 2))},
    )


@pytest.fixture(params=["memory", "view", "backed", "h5ad", "zarr"])
def opened(request, cells, tmp_path):
    """From a key to X, and the key that is then still to be passed."""
    cells.write_h5ad(path := tmp_path / "cells.h5ad")
    if request.param == "backed":
        backed = anndata.read_h5ad(path, backed="r")
        yield lambda key: (backed, key)
        backed.file.close()
    elif request.param in ("memory", "view"):
        yield lambda key: (cells[:] if request.param == "view" else cells, key)
    else:
        if request.param == "zarr":
            cells.write_zarr(path := tmp_path / "cells.zarr")
        yield lambda key: (open_rows(path, key), None)


@pytest.mark.parametrize(
    ("key", "name", "dimension"),
    [
        (None, "X", 5),
        ("counts", "layers/counts", 4),
        ("X_pca", "obsm/X_pca", 3),
        ("obsm/X_umap", "obsm/X_umap", 2),
    ],
)
def test_the_result_says_which_matrix_it_read(opened, key, name, dimension):
    X, key = opened(key)
    for n_queries in (None, 200):
        result = estimate(X, key=key, n_queries=n_queries)
        assert (result.dimension, result.key) == (dimension, name)
        assert f"rows of {name} " in str(result)


def test_it_goes_wherever_x_goes(opened, cells):
    (X, key), array = opened("X_pca"), cells.obsm["X_pca"]
    fit = intdim.MLE(key=key).fit(X)
    assert (fit.dimension_, fit.key_) == (intdim.MLE().fit(array).dimension_, "obsm/X_pca")
    table, curve = intdim.compare(X, ["MLE"], key=key), intdim.scale_curve(X, key=key)
    assert table["MLE"].dimension == fit.dimension_
    np.testing.assert_array_equal(curve.dimensions, intdim.scale_curve(array).dimensions)
    graph = neighbor_graph(X, 20, key=key)
    rebuilt = intdim.NeighborGraph.from_arrays(graph.indices, X=X, key=key)
    for result in (table, curve, estimate(graph), estimate(rebuilt)):
        assert "obsm/X_pca" in str(result)
    X, key = opened("counts")
    values = intdim.local_dimension(X, key=key)
    np.testing.assert_array_equal(values, intdim.local_dimension(cells.layers["counts"]))
    ax = intdim.plot.local_dimension(X, values, key=key, ax=Figure().add_subplot())
    assert len(ax.collections[0].get_offsets()) == 400


def test_a_key_that_is_absent_or_ambiguous(opened, cells, base):
    with pytest.raises(ValueError, match=r"no matrix 'X_tsne'.*obsm/X_pca \(400, 3\)"):
        estimate(opened("X_tsne")[0], key="X_tsne")
    cells.obsm["counts"] = cells.obsm["X_pca"]
    with pytest.raises(ValueError, match="layers/counts or obsm/counts"):
        estimate(cells, key="counts")
    with pytest.raises(ValueError, match=r"key='X_pca' .* AnnData, but X is a ndarray"):
        estimate(base, key="X_pca")


@pytest.mark.parametrize("layout", [sparse.csr_matrix, sparse.csc_matrix, np.array])
def test_a_backed_matrix(cells, base, tmp_path, layout):
    cells.X = None
    cells.X = layout(base)
    cells.write_h5ad(path := tmp_path / "cells.h5ad", compression="gzip")
    backed = anndata.read_h5ad(path, backed="r")
    for settings in ({}, {"n_queries": 50}):
        graph, expected = (neighbor_graph(X, **settings) for X in (backed.X, layout(base)))
        assert_same_sample(graph, expected)
    backed.file.close()


def test_without_x_no_other_matrix_is_measured(cells, tmp_path):
    bare = anndata.AnnData(obs=cells.obs, obsm={"X_umap": cells.obsm["X_umap"]})
    bare.write_h5ad(path := tmp_path / "bare.h5ad")
    backed = anndata.read_h5ad(path, backed="r")
    for attempt in (lambda: estimate(bare), lambda: estimate(backed), lambda: open_rows(path)):
        with pytest.raises(ValueError, match=r"no matrix 'X'.*obsm/X_umap \(400, 2\)"):
            attempt()
    backed.file.close()


@pytest.mark.parametrize("writer", ["Julia", "h5sparse", "unknown"])
@pytest.mark.parametrize("name", ["cells.h5ad", "cells.h5"])
def test_x_as_other_programs_mark_it(cells, base, tmp_path, name, writer):
    del cells.layers["counts"], cells.obsm["X_pca"]
    cells.write_h5ad(path := tmp_path / name)
    with h5py.File(path, "a") as file:
        file.attrs.clear()
        file["X"].attrs.clear()
        file["X"].attrs.update(
            {
                "Julia": {"encoding-type": np.bytes_("csr_matrix"), "shape": base.shape},
                "h5sparse": {"h5sparse_format": "csr", "h5sparse_shape": base.shape},
                "unknown": {},
            }[writer]
        )
    if writer == "unknown":
        with pytest.raises(ValueError, match="does not say how"):
            open_rows(path)
    else:
        np.testing.assert_array_equal(open_rows(path), base)


def test_a_frame_in_obsm(cells, base, tmp_path):
    frame = pd.DataFrame(base, cells.obs_names).add_prefix("x")
    cells.obsm["frame"] = frame.assign(kind=pd.Categorical(np.arange(400) % 3))
    cells.write_h5ad(path := tmp_path / "cells.h5ad")
    with pytest.warns(DataWarning, match=r"kind \(categories\)"):
        assert estimate(cells, key="frame").dimension == 5
    data = read(path, "--array", "obsm/frame")
    np.testing.assert_array_equal(data.X, base)
    assert data.stored.row_names() == NAMES


def write_10x(path, counts, version, kinds=None):
    """Cell Ranger's layout: compressed columns, with a column for each cell."""
    matrix, n_genes = sparse.csc_matrix(counts.T), counts.shape[1]
    genes = np.array([f"gene{i}" for i in range(n_genes)], dtype="S")
    with h5py.File(path, "w") as file:
        group = file.create_group("matrix" if version == 3 else "GRCh38")
        for name in ("data", "indices", "indptr", "shape"):
            group[name] = getattr(matrix, name)
        group["barcodes"] = np.array(NAMES, dtype="S")
        for name in ("features/id", "features/name") if version == 3 else ("genes", "gene_names"):
            group[name] = genes
        if version == 3:
            group["features/genome"] = np.array(["GRCh38"] * n_genes, dtype="S")
            group["features/feature_type"] = np.array(kinds or ["Gene Expression"] * n_genes, "S")


@pytest.mark.parametrize("version", [2, 3])
def test_10x(tmp_path, version):
    counts = np.random.default_rng(0).poisson(0.5, (400, 30))
    write_10x(path := tmp_path / "filtered_feature_bc_matrix.h5", counts, version)
    rows = open_rows(path)
    np.testing.assert_array_equal(rows, counts)
    assert rows.row_names() == NAMES


def test_10x_is_read_without_its_antibodies(tmp_path):
    counts = np.random.default_rng(0).poisson(0.5, (400, 30))
    kinds = ["Gene Expression"] * 27 + ["Antibody Capture"] * 3
    write_10x(path := tmp_path / "cite.h5", counts, 3, kinds)
    with pytest.warns(DataWarning, match="Antibody Capture"):
        np.testing.assert_array_equal(open_rows(path), counts[:, :27])


@pytest.mark.parametrize("name", ["cells.h5ad", "cells.zarr"])
def test_local_keeps_the_names_of_the_cells(cells, tmp_path, capsys, name):
    path = tmp_path / name
    (cells.write_h5ad if path.suffix == ".h5ad" else cells.write_zarr)(path)
    assert run_json(capsys, "local", path, "--output", tmp_path / "local.csv")["names"] == NAMES
    if path.is_dir():
        assert [open_rows(path / key).row_names() for key in ("X", "obsm/X_pca")] == [NAMES] * 2
    saved = pd.read_csv(tmp_path / "local.csv")
    assert saved.name.tolist() == NAMES
    np.testing.assert_allclose(saved.dimension, intdim.local_dimension(cells), atol=1e-4)


@pytest.mark.parametrize(("metric", "power"), [("euclidean", 1), ("sqeuclidean", 2)])
def test_a_graph_is_read_as_its_record_says(cells, base, tmp_path, capsys, metric, power):
    graph = neighbor_graph(base, 14)
    parts = graph.distances.ravel() ** power, graph.indices.ravel(), np.arange(401) * 14
    cells.obsp["pca_distances"] = sparse.csr_matrix(parts)
    cells.uns["pca"] = {"params": {"metric": metric}}
    cells.write_h5ad(path := tmp_path / "cells.h5ad")
    assert estimate(cells, key="pca_distances").dimension == 5
    result = run_json(capsys, "estimate", path, "--array", "pca_distances")
    assert (result["dimension"], result["key"]) == (5, "obsp/pca_distances")
