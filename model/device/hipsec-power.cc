// SPDX-License-Identifier: GPL-2.0-only

#include "hipsec-power.h"

#include "ns3/double.h"
#include "ns3/hipsec-input-error.h"
#include "ns3/node.h"
#include "ns3/simulator.h"

#include <algorithm>

namespace ns3
{

using namespace hipsec;

NS_OBJECT_ENSURE_REGISTERED(DevicePower);

TypeId
DevicePower::GetTypeId()
{
    constexpr auto AT_INSTALL = TypeId::ATTR_GET | TypeId::ATTR_CONSTRUCT;
    static const TypeId tid =
        TypeId("ns3::DevicePower")
            .SetParent<energy::DeviceEnergyModel>()
            .SetGroupName("Hipsec")
            .AddConstructor<DevicePower>()
            .AddAttribute(
                "DutyCycle",
                "The share of each period in which an idle device listens; 1 never to sleep.",
                AT_INSTALL,
                DoubleValue(1),
                MakeDoubleAccessor(&DevicePower::m_dutyCycle),
                MakeDoubleChecker<double>(1e-6, 1))
            .AddAttribute("SleepPeriod",
                          "From one waking to the next.",
                          AT_INSTALL,
                          TimeValue(Seconds(1)),
                          MakeTimeAccessor(&DevicePower::m_period),
                          MakeTimeChecker(MilliSeconds(1)))
            .AddAttribute("SleepAfter",
                          "How long it stays awake after a packet or a job.",
                          AT_INSTALL,
                          TimeValue(MilliSeconds(100)),
                          MakeTimeAccessor(&DevicePower::m_awakeFor),
                          MakeTimeChecker(MicroSeconds(1)))
            .AddTraceSource("Flat",
                            "The battery has run out.",
                            MakeTraceSourceAccessor(&DevicePower::m_flatTrace),
                            "ns3::TracedValueCallback::Void");
    return tid;
}

void
DevicePower::Install(Ptr<Node> node)
{
    m_cpu = node->GetObject<DeviceCpu>();
    const Profile& profile = m_cpu->GetProfile();
    const Power& power = profile.power;
    m_idleMw = power.Milliwatts(power.idleMa, m_cpu->GetEstimate());
    m_radioMw = power.Milliwatts(power.radioMa, m_cpu->GetEstimate()).value_or(0);
    const auto asleep = power.Milliwatts(power.sleepMa, m_cpu->GetEstimate());
    if (m_dutyCycle < 1 && m_idleMw && !asleep)
    {
        throw InputError(
            profile.name +
            " has no sleep current; give sleep_ma under [power], or a duty cycle of 1");
    }
    m_sleepMw = asleep.value_or(0);
    if (m_idleMw || m_dutyCycle < 1)
    {
        m_cpu->SetActivityCallback([this] {
            m_awakeUntil = Simulator::Now() + m_awakeFor;
            Update();
        });
    }
    node->AggregateObject(this);
    Update();
}

void
DevicePower::DoDispose()
{
    m_next.Cancel();
    m_cpu = nullptr;
    m_source = nullptr;
    DeviceEnergyModel::DoDispose();
}

bool
DevicePower::IsAwake() const
{
    const Time now = Simulator::Now();
    return m_dutyCycle >= 1 || now < m_awakeUntil || m_cpu->IsBusy() ||
           now % m_period < m_period * m_dutyCycle;
}

void
DevicePower::Update()
{
    const Time now = Simulator::Now();
    if (m_source && !IsFlat())
    {
        m_source->UpdateEnergySource(); // at the current that has flowed until now
    }
    m_millijoules += m_milliwatts * SecondsOf(now - m_updatedAt);
    m_updatedAt = now;
    const double idle = m_idleMw.value_or(0);
    m_milliwatts = IsAwake() ? idle + m_cpu->GetMilliwattsAbove(idle) : m_sleepMw;
    if (IsAwake() && now < m_radioUntil)
    {
        m_milliwatts = std::max(m_milliwatts, m_radioMw);
    }
    if (IsFlat())
    {
        m_milliwatts = 0;
        return;
    }

    // The next moment at which the draw can change of itself.
    Time next = now < m_radioUntil ? m_radioUntil : Time::Max();
    if (m_dutyCycle < 1)
    {
        const Time start = now - (now % m_period);
        const Time listenedAt = start + m_period * m_dutyCycle;
        next = std::min({next,
                         now < listenedAt ? listenedAt : start + m_period,
                         now < m_awakeUntil ? m_awakeUntil : Time::Max()});
    }
    if (next != Time::Max() && (!m_next.IsPending() || Time(m_next.GetTs()) > next))
    {
        m_next.Cancel();
        m_next = Simulator::Schedule(next - now, &DevicePower::Update, this);
    }
}

std::optional<double>
DevicePower::GetMillijoules() const
{
    if (!m_idleMw || !m_cpu->GetOperationMillijoules())
    {
        return std::nullopt;
    }
    return GetTotalEnergyConsumption() * 1e3;
}

double
DevicePower::GetTotalEnergyConsumption() const
{
    return (m_millijoules + (m_milliwatts * (Simulator::Now() - m_updatedAt).GetSeconds())) / 1e3;
}

double
DevicePower::GetPeakMilliwatts() const
{
    const Profile& profile = m_cpu->GetProfile();
    double most = std::max(m_idleMw.value_or(0),
                           profile.ActiveMilliwatts(nullptr, m_cpu->GetEstimate()).value_or(0));
    for (const auto& [key, cost] : profile.costs)
    {
        most = std::max(most, profile.ActiveMilliwatts(&cost, m_cpu->GetEstimate()).value_or(0));
    }
    return std::max({most * m_cpu->GetCores(), m_radioMw, m_sleepMw});
}

bool
DevicePower::IsFlat() const
{
    return m_flatAt.has_value();
}

std::optional<Time>
DevicePower::GetFlatAt() const
{
    return m_flatAt;
}

void
DevicePower::RadioActiveUntil(Time end)
{
    if (m_radioMw <= m_idleMw.value_or(m_radioMw))
    {
        return;
    }
    m_radioUntil = end;
    Update();
}

bool
DevicePower::NeedsPackets() const
{
    return m_dutyCycle < 1 || m_source;
}

void
DevicePower::Wake()
{
    if (m_dutyCycle >= 1)
    {
        return;
    }
    m_awakeUntil = Simulator::Now() + m_awakeFor;
    Update();
}

Time
DevicePower::UntilAwake() const
{
    return IsAwake() ? Time() : m_period - (Simulator::Now() % m_period);
}

void
DevicePower::SetEnergySource(Ptr<energy::EnergySource> source)
{
    const Profile& profile = m_cpu->GetProfile();
    if (!m_idleMw || !profile.power.activeMa)
    {
        throw InputError(
            profile.name +
            " cannot drain a battery: give voltage_v, active_ma and idle_ma under [power]");
    }
    m_source = source;
    source->AppendDeviceEnergyModel(this);
    Simulator::ScheduleNow(&DevicePower::WatchBattery, this);
}

// A source notices that it is empty only when it is next updated, and aborts if it was overdrawn
// by then. So we look again at the earliest moment at which it could be.
void
DevicePower::WatchBattery()
{
    if (IsFlat())
    {
        return;
    }
    const double seconds = 0.999 * m_source->GetRemainingEnergy() * 1e3 / GetPeakMilliwatts();
    seconds < 1e-6 ? HandleEnergyDepletion()
                   : void(Simulator::Schedule(Seconds(seconds), &DevicePower::WatchBattery, this));
}

void
DevicePower::HandleEnergyDepletion()
{
    if (IsFlat())
    {
        return;
    }
    m_flatAt = Simulator::Now();
    m_cpu->Halt();
    Update();
    m_flatTrace();
}

double
DevicePower::DoGetCurrentA() const
{
    return m_source ? m_milliwatts / 1e3 / m_source->GetSupplyVoltage() : 0;
}

} // namespace ns3
