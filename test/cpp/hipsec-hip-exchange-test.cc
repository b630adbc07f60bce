// SPDX-License-Identifier: GPL-2.0-only

#include "hipsec-test-hip.h"

#include "ns3/hipsec-authority.h"

#include <utility>

namespace ns3::hipsec::test::hip_exchange_suite
{
namespace
{

using namespace std::chrono_literals;
using enum Event::Kind;

HIPSEC_TEST(OpenAndClose)
{
    for (unsigned version : {1, 2})
    {
        for (const char* provider : {"model", "real"})
        {
            for (const char* auth : {"rsa-1024", "dsa-1024", "ecdsa-160"})
            {
                HipPair pair(HipConfig(1, version, auth, provider),
                             HipConfig(2, version, "ecdsa-256", provider),
                             provider);
                CHECK(pair.Open() == "I1 R1 I2 R2" && pair.Agree(), version << provider << auth);
                pair.b.Close(pair.a.GetHit());
                pair.net.Run();
                CHECK(pair.net.Transcript() == "CLOSE CLOSE_ACK" && pair.b.Size() == 0 &&
                      pair.AtA()->state == hip::State::Closed);
                CHECK(pair.net.Count(0, Closed) == 1 && pair.net.Count(1, Closed) == 1);
                CHECK(pair.Open() == "I1 R1 I2 R2" && pair.Agree());
            }
        }
    }
}

HIPSEC_TEST(EachLostPacketIsMadeUpFor)
{
    for (auto [lost, expected] : {std::pair{"I1", "I1 I1 R1 I2 R2"},
                                  {"R1", "I1 R1 I1 R1 I2 R2"},
                                  {"I2", "I1 R1 I2 I2 R2"},
                                  {"R2", "I1 R1 I2 R2 I2 R2"}})
    {
        HipPair pair;
        pair.net.fate = Network::Lose(lost);
        CHECK(pair.Open() == expected && pair.Agree(), lost);
        const Workload work = pair.meterB.TakeWork();
        CHECK(CountOf(work, Operation::Sign) == 1 && CountOf(work, Operation::Shared) == 1,
              "a duplicate is answered from the cache");
    }
}

HIPSEC_TEST(RetransmissionBacksOffAndGivesUp)
{
    HipPair pair;
    pair.net.fate = Network::Lose("I1", 100);
    pair.ConnectA();
    pair.net.Run(63s - 1ms);
    std::vector<hipsec::Duration> times;
    times.reserve(pair.net.sent.size());
    for (const auto& [time, datagram] : pair.net.sent)
    {
        times.push_back(time);
    }
    CHECK((times == std::vector<hipsec::Duration>{0s, 1s, 3s, 7s, 15s, 31s}) &&
          pair.net.Count(0, Failed) == 0);
    pair.net.Run(1ms);
    CHECK(pair.net.Details(0, Failed) == "no answer to I1");
    pair.net.Run();
    CHECK(pair.a.Size() == 0);
}

HIPSEC_TEST(TheResponderKeepsNothingBeforeAValidI2)
{
    for (bool precompute : {true, false})
    {
        auto responder = HipConfig(2);
        responder.precomputeR1 = precompute;
        HipPair pair(HipConfig(1), responder);
        pair.net.fate = Network::Lose("I2", 100);
        pair.Open();
        const Workload work = pair.meterB.TakeWork();
        CHECK(pair.b.Size() == 0 && CountOf(work, Operation::Sign) == (precompute ? 0 : 1) &&
              CountOf(work, Operation::Keygen) == (precompute ? 0 : 1));
        pair.net.Replay(pair.net.Last("I2"));
        CHECK(pair.b.Size() == 1 && CountOf(pair.meterB.TakeWork(), Operation::Keygen) == 0);
    }
}

HIPSEC_TEST(APuzzleIsGoodForOneLifetimeAndNeverForTwo)
{
    for (auto [age, accepted] : {std::pair{7s, true}, {17s, false}})
    {
        auto responder = HipConfig(2);
        responder.lifetime = 35; // 8 s
        HipPair pair(HipConfig(1), responder);
        pair.net.fate = Network::Lose("I2", 100);
        pair.net.Run(7s);
        pair.ConnectA();
        pair.net.Run(age);
        pair.net.Replay(pair.net.Last("I2"));
        CHECK((pair.b.Size() == 1) == accepted, age.count());
    }
}

HIPSEC_TEST(AnR1OfANewerGenerationTakesOver)
{
    auto responder = HipConfig(2);
    responder.lifetime = 33; // 2 s
    HipPair pair(HipConfig(1), responder);
    pair.net.fate = [late = true](Datagram& datagram) mutable {
        return std::vector<hipsec::Duration>{
            datagram.name == "R1" && std::exchange(late, false) ? 1005ms : 10ms};
    };
    pair.net.Run(1500ms);
    CHECK(pair.Open() == "I1 R1 I1 R1 I2 I2 R2 R2" && pair.Agree());
}

HIPSEC_TEST(SimultaneousOpeningAtAnyOffsetEndsInOneAssociation)
{
    for (uint64_t seed = 1; seed <= 4; ++seed)
    {
        for (auto offset = 0ms; offset <= 45ms; offset += 5ms)
        {
            HipPair pair(HipConfig(seed), HipConfig(seed + 10));
            pair.ConnectA();
            pair.net.Run(offset);
            pair.ConnectB();
            pair.net.Run();
            CHECK(pair.Agree() && pair.net.Count(0, Established) == 1 &&
                      pair.net.Count(1, Established) == 1,
                  seed << " " << offset.count());
        }
    }
}

HIPSEC_TEST(SimultaneousClosingAndIdleAssociations)
{
    HipPair pair;
    pair.Open();
    pair.a.Close(pair.b.GetHit());
    pair.b.Close(pair.a.GetHit());
    pair.net.Run();
    CHECK(pair.net.Transcript() == "CLOSE CLOSE CLOSE_ACK CLOSE_ACK" && pair.a.Size() == 0 &&
          pair.b.Size() == 0);
    pair.Open();
    pair.net.Run(1h);
    CHECK(pair.net.Transcript() == "CLOSE CLOSE_ACK" && pair.a.Size() == 0 && pair.b.Size() == 0);
}

HIPSEC_TEST(ARestartedPeerReplacesTheAssociationButAReplayDoesNot)
{
    HipPair pair;
    pair.Open();
    const Datagram old = pair.net.Last("I2");
    pair.a.Forget(pair.b.GetHit());
    CHECK(pair.Open() == "I1 R1 I2 R2" && pair.Agree());
    pair.net.Replay(old);
    pair.net.Run();
    CHECK(pair.Agree() && Contains(pair.net.Details(1, Dropped), "earlier exchange"));
}

HIPSEC_TEST(TheRespondersPreferenceDecides)
{
    for (unsigned version : {1, 2})
    {
        auto initiator = HipConfig(1, version);
        auto responder = HipConfig(2, version);
        initiator.groups = {&Named("modp-768"), &Named("modp-1536"), &Named("modp-3072")};
        responder.groups = {&Named("ecdh-384"), &Named("modp-1536"), &Named("modp-768")};
        initiator.espSuites = {&Named("aes128-cbc-sha1"), &Named("3des-sha1")};
        responder.espSuites = {&Named("aes128-gcm"),
                               &Named("3des-sha1"),
                               &Named("aes128-cbc-sha1")};
        HipPair pair(initiator, responder);
        pair.Open();
        CHECK(pair.Agree() && pair.AtA()->source.secret.size() == 1536 / 8 &&
                  pair.AtB()->espSuite->name == "3des-sha1",
              version);
    }
}

HIPSEC_TEST(ADowngradedGroupListIsNoticed)
{
    auto initiator = HipConfig(1);
    auto responder = HipConfig(2);
    initiator.groups = responder.groups = {&Named("ecdh-256"), &Named("ecdh-160")};
    HipPair pair(initiator, responder);
    pair.net.fate = [](Datagram& datagram) {
        if (datagram.name == "I1")
        {
            FlipHipBit(datagram, (44 * 8) + 7); // the first group
        }
        return std::vector{Network::DELAY};
    };
    CHECK(!Contains(pair.Open(), "I2") && Contains(pair.net.Details(0, Dropped), "downgraded"));
}

HIPSEC_TEST(RefusalsAreNotified)
{
    auto responder = HipConfig(2);
    responder.espSuites = {&Named("aes128-gcm")};
    HipPair noSuite(HipConfig(1), responder);
    CHECK(noSuite.Open() == "I1 R1 NOTIFY" &&
          noSuite.net.Details(0, Failed) == "NO_ESP_PROPOSAL_CHOSEN");

    responder = HipConfig(2);
    responder.authorise = [](const hip::Hit&) { return false; };
    HipPair blocked(HipConfig(1), responder);
    CHECK(blocked.Open().starts_with("I1 R1 I2 NOTIFY I2") &&
          Contains(blocked.net.Details(0, Failed), "BLOCKED_BY_POLICY") && blocked.b.Size() == 0);
}

HIPSEC_TEST(CertificatesAreDemandedAndChecked)
{
    Authority trusted(NewProvider("model", 50), Named("ecdsa-256"), 2);
    Authority rogue(NewProvider("model", 51), Named("ecdsa-256"));
    const auto trust = std::make_shared<TrustStore>();
    trust->Add(trusted.Root());
    const PublicKey key = HipConfig(1).credentials.key.publicKey;
    const PublicKey otherKey = HipConfig(3).credentials.key.publicKey;
    for (const auto& [certificate, notice] :
         std::vector<std::pair<std::vector<Bytes>, std::string>>{
             {trusted.Issue(key, "a", {}), ""},
             {{}, "CREDENTIALS_REQUIRED"},
             {rogue.Issue(key, "a", {}), "INVALID_CERTIFICATE"},
             {trusted.Issue(otherKey, "a", {}), "INVALID_CERTIFICATE"}})
    {
        auto initiator = HipConfig(1);
        auto responder = HipConfig(2);
        initiator.credentials.chain = certificate;
        responder.credentials.trust = trust;
        HipPair pair(initiator, responder);
        pair.Open();
        CHECK(pair.Agree() == notice.empty() && Contains(pair.net.Details(0, Notified), notice),
              notice);
    }
}

HIPSEC_TEST(TheInitiatorsIdentityIsHiddenUnlessAskedOtherwise)
{
    for (bool encrypt : {true, false})
    {
        auto initiator = HipConfig(1);
        initiator.encryptHostId = encrypt;
        HipPair pair(initiator);
        pair.Open();
        CHECK(pair.Agree() &&
              Contains(ToHex(pair.net.Last("I2").payload),
                       ToHex(initiator.credentials.key.publicKey.value)) == !encrypt);
    }
}

HIPSEC_TEST(R1sToOneAddressCanBeLimited)
{
    auto responder = HipConfig(2);
    responder.r1RateLimit = 3;
    HipPair pair(HipConfig(1), responder);
    pair.Open();
    for (int i = 0; i < 10; ++i)
    {
        pair.net.Replay(pair.net.Last("I1"));
    }
    pair.net.Run();
    CHECK(pair.net.Transcript() == "R1 R1 R1");
}

HIPSEC_TEST(NoChangedBitOfI2OrR2IsAccepted)
{
    for (const std::string name : {"I2", "R2"})
    {
        HipPair pair;
        pair.net.fate = Network::Lose(name, 1'000'000);
        pair.ConnectA();
        pair.net.Run(100ms);
        const Datagram original = pair.net.Last(name);
        const size_t receiver = name == "I2" ? 1 : 0;
        // The signature's last two bytes of padding are covered by nothing.
        for (size_t bit = 0; bit < (original.payload.size() - 2) * 8; ++bit)
        {
            Datagram changed = original;
            FlipHipBit(changed, bit);
            pair.net.Replay(changed);
        }
        pair.net.Run(1ms);
        CHECK(pair.net.Count(receiver, Established) == 0, name);
        pair.net.Replay(original);
        pair.net.Run(1ms);
        CHECK(pair.net.Count(receiver, Established) == 1, name);
    }
}

HIPSEC_TEST(UnderChaosHostsAgreeOrSayThatTheyFailed)
{
    int agreed = 0;
    for (uint64_t seed = 1; seed <= 300; ++seed)
    {
        const unsigned version = 1 + (seed % 2);
        HipPair pair(HipConfig(seed, version), HipConfig(seed + 1000, version));
        pair.net.fate = Network::Chaos(seed, [](Datagram& datagram, SeededRandom& random) {
            FlipHipBit(datagram, random.Next() % (datagram.payload.size() * 8));
        });
        pair.ConnectA();
        if (seed % 3 == 0)
        {
            pair.ConnectB();
        }
        pair.net.Run(10min);
        agreed += pair.Agree() ? 1 : 0;
        CHECK(pair.Agree() || (pair.net.Count(0, Failed) + pair.net.Count(1, Failed) > 0 &&
                               !(HipPair::IsOpen(pair.AtA()) && HipPair::IsOpen(pair.AtB()))),
              seed);
        pair.net.Run(2h);
        CHECK(pair.a.Size() == 0 && pair.b.Size() == 0, seed);
    }
    CHECK(agreed > 250, agreed);
}

} // namespace
} // namespace ns3::hipsec::test::hip_exchange_suite
