// SPDX-License-Identifier: GPL-2.0-only

// Whatever the network does, each side only ever sends with keys that the other can receive with.

#include "hipsec-test-hip.h"
#include "hipsec-test-ike.h"

namespace ns3::hipsec::test::rekey_suite
{
namespace
{

using namespace std::chrono_literals;

/// How many outbound SAs there were; zero if one came before the peer's inbound one.
size_t
SafeSas(const Network& net, size_t from)
{
    size_t count = 0;
    for (auto out = net.sas.begin() + static_cast<long>(from); out != net.sas.end(); ++out)
    {
        if (out->second.kind != SaChange::Kind::AddOutbound)
        {
            continue;
        }
        const SaKeys& keys = out->second.keys;
        if (std::none_of(net.sas.begin(), out, [&](const auto& in) {
                return in.first != out->first && in.second.kind == SaChange::Kind::AddInbound &&
                       in.second.keys.spi == keys.spi &&
                       in.second.keys.encryption == keys.encryption &&
                       in.second.keys.integrity == keys.integrity;
            }))
        {
            return 0;
        }
        ++count;
    }
    return count;
}

HIPSEC_TEST(HipUpdate)
{
    for (uint64_t seed = 0; seed < 60; ++seed)
    {
        auto config = HipConfig(1, 1 + (seed % 2));
        config.pfs = seed % 3 == 0;
        config.retransmit = {1s, 1, 30};
        auto other = HipConfig(2, 1 + (seed % 2));
        other.retransmit = config.retransmit;
        HipPair pair(config, other);
        pair.Open();
        const size_t before = pair.net.sas.size();
        const Selector selector = Selector::Between(pair.a.GetHit(), pair.b.GetHit());
        pair.net.fate = seed == 0 ? nullptr : Network::Chaos(seed);
        pair.a.Acquire(pair.net.now,
                       {selector, EspMode::Beet, pair.b.GetHit()},
                       Network::PathFrom(0, 1),
                       true);
        if (seed % 5 == 1)
        {
            pair.b.Acquire(pair.net.now,
                           {selector.Reversed(), EspMode::Beet, pair.a.GetHit()},
                           Network::PathFrom(1, 0),
                           true);
        }
        pair.net.Run();
        CHECK(seed > 0 || pair.net.Transcript() == "UPDATE UPDATE UPDATE");
        CHECK(pair.Agree() && SafeSas(pair.net, before) >= 2, seed);
    }
}

// Children are rekeyed from either side or both, while the IKE SA is rekeyed under them.
HIPSEC_TEST(CreateChildSa)
{
    for (uint64_t seed = 0; seed < 200; ++seed)
    {
        auto config = [&](size_t host) {
            ike::Config made = IkeConfig(host);
            made.pfs = seed % 3 == 0;
            made.retransmit = {1s, 1, 30};
            // At 8 and 9 tenths of these, both sides rekey at once.
            made.lifetime = host == 1 && seed % 2 == 1 ? 800s : 900s;
            made.probeInterval = {};
            made.surroundings.activity = [](const Selector&) { return Activity{1s, 1s}; };
            return made;
        };
        Ikev2Pair pair(config(0), config(1));
        pair.Open();
        const size_t before = pair.net.sas.size();
        const Bytes firstKey = pair.AtA()->keys.derivation;
        pair.net.fate = seed == 0 ? nullptr : Network::Chaos(seed);
        pair.net.Run(seed % 4 < 2 ? 500s : 618s);
        pair.AcquireA();
        if (seed % 5 < 2 && seed > 0)
        {
            pair.AcquireB();
        }
        pair.net.Run(500s);
        CHECK(seed > 0 ||
              pair.net.Transcript() == "CHILD CHILD-R INFO INFO-R CHILD CHILD-R INFO INFO-R");
        CHECK(pair.Agree() && pair.AtA()->keys.derivation != firstKey &&
                  SafeSas(pair.net, before) >= 2,
              seed);
        CHECK(pair.net.Count(0, Event::Kind::Closed) + pair.net.Count(1, Event::Kind::Closed) == 0,
              seed);
    }
}

HIPSEC_TEST(QuickMode)
{
    for (uint64_t seed = 0; seed < 60; ++seed)
    {
        auto config = [&](size_t host) {
            ike::Config made = IkeConfig(host);

            made.pfs = seed % 3 == 0;
            made.retransmit = {1s, 1, 30};

            return made;
        };
        IkePair pair(config(0), config(1));
        pair.Open();
        const Selector selector{Prefix::Parse("10.1.0.0/16"), Prefix::Parse("10.2.0.1"), 6, 0, 80};
        pair.net.fate = seed == 0 ? nullptr : Network::Chaos(seed);
        pair.a.Acquire(pair.net.now,
                       {selector, EspMode::Tunnel, Network::AddressOf(1)},
                       Network::PathFrom(0, 1, ip::IKE_PORT),
                       true);
        if (seed % 5 == 1)
        {
            pair.b.Acquire(pair.net.now,
                           {selector.Reversed(), EspMode::Tunnel, Network::AddressOf(0)},
                           Network::PathFrom(1, 0, ip::IKE_PORT),
                           true);
        }
        pair.net.Run(50s);
        CHECK(seed > 0 || pair.net.Transcript() == "QM1 QM2 QM3");
        CHECK(SafeSas(pair.net, 0) >= 2, seed);
        for (const auto& [host, change] : pair.net.sas)
        {
            CHECK(change.protection.selector == (host == 0 ? selector : selector.Reversed()), seed);
        }
    }
}

} // namespace
} // namespace ns3::hipsec::test::rekey_suite
