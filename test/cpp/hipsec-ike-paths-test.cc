// SPDX-License-Identifier: GPL-2.0-only

// NATs under both versions of IKE, and MOBIKE.

#include "hipsec-test-ike.h"

namespace ns3::hipsec::test::ike_paths_suite
{
namespace
{

using namespace std::chrono_literals;
using namespace ike;

/// The test network knows a host by its address's last byte.
IpAddress
Elsewhere(size_t host, uint8_t network = 100)
{
    return IpAddress(Bytes{198, 51, network, static_cast<uint8_t>(host + 1)});
}

/// Host 0 is behind a NAT, which adds a number to its ports and drops what comes for other ones.
Network::Fate
Nat(const uint16_t& offset)
{
    return [&offset](Datagram& datagram) {
        Path& path = datagram.path;
        if (path.local.address == Network::AddressOf(0))
        {
            path.local = {Elsewhere(0), static_cast<uint16_t>(path.local.port + offset)};
            return std::vector{Network::DELAY};
        }
        const bool toNat = path.remote.address == Elsewhere(0);
        path.remote = {Network::AddressOf(0), static_cast<uint16_t>(path.remote.port - offset)};
        return std::vector(toNat && path.remote.port == path.local.port ? 1 : 0, Network::DELAY);
    };
}

/// Where the host's ESP was last told to go.
Path
EspPath(const Network& net, size_t host)
{
    Path path;
    for (const auto& [where, change] : net.sas)
    {
        path = where == host && (change.kind == SaChange::Kind::AddOutbound ||
                                 change.kind == SaChange::Kind::Move)
                   ? change.path
                   : path;
    }
    return path;
}

Config
Traversing(size_t host, bool mobike = false)
{
    Config config = IkeConfig(host);
    config.natTraversal = true;
    config.mobike = mobike;
    return config;
}

template <typename Pair>
std::string
CrossesANat(bool mobike)
{
    Activity activity;
    Config initiator = Traversing(0, mobike);
    initiator.surroundings.activity = [&](const Selector&) { return activity; };
    Pair pair(initiator, Traversing(1, mobike));
    uint16_t offset = 1000;
    pair.net.fate = Nat(offset);
    pair.AcquireA();
    pair.net.Run(50s);
    if (EspPath(pair.net, 0) != Network::PathFrom(0, 1, ip::NAT_PORT) ||
        EspPath(pair.net, 1).remote != Endpoint{Elsewhere(0), 5500})
    {
        return "ESP is not in UDP";
    }
    if (!pair.net.Transcript().ends_with(" KEEPALIVE KEEPALIVE") ||
        pair.net.Last("KEEPALIVE").path.local.address != Network::AddressOf(0))
    {
        return "no keepalives from behind the NAT";
    }
    // The NAT forgets the mapping, and the probe of the silent peer mends that.
    offset = 2000;
    activity.sent = pair.net.now;
    pair.net.Run(50s);
    return EspPath(pair.net, 1).remote.port == 6500 ? "" : "the new port was not followed";
}

HIPSEC_TEST(ANatIsFoundKeptAliveAndFollowed)
{
    CHECK(CrossesANat<IkePair>(false).empty(), CrossesANat<IkePair>(false));
    CHECK(CrossesANat<Ikev2Pair>(false).empty(), CrossesANat<Ikev2Pair>(false));
    CHECK(CrossesANat<Ikev2Pair>(true).empty(), CrossesANat<Ikev2Pair>(true));
}

template <typename Pair>
std::pair<uint16_t, uint16_t>
EspPorts(Config initiator, Config responder)
{
    Pair pair(std::move(initiator), std::move(responder));
    pair.AcquireA();
    pair.net.Run();
    return pair.net.Count(1, Event::Kind::Ready) == 1
               ? std::pair{EspPath(pair.net, 0).local.port, EspPath(pair.net, 1).local.port}
               : std::pair<uint16_t, uint16_t>(1, 1);
}

HIPSEC_TEST(WithoutANatEspIsInUdpOnlyIfOneSideInsists)
{
    Config insisting = Traversing(1, true);
    insisting.forceUdp = true;
    for (const auto& [responder, port] : {std::pair<Config, uint16_t>{Traversing(1, true), 0},
                                          {IkeConfig(1), 0},
                                          {insisting, ip::NAT_PORT}})
    {
        CHECK(EspPorts<IkePair>(Traversing(0), responder) == std::pair(port, port), port);
        CHECK(EspPorts<Ikev2Pair>(Traversing(0, true), responder) == std::pair(port, port), port);
    }
}

struct Movers
{
    Config Of(size_t host)
    {
        Config config = Traversing(host, true);
        config.retransmit = {1s, 1, 30};
        config.surroundings.addresses = [this, host] { return std::vector{at.at(host)}; };
        config.surroundings.sourceFor = [this, host](const IpAddress&) { return at.at(host); };
        return config;
    }

    void Move(size_t host, uint8_t network = 100)
    {
        at.at(host) = Elsewhere(host, network);
        (host == 0 ? pair.a : pair.b).HandleAddresses(pair.net.now);
    }

    /// Loses what goes to an address that its host has left.
    Network::Fate OnlyToWhereTheyAre(Network::Fate then = {})
    {
        return [this, then = std::move(then)](Datagram& datagram) {
            const bool there = std::ranges::count(at, datagram.path.remote.address) > 0;
            return there && then ? then(datagram) : std::vector(there ? 1 : 0, Network::DELAY);
        };
    }

    bool Followed() const
    {
        return pair.Agree() && EspPath(pair.net, 0) == Path{{at[0]}, {at[1]}} &&
               EspPath(pair.net, 1) == Path{{at[1]}, {at[0]}};
    }

    std::array<IpAddress, 2> at{Network::AddressOf(0), Network::AddressOf(1)};
    Ikev2Pair pair{Of(0), Of(1)};
};

HIPSEC_TEST(TheRespondersEspFollowsOnlyOnceTheAddressIsVerified)
{
    Movers movers;
    movers.pair.Open();
    movers.Move(0);
    movers.pair.net.Run(25ms);
    CHECK(movers.pair.net.Transcript() == "INFO INFO-R INFO INFO-R" &&
          EspPath(movers.pair.net, 1).remote.address == Network::AddressOf(0));
    movers.pair.net.Run();
    CHECK(movers.Followed() && movers.pair.net.Count(1, Event::Kind::Moved) == 1 &&
          movers.pair.net.Transcript().empty());
}

HIPSEC_TEST(UnderChaosEitherSideIsFollowedThroughMovesAndRekeys)
{
    for (uint64_t seed = 0; seed < 200; ++seed)
    {
        SeededRandom random(seed);
        Movers movers;
        movers.pair.Open();
        movers.pair.net.fate = movers.OnlyToWhereTheyAre(Network::Chaos(seed));
        for (uint8_t move = 0; move < 3; ++move)
        {
            random.Next() % 2 == 0 ? movers.pair.AcquireA() : movers.pair.AcquireB();
            movers.Move(seed % 2, move);
            movers.pair.net.Run(std::chrono::milliseconds(random.Next() % 6000));
        }
        movers.pair.net.Run(200s);
        CHECK(movers.Followed(), seed);
    }
}

} // namespace
} // namespace ns3::hipsec::test::ike_paths_suite
