// SPDX-License-Identifier: GPL-2.0-only

#include "hipsec-test-hip.h"

#include "ns3/hipsec-hip-identity.h"
#include "ns3/ipv4-address.h"
#include "ns3/ipv6-address.h"

namespace ns3::hipsec::test::hip_wire_suite
{
namespace
{

using namespace hip;

HIPSEC_TEST(ChecksumsOfRfc7401AppendixC)
{
    Message i1(2, Type::I1, Hit(Ipv6Address("2001:20::1")), Hit(Ipv6Address("2001:20::2")));
    AddList(i1, Param::DhGroupList, {&Named("modp-1536"), &Named("modp-3072"), &Named("ecdh-384")});
    const Bytes v6 =
        i1.Seal({{IpAddress(Ipv6Address("2001:db8::1"))}, {IpAddress(Ipv6Address("2001:db8::2"))}});
    const Bytes v4 =
        i1.Seal({{IpAddress(Ipv4Address("192.0.2.1"))}, {IpAddress(Ipv4Address("192.0.2.2"))}});
    CHECK(v6.size() == 48 && ToHex(v6).starts_with("3b0501211a5e0000") &&
              ToHex(v6).ends_with("01ff000303040800"),
          ToHex(v6));
    CHECK(ToHex(v4).starts_with("3b050121f1ce0000"), ToHex(v4));
}

HIPSEC_TEST(RandomMessagesSurviveTheWireAndNotTruncation)
{
    SeededRandom random(1);
    const Path path = Network::PathFrom(0, 1);
    for (int round = 0; round < 300; ++round)
    {
        Message message(2, Type::Update, Hit(random.Take(16)), Hit(random.Take(16)));
        std::map<Param, Bytes> params;
        for (uint64_t count = random.Next() % 8; count > 0; --count)
        {
            params[static_cast<Param>(random.Next())] = random.Take(random.Next() % 200);
        }
        for (const auto& [type, contents] : params)
        {
            message.Add(type, contents);
        }
        const Bytes wire = message.Seal(path);
        const Message parsed = Message::Parse(wire, path);
        CHECK(parsed.Sender() == message.Sender() && parsed.Seal(path) == wire &&
              wire.size() % 8 == 0);
        for (const auto& [type, contents] : params)
        {
            CHECK(Equal(parsed.Get(type), contents));
        }
        CHECK(!Thrown<Malformed>([&] {
                   Message::Parse(ByteView(wire).first(random.Next() % wire.size()), path);
               }).empty());
        CHECK(Thrown<Malformed>([&] { Message::Parse(wire, Network::PathFrom(0, 2)); }) ==
              "wrong checksum");
    }
}

HIPSEC_TEST(AMessageHoldsAtMost2048Bytes)
{
    Message message(2, Type::R1, {}, {});
    CHECK(Contains(Thrown<Oversize>([&] { message.Add(Param::Cert, Bytes(2005)); }), "2048"));
    CHECK(message.Add(Param::Cert, Bytes(2004)).Seal(Network::PathFrom(0, 1)).size() == 2048);
}

HIPSEC_TEST(EveryIdentitySurvivesHostId)
{
    const Algorithms all = Catalogue::Current().All({AlgorithmKind::Signature});
    for (unsigned version : {1, 2})
    {
        for (const Algorithm* algorithm : all)
        {
            const PublicKey key =
                NewCredentials("model", algorithm->name, 1, AsBytes("name")).key.publicKey;
            const PublicKey parsed = ParseHostId(version, EncodeHostId(version, key), all);
            CHECK(parsed.algorithm == algorithm && parsed.value == key.value &&
                      parsed.identity == key.identity,
                  algorithm->name);
        }
    }
}

} // namespace
} // namespace ns3::hipsec::test::hip_wire_suite
