import itertools

import pytest
import torch
from colieeflow_worker.crf import CRF


def path_score(crf, emissions, path):
    emitted = sum(emissions[i, tag] for i, tag in enumerate(path))
    return (
        crf.start[path[0]]
        + emitted
        + sum(crf.transitions[a, b] for a, b in itertools.pairwise(path))
        + crf.end[path[-1]]
    )


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("tags, longest", [(2, 8), (3, 5)])
@torch.no_grad()
def test_partition_loss_and_best_path_equal_brute_force(seed, tags, longest):
    torch.manual_seed(seed)
    crf = CRF(tags).double()
    for weight in crf.parameters():
        weight.normal_(std=2)
    emissions = torch.randn(longest, longest, tags, dtype=torch.double)
    gold = torch.randint(tags, (longest, longest))
    mask = torch.ones(longest, longest, dtype=torch.bool).tril()
    partitions, losses = crf.log_partition(emissions, mask), crf.loss(emissions, gold, mask)
    for row in range(longest):
        paths = list(itertools.product(range(tags), repeat=row + 1))
        scores = torch.stack([path_score(crf, emissions[row], path) for path in paths])
        partition = scores.exp().sum().log()
        assert partitions[row] == pytest.approx(partition)
        assert losses[row] == pytest.approx(partition - path_score(crf, emissions[row], gold[row, : row + 1]))
        assert crf.best_path(emissions[row, : row + 1]) == list(paths[scores.argmax()])


def test_an_empty_sequence_has_an_empty_path():
    assert CRF(2).best_path(torch.zeros(0, 2)) == []
