// SPDX-License-Identifier: GPL-2.0-only

// strongSwan's exchanges, put through the functions that our core uses.

#include "hipsec-test-capture.h"

#include "ns3/hipsec-ike-nat.h"
#include "ns3/hipsec-ikev2-payloads.h"
#include "ns3/hipsec-ikev2-proof.h"
#include "ns3/hipsec-ikev2-proposal.h"
#include "ns3/hipsec-sa.h"

namespace ns3::hipsec::test::ikev2_captures_suite
{
namespace
{

using namespace ike;
using namespace ike::v2;
using ike::v2::Notice;

HIPSEC_TEST(ParseDeriveDecryptAndVerify)
{
    NEEDS_SHARED();
    for (const auto& [name, auth, group] :
         {std::tuple{"ikev2_psk_modp2048_tunnel_libipsec", "psk", "modp-2048"},
          {"ikev2_rsa_modp2048_tunnel_libipsec", "rsa-2048", "modp-2048"},
          {"ikev2_ecdsa_ecp256_tunnel_libipsec", "ecdsa-256", "ecdh-256"}})
    {
        const Capture capture(name);
        Meter meter(NewProvider("real", 1));
        const auto packets = capture.Packets(ip::UDP);
        auto packet = packets.begin();
        auto next = [&] {
            const Datagram& datagram = *packet++;
            return Message::Parse(datagram.payload, datagram.path.local.port, 2);
        };
        const std::array inits{next(), next()};
        const std::array plain{Payloads::Parse(inits[0].first, inits[0].body, 2),
                               Payloads::Parse(inits[1].first, inits[1].body, 2)};
        CHECK(inits[0].Encode() == packets[0].payload && plain[1].Encode() == inits[1].body, name);

        Keys keys;
        keys.suite = {&Named("aes128-cbc"), &Named("sha256"), &Named(group), &Named(auth)};
        CHECK(OfferIke({keys.suite}, {}) == Copy(plain[0].Get(PayloadType::Sa2)), name);
        CHECK(ChooseIke(plain[0], {keys.suite}, 0).Accept({}) ==
                  Copy(plain[1].Get(PayloadType::Sa2)),
              name);
        CHECK(ReadKeyExchange(plain[1], Named(group)).size() == Named(group).publicKeyBytes, name);
        keys.initiatorSpi = inits[1].initiatorCookie;
        keys.responderSpi = inits[1].responderCookie;
        const Bytes nonces = Concat({ReadNonce(plain[0]), ReadNonce(plain[1])});
        keys.Derive(meter, nonces, capture.Logged("shared Diffie Hellman secret"));
        for (const auto& [label, key] : {std::pair{"d", keys.derivation},
                                         {"ai", keys.initiator.integrity},
                                         {"ar", keys.responder.integrity},
                                         {"ei", keys.initiator.encryption},
                                         {"er", keys.responder.encryption},
                                         {"pi", keys.initiator.proof},
                                         {"pr", keys.responder.proof}})
        {
            CHECK(key == capture.Logged(std::string("Sk_") + label + " secret"), name << label);
        }
        // The peer's true address, and a false one of its own, by which it asks for ESP in UDP.
        const NatHashes hashes(meter,
                               Named("sha1"),
                               keys.initiatorSpi,
                               keys.responderSpi,
                               packets[1].path);
        CHECK(Equal(Notices(plain[1]).All(Notice::NatDetectionDestination).at(0), hashes.remote),
              name);
        CHECK(!Equal(Notices(plain[1]).All(Notice::NatDetectionSource).at(0), hashes.local), name);

        const Authenticator checker = capture.Checker(auth);
        std::vector<Payloads> proofs;
        for (const size_t side : {0, 1})
        {
            std::optional<Payloads> payloads;
            for (Reassembly pieces; !payloads;)
            {
                const auto whole = pieces.Add(keys.Open(meter, next()));
                payloads = whole ? std::optional(whole->Parse()) : std::nullopt;
            }
            const Bytes init = inits.at(side).Encode();
            const Payloads& proof = proofs.emplace_back(payloads.value_or(Payloads()));
            CHECK(Equal(CheckProof(meter,
                                   checker,
                                   {keys, side == 0, init, ReadNonce(plain.at(1 - side))},
                                   proof,
                                   {})
                            .data,
                        AsBytes(capture.Text(side == 0 ? "initiator.id" : "responder.id"))),
                  name);
            CHECK(!Thrown<AuthenticationFailure>([&] {
                       CheckProof(meter,
                                  checker,
                                  {keys, side == 0, init, ReadNonce(plain.at(side))},
                                  proof,
                                  {});
                   }).empty(),
                  name);
        }

        const auto choice = ChooseEsp(proofs[1], {{&Named("aes128-cbc-sha256"), nullptr}}, true);
        CHECK(choice.theirs.spi == capture.Hex("esp_spis_at_initiator.out") &&
                  choice.Accept(choice.theirs.spi) == Copy(proofs[1].Get(PayloadType::Sa2)),
              name);
        Payloads selectors;
        AddSelector(selectors, ReadSelectors(proofs[1]).at(0));
        CHECK(
            Equal(selectors.Get(PayloadType::TsInitiator), proofs[1].Get(PayloadType::TsInitiator)),
            name);
        const auto [out, in] = keys.ForChild(meter, *choice.suite.suite, {}, nonces);
        CHECK(out.encryption == capture.Logged("encryption initiator key") &&
                  out.integrity == capture.Logged("integrity initiator key"),
              name);
        CHECK(in.encryption == capture.Logged("encryption responder key") &&
                  in.integrity == capture.Logged("integrity responder key"),
              name);
        Bytes ping = packet->payload;
        CHECK(std::holds_alternative<InboundSa::Opened>(
                  InboundSa(out, ReplayWindow(64)).Open(meter, ping)),
              name);
    }
}

} // namespace
} // namespace ns3::hipsec::test::ikev2_captures_suite
