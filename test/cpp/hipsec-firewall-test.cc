// SPDX-License-Identifier: GPL-2.0-only

#include "hipsec-test-hip.h"
#include "hipsec-test-topology.h"

#include "ns3/boolean.h"
#include "ns3/hipsec-hip-identity.h"

namespace ns3::hipsec::test::firewall_suite
{
namespace
{

using namespace middlebox;

/// Between the client a and the peer b.
struct Firewall
{
    Firewall(const hip::Config& client, bool signatures, bool challenge, uint64_t seed = 1)
        : meter(NewProvider("model", seed)),
          inspector(list, meter, signatures, challenge)
    {
        const PublicKey& key = client.credentials.key.publicKey;
        list.Apply({hip::HitOf(meter, 2, key), true, hip::EncodeHostId(2, key)});
    }

    Verdict Inspect(Datagram& datagram)
    {
        const auto [verdict, rewritten] =
            inspector.InspectHip(datagram.path.local.address == Network::AddressOf(0),
                                 datagram.path,
                                 datagram.payload);
        datagram.payload = rewritten.empty() ? datagram.payload : rewritten;
        return verdict;
    }

    void Guard(Network& net)
    {
        net.fate = [this](Datagram& datagram) {
            return Inspect(datagram) == Verdict::Pass ? std::vector{Network::DELAY}
                                                      : std::vector<Duration>();
        };
    }

    Verdict Esp(uint32_t spi, size_t from = 0)
    {
        return inspector.InspectEsp(from != 1,
                                    Network::PathFrom(from, from == 1 ? 0 : 1),
                                    Writer().U32(spi).Take());
    }

