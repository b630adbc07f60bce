// SPDX-License-Identifier: GPL-2.0-only

// The experiment "handshake": one exchange between two nodes.

#include "hipsec-timeline.h"

#include "ns3/hipsec-capture.h"
#include "ns3/hipsec-text.h"
#include "ns3/simulator.h"

namespace ns3::hipsec
{
namespace
{

class Handshake
{
  public:
    Handshake(const Settings& settings, const RunOptions& options)
        : m_settings(settings),
          m_detail(options.detail),
          m_stopwatch(options.stopwatch),
          m_bed(settings, options, 1)
    {
        if (m_detail)
        {
            m_timeline.emplace(m_bed);
        }
        for (uint32_t i : {0, 1})
        {
            CountBytes(m_bed.GetNode(i));
            Connect<Purpose, Time>(m_bed.Manager(i),
                                   "Waited",
                                   [this, i](Purpose purpose, Time span) {
                                       m_waits[{purpose, ROLES[1 - i]}] += span;
                                   });
            Connect<Ptr<const Packet>, const std::string&, bool>(
                m_bed.Manager(i),
                "Tx",
                [this](const Ptr<const Packet>&, const std::string&, bool again) {
                    ++m_messages;
                    m_retransmissions += again ? 1 : 0;
                });
            Connect<const KeyManager::Step&>(
                m_bed.Manager(i),
                "Step",
                [this, i](const KeyManager::Step& step) { Note(ROLES[1 - i], step); });
        }
        if (const Ptr<Node> authority = m_bed.GetAuthority())
        {
            CountBytes(authority);
            for (uint32_t i = 0; i < authority->GetNApplications(); ++i)
            {
                Connect<Ptr<const Packet>>(
                    authority->GetApplication(i),
                    "Tx",
                    [this](const Ptr<const Packet>&) { m_messages += m_started ? 1 : 0; });
            }
        }
        Connect<const Address&>(m_bed.Manager(1), "Established", [this](const Address&) {
            m_measured ? void() : Measure({});
        });
        Connect<const Address&>(m_bed.Manager(1), "Ready", [this](const Address&) { Ready(); });
        Connect<const Address&, const std::string&>(
            m_bed.Manager(1),
            "Failed",
            [this](const Address&, const std::string& why) { Fail(why); });
    }

    Result Run()
    {
        m_bed.Run([this] {
            m_started = true;
            m_bed.Manager(1)->Connect(m_bed.ResponderName());
            Simulator::Schedule(m_settings.Span("time_limit"),
                                [this] { Fail("time_limit was reached"); });
        });
        Result result = m_timeline ? m_result : std::move(m_result);
        if (m_timeline)
        {
            m_timeline->Complete(result, m_settings);
        }
        return result;
    }

  private:
    /// Of the packets that a node sends itself, not those that it forwards.
    void CountBytes(const Ptr<Node>& node)
    {
        const IpAddress authority =
            m_bed.GetAuthority() ? AddressesOf(m_bed.GetAuthority())[0] : IpAddress();
        WatchIp(node,
                "Tx",
                [this, authority, own = AddressesOf(node)[0], last = std::make_shared<Purpose>()](
                    const Ptr<const Packet>& packet) {
                    if (authority.IsUnspecified())
                    {
                        m_bytes[Purpose::Protocol] += packet->GetSize();
                        return;
                    }
                    const auto summary = ip::Summary::Of(BytesOf(packet));
                    if (!m_started || summary.source.address != own)
                    {
                        return;
                    }
                    const bool status =
                        summary.source.port == enrolment::STATUS_PORT ||
                        summary.destination.port == enrolment::STATUS_PORT ||
                        m_settings.Is("enrolment", "warm") ||
                        AsksStatus(own == authority ? summary.destination.address : own);
                    const bool aside = own == authority || summary.destination.address == authority;
                    if (!summary.laterFragment)
                    {
                        *last = aside ? (status ? Purpose::Revocation : Purpose::Enrolment)
                                      : Purpose::Protocol;
                    }
                    m_bytes[*last] += packet->GetSize();
                });
    }

    bool AsksStatus(const IpAddress& address) const
    {
        return std::ranges::any_of(m_bed.Managers(), [&](const Ptr<KeyManager>& manager) {
            return AddressesOf(manager->GetObject<Node>())[0] == address &&
                   manager->IsWaiting(Purpose::Revocation);
        });
    }

    /// Nothing, if a wait is not over.
    std::optional<double> Waited(Purpose purpose, const std::string& role)
    {
        return m_bed.Manager(role == "initiator" ? 1 : 0)->IsWaiting(purpose)
                   ? std::nullopt
                   : std::optional(Milliseconds(m_waits[{purpose, role}]));
    }

    void Note(const std::string& role, const KeyManager::Step& step)
    {
        const DeviceCpu::Report& report = step.report;
        const Time length = report.finished - report.started;
        for (const Charge& charge : report.charges)
        {
            if (step.purpose == Purpose::Enrolment)
            {
                m_enrolmentUsage[role].Add(charge);
            }
        }
        if (!step.dropped)
        {
            m_firstProcessing.try_emplace(step.trigger, Milliseconds(length));
        }
        if (!m_detail || m_measured)
        {
            return;
        }
        m_result.steps.emplace_back()
            .Add("role", role)
            .Add("trigger", std::string(step.trigger))
            .Add("dropped", step.dropped)
            .Add("arrived_ms", Milliseconds(m_bed.Elapsed() - (report.finished - report.submitted)))
            .Add("queued_ms", Milliseconds(report.started - report.submitted))
            .Add("busy_ms", Milliseconds(length))
            .Add("sent", Join({step.sent.begin(), step.sent.end()}, ", "));
    }

