// SPDX-License-Identifier: GPL-2.0-only

// strongSwan's exchanges, put through the functions that our core uses.

#include "hipsec-test-capture.h"

#include "ns3/hipsec-ike-nat.h"
#include "ns3/hipsec-ikev1-auth.h"
#include "ns3/hipsec-ikev1-child.h"

namespace ns3::hipsec::test::ikev1_captures_suite
{
namespace
{

using namespace ike;

HIPSEC_TEST(ParseDeriveDecryptAndVerify)
{
    NEEDS_SHARED();

    struct Case
    {
        const char* name;
        const char* auth;
        const char* hash;
        const char* group;
    };

    for (const auto& [name, auth, hash, group] :
         {Case{"ikev1_psk_modp1024_tunnel_libipsec", "psk", "sha1", "modp-1024"},
          {"ikev1_psk_modp2048_transport_kernel", "psk", "sha256", "modp-2048"},
          {"ikev1_rsa_modp2048_tunnel_kernel", "rsa-2048", "sha256", "modp-2048"},
          {"ikev1_rsa_modp2048_tunnel_libipsec", "rsa-2048", "sha256", "modp-2048"},
          {"ikev1_ecdsa_ecp256_tunnel_libipsec", "ecdsa-256", "sha256", "ecdh-256"}})
    {
        const Capture capture(name);
        Meter meter(NewProvider("real", 1));
        std::vector<Message> messages;
        const auto packets = capture.Packets(17);
        for (const Datagram& packet : std::span(packets).first(6))
        {
            messages.push_back(Message::Parse(packet.payload, packet.path.local.port));
            CHECK(messages.back().exchange == Exchange::MainMode &&
                      messages.back().Encode(packet.path.local.port) == packet.payload,
                  name);
        }
        auto plain = [&](size_t number) {
            return Payloads::Parse(messages[number - 1].first, messages[number - 1].body);
        };
        auto contribution = [&](uint64_t cookie, const Payloads& payloads) {
            return Contribution{cookie,
                                Copy(payloads.Get(PayloadType::KeyExchange)),
                                Copy(payloads.Get(PayloadType::Nonce))};
        };

        Phase1 phase1;
        phase1.suite = {&Named("aes128-cbc"), &Named(hash), &Named(group), &Named(auth)};
        phase1.offer = Copy(plain(1).Get(PayloadType::Sa));
        const Transform chosen = ParseSa(plain(2).Get(PayloadType::Sa))[0].transforms[0];
        CHECK(phase1.suite.Matches(chosen), name);
        CHECK(EncodeSa({1,
                        PROTO_ISAKMP,
                        {},
                        {phase1.suite.ToTransform(1, LifeSeconds(chosen).value_or(0))}}) ==
                  phase1.offer,
              name);
        phase1.initiator = contribution(messages[1].initiatorCookie, plain(3));
        phase1.responder = contribution(messages[1].responderCookie, plain(4));
        CHECK(Equal(plain(3).All(PayloadType::NatDiscovery).at(0),
                    NatHashes(meter,
                              Named(hash),
                              phase1.initiator.cookie,
                              phase1.responder.cookie,
                              packets[2].path)
                        .remote),
              name);
        phase1.DeriveKeys(meter,
                          capture.Logged("shared Diffie Hellman secret"),
                          AsBytes(capture.notes.get("psk", "")));
        CHECK(phase1.skeyid == capture.Logged("SKEYID") &&
                  phase1.skeyidD == capture.Logged("SKEYID_d") &&
                  phase1.skeyidA == capture.Logged("SKEYID_a"),
              name);
        CHECK(phase1.skeyidE == capture.Logged("SKEYID_e") &&
                  phase1.cipherKey == capture.Logged("encryption key Ka") &&
                  phase1.iv == capture.Logged("initial IV"),
              name);

        const Authenticator checker = capture.Checker(auth);
        for (bool initiator : {true, false})
        {
            const Message& message = messages[initiator ? 4 : 5];
            const Payloads payloads = phase1.Decrypt(meter, message, phase1.iv);
            phase1.iv = phase1.LastBlock(message);
            CHECK(phase1.AuthHash(meter, initiator, payloads.Get(PayloadType::Id)) ==
                      capture.Logged(initiator ? "HASH_I" : "HASH_R"),
                  name);
            CHECK(Equal(CheckProof(meter, checker, phase1, initiator, payloads, {}, {}).data,
                        AsBytes(capture.Text(initiator ? "initiator.id" : "responder.id"))),
                  name);
            CHECK(!Thrown<AuthenticationFailure>([&] {
                       CheckProof(meter, checker, phase1, !initiator, payloads, {}, {});
                   }).empty(),
                  name);
        }

        // Quick mode. Unprotect throws unless HASH(1) and HASH(2) are right.
        const Message offer = Message::Parse(packets[6].payload, packets[6].path.local.port);
        const Message choice = Message::Parse(packets[7].payload, packets[7].path.local.port);
        const Payloads first = phase1.Unprotect(meter, offer, {}, phase1.IvFor(meter, offer.id));
        const Payloads second =
            phase1.Unprotect(meter, choice, first.Get(PayloadType::Nonce), phase1.LastBlock(offer));
        const Proposal proposal = ParseSa(second.Get(PayloadType::Sa))[0];
        const Algorithm& esp =
            Named(std::string("aes128-cbc-") +
                  (Contains(capture.Text("esp_proposal"), "sha1") ? "sha1" : "sha256"));
        const SaKeys keys =
            ChildKeys(meter,
                      phase1,
                      esp,
                      Reader(proposal.spi).U32(),
                      {},
                      Concat({first.Get(PayloadType::Nonce), second.Get(PayloadType::Nonce)}));
        CHECK(keys.encryption == capture.Logged("encryption initiator key") &&
                  keys.integrity == capture.Logged("integrity initiator key"),
              name);
        CHECK((ChildSuite{&esp,
                          Contains(name, "tunnel") ? EspMode::Tunnel : EspMode::Transport,
                          nullptr,
                          Contains(name, "libipsec")}
                   .Matches(proposal.transforms[0])),
              name);
    }
}

} // namespace
} // namespace ns3::hipsec::test::ikev1_captures_suite
