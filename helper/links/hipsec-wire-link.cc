// SPDX-License-Identifier: GPL-2.0-only

// The links ideal and p2p. A packet takes its IP size over the rate, plus the delay. The hub has
// one interface for all its wires, which keeps a star of thousands as cheap as a pair.

#include "hipsec-link.h"

#include "ns3/mac48-address.h"
#include "ns3/simulator.h"
#include "ns3/virtual-net-device.h"

#include <array>
#include <cmath>
#include <list>

namespace ns3::hipsec
{
namespace
{

IpAddress
DestinationOf(const Ptr<Packet>& packet)
{
    std::array<uint8_t, 40> header{};
    packet->CopyData(header.data(), header.size());
    return IpAddress(header[0] >> 4 == 4 ? ByteView(header).subspan(16, 4)
                                         : ByteView(header).subspan(24, 16));
}

class WireLink : public Link
{
  public:
    explicit WireLink(const LinkSettings& settings)
        : Link(settings)
    {
    }

  protected:
    void StartFrameLoss() override
    {
        m_frameLoss = Settings().frameLoss;
    }

    NetDeviceContainer MakeDevices(const NodeContainer& nodes) override
    {
        NetDeviceContainer devices;
        m_queues.resize(2UL * nodes.GetN());
        for (uint32_t i = 0; i < nodes.GetN(); ++i)
        {
            const auto device = m_devices.emplace_back(CreateObject<VirtualNetDevice>());
            device->SetAddress(Mac48Address::Allocate());
            device->SetMtu(Settings().mtu);
            device->SetSendCallback(
                [this,
                 i](const Ptr<Packet>& packet, const Address&, const Address&, uint16_t protocol) {
                    return Send(i, packet, protocol);
                });
            nodes.Get(i)->AddDevice(device);
            devices.Add(device);
        }
        return devices;
    }

  private:
    /// As ns-3's own point-to-point device has.
    static constexpr size_t QUEUE_PACKETS = 100;

    bool Send(size_t from, const Ptr<Packet>& packet, uint16_t protocol)
    {
        size_t to = 0;
        if (from == 0)
        {
            to = m_devices.size() == 2 ? 1 : IndexOf(DestinationOf(packet));
        }
        if (to >= m_devices.size())
        {
            return false;
        }

        Time sent = Simulator::Now();
        if (Settings().bitsPerSecond > 0)
        {
            std::list<Time>& queue = m_queues[from == 0 ? 2 * to : (2 * from) + 1];
            while (!queue.empty() && queue.front() <= sent)
            {
                queue.pop_front();
            }
            if (queue.size() > QUEUE_PACKETS)
            {
                return false;
            }
            sent = (queue.empty() ? sent : queue.back()) +
                   NanoSeconds(std::llround(packet->GetSize() * 8e9 / Settings().bitsPerSecond));
            queue.push_back(sent);
        }
        // A wire has no retries, so a lost frame is a lost packet.
        if (Happens(Settings().loss) || Happens(m_frameLoss))
        {
            return true;
        }
        const Ptr<VirtualNetDevice> receiver = m_devices[to];
        Simulator::ScheduleWithContext(
            receiver->GetNode()->GetId(),
            sent - Simulator::Now() + Settings().delay,
            [receiver, packet, protocol, source = m_devices[from]->GetAddress()] {
                receiver->Receive(packet,
                                  protocol,
                                  source,
                                  receiver->GetAddress(),
                                  NetDevice::PACKET_HOST);
            });
        return true;
    }

    std::vector<Ptr<VirtualNetDevice>> m_devices;
    /// For each wire and direction, when each waiting packet will have left.
    std::vector<std::list<Time>> m_queues;
    double m_frameLoss = 0;
};

} // namespace

std::shared_ptr<Link>
Link::NewWire(const LinkSettings& settings)
{
    return std::make_shared<WireLink>(settings);
}

} // namespace ns3::hipsec
