// SPDX-License-Identifier: GPL-2.0-only

#ifndef HIPSEC_AUTHORITY_H
#define HIPSEC_AUTHORITY_H

#include "hipsec-certificate.h"

#include "ns3/hipsec-meter.h"

namespace ns3::hipsec
{

/// The date at which a simulation's clock reads zero, in seconds since 1970: 1 January 2025.
constexpr int64_t SIMULATION_EPOCH = 1735689600;

/// A root CA. It works before the clock starts, so nothing that it does is charged.
class Authority
{
  public:
    /// Throws InputError if the algorithm has no certificates.
    Authority(std::unique_ptr<Provider> provider, const Algorithm& algorithm);

    /// Its own certificate, in DER.
    const Bytes& Root() const;
    Bytes Issue(const PublicKey& key, std::string_view commonName, std::vector<AltName> altNames);

  private:
    Bytes Sign(Certificate certificate);

    std::unique_ptr<Provider> m_provider;
    KeyPair m_key;
    Bytes m_name;
    Bytes m_root;
};

/// The CAs that a node trusts.
class TrustStore
{
  public:
    /// The epoch is the date at which the node's clock reads zero.
    explicit TrustStore(int64_t epoch = SIMULATION_EPOCH);

    /// A CA's certificate, in DER. Throws Malformed.
    void Add(ByteView root);
    const std::vector<Certificate>& Roots() const;

    /// Why the certificate cannot be trusted at this time, or nothing. Its check is charged.
    std::optional<std::string> Fault(Meter& meter,
                                     const Certificate& certificate,
                                     Duration now) const;

  private:
    int64_t m_epoch;
    std::vector<Certificate> m_roots;
};

} // namespace ns3::hipsec

#endif // HIPSEC_AUTHORITY_H
