// SPDX-License-Identifier: GPL-2.0-only

#include "hipsec-setting-keys.h"

namespace ns3::hipsec
{

const std::vector<SettingKey>&
SettingKeys()
{
    using enum SettingKey::Type;
    constexpr double LONGEST = 1e6;
    static const std::vector<std::string> hip{"hipv2", "hipv1"};
    static const std::vector<std::string> data{"ping", "throughput", "handover"};
    static const std::vector<std::string> pings{"ping", "handover"};
    // clang-format off
    static const std::vector<SettingKey> keys{
        {"experiment", Word, "handshake", "What is measured.",
            {"handshake", "load", "ping", "throughput", "handover"}},
        {"protocol", Word, "hipv2", "The key management protocol; none is plain IP.",
            {"hipv2", "hipv1", "ikev1", "none"}},
        {"auth", Auth, "rsa-2048", "How both sides authenticate."},
        {"kex", Kex, "auto", "The key exchange; auto is ecdh-256, or modp-1536 in HIPv1.", {"auto"}},
        {"kex_keys", Word, "fresh", "Whether key-exchange keys are made ahead of time, uncharged.",
            {"fresh", "cached"}},
        {"cipher", Cipher, "auto",
            "ESP's suite; auto is aes128-cbc-sha256, or aes128-cbc-sha1 in HIPv1.", {"auto"}},
        {"esp.mode", Word, "auto", "auto is beet in HIP and tunnel in IKE.",
            {"auto", "beet", "transport", "tunnel"}},
        {"esp.pfs", Flag, "false", "Whether quick mode and HIP's rekeying have a key exchange."},
        {"esp.inner_ip", Integer, "auto", "The applications' version of IP; auto is as ip.",
            {"auto"}, 4, 6, "experiment", data},
        {"esp.udp", Flag, "false", "Whether ESP travels in UDP.", {}, 0, 0, "experiment", data},
        {"esp.rekey", Duration, "1h", "The age at which an SA in use is replaced.",
            {}, 0.01, LONGEST, "experiment", data},
        {"certificates", Flag, "auto", "auto is true for RSA, DSA and ECDSA in IKE.", {"auto"}},
        {"initiator", Profile, "n810", "The device that starts; in a load, every client."},
        {"responder", Profile, "xeon-e5440", "The device that answers."},
        {"responder_cores", Integer, "1", "Its cores.", {}, 1, 1024},
        {"responder_queue", Integer, "1024", "Packets that can wait for its CPU.", {}, 0, 1e6},
        {"initiator_background", Fraction, "0", "The share of its CPU that other software takes.",
            {}, 0, 0.99},
        {"responder_background", Fraction, "0", "Likewise.", {}, 0, 0.99},
        {"costs", Word, "all", "public-key charges only signatures, key exchange and puzzle solving.",
            {"all", "public-key"}},
        {"stack", Word, "none", "The HIP daemon whose own overhead is charged.",
            {"none", "hipl", "openhip"}, 0, 0, "protocol", hip},
        {"estimates", Word, "central", "Which end of their bounds derived costs take.",
            {"central", "low", "high"}},
        {"crypto", Word, "model", "Stand-in bytes of the right size, or real cryptography.",
            {"model", "real"}},
        {"ip", Integer, "auto", "4 or 6; auto is 4, or 6 on lowpan.", {"auto"}, 4, 6},
        {"link.kind", Word, "auto",
            "From each initiator to the responder; auto is ideal, or p2p in throughput and handover.",
            {"auto", "ideal", "p2p", "wifi-g", "lowpan"}},
        {"link.rate", Rate, "auto", "auto is unlimited, 100Mbps, 54Mbps or 250kbps, by kind.",
            {"auto", "unlimited"}, 1, 1e12},
        {"link.delay", Duration, "0ms", "One way.", {}, 0, 3600},
        {"link.loss", Fraction, "0", "Of each IP packet or 6LoWPAN fragment, after link-layer retries.",
            {}, 0, 1},
        {"link.frame_loss", Fraction, "0", "Of each frame, before link-layer retries.", {}, 0, 1},
        {"link.mtu", Integer, "auto", "Bytes; auto is 1500, or 1280 on lowpan.", {"auto"}, 68, 65535},
        {"link.wpa", Flag, "false", "WPA's air time, and its CPU time where the profile has it.",
            {}, 0, 0, "link.kind", {"wifi-g"}},
        {"link.frame_gap", Duration, "auto", "Added before every frame; auto is fitted to a real WLAN.",
            {"auto"}, 0, 1e-3, "link.kind", {"wifi-g"}},
        {"link.access_delay", Duration, "auto", "The access point's, each way; auto is fitted likewise.",
            {"auto"}, 0, 1, "link.kind", {"wifi-g"}},
        {"sleep.duty", Fraction, "1", "The share of each period in which an idle initiator listens.",
            {}, 1e-6, 1, "experiment", data},
        {"sleep.period", Duration, "1s", "From one waking to the next.", {}, 1e-3, 3600, "experiment", data},
        {"sleep.after", Duration, "100ms", "How long it stays awake after a packet or a job.",
            {}, 1e-6, 3600, "experiment", data},
        {"battery_mah", Number, "profile", "The initiator's battery.",
            {"profile"}, 1e-6, 1e6, "experiment", data},
        {"retransmit.timeout", Duration, "1s", "The wait after a first transmission.",
            {}, 1e-3, LONGEST},
        {"retransmit.backoff", Number, "2", "The factor by which each further wait grows.", {}, 1, 10},
        {"retransmit.tries", Integer, "6", "Transmissions of a request, the first included.", {}, 1, 100},
        {"hip.puzzle", Integer, "10", "The difficulty K; at most 24 with real cryptography.",
            {}, 0, 40, "protocol", hip},
        {"hip.puzzle_lifetime", Duration, "1024s", "Rounded up to a power of two seconds.",
            {}, 1e-3, LONGEST, "protocol", hip},
        {"hip.r1", Word, "precomputed", "Whether R1 is made ahead of time, uncharged.",
            {"precomputed", "per-request"}, 0, 0, "protocol", hip},
        {"hip.encrypt_identity", Flag, "true", "Whether I2 carries its HOST_ID encrypted.",
            {}, 0, 0, "protocol", hip},
        {"load.clients", Integer, "100", "Initiators; at most 200 on a radio link.",
            {}, 1, 50000, "experiment", {"load"}},
        {"load.rate", Number, "saturate", "Poisson arrivals a second, or each client at once again.",
            {"saturate"}, 1e-6, 1e6, "experiment", {"load"}},
        {"load.close", Flag, "false", "Whether clients close each association.",
            {}, 0, 0, "experiment", {"load"}},
        {"size", Integer, "56", "Payload bytes of a ping.", {}, 0, 60000, "experiment", pings},
        {"ping.count", Integer, "100", "Pings, the first included.", {}, 2, 65536, "experiment", {"ping"}},
        {"ping.interval", Duration, "auto", "auto is 1s; in a handover 10ms, or 100ms on lowpan.",
            {"auto"}, 1e-5, 86400, "experiment", pings},
        {"ping.timeout", Duration, "10s", "The wait for the first reply once there are keys, and for the last.",
            {}, 1e-3, 86400, "experiment", pings},
        {"tcp.window", Integer, "131072", "Bytes in TCP's buffers.",
            {}, 512, 1e8, "experiment", {"throughput"}},
        {"handover.gap", Duration, "0ms", "From losing one link until the next is up.",
            {}, 0, 3600, "experiment", {"handover"}},
        {"handover.ip", Integer, "auto", "The next link's version of IP; auto is as ip.",
            {"auto"}, 4, 6, "experiment", {"handover"}},
        {"duration", Duration, "10s", "Simulated time: of a load, of a transfer, or after a handover.",
            {}, 1e-3, LONGEST, "experiment", {"load", "throughput", "handover"}},
        {"time_limit", Duration, "1h", "Simulated time after which a handshake has failed.",
            {}, 1e-3, 86400, "experiment", {"handshake", "ping", "throughput", "handover"}},
        {"seed", Integer, "1", "With the run's number, it fixes all randomness.", {}, 1, 4e9},
    };
    // clang-format on
    return keys;
}

} // namespace ns3::hipsec
