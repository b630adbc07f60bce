// SPDX-License-Identifier: GPL-2.0-only

#include "hipsec-baseline.h"

#include "ns3/inet-socket-address.h"
#include "ns3/internet-stack-helper.h"
#include "ns3/ipv4-address-helper.h"
#include "ns3/point-to-point-helper.h"
#include "ns3/simulator.h"
#include "ns3/udp-socket-factory.h"

#include <array>

namespace ns3::hipsec
{

uint32_t
RunBareExchange(const std::vector<uint32_t>& sizes)
{
    constexpr uint32_t HEADER_BYTES = 28;
    constexpr uint16_t PORT = 500;
    const NodeContainer nodes(2);
    InternetStackHelper internet;
    internet.SetIpv6StackInstall(false);
    internet.Install(nodes);
    const auto addresses =
        Ipv4AddressHelper("10.1.0.0", "255.255.0.0").Assign(PointToPointHelper().Install(nodes));
    std::array<Ptr<Socket>, 2> sockets;
    uint32_t arrived = 0;
    auto send = [&] {
        if (arrived < sizes.size())
        {
            sockets.at(arrived % 2)->Send(Create<Packet>(sizes[arrived] - HEADER_BYTES));
        }
    };
    for (const uint32_t i : {0, 1})
    {
        sockets.at(i) = Socket::CreateSocket(nodes.Get(i), UdpSocketFactory::GetTypeId());
        sockets.at(i)->Bind(InetSocketAddress(Ipv4Address::GetAny(), PORT));
        sockets.at(i)->Connect(InetSocketAddress(addresses.GetAddress(1 - i), PORT));
        sockets.at(i)->SetRecvCallback([&](const Ptr<Socket>& socket) {
            socket->Recv();
            ++arrived;
            send();
        });
    }
    Simulator::Schedule(MilliSeconds(1), send);
    Simulator::Run();
    Simulator::Destroy();
    return arrived;
}

} // namespace ns3::hipsec
