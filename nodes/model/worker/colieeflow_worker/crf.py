"""A linear-chain conditional random field."""

import torch
from torch import Tensor, nn


class CRF(nn.Module):
    """Scores a sequence of tags by each position's emission and each neighbouring pair's transition.

    Emissions are (sequences, positions, tags). The mask is true for a prefix of each, at least one position long.
    """

    def __init__(self, tags: int) -> None:
        super().__init__()
        self.start = nn.Parameter(torch.zeros(tags))
        self.end = nn.Parameter(torch.zeros(tags))
        self.transitions = nn.Parameter(torch.zeros(tags, tags))

    def score(self, emissions: Tensor, tags: Tensor, mask: Tensor) -> Tensor:
        emitted = (emissions.gather(2, tags[..., None])[..., 0] * mask).sum(1)
        moved = (self.transitions[tags[:, :-1], tags[:, 1:]] * mask[:, 1:]).sum(1)
        last = tags.gather(1, mask.sum(1, keepdim=True) - 1)[:, 0]
        return self.start[tags[:, 0]] + emitted + moved + self.end[last]

    def log_partition(self, emissions: Tensor, mask: Tensor) -> Tensor:
        paths = self.start + emissions[:, 0]
        for i in range(1, emissions.shape[1]):
            longer = torch.logsumexp(paths[:, :, None] + self.transitions, 1) + emissions[:, i]
            paths = torch.where(mask[:, i, None], longer, paths)
        return torch.logsumexp(paths + self.end, 1)

    def loss(self, emissions: Tensor, tags: Tensor, mask: Tensor) -> Tensor:
        """Returns each sequence's negative log-likelihood."""
        return self.log_partition(emissions, mask) - self.score(emissions, tags, mask)

    def best_path(self, emissions: Tensor) -> list[int]:
        """Decodes one sequence, of shape (positions, tags), which may be empty."""
        if not len(emissions):
            return []
        best, origins = self.start + emissions[0], []
        for emission in emissions[1:]:
            best, origin = (best[:, None] + self.transitions).max(0)
            best = best + emission
            origins.append(origin.tolist())
        path = [int((best + self.end).argmax())]
        for came_from in reversed(origins):
            path.append(came_from[path[-1]])
        return path[::-1]
