// SPDX-License-Identifier: GPL-2.0-only

#include "hipsec-derivation.h"

#include "ns3/hipsec-text.h"
#include "ns3/hipsec-toml.h"

#include <algorithm>
#include <cmath>
#include <iomanip>

namespace ns3::hipsec
{
namespace
{

struct SizeRule
{
    std::vector<CostKey> keys; ///< of one family and operation, smallest first
    std::vector<double> exponent;
    double spread;
};

struct RatioRule
{
    CostKey to;
    CostKey from;
    double factor;
    Bounds bounds;
    double calls; ///< how many times the fixed part is paid
    double bytes; ///< how many bytes are paid for on top of the message
    std::string rule;
    std::string why;
};

struct Rules
{
    std::string reference;
    double donorSpread;
    double symmetricDonorSpread;
    std::vector<SizeRule> sizes;
    std::vector<RatioRule> ratios;
};

/// The name `to` with its * replaced by what the * of the pattern matched in `name`.
std::optional<std::string>
Substitute(const std::string& pattern, const std::string& name, std::string to)
{
    const size_t star = pattern.find('*');
    if (star == std::string::npos)
    {
        return pattern == name ? std::optional(to) : std::nullopt;
    }
    if (name.size() < pattern.size() || !name.starts_with(pattern.substr(0, star)) ||
        !name.ends_with(pattern.substr(star + 1)))
    {
        return std::nullopt;
    }
    return to.replace(to.find('*'), 1, name.substr(star, name.size() + 1 - pattern.size()));
}

Rules
ReadRules()
{
    const auto file = TomlTable::Embedded("derivation.toml");
    Rules rules{file.String("reference"),
                file.Number("donor_spread"),
                file.Number("symmetric_donor_spread"),
                {},
                {}};
    std::map<std::string, CostKey> keys;
    for (const Algorithm* algorithm : Catalogue::Current().All())
    {
        for (Operation operation :
             algorithm->opaque ? std::vector<Operation>() : algorithm->Operations())
        {
            keys.emplace(CostKey{algorithm, operation}.ToString(), CostKey{algorithm, operation});
        }
    }
    for (const TomlTable& table : file.Tables("size"))
    {
        SizeRule& rule = rules.sizes.emplace_back(
            SizeRule{{}, table.Numbers("exponent", 3), table.Number("spread")});
        const std::string family = table.String("family");
        const std::string operation = table.String("operation");
        for (const auto& [name, key] : keys)
        {
            if (key.algorithm->family == family && Name(key.operation) == operation)
            {
                rule.keys.push_back(key);
            }
        }
        std::ranges::sort(rule.keys, {}, [](const CostKey& key) { return key.algorithm->bits; });
    }
    for (const TomlTable& table : file.Tables("ratio"))
    {
        for (const TomlTable& step : table.Tables("steps"))
        {
            const auto factor = step.Numbers("factor", 3);
            const std::string toPattern = step.String("to");
            const std::string fromPattern = step.String("from");
            for (const auto& [name, to] : keys)
            {
                const auto from = Substitute(toPattern, name, fromPattern);
                if (from && keys.contains(*from))
                {
                    rules.ratios.push_back({to,
                                            keys.at(*from),
                                            factor[1],
                                            {factor[0] / factor[1], factor[2] / factor[1]},
                                            step.Number("calls", 1),
                                            step.Number("bytes", 0),
                                            table.String("rule"),
                                            table.String("why")});
                }
            }
        }
    }
    return rules;
}

const Rules&
GetRules()
{
    static const Rules rules = ReadRules();
    return rules;
}

std::string
Rounded(double value)
{
    return Text(std::setprecision(3), value);
}

/// A cost as the starting point of a rule, traced back to where it came from.
std::string
Origin(const std::string& name, const Cost& cost)
{
    return Text(name,
                " [",
                cost.basis == Basis::Derived ? ""
                                             : Name(cost.basis) + (cost.source.empty() ? "" : ": "),
                cost.source,
                "]");
}

Cost
Scaled(const Cost& from, double factor, Bounds bounds)
{
    return {from.callMs * factor,
            from.byteMs * factor,
            {from.bounds.low * bounds.low, from.bounds.high * bounds.high},
            {},
            {},
            Basis::Derived,
            {}};
}

class Deriver
{
  public:
    explicit Deriver(CostTable& costs)
        : m_costs(costs),
          m_given(costs)
    {
    }