    void Ready()
    {
        const Time now = m_bed.Elapsed();
        m_upgradeAt ? m_result.record.Set("upgrade_ms", Milliseconds(now - *m_upgradeAt))
                    : m_result.record.Set("ready_ms", Milliseconds(now));
        if (m_upgradeAt || !m_settings.Is("protocol", "lhip") ||
            m_settings.Is("lhip.upgrade", "never"))
        {
            Simulator::Stop();
        }
        m_upgradeAt = now + m_settings.Span("lhip.upgrade");
    }

    void Fail(const std::string& why)
    {
        m_measured ? m_result.record.Set("failure", "keys for ESP: " + why) : Measure(why);
        Simulator::Stop();
    }

    /// At the end of the handshake proper. In IKEv1 quick mode follows, for ready_ms alone.
    void Measure(const std::optional<std::string>& failure)
    {
        m_measured = true;
        const auto time = failure ? std::nullopt : std::optional(Milliseconds(m_bed.Elapsed()));
        Record& record = m_result.record;
        m_bed.AddCommonColumns(record, !failure);
        record.Add("handshake_ms", time).Add("ready_ms", std::monostate());
        record.Add("messages", m_messages)
            .Add("bytes",
                 m_bytes[Purpose::Protocol] + m_bytes[Purpose::Enrolment] +
                     m_bytes[Purpose::Revocation])
            .Add("retransmissions", m_retransmissions);
        for (const std::string role : ROLES)
        {
            const Usage usage = m_bed.Cpus(role)[0]->GetUsage();
            for (Operation operation : {Operation::Sign, Operation::Verify, Operation::Keygen})
            {
                record.Add(Text(role, "_", Name(operation), "_ms"),
                           Milliseconds(usage.Of(operation)));
            }
            record.Add(role + "_shared_ms",
                       Milliseconds(usage.Of(Operation::Shared) + usage.Of(Operation::Encapsulate) +
                                    usage.Of(Operation::Decapsulate)));
            record.Add(role + "_puzzle_ms",
                       Milliseconds(usage.Of(Operation::PuzzleSetup) +
                                    usage.Of(Operation::PuzzleAttempt)));
        }
        for (auto [name, purpose] :
             {std::pair{"enrolment", Purpose::Enrolment}, {"revocation", Purpose::Revocation}})
        {
            const auto first = Waited(purpose, "initiator");
            const auto second = Waited(purpose, "responder");
            record
                .Add(Text(name, "_ms"),
                     first && second ? std::optional(*first + *second) : std::nullopt)
                .Add(Text(name, "_bytes"), m_bytes[purpose]);
        }
        for (const std::string role : ROLES)
        {
            const auto waited = Waited(Purpose::Enrolment, role);
            record.Add(role + "_enrolment_ms", waited)
                .Add(role + "_enrolment_cpu_mj",
                     waited ? m_enrolmentUsage[role].Millijoules() : std::nullopt);
        }
        // The stages of Khurri 2011, figure 5.2: the processing of each of the four packets.
        for (auto [column, message] :
             {std::pair{"t1_ms", "I1"}, {"t2_ms", "R1"}, {"t3_ms", "I2"}, {"t4_ms", "R2"}})
        {
            record.Add(column,
                       m_firstProcessing.contains(message)
                           ? std::optional(m_firstProcessing.at(message))
                           : std::nullopt);
        }
        if (m_stopwatch)
        {
            record.Add("host_cpu_ms",
                       m_bed.Cpus("initiator")[0]->GetHostMilliseconds() +
                           m_bed.Cpus("responder")[0]->GetHostMilliseconds());
        }
        record.Add("upgrade_ms", std::monostate()).Add("share_bytes", m_bed.ShareBytes());
        record.Add("elapsed_ms", Milliseconds(m_bed.Elapsed())).Add("failure", failure);
        if (m_timeline)
        {
            m_timeline->End();
            m_result.charges = m_bed.Charges();
        }
    }

    const Settings& m_settings;
    bool m_detail;
    bool m_stopwatch;
    bool m_measured = false;
    bool m_started = false;
    std::optional<Time> m_upgradeAt;
    std::map<Purpose, uint64_t> m_bytes;
    std::map<std::pair<Purpose, std::string>, Time> m_waits; ///< by role
    std::map<std::string, Usage> m_enrolmentUsage;
    uint64_t m_messages = 0;
    uint64_t m_retransmissions = 0;
    std::map<std::string_view, double> m_firstProcessing;
    Result m_result;
    std::optional<Timeline> m_timeline;
    Testbed m_bed;
};

} // namespace

Result
RunHandshake(const Settings& settings, const RunOptions& options)
{
    return Handshake(settings, options).Run();
}

} // namespace ns3::hipsec
