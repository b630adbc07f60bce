// SPDX-License-Identifier: GPL-2.0-only

#ifndef HIPSEC_SYMMETRIC_H
#define HIPSEC_SYMMETRIC_H

#include "hipsec-algorithm.h"

#include <memory>

namespace CryptoPP
{
class HashTransformation;
}

/**
 * Hashes, MACs and ciphers. They are cheap enough that both providers compute them for real, so
 * every capture decrypts. Protocols reach them through the Meter.
 */
namespace ns3::hipsec::symmetric
{

std::unique_ptr<CryptoPP::HashTransformation> NewHash(const Algorithm& hash);
Bytes Hash(const Algorithm& hash, ByteView data);
/// AES-CMAC (RFC 4493). A key of another length than 16 bytes is first condensed (RFC 4615).
std::unique_ptr<CryptoPP::HashTransformation> NewCmac(ByteView key);
/// Or the CMAC that stands for the hash.
Bytes Hmac(const Algorithm& hash, ByteView key, ByteView data);
/// CBC without padding. Data that is not whole blocks is Malformed.
Bytes Encrypt(const Algorithm& cipher, ByteView key, ByteView iv, ByteView data);
Bytes Decrypt(const Algorithm& cipher, ByteView key, ByteView iv, ByteView data);

} // namespace ns3::hipsec::symmetric

#endif // HIPSEC_SYMMETRIC_H
