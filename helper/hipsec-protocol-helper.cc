// SPDX-License-Identifier: GPL-2.0-only

#include "hipsec-protocol-helper.h"

#include "hipsec-capture.h"

namespace ns3
{

KeyManagerHelper::KeyManagerHelper(TypeId protocol)
{
    m_factory.SetTypeId(protocol);
}

void
KeyManagerHelper::SetAttribute(const std::string& name, const AttributeValue& value)
{
    // The factory's search for a name costs more than the handshake that follows, so it is done
    // once.
    static std::map<std::pair<TypeId, std::string>, TypeId::AttributeInformation> known;
    const TypeId type = m_factory.GetTypeId();
    const auto [entry, isNew] = known.try_emplace({type, name});
    const TypeId::AttributeInformation& attribute = entry->second;
    if (isNew)
    {
        type.LookupAttributeByName(name, &entry->second);
    }
    if (const auto valid = attribute.checker ? attribute.checker->CreateValidValue(value) : nullptr)
    {
        m_values.emplace_back(attribute.accessor, valid);
        return;
    }
    m_factory.Set(name, value); // which says what is wrong
}

Ptr<KeyManager>
KeyManagerHelper::InstallOn(const Ptr<Node>& node) const
{
    const auto manager = m_factory.Create<KeyManager>();
    for (const auto& [accessor, value] : m_values)
    {
        accessor->Set(PeekPointer(manager), *value);
    }
    manager->Install(node);
    return manager;
}

int64_t
KeyManagerHelper::AssignStreams(const NodeContainer& nodes, int64_t stream)
{
    int64_t used = 0;
    for (auto node = nodes.Begin(); node != nodes.End(); ++node)
    {
        if (const auto manager = (*node)->GetObject<KeyManager>())
        {
            used += manager->AssignStreams(stream + used);
        }
    }
    return used;
}

void
KeyManagerHelper::EnablePcap(const std::string& prefix, const NodeContainer& nodes)
{
    for (auto node = nodes.Begin(); node != nodes.End(); ++node)
    {
        hipsec::CapturePackets(prefix + "-" + std::to_string((*node)->GetId()) + ".pcap", *node);
    }
    hipsec::CaptureKeys(prefix + "-keys", nodes);
}

void
HitContainer::Add(Ptr<HipProtocol> host)
{
    m_hosts.push_back(host);
}

uint32_t
HitContainer::GetN() const
{
    return m_hosts.size();
}

Ptr<HipProtocol>
HitContainer::Get(uint32_t i) const
{
    return m_hosts.at(i);
}

Ipv6Address
HitContainer::GetAddress(uint32_t i) const
{
    return Get(i)->GetHit();
}

Ipv4Address
HitContainer::GetLsi(uint32_t i) const
{
    return Get(i)->GetInnerIpv4();
}

HipHelper::HipHelper()
    : KeyManagerHelper(HipProtocol::GetTypeId())
{
}

HitContainer
HipHelper::Install(const NodeContainer& nodes) const
{
    HitContainer hits;
    for (auto node = nodes.Begin(); node != nodes.End(); ++node)
    {
        hits.Add(DynamicCast<HipProtocol>(InstallOn(*node)));
    }
    return hits;
}

IkeHelper::IkeHelper()
    : KeyManagerHelper(IkeProtocol::GetTypeId())
{
}

std::vector<Ptr<IkeProtocol>>
IkeHelper::Install(const NodeContainer& nodes) const
{
    std::vector<Ptr<IkeProtocol>> peers;
    for (auto node = nodes.Begin(); node != nodes.End(); ++node)
    {
        peers.push_back(DynamicCast<IkeProtocol>(InstallOn(*node)));
    }
    return peers;
}

} // namespace ns3
