// SPDX-License-Identifier: GPL-2.0-only

#include "hipsec-hip-protocol.h"

#include "hipsec-hip-core.h"
#include "hipsec-hip-identity.h"

#include "ns3/boolean.h"
#include "ns3/hipsec-directory.h"
#include "ns3/hipsec-node-ip.h"
#include "ns3/hipsec-text.h"
#include "ns3/string.h"
#include "ns3/uinteger.h"

#include <cmath>

namespace ns3
{

using namespace hipsec;

NS_OBJECT_ENSURE_REGISTERED(HipProtocol);

namespace
{

/// Transport mode between HITs is BEET (RFC 7402 section 3.2).
EspMode
ModeOf(std::optional<EspMode> chosen)
{
    return chosen == EspMode::Tunnel ? EspMode::Tunnel : EspMode::Beet;
}

} // namespace

TypeId
HipProtocol::GetTypeId()
{
    constexpr auto AT_INSTALL = TypeId::ATTR_GET | TypeId::ATTR_CONSTRUCT;
    static const TypeId tid =
        TypeId("ns3::HipProtocol")
            .SetParent<KeyManager>()
            .SetGroupName("Hipsec")
            .AddConstructor<HipProtocol>()
            .AddAttribute("Version",
                          "2 for RFC 7401, 1 for RFC 5201.",
                          AT_INSTALL,
                          UintegerValue(2),
                          MakeUintegerAccessor(&HipProtocol::m_version),
                          MakeUintegerChecker<uint32_t>(1, 2))
            .AddAttribute("PuzzleDifficulty",
                          "K: how many bits of the hash an initiator must get to zero.",
                          AT_INSTALL,
                          UintegerValue(10),
                          MakeUintegerAccessor(&HipProtocol::m_difficulty),
                          MakeUintegerChecker<uint32_t>(0, 255))
            .AddAttribute("PuzzleLifetime",
                          "How long an initiator may take; rounded up to a power of two seconds.",
                          AT_INSTALL,
                          TimeValue(Seconds(1024)),
                          MakeTimeAccessor(&HipProtocol::m_puzzleLifetime),
                          MakeTimeChecker(MilliSeconds(1), Seconds(1 << 20)))
            .AddAttribute("PrecomputeR1",
                          "Whether R1's DH key and signature are made ahead of time, uncharged.",
                          AT_INSTALL,
                          BooleanValue(true),
                          MakeBooleanAccessor(&HipProtocol::m_precomputeR1),
                          MakeBooleanChecker())
            .AddAttribute("R1RateLimit",
                          "R1s a second to one address; 0 for no limit.",
                          AT_INSTALL,
                          UintegerValue(0),
                          MakeUintegerAccessor(&HipProtocol::m_r1RateLimit),
                          MakeUintegerChecker<uint32_t>())
            .AddAttribute("EncryptHostId",
                          "Whether an initiator encrypts its identity in I2.",
                          AT_INSTALL,
                          BooleanValue(true),
                          MakeBooleanAccessor(&HipProtocol::m_encryptHostId),
                          MakeBooleanChecker())
            .AddAttribute("RendezvousServer",
                          "Whether hosts can register here, to have I1s and UPDATEs relayed.",
                          AT_INSTALL,
                          BooleanValue(false),
                          MakeBooleanAccessor(&HipProtocol::m_rendezvousServer),
                          MakeBooleanChecker())
            .AddAttribute("Peer",
                          "Whose departures from the RFCs it follows: rfc, cutehip or openhip.",
                          AT_INSTALL,
                          StringValue("rfc"),
                          MakeStringAccessor(&HipProtocol::m_habits),
                          MakeStringChecker())
            .AddAttribute("Stack",
                          "The daemon whose overhead is charged: none, hipl or openhip.",
                          AT_INSTALL,
                          StringValue("none"),
                          MakeStringAccessor(&HipProtocol::m_stack),
                          MakeStringChecker())
            .AddAttribute("UnusedLifetime",
                          "An association that is not used for this long is closed.",
                          AT_INSTALL,
                          TimeValue(Minutes(15)),
                          MakeTimeAccessor(&HipProtocol::m_unusedLifetime),
                          MakeTimeChecker(MilliSeconds(1)));
    return tid;
}

std::pair<std::string, std::string>
HipProtocol::Defaults() const
{
    return m_version == 1 ? std::pair<std::string, std::string>{"modp-1536", "aes128-cbc-sha1"}
                          : KeyManager::Defaults();
}

KeyManager::Setup
HipProtocol::Start(Meter& meter)
{
    const Choices& choices = GetChoices();
    if (choices.identity->kind != AlgorithmKind::Signature)
    {
        throw InputError("a HIP identity is a public key, so " + choices.identity->name +
                         " cannot be one; choose a signature algorithm, or IKE");
    }
    if (m_difficulty > meter.GetProvider().MaxPuzzleDifficulty())
    {
        throw InputError(Text("a puzzle (hip.puzzle) of ",
                              m_difficulty,
                              " bits is beyond this provider's limit of ",
                              meter.GetProvider().MaxPuzzleDifficulty(),
                              "; lower it (crypto=model takes up to 40)"));
    }

    m_daemon =
        m_stack == "none" ? nullptr : &Catalogue::Builtin().Get(m_stack, {AlgorithmKind::Daemon});

    hip::Config config;
    config.version = m_version;
    config.habits = hip::Habits::Of(m_habits, m_version);
    // Only a certificateless key needs a name beside it: the one that it was issued for.
    config.credentials =
        MakeCredentials(choices.identity->certificateless ? dns::MakeName(HostName()) : Bytes());
    const hip::Hit hit = hip::HitOf(meter, m_version, config.credentials.key.publicKey);
    Certify(config.credentials, {{AltName::Type::Ip, Copy(hit.View())}}, false);
    config.groups = choices.groups;
    config.ciphers = choices.controlCiphers;
    std::erase_if(config.ciphers, [&](const Algorithm* cipher) {
        return !cipher->codes.contains(hip::Dialect::Of(m_version).registry);
    });
    config.espSuites = choices.espSuites;
    config.espMode = ModeOf(choices.mode);
    config.pfs = choices.pfs;
    config.retransmit = choices.retransmit;
    config.surroundings = GetSurroundings(hip::PROTOCOL_NUMBER);
    config.rendezvousServer = m_rendezvousServer;
    config.rendezvousOf = [this](const hip::Hit& peer) {
        const auto path = RendezvousPathTo(peer);
        return path ? std::optional(path->remote.address) : std::nullopt;
    };
    config.difficulty = m_difficulty;
    config.lifetime =
        static_cast<uint8_t>(32 + std::ceil(std::log2(m_puzzleLifetime.GetSeconds())));
    config.precomputeR1 = m_precomputeR1;
    config.r1RateLimit = m_r1RateLimit;
    config.encryptHostId = m_encryptHostId && !config.habits.plainHostId;
    config.unusedLifetime = Duration(m_unusedLifetime.GetNanoSeconds());
    config.authorise = [](const hip::Hit& peer) { return Directory::Get().Find(peer) != nullptr; };

    // LSIs are from 1.0.0.0/8, by the node's id.
    const Directory::Entry entry{GetNode(),
                                 hit,
                                 config.credentials.key.publicKey,
                                 {},
                                 IpAddress(Writer().U32(0x01000001 + GetNode()->GetId()).Take()),
                                 hit};
    auto core = std::make_unique<hip::HipCore>(std::move(config), meter);
    m_hip = core.get();
    IpReceiver::Install(
        GetNode(),
        hip::PROTOCOL_NUMBER,
        [this](const Ptr<Packet>& packet, const Path& path) { Deliver(packet, path); });
    return {std::move(core), entry};
}

Ipv6Address
HipProtocol::GetHit() const
{
    return Ipv6Address::ConvertFrom(GetName());
}

Bytes
HipProtocol::GetDnsRecord() const
{
    const Directory::Entry* server = Directory::Get().Find(GetEntry().rendezvous);
    return hip::EncodeDnsRecord(GetEntry().name,
                                GetEntry().key,
                                server != nullptr ? dns::MakeName(HostNameOf(server->node))
                                                  : Bytes());
}

void
HipProtocol::SetLocator(Ipv6Address hit, const Address& address)
{
    m_locators[IpAddress(hit)] = IpAddress(address);
}

Ipv4Address
HipProtocol::AddPeer(Ipv6Address hit, const Address& address)
{
    // Their LSIs are from 1.128.0.0/9, by the HIT.
    const IpAddress name(hit);
    SetLocator(hit, address);
    const IpAddress lsi(Writer().U32(0x01800000 | (Reader(name.View().last(4)).U32() >> 9)).Take());
    const Directory::Entry* known = Directory::Get().Find(name);
    return (known != nullptr ? *known : Directory::Get().Add({nullptr, name, {}, {}, lsi, name}))
        .inner4.ToIpv4();
}

void
HipProtocol::AddTunnel(const std::string& local, const std::string& remote, const Address& peer)
{
    if (GetChoices().mode != EspMode::Tunnel ||
        !m_tunnels.emplace(IpAddress(peer), Selector{Prefix::Parse(local), Prefix::Parse(remote)})
             .second)
    {
        throw InputError(
            "a HIP gateway needs Mode to be tunnel, and takes one tunnel for each peer");
    }
}

bool
HipProtocol::Forwards(const Flow& flow) const
{
    return std::ranges::any_of(m_tunnels,
                               [&](const auto& tunnel) { return tunnel.second.Matches(flow); });
}

bool
HipProtocol::IsStandard() const
{
    const Choices& choices = GetChoices();
    const char* registry = hip::Dialect::Of(m_version).registry;
    return choices.identity->Code(registry).standard &&
           choices.groups[0]->Code(registry).standard &&
           choices.espSuites[0]->Code(registry).standard && choices.mode != EspMode::Tunnel &&
           m_habits == "rfc";
}

void
HipProtocol::Register(Ipv6Address server)
{
    const IpAddress hit(server);
    if (Directory::Get().Find(hit) == nullptr)
    {
        throw InputError("no HIP host has the HIT " + hit.ToString() +
                         "; install the rendezvous server first");
    }
    GetEntry().rendezvous = hit;
    auto run = [this, hit] {
        const auto path = DirectPathTo(hit);
        if (path)
        {
            m_hip->Register(Clock(), hit, *path);
        }
        return path.has_value();
    };
    Submit({hit, "register", true, run, [](const std::string&) {}});
}

std::optional<Protection>
HipProtocol::Resolve(const Flow& flow) const
{
    static const std::array orchids{Prefix::Parse("2001:10::/28"), Prefix::Parse("2001:20::/28")};
    for (const auto& [hit, selector] : m_tunnels)
    {
        if (selector.Matches(flow))
        {
            return ProtectionFor(hit);
        }
    }
    const IpAddress& remote = flow.remote.address;
    const Directory::Entry* peer = Directory::Get().Find(remote);
    if (peer != nullptr && peer->IsInner(remote))
    {
        return peer == &GetEntry() ? std::nullopt : std::optional(ProtectionFor(peer->name));
    }
    // With no peer, such a packet can only be dropped.
    const bool ofHip = GetEntry().IsInner(flow.local.address) || orchids[0].Contains(remote) ||
                       orchids[1].Contains(remote);
    return ofHip ? std::optional(
                       Protection{Selector::Between(GetEntry().name, remote), EspMode::Beet, {}})
                 : std::nullopt;
}

Protection
HipProtocol::ProtectionFor(const IpAddress& peer) const
{
    const Directory::Entry* entry = Directory::Get().Find(peer); // it may be an LSI
    const IpAddress& hit = entry != nullptr ? entry->name : peer;
    return {Selector::Between(GetEntry().name, hit), ModeOf(GetChoices().mode), hit};
}

std::optional<Selector>
HipProtocol::AliasOf(const Protection& protection) const
{
    if (const auto tunnel = m_tunnels.find(protection.selector.remote.address);
        tunnel != m_tunnels.end())
    {
        return tunnel->second;
    }
    const Directory::Entry* peer = Directory::Get().Find(protection.selector.remote.address);
    return peer != nullptr ? std::optional(Selector::Between(GetEntry().inner4, peer->inner4))
                           : std::nullopt;
}

void
HipProtocol::AddOverhead(Workload& work) const
{
    auto signs = [](const Work& w) {
        return w.operation == Operation::Sign || w.operation == Operation::Verify;
    };
    if (m_daemon != nullptr && std::ranges::any_of(work, signs))
    {
        work.push_back({m_daemon, Operation::Message});
    }
}

std::optional<Path>
HipProtocol::PathTo(const IpAddress& peer) const
{
    const auto relayed = m_locators.contains(peer) ? std::nullopt : RendezvousPathTo(peer);
    return relayed ? relayed : DirectPathTo(peer);
}

std::optional<Path>
HipProtocol::RendezvousPathTo(const IpAddress& peer) const
{
    const Directory::Entry* entry = Directory::Get().Find(peer);
    return entry != nullptr && entry->rendezvous != GetEntry().name
               ? DirectPathTo(entry->rendezvous)
               : std::nullopt;
}

std::optional<Path>
HipProtocol::DirectPathTo(const IpAddress& peer) const
{
    std::vector<IpAddress> locators;
    if (const auto fixed = m_locators.find(peer); fixed != m_locators.end())
    {
        locators = {fixed->second};
    }
    else if (const auto* entry = Directory::Get().Find(peer); entry != nullptr && entry->node)
    {
        locators = AddressesOf(entry->node);
    }
    for (const IpAddress& locator : locators)
    {
        if (const auto source = SourceAddress(GetNode(), locator, hip::PROTOCOL_NUMBER))
        {
            return Path{{*source}, {locator}};
        }
    }
    return std::nullopt;
}

void
HipProtocol::Transmit(Ptr<Packet> message, const Path& path)
{
    SendIp(GetNode(), message, path, hip::PROTOCOL_NUMBER);
}

} // namespace ns3
