// SPDX-License-Identifier: GPL-2.0-only

// Attributes, identity and installation.

#include "hipsec-key-manager.h"

#include "ns3/boolean.h"
#include "ns3/double.h"
#include "ns3/enum.h"
#include "ns3/hipsec-input-error.h"
#include "ns3/hipsec-node-ip.h"
#include "ns3/hipsec-seed.h"
#include "ns3/hipsec-text.h"
#include "ns3/string.h"
#include "ns3/uinteger.h"

#include <algorithm>

namespace ns3
{

using namespace hipsec;

NS_OBJECT_ENSURE_REGISTERED(KeyManager);

namespace
{

Algorithms
ParseList(const std::string& attribute, const std::string& names, AlgorithmKind kind)
{
    constexpr size_t MOST = 6; // RFC 7402 section 5.1.2
    Algorithms algorithms;
    for (const auto& name : Split(names, ','))
    {
        algorithms.push_back(&Catalogue::Current().Get(name, {kind}));
    }
    if (algorithms.empty() || algorithms.size() > MOST)
    {
        throw InputError(attribute + " takes one to six algorithms, separated by commas");
    }
    return algorithms;
}

} // namespace

TypeId
KeyManager::GetTypeId()
{
    constexpr auto AT_INSTALL = TypeId::ATTR_GET | TypeId::ATTR_CONSTRUCT;
    static const TypeId tid =
        TypeId("ns3::KeyManager")
            .SetParent<Object>()
            .SetGroupName("Hipsec")
            .AddAttribute("Identity",
                          "The algorithm that authenticates this node, such as ecdsa-256.",
                          AT_INSTALL,
                          StringValue("rsa-2048"),
                          MakeStringAccessor(&KeyManager::m_identity),
                          MakeStringChecker())
            .AddAttribute("KeyExchange",
                          "Groups in order of preference, separated by commas.",
                          AT_INSTALL,
                          StringValue("auto"),
                          MakeStringAccessor(&KeyManager::m_keyExchange),
                          MakeStringChecker())
            .AddAttribute("CachedKeys",
                          "Whether key-exchange keys are made ahead of time, uncharged.",
                          AT_INSTALL,
                          BooleanValue(false),
                          MakeBooleanAccessor(&KeyManager::m_cachedKeys),
                          MakeBooleanChecker())
            .AddAttribute("Cipher",
                          "ESP suites in order of preference, separated by commas.",
                          AT_INSTALL,
                          StringValue("auto"),
                          MakeStringAccessor(&KeyManager::m_cipher),
                          MakeStringChecker())
            .AddAttribute(
                "Mode",
                "ESP's: beet, tunnel, transport, or auto for BEET in HIP and tunnel in IKE.",
                AT_INSTALL,
                StringValue("auto"),
                MakeStringAccessor(&KeyManager::m_mode),
                MakeStringChecker())
            .AddAttribute(
                "Pfs",
                "Whether quick mode, and HIP's rekeying, have a key exchange of their own.",
                AT_INSTALL,
                BooleanValue(false),
                MakeBooleanAccessor(&KeyManager::m_pfs),
                MakeBooleanChecker())
            .AddAttribute(
                "CarryTraffic",
                "Whether ESP is installed. Without it, handshakes alone run a little faster.",
                AT_INSTALL,
                BooleanValue(true),
                MakeBooleanAccessor(&KeyManager::m_carryTraffic),
                MakeBooleanChecker())
            .AddAttribute("Certificates",
                          "Whether certificates are sent and demanded.",
                          AT_INSTALL,
                          EnumValue(Certificates::Auto),
                          MakeEnumAccessor<Certificates>(&KeyManager::m_certificates),
                          MakeEnumChecker(Certificates::Auto,
                                          "auto",
                                          Certificates::Yes,
                                          "true",
                                          Certificates::No,
                                          "false"))
            .AddAttribute(
                "ChainDepth",
                "The certificates that it sends: its own, and those of CAs below the root.",
                AT_INSTALL,
                UintegerValue(1),
                MakeUintegerAccessor(&KeyManager::m_chainDepth),
                MakeUintegerChecker<uint32_t>(1, LONGEST_CHAIN))
            .AddAttribute("Revocation",
                          "Whether it asks the CA about the peer's certificate at every handshake.",
                          AT_INSTALL,
                          BooleanValue(false),
                          MakeBooleanAccessor(&KeyManager::m_revocation),
                          MakeBooleanChecker())
            .AddAttribute(
                "Enrolment",
                "cold: it makes its key, and gets its certificate or partial key, at first need.",
                AT_INSTALL,
                EnumValue(Enrolment::Warm),
                MakeEnumAccessor<Enrolment>(&KeyManager::m_enrolment),
                MakeEnumChecker(Enrolment::Warm, "warm", Enrolment::Cold, "cold"))
            .AddAttribute(
                "KeyFile",
                "Its private key in PEM, which is made and stored if the file is not there.",
                AT_INSTALL,
                StringValue(""),
                MakeStringAccessor(&KeyManager::m_keyFile),
                MakeStringChecker())
            .AddAttribute("CertificateFile",
                          "Its certificate in PEM, and then those of the CAs below the root.",
                          AT_INSTALL,
                          StringValue(""),
                          MakeStringAccessor(&KeyManager::m_certificateFile),
                          MakeStringChecker())
            .AddAttribute("CaFile",
                          "The CAs that it trusts, in PEM, in place of the simulation's own.",
                          AT_INSTALL,
                          StringValue(""),
                          MakeStringAccessor(&KeyManager::m_caFile),
                          MakeStringChecker())
            .AddAttribute("CaKeyFile",
                          "The key of one of those, which then certifies this node.",
                          AT_INSTALL,
                          StringValue(""),
                          MakeStringAccessor(&KeyManager::m_caKeyFile),
                          MakeStringChecker())
            .AddAttribute("Cautions",
                          "Whether it says on standard error that a real scheme is forgeable.",
                          AT_INSTALL,
                          BooleanValue(true),
                          MakeBooleanAccessor(&KeyManager::m_cautions),
                          MakeBooleanChecker())
            .AddAttribute("Crypto",
                          "The provider: model or real.",
                          AT_INSTALL,
                          StringValue("model"),
                          MakeStringAccessor(&KeyManager::m_provider),
                          MakeStringChecker())
            .AddAttribute("RetransmitTimeout",
                          "The wait for an answer to a first transmission.",
                          AT_INSTALL,
                          TimeValue(Seconds(1)),
                          MakeTimeAccessor(&KeyManager::m_timeout),
                          MakeTimeChecker(MilliSeconds(1)))
            .AddAttribute("RetransmitBackoff",
                          "The factor by which each further wait grows.",
                          AT_INSTALL,
                          DoubleValue(2),
                          MakeDoubleAccessor(&KeyManager::m_backoff),
                          MakeDoubleChecker<double>(1, 10))
            .AddAttribute("RetransmitTries",
                          "How often a request is sent, the first time included.",
                          AT_INSTALL,
                          UintegerValue(6),
                          MakeUintegerAccessor(&KeyManager::m_tries),
                          MakeUintegerChecker<uint32_t>(1, 100))
            .AddTraceSource("Established",
                            "A handshake has succeeded, in either role.",
                            MakeTraceSourceAccessor(&KeyManager::m_establishedTrace),
                            "ns3::KeyManager::PeerCallback")
            .AddTraceSource("Ready",
                            "ESP has new keys for a peer, from a handshake or from quick mode.",
                            MakeTraceSourceAccessor(&KeyManager::m_readyTrace),
                            "ns3::KeyManager::PeerCallback")
            .AddTraceSource("Moved",
                            "A peer is known to be at a new address.",
                            MakeTraceSourceAccessor(&KeyManager::m_movedTrace),
                            "ns3::KeyManager::PeerCallback")
            .AddTraceSource("Failed",
                            "A handshake has been given up.",
                            MakeTraceSourceAccessor(&KeyManager::m_failedTrace),
                            "ns3::KeyManager::ReasonCallback")
            .AddTraceSource("Closed",
                            "An association has ended.",
                            MakeTraceSourceAccessor(&KeyManager::m_closedTrace),
                            "ns3::KeyManager::PeerCallback")
            .AddTraceSource("Drop",
                            "A message was not acted on.",
                            MakeTraceSourceAccessor(&KeyManager::m_dropTrace),
                            "ns3::KeyManager::ReasonCallback")
            .AddTraceSource("Notified",
                            "A peer has reported something.",
                            MakeTraceSourceAccessor(&KeyManager::m_notifiedTrace),
                            "ns3::KeyManager::ReasonCallback")
            .AddTraceSource("Tx",
                            "A message leaves.",
                            MakeTraceSourceAccessor(&KeyManager::m_txTrace),
                            "ns3::KeyManager::TxCallback")
            .AddTraceSource("Step",
                            "The CPU has finished a job of this protocol.",
                            MakeTraceSourceAccessor(&KeyManager::m_stepTrace),
                            "ns3::KeyManager::StepCallback")
            .AddTraceSource("Waited",
                            "An enrolment or a query about revocation has ended, either way.",
                            MakeTraceSourceAccessor(&KeyManager::m_waitedTrace),
                            "ns3::KeyManager::WaitedCallback")
            .AddTraceSource("Key",
                            "A key, as a line of one of Wireshark's tables.",
                            MakeTraceSourceAccessor(&KeyManager::m_keyTrace),
                            "ns3::KeyManager::KeyCallback");
    return tid;
}

std::pair<std::string, std::string>
KeyManager::Defaults() const
{
    return {"ecdh-256", "aes128-cbc-sha256"};
}

void
KeyManager::ReadChoices()
{
    static const std::map<std::string, EspMode> modes{{"beet", EspMode::Beet},
                                                      {"transport", EspMode::Transport},
                                                      {"tunnel", EspMode::Tunnel}};
    const auto [groups, suites] = Defaults();
    const Catalogue& catalogue = Catalogue::Current();
    m_choices.identity =
        &catalogue.Get(m_identity, {AlgorithmKind::Signature, AlgorithmKind::SharedKey});
    m_choices.groups = ParseList("KeyExchange",
                                 m_keyExchange == "auto" ? groups : m_keyExchange,
                                 AlgorithmKind::KeyExchange);
    m_choices.espSuites =
        ParseList("Cipher", m_cipher == "auto" ? suites : m_cipher, AlgorithmKind::EspSuite);
    if (m_choices.espSuites[0]->keyBytes >= 32)
    {
        m_choices.controlCiphers.push_back(&catalogue.Get("aes256-cbc"));
    }
    m_choices.controlCiphers.push_back(&catalogue.Get("aes128-cbc"));
    m_choices.retransmit = {Duration(m_timeout.GetNanoSeconds()), m_backoff, m_tries};
    if (m_mode != "auto" && !modes.contains(m_mode))
    {
        throw InputError(UnknownName("Mode", m_mode, {"auto", "beet", "transport", "tunnel"}));
    }
    m_choices.mode = m_mode == "auto" ? std::nullopt : std::optional(modes.at(m_mode));
    m_choices.pfs = m_pfs;
}

void
KeyManager::Install(Ptr<Node> node)
{
    const auto cpu = RequireDevice(node);
    if (node->GetObject<KeyManager>())
    {
        throw InputError(
            Text("node ", node->GetId(), " already runs HIP or IKE; a node takes one of them"));
    }
    ReadChoices();
    if (IsEmulating() && m_provider != "real")
    {
        throw InputError("anyone can forge the model provider's signatures, so an emulation needs "
                         "Crypto to be real");
    }
    m_meter = std::make_unique<Meter>(
        MakeProvider(m_provider, RandomFor(Text("traffic of node ", node->GetId()))),
        [this](const Algorithm& hash, Duration span) { return m_cpu->AttemptsWithin(hash, span); });
    m_meter->SetKeysCached(m_cachedKeys);
    m_meter->GetProvider().Require(*m_choices.identity);
    for (const Algorithm* group : m_choices.groups)
    {
        m_meter->GetProvider().Require(*group);
    }
    if (m_carryTraffic && !node->GetObject<Esp>())
    {
        CreateObject<Esp>()->Install(node);
    }

    m_node = node;
    m_cpu = cpu;
    m_esp = node->GetObject<Esp>();
    try
    {
        Setup setup = m_meter->Uncharged([this] { return Start(*m_meter); });
        m_core = std::move(setup.core);
        m_entry = &Directory::Get().Add(std::move(setup.entry));
    }
    catch (const InputError&)
    {
        Dispose();
        throw;
    }
    if (m_esp)
    {
        ConnectEsp();
    }
    node->AggregateObject(this);
}

void
KeyManager::ConnectEsp()
{
    m_esp->SetAttribute("Crypto", StringValue(m_provider));
    for (const IpAddress& address : {m_entry->inner4, m_entry->inner6})
    {
        if (!address.IsUnspecified())
        {
            m_esp->AddInnerAddress(address);
        }
    }
    auto moved = [this] {
        if (m_core->Size() > 0)
        {
            Submit({m_entry->name, "move", true, [this] {
                        m_core->HandleAddresses(Clock());
                        return true;
                    }});
        }
    };
    m_esp->SetKeying({std::bind_front(&KeyManager::Resolve, this),
                      [this](const Protection& protection) { Acquire(protection, true); },
                      std::bind_front(&KeyManager::AliasOf, this),
                      moved,
                      std::bind_front(&KeyManager::Deliver, this),
                      std::bind_front(&KeyManager::Forwards, this)});
}

Surroundings
KeyManager::GetSurroundings(uint8_t protocol) const
{
    return {[this] { return AddressesOf(m_node); },
            [this, protocol](const IpAddress& remote) {
                return SourceAddress(m_node, remote, protocol);
            },
            [this](const Selector& selector) {
                return m_esp ? m_esp->GetActivity(selector) : Activity();
            },
            [this] {
                const double cores = m_cpu->GetCores() * (1 - m_cpu->GetBackgroundLoad());
                return Duration(std::llround(SecondsOf(m_cpu->GetUsage().Total()) * 1e9 / cores));
            },
            [this](uint32_t spi) { return m_esp && m_esp->ReceivesOn(spi); }};
}

std::optional<Selector>
KeyManager::AliasOf(const Protection& /*protection*/) const
{
    return std::nullopt;
}

bool
KeyManager::Forwards(const Flow& /*flow*/) const
{
    return false;
}

void
KeyManager::AddOverhead(Workload& /*work*/) const
{
}

Ptr<Esp>
KeyManager::GetEsp() const
{
    return m_esp;
}

Directory::Entry&
KeyManager::GetEntry() const
{
    return *m_entry;
}

Ipv4Address
KeyManager::GetInnerIpv4() const
{
    return m_entry->inner4.ToIpv4();
}

Ipv6Address
KeyManager::GetInnerIpv6() const
{
    return m_entry->inner6.ToIpv6();
}

int64_t
KeyManager::AssignStreams(int64_t stream)
{
    m_meter->GetProvider().SetRandom(RandomFor("stream " + std::to_string(stream)));
    return 1;
}

void
KeyManager::DoDispose()
{
    for (auto& [id, timer] : m_timers)
    {
        timer.event.Cancel();
    }
    m_timers.clear();
    m_core.reset();
    m_enroller.reset();
    m_awaitingEnrolment.clear();
    m_awaitingStatus.clear();
    m_cpu = nullptr;
    m_esp = nullptr;
    m_node = nullptr;
    Object::DoDispose();
}

Ptr<Node>
KeyManager::GetNode() const
{
    return m_node;
}

const KeyManager::Choices&
KeyManager::GetChoices() const
{
    return m_choices;
}

Address
KeyManager::GetName() const
{
    return m_entry->name.ToAddress();
}

uint32_t
KeyManager::GetSecurityBits() const
{
    return std::min(m_choices.identity->securityBits, m_choices.groups[0]->securityBits);
}

size_t
KeyManager::GetAssociationCount() const
{
    return m_core->Size();
}

std::string
KeyManager::HostName() const
{
    return HostNameOf(m_node);
}

} // namespace ns3
