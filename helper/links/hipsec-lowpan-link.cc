// SPDX-License-Identifier: GPL-2.0-only

// The link lowpan: 6LoWPAN with header compression over 802.15.4 at 250 kbit/s, acknowledged.

#include "hipsec-link.h"

#include "ns3/hipsec-ip-packet.h"
#include "ns3/ipv6-header.h"
#include "ns3/ipv6.h"
#include "ns3/lr-wpan-helper.h"
#include "ns3/lr-wpan-net-device.h"
#include "ns3/mobility-model.h"
#include "ns3/simulator.h"
#include "ns3/sixlowpan-helper.h"
#include "ns3/uinteger.h"

#include <utility>

namespace ns3::hipsec
{
namespace
{

// ns-3's 6LoWPAN takes every IPv6 fragment of a UDP datagram for a whole one, and garbles it in
// compressing the header. So those go uncompressed.
void
SpareUdpFragments(NetDevice* device)
{
    device->GetNode()->GetObject<Ipv6>()->TraceConnectWithoutContext(
        "Tx",
        Callback<void, Ptr<const Packet>, Ptr<Ipv6>, uint32_t>(
            [device,
             spared = false](const Ptr<const Packet>& packet, const Ptr<Ipv6>&, uint32_t) mutable {
                std::array<uint8_t, ip::HeaderBytes(false) + 1> head{};
                packet->CopyData(head.data(), head.size());
                const bool fragment =
                    head[6] == Ipv6Header::IPV6_EXT_FRAGMENTATION && head.back() == ip::UDP;
                if (std::exchange(spared, fragment) != fragment)
                {
                    device->SetAttribute("CompressionThreshold",
                                         UintegerValue(fragment ? UINT16_MAX : 0));
                }
            }));
}

class LowpanLink : public Link
{
  public:
    explicit LowpanLink(const LinkSettings& settings)
        : Link(settings)
    {
    }

  protected:
    void StartFrameLoss() override
    {
        for (size_t i = 0; i < m_radios.size() && Settings().frameLoss > 0; ++i)
        {
            m_radios[i]->GetPhy()->SetPostReceptionErrorModel(FrameErrors(i));
        }
    }

    NetDeviceContainer MakeDevices(const NodeContainer& nodes) override
    {
        Place(nodes);
        const NetDeviceContainer radios = m_helper.Install(nodes);
        m_helper.CreateAssociatedPan(radios, Subnet());
        const int64_t stream = FirstStream() + m_helper.AssignStreams(radios, FirstStream());
        for (auto device = radios.Begin(); device != radios.End(); ++device)
        {
            auto* radio =
                PeekPointer(m_radios.emplace_back(DynamicCast<lrwpan::LrWpanNetDevice>(*device)));
            radio->GetPhy()->SetMobility(radio->GetNode()->GetObject<MobilityModel>());
            radio->GetMac()->SetMcpsDataIndicationCallback(
                [this, radio, last = std::map<Mac16Address, int>()](
                    const lrwpan::McpsDataIndicationParams& params,
                    const Ptr<Packet>& frame) mutable {
                    // ns-3's MAC passes a frame up again when its acknowledgement was lost.
                    int& previous = last.try_emplace(params.m_srcAddr, -1).first->second;
                    if (std::exchange(previous, params.m_dsn) == params.m_dsn)
                    {
                        return;
                    }

                    if (!Happens(Settings().loss))
                    {
                        Simulator::Schedule(Settings().delay,
                                            &lrwpan::LrWpanNetDevice::McpsDataIndication,
                                            radio,
                                            params,
                                            frame);
                    }
                });
        }
        SixLowPanHelper sixlowpan;
        NetDeviceContainer devices = sixlowpan.Install(radios);
        sixlowpan.AssignStreams(devices, stream);
        for (auto device = devices.Begin(); device != devices.End(); ++device)
        {
            SpareUdpFragments(PeekPointer(*device));
        }
        sixlowpan.AddContext(devices, 0, Ipv6Prefix(Prefix().data(), 64), Years(1));
        return devices;
    }

    /// From the prefix and the short address, so that compression can leave it out.
    IpAddress MakeAddress(size_t /*i*/, const Ptr<NetDevice>& device) const override
    {
        return IpAddress(Ipv6Address::MakeAutoconfiguredAddress(device->GetAddress(),
                                                                Ipv6Address(Prefix().data())));
    }

  private:
    Bytes Prefix() const
    {
        return Concat({Prefix6(), Bytes(8)});
    }

    LrWpanHelper m_helper; ///< it disposes of its channel when it goes
    std::vector<Ptr<lrwpan::LrWpanNetDevice>> m_radios;
};

} // namespace

std::shared_ptr<Link>
Link::NewLowpan(const LinkSettings& settings)
{
    return std::make_shared<LowpanLink>(settings);
}

} // namespace ns3::hipsec
