// SPDX-License-Identifier: GPL-2.0-only

#include "hipsec-test-ike.h"

namespace ns3::hipsec::test::hybrid_suite
{
namespace
{

using namespace std::chrono_literals;
using namespace ike;

Config
Hybrid(size_t host, std::initializer_list<const char*> additional, const char* auth = "psk")
{
    Config config = IkeConfig(host, auth);
    config.pfs = true;
    config.fragmentBytes = 4000;
    config.probeInterval = {};
    for (const char* name : additional)
    {
        config.suites[0].additional.push_back(&Named(name));
    }
    return config;
}

/// Whether a sends with the key that b receives with.
bool
EspKeysAgree(const Network& net)
{
    std::array<Bytes, 2> keys;
    for (const auto& [host, change] : net.sas)
    {
        if (change.kind == (host == 0 ? SaChange::Kind::AddOutbound : SaChange::Kind::AddInbound))
        {
            keys.at(host) = change.keys.encryption;
        }
    }
    return !keys[0].empty() && keys[0] == keys[1];
}

HIPSEC_TEST(AKemAgreesOnlyOnAnIntactCiphertext)
{
    for (auto [name, offered, replied] : {std::tuple{"ml-kem-512", 800U, 768U},
                                          {"ml-kem-768", 1184U, 1088U},
                                          {"ml-kem-1024", 1568U, 1568U},
                                          {"x25519+ml-kem-768", 1216U, 1120U}})
    {
        Meter first(NewProvider("model", 1));
        Meter second(NewProvider("model", 2));
        const KexKey key = first.Offer(Named(name));
        auto accepted = second.Accept(Named(name), key.publicValue);
        Bytes& reply = accepted.key.publicValue;
        CHECK(key.publicValue.size() == offered && reply.size() == replied, name);
        CHECK(first.Finish(key, reply) == accepted.secret, name);
        CHECK(CountOf(first.TakeWork(), Operation::Decapsulate) == 1 &&
                  CountOf(second.TakeWork(), Operation::Encapsulate) == 1,
              name);
        reply.back() ^= 1;
        CHECK(first.Finish(key, reply) != accepted.secret, name);
        reply.pop_back();
        CHECK(!Thrown<Malformed>([&] { first.Finish(key, reply); }).empty(), name);
    }
}

HIPSEC_TEST(EachAdditionalExchangeHasARoundOfItsOwn)
{
    Ikev2Pair pair(Hybrid(0, {"ml-kem-768", "x25519"}), Hybrid(1, {"ml-kem-768", "x25519"}));
    CHECK(pair.Open() == "INIT INIT-R INTER INTER-R INTER INTER-R AUTH AUTH-R" && pair.Agree());
    pair.AcquireA();
    pair.net.Run();
    CHECK(pair.net.Transcript() == "CHILD CHILD-R FOLLOW FOLLOW-R FOLLOW FOLLOW-R INFO INFO-R");
    CHECK(pair.Agree() && EspKeysAgree(pair.net));
}

// The octets of RFC 9242 section 3.3.2, laid out by hand.
HIPSEC_TEST(IntAuthCoversTheHeadersAndThePlaintext)
{
    Meter meter(NewProvider("model", 1));
    v2::Keys keys{IkeConfig(0).suites[0], 0x11, 0x22, {}, {}, {}};
    keys.Derive(meter, Bytes(64, 1), Bytes(32, 2));
    const Payloads payloads{{PayloadType::KeyExchange2, FromHex("0024 0000 aabb")}};
    keys.Absorb(meter, false, 1, payloads);
    keys.Absorb(meter, true, 1, payloads);
    keys.intermediates = 1;
    auto mac = [&](const Bytes& key, const std::string& flags) {
        return meter.Hmac(Named("sha256"),
                          key,
                          FromHex("0000000000000011 0000000000000022 2e 20 2b" + flags +
                                  "00000001 0000002a  22 00 000e  00 00 000a 0024 0000 aabb"));
    };
    CHECK(keys.IntermediateOctets() == Concat({mac(keys.initiator.proof, "08"),
                                               mac(keys.responder.proof, "20"),
                                               FromHex("00000002")}));
}

HIPSEC_TEST(AClassicalPeerGetsThroughOnlyIfThatIsOffered)
{
    Ikev2Pair strict(Hybrid(0, {"ml-kem-768"}), IkeConfig(1));
    strict.Open();
    CHECK(Contains(strict.net.Details(0, Event::Kind::Failed), "NO_PROPOSAL_CHOSEN"));
    Ikev2Pair demanding(IkeConfig(0), Hybrid(1, {"ml-kem-768"}));
    demanding.Open();
    CHECK(demanding.AtA() == nullptr && demanding.AtB() == nullptr);
    Config either = Hybrid(0, {"ml-kem-768"});
    either.suites.push_back(IkeConfig(0).suites[0]);
    Ikev2Pair lenient(either, IkeConfig(1));
    CHECK(lenient.Open() == "INIT INIT-R AUTH AUTH-R" && lenient.Agree());
}

HIPSEC_TEST(LargeMessagesCrossInManyFragments)
{
    std::array configs{Hybrid(0, {"ml-kem-1024"}, "ml-dsa-87"),
                       Hybrid(1, {"ml-kem-1024"}, "ml-dsa-87")};
    configs[0].fragmentBytes = configs[1].fragmentBytes = SMALLEST_FRAGMENT;
    Ikev2Pair pair(configs[0], configs[1]);
    pair.net.fate = Network::Lose("AUTH-R", 20);
    pair.Open();
    CHECK(pair.Agree() && pair.net.sent.size() > 200, pair.net.sent.size());
    for (const auto& [when, datagram] : std::span(pair.net.sent).subspan(2))
    {
        CHECK(28 + datagram.payload.size() <= SMALLEST_FRAGMENT, datagram.name);
    }
}

HIPSEC_TEST(TheIkeSaIsRekeyedWithAllItsExchanges)
{
    Config brief = Hybrid(0, {"ml-kem-512"});
    brief.lifetime = 1000s;
    brief.surroundings.activity = [](const Selector&) { return Activity{1s, 1s}; };
    Ikev2Pair pair(brief, Hybrid(1, {"ml-kem-512"}));
    pair.Open();
    const Bytes before = pair.AtA()->keys.derivation;
    pair.net.Run(801s - pair.net.now);
    CHECK(pair.net.Transcript() == "CHILD CHILD-R FOLLOW FOLLOW-R INFO INFO-R");
    CHECK(pair.Agree() && pair.AtA()->keys.derivation != before);
}

HIPSEC_TEST(AFollowUpThatComesTooLateBeginsAnew)
{
    Config patient = Hybrid(0, {"ml-kem-512"});
    patient.retransmit.tries = 9;
    Ikev2Pair pair(patient, Hybrid(1, {"ml-kem-512"}));
    pair.Open();
    pair.net.fate = Network::Lose("FOLLOW", 7);
    pair.AcquireA();
    pair.net.Run(200s);
    const std::string names = pair.net.Transcript();
    CHECK(names.ends_with("FOLLOW FOLLOW-R CHILD CHILD-R FOLLOW FOLLOW-R INFO INFO-R"), names);
    CHECK(pair.Agree() && EspKeysAgree(pair.net));
}

HIPSEC_TEST(CrossingRekeysEndAgreedThroughChaos)
{
    for (uint64_t seed = 1; seed <= 60; ++seed)
    {
        std::array configs{Hybrid(0, {"ml-kem-512"}), Hybrid(1, {"ml-kem-512"})};
        for (Config& config : configs)
        {
            config.fragmentBytes = 600;
            config.retransmit = {1s, 1, 60};
        }
        Ikev2Pair pair(configs[0], configs[1]);
        pair.net.fate = seed > 4 ? Network::Chaos(seed) : Network::Fate();
        pair.Open();
        pair.AcquireA();
        pair.AcquireB();
        pair.net.Run();
        CHECK(pair.Agree(), seed);
    }
}

} // namespace
} // namespace ns3::hipsec::test::hybrid_suite
