// SPDX-License-Identifier: GPL-2.0-only

#ifndef HIPSEC_PAIRING_H
#define HIPSEC_PAIRING_H

#include "hipsec-algorithm.h"

#include <gmpxx.h>

namespace ns3::hipsec
{

/**
 * The reduced Tate pairing on y^2 = x^3 + x over F_q, with the distortion map (x, y) -> (-x, iy).
 *
 * A point is x | y, or compressed, 2 plus the lowest bit of y and then x. An element a + bi of the
 * target group is a | b. Every function throws Malformed if an argument is not on the curve or of
 * norm 1, or if its result is the point at infinity. Scalars are below the order.
 */
class Pairing
{
  public:
    /// Of a certificateless algorithm, from model/data/pairings.toml.
    static const Pairing& Of(const Algorithm& algorithm);

    virtual ~Pairing() = default;

    /// The prime order r of both groups.
    virtual const mpz_class& Order() const = 0;

    virtual Bytes Compress(ByteView point) const = 0;
    /// Points in either form go in, and uncompressed ones come out.
    virtual Bytes Decompress(ByteView point) const = 0;
    virtual Bytes Add(ByteView a, ByteView b) const = 0;
    virtual Bytes Times(const mpz_class& scalar, ByteView point) const = 0;
    virtual Bytes TimesGenerator(const mpz_class& scalar) const = 0;
    /// Throws Malformed unless its order is r.
    virtual void CheckPoint(ByteView point) const = 0;

    /// Checks the order of the first point on the way. That of the second must be known.
    virtual Bytes Pair(ByteView a, ByteView b) const = 0;

    virtual Bytes Product(ByteView a, ByteView b) const = 0;
    virtual Bytes Power(ByteView element, const mpz_class& exponent) const = 0;
    /// Of g = e(G, G).
    virtual Bytes PowerOfGenerator(const mpz_class& exponent) const = 0;
    /// Throws Malformed unless its order is r.
    virtual void CheckElement(ByteView element) const = 0;
};

} // namespace ns3::hipsec

#endif // HIPSEC_PAIRING_H
