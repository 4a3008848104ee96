"""Trees as arrays, against lists of ancestors."""

import random

import numpy as np
import pytest

from hypertools.arrays.trees import Trees, subtree_ends


def random_lineages(chance, size):
    """For each node in document order, the nodes from its root down to itself."""
    lineages, open_ = [], []
    for node in range(size):
        open_ = [*open_[: max(0, len(open_) - chance.choice([0, 0, 0, 1, 1, 2, 9]))], node]
        lineages.append(open_)
    return lineages


@pytest.mark.parametrize("size", [0, 1, 2, 5, 30, 300])
def test_trees_agree_with_lists_of_ancestors(size):
    chance = random.Random(size)
    for _ in range(20):
        lineages = random_lineages(chance, size)
        held = [[n for n, line in enumerate(lineages) if node in line] for node in range(size)]
        trees = Trees(np.array([nodes[-1] + 1 for nodes in held], np.int64))
        marked = np.array([chance.random() < 0.2 for _ in lineages], bool)
        above = [[node for node in line if marked[node]] for line in lineages]
        assert trees.depth.tolist() == [len(line) - 1 for line in lineages]
        assert trees.parent.tolist() == [[-1, *line][-2] for line in lineages]
        children = np.bincount(trees.parent + 1, minlength=size + 1)[1:]
        assert subtree_ends(children).tolist() == trees.end.tolist()
        chosen = np.flatnonzero(marked)
        assert trees.within(chosen).tolist() == [bool(nodes) for nodes in above]
        found = trees.holding(chosen, np.arange(size))
        assert found.tolist() == [marked[nodes].any() for nodes in held]
        assert trees.inherited(chosen, chosen + 1).tolist() == [[*n, -1][0] + 1 for n in above]
        found = trees.innermost(marked, np.arange(-1, size))
        assert found.tolist() == [-1, *([-1, *nodes][-1] for nodes in above)]

        steps = np.array([chance.choice([11 << 40, 23 << 50]) for _ in lineages], np.uint64)
        paths, hashes = [tuple(steps[line]) for line in lineages], trees.path_hashes(steps).tolist()
        assert len({*paths}) == len({*hashes}) == len({*zip(paths, hashes)})
