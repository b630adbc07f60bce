// SPDX-License-Identifier: GPL-2.0-only

// The experiment "ping": ICMP echo from the initiator. docs/studies.md gives the method.

#include "hipsec-pinger.h"
#include "hipsec-traffic.h"

#include "ns3/simulator.h"

#include <numeric>

namespace ns3::hipsec
{
namespace
{

class PingRun : public Traffic
{
  public:
    PingRun(const Settings& settings, const RunOptions& options)
        : Traffic(settings, options),
          m_count(settings.Count("ping.count")),
          m_pinger(Bed().GetNode(1),
                   Bed().ApplicationAddress(0),
                   settings.Count("size"),
                   std::bind_front(&PingRun::Replied, this))
    {
    }

  private:
    void Start() override
    {
        m_pinger.Send();
    }

    // The rest wait for the first, so that none of them queues behind a slow handshake.
    void Keyed() override
    {
        m_next = Simulator::Schedule(GetSettings().Span("ping.timeout"), [this] { SendNext(); });
    }

    void SendNext()
    {
        m_pinger.Send();
        if (m_pinger.Sent() < m_count)
        {
            Simulator::Schedule(GetSettings().Span("ping.interval"), [this] { SendNext(); });
            return;
        }
        Simulator::Schedule(GetSettings().Span("ping.timeout"), [this] {
            m_times.empty() ? Finish("no ping after the first was answered") : Finish();
        });
    }

    void Replied(size_t number, Time sent)
    {
        const double rtt = Milliseconds(Simulator::Now() - sent);
        if (number > 0)
        {
            m_times.push_back(rtt);
        }
        else
        {
            m_first = rtt;
        }
        if (m_pinger.Sent() == 1)
        {
            m_next.Cancel();
            Simulator::Schedule(GetSettings().Span("ping.interval"), [this] { SendNext(); });
        }
        if (m_pinger.Sent() == m_count && m_pinger.Unanswered() == 0)
        {
            Finish();
        }
    }

    void AddColumns(Record& record, bool ok) const override
    {
        const double sum = std::accumulate(m_times.begin(), m_times.end(), 0.0);
        record.Add("rtt_ms",
                   ok ? std::optional(sum / static_cast<double>(m_times.size())) : std::nullopt);
        record.Add("first_rtt_ms", m_first);
        record.Add("lost", m_count - m_pinger.Sent() + m_pinger.Unanswered());
    }

    size_t m_count;
    Pinger m_pinger;
    EventId m_next;
    std::optional<double> m_first;
    std::vector<double> m_times;
};

} // namespace

Result
RunPing(const Settings& settings, const RunOptions& options)
{
    return PingRun(settings, options).Run();
}

} // namespace ns3::hipsec
