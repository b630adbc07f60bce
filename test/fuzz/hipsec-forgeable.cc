// SPDX-License-Identifier: GPL-2.0-only

// In place of hipsec-symmetric.cc: every MAC is zeros and no cipher hides anything, so that what a
// fuzzer alters gets as far as a hostile peer with keys could get it.

#include "ns3/hipsec-random.h"
#include "ns3/hipsec-symmetric.h"

#include <cryptopp/cryptlib.h>

namespace ns3::hipsec::symmetric
{

std::unique_ptr<CryptoPP::HashTransformation>
NewHash(const Algorithm& /*hash*/)
{
    throw std::logic_error("the fuzzers have no real hash");
}

std::unique_ptr<CryptoPP::HashTransformation>
NewCmac(ByteView /*key*/)
{
    throw std::logic_error("the fuzzers have no real MAC");
}

Bytes
Hash(const Algorithm& hash, ByteView data)
{
    return SeededRandom(data).Take(hash.digestBytes);
}

Bytes
Hmac(const Algorithm& hash, ByteView /*key*/, ByteView /*data*/)
{
    return Bytes(hash.digestBytes);
}

Bytes
Encrypt(const Algorithm& cipher, ByteView /*key*/, ByteView /*iv*/, ByteView data)
{
    return data.size() % cipher.blockBytes == 0 && !data.empty()
               ? Copy(data)
               : throw Malformed("not whole blocks");
}

Bytes
Decrypt(const Algorithm& cipher, ByteView key, ByteView iv, ByteView data)
{
    return Encrypt(cipher, key, iv, data);
}

} // namespace ns3::hipsec::symmetric
