// SPDX-License-Identifier: GPL-2.0-only

#ifndef HIPSEC_TEST_TOPOLOGY_H
#define HIPSEC_TEST_TOPOLOGY_H

#include "hipsec-test-support.h"

#include "ns3/bulk-send-helper.h"
#include "ns3/hipsec-module.h"
#include "ns3/hipsec-testbed.h"
#include "ns3/inet-socket-address.h"
#include "ns3/internet-stack-helper.h"
#include "ns3/ipv4-address-helper.h"
#include "ns3/ipv4-static-routing-helper.h"
#include "ns3/packet-sink-helper.h"
#include "ns3/packet-sink.h"
#include "ns3/point-to-point-helper.h"
#include "ns3/simulator.h"
#include "ns3/string.h"
#include "ns3/uinteger.h"

namespace ns3::hipsec::test
{

/// Hosts around a router, each with two links to it, of which only the first is up.
struct Star
{
    explicit Star(uint32_t count, const std::string& profile = "ideal")
        : hosts(count)
    {
        InternetStackHelper internet;
        internet.SetRoutingHelper(Ipv4StaticRoutingHelper());
        internet.Install(NodeContainer(hosts, router));
        PointToPointHelper link;
        link.SetDeviceAttribute("DataRate", StringValue("10Mbps"));
        link.SetChannelAttribute("Delay", StringValue("5ms"));
        for (uint32_t i = 0; i < count; ++i)
        {
            for (const uint32_t interface : {1, 2})
            {
                Ipv4AddressHelper(Ipv4Address(AddressOf(i, interface).Get() - 1), "255.255.255.0")
                    .Assign(link.Install(hosts.Get(i), router.Get(0)));
                Down(i, interface);
            }
            Up(i, 1);
        }
        DeviceProfileHelper(profile).Install(hosts);
    }

    static Ipv4Address AddressOf(uint32_t host, uint32_t interface = 1)
    {
        return Ipv4Address(0x0a000001 + (host << 16) + (interface << 8));
    }

    void Down(uint32_t host, uint32_t interface) const
    {
        hosts.Get(host)->GetObject<Ipv4>()->SetDown(interface);
    }

    void Up(uint32_t host, uint32_t interface) const
    {
        const auto ip = hosts.Get(host)->GetObject<Ipv4>();
        ip->SetUp(interface);
        Ipv4StaticRoutingHelper().GetStaticRouting(ip)->SetDefaultRoute(
            Ipv4Address(AddressOf(host, interface).Get() + 1),
            interface,
            interface);
    }

    /// The router's end of a link dies, and the host's interface stays up.
    void Cut(uint32_t host, uint32_t interface) const
    {
        router.Get(0)->GetObject<Ipv4>()->SetDown((2 * host) + interface);
    }

    Ptr<Esp> EspOf(uint32_t host) const
    {
        return hosts.Get(host)->GetObject<Esp>();
    }

    static void Run(double seconds)
    {
        Simulator::Stop(Seconds(seconds));
        Simulator::Run();
    }

    SimulationScope scope{1, 1, nullptr};
    NodeContainer hosts;
    NodeContainer router{1};
};

/// Starts ns-3's BulkSend, and returns its sink.
inline Ptr<PacketSink>
Transfer(const Ptr<Node>& from, const Ptr<Node>& to, Ipv4Address address, uint64_t bytes)
{
    const InetSocketAddress server(address, 5001);
    BulkSendHelper sender("ns3::TcpSocketFactory", server);
    sender.SetAttribute("MaxBytes", UintegerValue(bytes));
    sender.Install(from);
    return DynamicCast<PacketSink>(
        PacketSinkHelper("ns3::TcpSocketFactory", server).Install(to).Get(0));
}

} // namespace ns3::hipsec::test

#endif // HIPSEC_TEST_TOPOLOGY_H
