// SPDX-License-Identifier: GPL-2.0-only

// The experiment "handshake": one exchange between two nodes.

#include "hipsec-testbed.h"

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
          m_bed(settings, options, 1)
    {
        for (uint32_t i : {0, 1})
        {
            WatchIp(m_bed.GetNode(i), "Tx", [this](const Ptr<const Packet>& packet) {
                m_bytes += packet->GetSize();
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
        Connect<const Address&>(m_bed.Manager(1), "Established", [this](const Address&) {
            Measure({});
        });
        Connect<const Address&>(m_bed.Manager(1), "Ready", [this](const Address&) {
            m_result.record.Set("ready_ms", Milliseconds(m_bed.Elapsed()));
            Simulator::Stop();
        });
        Connect<const Address&, const std::string&>(
            m_bed.Manager(1),
            "Failed",
            [this](const Address&, const std::string& why) { Fail(why); });
    }

    Result Run()
    {
        m_bed.Run([this] {
            m_bed.Manager(1)->Connect(m_bed.ResponderName());
            Simulator::Schedule(m_settings.Span("time_limit"),
                                [this] { Fail("time_limit was reached"); });
        });
        return std::move(m_result);
    }

  private:
    void Note(const std::string& role, const KeyManager::Step& step)
    {
        const DeviceCpu::Report& report = step.report;
        const Time length = report.finished - report.started;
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

    void Fail(const std::string& why)
    {
        m_measured ? m_result.record.Set("failure", "quick mode: " + why) : Measure(why);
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
            .Add("bytes", m_bytes)
            .Add("retransmissions", m_retransmissions);
        for (const std::string role : ROLES)
        {
            const Usage usage = m_bed.Cpus(role)[0]->GetUsage();
            for (Operation operation :
                 {Operation::Sign, Operation::Verify, Operation::Keygen, Operation::Shared})
            {
                record.Add(Text(role, "_", Name(operation), "_ms"),
                           Milliseconds(usage.Of(operation)));
            }
            record.Add(role + "_puzzle_ms",
                       Milliseconds(usage.Of(Operation::PuzzleSetup) +
                                    usage.Of(Operation::PuzzleAttempt)));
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
        record.Add("elapsed_ms", Milliseconds(m_bed.Elapsed())).Add("failure", failure);
        if (m_detail)
        {
            m_result.charges = m_bed.Charges();
        }
    }

    const Settings& m_settings;
    bool m_detail;
    bool m_measured = false;
    uint64_t m_bytes = 0;
    uint64_t m_messages = 0;
    uint64_t m_retransmissions = 0;
    std::map<std::string_view, double> m_firstProcessing;
    Result m_result;
    Testbed m_bed;
};

} // namespace

Result
RunHandshake(const Settings& settings, const RunOptions& options)
{
    return Handshake(settings, options).Run();
}

} // namespace ns3::hipsec
