// SPDX-License-Identifier: GPL-2.0-only

#ifndef HIPSEC_SIGNATURE_ID_H
#define HIPSEC_SIGNATURE_ID_H

#include "ns3/hipsec-meter.h"

namespace ns3::hipsec
{

/// The AlgorithmIdentifier of a signature (RFC 5280 section 4.1.1.2; RFC 7427 appendix A).
struct SignatureId
{
    std::string family;
    SignatureForm form;
    const Algorithm* opaque{}; ///< the scheme, if it has an identifier of its own

    /// With the algorithm's usual hash, unless one is given.
    static SignatureId Of(const Algorithm& algorithm, const Algorithm* hash = nullptr);
    /// Throws Malformed.
    static SignatureId Parse(ByteView encoded);
    /// Empty if there is none for this family and hash.
    Bytes Encode() const;
    bool Verifies(Meter& meter, const PublicKey& key, ByteView message, ByteView signature) const;
};

} // namespace ns3::hipsec

#endif // HIPSEC_SIGNATURE_ID_H