    /// The donor's time for what both have, as a median ratio and its range.
    std::optional<Slowdown> Compare(const Profile& donor) const
    {
        std::vector<double> firsthand;
        std::vector<double> all;
        for (const auto& [key, cost] : m_given)
        {
            const auto theirs = donor.costs.find(key);
            if (!IsPublicKey(key.operation) || key.algorithm->opaque ||
                cost.basis == Basis::Derived || theirs == donor.costs.end() ||
                theirs->second.callMs == 0)
            {
                continue;
            }
            all.push_back(cost.callMs / theirs->second.callMs);
            if (theirs->second.basis != Basis::Derived)
            {
                firsthand.push_back(all.back());
            }
        }
        const auto& ratios = firsthand.empty() ? all : firsthand;
        if (ratios.empty())
        {
            return std::nullopt;
        }
        const double median = Median(ratios);
        const auto [least, most] = std::ranges::minmax(ratios);
        const double spread = GetRules().donorSpread;
        const Bounds range = median > 0 ? Bounds{least / median, most / median} : Bounds{};
        return Slowdown{median,
                        {std::min(range.low, 1 / spread), std::max(range.high, spread)},
                        Text("the median ratio of ",
                             ratios.size(),
                             " shared cost",
                             ratios.size() > 1 ? "s" : "")};
    }

    /// Takes all costs of the donor as they are, slowed down: it is the same device.
    void SlowDown(const Profile& donor, const Slowdown& slowdown)
    {
        for (const auto& [key, cost] : donor.costs)
        {
            Slowdown applied = slowdown;
            applied.factor *= IsSymmetric(key.operation) ? slowdown.symmetric : 1;
            Lend(donor, key, applied, slowdown.ofClock ? "clock" : "slowdown");
        }
    }

    /// Takes costs from another device.
    void Borrow(const Profile& donor, bool symmetricOnly)
    {
        const auto slowdown = Compare(donor);
        if (!slowdown)
        {
            return;
        }
        for (const auto& [key, cost] : donor.costs)
        {
            // A time for a message of unknown size says little about other sizes.
            const double spread =
                std::pow(GetRules().symmetricDonorSpread, cost.byteMs > 0 ? 1 : 3);
            Slowdown wider = *slowdown;
            if (IsSymmetric(key.operation))
            {
                wider.bounds = {std::min(wider.bounds.low, 1 / spread),
                                std::max(wider.bounds.high, spread)};
            }
            // The fixed part belongs to the donor's solver; another may have none.
            wider.bounds.low = key.operation == Operation::PuzzleSetup ? 0 : wider.bounds.low;
            // Software's overhead does not follow the speed of cryptography.
            if (!IsOverhead(key.operation) && (IsSymmetric(key.operation) || !symmetricOnly))
            {
                Lend(donor, key, wider, "donor");
            }
        }
    }

    /// Applies the rules within the profile until none narrows any bound.
    void Complete()
    {
        for (const SizeRule& rule : GetRules().sizes)
        {
            Interpolate(rule);
        }
        do
        {
            m_changed = false;
            for (const RatioRule& rule : GetRules().ratios)
            {
                Apply(rule);
            }
            for (const SizeRule& rule : GetRules().sizes)
            {
                Extrapolate(rule);
            }
        } while (m_changed);
    }

  private:
    template <typename Explain>
    void Propose(const CostKey& key, Cost cost, Explain explain)
    {
        auto width = [](const Cost& c) { return c.bounds.high - c.bounds.low; };
        const auto present = m_costs.find(key);
        if (m_given.contains(key) ||
            (present != m_costs.end() && width(present->second) <= width(cost) + 1e-9))
        {
            return;
        }
        cost.source = explain();
        m_costs[key] = std::move(cost);
        m_changed = true;
    }

