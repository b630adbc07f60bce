// SPDX-License-Identifier: GPL-2.0-only

#ifndef HIPSEC_ACCESS_LIST_H
#define HIPSEC_ACCESS_LIST_H

#include "ns3/hipsec-ip-address.h"
#include "ns3/hipsec-meter.h"

namespace ns3::hipsec::middlebox
{

/// An addition to an access list, or a removal.
struct ListChange
{
    IpAddress hit;
    bool allowed = true;
    Bytes hostId{}; ///< as in HIPv2; only where signatures are checked
};

/// The HITs that may pass (Khurri 2011, section 6.2.3).
class AccessList
{
  public:
    enum class Lookup : uint8_t
    {
        Linear, ///< in the order in which rules came
        Sorted, ///< the most used first, as of the last Sort
        Hashed,
    };

    struct Rule
    {
        IpAddress hit;
        Bytes hostId;
        uint64_t matches = 0;
    };

    explicit AccessList(Lookup lookup);

    /// A new rule goes to the end, with no matches.
    void Apply(const ListChange& change);
    void Sort(Meter& meter);
    /// Records the rules that the search tries. Null if there is none.
    const Rule* Find(Meter& meter, const IpAddress& hit);
    bool Has(const IpAddress& hit) const;

  private:
    void Index(size_t from);

    Lookup m_lookup;
    std::vector<Rule> m_rules;
    std::map<IpAddress, size_t> m_places; ///< so that only the simulated device has to search
};

} // namespace ns3::hipsec::middlebox

#endif // HIPSEC_ACCESS_LIST_H
