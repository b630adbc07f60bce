// SPDX-License-Identifier: GPL-2.0-only

#ifndef HIPSEC_POLYNOMIAL_H
#define HIPSEC_POLYNOMIAL_H

#include "hipsec-random.h"

#include <array>

/**
 * Pairwise keys from symmetric bivariate polynomials over GF(2^16 + 1) (Blundo et al. 1992; Khurri
 * 2011, section 8.4). A key is the values of five polynomials, and a name's point in each is
 * another 16 of its last 80 bits. Both providers compute it for real.
 */
namespace ns3::hipsec::polynomial
{

constexpr uint32_t PRIME = 65537;
constexpr size_t COUNT = 5;

using Coefficients = std::vector<uint32_t>; ///< the constant term first

uint32_t PointOf(ByteView name, size_t polynomial);
uint32_t Evaluate(const Coefficients& coefficients, uint32_t point);

/// f(name, y) of each polynomial.
struct Share
{
    std::array<Coefficients, COUNT> rows;

    /// At 17 bits a coefficient.
    size_t StoredBytes() const;
    Bytes KeyWith(ByteView name) const;
};

/// The dealer's secret. Up to `degree` shares tell nothing of other nodes' keys.
class Master
{
  public:
    Master(RandomSource& random, size_t degree);
    Share ShareFor(ByteView name) const;

  private:
    std::array<std::vector<Coefficients>, COUNT> m_matrices;
};

} // namespace ns3::hipsec::polynomial

#endif // HIPSEC_POLYNOMIAL_H
