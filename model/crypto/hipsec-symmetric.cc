// SPDX-License-Identifier: GPL-2.0-only

#include "hipsec-symmetric.h"

#include <cryptopp/aes.h>
#include <cryptopp/cmac.h>
#include <cryptopp/des.h>
#include <cryptopp/hmac.h>
#include <cryptopp/modes.h>
#include <cryptopp/sha.h>

namespace ns3::hipsec::symmetric
{
namespace
{

/// Calls the function with the Crypto++ type of the hash.
template <typename Function>
auto
WithHash(const Algorithm& hash, Function function)
{
    if (hash.name == "sha1")
    {
        return function(std::type_identity<CryptoPP::SHA1>());
    }
    if (hash.name == "sha256")
    {
        return function(std::type_identity<CryptoPP::SHA256>());
    }
    if (hash.name == "sha384")
    {
        return function(std::type_identity<CryptoPP::SHA384>());
    }
    if (hash.name == "sha512")
    {
        return function(std::type_identity<CryptoPP::SHA512>());
    }
    throw std::invalid_argument(hash.name + " is not a hash");
}

Bytes
Digest(CryptoPP::HashTransformation& hash, ByteView data)
{
    Bytes digest(hash.DigestSize());
    hash.CalculateDigest(digest.data(), data.data(), data.size());
    return digest;
}

template <typename Mode>
Bytes
Cbc(ByteView key, ByteView iv, ByteView data)
{
    Mode mode;
    mode.SetKeyWithIV(key.data(), key.size(), iv.data(), iv.size());
    if (data.empty() || data.size() % iv.size() != 0)
    {
        throw Malformed("not whole cipher blocks");
    }
    Bytes out(data.size());
    mode.ProcessData(out.data(), data.data(), data.size());
    return out;
}

using Aes = CryptoPP::CBC_Mode<CryptoPP::AES>;
using TripleDes = CryptoPP::CBC_Mode<CryptoPP::DES_EDE3>;

} // namespace

std::unique_ptr<CryptoPP::HashTransformation>
NewHash(const Algorithm& hash)
{
    return WithHash(
        hash,
        []<typename H>(std::type_identity<H>) -> std::unique_ptr<CryptoPP::HashTransformation> {
            return std::make_unique<H>();
        });
}

Bytes
Hash(const Algorithm& hash, ByteView data)
{
    return Digest(*NewHash(hash), data);
}

std::unique_ptr<CryptoPP::HashTransformation>
NewCmac(ByteView key)
{
    using Cmac = CryptoPP::CMAC<CryptoPP::AES>;
    Bytes usable(CryptoPP::AES::BLOCKSIZE);
    if (key.size() == usable.size())
    {
        return std::make_unique<Cmac>(key.data(), key.size());
    }
    Cmac condensing(usable.data(), usable.size());
    usable = Digest(condensing, key);
    return std::make_unique<Cmac>(usable.data(), usable.size());
}

Bytes
Hmac(const Algorithm& hash, ByteView key, ByteView data)
{
    if (hash.kind == AlgorithmKind::Mac)
    {
        return Digest(*NewCmac(key), data);
    }
    return WithHash(hash, [&]<typename H>(std::type_identity<H>) {
        CryptoPP::HMAC<H> hmac(key.data(), key.size());
        return Digest(hmac, data);
    });
}

Bytes
Encrypt(const Algorithm& cipher, ByteView key, ByteView iv, ByteView data)
{
    return cipher.family == "aes-cbc" ? Cbc<Aes::Encryption>(key, iv, data)
                                      : Cbc<TripleDes::Encryption>(key, iv, data);
}

Bytes
Decrypt(const Algorithm& cipher, ByteView key, ByteView iv, ByteView data)
{
    return cipher.family == "aes-cbc" ? Cbc<Aes::Decryption>(key, iv, data)
                                      : Cbc<TripleDes::Decryption>(key, iv, data);
}

} // namespace ns3::hipsec::symmetric
