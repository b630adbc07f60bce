// SPDX-License-Identifier: GPL-2.0-only

#include "hipsec-testbed.h"

#include "ns3/boolean.h"
#include "ns3/config.h"
#include "ns3/double.h"
#include "ns3/hipsec-capture.h"
#include "ns3/hipsec-device-profile-helper.h"
#include "ns3/hipsec-energy.h"
#include "ns3/hipsec-esp-helper.h"
#include "ns3/hipsec-protocol-helper.h"
#include "ns3/icmpv6-l4-protocol.h"
#include "ns3/internet-stack-helper.h"
#include "ns3/ipv4-static-routing-helper.h"
#include "ns3/ipv6-static-routing-helper.h"
#include "ns3/ipv6.h"
#include "ns3/simulator.h"
#include "ns3/string.h"
#include "ns3/uinteger.h"

namespace ns3::hipsec
{

Testbed::Testbed(Settings settings, const RunOptions& options, uint32_t initiators)
    : m_scope(settings.Count("seed"), options.run, options.costs),
      m_settings(std::move(settings)),
      m_outside(options.outside),
      m_nodes(initiators + 1),
      m_authority(m_settings.NeedsAuthority() ? CreateObject<Node>() : nullptr)
{
    InstallStack();
    InstallDevices();
    if (m_authority)
    {
        // ns-3's 6LoWPAN uses a prefix as a mask, so this subnet shares no bit with 1 or 2.
        m_links[0]->Extend(m_authority, m_settings.Span("authority_delay"), 4);
    }
    if (m_outside != nullptr)
    {
        m_outside->Wire(*this);
    }
    InstallEsp(options.pcapPrefix.empty());
    InstallAuthority();
    InstallProtocol();
    if (m_outside != nullptr)
    {
        m_outside->Introduce(*this);
    }
    if (!options.pcapPrefix.empty())
    {
        CapturePackets(options.pcapPrefix + "-responder.pcap", GetNode(0));
        CapturePackets(options.pcapPrefix + "-initiator.pcap", GetNode(1));
    }
    if (!options.pcapPrefix.empty() && options.logKeys)
    {
        CaptureKeys(options.pcapPrefix + "-keys", m_nodes);
    }
}

void
Testbed::InstallStack()
{
    const Settings& s = m_settings;
    const bool handover = s.Is("experiment", "handover");
    auto needs = [&](std::string_view version) {
        return s.Is("ip", version) || (s.CarriesData() && s.Is("esp.inner_ip", version)) ||
               (handover && s.Is("handover.ip", version));
    };
    InternetStackHelper internet;
    internet.SetIpv4StackInstall(needs("4"));
    internet.SetIpv6StackInstall(needs("6"));
    internet.SetRoutingHelper(Ipv4StaticRoutingHelper());
    internet.SetRoutingHelper(Ipv6StaticRoutingHelper());
    const NodeContainer all = m_authority ? NodeContainer(m_nodes, m_authority) : m_nodes;
    internet.Install(all);
    for (uint32_t i = 0; needs("6") && i < all.GetN(); ++i)
    {
        all.Get(i)->GetObject<Icmpv6L4Protocol>()->SetAttribute("DAD", BooleanValue(false));
        all.Get(i)->GetObject<Ipv6>()->SetAttribute("StrongEndSystemModel", BooleanValue(false));
    }
    LinkSettings link{s.Get("link.kind"),
                      s.Rate("link.rate"),
                      s.Span("link.delay"),
                      s.Number("link.loss"),
                      s.Number("link.frame_loss"),
                      static_cast<uint16_t>(s.Count("link.mtu")),
                      s.Is("ip", "6"),
                      s.Flag("link.wpa"),
                      s.Span("link.frame_gap"),
                      s.Span("link.access_delay")};
    m_links.push_back(Link::Install(link, m_nodes));
    if (handover)
    {
        link.ipv6 = s.Is("handover.ip", "6");
        m_links.push_back(Link::Install(link, m_nodes, 2));
        m_links[1]->Detach(1);
    }
}

void
Testbed::InstallEsp(bool shortcuts) const
{
    const Settings& s = m_settings;
    auto paysForPackets = [&](const char* role) {
        return Cpus(role)[0]->GetProfile().PricesPackets(Catalogue::Builtin().Get("ip"));
    };
    const bool needed =
        s.CarriesData() && (!s.Is("protocol", "none") || s.Number("sleep.duty") < 1);
    if (!needed && !s.Flag("link.wpa") && std::ranges::none_of(ROLES, paysForPackets))
    {
        return;
    }
    EspHelper esp;
    esp.SetAttribute("Shortcuts", BooleanValue(shortcuts));
    esp.SetAttribute("Wpa", BooleanValue(s.Flag("link.wpa")));
    if (s.CarriesData())
    {
        esp.SetAttribute("UdpEncapsulation", BooleanValue(s.Flag("esp.udp")));
        esp.SetAttribute("RekeyAfter", TimeValue(s.Span("esp.rekey")));
        esp.SetAttribute("Lifetime", TimeValue(std::max(Hours(8), 2 * s.Span("esp.rekey"))));
    }
    esp.Install(Simulated());
}

void
Testbed::InstallDevices() const
{
    for (const std::string role : ROLES)
    {
        DeviceProfileHelper device(m_settings.Get(role));
        device.SetAttribute("Costs", StringValue(m_settings.Get("costs")));
        device.SetAttribute("Estimates", StringValue(m_settings.Get("estimates")));
        device.SetAttribute("BackgroundLoad", DoubleValue(m_settings.Number(role + "_background")));
        if (role == "responder")
        {
            device.SetAttribute("Cores", UintegerValue(m_settings.Count("responder_cores")));
            device.SetAttribute("QueueLimit", UintegerValue(m_settings.Count("responder_queue")));
            device.Install(GetNode(0));
        }
        else if (m_settings.CarriesData())
        {
            device.SetPowerAttribute("DutyCycle", DoubleValue(m_settings.Number("sleep.duty")));
            device.SetPowerAttribute("SleepPeriod", TimeValue(m_settings.Span("sleep.period")));
            device.SetPowerAttribute("SleepAfter", TimeValue(m_settings.Span("sleep.after")));
        }
        for (uint32_t i = 1; role == "initiator" && i < m_nodes.GetN(); ++i)
        {
            device.Install(GetNode(i));
        }
    }
}

void
Testbed::InstallAuthority()
{
    const Settings& s = m_settings;
    if (!m_authority)
    {
        return;
    }
    DeviceProfileHelper device(s.Get("authority"));
    device.SetAttribute("Costs", StringValue(s.Get("costs")));
    device.SetAttribute("Estimates", StringValue(s.Get("estimates")));
    device.Install(m_authority);
    TrustHelper trust;
    trust.SetTtl(Seconds(std::floor(s.Span("dns.ttl").GetSeconds())));
    if (m_outside != nullptr)
    {
        m_outside->Configure(trust);
    }
    m_servers = trust.Install(m_authority);
    m_publishing = true;
    Connect<const std::string&>(m_servers.kgc, "Published", [this](const std::string& failure) {
        m_publishing =
            failure.empty()
                ? false
                : throw std::runtime_error("the KGC could not publish its parameters: " + failure);
    });
    for (const Ptr<Registrar>& registrar :
         {Ptr<Registrar>(m_servers.kgc), Ptr<Registrar>(m_servers.ca)})
    {
        registrar->SetStopTime(NanoSeconds(s.Is("authority_state", "down") ? 1 : 0));
        for (uint32_t i = 0; s.Is("authority_state", "refusing") && i < m_nodes.GetN(); ++i)
        {
            registrar->Refuse(GetNode(i));
        }
    }
}

void
Testbed::InstallProtocol() const
{
    const Settings& s = m_settings;
    auto configure = [&](KeyManagerHelper& helper) {
        helper.SetAttribute("Version", UintegerValue(s.Get("protocol").ends_with("v1") ? 1 : 2));
        helper.SetAttribute("Identity", StringValue(s.Get("auth")));
        helper.SetAttribute("KeyExchange", StringValue(s.Get("kex")));
        helper.SetAttribute("CachedKeys", BooleanValue(s.Is("kex_keys", "cached")));
        helper.SetAttribute("Cipher", StringValue(s.Get("cipher")));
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
        if (m_outside != nullptr)
        {
            m_outside->Configure(helper);
        }
    };
    if (s.Get("protocol").starts_with("hip"))
    {
        HipHelper hip;
        configure(hip);
        hip.SetAttribute("PuzzleDifficulty", UintegerValue(s.Count("hip.puzzle")));
        hip.SetAttribute("PuzzleLifetime", TimeValue(s.Span("hip.puzzle_lifetime")));
        hip.SetAttribute("PrecomputeR1", BooleanValue(s.Is("hip.r1", "precomputed")));
        hip.SetAttribute("EncryptHostId", BooleanValue(s.Flag("hip.encrypt_identity")));
        hip.SetAttribute("Stack", StringValue(s.Get("stack")));
        hip.Install(Simulated());
    }
    else if (!s.Is("protocol", "none"))
    {
        IkeHelper ike;
        configure(ike);
        ike.SetAttribute("NatTraversal", BooleanValue(s.Flag("ike.nat_traversal")));
        ike.SetAttribute("Mobike", BooleanValue(s.Flag("ike.mobike")));
        ike.SetAttribute("CookieThreshold", UintegerValue(s.Count("ike.cookie_threshold")));
        ike.SetAttribute("FragmentSize", UintegerValue(s.Count("ike.fragment_size")));
        ike.Install(Simulated());
    }
}

Ptr<Node>
Testbed::GetNode(uint32_t i) const
{
    return m_nodes.Get(i);
}

Ptr<KeyManager>
Testbed::Manager(uint32_t i) const
{
    return GetNode(i)->GetObject<KeyManager>();
}

NodeContainer
Testbed::Simulated() const
{
    NodeContainer nodes;
    for (uint32_t i = 0; i < m_nodes.GetN(); ++i)
    {
        if (m_outside == nullptr || !m_outside->IsReal(i == 0 ? "responder" : "initiator"))
        {
            nodes.Add(GetNode(i));
        }
    }
    return nodes;
}

std::vector<Ptr<KeyManager>>
Testbed::Managers() const
{
    std::vector<Ptr<KeyManager>> managers;
    for (uint32_t i = 0; i < m_nodes.GetN(); ++i)
    {
        if (const auto manager = Manager(i))
        {
            managers.push_back(manager);
        }
    }
    return managers;
}

bool
Testbed::HasStarted() const
{
    return m_report != nullptr;
}

IpAddress
Testbed::ApplicationAddress(uint32_t i) const
{
    if (const auto manager = Manager(i))
    {
        const IpAddress inner = m_settings.Is("esp.inner_ip", "4")
                                    ? IpAddress(manager->GetInnerIpv4())
                                    : IpAddress(manager->GetInnerIpv6());
        if (!inner.IsUnspecified())
        {
            return inner;
        }
    }
    return m_links[0]->GetAddress(i);
}

Link&
Testbed::GetLink(size_t i) const
{
    return *m_links.at(i);
}

Address
Testbed::ResponderName() const
{
    return Manager(0) ? Manager(0)->GetName() : m_outside->ResponderName();
}

Ptr<Node>
Testbed::GetAuthority() const
{
    return m_authority;
}

std::vector<Ptr<DeviceCpu>>
Testbed::Cpus(std::string_view role) const
{
    if (role == "authority")
    {
        return {m_authority->GetObject<DeviceCpu>()};
    }
    std::vector<Ptr<DeviceCpu>> cpus;
    const bool responder = role == "responder";
    for (uint32_t i = responder ? 0 : 1; i < (responder ? 1 : m_nodes.GetN()); ++i)
    {
        cpus.push_back(GetNode(i)->GetObject<DeviceCpu>());
    }
    return cpus;
}

void
Testbed::SetDefault(const std::string& type, const std::string& name, const AttributeValue& value)
{
    TypeId::AttributeInformation before;
    TypeId::LookupByName(type).LookupAttributeByName(name, &before);
    const std::string path = type + "::" + name;
    Config::SetDefault(path, value);
    Simulator::ScheduleDestroy(
        [path, usual = before.initialValue] { Config::SetDefault(path, *usual); });
}

void
Testbed::Run(const std::function<void()>& start)
{
    // After the nodes' own start-up, which is also scheduled for time zero.
    Simulator::Schedule(MilliSeconds(1), [&] { StartWhenReady(start); });
    Simulator::Run();
    if (!HasStarted())
    {
        throw std::runtime_error("it was stopped before it began");
    }
}

void
Testbed::StartWhenReady(const std::function<void()>& start)
{
    if (Simulator::Now() > Minutes(10))
    {
        throw std::runtime_error("the link's stations did not associate");
    }
    if (m_publishing || !std::ranges::all_of(m_links, &Link::IsReady))
    {
        Simulator::Schedule(MilliSeconds(50), [this, &start] { StartWhenReady(start); });
        return;
    }
    std::ranges::for_each(m_links, &Link::Start);
    RestartClock();
    m_batteryFullAt = m_start;
    if (const auto capacity = BatteryMah(); capacity && m_settings.CarriesData())
    {
        // A battery slows every packet down, so it goes in only when it could be half empty.
        const double milliwattHours =
            *capacity * Cpus("initiator")[0]->GetProfile().power.voltageV.value_or(0);
        const double peak = GetNode(1)->GetObject<DevicePower>()->GetPeakMilliwatts();
        Simulator::Schedule(Hours(milliwattHours / peak / 2),
                            [this, milliwattHours, sinceFull = *m_report] {
                                const double left =
                                    1 - (sinceFull.GetMillijoules(GetNode(1)).value_or(0) / 3600 /
                                         milliwattHours);
                                InstallBattery(GetNode(1), BatteryMah().value_or(0) * left);
                            });
    }
    start();
}

void
Testbed::RestartClock()
{
    m_start = Simulator::Now();
    NodeContainer initiators;
    for (uint32_t i = 1; i < m_nodes.GetN(); ++i)
    {
        initiators.Add(GetNode(i));
    }
    m_report = std::make_unique<CostReport>(initiators, GetNode(0));
    m_authorityAtStart = m_authority ? Cpus("authority")[0]->GetUsage() : Usage();
}

Time
Testbed::Elapsed() const
{
    return Simulator::Now() - m_start;
}

std::optional<double>
Testbed::BatteryMah() const
{
    return m_settings.Is("battery_mah", "profile")
               ? Cpus("initiator")[0]->GetProfile().power.batteryMah
               : m_settings.Number("battery_mah");
}

std::optional<double>
Testbed::BatteryHours() const
{
    if (const auto flatAt = GetNode(1)->GetObject<DevicePower>()->GetFlatAt())
    {
        return (*flatAt - m_batteryFullAt).GetHours();
    }
    const auto capacity = BatteryMah();
    const auto volts = Cpus("initiator")[0]->GetProfile().power.voltageV;
    const auto drawn = m_report->GetMillijoules(GetNode(1));
    if (!capacity || !volts || !drawn || *drawn <= 0)
    {
        return std::nullopt;
    }
    return *capacity * *volts / (*drawn / Elapsed().GetSeconds());
}

void
Testbed::AddCommonColumns(Record& record, bool ok) const
{
    m_report->AddColumns(record, ok);
}

std::vector<std::string>
Testbed::Roles() const
{
    std::vector<std::string> roles(ROLES.begin(), ROLES.end());
    roles.insert(roles.end(), m_authority ? 1 : 0, "authority");
    return roles;
}

Usage
Testbed::UsageOf(const std::string& role) const
{
    if (role != "authority")
    {
        return m_report->GetUsage(role);
    }
    Usage usage = Cpus(role)[0]->GetUsage();
    usage.Subtract(m_authorityAtStart);
    return usage;
}

std::vector<Record>
Testbed::Charges() const
{
    std::vector<Record> rows;
    for (const std::string& role : Roles())
    {
        const Usage usage = UsageOf(role);
        const Profile& profile = Cpus(role)[0]->GetProfile();
        for (const Charge& charge : usage.Charges())
        {
            rows.emplace_back()
                .Add("role", role)
                .Add("algorithm", charge.work.algorithm->name)
                .Add("operation", Name(charge.work.operation))
                .Add("count", charge.work.count)
                .Add("bytes", charge.work.bytes)
                .Add("time_ms", Milliseconds(charge.time))
                .Add("low_ms", profile.Milliseconds(charge.work, Estimate::Low))
                .Add("high_ms", profile.Milliseconds(charge.work, Estimate::High))
                .Add("energy_mj", charge.millijoules)
                .Add("basis", Name(charge.cost->basis))
                .Add("source", charge.cost->source);
        }
    }
    return rows;
}

} // namespace ns3::hipsec
