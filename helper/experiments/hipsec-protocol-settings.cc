// SPDX-License-Identifier: GPL-2.0-only

#include "hipsec-protocol-settings.h"

#include "ns3/boolean.h"
#include "ns3/double.h"
#include "ns3/hipsec-text.h"
#include "ns3/string.h"
#include "ns3/uinteger.h"

namespace ns3::hipsec
{
namespace
{

void
SetCommon(const Settings& s, KeyManagerHelper& helper)
{
    // LHIP falls back on these when two hosts claim one HIT.
    helper.SetAttribute("Identity", StringValue(s.Uses("auth") ? s.Get("auth") : "ecdsa-256"));
    helper.SetAttribute("KeyExchange", StringValue(s.Uses("kex") ? s.Get("kex") : "ecdh-256"));
    helper.SetAttribute(
        "Cipher",
        StringValue(s.Is("protocol", "lhip") && s.Is("cipher", "none") ? "auto" : s.Get("cipher")));
    helper.SetAttribute("Version", UintegerValue(s.Version()));
    helper.SetAttribute("CachedKeys", BooleanValue(s.Is("kex_keys", "cached")));
    helper.SetAttribute("Mode", StringValue(s.Get("esp.mode")));
    helper.SetAttribute("Pfs", BooleanValue(s.Flag("esp.pfs")));
    helper.SetAttribute("CarryTraffic", BooleanValue(s.CarriesData()));
    helper.SetAttribute("Certificates", StringValue(s.Get("certificates")));
    helper.SetAttribute("ChainDepth", UintegerValue(s.Count("chain_depth")));
    helper.SetAttribute("Revocation", BooleanValue(s.Flag("revocation")));
    helper.SetAttribute("Enrolment", StringValue(s.Get("enrolment")));
    helper.SetAttribute("Cautions", BooleanValue(false)); // said once for the whole study
    helper.SetAttribute("Crypto", StringValue(s.Get("crypto")));
    helper.SetAttribute("RetransmitTimeout", TimeValue(s.Span("retransmit.timeout")));
    helper.SetAttribute("RetransmitBackoff", DoubleValue(s.Number("retransmit.backoff")));
    helper.SetAttribute("RetransmitTries", UintegerValue(s.Count("retransmit.tries")));
}

void
SetHip(const Settings& s, HipHelper& hip)
{
    static const std::map<std::string, std::string> variants{{"hip-polynomial", "polynomial"},
                                                             {"hip-dex", "dex"},
                                                             {"lhip", "lhip"}};
    if (variants.contains(s.Get("protocol")))
    {
        hip.SetAttribute("Variant", StringValue(variants.at(s.Get("protocol"))));
        hip.SetAttribute("Signatures", BooleanValue(s.Flag("polynomial.signatures")));
        hip.SetAttribute("PolynomialDegree", UintegerValue(s.Count("polynomial.degree")));
        hip.SetAttribute("DexInterval", TimeValue(s.Span("dex.interval")));
        hip.SetAttribute("ChainLength", UintegerValue(s.Count("lhip.chain")));
        hip.SetAttribute(
            "UpgradeAfter",
            TimeValue(s.Is("lhip.upgrade", "never") ? Seconds(-1) : s.Span("lhip.upgrade")));
    }
    if (s.Flag("hip.filter") || s.Is("experiment", "flood"))
    {
        hip.SetAttribute("Admission", StringValue(s.Flag("hip.filter") ? "filter" : "anyone"));
    }
    hip.SetAttribute("PuzzleDifficulty", UintegerValue(s.Count("hip.puzzle")));
    hip.SetAttribute("MaxPuzzleDifficulty", UintegerValue(s.Count("hip.puzzle_max")));
    hip.SetAttribute("PuzzleLifetime", TimeValue(s.Span("hip.puzzle_lifetime")));
    hip.SetAttribute("PrecomputeR1", BooleanValue(s.Is("hip.r1", "precomputed")));
    hip.SetAttribute("EncryptHostId", BooleanValue(s.Flag("hip.encrypt_identity")));
    hip.SetAttribute("Merkle", BooleanValue(s.Flag("hip.merkle")));
    hip.SetAttribute("MerkleLeaves", UintegerValue(s.Count("hip.merkle_leaves")));
    hip.SetAttribute("TokenLifetime", TimeValue(s.Span("hip.token")));
    hip.SetAttribute("Stack", StringValue(s.Get("stack")));
}

} // namespace

void
InstallProtocol(const Settings& settings,
                const NodeContainer& nodes,
                const std::function<void(KeyManagerHelper&)>& adjust)
{
    if (settings.IsHip())
    {
        HipHelper hip;
        SetCommon(settings, hip);
        SetHip(settings, hip);
        adjust(hip);
        hip.Install(nodes);
    }
    else if (!settings.Is("protocol", "none"))
    {
        IkeHelper ike;
        SetCommon(settings, ike);
        ike.SetAttribute("NatTraversal", BooleanValue(settings.Flag("ike.nat_traversal")));
        ike.SetAttribute("Mobike", BooleanValue(settings.Flag("ike.mobike")));
        ike.SetAttribute("CookieThreshold", UintegerValue(settings.Count("ike.cookie_threshold")));
        ike.SetAttribute("FragmentSize", UintegerValue(settings.Count("ike.fragment_size")));
        adjust(ike);
        ike.Install(nodes);
    }
}

std::string
GivesUp(const Settings& settings)
{
    const bool polynomial = settings.Is("protocol", "hip-polynomial");
    if (settings.Is("experiment", "wlan-access") && !settings.Is("wlan.client", "hip"))
    {
        return Text("authentication, confidentiality",
                    settings.Is("wlan.client", "proxy") ? " (between client and router)"
                                                        : ", forward secrecy");
    }
    if (settings.Is("protocol", "none") || settings.Is("protocol", "lhip"))
    {
        const bool upgrades =
            settings.Is("protocol", "lhip") && !settings.Is("lhip.upgrade", "never");
        return Text("authentication, forward secrecy, confidentiality",
                    upgrades ? " (until the upgrade)" : "");
    }
    std::vector<std::string> lacks;
    if (polynomial || settings.Is("protocol", "hip-dex"))
    {
        lacks.emplace_back("forward secrecy");
    }
    if (settings.AlgorithmOf("cipher").keyBytes == 0)
    {
        lacks.emplace_back("confidentiality");
    }
    if (polynomial)
    {
        lacks.push_back(
            Text("resistance to more than ", settings.Get("polynomial.degree"), " captured nodes"));
    }
    if (settings.Is("auth", "psk"))
    {
        lacks.emplace_back("resistance to any captured node");
    }
    if (settings.Uses("auth") && !CautionAbout(settings.AlgorithmOf("auth")).empty())
    {
        lacks.emplace_back("authentication (its signatures can be forged)");
    }
    return lacks.empty() ? "nothing" : Join(lacks, ", ");
}

} // namespace ns3::hipsec
