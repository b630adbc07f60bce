// SPDX-License-Identifier: GPL-2.0-only

// A protected packet crosses ns-3's IP layer twice at each end, which is much of what it costs to
// simulate. These leave out the crossings that change nothing, for TCP and ESP in IPv4.

#include "hipsec-ip-tap.h"

#include "ns3/ipv4-interface.h"
#include "ns3/ipv4-l3-protocol.h"
#include "ns3/ipv4-route.h"
#include "ns3/tcp-l4-protocol.h"

#include <algorithm>

namespace ns3::hipsec
{
namespace
{

constexpr size_t HEADER_BYTES = ip::HeaderBytes(true);

/// The header of a whole packet of this protocol, without options or padding.
std::optional<Ipv4Header>
SimpleHeader(const Packet& packet, uint8_t protocol)
{
    std::array<uint8_t, HEADER_BYTES> bytes{};
    packet.CopyData(bytes.data(), bytes.size());
    auto word = [&](size_t at) { return boost::endian::load_big_u32(&bytes.at(at)); };
    if (bytes[0] != 0x45 || (word(0) & 0xffff) != packet.GetSize() || (word(4) & 0x3fff) != 0 ||
        bytes[9] != protocol)
    {
        return std::nullopt;
    }
    Ipv4Header header;
    header.SetTos(bytes[1]);
    header.SetProtocol(protocol);
    header.SetSource(Ipv4Address(word(12)));
    header.SetDestination(Ipv4Address(word(16)));
    return header;
}

} // namespace

void
IpTap::TakeShortcuts(std::function<void(const Ptr<Packet>&)> esp)
{
    if (!m_ipv4)
    {
        return;
    }
    m_espShortcut = std::move(esp);
    m_interface4 = m_ipv4->GetInterface(m_ipv4->GetInterfaceForDevice(m_device));
    m_tcp = m_node->GetObject<TcpL4Protocol>();
    m_tcp->SetDownTarget([this, down = m_tcp->GetDownTarget()](const Ptr<Packet>& packet,
                                                               Ipv4Address source,
                                                               Ipv4Address destination,
                                                               uint8_t protocol,
                                                               const Ptr<Ipv4Route>& route) {
        if (!route || route->GetOutputDevice() != m_device)
        {
            down(packet, source, destination, protocol, route);
            return;
        }
        Ipv4Header header;
        header.SetSource(source);
        header.SetDestination(destination);
        header.SetProtocol(protocol);
        header.SetPayloadSize(packet->GetSize());
        header.SetTtl(64);
        packet->AddHeader(header);
        m_hooks.outbound(packet);
    });
}

bool
IpTap::ShortcutToEsp(const Ptr<NetDevice>& device, const Packet& packet) const
{
    const auto header = m_espShortcut ? SimpleHeader(packet, ip::ESP) : std::nullopt;
    if (!header || !HasAddress(IpAddress(header->GetDestination())) ||
        !m_ipv4->IsUp(m_ipv4->GetInterfaceForDevice(device)))
    {
        return false;
    }
    const Ptr<Packet> payload = packet.Copy();
    payload->RemoveAtStart(HEADER_BYTES);
    m_espShortcut(payload);
    return true;
}

bool
IpTap::ShortcutToTcp(const Ptr<Packet>& packet) const
{
    const auto header = m_tcp ? SimpleHeader(*packet, ip::TCP) : std::nullopt;
    if (!header ||
        !(std::ranges::count(m_innerAddresses, IpAddress(header->GetDestination())) > 0 ||
          HasAddress(IpAddress(header->GetDestination()))))
    {
        return false;
    }
    packet->RemoveAtStart(HEADER_BYTES);
    m_tcp->Receive(packet, *header, m_interface4);
    return true;
}

} // namespace ns3::hipsec
