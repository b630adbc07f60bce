// SPDX-License-Identifier: GPL-2.0-only

// Packets on their way in (RFC 4301 section 5.2).

#include "hipsec-carried-tags.h"
#include "hipsec-esp.h"
#include "hipsec-ip-vetting.h"

#include "ns3/hipsec-seed.h"
#include "ns3/inet-socket-address.h"
#include "ns3/object-map.h"
#include "ns3/simulator.h"
#include "ns3/tcp-l4-protocol.h"
#include "ns3/udp-l4-protocol.h"

namespace ns3
{

using namespace hipsec;

namespace
{

constexpr uint64_t STACK_LANE = (1ULL << 61) | 1;

bool
HasIpv4Socket(const Ptr<Node>& node, uint8_t protocol, uint16_t port)
{
    ObjectMapValue sockets;
    protocol == ip::TCP ? node->GetObject<TcpL4Protocol>()->GetAttribute("SocketList", sockets)
                        : node->GetObject<UdpL4Protocol>()->GetAttribute("SocketList", sockets);
    return std::any_of(sockets.Begin(), sockets.End(), [port](const auto& entry) {
        Address name;
        DynamicCast<Socket>(entry.second)->GetSockName(name);
        return InetSocketAddress::IsMatchingType(name) &&
               InetSocketAddress::ConvertFrom(name).GetPort() == port;
    });
}

} // namespace

void
Esp::Admit(const Ptr<const Packet>& packet, const std::function<void()>& letIn)
{
    if (m_power->IsFlat())
    {
        Drop(packet, EspDrop::BatteryFlat);
        return;
    }
    const auto summary = Summarise(packet);
    // A sleeping device gets its packets when it next wakes, and broadcasts not at all.
    if (const Time wait = m_power->UntilAwake(); wait.IsStrictlyPositive())
    {
        if (summary && summary->destination.address.IsRoutable())
        {
            Simulator::Schedule(wait, [this, packet, letIn] { Admit(packet, letIn); });
        }
        return;
    }
    m_power->Wake();
    const Action action = !summary              ? Action::Discard
                          : summary->IsExempt() ? Action::Bypass
                                                : Decide(summary->Inbound()).action;
    if (action != Action::Bypass)
    {
        Drop(packet, action == Action::Protect ? EspDrop::Cleartext : EspDrop::Discarded);
    }
    else
    {
        CrossStack(packet, STACK_LANE, letIn);
    }
}

// RFC 3948 section 2.
void
Esp::ReceiveUdp(const Ptr<Packet>& packet, const Path& path)
{
    std::array<uint8_t, 4> start{};
    const size_t length = packet->CopyData(start.data(), start.size());
    if (length == 1 && start[0] == ip::NAT_KEEPALIVE)
    {
        return;
    }
    if (length < start.size() || Reader(start).U32() != 0)
    {
        Receive(packet);
    }
    else if (m_keying.notEsp)
    {
        m_keying.notEsp(packet, path);
    }
}

void
Esp::Receive(const Ptr<Packet>& packet)
{
    std::array<uint8_t, 4> spi{};
    packet->CopyData(spi.data(), spi.size());
    const auto known = m_inbound.find(Reader(spi).U32());
    const auto result = std::make_shared<std::variant<Bytes, EspDrop>>();
    auto open = [this, packet, result] {
        *result = Decapsulate(BytesOf(packet));
        return TakeWork();
    };
    auto deliver = [this, packet, result](const DeviceCpu::Report&) {
        if (const auto* reason = std::get_if<EspDrop>(result.get()))
        {
            Drop(packet, *reason);
            return;
        }
        const Bytes& bytes = std::get<Bytes>(*result);
        const auto inner = Create<Packet>(bytes.data(), bytes.size());
        UnpackTags(*packet, *inner);
        m_rxTrace(inner);
        m_tap->Deliver(inner, bytes[0] >> 4 == 4);
    };
    // An SA that is missing now may be among the outputs of a job ahead in the queue.
    Submit(packet,
           {std::move(open),
            std::move(deliver),
            {},
            known == m_inbound.end() ? STACK_LANE : known->second.tunnel.lane + 1});
}

std::variant<Bytes, EspDrop>
Esp::Decapsulate(Bytes bytes)
{
    if (bytes.size() < PacketCipher::HEADER_BYTES)
    {
        return EspDrop::Truncated;
    }
    const auto found = m_inbound.find(Reader(bytes).U32());
    if (found == m_inbound.end())
    {
        return EspDrop::UnknownSpi;
    }
    auto& [sa, tunnel, age] = found->second;
    if (IsExpired(age))
    {
        return EspDrop::Expired;
    }
    const auto opened = sa.Open(*m_meter, bytes);
    if (const auto* reason = std::get_if<EspDrop>(&opened))
    {
        return *reason;
    }
    const auto [nextHeader, payload] = std::get<InboundSa::Opened>(opened);

    tunnel.activity.received = Duration(Simulator::Now().GetNanoSeconds());
    AgeCredit(tunnel);
    tunnel.credit += static_cast<double>(bytes.size());
    if (!tunnel.waiting.empty())
    {
        Simulator::ScheduleNow([this, &owner = tunnel] { Flush(owner); });
    }
    const auto used = std::ranges::find(tunnel.inbound, found->first);
    std::rotate(used, used + 1, tunnel.inbound.end());
    if (nextHeader == ip::NO_NEXT_HEADER)
    {
        return EspDrop::Discarded; // a dummy (RFC 4303 section 2.6)
    }

    const Selector& selector = tunnel.protection.selector;
    Bytes inner;
    if (tunnel.protection.mode == EspMode::Tunnel)
    {
        inner = nextHeader == ip::IPV4 || nextHeader == ip::IPV6 ? Copy(payload) : Bytes();
    }
    else if (tunnel.alias && IsForAlias(tunnel, nextHeader, payload))
    {
        inner = ip::Build(tunnel.alias->remote.address,
                          tunnel.alias->local.address,
                          nextHeader,
                          payload);
        if (m_checksums)
        {
            ip::Readdress(nextHeader,
                          std::span(inner).last(payload.size()),
                          selector,
                          *tunnel.alias);
        }
    }
    else
    {
        inner = ip::Build(selector.remote.address, selector.local.address, nextHeader, payload);
    }
    age.bytes += inner.size();
    try
    {
        const Flow flow = ip::Summary::Of(inner).Inbound();
        if (!selector.Matches(flow) && !(tunnel.alias && tunnel.alias->Matches(flow)))
        {
            return EspDrop::WrongSelector;
        }
        if (IsEmulating())
        {
            ip::Vet(inner, !m_tap->IsOwn(flow.local.address));
        }
        if (!m_policies.empty() && Decide(flow).action == Action::Discard)
        {
            return EspDrop::Discarded;
        }
        return inner;
    }
    catch (const Malformed&)
    {
        return EspDrop::WrongSelector;
    }
}

// BEET does not say whether the sender used a HIT or an LSI. It goes to whoever is listening.
bool
Esp::IsForAlias(Tunnel& tunnel, uint8_t protocol, ByteView segment) const
{
    if (!m_hasIpv6 || protocol == ip::ICMP)
    {
        return true;
    }
    if (!m_hasIpv4 || (protocol != ip::TCP && protocol != ip::UDP) || segment.size() < 4)
    {
        return false;
    }
    const uint16_t port = Reader(segment.subspan(2)).U16();
    const auto known = tunnel.usesAlias.find((protocol << 16) | port);
    if (known != tunnel.usesAlias.end())
    {
        return known->second;
    }
    const bool listening = HasIpv4Socket(m_node, protocol, port);
    if (listening)
    {
        tunnel.usesAlias[(protocol << 16) | port] = true;
    }
    return listening;
}

} // namespace ns3
