// SPDX-License-Identifier: GPL-2.0-only

#include "hipsec-wlan.h"

#include "ns3/boolean.h"
#include "ns3/hipsec-seed.h"
#include "ns3/string.h"

namespace ns3::hipsec
{
namespace
{

// Subnets. Router k's access link is 1 + k.
constexpr uint8_t FIRST_UPLINK = 100;
constexpr uint8_t SERVERS = 200;
constexpr uint8_t COORDINATOR = 201;

} // namespace

void
Wlan::Wire(Testbed& bed, const Settings& settings)
{
    const Ptr<Node> gateway = bed.GetNode(0);
    const Time delay = settings.Span("wlan.backbone_delay");
    server = bed.AddNode("server");
    LinkSettings wire;
    wire.mtu = settings.Count("link.mtu");
    wire.bitsPerSecond = settings.Is("wlan.client", "dmz") ? settings.Rate("wlan.dmz_rate") : 0;
    const auto core = Link::Install(wire, NodeContainer(gateway, server), SERVERS);
    serverAddress = core->GetAddress(1);
    m_servers = serverAddress.ToString();
    core->Extend(bed.AddNode("coordinator", "responder", true), Time(), COORDINATOR);

    const NodeContainer clients = bed.GetNodes("initiator");
    for (uint32_t k = 0; k < settings.Count("wlan.routers"); ++k)
    {
        const Ptr<Node> router = bed.AddNode("router", "router", true);
        const auto uplink = core->Extend(router, delay, FIRST_UPLINK + k);
        const auto access =
            Link::Install(bed.GetLinkSettings(), NodeContainer(router, clients), 1 + k);
        uplink->RouteTo(*access);
        bed.AddLink(access);
        for (uint32_t i = 1; i <= clients.GetN(); ++i)
        {
            access->Detach(i);
        }
    }
}

void
Wlan::InstallMiddleboxes(Testbed& bed, const Settings& settings)
{
    HipFirewallHelper helper;
    helper.SetAttribute("Lookup", StringValue(settings.Get("firewall.lookup")));
    helper.SetAttribute("Signatures", BooleanValue(settings.Is("firewall.check", "signature")));
    helper.SetAttribute("Challenge", BooleanValue(settings.Is("firewall.check", "challenge")));
    helper.SetAttribute("SyncPeriod", TimeValue(settings.Span("firewall.sync")));
    helper.SetAttribute("OnDemand", BooleanValue(settings.Flag("firewall.on_demand")));
    helper.SetAttribute("Crypto", StringValue(settings.Get("crypto")));
    coordinator = helper.InstallCoordinator(bed.GetNodes("coordinator").Get(0));

    // Other subscribers, who are absent, stand first in the list. Their keys are of the same size.
    const NodeContainer clients = bed.GetNodes("initiator");
    const bool hip = settings.Is("wlan.client", "hip");
    auto other = PolicyCoordinator::Allowing(Ipv6Address::ConvertFrom(bed.ResponderName()));
    const auto random = RandomFor("subscribers");
    for (uint32_t i = hip ? clients.GetN() : 0; i < settings.Count("firewall.rules"); ++i)
    {
        other.hit = IpAddress(Concat({other.hit.View().first(4), random->Take(12)}));
        coordinator->Apply(other);
    }

    const HipProxyHelper proxy(bed.GetNode(0), m_servers);
    for (uint32_t i = 0; hip && i < clients.GetN(); ++i)
    {
        proxy.AddClient(clients.Get(i));
    }
    const NodeContainer routers = bed.GetNodes("router");
    for (uint32_t k = 0; k < routers.GetN(); ++k)
    {
        const Link& access = bed.GetLink(k);
        firewalls.push_back(helper.Install(access.GetDevice(0)));
        if (settings.Is("wlan.client", "proxy"))
        {
            proxy.AddLegacyNetwork(routers.Get(k), access.GetPrefix());
        }
        if (settings.Is("wlan.client", "dmz"))
        {
            firewalls.back()->AllowCleartext(m_servers);
        }
    }
}

} // namespace ns3::hipsec
