// SPDX-License-Identifier: GPL-2.0-only

#ifndef HIPSEC_OCSP_H
#define HIPSEC_OCSP_H

#include "hipsec-certificate.h"

/// The status of one certificate, signed by its issuer and fresh by a nonce (RFC 6960 section 4).
namespace ns3::hipsec::ocsp
{

struct Status
{
    /// The tag numbers of CertStatus.
    enum Kind : uint8_t
    {
        Good,
        Revoked,
        Unknown,
    };

    Kind kind = Unknown;
    int64_t since = 0; ///< the date of revocation
};

/// Whatever reads throws Malformed.
struct Query
{
    Bytes id;         ///< CertID
    Bytes extensions; ///< with the nonce

    static Query About(Meter& meter, const Certificate& certificate, const Certificate& issuer);
    static Query Parse(ByteView request);
    Bytes Encode() const;

    Bytes Serial() const;
    /// Whether it asks about a certificate from this CA.
    bool IsAbout(Meter& meter, const Certificate& issuer) const;

    Bytes Answer(Meter& meter, const Status& status, const KeyPair& issuer, int64_t date) const;
    Status::Kind ReadAnswer(Meter& meter, ByteView response, const PublicKey& issuer) const;
};

} // namespace ns3::hipsec::ocsp

#endif // HIPSEC_OCSP_H
