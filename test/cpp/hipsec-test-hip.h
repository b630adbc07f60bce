// SPDX-License-Identifier: GPL-2.0-only

#ifndef HIPSEC_TEST_HIP_H
#define HIPSEC_TEST_HIP_H

#include "hipsec-test-network.h"

#include "ns3/hipsec-hip-core.h"

namespace ns3::hipsec::test
{

inline hip::Config
HipConfig(uint64_t seed,
          unsigned version = 2,
          std::string_view auth = "ecdsa-256",
          std::string_view provider = "model")
{
    hip::Config config;
    config.version = version;
    config.credentials = NewCredentials(provider, auth, seed, AsBytes("host.test"));
    config.groups = {&Named("ecdh-256")};
    config.ciphers = {&Named("aes128-cbc")};
    config.espSuites = {&Named("aes128-cbc-sha1")};
    config.difficulty = 6;
    return config;
}

/// Hosts 0 (a) and 1 (b).
struct HipPair
{
    explicit HipPair(hip::Config first = HipConfig(1),
                     hip::Config second = HipConfig(2),
                     std::string_view provider = "model")
        : meterA(NewProvider(provider, 11)),
          meterB(NewProvider(provider, 12)),
          a(std::move(first), meterA),
          b(std::move(second), meterB)
    {
    }

    void ConnectA()
    {
        a.Connect(net.now, b.GetHit(), Network::PathFrom(0, 1));
    }

    void ConnectB()
    {
        b.Connect(net.now, a.GetHit(), Network::PathFrom(1, 0));
    }

    /// Runs a base exchange from a, and returns what was sent.
    std::string Open()
    {
        ConnectA();
        net.Run();
        return net.Transcript();
    }

    const hip::Association* AtA() const
    {
        return a.Find(b.GetHit());
    }

    const hip::Association* AtB() const
    {
        return b.Find(a.GetHit());
    }

    static bool IsOpen(const hip::Association* association)
    {
        return association != nullptr && association->state == hip::State::Established;
    }

    /// Both are established, with each other's keys and SPIs.
    bool Agree() const
    {
        return IsOpen(AtA()) && IsOpen(AtB()) &&
               AtA()->keys.esp.out.encryption == AtB()->keys.esp.in.encryption &&
               AtA()->keys.esp.in.integrity == AtB()->keys.esp.out.integrity &&
               AtA()->outboundSpi == AtB()->inboundSpi && AtA()->inboundSpi == AtB()->outboundSpi;
    }

    Meter meterA;
    Meter meterB;
    hip::HipCore a;
    hip::HipCore b;
    Network net{{&a, &b}};
};

/// Flips one bit of a HIP packet and mends its checksum, as a forger would.
inline void
FlipHipBit(Datagram& datagram, size_t bit)
{
    Bytes& bytes = datagram.payload;
    const size_t word = bit / 16 * 2;
    const uint32_t before = boost::endian::load_big_u16(&bytes[word]);
    bytes[bit / 8] ^= 1U << (bit % 8);
    // RFC 1624
    uint32_t sum = (boost::endian::load_big_u16(&bytes[4]) ^ 0xffffU) + (before ^ 0xffffU) +
                   boost::endian::load_big_u16(&bytes[word]);
    sum = (sum & 0xffff) + (sum >> 16);
    if (word != 4)
    {
        boost::endian::store_big_u16(&bytes[4], ~(sum + (sum >> 16)));
    }
}

} // namespace ns3::hipsec::test

#endif // HIPSEC_TEST_HIP_H
