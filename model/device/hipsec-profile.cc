// SPDX-License-Identifier: GPL-2.0-only

#include "hipsec-profile.h"

#include "hipsec-derivation.h"
#include "hipsec-profile-file.h"

#include "ns3/hipsec-data.h"
#include "ns3/hipsec-input-error.h"
#include "ns3/hipsec-text.h"

#include <algorithm>
#include <array>
#include <filesystem>

namespace ns3::hipsec
{
namespace
{

std::shared_ptr<const Profile>
Build(const std::string& name, std::string_view text)
{
    ProfileFile file = ReadProfile(name, text);
    DeriveCosts(file.profile, file.slowdown);
    return std::make_shared<const Profile>(std::move(file.profile));
}

std::map<std::string, std::string>&
Pinned()
{
    static std::map<std::string, std::string> texts;
    return texts;
}

} // namespace

const std::string&
Name(Basis basis)
{
    static const std::array<std::string, 4> names{"measured", "user", "fitted", "derived"};
    return names.at(static_cast<size_t>(basis));
}

double
Bounds::Factor(Estimate estimate) const
{
    if (estimate == Estimate::Central)
    {
        return 1;
    }
    return estimate == Estimate::Low ? low : high;
}

bool
CostKey::operator<(const CostKey& other) const
{
    return std::tie(algorithm->index, operation) <
           std::tie(other.algorithm->index, other.operation);
}

std::string
CostKey::ToString() const
{
    return algorithm->name + " " + Name(operation);
}

std::vector<std::string>
Profile::BuiltinNames()
{
    std::vector<std::string> names;
    for (const auto& [path, text] : EmbeddedData())
    {
        if (path.starts_with("profiles/"))
        {
            names.push_back(std::filesystem::path(path).stem());
        }
    }
    std::ranges::sort(names);
    return names;
}

void
Profile::Pin(std::map<std::string, std::string> texts)
{
    Pinned() = std::move(texts);
}

std::shared_ptr<const Profile>
Profile::Load(const std::string& nameOrPath)
{
    // By text as well as name, so that a file edited while a notebook is open is read afresh.
    static std::map<std::string, std::pair<std::string, std::shared_ptr<const Profile>>> loaded;

    const auto builtin = EmbeddedData().find("profiles/" + Lower(nameOrPath) + ".toml");
    const bool isBuiltin = builtin != EmbeddedData().end();
    const bool isPinned = Pinned().contains(nameOrPath);
    std::error_code ignored;
    if (!isBuiltin && !isPinned && nameOrPath.find_first_of("./") == std::string::npos &&
        !std::filesystem::exists(nameOrPath, ignored))
    {
        throw InputError(UnknownName("profile", nameOrPath, BuiltinNames()) +
                         "; or give the path of a TOML or CSV file");
    }
    const std::string name = isBuiltin ? Lower(nameOrPath) : nameOrPath;
    std::string fileText;
    if (!isBuiltin)
    {
        fileText = isPinned ? Pinned().at(name) : ReadTextFile(name);
    }
    auto& [text, profile] = loaded[name];
    if (!profile || text != fileText)
    {
        profile = Build(name, isBuiltin ? builtin->second : fileText);
        text = fileText;
    }
    return profile;
}

void
Profile::Require(const std::vector<CostKey>& needed) const
{
    std::vector<std::string> missing;
    for (const CostKey& key : needed)
    {
        if (!costs.contains(key))
        {
            missing.push_back(key.ToString());
        }
    }
    if (!missing.empty())
    {
        throw InputError(
            Text(name,
                 " has no cost, and no rule derives one, for: ",
                 Join(missing, ", "),
                 ". Add a row of algorithm, operation and time_ms for each",
                 donor.empty() ? ", or name a similar built-in device as `donor` in a TOML profile"
                               : ""));
    }
}

bool
Profile::PricesPackets(const Algorithm& part) const
{
    const Cost* cost = Find({&part, Operation::Packet});
    return cost != nullptr && cost->callMs + cost->byteMs > 0;
}

const Cost*
Profile::Find(const CostKey& key) const
{
    const auto found = costs.find(key);
    return found == costs.end() ? nullptr : &found->second;
}

const Cost&
Profile::Get(const CostKey& key) const
{
    const auto found = costs.find(key);
    if (found == costs.end())
    {
        Require({key});
    }
    return found->second;
}

double
Profile::Milliseconds(const Work& work, Estimate estimate) const
{
    return Get({work.algorithm, work.operation}).Milliseconds(work, estimate);
}

double
Cost::Milliseconds(const Work& work, Estimate estimate) const
{
    return bounds.Factor(estimate) * ((callMs * static_cast<double>(work.count)) +
                                      (byteMs * static_cast<double>(work.bytes)));
}

std::optional<double>
Profile::ActiveMilliwatts(const Cost* cost, Estimate estimate) const
{
    const auto volts = cost != nullptr && cost->voltageV ? cost->voltageV : power.voltageV;
    if (volts && cost != nullptr && cost->currentMa)
    {
        return *volts * *cost->currentMa;
    }
    if (volts && power.activeMa)
    {
        return *volts * *power.activeMa * power.bounds.Factor(estimate);
    }
    return std::nullopt;
}

std::optional<double>
Power::Milliwatts(std::optional<double> currentMa, Estimate estimate) const
{
    return voltageV && currentMa ? std::optional(*voltageV * *currentMa * bounds.Factor(estimate))
                                 : std::nullopt;
}

} // namespace ns3::hipsec
