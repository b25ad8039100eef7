"""The intervals, step by step, sharing no code with the engine."""

from math import inf, sqrt
from statistics import NormalDist

from tests.core.literal import RATES, mass


def effective_size(rows, counted):
    """Kish's, or the size that the weighted rate's linearised variance implies if that is smaller."""
    p = mass(rows, counted) / mass(rows)
    squares = [(row.get("n", 1) * (row.get("w", 1) / mass(rows)) ** 2, bool(counted(row))) for row in rows]
    kish, variance = 1 / sum(w for w, _ in squares), sum(w * (hit - p) ** 2 for w, hit in squares)
    return max(min(kish, p * (1 - p) / variance), 1) if 0 < p < 1 else kish


def beta_lower(hits, misses, z):
    """Where Paulson's normal deviate for Beta(hits, misses + 1) is −z, by bisection."""
    a, b = hits, misses + 1
    if a <= 1 / 9:
        return 0
    low, high = 0, 1
    for _ in range(50):
        p = (low + high) / 2
        root = (p / (1 - p) * b / a) ** (1 / 3)
        deviate = ((1 - 1 / (9 * b)) * root - (1 - 1 / (9 * a))) / sqrt(root**2 / (9 * b) + 1 / (9 * a))
        low, high = (p, high) if deviate < -z else (low, p)
    return low


def proportion(p, size, alpha=0.05):
    """(rate, low, high): Wilson's, moved out to the beta bounds where people or events are few."""
    z = NormalDist().inv_cdf(1 - alpha / 2)
    centre = (p + z**2 / (2 * size)) / (1 + z**2 / size)
    half = z * sqrt(max(p * (1 - p), 0) / size + z**2 / (4 * size**2)) / (1 + z**2 / size)
    hits, misses = p * size, (1 - p) * size
    wilson = centre - half, centre + half
    wide = min(wilson[0], beta_lower(hits, misses, z)), max(wilson[1], 1 - beta_lower(misses, hits, z))
    share = min(max((60 - size) / 30, (10 - min(hits, misses)) / 5, 0), 1)
    return p, *(share * far + (1 - share) * near for near, far in zip(wilson, wide, strict=True))


def pooled(strata, alpha, mix_size=inf):
    """(rate, low, high) from each stratum's (weight, rate, size). A unit of weight is `mix_size` people."""
    total = sum(w for w, _, _ in strata)
    strata = [(w / total, rate, d) for w, rate, d in strata]
    p = sum(w * rate for w, rate, _ in strata)
    variance = between = 0
    for w, rate, d in strata:
        q = rate if d >= 30 else (rate * d + 10 * p) / (d + 10)
        variance += w**2 * q * (1 - q) / d
        between += w * ((rate - p) ** 2 - q * (1 - q) / d)
    size = 1 / sum(w**2 / d for w, _, d in strata)
    # Beyond the four steps, the variance is never taken as less than that of four events.
    size = max(size, p * (1 - p) / (max(variance, 4 / size**2) + max(between, 0) / (mix_size * total)))
    return proportion(p, size, alpha)


def group(rates, g, *others, alpha=0.05, mix_size=inf):
    counted, among = RATES[rates.name]
    return pooled(
        [
            (rates.weight[r], rates.m[g, r], effective_size(list(filter(among, rates.cells[g, r])), counted))
            for r in rates.shared(g, *others)
        ],
        alpha,
        mix_size / sum(rates.weight.values()),
    )


def newcombe(first, second):
    (a, a_low, a_high), (b, b_low, b_high) = first, second
    return [
        a - b - sqrt((a - a_low) ** 2 + (b_high - b) ** 2),
        a - b + sqrt((a_high - a) ** 2 + (b - b_low) ** 2),
    ]


def mover_ratio(first, second):
    """The ratios t for which Newcombe's interval of a − t·b holds 0, by bisection."""

    def crossing(end):
        low, high = 0, 1e9
        for _ in range(100):
            middle = (low + high) / 2
            above = newcombe(first, [middle * figure for figure in second])[end] > 0
            low, high = (middle, high) if above else (low, middle)
        return low if low < 1e8 else inf

    return [crossing(0), crossing(1)]


def difference(rates, a, b, alpha=0.05):
    return newcombe(group(rates, a, b, alpha=alpha), group(rates, b, a, alpha=alpha))


def ratio(rates, a, b, alpha=0.05):
    return mover_ratio(group(rates, a, b, alpha=alpha), group(rates, b, a, alpha=alpha))


def largest(intervals_at, alpha=0.05):
    """The interval of a largest gap; only its lower end pays for the number of comparisons."""
    plain = intervals_at(alpha)
    return [
        max(max(0, low, -high) for low, high in intervals_at(alpha / len(plain))),
        max(max(-low, high) for low, high in plain),
    ]
