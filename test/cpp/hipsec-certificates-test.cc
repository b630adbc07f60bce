// SPDX-License-Identifier: GPL-2.0-only

#include "hipsec-test-support.h"

namespace ns3::hipsec::test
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
                              {{AltName::Type::Dns, Copy(AsBytes("host.test"))}})),
          meter(NewProvider(provider, 1))
    {
        trust.Add(authority.Root());
    }

    bool Trusts(ByteView encoded, Duration now = {})
    {
        try
        {
            return !trust.Fault(meter, Certificate::Parse(encoded, holder.accepted), now);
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
} // namespace ns3::hipsec::test
