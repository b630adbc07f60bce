// SPDX-License-Identifier: GPL-2.0-only

#ifndef HIPSEC_CREDENTIALS_H
#define HIPSEC_CREDENTIALS_H

#include "hipsec-authority.h"

namespace ns3::hipsec
{

/// How a node proves who it is, and what it takes as proof from others.
struct Credentials
{
    KeyPair key;       ///< with a pre-shared key, that is the secret
    Bytes certificate; ///< sent to peers unless empty
    /// If set, peers must show a certificate from one of these CAs.
    std::shared_ptr<const TrustStore> trust;
    /// The signature algorithms that peers may use.
    Algorithms accepted;

    const Algorithm& OwnAlgorithm() const
    {
        return *key.publicKey.algorithm;
    }
};

} // namespace ns3::hipsec

#endif // HIPSEC_CREDENTIALS_H
