"""Tour lengths, and an exact solver for the traveling salesman problem."""

from functools import lru_cache

import numpy as np

from glassnet.core.arrays import Array

Cities = tuple[tuple[float, float], ...]

MAX_EXACT_CITY_COUNT = 15  # each additional city more than doubles the running time


def compute_distances(cities: Cities) -> Array:
    x, y = np.array(cities).T
    return np.hypot(x[:, None] - x, y[:, None] - y)


def compute_tour_length(d: Array, order: Array) -> float:
    """Returns the length of the closed tour `order`, given the distance matrix `d`."""
    return float(d[order, np.roll(order, -1)].sum())


@lru_cache(maxsize=256)
def find_shortest_tour(cities: Cities) -> Array:
    """The optimal order, by Bellman-Held-Karp dynamic programming. The tour starts at the last city.

    `cost[S, y]` is the length of the shortest path from the start through the cities in the bit mask S that
    ends at y.
    """
    d, start_city = compute_distances(cities), len(cities) - 1
    subsets, other_cities = np.arange(1 << start_city), np.arange(start_city)
    cost = np.full((len(subsets), start_city), np.inf)
    cost[1 << other_cities, other_cities] = d[start_city, :start_city]
    for size in range(2, start_city + 1):
        sized_subsets = subsets[np.bitwise_count(subsets) == size]
        for y in other_cities:
            S = sized_subsets[sized_subsets >> y & 1 == 1]
            cost[S, y] = (cost[S ^ 1 << y] + d[:start_city, y]).min(axis=1)

    order, remaining_mask = [start_city], len(subsets) - 1
    while remaining_mask:
        order.append(int((cost[remaining_mask] + d[:start_city, order[-1]]).argmin()))
        remaining_mask ^= 1 << order[-1]
    return np.array(order)
