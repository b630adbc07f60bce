// SPDX-License-Identifier: GPL-2.0-only

#ifndef HIPSEC_SPREAD_H
#define HIPSEC_SPREAD_H

#include "ns3/hipsec-csv.h"
#include "ns3/hipsec-random.h"

namespace ns3::hipsec
{

/// How an operation's time varies. Its figures are shares of the mean.
struct Spread
{
    enum class Shape : uint8_t
    {
        Lognormal,
        Exponential, ///< as when an operation is tried until it succeeds
        Uniform,
    };

    Shape shape;
    double least;
    double deviation;

    /// From a cost's distribution, min_ms and sd_ms; empty if it has none. Throws InputError.
    static std::optional<Spread> Read(const Row& row, double meanMs);

    /// A factor whose mean is 1.
    double Draw(SeededRandom& random) const;
};

const std::string& Name(Spread::Shape shape);

} // namespace ns3::hipsec

#endif // HIPSEC_SPREAD_H
