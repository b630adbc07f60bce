// SPDX-License-Identifier: GPL-2.0-only

// Nodes with their DNS server, key generation centre and CA.

#include "hipsec-test-topology.h"

#include "ns3/hipsec-trust-helper.h"

namespace ns3::hipsec::test::enrolment_suite
{
namespace
{

/// Hosts 0 and 1 run the protocol, host 2 is the authority and host 3 serves DNS.
struct Domain : Star
{
    Domain(const std::string& protocol,
           const std::string& identity,
           const std::string& enrolment,
           const std::string& crypto = "model")
        : Star(4)
    {
        TrustHelper trust;
        trust.SetTtl(Seconds(100));
        servers = trust.Install(hosts.Get(2), hosts.Get(3));
        HipHelper hip;
        IkeHelper ike;
        for (KeyManagerHelper* helper : std::initializer_list<KeyManagerHelper*>{&hip, &ike})
        {
            helper->SetAttribute("Version", UintegerValue(protocol == "ikev1" ? 1 : 2));
            helper->SetAttribute("Identity", StringValue(identity));
            helper->SetAttribute("Enrolment", StringValue(enrolment));
            helper->SetAttribute("Crypto", StringValue(crypto));
            helper->SetAttribute("Certificates",
                                 StringValue(identity.starts_with("cls") ? "auto" : "true"));
            helper->SetAttribute("Revocation", BooleanValue(true));
        }
        const NodeContainer peers(hosts.Get(0), hosts.Get(1));
        protocol == "hip" ? servers.Publish(hip.Install(peers)) : void(ike.Install(peers));
        for (uint32_t i : {0, 1})
        {
            Connect<Ptr<const Packet>, const std::string&, bool>(
                Manager(i),
                "Tx",
                [this](const Ptr<const Packet>&, const std::string& name, bool) {
                    sent += name + ",";
                });
            Connect<const Address&, const std::string&>(
                Manager(i),
                "Failed",
                [this](const Address&, const std::string& why) { failures += why + ";"; });
            Connect<const Address&>(Manager(i), "Ready", [this](const Address&) { ++ready; });
        }
        Run(1);
    }

    Ptr<KeyManager> Manager(uint32_t i) const
    {
        return hosts.Get(i)->GetObject<KeyManager>();
    }

    /// Whether a new handshake succeeds within the time.
    bool Open(double seconds = 10)
    {
        sent = failures = "";
        ready = 0;
        Manager(0)->Forget(Manager(1)->GetName());
        Manager(0)->Connect(Manager(1)->GetName());
        Run(seconds);
        return ready == 2;
    }

