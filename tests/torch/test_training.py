"""The regulariser and the monitor."""

import intdim
import numpy as np
import pytest
import torch
from intdim.torch import Monitor, local_dimension
from scipy.stats import chisquare


def randn(*shape, seed=0, **options):
    return torch.randn(*shape, generator=torch.Generator().manual_seed(seed)).to(
        **options or {"device": "cpu"}
    )


def naive(z, k=20):
    differences = z.double()[:, None] - z.double().detach()
    radii = differences.norm(dim=2).sort(dim=1).values[:, 1 : k + 1]
    mean = radii[:, :-1].mean(dim=1)
    return mean / (radii[:, -1] - mean)


@pytest.mark.parametrize("offset", [0, 1e3])
@pytest.mark.parametrize("n_rows", [21, 1100])
def test_values_and_gradients_are_ldreg_s(n_rows, offset, device):
    z = (
        randn(n_rows, 6, device=device)
        + offset * (torch.arange(n_rows, device=device) > 500)[:, None]
    )
    z.requires_grad_()
    found, expected = local_dimension(z), naive(z)
    torch.testing.assert_close(found, expected.float())
    torch.testing.assert_close(
        *(torch.autograd.grad(v.log().sum(), z)[0] for v in (found, expected)), rtol=1e-4, atol=1e-5
    )


def test_gradients_match_finite_differences():
    z, others = (randn(14, 3, seed=seed, dtype=torch.float64).requires_grad_() for seed in (0, 1))
    assert torch.autograd.gradcheck(lambda z: local_dimension(z, 5, reference=z), [z])
    assert torch.autograd.gradcheck(lambda z, x: local_dimension(z, 5, reference=x), [z, others])


COLLAPSED = {
    "zeros": torch.zeros(64, 8),
    "one point": randn(1, 8).repeat(64, 1),
    "two points": randn(2, 8).repeat(32, 1),
    "pairs": randn(32, 8).repeat(2, 1),
    "nearly": 1 + 1e-7 * randn(64, 8),
    "tiny": 1e-17 * randn(64, 8),
    "subnormal": 1e-40 * randn(64, 8),
    "simplex": torch.eye(64),
}


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float32, torch.float64], ids=str)
@pytest.mark.parametrize("batch", COLLAPSED.values(), ids=COLLAPSED)
def test_a_collapsed_batch_stays_finite(batch, dtype, device):
    z = batch.to(device, dtype, copy=True).requires_grad_()
    values = local_dimension(z)
    (values.log() + values).mean().backward()
    assert values.log().isfinite().all()
    assert z.grad.isfinite().all()


def test_a_collapse_reads_lowest():
    assert local_dimension(COLLAPSED["two points"]).max() < local_dimension(randn(64, 1)).min()


def test_autocast_and_further_axes_change_nothing(device):
    z = randn(80, 2, 3, device=device)
    with torch.autocast(device):
        values = local_dimension(z)
    assert torch.equal(values, local_dimension(z.flatten(1)))


def test_as_a_regulariser_it_raises_the_dimension():
    inputs = randn(256, 10)
    scales = torch.tensor([1.0, 1.0] + [0.02] * 8, requires_grad=True)
    before = intdim.MLE().fit(inputs * scales).dimension_
    optimizer = torch.optim.SGD([scales], 0.05)
    for _ in range(40):
        optimizer.zero_grad()
        (-local_dimension(inputs * scales).log().mean()).backward()
        optimizer.step()
    assert intdim.MLE().fit(inputs * scales).dimension_ > 2 * before


def test_bad_batches():
    with pytest.raises(ValueError, match="at least 21 rows"):
        local_dimension(randn(20, 3))
    with pytest.raises(TypeError, match="tensor of floats"):
        local_dimension(np.zeros((50, 3)))
    with pytest.raises(ValueError, match="reference has 2"):
        local_dimension(randn(50, 3), reference=randn(50, 2))


def test_each_row_is_equally_likely_to_be_kept():
    rows, counts = torch.arange(60.0)[:, None], np.zeros(60)
    for seed in range(600):
        monitor = Monitor(10, random_state=seed)
        for batch in rows.split([3, 30, 0, 1, 26]):
            monitor.update(batch)
        kept = np.unique(monitor.rows).astype(int)
        assert len(kept) == 10
        counts[kept] += 1
    assert chisquare(counts).pvalue > 0.01


def test_it_keeps_copies_and_leaves_training_alone(device):
    monitor, weights = Monitor(500), randn(5, 40, device=device).requires_grad_()
    state, buffer = torch.get_rng_state(), torch.empty(64, 40, device=device)
    for seed in range(30):
        monitor.update(buffer.detach().copy_(randn(64, 5, seed=seed, device=device) @ weights))
    assert (monitor.n_seen, monitor.rows.shape) == (1920, (500, 40))
    assert float(monitor.compute()) == 5
    assert torch.equal(state, torch.get_rng_state())
    with pytest.raises(ValueError, match="earlier ones had 40"):
        monitor.update(randn(5, 3))
    monitor.reset()
    with pytest.raises(ValueError, match="no rows yet"):
        monitor.compute()


def test_it_pools_tokens_under_a_mask():
    states, mask = randn(4, 3, 2).bfloat16(), torch.tensor([[1, 1, 0]] * 4)
    for pool, expected in {"tokens": states[:, :2], "last": states[:, 1]}.items():
        monitor = Monitor(pool=pool)
        monitor.update(states, mask)
        assert sorted(monitor.rows.tolist()) == sorted(expected.reshape(-1, 2).tolist())


def test_a_far_first_row_costs_the_others_no_precision():
    z = randn(128, 16)
    torch.testing.assert_close(local_dimension(torch.cat([1e8 * z[:1], z]))[1:], naive(z).float())


def test_half_precision_stays_finite_as_a_batch_vanishes():
    z = (1e-7 * randn(128, 16)).half().requires_grad_()
    local_dimension(z).log().mean().backward()
    assert z.grad.isfinite().all()


def test_a_batch_that_overflows_does_not_end_the_monitoring():
    monitor, batch = Monitor(), randn(300, 3)
    with pytest.warns(intdim.DataWarning, match="left out"):
        monitor.update(torch.cat([batch[:5] / 0, batch]))
    assert (monitor.n_seen, float(monitor.compute())) == (300, 3)
