"""Which columns a mask of genes stands for.

Where there are edges, the first genes are the regions, and an edge needs both of its ends. Every
other column follows as a gene of its own. In compiled code a mask is a row of 64-bit words.
"""

from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from scan2marker.learning.problem import Problem
from scan2marker.selection.columns import varying
from scan2marker.solvers.compiled import compiled


class Genes(NamedTuple):
    """Constant columns belong to no mask, and -1 stands for no column."""

    ends: np.ndarray
    """The two genes that each column needs."""
    usable: np.ndarray
    """Whether a gene has a column that varies."""
    varies: np.ndarray
    first_edge: np.ndarray
    """Regions by regions, the larger first: the first column that joins them."""
    next_edge: np.ndarray
    """For each column, the next one between the same regions, as when two inputs are joined."""
    own_column: np.ndarray
    """The columns of the genes that follow the regions."""


def genes_of(problem: Problem) -> Genes:
    width = problem.x.shape[1]
    pairs = np.full((width, 2), -1) if problem.regions is None else np.sort(problem.regions, axis=1)
    is_edge = (pairs[:, 0] >= 0) & (pairs[:, 0] != pairs[:, 1])
    regions = int(pairs.max()) + 1 if is_edge.any() else 0
    own_column = np.flatnonzero(~is_edge)
    ends = pairs.astype(np.int64)
    ends[own_column] = regions + np.arange(len(own_column))[:, None]

    varies = varying(problem.x)
    usable = np.zeros(regions + len(own_column), dtype=bool)
    usable[ends[varies]] = True

    edges = np.flatnonzero(is_edge & varies)
    cells = ends[edges, 1] * regions + ends[edges, 0]
    order = np.argsort(cells, kind="stable")
    edges, cells = edges[order], cells[order]
    first_edge = np.full((regions, regions), -1, dtype=np.int32)
    occupied, first = np.unique(cells, return_index=True)
    first_edge.flat[occupied] = edges[first]
    next_edge = np.full(width, -1, dtype=np.int32)
    next_edge[edges[:-1]] = np.where(cells[1:] == cells[:-1], edges[1:], -1)
    return Genes(ends, usable, varies, first_edge, next_edge, own_column)


def columns_of(genes: Genes, mask: np.ndarray) -> np.ndarray:
    """The mask over columns for a mask over genes."""
    return mask[genes.ends].all(axis=1) & genes.varies


def pack(masks: np.ndarray) -> np.ndarray:
    count, genes = masks.shape
    octets = np.zeros((count, -(-genes // 64) * 8), dtype=np.uint8)
    octets[:, : -(-genes // 8)] = np.packbits(masks, axis=1, bitorder="little")
    return octets.view(np.uint64)


def unpack(words: np.ndarray, genes: int) -> np.ndarray:
    return np.unpackbits(words.view(np.uint8), axis=1, count=genes, bitorder="little").view(bool)


@compiled
def list_columns(genes: Genes, mask: np.ndarray, chosen: np.ndarray, columns: np.ndarray) -> int:
    """Write a packed mask's columns, and return their number. `chosen` is room for its regions."""
    regions = len(genes.first_edge)
    size = count = 0
    for w in range(len(mask)):
        word = mask[w]
        while word:
            gene = 64 * w + np.int64(trailing_zeros(word))  # type: ignore[call-arg]
            word &= word - np.uint64(1)
            if gene >= regions:
                columns[count] = genes.own_column[gene - regions]
                count += genes.usable[gene]
                continue
            for other in range(size):
                column = genes.first_edge[gene, chosen[other]]
                while column >= 0:
                    columns[count] = column
                    count += 1
                    column = genes.next_edge[column]
            chosen[size] = gene
            size += 1
    return count
