// SPDX-License-Identifier: GPL-2.0-only

#ifndef HIPSEC_BYTES_H
#define HIPSEC_BYTES_H

#include <boost/endian/conversion.hpp>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace ns3::hipsec
{

using Bytes = std::vector<uint8_t>;
using ByteView = std::span<const uint8_t>;

/// Received bytes that do not follow their format.
class Malformed : public std::runtime_error
{
  public:
    using std::runtime_error::runtime_error;
};

Bytes Copy(ByteView view);
Bytes Concat(std::initializer_list<ByteView> parts);
ByteView AsBytes(std::string_view text);
/// Compares in a time that does not depend on the contents.
bool Equal(ByteView a, ByteView b);
std::string ToHex(ByteView bytes);
/// Ignores white space. Throws Malformed.
Bytes FromHex(std::string_view hex);

/// The ones' complement sum of RFC 1071, over parts of even length.
uint16_t InternetSum(std::initializer_list<ByteView> parts, uint64_t start = 0);

/// Builds a message in network byte order.
class Writer
{
  public:
    /// It reuses the memory of `spare`.
    explicit Writer(size_t expected = 64, Bytes spare = {})
        : m_bytes(std::move(spare))
    {
        m_bytes.clear();
        m_bytes.reserve(expected);
    }

    Writer& U8(uint64_t value)
    {
        return Integer<1>(value);
    }

    Writer& U16(uint64_t value)
    {
        return Integer<2>(value);
    }

    Writer& U32(uint64_t value)
    {
        return Integer<4>(value);
    }

    Writer& U64(uint64_t value)
    {
        return Integer<8>(value);
    }

    Writer& Put(ByteView bytes);
    Writer& Zeros(size_t count);

    /// Hands over what was written.
    Bytes Take()
    {
        return std::move(m_bytes);
    }

  private:
    template <size_t N>
    Writer& Integer(uint64_t value)
    {
        for (size_t left = N; left > 0; --left)
        {
            m_bytes.push_back(value >> (8 * (left - 1)));
        }
        return *this;
    }

    Bytes m_bytes;
};

/// Reads a message in network byte order. Reading past its end throws Malformed.
class Reader
{
  public:
    explicit Reader(ByteView bytes)
        : m_rest(bytes)
    {
    }

    uint8_t U8()
    {
        return Get(1)[0];
    }

    uint16_t U16()
    {
        return boost::endian::load_big_u16(Get(2).data());
    }

    uint32_t U32()
    {
        return boost::endian::load_big_u32(Get(4).data());
    }

    uint64_t U64()
    {
        return boost::endian::load_big_u64(Get(8).data());
    }

    ByteView Get(size_t count);

    ByteView Rest()
    {
        return Get(m_rest.size());
    }

    size_t Left() const
    {
        return m_rest.size();
    }

  private:
    ByteView m_rest;
};

} // namespace ns3::hipsec

#endif // HIPSEC_BYTES_H
