// SPDX-License-Identifier: GPL-2.0-only

#ifndef HIPSEC_USAGE_H
#define HIPSEC_USAGE_H

#include "hipsec-profile.h"

#include "ns3/nstime.h"

namespace ns3::hipsec
{

/// As Time::GetSeconds, without its 128-bit arithmetic.
inline double
SecondsOf(Time time)
{
    return static_cast<double>(time.GetNanoSeconds()) / 1e9;
}

/// Work with its price.
struct Charge
{
    Work work{};        ///< its algorithm is null for a plain duration
    const Cost* cost{}; ///< null likewise
    Time time;
    std::optional<double> millijoules; ///< empty if the profile has no current for it
};

/// Charges added up by algorithm and operation.
class Usage
{
  public:
    void Add(const Charge& charge);
    void Add(const Usage& other);
    /// Leaves what was done since an earlier reading of the same CPU.
    void Subtract(const Usage& earlier);

    /// In the order of first use.
    const std::vector<Charge>& Charges() const;
    Time Total() const;
    Time Of(Operation operation) const;
    /// The time that rests on measured costs.
    Time Measured() const;
    /// Empty if that of any charge is.
    std::optional<double> Millijoules() const;

  private:
    std::vector<Charge> m_charges;
};

} // namespace ns3::hipsec

#endif // HIPSEC_USAGE_H
