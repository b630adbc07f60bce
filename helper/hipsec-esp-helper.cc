// SPDX-License-Identifier: GPL-2.0-only

#include "hipsec-esp-helper.h"

#include "ns3/hipsec-input-error.h"
#include "ns3/hipsec-node-ip.h"
#include "ns3/hipsec-text.h"

#include <algorithm>

namespace ns3
{

using namespace hipsec;

namespace
{

Ptr<Esp>
EspOf(const Ptr<Node>& node)
{
    const auto esp = node->GetObject<Esp>();
    if (!esp)
    {
        throw InputError(
            Text("node ", node->GetId(), " has no ESP; call EspHelper::Install first"));
    }
    return esp;
}

SaKeys
ReadKey(const EspHelper::ManualKey& key, const Algorithm& suite, bool extendedSequence)
{
    if (key.spi < 256)
    {
        throw InputError(Text("SPI ", key.spi, " is reserved; give one of 256 or more"));
    }
    try
    {
        SaKeys keys{key.spi,
                    &suite,
                    FromHex(key.encryption),
                    FromHex(key.integrity),
                    extendedSequence};
        const PacketCipher checked(suite, keys.encryption, keys.integrity);
        return keys;
    }
    catch (const Malformed&)
    {
        throw InputError(Text("SPI ", key.spi, ": give its keys as pairs of hexadecimal digits"));
    }
}

Prefix
InnerOf(const EspHelper::ManualEnd& end)
{
    return end.inner.empty() ? Prefix::Host(IpAddress(end.address)) : Prefix::Parse(end.inner);
}

} // namespace

EspHelper::EspHelper()
{
    m_factory.SetTypeId(Esp::GetTypeId());
}

void
EspHelper::SetAttribute(const std::string& name, const AttributeValue& value)
{
    m_factory.Set(name, value);
}

void
EspHelper::Install(const NodeContainer& nodes) const
{
    for (auto node = nodes.Begin(); node != nodes.End(); ++node)
    {
        m_factory.Create<Esp>()->Install(*node);
    }
}

void
EspHelper::AddManualKeys(const ManualEnd& a,
                         const ManualEnd& b,
                         const std::string& cipher,
                         EspMode mode,
                         bool extendedSequence)
{
    const Algorithm& suite = Catalogue::Current().Get(cipher, {AlgorithmKind::EspSuite});
    for (const auto& [self, peer] : {std::pair{&a, &b}, std::pair{&b, &a}})
    {
        const SaKeys out = ReadKey(self->sendsWith, suite, extendedSequence);
        const SaKeys in = ReadKey(peer->sendsWith, suite, extendedSequence);
        const Protection protection{{InnerOf(*self), InnerOf(*peer)}, mode, {}};
        const Path path{{IpAddress(self->address)}, {IpAddress(peer->address)}};
        const Ptr<Esp> esp = EspOf(self->node);
        esp->AddPolicy({Esp::Action::Protect, protection});
        const Prefix& inner = protection.selector.local;
        if (inner.IsHost() && std::ranges::count(AddressesOf(self->node), inner.address) == 0)
        {
            esp->AddInnerAddress(inner.address);
        }
        esp->Apply({SaChange::Kind::AddInbound, protection, in, path});
        esp->Apply({SaChange::Kind::AddOutbound, protection, out, path});
    }
}

void
EspHelper::Bypass(const Ptr<Node>& node, const Selector& selector)
{
    EspOf(node)->AddPolicy({Esp::Action::Bypass, {selector, {}, {}}});
}

void
EspHelper::Discard(const Ptr<Node>& node, const Selector& selector)
{
    EspOf(node)->AddPolicy({Esp::Action::Discard, {selector, {}, {}}});
}

} // namespace ns3
