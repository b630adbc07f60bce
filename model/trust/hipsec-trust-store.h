// SPDX-License-Identifier: GPL-2.0-only

#ifndef HIPSEC_TRUST_STORE_H
#define HIPSEC_TRUST_STORE_H

#include "hipsec-certificate.h"

namespace ns3::hipsec
{

/// The date at which a simulation's clock reads zero, in seconds since 1970: 1 January 2025.
constexpr int64_t SIMULATION_EPOCH = 1735689600;
/// The most certificates between a root and a peer, the peer's own included.
constexpr unsigned LONGEST_CHAIN = 8;

/// The CAs that a node trusts.
class TrustStore
{
  public:
    /// The epoch is the date at which the node's clock reads zero.
    explicit TrustStore(int64_t epoch = SIMULATION_EPOCH);

    /// A CA's certificate, in DER. Throws Malformed.
    void Add(ByteView root);
    const std::vector<Certificate>& Roots() const;
    /// In seconds since 1970.
    int64_t Date(Duration now) const;

    /**
     * Follows the first certificate, through the others in any order, to a root (RFC 5280 section
     * 6.1), at one verification for each. Returns its issuer. Throws Malformed with the reason.
     */
    const Certificate& Check(Meter& meter,
                             const std::vector<Certificate>& chain,
                             Duration now) const;

  private:
    int64_t m_epoch;
    std::vector<Certificate> m_roots;
};

} // namespace ns3::hipsec

#endif // HIPSEC_TRUST_STORE_H
