// SPDX-License-Identifier: GPL-2.0-only

#ifndef HIPSEC_TEST_IKE_H
#define HIPSEC_TEST_IKE_H

#include "hipsec-test-network.h"

#include "ns3/hipsec-ikev1-core.h"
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
        credentials.certificate = authority.Issue(credentials.key.publicKey,
                                                  "host",
                                                  {{AltName::Type::Ip, config.self.identity.data}});
        const auto trust = std::make_shared<TrustStore>();
        trust->Add(authority.Root());
        credentials.trust = trust;
    }
    return config;
}

/// Hosts 0 (a) and 1 (b).
struct IkePair
{
    explicit IkePair(ike::Config first = IkeConfig(0),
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

    std::string Open()
    {
        ConnectA();
        net.Run();
        return net.Transcript();
    }

    const ike::IsakmpSa* AtA() const
    {
        return a.Find(Network::AddressOf(1));
    }

    const ike::IsakmpSa* AtB() const
    {
        return b.Find(Network::AddressOf(0));
    }

    bool Agree() const
    {
        return AtA() != nullptr && AtB() != nullptr &&
               AtA()->phase1.skeyidD == AtB()->phase1.skeyidD &&
               AtA()->phase1.iv == AtB()->phase1.iv;
    }

    Meter meterA;
    Meter meterB;
    ike::Ikev1Core a;
    ike::Ikev1Core b;
    Network net{{&a, &b}};
};

} // namespace ns3::hipsec::test

#endif // HIPSEC_TEST_IKE_H
