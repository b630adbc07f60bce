// SPDX-License-Identifier: GPL-2.0-only

#include "hipsec-random.h"

#include <array>
#include <cmath>
#include <cryptopp/sha.h>
#include <sys/random.h>
#include <system_error>

namespace ns3::hipsec
{

Bytes
RandomSource::Take(size_t count)
{
    Bytes bytes(count);
    Fill(bytes);
    return bytes;
}

SeededRandom::SeededRandom(uint64_t seed)
    : m_state(seed)
{
}

SeededRandom::SeededRandom(ByteView label)
{
    std::array<uint8_t, CryptoPP::SHA256::DIGESTSIZE> digest{};
    CryptoPP::SHA256().CalculateDigest(digest.data(), label.data(), label.size());
    m_state = Reader(digest).U64();
}

void
SeededRandom::Fill(std::span<uint8_t> out)
{
    uint64_t word = 0;
    for (size_t i = 0; i < out.size(); ++i)
    {
        word = i % 8 == 0 ? Next() : word >> 8;
        out[i] = static_cast<uint8_t>(word);
    }
}

uint64_t
SeededRandom::Next()
{
    // Steele, Lea and Flood, "Fast splittable pseudorandom number generators", 2014.
    m_state += 0x9e3779b97f4a7c15;
    uint64_t z = m_state;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
    z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
    return z ^ (z >> 31);
}

double
SeededRandom::Uniform()
{
    return std::ldexp(static_cast<double>(Next() >> 12) + 0.5, -52);
}

void
SystemRandom::Fill(std::span<uint8_t> out)
{
    while (!out.empty())
    {
        const ssize_t got = getrandom(out.data(), out.size(), 0);
        if (got < 0 && errno != EINTR)
        {
            throw std::system_error(errno, std::generic_category(), "getrandom");
        }
        out = out.subspan(std::max<ssize_t>(got, 0));
    }
}

} // namespace ns3::hipsec
