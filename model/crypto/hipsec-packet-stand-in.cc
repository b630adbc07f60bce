// SPDX-License-Identifier: GPL-2.0-only

// What the model provider does to a packet in place of its cipher and MAC. It is no cryptography,
// but takes a tenth of the time, and still fails on a wrong key or a changed packet.

#include "hipsec-packet-cipher.h"

#include <bit>
#include <boost/endian/conversion.hpp>

namespace ns3::hipsec
{
namespace
{

using boost::endian::load_little_u64;

constexpr uint64_t ODD = 0x9e3779b97f4a7c15;
constexpr size_t WORD = 8;

/// One-to-one in either argument, so that no change of a single word is lost.
uint64_t
Mix(uint64_t state, uint64_t word)
{
    return std::rotl((state ^ word) * ODD, 29);
}

uint64_t
Digest(uint64_t key, ByteView bytes)
{
    // In four lanes, whose multiplications overlap.
    uint64_t a = key;
    uint64_t b = ~key;
    uint64_t c = bytes.size();
    uint64_t d = ODD;
    for (; bytes.size() >= 4 * WORD; bytes = bytes.subspan(4 * WORD))
    {
        a = Mix(a, load_little_u64(bytes.data()));
        b = Mix(b, load_little_u64(&bytes[WORD]));
        c = Mix(c, load_little_u64(&bytes[2 * WORD]));
        d = Mix(d, load_little_u64(&bytes[3 * WORD]));
    }
    for (const uint8_t byte : bytes)
    {
        a = Mix(a, byte);
    }
    return Mix(Mix(Mix(a, b), c), d);
}

void
Scramble(uint64_t key, std::span<uint8_t> bytes)
{
    auto flip = [&](size_t words) {
        for (; bytes.size() >= words * WORD; bytes = bytes.subspan(words * WORD), key += ODD)
        {
#pragma GCC unroll 8
            for (size_t at = 0; at < words * WORD; at += WORD)
            {
                boost::endian::store_little_u64(&bytes[at], load_little_u64(&bytes[at]) ^ key);
            }
        }
    };
    flip(8); // which the compiler does in vectors
    flip(1);
}

} // namespace

bool
PacketCipher::StandIn(bool sealing, std::span<uint8_t> packet, std::optional<uint32_t> high)
{
    if (m_standInKey == 0)
    {
        m_standInKey = Digest(m_suite.index, Concat({m_encryptionKey, m_integrityKey}));
    }
    const auto covered = packet.first(packet.size() - m_suite.digestBytes);
    const auto secret =
        covered.subspan(m_suite.keyBytes > 0 ? HEADER_BYTES + m_suite.ivBytes : covered.size());
    if (sealing)
    {
        Scramble(m_standInKey, secret);
    }
    uint64_t digest = Digest(m_standInKey + (high ? *high + 1ULL : 0), covered);
    bool intact = true;
    for (uint8_t& byte : packet.last(m_suite.digestBytes))
    {
        digest = std::rotl(digest, 8);
        intact = intact && byte == static_cast<uint8_t>(digest);
        byte = digest;
    }
    if (!sealing)
    {
        Scramble(m_standInKey, secret);
    }
    return intact;
}

} // namespace ns3::hipsec
