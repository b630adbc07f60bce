// SPDX-License-Identifier: GPL-2.0-only

#include "hipsec-access-list.h"

#include <algorithm>

namespace ns3::hipsec::middlebox
{

AccessList::AccessList(Lookup lookup)
    : m_lookup(lookup)
{
}

void
AccessList::Apply(const ListChange& change)
{
    if (const auto old = m_places.extract(change.hit))
    {
        m_rules.erase(m_rules.begin() + static_cast<ptrdiff_t>(old.mapped()));
        Index(old.mapped());
    }
    if (change.allowed)
    {
        m_places[change.hit] = m_rules.size();
        m_rules.push_back({change.hit, change.hostId});
    }
}

void
AccessList::Sort(Meter& meter)
{
    if (m_lookup != Lookup::Sorted)
    {
        return;
    }
    uint64_t comparisons = 0;
    auto before = [&](const Rule& a, const Rule& b) {
        ++comparisons;
        return a.matches > b.matches;
    };
    if (!std::ranges::is_sorted(m_rules, before))
    {
        std::ranges::stable_sort(m_rules, before);
        Index(0);
    }
    meter.Compare(comparisons);
}

void
AccessList::Index(size_t from)
{
    for (size_t place = from; place < m_rules.size(); ++place)
    {
        m_places[m_rules[place].hit] = place;
    }
}

const AccessList::Rule*
AccessList::Find(Meter& meter, const IpAddress& hit)
{
    const auto found = m_places.find(hit);
    const size_t tried = found == m_places.end() ? m_rules.size() : found->second + 1;
    meter.Compare(m_lookup == Lookup::Hashed ? Meter::HASHED_LOOKUP : tried);
    if (found == m_places.end())
    {
        return nullptr;
    }
    ++m_rules[found->second].matches;
    return &m_rules[found->second];
}

bool
AccessList::Has(const IpAddress& hit) const
{
    return m_places.contains(hit);
}

} // namespace ns3::hipsec::middlebox
