// SPDX-License-Identifier: GPL-2.0-only

#include "hipsec-node-ip.h"

#include "ns3/ipv4-interface.h"
#include "ns3/ipv4-route.h"
#include "ns3/ipv4-routing-protocol.h"
#include "ns3/ipv4.h"
#include "ns3/ipv6-interface.h"
#include "ns3/ipv6-route.h"
#include "ns3/ipv6-routing-protocol.h"
#include "ns3/ipv6.h"

namespace ns3::hipsec
{
namespace
{

template <typename Ip, typename Header, typename Address>
auto
RouteTo(const Ptr<Node>& node, const Ptr<Packet>& packet, Address destination, const Header& base)
{
    Header header = base;
    header.SetDestination(destination);
    Socket::SocketErrno error{};
    const auto ip = node->GetObject<Ip>();
    return ip ? ip->GetRoutingProtocol()->RouteOutput(packet, header, nullptr, error) : nullptr;
}

Ptr<Ipv4Route>
Route4(const Ptr<Node>& node,
       const Ptr<Packet>& packet,
       const IpAddress& destination,
       uint8_t protocol)
{
    Ipv4Header header;
    header.SetProtocol(protocol);
    return RouteTo<Ipv4>(node, packet, destination.ToIpv4(), header);
}

Ptr<Ipv6Route>
Route6(const Ptr<Node>& node,
       const Ptr<Packet>& packet,
       const IpAddress& destination,
       uint8_t protocol)
{
    Ipv6Header header;
    header.SetNextHeader(protocol);
    return RouteTo<Ipv6>(node, packet, destination.ToIpv6(), header);
}

} // namespace

std::vector<IpAddress>
AddressesOf(const Ptr<Node>& node)
{
    std::vector<IpAddress> addresses;
    const auto ipv4 = node->GetObject<Ipv4>();
    for (uint32_t i = 0; ipv4 && i < ipv4->GetNInterfaces(); ++i)
    {
        for (uint32_t j = 0; ipv4->IsUp(i) && j < ipv4->GetNAddresses(i); ++j)
        {
            if (!ipv4->GetAddress(i, j).GetLocal().IsLocalhost())
            {
                addresses.emplace_back(ipv4->GetAddress(i, j).GetLocal());
            }
        }
    }
    const auto ipv6 = node->GetObject<Ipv6>();
    for (uint32_t i = 0; ipv6 && i < ipv6->GetNInterfaces(); ++i)
    {
        for (uint32_t j = 0; ipv6->IsUp(i) && j < ipv6->GetNAddresses(i); ++j)
        {
            if (ipv6->GetAddress(i, j).GetScope() == Ipv6InterfaceAddress::GLOBAL)
            {
                addresses.emplace_back(ipv6->GetAddress(i, j).GetAddress());
            }
        }
    }
    return addresses;
}

std::optional<IpAddress>
SourceAddress(const Ptr<Node>& node, const IpAddress& destination, uint8_t protocol)
{
    if (destination.IsV4())
    {
        const auto route = Route4(node, Create<Packet>(), destination, protocol);
        return route ? std::optional(IpAddress(route->GetSource())) : std::nullopt;
    }
    const auto route = Route6(node, Create<Packet>(), destination, protocol);
    return route ? std::optional(IpAddress(route->GetSource())) : std::nullopt;
}

void
SendIp(const Ptr<Node>& node, const Ptr<Packet>& packet, const Path& path, uint8_t protocol)
{
    const IpAddress& from = path.local.address;
    const IpAddress& to = path.remote.address;
    if (to.IsV4())
    {
        if (const auto route = Route4(node, packet, to, protocol))
        {
            node->GetObject<Ipv4>()->Send(packet, from.ToIpv4(), to.ToIpv4(), protocol, route);
        }
    }
    else if (const auto route = Route6(node, packet, to, protocol))
    {
        node->GetObject<Ipv6>()->Send(packet, from.ToIpv6(), to.ToIpv6(), protocol, route);
    }
}

Bytes
BytesOf(const Ptr<const Packet>& packet)
{
    Bytes bytes(packet->GetSize());
    packet->CopyData(bytes.data(), bytes.size());
    return bytes;
}

TypeId
IpReceiver::GetTypeId()
{
    static const TypeId tid =
        TypeId("ns3::hipsec::IpReceiver").SetParent<IpL4Protocol>().SetGroupName("Hipsec");
    return tid;
}

void
IpReceiver::Install(const Ptr<Node>& node, uint8_t protocol, Handler handler)
{
    const auto receiver = CreateObject<IpReceiver>();
    receiver->m_protocol = protocol;
    receiver->m_handler = std::move(handler);
    if (const auto ipv4 = node->GetObject<Ipv4>())
    {
        ipv4->Insert(receiver);
    }
    if (const auto ipv6 = node->GetObject<Ipv6>())
    {
        ipv6->Insert(receiver);
    }
}

int
IpReceiver::GetProtocolNumber() const
{
    return m_protocol;
}

IpL4Protocol::RxStatus
IpReceiver::Receive(Ptr<Packet> packet, const Ipv4Header& header, Ptr<Ipv4Interface> /*interface*/)
{
    m_handler(packet, {{IpAddress(header.GetDestination())}, {IpAddress(header.GetSource())}});
    return RX_OK;
}

IpL4Protocol::RxStatus
IpReceiver::Receive(Ptr<Packet> packet, const Ipv6Header& header, Ptr<Ipv6Interface> /*interface*/)
{
    m_handler(packet, {{IpAddress(header.GetDestination())}, {IpAddress(header.GetSource())}});
    return RX_OK;
}

} // namespace ns3::hipsec
