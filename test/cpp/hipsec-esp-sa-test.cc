// SPDX-License-Identifier: GPL-2.0-only

#include "hipsec-test-capture.h"

#include "ns3/hipsec-ip-packet.h"
#include "ns3/hipsec-sa.h"

#include <set>

namespace ns3::hipsec::test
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

HIPSEC_TEST(LinuxPacketsDecryptAndWeMakeTheSameBytes)
{
    NEEDS_SHARED();
    const std::map<std::string, std::string> suites{{"aes128cbc-sha1", "aes128-cbc-sha1"},
                                                    {"aes128cbc-sha256", "aes128-cbc-sha256"},
                                                    {"3des-sha1", "3des-sha1"},
                                                    {"null-sha256", "null-sha256"},
                                                    {"aes128gcm16", "aes128-gcm"},
                                                    {"aes128ccm8", "aes128-ccm8"}};
    for (const std::string mode : {"transport", "tunnel", "beet"})
    {
        const Capture capture("esp_" + mode);
        size_t opened = 0;
        for (const auto& [unused, sa] : capture.notes.get_child("sas"))
        {
            auto hex = [&sa = sa](const char* key) {
                const std::string text = sa.get(key, "");
                return text == "null" ? Bytes() : FromHex(text);
            };
            const SaKeys keys{Reader(hex("spi")).U32(),
                              &Named(suites.at(sa.get<std::string>("suite"))),
                              hex("enc_key"),
                              hex("auth_key")};
            Meter meter(NewProvider("real", 1));
            InboundSa inbound(keys, ReplayWindow(64));
            OutboundSa outbound(keys);
            for (const Datagram& packet : capture.Packets(ip::ESP))
            {
                if (Reader(packet.payload).U32() != keys.spi)
                {
                    continue;
                }
                Bytes copy = packet.payload;
                const auto result = inbound.Open(meter, copy);
                CHECK(std::holds_alternative<InboundSa::Opened>(result), mode << keys.suite->name);
                const auto [next, payload] = std::get<InboundSa::Opened>(result);
                // The last bytes of ping's pattern, "01234567".
                CHECK(ToHex(payload).ends_with("3031323334353637"), mode << keys.suite->name);
                CHECK(mode == "tunnel" ? next == ip::IPV4 || next == ip::IPV6
                                       : next == ip::ICMP || next == ip::ICMPV6,
                      mode << keys.suite->name);
                const ByteView iv = ByteView(packet.payload).subspan(8, keys.suite->ivBytes);
                CHECK(outbound.Seal(meter, next, payload, iv) == packet.payload,
                      mode << keys.suite->name);
                ++opened;
            }
        }
        CHECK(opened == 2 * capture.notes.get_child("sas").size() &&
                  opened == capture.Packets(ip::ESP).size(),
              mode << opened);
    }
}

HIPSEC_TEST(NoChangeOrCutGoesUnnoticed)
{
    Meter meter(NewProvider("model", 1));
    const Algorithms suites = Catalogue::Builtin().All({AlgorithmKind::EspSuite});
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
    for (const Algorithm* suite : Catalogue::Builtin().All({AlgorithmKind::EspSuite}))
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
} // namespace ns3::hipsec::test
