"""The class tables in PyTorch: a tower for each table, with no Keras. It needs `pip install torch`."""

import tempfile

import torch
from docstrings import labelled
from torch import nn

from gensim_classvec import ClassWord2Vec, embeddings
from gensim_classvec.sentences import PADDING, SequenceEncoder

FILTERS, BATCH = 64, 64


class Tower(nn.Module):
    def __init__(self, matrix):
        super().__init__()
        self.table = nn.Embedding.from_pretrained(torch.tensor(matrix), freeze=True, padding_idx=PADDING)
        self.convolution = nn.Conv1d(matrix.shape[1], FILTERS, kernel_size=3, padding="same")

    def forward(self, ids):
        responses = self.convolution(self.table(ids).transpose(1, 2)).relu()
        return (responses * (ids != PADDING).unsqueeze(1)).amax(dim=2)


class ParallelCNN(nn.Module):
    def __init__(self, matrices):
        super().__init__()
        self.towers = nn.ModuleList(map(Tower, matrices))
        self.output = nn.Linear(FILTERS * len(matrices), len(matrices))

    def forward(self, ids):
        return self.output(torch.cat([tower(ids) for tower in self.towers], dim=1))


train, test = labelled("nltk", "gensim")
with tempfile.TemporaryDirectory() as folder:
    ClassWord2Vec(train, sg=1, vector_size=50, min_count=2).export(folder)
    tables = embeddings.load_tables(folder)

classes = list(tables)
encode = SequenceEncoder(tables[classes[0]])  # the tables share their words, so one encoder serves all
ids, test_ids = (torch.tensor(encode(rows)) for rows in (train, test))
y, test_y = (torch.tensor([classes.index(row.label) for row in rows]) for rows in (train, test))

torch.manual_seed(0)
network = ParallelCNN([encode.matrix(table) for table in tables.values()])
optimizer = torch.optim.Adam(network.parameters(), lr=2e-3)
for _ in range(2):
    for batch in torch.randperm(len(y)).split(BATCH):
        optimizer.zero_grad()
        nn.functional.cross_entropy(network(ids[batch]), y[batch]).backward()
        optimizer.step()

with torch.no_grad():
    accuracy = (network(test_ids).argmax(dim=1) == test_y).float().mean()
print(f"Held-out accuracy: {accuracy:.1%} (majority class: {test_y.bincount().max() / len(test_y):.1%})")
