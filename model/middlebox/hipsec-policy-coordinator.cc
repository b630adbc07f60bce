// SPDX-License-Identifier: GPL-2.0-only

#include "hipsec-policy-coordinator.h"

#include "ns3/hipsec-hip-identity.h"
#include "ns3/hipsec-node-ip.h"
#include "ns3/inet-socket-address.h"
#include "ns3/inet6-socket-address.h"
#include "ns3/ipv4.h"
#include "ns3/udp-socket-factory.h"

namespace ns3
{

using namespace hipsec;
using middlebox::ListChange;

NS_OBJECT_ENSURE_REGISTERED(PolicyCoordinator);

namespace
{

/// So that an answer needs no fragments.
constexpr size_t PAGE_BYTES = 1100;

} // namespace

TypeId
PolicyCoordinator::GetTypeId()
{
    static const TypeId tid =
        TypeId("ns3::PolicyCoordinator").SetParent<Object>().SetGroupName("Hipsec");
    return tid;
}

void
PolicyCoordinator::Install(Ptr<Node> node)
{
    const auto hip = HipProtocol::Require(node);
    const bool v4 = node->GetObject<Ipv4>() != nullptr;
    m_address = v4 ? IpAddress(hip->GetInnerIpv4()) : IpAddress(hip->GetHit());
    m_socket = Socket::CreateSocket(node, UdpSocketFactory::GetTypeId());
    m_socket->Bind(v4 ? Address(InetSocketAddress(PORT)) : Address(Inet6SocketAddress(PORT)));
    m_socket->SetRecvCallback(MakeCallback(&PolicyCoordinator::Answer, this));
    node->AggregateObject(this);
}

void
PolicyCoordinator::DoDispose()
{
    m_socket = nullptr;
    Object::DoDispose();
}

void
PolicyCoordinator::AddRouter(const Ptr<Node>& router)
{
    const auto hip = HipProtocol::Require(router);
    m_routers.insert({IpAddress(hip->GetInnerIpv4()), IpAddress(hip->GetHit())});
}

ListChange
PolicyCoordinator::Allowing(Ipv6Address hit)
{
    const Directory::Entry* host = Directory::Get().Find(IpAddress(hit));
    const Algorithm* scheme = host != nullptr ? host->key.algorithm : nullptr;
    const bool signs = scheme != nullptr && scheme->kind == AlgorithmKind::Signature;
    return {IpAddress(hit), true, signs ? hip::EncodeHostId(2, host->key) : Bytes()};
}

void
PolicyCoordinator::Allow(Ipv6Address hit)
{
    Apply(Allowing(hit));
}

void
PolicyCoordinator::Revoke(Ipv6Address hit)
{
    Apply({IpAddress(hit), false});
}

void
PolicyCoordinator::Apply(ListChange change)
{
    m_changes.push_back(std::move(change));
}

Address
PolicyCoordinator::GetAddress() const
{
    return m_address.IsV4() ? Address(InetSocketAddress(m_address.ToIpv4(), PORT))
                            : Address(Inet6SocketAddress(m_address.ToIpv6(), PORT));
}

void
PolicyCoordinator::Answer(Ptr<Socket> socket)
{
    Address from;
    const Bytes request = BytesOf(socket->RecvFrom(from));
    if (request.size() != 5)
    {
        return;
    }
    // ESP lets no packet from an inner address in, unless it is that host's.
    const IpAddress router = m_address.IsV4()
                                 ? IpAddress(InetSocketAddress::ConvertFrom(from).GetIpv4())
                                 : IpAddress(Inet6SocketAddress::ConvertFrom(from).GetIpv6());
    const size_t first = Reader(request).U32();
    Bytes page = Writer().U32(first).Take();
    if (m_routers.contains(router))
    {
        page = Writer().Put(page).U32(m_changes.size()).Take();
        for (size_t i = first; i < m_changes.size(); ++i)
        {
            const ListChange& change = m_changes[i];
            const ByteView key = request[4] != 0 ? change.hostId : ByteView();
            const Bytes entry = Writer()
                                    .U8(change.allowed ? 1 : 0)
                                    .Put(change.hit.View())
                                    .U16(key.size())
                                    .Put(key)
                                    .Take();
            if (i > first && page.size() + entry.size() > PAGE_BYTES)
            {
                break;
            }
            page.insert(page.end(), entry.begin(), entry.end());
        }
    }
    socket->SendTo(page.data(), page.size(), 0, from);
}

PolicyCoordinator::Page
PolicyCoordinator::Page::Parse(ByteView bytes)
{
    Reader in(bytes);
    Page page;
    page.first = in.U32();
    page.total = in.Left() > 0 ? std::optional(in.U32()) : std::nullopt;
    while (in.Left() > 0)
    {
        const bool allowed = in.U8() != 0;
        page.changes.push_back({IpAddress(in.Get(16)), allowed, Copy(in.Get(in.U16()))});
    }
    return page;
}

} // namespace ns3
