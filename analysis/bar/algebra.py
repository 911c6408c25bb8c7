"""Small matrix algebra for every person at once.

People lie along the last axis, so the inner loops are vectorised. These are the only compiled
functions of the sampler: NumPy has no batched triangular solve, and short loops compile quickly.
`first[a]` is the first column of row `a` that can differ from zero.
"""

import numba
import numpy as np

_compiled = numba.njit(cache=True, fastmath={"reassoc", "contract"}, error_model="numpy")


@_compiled
def cholesky(information: np.ndarray, precision: np.ndarray, first: np.ndarray, out: np.ndarray) -> None:
    """The lower Cholesky factor of each person's information plus the shared precision."""
    size, _, people = information.shape
    for a in range(size):
        for b in range(first[a], a + 1):
            cell, shared = out[a, b], precision[a, b]
            for i in range(people):
                cell[i] = information[a, b, i] + shared
            for c in range(first[a], b):
                left, right = out[a, c], out[b, c]
                for i in range(people):
                    cell[i] -= left[i] * right[i]
            if a == b:
                for i in range(people):
                    cell[i] = np.sqrt(cell[i])
            else:
                pivot = out[b, b]
                for i in range(people):
                    cell[i] /= pivot[i]


@_compiled
def solve(factor: np.ndarray, vectors: np.ndarray, first: np.ndarray, transposed: bool) -> None:
    """Overwrite each person's vector v with the x of L x = v, or of L' x = v."""
    size, people = vectors.shape
    for step in range(size):
        a = size - 1 - step if transposed else step
        row = vectors[a]
        for b in range(a + 1 if transposed else first[a], size if transposed else a):
            if transposed and first[b] > a:
                break
            cell, known = (factor[b, a] if transposed else factor[a, b]), vectors[b]
            for i in range(people):
                row[i] -= cell[i] * known[i]
        pivot = factor[a, a]
        for i in range(people):
            row[i] /= pivot[i]


@_compiled
def gram(x: np.ndarray, weight: np.ndarray, out: np.ndarray, top: int, left: int) -> None:
    """Each person's X' W X, from x[term, ad, person], written into `out` from row `top`, column `left`."""
    size, ads, people = x.shape
    for a in range(size):
        for b in range(a + 1):
            cell = out[top + a, left + b]
            for i in range(people):
                cell[i] = 0.0
            for ad in range(ads):
                one, other, w = x[a, ad], x[b, ad], weight[ad]
                for i in range(people):
                    cell[i] += one[i] * other[i] * w[i]
            mirror = out[top + b, left + a]
            for i in range(people):
                mirror[i] = cell[i]


@_compiled
def pooled(information: np.ndarray, standard: np.ndarray, first: np.ndarray, out: np.ndarray) -> None:
    """Information on the means and scales, where a person's value is mean + scale * standard."""
    size, people = standard.shape
    for a in range(size):
        for b in range(first[a], a + 1):
            plain = by_a = by_b = by_both = 0.0
            for i in range(people):
                cell = information[a, b, i]
                plain += cell
                by_a += cell * standard[a, i]
                by_b += cell * standard[b, i]
                by_both += cell * standard[a, i] * standard[b, i]
            out[a, b] = out[b, a] = plain
            out[size + a, b] = out[b, size + a] = by_a
            out[size + b, a] = out[a, size + b] = by_b
            out[size + a, size + b] = out[size + b, size + a] = by_both


@_compiled
def combine(coefficients: np.ndarray, x: np.ndarray) -> np.ndarray:
    """From coefficients[outcome, term, person] and x[term, ad, person] to sums[outcome, ad, person]."""
    terms, ads, people = x.shape
    out = np.zeros((len(coefficients), ads, people))
    for ad in range(ads):
        for outcome in range(len(coefficients)):
            for term in range(terms):
                for i in range(people):
                    out[outcome, ad, i] += coefficients[outcome, term, i] * x[term, ad, i]
    return out


@_compiled
def project(values: np.ndarray, x: np.ndarray) -> np.ndarray:
    """Each person's X' v for values[outcome, ad, person], as [outcome and term, person]."""
    terms, ads, people = x.shape
    out = np.zeros((len(values) * terms, people))
    for ad in range(ads):
        for outcome in range(len(values)):
            for term in range(terms):
                for i in range(people):
                    out[outcome * terms + term, i] += values[outcome, ad, i] * x[term, ad, i]
    return out
