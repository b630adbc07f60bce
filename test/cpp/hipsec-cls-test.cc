// SPDX-License-Identifier: GPL-2.0-only

#include "hipsec-test-support.h"

#include "ns3/hipsec-centre.h"
#include "ns3/hipsec-cls.h"
#include "ns3/hipsec-pairing-field.h"

namespace ns3::hipsec::test::cls_suite
{
namespace
{

mpz_class
Scalar(const Pairing& pairing, SeededRandom& random)
{
    return 1 + (pairing::ToNumber(random.Take(48)) % (pairing.Order() - 1));
}

/// A point of the curve, which is all but certainly outside the subgroup.
Bytes
StrayPoint(const Algorithm& algorithm, SeededRandom& random)
{
    for (;;)
    {
        const Bytes point = Writer().U16(0x0200).Put(random.Take(PointBytes(algorithm) - 2)).Take();
        if (Thrown<Malformed>([&] { Pairing::Of(algorithm).Decompress(point); }).empty())
        {
            return point;
        }
    }
}

HIPSEC_TEST(ThePairingIsBilinearSymmetricAndNotDegenerate)
{
    SeededRandom random(1);
    for (const char* name : {"cls-160", "cls-224", "cls-256"})
    {
        const Pairing& e = Pairing::Of(Named(name));
        e.CheckElement(e.PowerOfGenerator(1));
        for (int round = 0; round < 8; ++round)
        {
            const mpz_class a = round == 0 ? mpz_class(e.Order() - 1) : Scalar(e, random);
            const mpz_class b = round == 1 ? a : Scalar(e, random);
            const Bytes p = e.TimesGenerator(a);
            const Bytes q = e.TimesGenerator(b);
            const Bytes r = e.TimesGenerator(Scalar(e, random));
            e.CheckPoint(p);
            CHECK(e.Pair(p, q) == e.PowerOfGenerator(a * b % e.Order()) &&
                      e.Pair(q, p) == e.Pair(p, q),
                  name);
            CHECK(e.Pair(e.Times(b, p), r) == e.Power(e.Pair(p, r), b), name);
            CHECK(e.Pair(e.Add(p, q), r) == e.Product(e.Pair(p, r), e.Pair(q, r)), name);
            CHECK(e.Decompress(e.Compress(p)) == p &&
                      e.Compress(p).size() == PointBytes(Named(name)),
                  name);
        }
    }
}

HIPSEC_TEST(WhatIsOutsideTheSubgroupsIsRefused)
{
    SeededRandom random(2);
    for (const char* name : {"cls-160", "cls-256"})
    {
        const Algorithm& algorithm = Named(name);
        const Pairing& e = Pairing::Of(algorithm);
        const Bytes g = e.TimesGenerator(1);
        const Bytes stray = StrayPoint(algorithm, random);
        const Bytes ofOrderTwo(g.size());
        const Bytes ofTheCofactor = e.Times(e.Order(), stray);
        for (const Bytes& point : {stray,
                                   ofOrderTwo,
                                   ofTheCofactor,
                                   e.Add(g, ofTheCofactor),
                                   Bytes(g.size(), 0xff),
                                   Bytes()})
        {
            CHECK(!Thrown<Malformed>([&] { e.CheckPoint(point); }).empty(), name);
            CHECK(!Thrown<Malformed>([&] { e.Pair(point, g); }).empty(), name);
        }
        Bytes one(g.size());
        one[(g.size() / 2) - 1] = 1;
        Bytes i(g.size());
        i.back() = 1;
        for (const Bytes& element :
             {one, i, e.Product(i, e.PowerOfGenerator(5)), g, Bytes(g.size())})
        {
            CHECK(!Thrown<Malformed>([&] { e.CheckElement(element); }).empty(), name);
        }

        // A part outside the subgroup leaves the pairing as it is, so only the check can tell.
        const KeyPair key = NewCredentials("real", name, 1, AsBytes("alice")).key;
        const Bytes signature = cls::Sign(key, AsBytes("m"), random);
        const ByteView s = ByteView(signature).first(PointBytes(algorithm));
        CHECK(!cls::Verify(
            key.publicKey,
            AsBytes("m"),
            Concat({e.Compress(e.Add(s, ofTheCofactor)), ByteView(signature).subspan(s.size())})));
    }
}

HIPSEC_TEST(SizesAreThePapers)
{
    SeededRandom random(3);
    const KeyPair key = NewCredentials("real", "cls-160", 1, AsBytes("alice")).key;
    const Bytes compressed = cls::Sign(key, AsBytes("m"), random);
    const Bytes whole = cls::Sign(key, AsBytes("m"), random, false);
    CHECK(key.publicKey.value.size() == 128 && compressed.size() == 85 && whole.size() == 148);
    CHECK(cls::Verify(key.publicKey, AsBytes("m"), compressed) &&
          cls::Verify(key.publicKey, AsBytes("m"), whole));
}

HIPSEC_TEST(AnyChangedBitIdentityOrKeyFails)
{
    for (const char* provider : {"model", "real"})
    {
        for (const char* name : {"cls-160", "cls-bound-160"})
        {
            const auto crypto = NewProvider(provider, 4);
            const KeyPair key = NewCredentials(provider, name, 1, AsBytes("alice")).key;
            PublicKey given = key.publicKey;
            Bytes message = Copy(AsBytes("message"));
            Bytes signature = crypto->Sign(key, {}, message);
            for (Bytes* part : {&message, &signature, &given.identity, &given.value, &given.centre})
            {
                for (size_t bit = 0; bit < part->size() * 8; ++bit)
                {
                    (*part)[bit / 8] ^= 1U << (bit % 8);
                    CHECK(!crypto->Verify(given, {}, message, signature), provider << name << bit);
                    (*part)[bit / 8] ^= 1U << (bit % 8);
                }
                CHECK(crypto->Verify(given, {}, message, signature), provider << name);
            }

            // Another's partial key, and one from another centre.
            KeyPair thief = NewCredentials(provider, name, 2, AsBytes("mallory")).key;
            thief.publicKey.identity = key.publicKey.identity;
            CHECK(!crypto->Verify(thief.publicKey, {}, message, crypto->Sign(thief, {}, message)),
                  provider << name);
            Centre other(NewProvider(provider, 99), Named(name));
            KeyPair stranger = key;
            CHECK(!crypto->SetPartialKey(stranger,
                                         key.publicKey.centre,
                                         other.Extract(key.publicKey)),
                  provider << name);
            other.Equip(stranger);
            CHECK(!crypto->Verify(key.publicKey, {}, message, crypto->Sign(stranger, {}, message)),
                  provider << name);
        }
    }
}

/// With nothing from the centre but K_KGC: npk = e(X, Q), t = e(Y, Q) and S = Y + h X.
bool
ForgerySucceeds(const char* name)
{
    SeededRandom random(5);
    const Pairing& e = Pairing::Of(Named(name));
    PublicKey key = NewCredentials("real", name, 1, AsBytes("alice")).key.publicKey;
    const Bytes x = e.TimesGenerator(Scalar(e, random));
    const Bytes y = e.TimesGenerator(Scalar(e, random));
    const Bytes q = cls::IdentityPoint(key);
    key.value = e.Pair(x, q);
    const mpz_class h = cls::Challenge(key, AsBytes("I am Alice"), e.Pair(y, q));
    const Bytes s = e.Compress(e.Add(y, e.Times(h, x)));
    return NewProvider("real", 1)->Verify(
        key,
        {},
        AsBytes("I am Alice"),
        Concat({s, pairing::ToBytes(h, Named(name).signatureBytes - s.size())}));
}

HIPSEC_TEST(ThePublishedSchemeIsForgedAndTheBoundOneIsNot)
{
    CHECK(ForgerySucceeds("cls-160") && ForgerySucceeds("cls-224") && ForgerySucceeds("cls-256"));
    CHECK(!ForgerySucceeds("cls-bound-160") && !ForgerySucceeds("cls-bound-224") &&
          !ForgerySucceeds("cls-bound-256"));
}

} // namespace
} // namespace ns3::hipsec::test::cls_suite
