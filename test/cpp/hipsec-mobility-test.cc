// SPDX-License-Identifier: GPL-2.0-only

#include "hipsec-test-topology.h"

namespace ns3::hipsec::test::mobility_suite
{
namespace
{

constexpr uint64_t FILE_BYTES = 2'000'000;

HIPSEC_TEST(BulkSendArrivesWholeAcrossARekeyAndAHandoverAtTwoPercentLoss)
{
    for (const std::string protocol : {"hipv2", "hipv1", "ikev1", "ikev2", "none"})
    {
        for (uint64_t run = 1; run <= 3; ++run)
        {
            Testbed bed(Settings({{"experiment", "handover"},
                                  {"protocol", protocol},
                                  {"link.rate", "2Mbps"},
                                  {"link.delay", "5ms"},
                                  {"link.loss", "0.02"},
                                  {"esp.rekey", "1s"}}),
                        {run, "", false},
                        1);
            Ptr<PacketSink> sink;
            uint64_t beforeMove = 0;
            bed.Run([&] {
                sink = Transfer(bed.GetNode(1),
                                bed.GetNode(0),
                                bed.ApplicationAddress(0).ToIpv4(),
                                FILE_BYTES);
                Simulator::Schedule(Seconds(6), [&] {
                    beforeMove = sink->GetTotalRx();
                    bed.GetLink(0).Detach(1);
                    bed.GetLink(1).Attach(1);
                });
                Simulator::Stop(Seconds(600));
            });
            CHECK(beforeMove > 0 && beforeMove < FILE_BYTES * 0.9,
                  protocol << run << " " << beforeMove);
            CHECK((sink->GetTotalRx() == FILE_BYTES) == (protocol != "none"), protocol << run);
            CHECK(protocol == "none" || bed.GetNode(1)->GetObject<Esp>()->GetRekeys() > 1,
                  protocol << run);
        }
    }
}

HIPSEC_TEST(AMultihomedHostFailsOver)
{
    for (const uint32_t multihomed : {0, 1})
    {
        const Star star(2, "n810");
        star.Up(multihomed, 2);
        const auto hits = HipHelper().Install(star.hosts);
        const auto sink =
            Transfer(star.hosts.Get(0), star.hosts.Get(1), hits.GetLsi(1), 5 * FILE_BYTES);
        Star::Run(4);
        CHECK(sink->GetTotalRx() > 0 && sink->GetTotalRx() < 4 * FILE_BYTES);
        star.Down(multihomed, 1);
        Star::Run(60);
        CHECK(sink->GetTotalRx() == 5 * FILE_BYTES, multihomed);
    }
}

HIPSEC_TEST(BothEndsMoveAtOnceOnlyWithARendezvousServer)
{
    for (const bool registered : {true, false})
    {
        const Star star(3, "n810");
        HipHelper helper;
        const auto hits = helper.Install(NodeContainer(star.hosts.Get(0), star.hosts.Get(1)));
        helper.SetAttribute("RendezvousServer", StringValue("true"));
        const Ipv6Address server = helper.Install(star.hosts.Get(2)).GetAddress(0);
        for (uint32_t i = 0; registered && i < 2; ++i)
        {
            hits.Get(i)->Register(server);
        }
        Star::Run(3);
        const auto sink =
            Transfer(star.hosts.Get(0), star.hosts.Get(1), hits.GetLsi(1), 5 * FILE_BYTES);
        Star::Run(4);
        CHECK(sink->GetTotalRx() > 0 && sink->GetTotalRx() < 4 * FILE_BYTES);
        for (const uint32_t host : {0, 1})
        {
            star.Down(host, 1);
            star.Up(host, 2);
        }
        Star::Run(40);
        CHECK((sink->GetTotalRx() == 5 * FILE_BYTES) == registered,
              registered << " " << sink->GetTotalRx());
    }
}

HIPSEC_TEST(AnUnverifiedAddressGetsNoMoreThanItsCredit)
{
    const Star star(2);
    const auto hits = HipHelper().Install(star.hosts);
    uint64_t received = 0;
    uint64_t sent = 0;
    Connect<Ptr<const Packet>>(star.EspOf(0), "Tx", [&](const Ptr<const Packet>& p) {
        received += p->GetSize();
    });
    Connect<Ptr<const Packet>>(star.EspOf(1), "Tx", [&](const Ptr<const Packet>& p) {
        sent += p->GetSize();
    });
    const auto socket =
        Socket::CreateSocket(star.hosts.Get(1), TypeId::LookupByName("ns3::UdpSocketFactory"));
    auto send = [&](int count) {
        for (int i = 0; i < count; ++i)
        {
            socket->SendTo(Create<Packet>(100), 0, InetSocketAddress(hits.GetLsi(0), 9));
        }
        Star::Run(0.5);
    };
    Star::Run(0.1);
    send(5); // each brings an ICMP error back, which earns credit
    star.Down(0, 1);
    star.Up(0, 2);
    Star::Run(0.008); // the first UPDATE has passed the router
    star.Cut(0, 2);
    Star::Run(0.1);
    sent = 0;
    send(50);
    CHECK(sent > 0 && sent < 2 * received, sent << " " << received);
}

} // namespace
} // namespace ns3::hipsec::test::mobility_suite
