// SPDX-License-Identifier: GPL-2.0-only

#include "hipsec-keys.h"

namespace ns3::hipsec
{

bool
SignsWithPair(const Algorithm& algorithm)
{
    return algorithm.family == "dsa" || algorithm.family == "ecdsa";
}

RsaFields::RsaFields(const PublicKey& key)
{
    Reader in(key.value);
    exponent = in.Get(in.Left() - key.algorithm->signatureBytes);
    modulus = in.Rest();
}

DsaFields::DsaFields(const PublicKey& key)
{
    Reader in(key.value);
    q = in.Get(key.algorithm->signatureBytes / 2);
    p = in.Get(key.algorithm->bits / 8);
    g = in.Get(p.size());
    y = in.Get(p.size());
}

PublicKey
MakeRsaKey(const Algorithms& accepted, ByteView exponent, ByteView modulus)
{
    // A long exponent would make a check cost far more than the profile says.
    constexpr size_t MAX_EXPONENT_BYTES = 8;
    for (const Algorithm* algorithm : accepted)
    {
        if (algorithm->family == "rsa" && algorithm->signatureBytes == modulus.size() &&
            modulus[0] >= 0x80 && !exponent.empty() && exponent.size() <= MAX_EXPONENT_BYTES)
        {
            return {algorithm, Concat({exponent, modulus}), {}};
        }
    }
    throw Malformed("unsupported RSA key");
}

PublicKey
MakeKey(const Algorithms& accepted, std::string_view family, ByteView value)
{
    for (const Algorithm* algorithm : accepted)
    {
        if (algorithm->family == family && algorithm->publicKeyBytes == value.size())
        {
            return {algorithm, Copy(value), {}};
        }
    }
    throw Malformed("unsupported public key");
}

} // namespace ns3::hipsec
