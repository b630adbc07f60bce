// SPDX-License-Identifier: GPL-2.0-only

#ifndef HIPSEC_DIRECTORY_H
#define HIPSEC_DIRECTORY_H

#include "ns3/hipsec-authority.h"
#include "ns3/hipsec-ip-address.h"
#include "ns3/node.h"

#include <deque>

namespace ns3::hipsec
{

/// What the nodes of one simulation know of each other before it starts: names, keys and CAs.
class Directory
{
  public:
    struct Entry
    {
        Ptr<Node> node;
        IpAddress name; ///< its HIT, or its IKE identity
        PublicKey key;
        std::vector<IpAddress> addresses{}; ///< further ones that stand for it
        IpAddress inner4{};                 ///< what applications use; unspecified if it has none
        IpAddress inner6{};
        IpAddress rendezvous{}; ///< the HIT of its rendezvous server, if it has one

        const IpAddress& Inner(bool v4) const
        {
            return v4 ? inner4 : inner6;
        }

        bool IsInner(const IpAddress& address) const
        {
            return !address.IsUnspecified() && address == Inner(address.IsV4());
        }
    };

    /// The one of the current simulation.
    static Directory& Get();

    Entry& Add(Entry entry);
    /// By its name or any of its addresses.
    const Entry* Find(const IpAddress& address) const;

    /// The CA for a provider and an algorithm, made at first use.
    Authority& AuthorityFor(const std::string& provider, const Algorithm& algorithm);
    /// All those CAs.
    std::shared_ptr<const TrustStore> Trust() const;

  private:
    std::deque<Entry> m_entries;
    std::map<IpAddress, const Entry*> m_byAddress;
    std::map<std::string, Authority> m_authorities;
    std::shared_ptr<TrustStore> m_trust = std::make_shared<TrustStore>();
};

} // namespace ns3::hipsec

#endif // HIPSEC_DIRECTORY_H
