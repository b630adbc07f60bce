// SPDX-License-Identifier: GPL-2.0-only

#ifndef HIPSEC_AUTHORITY_H
#define HIPSEC_AUTHORITY_H

#include "hipsec-ocsp.h"
#include "hipsec-trust-store.h"

#include <map>

namespace ns3::hipsec
{

/// A root CA and a line of CAs below it, of which the last certifies nodes.
class Authority
{
  public:
    /// A node's chain has this depth. Throws InputError if the algorithm has no certificates.
    Authority(std::unique_ptr<Provider> provider, const Algorithm& algorithm, unsigned depth = 1);

    /// A CA that exists already, by its key and its certificate, which the CAs above it may follow.
    Authority(std::unique_ptr<Provider> provider,
              KeyPair key,
              const std::vector<Bytes>& certificates);

    /// Records what Issue and AnswerStatus do.
    Meter& GetMeter();
    /// False if none of the given certificates was for its key.
    bool HasCertificate() const;
    /// The root's certificate, in DER.
    const Bytes& Root() const;
    /// The new certificate, and then those of the CAs up to but not including the root.
    std::vector<Bytes> Issue(const PublicKey& key,
                             const std::string& commonName,
                             std::vector<AltName> altNames);

    /// All certificates with this name.
    void Revoke(const std::string& commonName, int64_t date);
    /// An OCSP response, unless the query is for another CA. Throws Malformed.
    std::optional<Bytes> AnswerStatus(const ocsp::Query& query, int64_t date);

    /// Uncharged. Nothing for a certificate that is revoked or not its own.
    std::optional<Bytes> IssueToken(ByteView certificate, int64_t notAfter);

  private:
    Bytes Sign(Certificate& certificate);

    Meter m_meter;
    KeyPair m_key;
    Certificate m_issuer;
    Bytes m_root;
    std::vector<Bytes> m_intermediates;
    std::map<Bytes, std::string> m_issued; ///< by serial number
    std::map<std::string, int64_t> m_revoked;
};

} // namespace ns3::hipsec

#endif // HIPSEC_AUTHORITY_H
