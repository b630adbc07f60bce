// SPDX-License-Identifier: GPL-2.0-only

#include "hipsec-directory.h"

#include "ns3/hipsec-seed.h"
#include "ns3/simulation-singleton.h"

namespace ns3::hipsec
{

Directory&
Directory::Get()
{
    return *SimulationSingleton<Directory>::Get();
}

Directory::Entry&
Directory::Add(Entry entry)
{
    Entry& stored = m_entries.emplace_back(std::move(entry));
    for (const IpAddress& address : stored.addresses)
    {
        m_byAddress[address] = &stored;
    }
    for (const IpAddress& address : {stored.name, stored.inner4, stored.inner6})
    {
        if (!address.IsUnspecified())
        {
            m_byAddress[address] = &stored;
        }
    }
    return stored;
}

const Directory::Entry*
Directory::Find(const IpAddress& address) const
{
    const auto found = m_byAddress.find(address);
    return found == m_byAddress.end() ? nullptr : found->second;
}

Authority&
Directory::AuthorityFor(const std::string& provider, const Algorithm& algorithm)
{
    const std::string label = provider + " CA " + algorithm.name;
    auto found = m_authorities.find(label);
    if (found == m_authorities.end())
    {
        found =
            m_authorities.try_emplace(label, MakeProvider(provider, RandomFor(label)), algorithm)
                .first;
        m_trust->Add(found->second.Root());
    }
    return found->second;
}

std::shared_ptr<const TrustStore>
Directory::Trust() const
{
    return m_trust;
}

} // namespace ns3::hipsec
