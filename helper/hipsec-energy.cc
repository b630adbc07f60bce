// SPDX-License-Identifier: GPL-2.0-only

#include "hipsec-energy.h"

#include "ns3/basic-energy-source.h"
#include "ns3/double.h"
#include "ns3/hipsec-input-error.h"
#include "ns3/hipsec-power.h"
#include "ns3/ipv4.h"
#include "ns3/ipv6.h"
#include "ns3/lr-wpan-net-device.h"
#include "ns3/simulator.h"
#include "ns3/wifi-net-device.h"
#include "ns3/wifi-phy-listener.h"
#include "ns3/wifi-phy.h"

namespace ns3::hipsec
{
namespace
{

class WifiWatcher : public WifiPhyListener
{
  public:
    explicit WifiWatcher(DevicePower* power)
        : m_power(power)
    {
    }

    void NotifyRxStart(Time duration) override
    {
        m_power->RadioActiveUntil(Simulator::Now() + duration);
    }

    void NotifyTxStart(Time duration, dBm_u /*power*/) override
    {
        m_power->RadioActiveUntil(Simulator::Now() + duration);
    }

    // A frame's preamble, and frames that it cannot decode.
    void NotifyCcaBusyStart(Time duration,
                            WifiChannelListType /*channel*/,
                            const std::vector<Time>& /*durations*/) override
    {
        m_power->RadioActiveUntil(Simulator::Now() + duration);
    }

    // clang-format off
    void NotifyRxEndOk() override {}
    // ns-3.44 has the first, and ns-3.48 the second.
    void NotifyRxEndError() {} // NOLINT(modernize-use-override)
    void NotifyRxEndError(const WifiTxVector& /*frame*/) {} // NOLINT(modernize-use-override)
    void NotifySwitchingStart(Time /*duration*/) override {}
    void NotifySleep() override {}
    void NotifyOff() override {}
    void NotifyWakeup() override {}
    void NotifyOn() override {}

    // clang-format on

  private:
    DevicePower* m_power;
};

template <typename Ip>
void
TakeDown(const Ptr<Node>& node)
{
    const auto ip = node->GetObject<Ip>();
    for (uint32_t i = 1; ip && i < ip->GetNInterfaces(); ++i)
    {
        ip->SetDown(i);
    }
}

} // namespace

void
WatchRadios(const Ptr<Node>& node)
{
    using lrwpan::PhyEnumeration;
    DevicePower* power = PeekPointer(node->GetObject<DevicePower>());
    for (uint32_t i = 0; i < node->GetNDevices(); ++i)
    {
        if (const auto wifi = DynamicCast<WifiNetDevice>(node->GetDevice(i)))
        {
            const auto watcher = std::make_shared<WifiWatcher>(power);
            wifi->GetPhy()->RegisterListener(watcher);
            Simulator::ScheduleDestroy([watcher] {}); // the radio holds it weakly
        }
        if (const auto lowpan = DynamicCast<lrwpan::LrWpanNetDevice>(node->GetDevice(i)))
        {
            lowpan->GetPhy()->TraceConnectWithoutContext(
                "TrxState",
                Callback<void, Time, PhyEnumeration, PhyEnumeration>(
                    [power](Time now, PhyEnumeration, PhyEnumeration state) {
                        const bool busy = state == lrwpan::IEEE_802_15_4_PHY_BUSY_TX ||
                                          state == lrwpan::IEEE_802_15_4_PHY_BUSY_RX;
                        power->RadioActiveUntil(busy ? Time::Max() : now);
                    }));
        }
    }
}

Ptr<energy::EnergySource>
InstallBattery(const Ptr<Node>& node, std::optional<double> milliampHours)
{
    const Profile& profile = RequireDevice(node)->GetProfile();
    const auto capacity = milliampHours ? milliampHours : profile.power.batteryMah;
    if (!capacity || *capacity <= 0 || !profile.power.voltageV)
    {
        throw InputError(profile.name + " needs voltage_v under [power], and battery_mah there or "
                                        "a capacity above 0 here");
    }
    const auto source = CreateObject<energy::BasicEnergySource>();
    source->SetSupplyVoltage(*profile.power.voltageV);
    source->SetInitialEnergy(*capacity * 3.6 * *profile.power.voltageV);
    source->SetAttribute("BasicEnergyLowBatteryThreshold", DoubleValue(0));
    source->SetEnergyUpdateInterval(Hours(1)); // DevicePower updates it at every change
    source->SetNode(node);
    source->Initialize();
    Simulator::ScheduleDestroy([source] { source->Dispose(); });
    const auto power = node->GetObject<DevicePower>();
    power->SetEnergySource(source);
    power->TraceConnectWithoutContext("Flat", Callback<void>([flat = PeekPointer(node)] {
                                          // Not from within whatever was drawing the last of the
                                          // charge.
                                          Simulator::ScheduleNow([flat] {
                                              TakeDown<Ipv4>(flat);
                                              TakeDown<Ipv6>(flat);
                                          });
                                      }));
    return source;
}

} // namespace ns3::hipsec
