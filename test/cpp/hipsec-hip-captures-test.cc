// SPDX-License-Identifier: GPL-2.0-only

// Exchanges of OpenHIP and cutehip, put through the functions that our core uses.

#include "hipsec-test-capture.h"

#include "ns3/hipsec-hip-auth.h"
#include "ns3/hipsec-hip-identity.h"
#include "ns3/hipsec-hip-keymat.h"
#include "ns3/hipsec-hip-r1.h"
#include "ns3/ipv6-address.h"

namespace ns3::hipsec::test::hip_captures_suite
{
namespace
{

using namespace hip;

HIPSEC_TEST(ParseDeriveAndVerify)
{
    NEEDS_SHARED();
    for (const std::string name : {"hipv1_openhip_puzzlefix",
                                   "hipv1_openhip_stock",
                                   "hipv2_cutehip_rsa",
                                   "hipv2_cutehip_ecdsa"})
    {
        const Capture capture(name);
        const bool cutehip = Contains(name, "cutehip");
        const unsigned version = cutehip ? 2 : 1;
        const Habits habits = Habits::Of(cutehip ? "cutehip" : "openhip", version);
        const Algorithms all = Catalogue::Current().All();
        Meter meter(NewProvider("real", 1));
        std::vector<Message> messages;
        for (const Datagram& packet : capture.Packets(PROTOCOL_NUMBER))
        {
            messages.push_back(Message::Parse(packet.payload, packet.path));
            CHECK(messages.back().Version() == version && !messages.back().UnknownCritical(), name);
        }
        CHECK(messages.size() >= 4 && messages[3].GetType() == Type::R2, name);
        const Message& r1 = messages[1];
        const Message& i2 = messages[2];
        const Hit initiator(Ipv6Address(capture.Text("initiator.hit").c_str()));
        const Hit responder(Ipv6Address(capture.Text("responder.hit").c_str()));

        const PublicKey responderKey = ParseHostId(version, r1.Get(Param::HostId), all);
        CHECK(HitOf(meter, version, responderKey) == responder, name);
        CHECK(SignatureIsValid(meter, r1, responderKey), name);

        const Algorithm& rhash = HashOf(version, responder);
        const auto solution = PuzzleParam::Parse(i2.Get(Param::Solution),
                                                 PuzzleBytes(version, rhash),
                                                 PuzzleBytes(version, rhash));
        CHECK(rhash.name == capture.Text("rhash") && solution.j == capture.Hex("puzzle.J"), name);
        CHECK(meter.Check(MakePuzzle(rhash, solution, initiator, responder), solution.j) ==
                  Contains(name, "puzzlefix"),
              name);
        CHECK(
            Contains(name, "puzzlefix") ||
                meter.Check(MakePuzzle(rhash, solution, initiator, responder, habits), solution.j),
            name);

        const KeySource source{version,
                               &rhash,
                               initiator,
                               responder,
                               capture.Hex("dh_shared_secret"),
                               solution.i,
                               solution.j};
        const Bytes keymat = source.Keymat(meter, 300);
        for (const auto& [unused, slice] : capture.notes.get_child("keymat_slices"))
        {
            const Bytes expected = FromHex(slice.get<std::string>("hex"));
            CHECK(Equal(ByteView(keymat).subspan(slice.get<size_t>("offset"), expected.size()),
                        expected),
                  name);
        }
        const Algorithm& cipher = *Choose(i2,
                                          Dialect::Of(version).cipher,
                                          Catalogue::Current().All({AlgorithmKind::Cipher}));
        const Algorithm& suite =
            *Choose(i2, Param::EspTransform, Catalogue::Current().All({AlgorithmKind::EspSuite}));
        const auto keys = SessionKeys::Derive(meter, source, cipher, suite, std::nullopt);
        CHECK(keys.espIndex == EspInfo::Parse(i2.Get(Param::EspInfo)).keymatIndex, name);
        for (const auto& [unused, sa] : capture.notes.get_child("esp_sas"))
        {
            const bool outbound = sa.get<std::string>("src") == capture.Text("initiator.ip");
            const DirectionKeys& ours = outbound ? keys.esp.out : keys.esp.in;
            CHECK(ToHex(ours.encryption) == sa.get<std::string>("enc_key") &&
                      ToHex(ours.integrity) == sa.get<std::string>("auth_key"),
                  name);
            CHECK(EspInfo::Parse(messages[outbound ? 3 : 2].Get(Param::EspInfo)).newSpi ==
                      std::stoul(sa.get<std::string>("spi"), nullptr, 16),
                  name);
        }

        const Bytes hostId =
            cutehip
                ? Copy(i2.Get(Param::HostId))
                : DecryptHostId(meter, cipher, keys.hip.out.encryption, i2.Get(Param::Encrypted));
        const PublicKey initiatorKey = ParseHostId(version, hostId, all);
        CHECK(HitOf(meter, version, initiatorKey) == initiator, name);
        for (const Message& message : std::span(messages).subspan(2))
        {
            const bool fromInitiator = message.Sender() == initiator;
            const bool isR2 = message.GetType() == Type::R2;
            // cutehip takes the other direction's key in the base exchange, but not in UPDATE.
            const bool swapped = cutehip && message.GetType() != Type::Update;
            const ByteView extra = isR2 ? r1.GetWhole(Param::HostId) : ByteView();
            CHECK(MacIsValid(meter,
                             message,
                             rhash,
                             fromInitiator ? keys.hip.out.integrity : keys.hip.in.integrity,
                             extra) == !swapped,
                  name << Name(message.GetType()));
            CHECK(MacIsValid(meter,
                             message,
                             rhash,
                             fromInitiator ? keys.hip.in.integrity : keys.hip.out.integrity,
                             extra) == swapped,
                  name << Name(message.GetType()));
            CHECK(SignatureIsValid(meter,
                                   message,
                                   fromInitiator ? initiatorKey : responderKey,
                                   habits),
                  name << Name(message.GetType()));
        }
    }
}

} // namespace
} // namespace ns3::hipsec::test::hip_captures_suite
