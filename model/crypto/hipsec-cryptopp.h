// SPDX-License-Identifier: GPL-2.0-only

#ifndef HIPSEC_CRYPTOPP_H
#define HIPSEC_CRYPTOPP_H

#include "hipsec-random.h"

#include <cryptopp/cryptlib.h>
#include <cryptopp/integer.h>

/// Conversions between our types and those of Crypto++.
namespace ns3::hipsec::real
{

using CryptoPP::Integer;

inline Integer
ToInteger(ByteView bytes)
{
    return {bytes.data(), bytes.size()};
}

inline Bytes
ToBytes(const Integer& number, size_t width)
{
    Bytes bytes(width);
    number.Encode(bytes.data(), width);
    return bytes;
}

class Generator : public CryptoPP::RandomNumberGenerator
{
  public:
    explicit Generator(RandomSource& source)
        : m_source(source)
    {
    }

    void GenerateBlock(CryptoPP::byte* output, size_t size) override
    {
        m_source.Fill({output, size});
    }

  private:
    RandomSource& m_source;
};

} // namespace ns3::hipsec::real

#endif // HIPSEC_CRYPTOPP_H
