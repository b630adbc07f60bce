// SPDX-License-Identifier: GPL-2.0-only

#include "hipsec-test-capture.h"

#include "ns3/hipsec-ip-packet.h"
#include "ns3/hipsec-sa.h"

namespace ns3::hipsec::test::esp_captures_suite
{
namespace
{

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

} // namespace
} // namespace ns3::hipsec::test::esp_captures_suite
