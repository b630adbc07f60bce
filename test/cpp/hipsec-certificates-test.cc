// SPDX-License-Identifier: GPL-2.0-only

#include "hipsec-test-support.h"

#include "ns3/hipsec-authority.h"

#include <utility>

namespace ns3::hipsec::test::certificates_suite
{
namespace
{

struct Issued
{
    Issued(const char* provider, const char* algorithm, uint64_t seed)
        : holder(NewCredentials(provider, algorithm, seed)),
          authority(NewProvider(provider, seed + 100), Named(algorithm)),
          der(authority.Issue(holder.key.publicKey,
                              "host",
                              {{AltName::Type::Dns, Copy(AsBytes("host.test"))}})[0]),
          meter(NewProvider(provider, 1))
    {
        trust.Add(authority.Root());
    }

    bool Trusts(ByteView encoded, Duration now = {})
    {
        try
        {
            trust.Check(meter, {Certificate::Parse(encoded, holder.accepted)}, now);
            return true;
        }
        catch (const Malformed&)
        {
            return false;
        }
    }

    Credentials holder;
    Authority authority;
    Bytes der;
    Meter meter;
    TrustStore trust;
};

HIPSEC_TEST(BothProvidersIssueCertificatesOfOneSize)
{
    for (const char* algorithm :
         {"rsa-512", "rsa-1024", "dsa-1024", "ecdsa-160", "ecdsa-192", "ecdsa-256", "ecdsa-521"})
    {
        for (uint64_t seed = 1; seed <= 8; ++seed)
        {
            Issued real("real", algorithm, seed);
            Issued model("model", algorithm, seed);
            CHECK(real.der.size() == model.der.size(), algorithm);
            CHECK(real.Trusts(real.der) && model.Trusts(model.der), algorithm);
            CHECK(CountOf(real.meter.TakeWork(), Operation::Verify) == 1);
            CHECK(Certificate::Parse(real.der, real.holder.accepted).key.value ==
                      real.holder.key.publicKey.value,
                  algorithm);
        }
    }
}

HIPSEC_TEST(AChainNeedsEveryLinkInAnyOrderAndEachMustBeACa)
{
    Credentials holder = NewCredentials("model", "rsa-1024", 1);
    Authority authority(NewProvider("model", 2), Named("rsa-1024"), 4);
    const auto trust = std::make_shared<TrustStore>();
    trust->Add(authority.Root());
    holder.trust = trust;
    Meter meter(NewProvider("model", 1));
    auto fault = [&](const std::vector<ByteView>& chain) {
        return Thrown<Malformed>([&] { holder.Trusted(meter, chain, {}); });
    };
    const auto chain = authority.Issue(holder.key.publicKey, "host", {});
    CHECK(fault({chain[0], chain[3], chain[1], chain[2]}).empty() &&
          CountOf(meter.TakeWork(), Operation::Verify) == 4);
    CHECK(Contains(fault({chain[0], chain[1], chain[3]}), "not from a trusted CA"));

    Certificate child = Certificate::Parse(chain[0], holder.accepted);
    child.issuer = std::exchange(child.subject, DistinguishedName("hipsec", "victim"));
    child.authorityKeyId = std::exchange(child.keyId, Bytes(20));
    const Bytes signedPart = child.EncodeSignedPart(Named("rsa-1024"));
    const Bytes forged =
        Certificate::Assemble(signedPart,
                              Named("rsa-1024"),
                              meter.Sign(holder.key, child.signatureId.form, signedPart));
    CHECK(
        Contains(fault({forged, chain[0], chain[1], chain[2], chain[3]}), "not from a trusted CA"));
}

HIPSEC_TEST(AnyChangedBitAnotherCaOrAnotherDateIsRefused)
{
    Issued issued("model", "ecdsa-256", 1);
    for (size_t bit = 0; bit < issued.der.size() * 8; ++bit)
    {
        Bytes changed = issued.der;
        changed[bit / 8] ^= 1U << (bit % 8);
        CHECK(!issued.Trusts(changed), bit);
    }
    CHECK(!issued.Trusts(Issued("model", "ecdsa-256", 2).der));
    CHECK(!issued.Trusts(issued.der, std::chrono::years(21)) &&
          !issued.Trusts(issued.der, -std::chrono::hours(1)));
}

} // namespace
} // namespace ns3::hipsec::test::certificates_suite
