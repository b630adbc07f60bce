// SPDX-License-Identifier: GPL-2.0-only

#ifndef HIPSEC_DNS_SERVER_H
#define HIPSEC_DNS_SERVER_H

#include "hipsec-service.h"

#include "ns3/hipsec-dns-zone.h"

namespace ns3
{

/// The authoritative DNS server of one zone, over UDP, with updates signed by TSIG.
class DnsServer : public Service
{
  public:
    static TypeId GetTypeId();

    /// Throws InputError if the name is outside the zone.
    void Add(const std::string& name, hipsec::dns::Type type, hipsec::ByteView data);

  protected:
    void StartApplication() override;

  private:
    hipsec::dns::Zone& GetZone();

    std::string m_origin;
    std::string m_keyName;
    std::string m_secret;
    Time m_ttl;
    std::unique_ptr<hipsec::dns::Zone> m_zone;
};

} // namespace ns3

#endif // HIPSEC_DNS_SERVER_H
