import itertools

import numpy as np
import pytest
import torch

from hf_truecase.models.crf import ConstrainedCRF
from hf_truecase.text.tags import to_iob2

from ..tiny import LABELS

LENGTHS = [4, 1, 3, 2]


@pytest.fixture(params=range(3))
def problem(request):
    torch.manual_seed(request.param)
    crf = ConstrainedCRF(LABELS)
    with torch.no_grad():
        for parameter in crf.parameters():
            parameter.normal_()
    mask = torch.arange(max(LENGTHS)) < torch.tensor(LENGTHS).unsqueeze(1)
    return crf, 2 * torch.randn(*mask.shape, len(LABELS)), mask


@torch.no_grad()
def path_probabilities(crf, emissions):
    """Every valid path's probability, by brute force."""
    scores = {}
    for path in itertools.product(range(len(LABELS)), repeat=len(emissions)):
        tags = [LABELS[tag] for tag in path]
        if to_iob2(tags) == tags:
            score = crf.start_transitions[path[0]] + crf.end_transitions[path[-1]]
            score += sum(crf.transitions[move] for move in itertools.pairwise(path))
            scores[path] = np.exp(float(score + emissions[range(len(path)), path].sum()))
    return {path: score / sum(scores.values()) for path, score in scores.items()}


def test_loss_is_minus_log_probability_of_the_path(problem):
    crf, emissions, mask = problem
    tags = torch.tensor([[3, 4, 0, 1], [1, 0, 0, 0], [0, 1, 2, 0], [3, 3, 0, 0]])
    loss = crf.loss(emissions, torch.nn.functional.one_hot(tags, len(LABELS)).bool(), mask)
    for row, length in enumerate(LENGTHS):
        probability = path_probabilities(crf, emissions[row, :length])[tuple(tags[row, :length].tolist())]
        assert loss[row].item() == pytest.approx(-np.log(probability), abs=1e-4)


def test_loss_with_open_tags_sums_the_allowed_paths(problem):
    crf, emissions, mask = problem
    allowed = torch.ones_like(emissions, dtype=torch.bool)
    allowed[:, 0] = torch.tensor([False, True, False, True, False])
    loss = crf.loss(emissions, allowed, mask)
    for row, length in enumerate(LENGTHS):
        probabilities = path_probabilities(crf, emissions[row, :length])
        expected = sum(probability for path, probability in probabilities.items() if path[0] in (1, 3))
        assert loss[row].item() == pytest.approx(-np.log(expected), abs=1e-4)


def test_decoding_and_marginals_agree_with_brute_force(problem):
    crf, emissions, mask = problem
    for row, (length, best) in enumerate(zip(LENGTHS, crf.decode(emissions, mask), strict=True)):
        probabilities = path_probabilities(crf, emissions[row, :length])
        assert tuple(best) == max(probabilities, key=probabilities.get)
        expected = np.zeros((length, len(LABELS)))
        for path, probability in probabilities.items():
            expected[range(length), path] += probability
        np.testing.assert_allclose(crf.decode_with_marginals(emissions, mask)[row][1], expected, atol=1e-5)


def test_no_emission_forces_an_invalid_sequence():
    crf = ConstrainedCRF(LABELS)
    emissions = torch.zeros(1, 4, len(LABELS))
    emissions[0, range(4), [2, 4, 0, 2]] = 1e6
    tags = [LABELS[tag] for tag in crf.decode(emissions)[0]]
    assert tags == to_iob2(tags)
    assert np.isfinite(crf.decode_with_marginals(emissions)[0][1]).all()


def test_a_row_without_words_has_no_loss(problem):
    crf, emissions, mask = problem
    mask[1] = False
    allowed = torch.zeros_like(emissions, dtype=torch.bool)
    allowed[..., 0] = True
    assert crf.loss(emissions, allowed, mask)[1].item() == pytest.approx(0, abs=1e-5)


@pytest.mark.parametrize("scale", [1, 30])
def test_loss_and_gradients_are_pytorch_crfs_on_long_sequences(scale):
    torch.manual_seed(0)
    crf = ConstrainedCRF(["NOUN", "VERB", "ADP"]).double()  # No move is forbidden, as in pytorch-crf's own loss.
    emissions, tags = (scale * torch.randn(3, 301, 3).double()).requires_grad_(), torch.randint(3, (3, 301))
    mask = torch.arange(301) < torch.tensor([[301], [64], [1]])
    mine, theirs = (
        crf.loss(emissions, torch.nn.functional.one_hot(tags).bool(), mask),
        -crf(emissions, tags, mask, "none"),
    )
    torch.testing.assert_close(mine, theirs.float())
    gradients = (torch.autograd.grad(loss.sum(), [emissions, *crf.parameters()]) for loss in (mine, theirs))
    torch.testing.assert_close(*gradients)


def test_invalid_labels_give_a_finite_loss():
    allowed = torch.nn.functional.one_hot(torch.tensor([[2, 0, 4, 2, 4, 0, 2, 4] * 5]), len(LABELS)).bool()
    loss = ConstrainedCRF(LABELS).loss(torch.zeros(allowed.shape), allowed, torch.ones(1, 40, dtype=torch.bool))
    assert 100 < loss.item() < float("inf")
