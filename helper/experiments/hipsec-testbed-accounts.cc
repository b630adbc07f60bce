// SPDX-License-Identifier: GPL-2.0-only

// Batteries, and what the nodes have spent.

#include "hipsec-protocol-settings.h"
#include "hipsec-testbed.h"

#include "ns3/hipsec-energy.h"
#include "ns3/simulator.h"

namespace ns3::hipsec
{

std::optional<double>
Testbed::BatteryMah(uint32_t i) const
{
    return m_settings.Is("battery_mah", "profile")
               ? RequireDevice(GetNode(i))->GetProfile().power.batteryMah
               : m_settings.Number("battery_mah");
}

std::optional<double>
Testbed::BatteryMillijoules(uint32_t i) const
{
    const auto capacity = BatteryMah(i);
    const auto volts = RequireDevice(GetNode(i))->GetProfile().power.voltageV;
    return capacity && volts ? std::optional(*capacity * *volts * 3600) : std::nullopt;
}

// A battery slows every packet down, so it goes in only when it could be half empty.
void
Testbed::ChargeBattery(uint32_t i) const
{
    const auto power = GetNode(i)->GetObject<DevicePower>();
    if (const auto full = BatteryMillijoules(i))
    {
        Simulator::Schedule(
            Seconds(*full / power->GetPeakMilliwatts() / 2),
            [this, i, power, full = *full, before = power->GetMillijoules().value_or(0)] {
                const double left = 1 - ((power->GetMillijoules().value_or(0) - before) / full);
                InstallBattery(GetNode(i), BatteryMah(i).value_or(0) * left);
            });
    }
}

std::optional<double>
Testbed::BatteryHours(uint32_t i) const
{
    if (const auto flatAt = GetNode(i)->GetObject<DevicePower>()->GetFlatAt())
    {
        return (*flatAt - m_batteryFullAt).GetHours();
    }
    const auto capacity = BatteryMillijoules(i);
    const auto drawn = m_report->GetMillijoules(GetNode(i));
    return capacity && drawn && *drawn > 0
               ? std::optional(*capacity / *drawn * Elapsed().GetHours())
               : std::nullopt;
}

double
Testbed::Utilisation(const std::string& role) const
{
    const Ptr<DeviceCpu> cpu = Cpus(role)[0];
    return Milliseconds(UsageOf(role).Total()) / (Milliseconds(Elapsed()) * GetNodes(role).GetN() *
                                                  cpu->GetCores() * (1 - cpu->GetBackgroundLoad()));
}

std::optional<uint32_t>
Testbed::ShareBytes() const
{
    const auto hip = DynamicCast<HipProtocol>(Manager(1));
    return hip && hip->GetShareBytes() > 0 ? std::optional(hip->GetShareBytes()) : std::nullopt;
}

void
Testbed::AddCommonColumns(Record& record, bool ok) const
{
    m_report->AddColumns(record, ok);
    record.Add("gives_up", GivesUp(m_settings));
    if (m_settings.Is("protocol", "lhip") && !m_settings.Uses("auth"))
    {
        const Usage usage = Cpus("responder")[0]->GetUsage();
        record.Add("fell_back", std::ranges::any_of(usage.Charges(), [](const Charge& charge) {
                       return charge.cost != nullptr && charge.work.operation == Operation::Shared;
                   }));
    }
}

std::vector<std::string>
Testbed::Roles() const
{
    std::vector<std::string> roles(ROLES.begin(), ROLES.end());
    for (const Other& other : m_others)
    {
        roles.insert(roles.end(),
                     other.role == other.profileKey && roles.back() != other.role ? 1 : 0,
                     other.role);
    }
    return roles;
}

Usage
Testbed::UsageOf(const std::string& role) const
{
    if (!m_othersAtStart.contains(role))
    {
        return m_report->GetUsage(role);
    }
    Usage usage;
    for (const Ptr<DeviceCpu>& cpu : Cpus(role))
    {
        usage.Add(cpu->GetUsage());
    }
    usage.Subtract(m_othersAtStart.at(role));
    return usage;
}

std::vector<Record>
Testbed::Charges() const
{
    std::vector<Record> rows;
    for (const std::string& role : Roles())
    {
        const Usage usage = UsageOf(role);
        const Profile& profile = Cpus(role)[0]->GetProfile();
        for (const Charge& charge : usage.Charges())
        {
            rows.emplace_back()
                .Add("role", role)
                .Add("algorithm", charge.work.algorithm->name)
                .Add("operation", Name(charge.work.operation))
                .Add("count", charge.work.count)
                .Add("bytes", charge.work.bytes)
                .Add("time_ms", Milliseconds(charge.time))
                .Add("low_ms", profile.Milliseconds(charge.work, Estimate::Low))
                .Add("high_ms", profile.Milliseconds(charge.work, Estimate::High))
                .Add("energy_mj", charge.millijoules)
                .Add("basis", Name(charge.cost->basis))
                .Add("source", charge.cost->source);
        }
    }
    return rows;
}

} // namespace ns3::hipsec
