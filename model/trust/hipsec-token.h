// SPDX-License-Identifier: GPL-2.0-only

#ifndef HIPSEC_TOKEN_H
#define HIPSEC_TOKEN_H

#include "hipsec-certificate.h"

/**
 * A CA's word, good for a short time, that a certificate is not revoked (Khurri 2011, section
 * 7.2.1). The format is ours: | not after | the CA's signature of that and the serial number |.
 */
namespace ns3::hipsec::token
{

Bytes Make(Meter& meter, const KeyPair& issuer, ByteView serial, int64_t notAfter);
bool IsValid(Meter& meter, ByteView token, const PublicKey& issuer, ByteView serial, int64_t date);

} // namespace ns3::hipsec::token

#endif // HIPSEC_TOKEN_H
