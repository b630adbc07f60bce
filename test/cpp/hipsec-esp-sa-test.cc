// SPDX-License-Identifier: GPL-2.0-only

#include "hipsec-test-support.h"

#include "ns3/hipsec-ip-packet.h"
#include "ns3/hipsec-sa.h"

#include <set>

namespace ns3::hipsec::test::esp_sa_suite
{
namespace
{

SaKeys
KeysOf(const Algorithm& suite, bool extended = false)
{
    return {1000,
            &suite,
            Bytes(suite.keyBytes, 0x5a),
            Bytes(suite.integrityKeyBytes, 0x33),
            extended};
}

std::optional<EspDrop>
DropOf(InboundSa& sa, Meter& meter, Bytes packet)
{
    const auto result = sa.Open(meter, packet);
    const auto* reason = std::get_if<EspDrop>(&result);
    return reason != nullptr ? std::optional(*reason) : std::nullopt;
}

Algorithms
KeyedSuites()
{
    Algorithms suites = Catalogue::Current().All({AlgorithmKind::EspSuite});
    std::erase(suites, &Named("none"));
    return suites;
}

HIPSEC_TEST(NoChangeOrCutGoesUnnoticed)
{
    Meter meter(NewProvider("model", 1));
    const Algorithms suites = KeyedSuites();
    for (size_t turn = 0; turn < 2 * suites.size(); ++turn)
    {
        const Algorithm* suite = suites[turn / 2];
        meter.SetPacketStandIns(turn % 2 == 1);
        OutboundSa outbound(KeysOf(*suite));
        InboundSa inbound(KeysOf(*suite), ReplayWindow(64));
        const Bytes packet = outbound.Seal(meter, ip::UDP, Bytes(37, 7));
        for (size_t i = 0; i < packet.size(); ++i)
        {
            Bytes changed = packet;
            changed[i] ^= 0x10;
            CHECK(DropOf(inbound, meter, changed), suite->name << " byte " << i);
            CHECK(DropOf(inbound, meter, Copy(ByteView(packet).first(i))),
                  suite->name << " cut to " << i);
        }
        SaKeys wrong = KeysOf(*suite);
        (wrong.integrity.empty() ? wrong.encryption : wrong.integrity).back() ^= 1;
        InboundSa stranger(wrong, ReplayWindow(64));
        CHECK(DropOf(stranger, meter, packet) == EspDrop::Altered, suite->name);
        CHECK(!DropOf(inbound, meter, packet), suite->name);
        CHECK(DropOf(inbound, meter, packet) == EspDrop::Replayed, suite->name);
        for (size_t room = 100; room < 140; ++room)
        {
            const size_t fits = EspPayloadWithin(*suite, room);
            CHECK(outbound.Seal(meter, ip::UDP, Bytes(fits)).size() <= room &&
                      outbound.Seal(meter, ip::UDP, Bytes(fits + 1)).size() > room,
                  suite->name << room);
        }
    }
}

HIPSEC_TEST(TheWindowAgreesWithASetOfNumbers)
{
    SeededRandom random(3);
    for (const uint64_t size : {32, 64, 1024})
    {
        uint64_t highest = UINT32_MAX - 3000ULL;
        std::set<uint64_t> seen;
        ReplayWindow window(size, highest);
        window.Mark(*seen.insert(highest).first);
        for (int i = 0; i < 5000; ++i)
        {
            const uint64_t number = highest + 10 - (random.Next() % (size + 30));
            const bool inside = number + size > highest;
            CHECK(!inside || window.Extend(static_cast<uint32_t>(number)) == number, number);
            const bool fresh = inside && !seen.contains(number);
            CHECK(window.IsNew(number) == fresh, number);
            if (fresh)
            {
                window.Mark(*seen.insert(number).first);
                highest = std::max(highest, number);
            }
        }
    }
}

HIPSEC_TEST(ExtendedSequenceNumbersCarryOnPastFourBillion)
{
    Meter meter(NewProvider("real", 1));
    constexpr uint64_t START = UINT32_MAX - 2ULL;
    for (const Algorithm* suite : KeyedSuites())
    {
        OutboundSa outbound(KeysOf(*suite, true), START);
        InboundSa inbound(KeysOf(*suite, true), ReplayWindow(64, START));
        InboundSa behind(KeysOf(*suite, true), ReplayWindow(64));
        Bytes packet;
        for (int i = 0; i < 6; ++i)
        {
            packet = outbound.Seal(meter, ip::UDP, Bytes(8));
            CHECK(!DropOf(inbound, meter, packet), suite->name << i);
        }
        CHECK(DropOf(behind, meter, packet) == EspDrop::Altered, suite->name);
        CHECK(OutboundSa(KeysOf(*suite), START).Left() == 2);
    }
}

} // namespace
} // namespace ns3::hipsec::test::esp_sa_suite
