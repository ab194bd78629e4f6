"""The kernel's steps in PyTorch, as stale as on a GPU: the tiles that run at once all start from the same weights.

Triton's interpreter runs one program after another, so it shows no staleness. This has words alone, with no tags.
"""

from types import SimpleNamespace

import torch


class Lockstep:
    def __getitem__(self, grid):
        return lambda **arguments: self.run(SimpleNamespace(**arguments))

    def run(self, k):
        for at, alpha in enumerate(k.alphas):
            turns = torch.arange(at * k.programs, min((at + 1) * k.programs, k.n_tiles))
            self.step(k, turns, alpha)

    def step(self, k, turns, alpha):
        own, near = torch.arange(k.tile), torch.arange(-k.window, k.tile + k.window)
        gap = (own[:, None] - near).abs()

        def at(column, places):
            return column[k.starts[turns, None] + places]

        together = (at(k.sentences, own)[:, :, None] == at(k.sentences, near)[:, None]) & (at(k.inputs, own) >= 0)[
            ..., None
        ]
        noise = k.noise[(turns[:, None] * k.draws + torch.arange(k.draws)) % k.n_noise]
        inputs = at(k.inputs, near if k.POOLED else own).long()
        outputs = torch.cat([at(k.targets, own if k.POOLED else near), noise], 1).long()
        hidden, rows = k.weights[inputs], k.weights[outputs]
        if k.POOLED:
            members = (together & (gap > 0) & (gap <= at(k.reaches, own)[:, :, None])).float()
            hidden = members / members.sum(2, keepdim=True).clamp(min=1) @ hidden
            pairs = torch.eye(k.tile) * members.any(2, keepdim=True)
        else:
            pairs = together * torch.where((gap > 0) & (gap <= k.window), 1 - (gap - 1) * k.fading, 0)
        is_noise_for = (outputs[:, : -k.draws, None] != noise[:, None]) | (not k.POOLED and not k.GUARD)
        against = pairs @ is_noise_for.float() * k.negative / k.draws
        chances = torch.sigmoid(hidden @ rows.mT)
        errors = torch.cat([pairs, 0 * against], 2) - torch.cat([pairs, against], 2) * chances
        to_inputs = members.mT @ errors if k.POOLED else errors
        k.totals[0] += pairs.sum()
        for lanes, shares, change in (inputs, to_inputs, to_inputs @ rows), (outputs, errors.mT, errors.mT @ hidden):
            rate = alpha * k.gains[lanes] * (lanes >= 0)
            if k.GUARD and lanes is inputs:
                repeats = (lanes[:, :, None] == lanes[:, None]).sum(2)
                moved = rate * repeats * change.square().sum(2) / shares.abs().sum(2).clamp(min=1e-20)
                rate = rate / moved.clamp(min=1)
            k.weights.index_add_(0, lanes.clamp(min=0).flatten(), (change * rate[:, :, None]).flatten(0, 1))
