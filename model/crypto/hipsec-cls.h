// SPDX-License-Identifier: GPL-2.0-only

#ifndef HIPSEC_CLS_H
#define HIPSEC_CLS_H

#include "hipsec-keys.h"
#include "hipsec-pairing.h"
#include "hipsec-random.h"

/**
 * The certificateless signatures of Ahmad et al., section III B, whose equations the comments name.
 *
 * As published (cls-N), anyone can sign for any identity: see docs/trust.md. In cls-bound-N the
 * partial key is issued for the identity together with the public key.
 */
namespace ns3::hipsec::cls
{

/// (7) and (10).
MasterKey Setup(const Algorithm& algorithm, RandomSource& random);
/// (11). Throws Malformed if the public key matters and is not one.
Bytes ExtractPartialKey(const MasterKey& master, const PublicKey& key);
Bytes SetSecret(const Algorithm& algorithm, RandomSource& random);
/// (13).
Bytes SetPublicKey(const Algorithm& algorithm, ByteView secret);
/// (12). False, with the key unchanged, unless that centre made the partial key for it.
bool SetSecretKey(KeyPair& key, ByteView centre, ByteView partialKey);
/// (14) to (17): S | h.
Bytes Sign(const KeyPair& key, ByteView message, RandomSource& random, bool compressed = true);
/// (18) and (19), with S in either form.
bool Verify(const PublicKey& key, ByteView message, ByteView signature);

/// H(ID) G + K_KGC.
Bytes IdentityPoint(const PublicKey& key);
/// (15).
mpz_class Challenge(const PublicKey& key, ByteView message, ByteView t);

} // namespace ns3::hipsec::cls

#endif // HIPSEC_CLS_H
