// SPDX-License-Identifier: GPL-2.0-only

#ifndef HIPSEC_TEST_IKE_H
#define HIPSEC_TEST_IKE_H

#include "hipsec-test-network.h"

#include "ns3/hipsec-authority.h"
#include "ns3/hipsec-ikev1-core.h"
#include "ns3/hipsec-ikev2-core.h"
#include "ns3/hipsec-ip-packet.h"

namespace ns3::hipsec::test
{

/// With a certificate from the CA of that seed, where the algorithm has them.
inline ike::Config
IkeConfig(size_t host,
          std::string_view auth = "psk",
          std::string_view provider = "model",
          uint64_t caSeed = 7)
{
    const Algorithm& algorithm = Named(auth);
    ike::Config config;
    config.self.identity = ike::Identity::Of(Network::AddressOf(host));
    config.suites = {{&Named("aes128-cbc"), &Named("sha256"), &Named("ecdh-256"), &algorithm}};
    config.espSuites = {&Named("aes128-gcm")};
    config.grant = [](const ike::Identity&, const Selector& selector) {
        return Protection{selector, EspMode::Tunnel, {}};
    };
    Credentials& credentials = config.self.credentials;
    if (algorithm.kind == AlgorithmKind::SharedKey)
    {
        credentials.key = {{&algorithm, {}, {}}, Copy(AsBytes("secret"))};
        return config;
    }
    credentials = NewCredentials(provider, auth, host + 1, config.self.identity.Encode());
    if (!algorithm.certificateless)
    {
        Authority authority(NewProvider(provider, caSeed), algorithm);
        credentials.chain = authority.Issue(credentials.key.publicKey,
                                            "host",
                                            {{AltName::Type::Ip, config.self.identity.data}});
        const auto trust = std::make_shared<TrustStore>();
        trust->Add(authority.Root());
        credentials.trust = trust;
    }
    return config;
}

inline bool
Match(const ike::IsakmpSa& a, const ike::IsakmpSa& b)
{
    return a.phase1.skeyidD == b.phase1.skeyidD && a.phase1.iv == b.phase1.iv;
}

/// With one child, on which both send.
inline bool
Match(const ike::v2::IkeSa& a, const ike::v2::IkeSa& b)
{
    auto sendsTo = [](const auto& from, const auto& to) {
        return from.size() == 1 && from.front().sending &&
               from.front().outbound.spi == to.front().inboundSpi;
    };
    return a.keys.derivation == b.keys.derivation && a.children.size() == b.children.size() &&
           sendsTo(a.children, b.children) && sendsTo(b.children, a.children);
}

/// Hosts 0 (a) and 1 (b).
template <typename Core>
struct PairOf
{
    explicit PairOf(ike::Config first = IkeConfig(0),
                    ike::Config second = IkeConfig(1),
                    std::string_view provider = "model")
        : meterA(NewProvider(provider, 11)),
          meterB(NewProvider(provider, 12)),
          a(std::move(first), meterA),
          b(std::move(second), meterB)
    {
    }

    void ConnectA()
    {
        a.Connect(net.now, Network::AddressOf(1), Network::PathFrom(0, 1, ip::IKE_PORT));
    }

    void ConnectB()
    {
        b.Connect(net.now, Network::AddressOf(0), Network::PathFrom(1, 0, ip::IKE_PORT));
    }

    /// New keys for the tunnel between the two.
    void AcquireA()
    {
        Acquire(a, 0);
    }

    void AcquireB()
    {
        Acquire(b, 1);
    }

    void Acquire(Core& core, size_t host) const
    {
        const Path path = Network::PathFrom(host, 1 - host, ip::IKE_PORT);
        core.Acquire(net.now,
                     {Selector::Between(path.local.address, path.remote.address),
                      EspMode::Tunnel,
                      path.remote.address},
                     path,
                     true);
    }

    std::string Open()
    {
        ConnectA();
        net.Run();
        return net.Transcript();
    }

    const auto* AtA() const
    {
        return a.Find(Network::AddressOf(1));
    }

    const auto* AtB() const
    {
        return b.Find(Network::AddressOf(0));
    }

    bool Agree() const
    {
        return AtA() != nullptr && AtB() != nullptr && Match(*AtA(), *AtB());
    }

    Meter meterA;
    Meter meterB;
    Core a;
    Core b;
    Network net{{&a, &b}};
};

using IkePair = PairOf<ike::Ikev1Core>;
using Ikev2Pair = PairOf<ike::v2::Ikev2Core>;

} // namespace ns3::hipsec::test

#endif // HIPSEC_TEST_IKE_H
