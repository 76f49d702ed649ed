"""Tensors go wherever arrays go."""

import pickle
import subprocess
import sys
from unittest.mock import Mock

import intdim
import numpy as np
import pytest
import torch
from intdim._search import device as back_end
from matplotlib.figure import Figure
from safetensors.torch import save_file

X = intdim.datasets.make("gaussian", 300, dimension=4, n_features=12).X
ROUNDED = torch.from_numpy(X).bfloat16()
PLAIN = ROUNDED.float().numpy()
LABELS = np.arange(300) % 2


class Remote(torch.Tensor):
    """A real tensor that, like one on a GPU, hands NumPy nothing until it is moved."""

    @classmethod
    def __torch_function__(cls, function, types, args=(), kwargs=None):
        if function in (torch.Tensor.numpy, torch.Tensor.__array__):
            raise TypeError("can't convert a remote tensor to numpy")
        result = super().__torch_function__(function, types, args, kwargs)
        return result.as_subclass(torch.Tensor) if function is torch.Tensor.cpu else result


@pytest.fixture
def move(device):
    def to_device(array):
        tensor = torch.as_tensor(array, device=device)
        tensor = tensor.bfloat16().requires_grad_() if tensor.is_floating_point() else tensor
        return tensor.as_subclass(Remote) if device == "cpu" else tensor

    return to_device


def twonn(rows):
    return intdim.TwoNN().fit(rows).dimension_


def draw(to):
    ax = intdim.plot.local_dimension(to(PLAIN), to(PLAIN[:, 0]), ax=Figure().add_subplot())
    return ax.collections[0].get_array()


CALLS = {
    "estimate": lambda to: intdim.estimate(to(PLAIN)).interval,
    "rows": lambda to: twonn(list(to(PLAIN))),
    "sampled": lambda to: intdim.MLE(n_queries=100).fit(to(PLAIN)).dimension_,
    "PCA": lambda to: intdim.PCA().fit(to(PLAIN)).dimension_,
    "graph": lambda to: intdim.neighbor_graph(to(PLAIN)).distances,
    "lists": lambda to: (
        intdim.NeighborGraph.from_arrays(
            to(intdim.neighbor_graph(PLAIN).indices.copy()), X=to(PLAIN)
        ).distances
    ),
    "compare": lambda to: intdim.compare(to(PLAIN), ["MLE"])["MLE"].dimension,
    "scale": lambda to: intdim.scale_curve(to(PLAIN)).dimensions,
    "local": lambda to: intdim.local_dimension(to(PLAIN[:9]), reference=to(PLAIN), smoothing=0),
    "scores": lambda to: intdim.MLE().fit(to(PLAIN)).score_samples(to(PLAIN[:9])),
    "difference": lambda to: intdim.difference(to(PLAIN), to(PLAIN[:200])).interval,
    "groups": lambda to: intdim.profile(to(PLAIN), "MLE", groups=to(LABELS)).dimensions,
    "generator": lambda to: (
        intdim.profile(iter([to(PLAIN.reshape(300, 2, 2, 3))]), "MLE").dimensions
    ),
    "noise": lambda to: intdim.datasets.add_noise(to(PLAIN), 0.1),
    "lags": lambda to: intdim.datasets.delay_embed(to(PLAIN), 2),
    "plot": draw,
} | {
    pool: lambda to, pool=pool: (
        intdim.profile(
            to(PLAIN.reshape(2, 30, 5, 12)), "TwoNN", to(np.tri(30, 5, 2, int)), pool
        ).dimensions
    )
    for pool in ("tokens", "last", "mean")
}


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_a_tensor_with_gradients_in_bfloat16_on_another_device(call, move):
    expected = call(np.asarray)
    assert np.isfinite(expected).all()
    np.testing.assert_array_equal(call(move), expected)


@pytest.mark.filterwarnings("ignore:Sparse:UserWarning")
def test_other_forms(tmp_path):
    tensor = torch.from_numpy(X)
    save_file({"hidden": ROUNDED[None]}, path := tmp_path / "a.safetensors")
    assert twonn(intdim.open_rows(path)) == twonn(PLAIN)
    for rows in (tensor.to_sparse(), tensor.to_sparse_csr()):
        assert twonn(rows) == pytest.approx(twonn(X))
    far = tensor.float() + 20
    assert intdim.estimate(torch.cdist(far, far), metric="precomputed").dimension == 4
    with pytest.raises(TypeError, match="X is a DataLoader"):
        twonn(torch.utils.data.DataLoader(tensor))
    with pytest.raises(ValueError, match="meta device"):
        twonn(tensor.to("meta"))