    Meter meter;
    AccessList list{AccessList::Lookup::Linear};
    Inspector inspector;
};

HIPSEC_TEST(EspPassesOnLearnedSpisWhileTheHitIsListed)
{
    for (const bool challenge : {false, true})
    {
        Firewall firewall(HipConfig(1), false, challenge);
        HipPair pair;
        firewall.Guard(pair.net);
        CHECK(pair.Open() == "I1 R1 I2 R2" && pair.Agree());
        for (int rekeys = 0; rekeys < 6; ++rekeys)
        {
            CHECK(firewall.Esp(pair.AtA()->outboundSpi) == Verdict::Pass &&
                  firewall.Esp(pair.AtA()->inboundSpi, 1) == Verdict::Pass);
            pair.a.Acquire(pair.net.now,
                           {{}, EspMode::Beet, pair.b.GetHit()},
                           Network::PathFrom(0, 1),
                           true);
            pair.net.Run();
        }
        const uint32_t spi = pair.AtA()->outboundSpi;
        CHECK(firewall.Esp(spi + 1) == Verdict::UnknownSpi &&
              firewall.Esp(spi, 2) == Verdict::UnknownSpi);
        firewall.list.Apply({pair.a.GetHit(), false});
        CHECK(firewall.Esp(spi) == Verdict::Unlisted);
    }
}

HIPSEC_TEST(AnUnlistedHitIsRefused)
{
    Firewall firewall(HipConfig(3), false, false);
    HipPair pair;
    firewall.Guard(pair.net);
    CHECK(pair.Open() == "I1 I1 I1 I1 I1 I1" && pair.b.Size() == 0);
}

HIPSEC_TEST(OnlyTheChallengeStopsAReplayAndOnlyASignatureCheckAForgery)
{
    Firewall first(HipConfig(1), true, true);
    HipPair pair;
    first.Guard(pair.net);
    pair.Open();
    for (const bool challenge : {false, true})
    {
        Firewall second(HipConfig(1), true, challenge, 2);
        for (auto [when, datagram] : pair.net.sent)
        {
            second.Inspect(datagram);
        }
        CHECK((second.Esp(pair.AtA()->outboundSpi) == Verdict::Pass) == !challenge);
    }
    for (const bool signatures : {false, true})
    {
        Datagram forged = pair.net.Last("I2");
        FlipHipBit(forged, size_t{8} * 55); // in its SPI
        CHECK(Firewall(HipConfig(1), signatures, false).Inspect(forged) ==
              (signatures ? Verdict::WrongSignature : Verdict::Pass));
    }
}

HIPSEC_TEST(EachLookupIsChargedForTheRulesThatItTries)
{
    using enum AccessList::Lookup;
    for (const auto& [lookup, before, after] :
         {std::tuple{Linear, 100U, 100U}, {Sorted, 100U, 1U}, {Hashed, 2U, 2U}})
    {
        Meter meter(NewProvider("model", 1));
        AccessList list(lookup);
        for (uint8_t i = 1; i <= 100; ++i)
        {
            list.Apply({IpAddress(Bytes(16, i))});
        }
        const IpAddress last(Bytes(16, 100));
        CHECK(list.Find(meter, last) != nullptr &&
              CountOf(meter.TakeWork(), Operation::Compare) == before);
        list.Sort(meter);
        meter.TakeWork();
        CHECK(list.Find(meter, last)->hit == last &&
              CountOf(meter.TakeWork(), Operation::Compare) == after);
    }
}

HIPSEC_TEST(FragmentsOfEitherVersionAreJoinedInAnyOrder)
{
    const Bytes payload = SeededRandom(1).Take(40);
    for (const size_t width : {4, 16})
    {
        Reassembly reassembly;
        std::optional<Reassembly::Whole> whole;
        for (const size_t offset : {32, 0, 16})
        {
            CHECK(!whole);
            const ByteView piece = ByteView(payload).subspan(offset, offset == 32 ? 8 : 16);
            const IpAddress address(Bytes(width, 9));
            const size_t more = offset == 32 ? 0 : 1;
            Bytes packet =
                width == 4
                    ? ip::Build(address, address, ip::HIP, piece)
                    : ip::Build(
                          address,
                          address,
                          ip::FRAGMENT_HEADER,
                          Writer().U8(ip::HIP).U8(0).U16(offset | more).U32(5).Put(piece).Take());
            if (width == 4)
            {
                boost::endian::store_big_u16(&packet[6], (more << 13) | (offset / 8));
            }
            whole = reassembly.Add(ip::Summary::Of(packet), packet, [] {});
        }
        CHECK(whole && whole->payload == payload && whole->releases.size() == 3);
    }
}

HIPSEC_TEST(TwoClientsOfOneRouterMustBothBeListed)
{
    for (const bool bothListed : {true, false})
    {
        Star star(3);
        DeviceProfileHelper("avila").Install(star.router);
        const HitContainer hits = HipHelper().Install(NodeContainer(star.hosts, star.router));
        HipFirewallHelper helper;
        const auto coordinator = helper.InstallCoordinator(star.hosts.Get(2));
        const auto ip = star.router.Get(0)->GetObject<Ipv4>();
        helper.Install(NetDeviceContainer(ip->GetNetDevice(1), ip->GetNetDevice(3)));
        coordinator->Allow(hits.GetAddress(0));
        bothListed ? coordinator->Allow(hits.GetAddress(1)) : void();
        Star::Run(2);
        const auto sink = Transfer(star.hosts.Get(0), star.hosts.Get(1), hits.GetLsi(1), 20000);
        Star::Run(3);
        CHECK(sink->GetTotalRx() == (bothListed ? 20000U : 0U), sink->GetTotalRx());
    }
}

// Host 0 is the client, 1 its peer, and 2 the coordinator. The I2 needs fragments.
HIPSEC_TEST(OnPlainNs3LinksWithACoordinator)
{
    for (const bool knownRouter : {true, false})
    {
        Star star(3);
        DeviceProfileHelper("avila").Install(star.router);
        HipHelper hip;
        hip.SetAttribute("Certificates", StringValue("true"));
        const HitContainer hits = hip.Install(NodeContainer(star.hosts, star.router));
        HipFirewallHelper helper;
        helper.SetAttribute("Challenge", BooleanValue(true));
        const auto coordinator = knownRouter
                                     ? helper.InstallCoordinator(star.hosts.Get(2))
                                     : HipFirewallHelper().InstallCoordinator(star.hosts.Get(2));
        const auto firewall =
            helper.Install(star.router.Get(0)->GetObject<Ipv4>()->GetNetDevice(1));
        knownRouter ? void() : firewall->Follow(coordinator);
        std::string failures;
        Connect<const std::string&>(firewall, "Synchronised", [&](const std::string& why) {
            failures += why;
        });
        Star::Run(2);
        coordinator->Allow(hits.GetAddress(0));
        const auto secured = Transfer(star.hosts.Get(0), star.hosts.Get(1), hits.GetLsi(1), 20000);
        const auto plain =
            Transfer(star.hosts.Get(0), star.hosts.Get(2), Star::AddressOf(2), 20000);
        Star::Run(1.5); // before the next periodic synchronisation
        CHECK(secured->GetTotalRx() == (knownRouter ? 20000U : 0U) && plain->GetTotalRx() == 0,
              secured->GetTotalRx());
        CHECK(Contains(failures, "does not know this router") != knownRouter, failures);
    }
}

} // namespace
} // namespace ns3::hipsec::test::firewall_suite
