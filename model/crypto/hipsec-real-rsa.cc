// SPDX-License-Identifier: GPL-2.0-only

#include "hipsec-cryptopp.h"
#include "hipsec-der.h"
#include "hipsec-real-schemes.h"
#include "hipsec-symmetric.h"

#include <cryptopp/pssr.h>
#include <cryptopp/rsa.h>

namespace ns3::hipsec::real
{
namespace
{

/// RFC 8017 section 9.2. Without a hash there is no DigestInfo, as RFC 2409 section 5.1 wants.
Bytes
PadPkcs1(const SignatureForm& form, ByteView message, size_t width)
{
    Bytes payload = Copy(message);
    if (form.hash != nullptr)
    {
        payload = der::Sequence(
            {der::Sequence({der::Oid(form.hash->oid), der::Encode(der::NULL_VALUE, {})}),
             der::Encode(der::OCTET_STRING, symmetric::Hash(*form.hash, message))});
    }
    if (payload.size() + 11 > width)
    {
        throw Malformed("the digest is too long for the RSA key");
    }
    return Writer().U16(1).Put(Bytes(width - payload.size() - 3, 0xff)).U8(0).Put(payload).Take();
}

/// The salt is as long as the digest, except that RSA-512 has no room for one.
const CryptoPP::PK_SignatureMessageEncodingMethod&
Pss(const Algorithm& algorithm, const Algorithm& hash)
{
    static const CryptoPP::PSSR_MEM<false> salted;
    static const CryptoPP::PSSR_MEM<false, CryptoPP::P1363_MGF1, 0> unsalted;
    if (algorithm.signatureBytes < (2 * hash.digestBytes) + 2)
    {
        return unsalted;
    }
    return salted;
}

class RsaScheme : public SignatureScheme
{
  public:
    KeyPair Generate(const Algorithm& algorithm, RandomSource& random) const override
    {
        Generator generator(random);
        CryptoPP::InvertibleRSAFunction key;
        key.Initialize(generator, algorithm.bits, 65537);
        const size_t width = algorithm.signatureBytes;
        Writer secret;
        for (const Integer& part : {key.GetPrivateExponent(),
                                    key.GetPrime1(),
                                    key.GetPrime2(),
                                    key.GetModPrime1PrivateExponent(),
                                    key.GetModPrime2PrivateExponent(),
                                    key.GetMultiplicativeInverseOfPrime2ModPrime1()})
        {
            secret.Put(ToBytes(part, width));
        }
        return {{&algorithm,
                 Concat({ToBytes(key.GetPublicExponent(), 3), ToBytes(key.GetModulus(), width)}),
                 {}},
                secret.Take()};
    }

    Bytes Sign(const KeyPair& key,
               const SignatureForm& form,
               ByteView message,
               RandomSource& random) const override
    {
        const Algorithm& algorithm = *key.publicKey.algorithm;
        const size_t width = algorithm.signatureBytes;
        Generator generator(random);
        Bytes padded(width);
        if (form.pss)
        {
            const auto hash = symmetric::NewHash(*form.hash);
            hash->Update(message.data(), message.size());
            Pss(algorithm, *form.hash)
                .ComputeMessageRepresentative(generator,
                                              nullptr,
                                              0,
                                              *hash,
                                              {nullptr, 0},
                                              message.empty(),
                                              padded.data(),
                                              algorithm.bits - 1);
        }
        else
        {
            padded = PadPkcs1(form, message, width);
        }

        // The secret is d | p | q | dp | dq | u. Crypto++ blinds the input and checks the result.
        auto part = [&](size_t i) {
            return ToInteger(ByteView(key.secret).subspan(i * width, width));
        };
        const RsaFields fields(key.publicKey);
        CryptoPP::InvertibleRSAFunction rsa;
        rsa.Initialize(part(1) * part(2),
                       ToInteger(fields.exponent),
                       part(0),
                       part(1),
                       part(2),
                       part(3),
                       part(4),
                       part(5));
        return ToBytes(rsa.CalculateInverse(generator, ToInteger(padded)), width);
    }

    bool Verify(const PublicKey& key,
                const SignatureForm& form,
                ByteView message,
                ByteView signature) const override
    {
        const RsaFields fields(key);
        CryptoPP::RSAFunction rsa;
        rsa.Initialize(ToInteger(fields.modulus), ToInteger(fields.exponent));
        if (ToInteger(signature) >= rsa.GetModulus())
        {
            return false;
        }
        Bytes padded = ToBytes(rsa.ApplyFunction(ToInteger(signature)), signature.size());
        if (!form.pss)
        {
            return Equal(padded, PadPkcs1(form, message, signature.size()));
        }
        const auto hash = symmetric::NewHash(*form.hash);
        hash->Update(message.data(), message.size());
        return padded[0] < 0x80 && Pss(*key.algorithm, *form.hash)
                                       .VerifyMessageRepresentative(*hash,
                                                                    {nullptr, 0},
                                                                    message.empty(),
                                                                    padded.data(),
                                                                    key.algorithm->bits - 1);
    }
};

} // namespace

const SignatureScheme&
Rsa()
{
    static const RsaScheme scheme;
    return scheme;
}

} // namespace ns3::hipsec::real
