// SPDX-License-Identifier: GPL-2.0-only

#include "hipsec-polynomial.h"

#include <ranges>

namespace ns3::hipsec::polynomial
{

uint32_t
PointOf(ByteView name, size_t polynomial)
{
    return Reader(name.last(2 * (polynomial + 1))).U16();
}

uint32_t
Evaluate(const Coefficients& coefficients, uint32_t point)
{
    uint64_t value = 0;
    for (size_t i = coefficients.size(); i > 0; --i)
    {
        value = ((value * point) + coefficients[i - 1]) % PRIME;
    }
    return value;
}

size_t
Share::StoredBytes() const
{
    return ((COUNT * rows[0].size() * 17) + 7) / 8;
}

Bytes
Share::KeyWith(ByteView name) const
{
    Writer key;
    for (size_t i = 0; i < COUNT; ++i)
    {
        key.U32(Evaluate(rows[i], PointOf(name, i)));
    }
    return key.Take();
}

Master::Master(RandomSource& random, size_t degree)
{
    for (auto& matrix : m_matrices)
    {
        matrix.assign(degree + 1, Coefficients(degree + 1));
        for (size_t i = 0; i <= degree; ++i)
        {
            const Bytes drawn = random.Take(8 * (i + 1));
            Reader in(drawn);
            for (size_t j = 0; j <= i; ++j)
            {
                matrix[i][j] = matrix[j][i] = in.U64() % PRIME;
            }
        }
    }
}

Share
Master::ShareFor(ByteView name) const
{
    Share share;
    for (size_t i = 0; i < COUNT; ++i)
    {
        for (const Coefficients& row : m_matrices[i])
        {
            share.rows[i].push_back(Evaluate(row, PointOf(name, i)));
        }
    }
    return share;
}

} // namespace ns3::hipsec::polynomial
