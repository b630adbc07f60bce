// SPDX-License-Identifier: GPL-2.0-only

#include "hipsec-trust-helper.h"

#include "ns3/hipsec-input-error.h"
#include "ns3/hipsec-pem.h"
#include "ns3/hipsec-seed.h"
#include "ns3/hipsec-text.h"
#include "ns3/string.h"

namespace ns3
{

using namespace hipsec;

namespace
{

IpAddress
FirstAddress(const Ptr<Node>& node)
{
    RequireDevice(node);
    const auto addresses = AddressesOf(node);
    if (addresses.empty())
    {
        throw InputError(
            Text("node ", node->GetId(), " has no IP address to serve at; assign addresses first"));
    }
    return addresses[0];
}

void
AddAddresses(const Ptr<DnsServer>& dns, const std::string& name, const Ptr<Node>& node)
{
    for (const IpAddress& address : AddressesOf(node))
    {
        dns->Add(name, address.IsV4() ? dns::Type::A : dns::Type::Aaaa, address.View());
    }
}

} // namespace

void
TrustHelper::SetTtl(Time ttl)
{
    if (ttl.IsStrictlyNegative() || ttl > Seconds(INT32_MAX))
    {
        throw InputError("a TTL is from 0 to 68 years");
    }
    m_ttl = ttl;
}

void
TrustHelper::SetNameServer(const Address& address,
                           const std::string& zone,
                           const std::string& keyName,
                           const std::string& secret)
{
    dns::TsigKey::Read(keyName, secret);
    m_outside = IpAddress(address);
    m_zone = zone;
    m_keyName = keyName;
    m_secret = secret;
}

TrustHelper::Servers
TrustHelper::Install(const Ptr<Node>& authority, const Ptr<Node>& nameServer) const
{
    const Ptr<Node> dnsNode = nameServer ? nameServer : authority;
    const Directory::Services services{m_outside ? *m_outside : FirstAddress(dnsNode),
                                       FirstAddress(authority),
                                       "authority." + m_zone,
                                       m_ttl};
    Directory::Get().SetServices(services);
    const StringValue secret(m_outside ? m_secret : ToBase64(RandomFor("TSIG")->Take(32)));
    Servers servers;
    if (!m_outside)
    {
        servers.dns =
            CreateObjectWithAttributes<DnsServer>("Secret", secret, "Ttl", TimeValue(m_ttl));
        AddAddresses(servers.dns, services.name, authority);
        dnsNode->AddApplication(servers.dns);
    }
    servers.kgc = CreateObjectWithAttributes<KeyGenerationCentre>("Zone",
                                                                  StringValue(m_zone),
                                                                  "KeyName",
                                                                  StringValue(m_keyName),
                                                                  "Secret",
                                                                  secret);
    servers.ca = CreateObject<CertificateAuthority>();
    authority->AddApplication(servers.kgc);
    authority->AddApplication(servers.ca);
    return servers;
}

void
TrustHelper::Servers::Publish(const HitContainer& hosts) const
{
    if (!dns)
    {
        throw InputError(
            "the DNS server is outside the simulation; add HipProtocol::GetDnsRecord there");
    }
    for (uint32_t i = 0; i < hosts.GetN(); ++i)
    {
        const auto node = hosts.Get(i)->GetObject<Node>();
        AddAddresses(dns, HostNameOf(node), node);
        dns->Add(HostNameOf(node), dns::Type::Hip, hosts.Get(i)->GetDnsRecord());
    }
}

} // namespace ns3
