"""Prints the larger curves of model/data/pairings.toml. Nothing in them is chosen freely.

1. r is the largest prime 2^n - 2^k - 1, which keeps Miller's loop short.
2. q = h r - 1, where h is the first multiple of 12 that makes q prime, counting up from a seed
   over r. So q is 3 mod 4, and y^2 = x^3 + x has q + 1 points. The seed is the SHAKE-256 of
   "hipsec cls-n", as long as q, with its top bit set.
3. The generator is h times the point with the least x above 1, and y = (x^3 + x)^((q + 1) / 4).
"""

import hashlib
import itertools
import math
import textwrap

SIZES = {224: 1024, 256: 1536}
SMALL_PRIMES = [n for n in range(2, 2000) if all(n % d for d in range(2, math.isqrt(n) + 1))]

Point = tuple[int, int]


def is_prime(n: int) -> bool:
    """Miller and Rabin's test, to 40 bases."""
    if any(n % p == 0 for p in SMALL_PRIMES):
        return False
    twos = ((n - 1) & (1 - n)).bit_length() - 1
    for base in SMALL_PRIMES[:40]:
        x = pow(base, (n - 1) >> twos, n)
        if x != 1 and all(pow(x, 1 << i, n) != n - 1 for i in range(twos)):
            return False
    return True


def add(a: Point, b: Point, q: int) -> Point:
    rise, run = (3 * a[0] ** 2 + 1, 2 * a[1]) if a == b else (b[1] - a[1], b[0] - a[0])
    slope = rise * pow(run, -1, q) % q
    x = (slope**2 - a[0] - b[0]) % q
    return x, (slope * (a[0] - x) - a[1]) % q


def times(scalar: int, point: Point, q: int) -> Point:
    result = point
    for bit in f"{scalar:b}"[1:]:
        result = add(result, result, q)
        if bit == "1":
            result = add(result, point, q)
    return result


def table(order_bits: int, field_bits: int) -> str:
    r = next(filter(is_prime, (2**order_bits - 2**k - 1 for k in range(1, order_bits - 1))))
    digest = hashlib.shake_256(f"hipsec cls-{order_bits}".encode()).digest(field_bits // 8)
    seed = int.from_bytes(digest) | 1 << (field_bits - 1)
    h = next(h for h in itertools.count(12 * (seed // r // 12 + 1), 12) if is_prime(h * r - 1))
    q = h * r - 1
    x = next(x for x in itertools.count(2) if pow(x**3 + x, (q - 1) // 2, q) == 1)
    generator = times(h, (x, pow(x**3 + x, (q + 1) // 4, q)), q)

    def block(*numbers: int) -> str:
        digits = "".join(f"{number:0{field_bits // 4}X}" for number in numbers)
        return "\n".join(['"""', *textwrap.wrap(digits, 64), '"""'])

    return f'[{field_bits}]\nr = "{r:X}"\nq = {block(q)}\ngenerator = {block(*generator)}\n'


if __name__ == "__main__":
    print("\n".join(itertools.starmap(table, SIZES.items())), end="")
