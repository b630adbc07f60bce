// SPDX-License-Identifier: GPL-2.0-only

#include "hipsec-attacker.h"

#include "hipsec-testbed.h"

#include "ns3/hipsec-hip-identity.h"
#include "ns3/hipsec-hip-r1.h"
#include "ns3/hipsec-ikev2-payloads.h"
#include "ns3/hipsec-seed.h"
#include "ns3/simulator.h"

namespace ns3::hipsec
{
namespace
{

using hip::Param;

constexpr uint16_t OWN_PORT = 49600;
constexpr size_t MOST_IN_HAND = 1024;

} // namespace

Attacker::Attacker(const Settings& settings,
                   const Ptr<Node>& node,
                   const Path& path,
                   const IpAddress& target)
    : m_settings(settings),
      m_node(node),
      m_path(path),
      m_target(target),
      m_hip(settings.IsHip()),
      m_version(settings.Version()),
      m_meter(MakeProvider(settings.Get("crypto"), RandomFor("attack of " + HostNameOf(node)))),
      m_gaps(m_meter.Random(8))
{
    m_replyBytes = settings.Uses("kex") ? settings.AlgorithmOf("kex").ReplyBytes() : 0;
    const bool follows = !settings.Is("flood.kind", "i1");
    if (settings.Is("protocol", "hip-dex"))
    {
        const Algorithm& group = settings.AlgorithmOf("kex");
        m_staticKey = {&group,
                       m_meter.Uncharged([&] { return m_meter.Offer(group); }).publicValue,
                       {}};
    }
    if (m_hip)
    {
        IpReceiver::Install(node, ip::HIP, [this, follows](const Ptr<Packet>& packet, const Path&) {
            follows ? AnswerR1(BytesOf(packet)) : void();
        });
        return;
    }
    m_path.local.port = OWN_PORT;
    m_path.remote.port = ip::IKE_PORT;
    m_port.emplace(node, OWN_PORT, [this, follows](const Ptr<Packet>& packet, const Path&) {
        follows ? ReturnCookie(BytesOf(packet)) : void();
    });
    Connect<Ptr<const Packet>, const std::string&, bool>(
        node->GetObject<KeyManager>(),
        "Tx",
        [this](const Ptr<const Packet>& message, const std::string& name, bool) {
            if (m_firstMessage.empty() && (name == "INIT" || name == "MM1"))
            {
                m_firstMessage = BytesOf(message);
                m_node->GetObject<KeyManager>()->Forget(m_target.ToAddress());
                Open();
            }
        });
}

void
Attacker::Start(double perSecond)
{
    m_perSecond = perSecond;
    m_hip ? Open() : m_node->GetObject<KeyManager>()->Connect(m_target.ToAddress());
}

uint64_t
Attacker::Sent() const
{
    return m_sent;
}

void
Attacker::Send(const Bytes& message)
{
    const auto packet = Create<Packet>(message.data(), message.size());
    m_hip ? SendIp(m_node, packet, m_path, ip::HIP) : UdpPort::Send(m_node, packet, m_path);
    ++m_sent;
}

void
Attacker::Open()
{
    Simulator::Schedule(Seconds(std::min(1e7, -std::log(m_gaps.Uniform()) / m_perSecond)), [this] {
        Open();
        if (!m_hip)
        {
            Send(MakeInit(m_gaps.Next() | 1, {}));
            return;
        }
        // A new HIT each time, of the responder's suite.
        const hip::Hit own = m_staticKey.algorithm != nullptr
                                 ? hip::HitOf(m_meter, m_version, m_staticKey)
                                 : hip::Hit(Concat({m_target.View().first(4), m_meter.Random(12)}));
        hip::Message i1(m_version, hip::Type::I1, own, m_target);
        if (m_version == 2)
        {
            hip::AddList(i1, Param::DhGroupList, {&m_settings.AlgorithmOf("kex")});
        }
        if (m_settings.Is("protocol", "lhip"))
        {
            i1.Add(Param::Lightweight, {});
        }
        Send(i1.Seal(m_path));
    });
}

void
Attacker::AnswerR1(const Bytes& bytes)
{
    const auto r1 = hip::Message::Parse(bytes, m_path);
    if (r1.GetType() != hip::Type::R1)
    {
        return;
    }
    m_inHand.emplace(r1.Get(Param::Puzzle)[0], r1);
    if (m_inHand.size() > MOST_IN_HAND)
    {
        m_inHand.erase(std::prev(m_inHand.end()));
    }
    AnswerEasiest();
}

void
Attacker::AnswerEasiest()
{
    if (m_inHand.empty() || std::exchange(m_working, true))
    {
        return;
    }
    const Bytes i2 = ForgeI2(m_inHand.extract(m_inHand.begin()).mapped());
    m_node->GetObject<DeviceCpu>()->Execute(m_meter.TakeWork(), [this, i2] {
        Send(i2);
        m_working = false;
        AnswerEasiest();
    });
}

// With the responder's own values, which are valid, so that only the MAC gives it away.
Bytes
Attacker::ForgeI2(const hip::Message& r1)
{
    const Algorithm& rhash = hip::HashOf(m_version, m_target);
    auto puzzle =
        hip::PuzzleParam::Parse(r1.Get(Param::Puzzle), hip::PuzzleBytes(m_version, rhash), 0);
    puzzle.j = m_meter.Random(puzzle.i.size());
    if (m_settings.Is("flood.kind", "solver"))
    {
        puzzle.j = m_meter.Solve(hip::MakePuzzle(rhash, puzzle, r1.Receiver(), m_target), {})
                       .value_or(puzzle.j);
    }
    hip::Message i2(m_version, hip::Type::I2, r1.Receiver(), m_target);
    i2.Add(Param::Solution, puzzle.Encode());
    if (r1.Find(Param::Lightweight))
    {
        i2.Add(Param::EspInfo, hip::EspInfo{0, 0, NewSpi(m_meter, {})}.Encode());
        return i2.Add(Param::Anchors, m_meter.Random(2UL * rhash.digestBytes)).Seal(m_path);
    }
    const Param ciphers = hip::Dialect::Of(m_version).cipher;
    const size_t keyBytes = hip::ReadList(r1, ciphers)[0] == 4 ? 32 : 16;
    i2.Add(Param::EspInfo,
           hip::EspInfo{static_cast<uint16_t>(2 * (keyBytes + rhash.digestBytes)),
                        0,
                        NewSpi(m_meter, {})}
               .Encode());
    i2.Add(ciphers, r1.Get(ciphers).first(2));
    if (const auto offer = r1.Find(Param::DiffieHellman))
    {
        hip::DhValue reply = hip::DhValue::Parse(*offer)[0];
        reply.value.resize(m_replyBytes);
        i2.Add(Param::DiffieHellman, hip::DhValue::Encode({reply}));
    }
    for (Param type : {Param::TransportFormatList, Param::EspTransform})
    {
        i2.Echo(r1, type, type);
    }
    m_staticKey.algorithm != nullptr
        ? void(i2.Add(Param::HostId, hip::EncodeHostId(m_version, m_staticKey)))
        : i2.Echo(r1, Param::HostId, Param::HostId);
    return i2.Add(Param::Mac, m_meter.Random(rhash.digestBytes)).Seal(m_path);
}

Bytes
Attacker::MakeInit(uint64_t spi, ByteView cookieNotice) const
{
    auto message = ike::Message::Parse(m_firstMessage, ip::IKE_PORT, m_version);
    message.initiatorCookie = spi;
    if (!cookieNotice.empty())
    {
        const auto first =
            static_cast<uint8_t>(std::exchange(message.first, ike::PayloadType::Notify));
        message.body = Writer()
                           .U8(first)
                           .U8(0)
                           .U16(ike::PAYLOAD_HEADER_BYTES + cookieNotice.size())
                           .Put(cookieNotice)
                           .Put(message.body)
                           .Take();
    }
    return message.Encode();
}

void
Attacker::ReturnCookie(const Bytes& bytes)
{
    const auto answer = ike::Message::Parse(bytes, ip::IKE_PORT, m_version);
    const auto payloads = ike::Payloads::Parse(answer.first, answer.body, m_version);
    // A wrong cookie draws another, so its SPI is marked, and that one is ignored.
    if (!ike::v2::Notices(payloads).Has(ike::v2::Notice::Cookie) || answer.initiatorCookie % 2 == 0)
    {
        return;
    }
    const bool bogus = m_settings.Is("flood.kind", "bogus-i2");
    Send(
        MakeInit(answer.initiatorCookie ^ (bogus ? 3 : 0), payloads.Get(ike::PayloadType::Notify)));
}

} // namespace ns3::hipsec
