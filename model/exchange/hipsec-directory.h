// SPDX-License-Identifier: GPL-2.0-only

#ifndef HIPSEC_DIRECTORY_H
#define HIPSEC_DIRECTORY_H

#include "ns3/hipsec-authority.h"
#include "ns3/hipsec-ip-address.h"
#include "ns3/node.h"

namespace ns3::hipsec
{

/// What the nodes of one simulation know of each other before it starts: names, keys and CAs.
class Directory
{
  public:
    struct Entry
    {
        Ptr<Node> node;
        PublicKey key;
    };

    /// The one of the current simulation.
    static Directory& Get();

    /// The name is a HIT or an IP address.
    void Add(const IpAddress& name, Entry entry);
    const Entry* Find(const IpAddress& name) const;

    /// The CA for a provider and an algorithm, made at first use.
    Authority& AuthorityFor(const std::string& provider, const Algorithm& algorithm);
    /// All those CAs.
    std::shared_ptr<const TrustStore> Trust() const;

  private:
    std::map<IpAddress, Entry> m_entries;
    std::map<std::string, Authority> m_authorities;
    std::shared_ptr<TrustStore> m_trust = std::make_shared<TrustStore>();
};

/// Random bytes that depend on ns-3's seed and run number and on the label, and on nothing else.
std::unique_ptr<RandomSource> RandomFor(std::string_view label);

} // namespace ns3::hipsec

#endif // HIPSEC_DIRECTORY_H
