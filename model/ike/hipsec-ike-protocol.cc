// SPDX-License-Identifier: GPL-2.0-only

#include "hipsec-ike-protocol.h"

#include "hipsec-ikev1-core.h"

#include "ns3/hipsec-directory.h"
#include "ns3/hipsec-input-error.h"
#include "ns3/hipsec-node-ip.h"
#include "ns3/hipsec-text.h"
#include "ns3/string.h"
#include "ns3/uinteger.h"

namespace ns3
{

using namespace hipsec;

NS_OBJECT_ENSURE_REGISTERED(IkeProtocol);

namespace
{

/// SHA-256, unless the signature is tied to another hash (RFC 2409 section 5.1, RFC 4754 section
/// 4).
const Algorithm&
HashFor(const Algorithm& auth)
{
    return auth.hash != nullptr ? *auth.hash : Catalogue::Builtin().Get("sha256");
}

const Directory::Entry*
Lookup(const ike::Identity& identity)
{
    const auto address = identity.AsAddress();
    return address ? Directory::Get().Find(*address) : nullptr;
}

/// Any known node may connect to us, but whom we called must be who answers.
bool
Authorise(const ike::Identity& identity, const IpAddress& address, bool weInitiated)
{
    const auto* proven = Lookup(identity);
    const auto* called = Directory::Get().Find(address);
    return proven != nullptr &&
           (!weInitiated || (called != nullptr && called->node == proven->node));
}

} // namespace

TypeId
IkeProtocol::GetTypeId()
{
    constexpr auto AT_INSTALL = TypeId::ATTR_GET | TypeId::ATTR_CONSTRUCT;
    static const TypeId tid =
        TypeId("ns3::IkeProtocol")
            .SetParent<KeyManager>()
            .SetGroupName("Hipsec")
            .AddConstructor<IkeProtocol>()
            .AddAttribute("Version",
                          "1 for RFC 2409.",
                          AT_INSTALL,
                          UintegerValue(1),
                          MakeUintegerAccessor(&IkeProtocol::m_version),
                          MakeUintegerChecker<uint32_t>(1, 1))
            .AddAttribute("PreSharedKey",
                          "The secret, if Identity is psk.",
                          AT_INSTALL,
                          StringValue("a key for simulations"),
                          MakeStringAccessor(&IkeProtocol::m_preSharedKey),
                          MakeStringChecker())
            .AddAttribute("Lifetime",
                          "How long an IKE SA lives.",
                          AT_INSTALL,
                          TimeValue(Hours(8)),
                          MakeTimeAccessor(&IkeProtocol::m_lifetime),
                          MakeTimeChecker(Seconds(1)))
            .AddAttribute("HalfOpenLimit",
                          "How many exchanges that others began may be unfinished at once.",
                          AT_INSTALL,
                          UintegerValue(65536),
                          MakeUintegerAccessor(&IkeProtocol::m_halfOpenLimit),
                          MakeUintegerChecker<uint32_t>(1));
    return tid;
}

KeyManager::Setup
IkeProtocol::Start(Meter& meter)
{
    const Choices& choices = GetChoices();
    const auto addresses = AddressesOf(GetNode());
    if (addresses.empty())
    {
        throw InputError(
            Text("node ",
                 GetNode()->GetId(),
                 " has no IP address, which IKE needs as its identity; assign addresses first"));
    }

    ike::Config config;
    config.self.identity = ike::Identity::Of(addresses[0]);
    Credentials& credentials = config.self.credentials;
    if (choices.identity->kind == AlgorithmKind::SharedKey)
    {
        credentials.key = {{choices.identity, {}, {}}, Copy(AsBytes(m_preSharedKey))};
    }
    else
    {
        credentials = MakeCredentials(config.self.identity.Encode());
    }
    Certify(credentials, {{AltName::Type::Ip, config.self.identity.data}}, true);
    config.self.knownKey = [](const ike::Identity& identity) {
        const auto* entry = Lookup(identity);
        return entry != nullptr ? std::optional(entry->key) : std::nullopt;
    };
    for (const Algorithm* group : choices.groups)
    {
        for (const Algorithm* cipher : choices.controlCiphers)
        {
            config.suites.push_back({cipher, &HashFor(*choices.identity), group, choices.identity});
        }
    }
    config.retransmit = choices.retransmit;
    config.lifetime = Duration(m_lifetime.GetNanoSeconds());
    config.halfOpenLimit = m_halfOpenLimit;
    config.authorise = Authorise;

    for (const IpAddress& address : addresses)
    {
        Directory::Get().Add(address, {GetNode(), credentials.key.publicKey});
    }
    m_port = std::make_unique<UdpPort>(
        GetNode(),
        ike::PORT,
        [this](const Ptr<Packet>& packet, const Path& path) { Deliver(packet, path); });
    return {std::make_unique<ike::Ikev1Core>(std::move(config), meter), addresses[0]};
}

void
IkeProtocol::DoDispose()
{
    m_port.reset();
    KeyManager::DoDispose();
}

bool
IkeProtocol::IsStandard() const
{
    return GetChoices().identity->Code("ikev1").standard &&
           GetChoices().groups[0]->Code("ikev1").standard;
}

std::optional<Path>
IkeProtocol::PathTo(const IpAddress& peer) const
{
    const auto source = SourceAddress(GetNode(), peer, UdpPort::PROTOCOL_NUMBER);
    return source ? std::optional(Path{{*source, ike::PORT}, {peer, ike::PORT}}) : std::nullopt;
}

void
IkeProtocol::Transmit(Ptr<Packet> message, const Path& path)
{
    UdpPort::Send(GetNode(), message, path);
}

} // namespace ns3
