// SPDX-License-Identifier: GPL-2.0-only

#include "hipsec-test-topology.h"

#include "ns3/hipsec-node-ip.h"
#include "ns3/ping-helper.h"
#include "ns3/udp-socket-factory.h"

namespace ns3::hipsec::test::esp_node_suite
{
namespace
{

void
KeyByHand(const Star& star, EspMode mode = EspMode::Transport)
{
    const std::string key(32, 'a');
    const std::string mac(64, 'b');
    EspHelper().Install(star.hosts);
    EspHelper::AddManualKeys({star.hosts.Get(0), Star::AddressOf(0), "", {300, key, mac}},
                             {star.hosts.Get(1), Star::AddressOf(1), "", {301, key, mac}},
                             "aes128-cbc-sha256",
                             mode);
}

/// UDP from host 0 to host 1, and how much of it arrives.
struct Datagrams
{
    Datagrams(const Star& star, Ipv4Address to, uint16_t port = 9)
        : target(to, port),
          sink(DynamicCast<PacketSink>(
              PacketSinkHelper("ns3::UdpSocketFactory", InetSocketAddress(port))
                  .Install(star.hosts.Get(1))
                  .Get(0))),
          socket(Socket::CreateSocket(star.hosts.Get(0), UdpSocketFactory::GetTypeId()))
    {
    }

    uint64_t Send(int count, double seconds = 1) const
    {
        const uint64_t before = sink->GetTotalRx();
        Simulator::ScheduleNow([this, count] {
            for (int i = 0; i < count; ++i)
            {
                socket->SendTo(Create<Packet>(1), 0, target);
            }
        });
        Star::Run(seconds);
        return sink->GetTotalRx() - before;
    }

