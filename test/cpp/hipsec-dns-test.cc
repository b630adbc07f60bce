// SPDX-License-Identifier: GPL-2.0-only

#include "hipsec-test-support.h"

#include "ns3/hipsec-dns-zone.h"

namespace ns3::hipsec::test::dns_suite
{
namespace
{

using namespace dns;
using dns::Record;

constexpr int64_t NOON = 1735732800;

struct Server
{
    Message Ask(const std::string& name, Type type, bool edns = false)
    {
        Message query;
        query.questions = {{MakeName(name), type}};
        query.additionals.assign(edns ? 1 : 0, SizeOffer());
        return Message::Parse(zone.Answer(meter, query.Encode(), NOON));
    }

    Bytes Update(const std::vector<Record>& changes, const TsigKey& with, int64_t date = NOON)
    {
        Message update;
        update.opcode = Opcode::Update;
        update.questions = {{MakeName("zone.test"), Type::Soa}};
        update.authorities = changes;
        Tsig tsig{with.name};
        tsig.date = date;
        tsig.covered = update.Encode();
        tsig.Sign(meter, with, {});
        return with.secret.empty() ? update.Encode() : tsig.Attach();
    }

    Rcode Send(ByteView request)
    {
        return Message::Parse(zone.Answer(meter, request, NOON)).rcode;
    }

    TsigKey key{MakeName("key"), Bytes(32, 7)};
    Zone zone{MakeName("Zone.test"), key};
    Meter meter{NewProvider("model", 1)};
    Record record{MakeName("a.b.zone.test"), Type::KgcParams, CLASS_IN, 60, Bytes(700, 1)};
};

HIPSEC_TEST(QueriesAreAnsweredTruncatedOrDenied)
{
    Server server;
    CHECK(server.Send(server.Update({server.record}, server.key)) == Rcode::NoError);
    CHECK(server.Ask("A.b.ZONE.test", Type::KgcParams, true).answers.at(0).data ==
          server.record.data);
    CHECK(server.Ask("a.b.zone.test", Type::KgcParams).truncated);
    for (const auto& [name, rcode] : {std::pair{"a.b.zone.test", Rcode::NoError},
                                      {"b.zone.test", Rcode::NoError},
                                      {"c.zone.test", Rcode::NxDomain},
                                      {"ozone.test", Rcode::Refused}})
    {
        const Message reply = server.Ask(name, Type::A);
        CHECK(reply.rcode == rcode && reply.answers.empty() &&
                  reply.authorities.size() == (rcode == Rcode::Refused ? 0 : 1),
              name);
    }
    CHECK(server.Send(server.Update({{server.record.name, Type::KgcParams, CLASS_ANY}},
                                    server.key)) == Rcode::NoError);
    CHECK(server.Ask("a.b.zone.test", Type::KgcParams).rcode == Rcode::NxDomain);
}

HIPSEC_TEST(OnlyAWholeFreshUpdateFromTheKeysHolderChangesAnything)
{
    Server server;
    server.record.data = {1};
    CHECK(server.Send(server.Update({server.record}, {})) == Rcode::Refused);
    CHECK(server.Send(server.Update({server.record, {MakeName("other.test"), Type::A}},
                                    server.key)) == Rcode::NotZone);
    for (const auto& [key, date, error] :
         {std::tuple{TsigKey{MakeName("other"), server.key.secret}, NOON, TsigError::BadKey},
          {{server.key.name, Bytes(32, 8)}, NOON, TsigError::BadSig},
          {server.key, NOON - 301, TsigError::BadTime}})
    {
        const auto answer = Tsig::Of(
            server.zone.Answer(server.meter, server.Update({server.record}, key, date), NOON));
        CHECK(answer && answer->error == error &&
              answer->mac.empty() == (error != TsigError::BadTime));
    }
    const Bytes good = server.Update({server.record}, server.key);
    const size_t covered = Tsig::Of(good).value_or(Tsig()).covered.size();
    for (size_t bit = 16; bit < covered * 8; ++bit) // the id is not signed
    {
        Bytes changed = good;
        changed[bit / 8] ^= 1U << (bit % 8);
        Thrown<Malformed>([&] { server.Send(changed); });
    }
    CHECK(server.Ask("b.zone.test", Type::Any).rcode == Rcode::NxDomain &&
          Reader(ByteView(server.Ask("zone.test", Type::Soa).answers.at(0).data).last(20)).U32() ==
              1);
}

HIPSEC_TEST(RandomMessagesSurviveTheWireAndNoPartOfOneParses)
{
    SeededRandom random(1);
    for (int round = 0; round < 300; ++round)
    {
        auto name = [&] { return MakeName(std::string(1 + (random.Next() % 2), 'a') + ".test"); };
        Message message{static_cast<uint16_t>(random.Next()),
                        round % 2 == 0,
                        static_cast<Opcode>(round % 16),
                        round % 3 == 0,
                        round % 5 == 0,
                        round % 7 == 0,
                        static_cast<Rcode>(round % 11),
                        {{name(), Type::Hip}},
                        {},
                        {},
                        {}};
        for (auto* section : {&message.answers, &message.authorities, &message.additionals})
        {
            while (random.Next() % 2 == 0)
            {
                section->push_back({name(),
                                    static_cast<Type>(random.Next()),
                                    1,
                                    static_cast<uint32_t>(random.Next()),
                                    random.Take(random.Next() % 40)});
            }
        }
        const Bytes wire = message.Encode();
        CHECK(Message::Parse(wire) == message, round);
        CHECK(!Thrown<Malformed>([&] {
                   Message::Parse(ByteView(wire).first(random.Next() % wire.size()));
               }).empty(),
              round);
    }
    CHECK(Thrown<Malformed>([] {
              Message::Parse(FromHex("0000 0000 0001 0000 0000 0000 c00c 0001 0001"));
          }) == "a bad domain name");
}

} // namespace
} // namespace ns3::hipsec::test::dns_suite