    void Lend(const Profile& donor,
              const CostKey& key,
              const Slowdown& slowdown,
              std::string_view rule)
    {
        const Cost& cost = donor.costs.at(key);
        if (key.algorithm->opaque && !slowdown.ofClock)
        {
            return; // classical speed says nothing about it
        }
        Cost lent = Scaled(cost, slowdown.factor, slowdown.bounds);
        lent.spread = slowdown.ofClock ? cost.spread : std::nullopt;
        Propose(key, lent, [&] {
            return Text(rule,
                        ": ",
                        Rounded(slowdown.factor),
                        " (",
                        slowdown.source,
                        ") x ",
                        Origin(donor.name, cost));
        });
    }

    void Apply(const RatioRule& rule)
    {
        const auto found = m_costs.find(rule.from);
        if (found == m_costs.end())
        {
            return;
        }
        const Cost& from = found->second;
        if (rule.bytes > 0 && IsSymmetric(rule.to.operation) && from.byteMs == 0 && from.callMs > 0)
        {
            return;
        }
        Cost cost = Scaled(from, rule.factor, rule.bounds);
        cost.callMs = (cost.callMs * rule.calls) + (cost.byteMs * rule.bytes);
        cost.byteMs = IsSymmetric(rule.to.operation) ? cost.byteMs : 0;
        Propose(rule.to, cost, [&] {
            return Text(rule.rule,
                        ": ",
                        rule.factor == 1 ? "from " : Rounded(rule.factor) + " x ",
                        Origin(rule.from.ToString(), from),
                        " (",
                        rule.why,
                        ")");
        });
    }

    /// A straight line on logarithmic axes between two neighbouring given sizes.
    void Interpolate(const SizeRule& rule)
    {
        auto isGiven = [&](const CostKey& key) {
            return m_given.contains(key) && m_given.at(key).callMs > 0;
        };
        auto below = std::ranges::find_if(rule.keys, isGiven);
        while (below != rule.keys.end())
        {
            const auto above = std::find_if(below + 1, rule.keys.end(), isGiven);
            for (auto key = below + 1; above != rule.keys.end() && key != above; ++key)
            {
                const Cost& small = m_given.at(*below);
                const Cost& large = m_given.at(*above);
                const double bits = below->algorithm->bits;
                const double share =
                    std::log(key->algorithm->bits / bits) / std::log(above->algorithm->bits / bits);
                Propose(*key,
                        Scaled(small,
                               std::pow(large.callMs / small.callMs, share),
                               {1 / rule.spread, rule.spread}),
                        [&] {
                            return Text("interpolate: between ",
                                        Origin(below->ToString(), small),
                                        " and ",
                                        Origin(above->ToString(), large));
                        });
                m_interpolated.push_back(*key);
            }
            below = above;
        }
    }

    void Extrapolate(const SizeRule& rule)
    {
        for (const CostKey& from : rule.keys)
        {
            for (const CostKey& to : rule.keys)
            {
                const auto found = m_costs.find(from);
                if (found == m_costs.end() || from == to ||
                    std::ranges::count(m_interpolated, to) > 0)
                {
                    continue;
                }
                const double ratio = static_cast<double>(to.algorithm->bits) / from.algorithm->bits;
                const double central = std::pow(ratio, rule.exponent[1]);
                const auto [low, high] = std::minmax(
                    {std::pow(ratio, rule.exponent[0]), std::pow(ratio, rule.exponent[2])});
                Propose(to,
                        Scaled(found->second,
                               central,
                               {low / central / rule.spread, high / central * rule.spread}),
                        [&] {
                            return Text("extrapolate: as bits^",
                                        rule.exponent[1],
                                        " from ",
                                        Origin(from.ToString(), found->second));
                        });
            }
        }
    }

    CostTable& m_costs;
    CostTable m_given;
    std::vector<CostKey> m_interpolated;
    bool m_changed = false;
};

} // namespace

double
Median(std::vector<double> values)
{
    std::ranges::sort(values);
    return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

void
DeriveCosts(Profile& profile, const std::optional<Slowdown>& slowdown)
{
    Deriver deriver(profile.costs);
    if (slowdown)
    {
        deriver.SlowDown(*Profile::Load(profile.donor), *slowdown);
    }
    else if (!profile.donor.empty())
    {
        deriver.Borrow(*Profile::Load(profile.donor), false);
    }
    if (profile.name != GetRules().reference && !slowdown)
    {
        deriver.Borrow(*Profile::Load(GetRules().reference), true);
    }
    deriver.Complete();
}

} // namespace ns3::hipsec
