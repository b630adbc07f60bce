// SPDX-License-Identifier: GPL-2.0-only

#ifndef HIPSEC_TRUST_HELPER_H
#define HIPSEC_TRUST_HELPER_H

#include "hipsec-protocol-helper.h"

#include "ns3/hipsec-certificate-authority.h"
#include "ns3/hipsec-dns-server.h"
#include "ns3/hipsec-key-generation-centre.h"

namespace ns3
{

/// Installs the servers that nodes enrol with, before HIP or IKE is installed on those.
class TrustHelper
{
  public:
    struct Servers
    {
        Ptr<DnsServer> dns; ///< null if it is outside the simulation
        Ptr<KeyGenerationCentre> kgc;
        Ptr<CertificateAuthority> ca;

        /// Adds each host's addresses and HIP record (RFC 8005) to the zone, under its host name.
        void Publish(const HitContainer& hosts) const;
    };

    /// How long nodes keep what DNS tells them; a day by default.
    void SetTtl(Time ttl);
    /// Uses a DNS server outside the simulation, with a TSIG key in base 64.
    void SetNameServer(const Address& address,
                       const std::string& zone,
                       const std::string& keyName,
                       const std::string& secret);

    /// The nodes have a device profile and an address, and run no IKE. Throws InputError.
    Servers Install(const Ptr<Node>& authority, const Ptr<Node>& nameServer = nullptr) const;

  private:
    Time m_ttl = Days(1);
    std::optional<hipsec::IpAddress> m_outside;
    std::string m_zone = "hipsec.test";
    std::string m_keyName = "kgc-key";
    std::string m_secret;
};

} // namespace ns3

#endif // HIPSEC_TRUST_HELPER_H
