// SPDX-License-Identifier: GPL-2.0-only

#include "hipsec-directory.h"

#include "ns3/rng-seed-manager.h"
#include "ns3/simulation-singleton.h"

namespace ns3::hipsec
{

Directory&
Directory::Get()
{
    return *SimulationSingleton<Directory>::Get();
}

void
Directory::Add(const IpAddress& name, Entry entry)
{
    m_entries[name] = std::move(entry);
}

const Directory::Entry*
Directory::Find(const IpAddress& name) const
{
    const auto found = m_entries.find(name);
    return found == m_entries.end() ? nullptr : &found->second;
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

std::unique_ptr<RandomSource>
RandomFor(std::string_view label)
{
    return std::make_unique<SeededRandom>(Writer()
                                              .U32(RngSeedManager::GetSeed())
                                              .U64(RngSeedManager::GetRun())
                                              .Put(AsBytes(label))
                                              .Take());
}

} // namespace ns3::hipsec