    TrustHelper::Servers servers;
    std::string sent;
    std::string failures;
    int ready = 0;
};

HIPSEC_TEST(TheResponderEnrolsOnItsFirstMessageAndBothKeepWhatTheyGot)
{
    for (const char* crypto : {"model", "real"})
    {
        Domain domain("ikev1", "cls-bound-160", "cold", crypto);
        CHECK(domain.Open() &&
                  domain.sent.starts_with("DNS query,key request,MM1,DNS query,key request,MM2,"),
              domain.sent);
        CHECK(domain.Open() && domain.sent.starts_with("MM1,MM2,"), domain.sent);
        Domain::Run(100);
        CHECK(domain.Open() && domain.sent.starts_with("DNS query,MM1,DNS query,MM2,"),
              domain.sent);
    }
}

HIPSEC_TEST(ANewVersionIsTakenUpWhenTheTtlHasPassed)
{
    for (const char* protocol : {"ikev1", "ikev2", "hip"})
    {
        Domain domain(protocol, "cls-bound-160", "warm", "real");
        CHECK(domain.Open() && !Contains(domain.sent, "DNS"), protocol);
        domain.servers.kgc->Rotate();
        CHECK(domain.Open() && !Contains(domain.sent, "DNS"), protocol);
        Domain::Run(100);
        CHECK(domain.Open() && Contains(domain.sent.substr(20), "DNS query,key request"),
              protocol << domain.sent);

        // One who is shut out cannot go on with the key that it had.
        domain.servers.kgc->Rotate();
        domain.servers.kgc->Refuse(domain.hosts.Get(0));
        Domain::Run(100);
        CHECK(!domain.Open() && domain.failures == "enrolment: the KGC refuses this node;",
              protocol << domain.failures);
    }
}

HIPSEC_TEST(ParametersThatDnsCannotRenewServeOnButNoneCanBeHadWithoutIt)
{
    for (const bool cold : {false, true})
    {
        Domain domain("ikev2", "cls-160", cold ? "cold" : "warm");
        domain.Cut(3, 1);
        Domain::Run(100);
        CHECK(domain.Open(200) == !cold &&
                  Contains(domain.failures, "no answer to DNS query") == cold,
              domain.failures);
    }
}

HIPSEC_TEST(AnUnreachableCentreFailsTheHandshakeAndTheNextTryEnrols)
{
    Domain domain("ikev2", "cls-160", "cold");
    domain.Down(2, 1);
    CHECK(!domain.Open(70) && Contains(domain.failures, "enrolment: no answer to key request"),
          domain.failures);
    domain.Up(2, 1);
    CHECK(domain.Open());
}

HIPSEC_TEST(ARevokedPeerOfEitherRoleGetsNoKeys)
{
    for (const char* protocol : {"ikev1", "ikev2", "hip"})
    {
        for (const uint32_t revoked : {0, 1})
        {
            Domain domain(protocol, "ecdsa-256", revoked == 0 ? "cold" : "warm");
            CHECK(domain.Open() && Contains(domain.sent, "OCSP request"),
                  protocol << domain.failures);
            domain.servers.ca->Revoke(domain.hosts.Get(revoked));
            domain.Manager(1)->Forget(domain.Manager(0)->GetName());
            int ready = 0;
            Connect<const Address&>(domain.Manager(1 - revoked), "Ready", [&](const Address&) {
                ++ready;
            });
            CHECK(!domain.Open(80) && ready == 0 && Contains(domain.failures, "is revoked"),
                  protocol << domain.failures);
            CHECK(domain.Manager(1 - revoked)->GetAssociationCount() == 0, protocol);
        }
    }
}

HIPSEC_TEST(ALostUpdateDoesNotUndoTheNext)
{
    Domain domain("ikev2", "cls-160", "cold");
    domain.Down(3, 1);
    domain.servers.kgc->Rotate();
    Domain::Run(0.5);
    domain.Up(3, 1);
    domain.servers.kgc->Rotate();
    Domain::Run(10);
    CHECK(domain.Open(), domain.failures);
}

HIPSEC_TEST(AGatewayCanBeItsClientsAuthority)
{
    Star star(2);
    TrustHelper().Install(star.hosts.Get(1));
    IkeHelper ike;
    ike.SetAttribute("Identity", StringValue("cls-160"));
    ike.Install(star.hosts.Get(1));
    ike.SetAttribute("Enrolment", StringValue("cold"));
    ike.Install(star.hosts.Get(0));
    const auto client = star.hosts.Get(0)->GetObject<KeyManager>();
    bool ready = false;
    Connect<const Address&>(client, "Ready", [&](const Address&) { ready = true; });
    Star::Run(1);
    client->Connect(star.hosts.Get(1)->GetObject<KeyManager>()->GetName());
    Star::Run(10);
    CHECK(ready);
}

HIPSEC_TEST(AHostsHitIsFoundInDns)
{
    Domain domain("hip", "rsa-1024", "warm");
    Asker asker(domain.hosts.Get(0), 40000, NewProvider("model", 1));
    Resolver resolver(asker, IpAddress(Star::AddressOf(3)));
    Bytes record;
    resolver.Lookup(
        HostNameOf(domain.hosts.Get(1)),
        dns::Type::Hip,
        [&](const Failure&, const Resolver::Answer& answer) { record = answer.records.at(0); });
    Domain::Run(1);
    CHECK(ToHex(record).starts_with(
              "10020084" + ToHex(IpAddress(domain.Manager(1)->GetName()).View()) + "03010001") &&
              record.size() == 4 + 16 + 132,
          ToHex(record));
}

HIPSEC_TEST(TheChannelHidesAndProtectsEveryBit)
{
    Meter meter(NewProvider("model", 1));
    const enrolment::Applicant node{"node", Bytes(32, 1), {}, {}};
    const Bytes key = meter.Random(65);
    const enrolment::Channel ours(meter, node);
    const Bytes request = ours.SealRequest(meter, 7, key);
    const enrolment::Channel theirs(meter, node, request);
    const Bytes answer = theirs.SealAnswer(meter, request, enrolment::Verdict::Granted, key);
    CHECK(theirs.OpenRequest(meter, request) == key &&
          ours.OpenAnswer(meter, answer).second == key &&
          !Contains(ToHex(answer), ToHex(key).substr(0, 16)));
    for (size_t bit = 0; bit < answer.size() * 8; ++bit)
    {
        Bytes changed = answer;
        changed[bit / 8] ^= 1U << (bit % 8);
        CHECK(Thrown<Malformed>([&] { ours.OpenAnswer(meter, changed); }) == "wrong MAC", bit);
    }
    CHECK(Thrown<Malformed>([&] { enrolment::Channel(meter, node).OpenAnswer(meter, answer); }) ==
              "wrong MAC",
          "replayed");
    CHECK(Thrown<Malformed>([&] {
              enrolment::Channel(meter, {"node", Bytes(32, 2), {}, {}}, request)
                  .OpenRequest(meter, request);
          }) == "wrong MAC");
}

} // namespace
} // namespace ns3::hipsec::test::enrolment_suite
