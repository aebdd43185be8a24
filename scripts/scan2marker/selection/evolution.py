"""One genetic search over masks: elites, tournaments, crossover, and mutation from 1 to 0 only."""

from collections.abc import Callable

import numpy as np

from scan2marker.selection.genes import pack, unpack
from scan2marker.solvers.compiled import compiled

GOLDEN = np.uint64(0x9E3779B97F4A7C15)
ONE = np.uint64(1)
MAX_REMEMBERED = 1 << 20


def evolve(
    fitness_of: Callable[[np.ndarray], np.ndarray],
    usable: np.ndarray,
    rng: np.random.Generator,
    *,
    population: int,
    generations: int,
    elites: int,
    density: float,
    mutation: float,
    tournament: int,
    uniform: bool,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The best fitness and mask of each generation from 0, and the last population, best first.

    `fitness_of` gives packed masks a fitness from 0 to 1. Equal fitness goes to the smaller mask.
    """
    genes = len(usable)
    masks = np.concatenate(
        [
            pack((rng.random((min(100, population - done), genes)) < density) & usable)
            for done in range(0, population, 100)
        ]
    )
    # Most masks have been seen before. A slot that is overwritten only costs a second fit.
    slots = min(1 << (4 * population * (generations + 1)).bit_length(), MAX_REMEMBERED)
    seen, remembered = np.zeros(slots, dtype=np.uint64), np.zeros(slots)
    best_fitness = np.empty(generations + 1)
    best_masks = np.empty((generations + 1, masks.shape[1]), dtype=np.uint64)
    for generation, seed in enumerate(rng.integers(2**64, size=generations + 1, dtype=np.uint64)):
        if generation:
            masks = _breed(masks, genes, elites, tournament, uniform, mutation, seed)
        hashes, sizes = _describe(masks)
        slot = (hashes & np.uint64(slots - 1)).astype(np.intp)
        fitness = remembered[slot]
        new = np.flatnonzero(seen[slot] != hashes)
        if len(new):
            fitness[new] = fitness_of(masks[new])
            seen[slot[new]], remembered[slot[new]] = hashes[new], fitness[new]
        # One key of fitness, size and place.
        keys = ((1 - fitness) * 2**26 + 0.5).astype(np.int64) << 36 | sizes << 14
        order = np.sort(keys | np.arange(population)) & (2**14 - 1)
        masks = masks[order]
        best_fitness[generation], best_masks[generation] = fitness[order[0]], masks[0]
    return best_fitness, unpack(best_masks, genes), unpack(masks, genes)


@compiled
def _mix(z: np.uint64) -> np.uint64:
    """SplitMix64 (Steele, Lea and Flood 2014): random bits from a counter, and a hash."""
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return z ^ (z >> np.uint64(31))


@compiled
def _below(limit: int, counter: np.uint64) -> int:
    return np.int64(_mix(counter) >> np.uint64(32)) * limit >> 32  # type: ignore[return-value]


@compiled
def _describe(masks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each mask's hash and number of genes."""
    hashes, sizes = np.empty(len(masks), dtype=np.uint64), np.empty(len(masks), dtype=np.int64)
    for m in range(len(masks)):
        code, size = GOLDEN, 0
        for w in range(masks.shape[1]):
            word = masks[m, w]
            code = _mix(code ^ word) + GOLDEN
            while word:
                word &= word - ONE
                size += 1
        hashes[m], sizes[m] = code, size
    return hashes, sizes


@compiled
def _breed(
    ranked: np.ndarray,
    genes: int,
    elites: int,
    tournament: int,
    uniform: bool,
    mutation: float,
    counter: np.uint64,
) -> np.ndarray:
    """The next generation of masks that are sorted best first."""
    population, words = ranked.shape
    children = ranked.copy()
    threshold = int(mutation * 2**32)
    for child in range(elites, population):
        mother = father = population
        for _ in range(tournament):
            mother = min(mother, _below(population, counter + GOLDEN))
            counter += GOLDEN + GOLDEN
            father = min(father, _below(population, counter))
        counter += GOLDEN
        cut = 1 + _below(genes - 1, counter)
        for w in range(words):
            counter += GOLDEN
            if uniform:
                maternal = _mix(counter)
            elif cut >= 64 * (w + 1):
                maternal = ~np.uint64(0)
            else:
                maternal = (ONE << np.uint64(max(cut - 64 * w, 0))) - ONE
            word = left = (ranked[mother, w] & maternal) | (ranked[father, w] & ~maternal)
            while left:
                rest = left & (left - ONE)
                counter += GOLDEN
                if np.int64(_mix(counter) >> np.uint64(32)) < threshold:
                    word ^= left ^ rest
                left = rest
            children[child, w] = word
    return children
