// SPDX-License-Identifier: GPL-2.0-only

#include "hipsec-testbed.h"

#include "ns3/boolean.h"
#include "ns3/double.h"
#include "ns3/global-value.h"
#include "ns3/hipsec-capture.h"
#include "ns3/hipsec-device-profile-helper.h"
#include "ns3/hipsec-protocol-helper.h"
#include "ns3/icmpv6-l4-protocol.h"
#include "ns3/internet-stack-helper.h"
#include "ns3/ipv4-static-routing-helper.h"
#include "ns3/ipv6-static-routing-helper.h"
#include "ns3/rng-seed-manager.h"
#include "ns3/simulator.h"
#include "ns3/string.h"
#include "ns3/uinteger.h"

namespace ns3::hipsec
{
namespace
{

/// The share of time that rests on measured costs; 1 if nothing was charged.
double
MeasuredShare(const Usage& usage)
{
    return usage.Total().IsZero() ? 1
                                  : Milliseconds(usage.Measured()) / Milliseconds(usage.Total());
}

template <typename Function>
std::optional<double>
Mean(const std::vector<Ptr<DeviceCpu>>& cpus, Function valueOf)
{
    double sum = 0;
    for (const auto& cpu : cpus)
    {
        const std::optional<double> value = valueOf(*cpu);
        if (!value)
        {
            return std::nullopt;
        }
        sum += *value;
    }
    return sum / static_cast<double>(cpus.size());
}

} // namespace

SimulationScope::SimulationScope(uint32_t seed, uint64_t run)
{
    RngSeedManager::SetSeed(seed);
    RngSeedManager::SetRun(run);
    RngSeedManager::ResetNextStreamIndex();
    GlobalValue::Bind("ChecksumEnabled", BooleanValue(false));
}

SimulationScope::~SimulationScope()
{
    Simulator::Destroy();
}

Testbed::Testbed(Settings settings, const RunOptions& options, uint32_t initiators)
    : m_scope(settings.Count("seed"), options.run),
      m_settings(std::move(settings)),
      m_nodes(initiators + 1)
{
    InstallStack();
    InstallDevices();
    InstallProtocol();
    if (!options.pcapPrefix.empty())
    {
        CapturePackets(options.pcapPrefix + "-responder.pcap", GetNode(0));
        CapturePackets(options.pcapPrefix + "-initiator.pcap", GetNode(1));
        CaptureKeys(options.pcapPrefix + "-keys", m_nodes);
    }
}

void
Testbed::InstallStack()
{
    const Settings& s = m_settings;
    const bool ipv6 = s.Is("ip", "6");
    InternetStackHelper internet;
    internet.SetIpv4StackInstall(!ipv6);
    internet.SetIpv6StackInstall(ipv6);
    internet.SetRoutingHelper(Ipv4StaticRoutingHelper());
    internet.SetRoutingHelper(Ipv6StaticRoutingHelper());
    internet.Install(m_nodes);
    for (uint32_t i = 0; ipv6 && i < m_nodes.GetN(); ++i)
    {
        GetNode(i)->GetObject<Icmpv6L4Protocol>()->SetAttribute("DAD", BooleanValue(false));
    }
    m_link = Link::Install({s.Get("link.kind"),
                            s.Rate("link.rate"),
                            s.Span("link.delay"),
                            s.Number("link.loss"),
                            s.Number("link.frame_loss"),
                            static_cast<uint16_t>(s.Count("link.mtu")),
                            ipv6},
                           m_nodes);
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
        for (uint32_t i = 1; role == "initiator" && i < m_nodes.GetN(); ++i)
        {
            device.Install(GetNode(i));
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
        helper.SetAttribute("Certificates", StringValue(s.Get("certificates")));
        helper.SetAttribute("Crypto", StringValue(s.Get("crypto")));
        helper.SetAttribute("RetransmitTimeout", TimeValue(s.Span("retransmit.timeout")));
        helper.SetAttribute("RetransmitBackoff", DoubleValue(s.Number("retransmit.backoff")));
        helper.SetAttribute("RetransmitTries", UintegerValue(s.Count("retransmit.tries")));
    };
    if (s.Get("protocol").starts_with("hip"))
    {
        HipHelper hip;
        configure(hip);
        hip.SetAttribute("PuzzleDifficulty", UintegerValue(s.Count("hip.puzzle")));
        hip.SetAttribute("PuzzleLifetime", TimeValue(s.Span("hip.puzzle_lifetime")));
        hip.SetAttribute("PrecomputeR1", BooleanValue(s.Is("hip.r1", "precomputed")));
        hip.SetAttribute("EncryptHostId", BooleanValue(s.Flag("hip.encrypt_identity")));
        hip.Install(m_nodes);
    }
    else
    {
        IkeHelper ike;
        configure(ike);
        ike.Install(m_nodes);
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

Address
Testbed::ResponderName() const
{
    return Manager(0)->GetName();
}

std::vector<Ptr<DeviceCpu>>
Testbed::Cpus(std::string_view role) const
{
    std::vector<Ptr<DeviceCpu>> cpus;
    const bool responder = role == "responder";
    for (uint32_t i = responder ? 0 : 1; i < (responder ? 1 : m_nodes.GetN()); ++i)
    {
        cpus.push_back(GetNode(i)->GetObject<DeviceCpu>());
    }
    return cpus;
}

void
Testbed::Run(const std::function<void()>& start)
{
    // After the nodes' own start-up, which is also scheduled for time zero.
    Simulator::Schedule(MilliSeconds(1), [&] { StartWhenReady(start); });
    Simulator::Run();
}

void
Testbed::StartWhenReady(const std::function<void()>& start)
{
    if (Simulator::Now() > Minutes(10))
    {
        throw std::runtime_error("the link's stations did not associate");
    }
    if (!m_link->IsReady())
    {
        Simulator::Schedule(MilliSeconds(50), [this, &start] { StartWhenReady(start); });
        return;
    }
    m_link->Start();
    m_start = Simulator::Now();
    start();
}

Time
Testbed::Elapsed() const
{
    return Simulator::Now() - m_start;
}

Usage
Testbed::UsageOf(std::string_view role) const
{
    Usage usage;
    for (const auto& cpu : Cpus(role))
    {
        usage.Add(cpu->GetUsage());
    }
    return usage;
}

void
Testbed::AddCommonColumns(Record& record, bool ok) const
{
    Usage both = UsageOf("initiator");
    both.Add(UsageOf("responder"));
    record.Add("ok", ok).Add("standard", Manager(0)->IsStandard());
    record.Add("security_bits",
               std::min(m_settings.AlgorithmOf("auth").securityBits,
                        m_settings.AlgorithmOf("kex").securityBits));
    record.Add("measured_share", MeasuredShare(both));
    for (const std::string role : ROLES)
    {
        const auto cpus = Cpus(role);
        const Usage usage = UsageOf(role);
        record.Add(role + "_measured_share", MeasuredShare(usage));
        record.Add(role + "_cpu_ms",
                   Milliseconds(usage.Total()) / static_cast<double>(cpus.size()));
        record.Add(role + "_cpu_mj",
                   Mean(cpus, [](const DeviceCpu& cpu) { return cpu.GetOperationMillijoules(); }));
        record.Add(role + "_mj", Mean(cpus, [this](const DeviceCpu& cpu) {
                       return cpu.GetDeviceMillijoules(Elapsed());
                   }));
    }
}

std::vector<Record>
Testbed::Charges() const
{
    std::vector<Record> rows;
    for (const std::string role : ROLES)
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
