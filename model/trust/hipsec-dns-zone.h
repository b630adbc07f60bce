// SPDX-License-Identifier: GPL-2.0-only

#ifndef HIPSEC_DNS_ZONE_H
#define HIPSEC_DNS_ZONE_H

#include "hipsec-tsig.h"

#include <map>

namespace ns3::hipsec::dns
{

/// The authoritative server of one zone, with no I/O. Only the key's holder may update it.
class Zone
{
  public:
    Zone(Name origin, TsigKey key);

    /// Throws InputError if the name is outside the zone.
    void Add(const Record& record);
    /// Throws Malformed if no answer is due.
    Bytes Answer(Meter& meter, ByteView request, int64_t date);

  private:
    Record Soa() const;
    void Look(const Record& question, Message& reply) const;
    Rcode Update(const Message& request);

    Name m_origin;
    TsigKey m_key;
    uint32_t m_serial = 1;
    std::map<Name, std::vector<Record>> m_records; ///< by canonical name
};

} // namespace ns3::hipsec::dns

#endif // HIPSEC_DNS_ZONE_H
