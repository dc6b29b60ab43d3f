import numpy as np
import pytest
import torch
from benchmarks.plain_head import plain_head
from scipy.optimize import minimize
from sklearn.decomposition import PCA
from sklearn.linear_model import Ridge, RidgeCV
from sklearn.metrics import r2_score
from sklearn.metrics.pairwise import rbf_kernel

from face_impressions import dense
from face_impressions.errors import InputError
from face_impressions.kernels import kernel_matrix, scaled
from face_impressions.learners.ensemble import best_shares, choose
from face_impressions.learners.kernel_ridge import penalty_grid, solve
from face_impressions.learners.mlp import Draws, TrainingData, train_head
from face_impressions.learners.scaling import fit_components, fit_scaling

RECIPE = {
    "hidden": 33,
    "dropout": 0.25,
    "learning_rate": 0.01,
    "weight_decay": 0.1,
    "batch_size": 16,
    "max_epochs": 60,
    "patience": 4,
}


def regression(seed, faces=70):
    rng = np.random.default_rng(seed)
    inputs = rng.normal(size=(faces, 12))
    noise = rng.normal(size=(faces, 3)) * [0.3, 2, 8]
    return inputs, 5 + inputs @ rng.normal(size=(12, 3)) + noise


def training_data(seed):
    inputs, targets = regression(seed)
    weights = np.random.default_rng(seed).uniform(0.2, 3, (50, 3))
    return TrainingData(inputs[:50], targets[:50], weights, inputs[50:], targets[50:])


@pytest.mark.parametrize("onednn", {False, dense.ONEDNN})
@pytest.mark.parametrize(
    ("seed", "changes"),
    [(0, {}), (1, {"dropout": 0}), (2, {"patience": 99}), (3, {"batch_size": 49})],
)
def test_the_trainer_agrees_with_a_plain_pytorch_loop(seed, changes, onednn, monkeypatch):
    monkeypatch.setattr(dense, "ONEDNN", onednn)
    data, recipe = training_data(seed), RECIPE | changes
    ours = train_head(data, recipe, Draws([seed])).predict(data.val_inputs)
    plain = plain_head(data, recipe, Draws([seed]))(torch.tensor(data.val_inputs).float())
    np.testing.assert_allclose(ours, plain.detach(), atol=1e-3)


def test_the_linear_probe_reaches_least_squares():
    data = training_data(0)
    data = TrainingData(data.inputs, data.targets, data.weights, data.inputs, data.targets)
    changes = {"hidden": 0, "weight_decay": 0, "learning_rate": 0.2, "batch_size": 50}
    probe = train_head(data, RECIPE | changes | {"max_epochs": 400, "patience": 400}, Draws([0]))
    unweighted = Ridge(1e-9).fit(data.inputs, data.targets).predict(data.inputs)
    assert r2_score(unweighted, probe.predict(data.inputs)) > 0.85
    inputs = torch.cat([torch.tensor(data.inputs), torch.ones(50, 1)], dim=1).float()
    targets, weights = torch.tensor(data.targets).float(), torch.tensor(data.weights).float()
    leaf = probe.weights.clone().requires_grad_()
    (weights * (inputs @ leaf - targets) ** 2).mean().backward()
    np.testing.assert_allclose(probe.gradients(inputs, targets, weights)[0], leaf.grad, atol=1e-5)


def test_dropout_drops_its_share():
    assert Draws([0]).kept(999, 1001, 0.3).mean() == pytest.approx(0.7, abs=0.002)


def test_divergence_is_an_error_and_not_a_model():
    with pytest.raises(InputError, match="diverged"):
        train_head(training_data(0), RECIPE | {"learning_rate": 1e20}, Draws([0]))


