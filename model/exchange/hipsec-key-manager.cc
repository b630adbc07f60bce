// SPDX-License-Identifier: GPL-2.0-only

#include "hipsec-key-manager.h"

#include "hipsec-directory.h"

#include "ns3/boolean.h"
#include "ns3/double.h"
#include "ns3/enum.h"
#include "ns3/hipsec-input-error.h"
#include "ns3/hipsec-node-ip.h"
#include "ns3/hipsec-text.h"
#include "ns3/ipv4.h"
#include "ns3/ipv6.h"
#include "ns3/log.h"
#include "ns3/simulator.h"
#include "ns3/string.h"
#include "ns3/uinteger.h"

#include <algorithm>
#include <boost/container_hash/hash.hpp>
#include <iomanip>

namespace ns3
{

using namespace hipsec;

NS_LOG_COMPONENT_DEFINE("KeyManager");
NS_OBJECT_ENSURE_REGISTERED(KeyManager);

namespace
{

Duration
Clock()
{
    return Duration(Simulator::Now().GetNanoSeconds());
}

Algorithms
ParseList(const std::string& attribute, const std::string& names, AlgorithmKind kind)
{
    constexpr size_t MOST = 6; // RFC 7402 section 5.1.2
    Algorithms algorithms;
    for (const auto& name : Split(names, ','))
    {
        algorithms.push_back(&Catalogue::Builtin().Get(name, {kind}));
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
KeyManager::Install(Ptr<Node> node)
{
    const std::string which = "node " + std::to_string(node->GetId());
    const auto cpu = node->GetObject<DeviceCpu>();
    if (!cpu)
    {
        throw InputError(which + " has no device profile; install one first with "
                                 "DeviceProfileHelper (\"ideal\" costs nothing)");
    }
    if (!node->GetObject<Ipv4>() && !node->GetObject<Ipv6>())
    {
        throw InputError(which + " has no IP stack; install one first with InternetStackHelper");
    }
    if (node->GetObject<KeyManager>())
    {
        throw InputError(which + " already runs HIP or IKE; a node takes one of them");
    }

    const auto [groups, suites] = Defaults();
    const Catalogue& catalogue = Catalogue::Builtin();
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

    m_meter = std::make_unique<Meter>(
        MakeProvider(m_provider, RandomFor("traffic of " + which)),
        [this](const Algorithm& hash, Duration span) { return m_cpu->AttemptsWithin(hash, span); });
    m_meter->SetKeysCached(m_cachedKeys);
    m_meter->GetProvider().Require(*m_choices.identity);
    for (const Algorithm* group : m_choices.groups)
    {
        m_meter->GetProvider().Require(*group);
    }

    m_node = node;
    m_cpu = cpu;
    try
    {
        Setup setup = m_meter->Uncharged([this] { return Start(*m_meter); });
        m_core = std::move(setup.core);
        m_name = setup.name;
    }
    catch (const InputError&)
    {
        Dispose();
        throw;
    }
    node->AggregateObject(this);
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
    m_cpu = nullptr;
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
    return m_name.ToAddress();
}

size_t
KeyManager::GetAssociationCount() const
{
    return m_core->Size();
}

std::string
KeyManager::HostName() const
{
    return Text("node-", std::setfill('0'), std::setw(5), m_node->GetId(), ".hipsec.test");
}

Credentials
KeyManager::MakeCredentials(ByteView identity) const
{
    Credentials credentials;
    credentials.key = MakeProvider(m_provider, RandomFor("identity of " + HostName()))
                          ->GenerateKeyPair(*m_choices.identity, identity);
    credentials.accepted = Catalogue::Builtin().All({AlgorithmKind::Signature});
    // Certificateless keys mean something only to those who share their key generation centre.
    std::erase_if(credentials.accepted, [&](const Algorithm* a) {
        return a->certificateless && a != m_choices.identity;
    });
    return credentials;
}

void
KeyManager::Certify(Credentials& credentials,
                    std::vector<AltName> names,
                    bool protocolNeedsOne) const
{
    const Algorithm& algorithm = credentials.OwnAlgorithm();
    const bool usual = protocolNeedsOne && algorithm.kind == AlgorithmKind::Signature &&
                       !algorithm.certificateless;
    if (m_certificates == Certificates::Yes || (m_certificates == Certificates::Auto && usual))
    {
        credentials.certificate =
            Directory::Get()
                .AuthorityFor(m_provider, algorithm)
                .Issue(credentials.key.publicKey, HostName(), std::move(names));
        credentials.trust = Directory::Get().Trust();
    }
}

void
KeyManager::Connect(const Address& peer)
{
    const IpAddress name(peer);
    Submit(name, "connect", true, [this, name] {
        if (const auto path = PathTo(name))
        {
            m_core->Connect(Clock(), name, *path);
        }
        else
        {
            Simulator::ScheduleNow([this, name] {
                Raise({Event::Kind::Failed, name, "the peer is unknown or has no route"});
            });
        }
        return true;
    });
}

void
KeyManager::Close(const Address& peer)
{
    const IpAddress name(peer);
    Submit(name, "close", true, [this, name] {
        m_core->Close(name);
        return true;
    });
}

void
KeyManager::Forget(const Address& peer)
{
    const IpAddress name(peer);
    Submit(name, "forget", true, [this, name] {
        m_core->Forget(name);
        return true;
    });
}

void
KeyManager::Deliver(const Ptr<const Packet>& message, const Path& path)
{
    Datagram datagram{path, BytesOf(message)};
    const IpAddress peer = m_core->PeerOf(datagram);
    if (!Submit(peer, "unknown", false, [this, datagram = std::move(datagram)] {
            m_core->HandlePacket(Clock(), datagram);
            return true;
        }))
    {
        Raise({Event::Kind::Dropped, peer, "the CPU's queue is full"});
    }
}

bool
KeyManager::Submit(const IpAddress& peer,
                   std::string_view trigger,
                   bool essential,
                   std::function<bool()> input)
{
    const auto output = std::make_shared<std::optional<Output>>();
    DeviceCpu::Job job;
    job.lane = boost::hash_range(peer.View().begin(), peer.View().end()) | (1ULL << 63);
    job.essential = essential;
    job.run = [this, output, input = std::move(input)] {
        if (input())
        {
            *output = m_core->Poll();
        }
        return m_meter->TakeWork();
    };
    job.done = [this, output, trigger](const DeviceCpu::Report& report) {
        const std::optional<Output>& result = *output;
        if (!result)
        {
            return;
        }
        if (!m_stepTrace.IsEmpty())
        {
            Step step{result->handled.empty() ? trigger : result->handled,
                      std::ranges::count(result->events, Event::Kind::Dropped, &Event::kind) > 0,
                      {},
                      report};
            for (const Datagram& datagram : result->datagrams)
            {
                step.sent.push_back(datagram.name);
            }
            m_stepTrace(step);
        }
        Apply(*result);
    };
    return m_cpu->Submit(std::move(job));
}

void
KeyManager::Apply(const Output& output)
{
    for (const KeyLogEntry& key : output.keys)
    {
        m_keyTrace(std::string(key.table), key.line);
    }
    for (const Datagram& datagram : output.datagrams)
    {
        NS_LOG_INFO("node " << m_node->GetId() << " sends " << datagram.name);
        const auto message = Create<Packet>(datagram.payload.data(), datagram.payload.size());
        m_txTrace(message, std::string(datagram.name), datagram.retransmission);
        Transmit(message, datagram.path);
    }
    for (const TimerChange& change : output.timers)
    {
        Change(change);
    }
    for (const Event& event : output.events)
    {
        Raise(event);
    }
}

void
KeyManager::Change(const TimerChange& change)
{
    if (const auto old = m_timers.find(change.id); old != m_timers.end())
    {
        // Removed, not only cancelled: long timers would pile up in the scheduler under load.
        Simulator::Remove(old->second.event);
        m_timers.erase(old);
    }
    if (!change.after)
    {
        return;
    }
    const uint64_t serial = ++m_timerSerial;
    auto expire = [this, id = change.id, serial] {
        const auto timer = m_timers.find(id);
        if (timer == m_timers.end() || timer->second.serial != serial)
        {
            return false; // changed while the expiry waited for the CPU
        }
        m_timers.erase(timer);
        m_core->HandleTimer(Clock(), id);
        return true;
    };
    m_timers[change.id] = {Simulator::Schedule(NanoSeconds(change.after->count()),
                                               [this, peer = change.id.peer, expire] {
                                                   Submit(peer, "timeout", true, expire);
                                               }),
                           serial};
}

void
KeyManager::Raise(const Event& event)
{
    const Address peer = event.peer.ToAddress();
    NS_LOG_INFO("node " << m_node->GetId() << ", peer " << event.peer.ToString() << ": "
                        << event.detail);
    switch (event.kind)
    {
    case Event::Kind::Established:
        m_establishedTrace(peer);
        break;
    case Event::Kind::Closed:
        m_closedTrace(peer);
        break;
    case Event::Kind::Failed:
        m_failedTrace(peer, event.detail);
        break;
    case Event::Kind::Dropped:
        m_dropTrace(peer, event.detail);
        break;
    case Event::Kind::Notified:
        m_notifiedTrace(peer, event.detail);
        break;
    }
}

} // namespace ns3