    InetSocketAddress target;
    Ptr<PacketSink> sink;
    Ptr<Socket> socket;
};

HIPSEC_TEST(ReplayedAlteredTruncatedAndCleartextAreDroppedAndCounted)
{
    for (const EspMode mode : {EspMode::Transport, EspMode::Tunnel, EspMode::Beet})
    {
        const Star star(2);
        KeyByHand(star, mode);
        Bytes seen;
        int traced = 0;
        Connect<Ptr<const Packet>>(star.EspOf(0), "Tx", [&](const Ptr<const Packet>& p) {
            seen = BytesOf(p);
        });
        Connect<Ptr<const Packet>, EspDrop>(star.EspOf(1),
                                            "Drop",
                                            [&](const Ptr<const Packet>&, EspDrop) { ++traced; });
        const Datagrams udp(star, Star::AddressOf(1));
        CHECK(udp.Send(3) == 3);

        auto changed = [&](size_t at) {
            Bytes bytes = seen;
            bytes[at] ^= 0x40;
            return bytes;
        };
        const Path path{{IpAddress(Star::AddressOf(0))}, {IpAddress(Star::AddressOf(1))}};
        for (const auto& [bytes, protocol, reason] :
             {std::tuple{seen, ip::ESP, EspDrop::Replayed},
              {changed(7), ip::ESP, EspDrop::Altered},
              {changed(0), ip::ESP, EspDrop::UnknownSpi},
              {Copy(ByteView(seen).first(20)), ip::ESP, EspDrop::Truncated},
              {Writer().U16(9).U16(9).U16(9).U16(0).U8(1).Take(), ip::UDP, EspDrop::Cleartext}})
        {
            SendIp(star.hosts.Get(0), Create<Packet>(bytes.data(), bytes.size()), path, protocol);
            Star::Run(1);
            CHECK(star.EspOf(1)->GetDrops(reason) == 1, Name(reason));
        }
        CHECK(traced == 5 && udp.sink->GetTotalRx() == 3 && udp.Send(1) == 1);
    }
}

HIPSEC_TEST(CleartextIcmpReachesNoRawSocket)
{
    const Star star(2);
    KeyByHand(star);
    const auto raw =
        Socket::CreateSocket(star.hosts.Get(1), TypeId::LookupByName("ns3::Ipv4RawSocketFactory"));
    raw->SetAttribute("Protocol", UintegerValue(ip::ICMP));
    const Bytes echo = Writer().U8(8).Zeros(15).Take();
    Star::Run(1);
    SendIp(star.hosts.Get(0),
           Create<Packet>(echo.data(), echo.size()),
           {{IpAddress(Star::AddressOf(0))}, {IpAddress(Star::AddressOf(1))}},
           ip::ICMP);
    Star::Run(1);
    CHECK(raw->GetRxAvailable() == 0 && star.EspOf(1)->GetDrops(EspDrop::Cleartext) == 1);

    int replies = 0;
    PingHelper ping(Star::AddressOf(1));
    ping.SetAttribute("Count", UintegerValue(3));
    ping.SetAttribute("VerboseMode", StringValue("Silent"));
    Connect<uint16_t, Time>(ping.Install(star.hosts.Get(0)).Get(0), "Rtt", [&](uint16_t, Time) {
        ++replies;
    });
    Star::Run(2.5);
    CHECK(replies == 3 && raw->GetRxAvailable() > 0, replies);
}

HIPSEC_TEST(TheFirstPolicyThatMatchesDecides)
{
    const Star star(2);
    EspHelper().Install(star.hosts);
    EspHelper::Bypass(star.hosts.Get(0), {{}, {}, ip::UDP, 0, 53});
    EspHelper::Bypass(star.hosts.Get(1), {{}, {}, ip::UDP, 53, 0});
    EspHelper::Discard(star.hosts.Get(0), {{}, Prefix::Parse("10.1.0.0/16"), ip::UDP, 0, 23});
    IkeHelper().Install(star.hosts);
    int sealed = 0;
    Connect<Ptr<const Packet>>(star.EspOf(0), "Tx", [&](const Ptr<const Packet>&) { ++sealed; });
    CHECK(Datagrams(star, Star::AddressOf(1), 53).Send(2) == 2 && sealed == 0);
    CHECK(Datagrams(star, Star::AddressOf(1), 23).Send(2) == 0 &&
          star.EspOf(0)->GetDrops(EspDrop::Discarded) == 2);
    CHECK(Datagrams(star, Star::AddressOf(1), 9).Send(2) == 2 && sealed == 2);
}

HIPSEC_TEST(TheFirstPacketsWaitInABoundedQueue)
{
    for (const bool reachable : {true, false})
    {
        const Star star(2, "n810");
        const auto hits = HipHelper().Install(star.hosts);
        if (!reachable)
        {
            star.Cut(1, 1);
        }
        CHECK(Datagrams(star, hits.GetLsi(1)).Send(70, 100) == (reachable ? 64 : 0));
        CHECK(star.EspOf(0)->GetDrops(EspDrop::QueueFull) == 6);
        CHECK(star.EspOf(0)->GetDrops(EspDrop::KeyingFailed) == (reachable ? 0 : 64));
    }
}

HIPSEC_TEST(RekeyingLosesNothing)
{
    for (const bool hip : {true, false})
    {
        for (const auto& [limit, value] :
             {std::pair{"RekeyAfter", "1s"}, {"RekeyBytes", "3000"}, {"Lifetime", "1s"}})
        {
            const Star star(2, "n810");
            EspHelper esp;
            esp.SetAttribute(limit, StringValue(value));
            esp.Install(star.hosts);
            hip ? void(HipHelper().Install(star.hosts)) : void(IkeHelper().Install(star.hosts));
            const Datagrams udp(star, star.hosts.Get(1)->GetObject<KeyManager>()->GetInnerIpv4());
            // With nothing but a hard limit, the SA must be idle when it expires.
            const bool hard = std::string(limit) == "Lifetime";
            for (int i = 0; i < 400; ++i)
            {
                udp.Send(1, hard ? 3 : 0.03);
            }
            Star::Run(5);
            CHECK(udp.sink->GetTotalRx() == 400 && star.EspOf(0)->GetRekeys() >= 2,
                  hip << limit << udp.sink->GetTotalRx());
        }
    }
}

HIPSEC_TEST(DeadPeerDetectionRecoversFromARestart)
{
    const Star star(2);
    const auto ike = IkeHelper().Install(star.hosts);
    const Datagrams udp(star, ike[1]->GetInnerIpv4());
    CHECK(udp.Send(1) == 1);
    ike[1]->Forget(ike[0]->GetName());
    CHECK(udp.Send(1) == 0 && star.EspOf(1)->GetDrops(EspDrop::UnknownSpi) == 1);
    Star::Run(200);
    CHECK(udp.Send(1) == 1);

    ike[0]->Close(ike[1]->GetName());
    Star::Run(1);
    CHECK(ike[0]->GetAssociationCount() == 0 && ike[1]->GetAssociationCount() == 0);
    CHECK(udp.Send(1) == 1);
}

HIPSEC_TEST(BadManualKeysAreRefused)
{
    const Star star(2);
    EspHelper().Install(star.hosts);
    auto error = [&](const EspHelper::ManualKey& key) {
        return Thrown<InputError>([&] {
            EspHelper::AddManualKeys({star.hosts.Get(0), Star::AddressOf(0), "", key},
                                     {star.hosts.Get(1), Star::AddressOf(1), "", key},
                                     "aes128-gcm",
                                     EspMode::Transport);
        });
    };
    CHECK(Contains(error({300, "00", ""}), "20 bytes"));
    CHECK(Contains(error({300, "xy", ""}), "hexadecimal"));
    CHECK(Contains(error({1, "", ""}), "reserved"));
}

HIPSEC_TEST(AFlatBatteryStopsTheNode)
{
    const Star star(2, "n770");
    const auto hits = HipHelper().Install(star.hosts);
    const auto battery = InstallBattery(star.hosts.Get(0), 1);
    const Datagrams udp(star, hits.GetLsi(1));
    CHECK(udp.Send(1, 10) == 1);
    const auto power = star.hosts.Get(0)->GetObject<DevicePower>();
    CHECK(std::abs(battery->GetRemainingEnergy() + power->GetTotalEnergyConsumption() -
                   (3.6 * 3.7)) < 1e-6);
    Star::Run(20); // 1 mAh lasts 30 s at 120 mA, less for the handshake
    CHECK(power->IsFlat() && udp.Send(1) == 0);
}

} // namespace
} // namespace ns3::hipsec::test::esp_node_suite