@pytest.mark.parametrize("seed", range(3))
def test_kernel_ridge_agrees_with_scikit_learn(seed):
    inputs, targets = regression(seed)
    penalties = penalty_grid(0.01, 100)
    solution = solve(inputs[:50] @ inputs[:50].T, targets[:50], penalties)
    reference = RidgeCV(penalties, alpha_per_target=True).fit(inputs[:50], targets[:50])
    np.testing.assert_array_equal(solution.penalty, reference.alpha_)
    predicted = inputs[50:] @ inputs[:50].T @ solution.dual + solution.intercept
    np.testing.assert_allclose(predicted, reference.predict(inputs[50:]), atol=1e-6)


def test_leave_one_out_equals_refitting_without_the_face():
    inputs, targets = regression(0, faces=20)
    solution = solve(inputs @ inputs.T, targets, np.array([2.0]))
    for face in range(20):
        refit = Ridge(2.0).fit(np.delete(inputs, face, 0), np.delete(targets, face, 0))
        np.testing.assert_allclose(solution.left_out[face], refit.predict(inputs[[face]])[0])


def test_a_small_change_in_the_features_never_makes_a_prediction_jump():
    inputs, targets = regression(0)
    drift = np.random.default_rng(1).normal(size=inputs.shape)
    fitted = []
    for amount in np.linspace(0, 0.3, 150):
        kernel = (inputs + amount * drift) @ (inputs + amount * drift).T
        solution = solve(kernel, targets, penalty_grid(0.01, 1000))
        fitted.append(kernel @ solution.dual + solution.intercept)
    assert np.abs(np.diff(fitted, axis=0)).max() < 0.03 * targets.std()


def test_the_rbf_kernel_agrees_with_scikit_learn():
    inputs, _ = regression(0)
    expected = rbf_kernel(inputs[:5], inputs, gamma=0.1)
    np.testing.assert_allclose(kernel_matrix(inputs[:5], inputs, "rbf", 0.1), expected)


def test_scaling_weighs_parts_alike_and_ignores_a_constant():
    features = regression(0)[0] * np.arange(1, 13)
    squares = (scaled(features, fit_scaling(features, [2, 10])) ** 2).mean(axis=0)
    np.testing.assert_allclose([squares[:2].sum(), squares[2:].sum()], 0.5)
    features[:, 0] = 0.1
    assert fit_scaling(features, [2, 10])["feature_scale"][0] == 0


def test_components_agree_with_scikit_learn():
    features = np.random.default_rng(0).normal(size=(20, 50))
    centred = features - features.mean(axis=0)
    expected = PCA(5).fit_transform(features)
    ours = centred @ fit_components(centred, 5)
    np.testing.assert_allclose(np.abs(ours), np.abs(expected) / expected.std(), atol=1e-8)
    assert fit_components(centred, 40).shape == (50, 19)


@pytest.mark.parametrize("seed", range(5))
def test_shares_are_the_best_on_the_simplex(seed):
    rng = np.random.default_rng(seed)
    observed = rng.normal(size=(40, 3)) * [1, 5, 20]
    error = rng.normal(size=(40, 3))
    members = [observed + scale * error + rng.normal(size=(40, 3)) for scale in (0.5, 1, 4)]
    reference = minimize(
        lambda shares: -r2_score(observed, np.tensordot(shares, members, 1)),
        np.full(3, 1 / 3),
        bounds=[(0, 1)] * 3,
        constraints={"type": "eq", "fun": lambda shares: shares.sum() - 1},
        tol=1e-12,
    )
    np.testing.assert_allclose(best_shares(members, observed), reference.x, atol=1e-4)


def test_the_top_k_are_ranked_by_validation_r():
    rng = np.random.default_rng(0)
    observed = rng.uniform(20, 80, (50, 2))
    noise = {"a": 30, "b": 1, "c": 10, "d": 4}
    grid = {name: {"fold_0": rng.normal(observed, sd)} for name, sd in noise.items()}
    choice = choose({"heads": grid}, "fold_0", observed, {"top_k": 2, "shares": "validation"})
    assert (choice["heads"].chosen, choice["heads"].share) == (["b", "d"], 1)