def test_a_device_that_is_named_comes_before_the_tensor_s():
    class OnCuda:
        is_cuda, device = True, torch.device("cuda:1")

    assert back_end.choose_device(OnCuda(), None) == torch.device("cuda:1")
    assert back_end.choose_device(OnCuda(), "cpu") == torch.device("cpu")
    assert back_end.choose_device(ROUNDED, None) is None


class AsIfCuda(torch.Tensor):
    is_cuda = True


@pytest.mark.parametrize(
    "call",
    [
        intdim.neighbor_graph,
        intdim.estimate,
        intdim.local_dimension,
        intdim.scale_curve,
        intdim.TwoNN().fit,
        lambda X: intdim.compare(X, ["MLE"]),
        lambda X: intdim.difference(X, X),
        lambda X: intdim.local_dimension(PLAIN, reference=X, smoothing=0),
        lambda X: intdim.profile([X], "TwoNN"),
        lambda X: intdim.profile(X, "TwoNN", groups=LABELS),
        lambda X: intdim.profile(X.reshape(60, 5, 12), "TwoNN", pool="last"),
    ],
)
def test_a_cuda_tensor_is_searched_where_it_lies(call, monkeypatch):
    monkeypatch.setattr(torch.cuda, "current_stream", Mock())
    monkeypatch.setattr(back_end, "_Index", index := Mock(wraps=back_end._Index))
    call(ROUNDED)
    index.assert_not_called()
    call(ROUNDED.as_subclass(AsIfCuda))
    index.assert_called()


def test_a_pickled_reference_needs_no_device(monkeypatch):
    kept = intdim.MLE(device="cpu").fit(PLAIN), intdim.Reference(PLAIN, device="cpu")

    def scores(fit, reference):
        return fit.score_samples(X + 0.1), intdim.local_dimension(X + 0.1, reference=reference)

    saved, expected = pickle.dumps(kept), scores(*kept)
    monkeypatch.delattr(back_end, "_Index")
    np.testing.assert_array_equal(scores(*pickle.loads(saved)), expected)


def test_methods_from_elsewhere_get_arrays(move):
    assert intdim.profile([2 * move(PLAIN)], np.linalg.matrix_rank)[0].dimension == 12


def test_an_output_with_two_stacks_of_layers_is_refused():
    from transformers.modeling_outputs import Seq2SeqModelOutput

    with pytest.raises(ValueError, match="decoder_hidden_states"):
        intdim.profile(Seq2SeqModelOutput(ROUNDED, encoder_hidden_states=(ROUNDED,)))


def test_a_transformer_s_output_goes_in_as_it_comes():
    from transformers import GPT2Config, GPT2Model

    torch.manual_seed(0)
    config = GPT2Config(
        vocab_size=999, n_embd=16, n_layer=2, n_head=2, bos_token_id=0, eos_token_id=0
    )
    model, ids = GPT2Model(config).eval(), torch.randint(999, (30, 12))
    lengths = torch.randint(3, 13, (30,))
    output = model(
        ids, attention_mask=(mask := torch.arange(12) < lengths[:, None]), output_hidden_states=True
    )
    alone = [
        model(text[None, :n]).last_hidden_state[0, -1] for text, n in zip(ids, lengths, strict=True)
    ]
    for layers in (output, output.hidden_states):
        result = intdim.profile(layers, "TwoNN", mask=mask, pool="last")
        assert result.labels == [0, 1, 2]
        assert result[2].dimension == pytest.approx(twonn(alone), rel=1e-3)
    with pytest.raises(ValueError, match="output_hidden_states=True"):
        intdim.profile(model(ids))


def test_without_pytorch_all_else_works_and_the_error_names_the_extra():
    code = """if True:
        import sys

        class Absent:
            def find_spec(self, name, *_):
                if name == "torch":
                    raise ModuleNotFoundError(name)

        sys.meta_path.insert(0, Absent())
        import intdim
        from intdim import *

        profile([datasets.make("M7", 99).X])
        print("done")
        intdim.torch
    """
    run = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert run.stdout.strip() == "done"
    assert "[torch] extra" in run.stderr
