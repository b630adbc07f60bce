// SPDX-License-Identifier: GPL-2.0-only

#include "hipsec-middlebox-helper.h"

namespace ns3
{

using namespace hipsec;

HipFirewallHelper::HipFirewallHelper()
{
    m_factory.SetTypeId(HipFirewall::GetTypeId());
}

void
HipFirewallHelper::SetAttribute(const std::string& name, const AttributeValue& value)
{
    m_factory.Set(name, value);
}

Ptr<PolicyCoordinator>
HipFirewallHelper::InstallCoordinator(const Ptr<Node>& node)
{
    const auto coordinator = CreateObject<PolicyCoordinator>();
    coordinator->Install(node);
    return m_coordinator = coordinator;
}

Ptr<HipFirewall>
HipFirewallHelper::Install(const NetDeviceContainer& access) const
{
    if (access.GetN() == 0)
    {
        throw InputError("a firewall needs the router's devices that face its clients");
    }
    const Ptr<Node> router = access.Get(0)->GetNode();
    const auto firewall = m_factory.Create<HipFirewall>();
    firewall->Install(router, {access.Begin(), access.End()});
    if (m_coordinator)
    {
        m_coordinator->AddRouter(router);
        firewall->Follow(m_coordinator);
    }
    return firewall;
}

HipProxyHelper::HipProxyHelper(const Ptr<Node>& proxy, std::string servers)
    : m_proxy(HipProtocol::Require(proxy)),
      m_servers(std::move(servers))
{
}

void
HipProxyHelper::AddClient(const Ptr<Node>& client) const
{
    AddLegacyNetwork(client, IpAddress(HipProtocol::Require(client)->GetInnerIpv4()).ToString());
}

void
HipProxyHelper::AddLegacyNetwork(const Ptr<Node>& router, const std::string& prefix) const
{
    const auto hip = HipProtocol::Require(router);
    hip->AddTunnel(prefix, m_servers, m_proxy->GetName());
    m_proxy->AddTunnel(m_servers, prefix, hip->GetName());
    if (const auto firewall = router->GetObject<HipFirewall>())
    {
        firewall->AllowCleartext(m_servers);
    }
}

} // namespace ns3
