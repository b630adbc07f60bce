// SPDX-License-Identifier: GPL-2.0-only

// Peers that hold the keys but break the rules, and forgers who repeat what was genuine.

#include "hipsec-test-hip.h"
#include "hipsec-test-ike.h"

#include "ns3/hipsec-hip-auth.h"
#include "ns3/hipsec-policies.h"

namespace ns3::hipsec::test::hostile_peer_suite
{
namespace
{

using namespace std::chrono_literals;
using enum Event::Kind;
using hip::Param;

/// Delivers a message from b, with its MAC and signature. `trailer` follows those.
void
SendFromB(HipPair& pair, hip::Message message, const Bytes& trailer = {})
{
    hip::AddMac(pair.meterB,
                message,
                *pair.AtB()->source.rhash,
                pair.AtB()->keys.hip.out.integrity,
                {});
    hip::AddSignature(pair.meterB, message, HipConfig(2).credentials.key);
    if (!trailer.empty())
    {
        message.Add(Param::EchoRequestUnsigned, trailer);
    }
    const Path path = Network::PathFrom(1, 0);
    pair.net.Replay({path, message.Seal(path)});
    pair.net.Run(100ms);
}

hip::Message
UpdateFromB(const HipPair& pair, Param number)
{
    hip::Message update(2, hip::Type::Update, pair.b.GetHit(), pair.a.GetHit());
    update.Add(number, Writer().U32(0).Take());
    return update;
}

void
RekeyA(HipPair& pair)
{
    const Selector selector = Selector::Between(pair.a.GetHit(), pair.b.GetHit());
    pair.a.Acquire(pair.net.now,
                   {selector, EspMode::Beet, pair.b.GetHit()},
                   Network::PathFrom(0, 1),
                   true);
}

HIPSEC_TEST(AnSpiOfZeroOpensNothing)
{
    HipPair pair;
    pair.net.fate = Network::Lose("R2", 100);
    pair.ConnectA();
    pair.net.Run(100ms);
    hip::Message r2(2, hip::Type::R2, pair.b.GetHit(), pair.a.GetHit());
    r2.Add(Param::EspInfo, hip::EspInfo{pair.AtB()->keys.espIndex, 0, 0}.Encode());
    SendFromB(pair, r2);
    CHECK(pair.net.Details(0, Dropped).find("the SPI is zero") != std::string::npos);
}

HIPSEC_TEST(AnSpiInUseIsDrawnAgain)
{
    HipPair first;
    first.Open();
    auto config = HipConfig(1);
    config.surroundings.usesSpi = [&](uint32_t spi) { return spi == first.AtA()->inboundSpi; };
    HipPair second(config);
    second.Open();
    CHECK(second.Agree() && second.AtA()->inboundSpi != first.AtA()->inboundSpi);
}

HIPSEC_TEST(AnI2IsNotTakenAgainOnceItsAssociationHasGone)
{
    HipPair pair;
    pair.Open();
    const Datagram i2 = pair.net.Last("I2");
    pair.b.Close(pair.a.GetHit());
    pair.net.Run(1s);
    pair.net.Replay(i2);
    pair.net.Run(1s);
    CHECK(pair.b.Size() == 0 &&
          pair.net.Details(1, Dropped) == "the I2 belongs to an earlier exchange");
}

HIPSEC_TEST(EchoesAreAnsweredUnlessTheyWouldFillOurUpdates)
{
    for (const size_t size : {16, 1840})
    {
        HipPair pair;
        pair.Open();
        hip::Message update = UpdateFromB(pair, Param::Seq);
        update.Add(Param::EchoRequestSigned, Bytes(size, 1));
        SendFromB(pair, update, Bytes(4, 2));
        const Datagram& last = pair.net.Last("UPDATE");
        const auto answer = hip::Message::Parse(last.payload, last.path);
        CHECK(answer.Find(Param::EchoResponseSigned).has_value() == (size == 16), size);
        CHECK(Equal(answer.Get(Param::EchoResponseUnsigned), Bytes(4, 2)));
        RekeyA(pair); // which throws if it does not fit
    }
}

HIPSEC_TEST(ARekeyThatIsOnlyAcknowledgedEnds)
{
    HipPair pair;
    pair.Open();
    pair.net.fate = Network::Lose("UPDATE");
    RekeyA(pair);
    pair.net.Run(100ms);
    SendFromB(pair, UpdateFromB(pair, Param::Ack));
    pair.net.Run(100s);
    CHECK(pair.net.Transcript() == "UPDATE CLOSE CLOSE_ACK" && pair.a.Size() == 0);
}

HIPSEC_TEST(Ikev1TakesNoneOfItsOwnMessagesBack)
{
    auto config = IkeConfig(0);
    config.probeInterval = 10s;
    config.surroundings.activity = [](const Selector&) { return Activity{1h, -1s}; };
    IkePair probing(config);
    probing.net.fate = [&](Datagram& datagram) {
        if (datagram.name.starts_with("R-U-THERE"))
        {
            std::swap(datagram.path.local, datagram.path.remote);
        }
        return std::vector{Network::DELAY};
    };
    probing.AcquireA();
    probing.net.Run();
    CHECK(probing.net.Details(0, Closed) == "the peer is dead");
}

/// Delivers a request from a, sealed with its keys.
void
RequestFromA(Ikev2Pair& pair,
             ike::Message header,
             const ike::Payloads& payloads,
             size_t mostBytes = SIZE_MAX)
{
    const ike::v2::IkeSa& sa = *pair.AtA();
    header.initiatorCookie = sa.keys.initiatorSpi;
    header.responderCookie = sa.keys.responderSpi;
    header.exchange = ike::Exchange::Informational2;
    header.id = sa.nextId;
    header.version = 2;
    header.fromInitiator = true;
    for (const ike::Message& message : sa.keys.Seal(pair.meterA, header, payloads, mostBytes))
    {
        pair.net.Replay({sa.path, message.Encode(sa.path.local.port)});
    }
    pair.net.Run(100ms);
}

HIPSEC_TEST(Ikev2IgnoresTheMinorVersionButNotAChangeToIt)
{
    Ikev2Pair pair;
    pair.Open();
    ike::Message header;
    header.minorVersion = 1;
    header.otherFlags = 0x10;
    RequestFromA(pair, header, {});
    CHECK(pair.net.Transcript() == "INFO-R");

    Ikev2Pair altered;
    altered.net.fate = [](Datagram& datagram) {
        const size_t marker = datagram.path.local.port == ip::NAT_PORT ? 4 : 0;
        datagram.payload[marker + 17] |= datagram.name == "AUTH" ? 1 : 0;
        return std::vector{Network::DELAY};
    };
    altered.Open();
    CHECK(altered.net.Count(1, Established) == 0);
}

HIPSEC_TEST(Ikev2AnswersARepeatInOtherFragmentsOnce)
{
    Ikev2Pair pair;
    pair.Open();
    const ike::Payloads payloads{{ike::PayloadType::Nonce2, Bytes(900)}};
    RequestFromA(pair, {}, payloads, 600);
    RequestFromA(pair, {}, payloads, 300);
    CHECK(pair.net.Transcript() == "INFO-R INFO-R");
}

HIPSEC_TEST(ALongListOfPoliciesAnswersAsItChanges)
{
    Policies policies;
    auto to = [](const std::string& prefix) {
        return Protection{{Prefix::Parse("0.0.0.0/0"), Prefix::Parse(prefix)}, EspMode::Tunnel, {}};
    };
    for (int i = 0; i < 100; ++i)
    {
        policies.Add({Policy::Action::Protect, to("10." + std::to_string(i) + ".0.0/16")});
    }
    const Flow flow{{Prefix::Parse("1.1.1.1").address}, {Prefix::Parse("10.70.3.1").address}};
    for (const char* prefix : {"10.70.0.0/16", "10.70.3.0/24", "10.70.3.1"})
    {
        policies.Specialise(to(prefix));
        for (const Policy* found : {policies.Match(flow),
                                    policies.Match(flow),
                                    policies.Towards(flow.remote.address),
                                    policies.Between(flow.local.address, flow.remote.address)})
        {
            CHECK(found != nullptr && found->protection.selector == to(prefix).selector, prefix);
        }
    }
    CHECK(policies.Match({flow.remote, flow.local}) == nullptr);
}

} // namespace
} // namespace ns3::hipsec::test::hostile_peer_suite
