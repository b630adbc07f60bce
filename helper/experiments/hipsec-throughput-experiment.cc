// SPDX-License-Identifier: GPL-2.0-only

// The experiment "throughput": ns-3's BulkSend from the initiator to the responder.

#include "hipsec-traffic.h"

#include "ns3/bulk-send-helper.h"
#include "ns3/packet-sink-helper.h"
#include "ns3/simulator.h"
#include "ns3/uinteger.h"

namespace ns3::hipsec
{
namespace
{

/// The largest TCP segment that needs no fragments, as path MTU discovery would find it.
uint32_t
SegmentBytes(const Settings& s)
{
    constexpr size_t TCP_WITH_TIMESTAMPS = 32;
    constexpr size_t UDP_HEADER = 8;
    size_t room = s.Count("link.mtu") - ip::HeaderBytes(s.Is("ip", "4"));
    if (!s.Is("protocol", "none"))
    {
        room =
            EspPayloadWithin(s.AlgorithmOf("cipher"), room - (s.Flag("esp.udp") ? UDP_HEADER : 0));
        room -= s.Is("esp.mode", "tunnel") ? ip::HeaderBytes(s.Is("esp.inner_ip", "4")) : 0;
    }
    return room - TCP_WITH_TIMESTAMPS;
}

class Throughput : public Traffic
{
  public:
    Throughput(const Settings& settings, const RunOptions& options)
        : Traffic(settings, options),
          m_duration(settings.Span("duration"))
    {
    }

  private:
    void Start() override
    {
        // The applications make their own sockets.
        const UintegerValue segment(SegmentBytes(GetSettings()));
        const UintegerValue window(GetSettings().Count("tcp.window"));
        Testbed::SetDefault("ns3::TcpSocket", "SegmentSize", segment);
        Testbed::SetDefault("ns3::TcpSocket", "SndBufSize", window);
        Testbed::SetDefault("ns3::TcpSocket", "RcvBufSize", window);

        const auto sink = PacketSinkHelper("ns3::TcpSocketFactory", ServerAddress(true))
                              .Install(Bed().GetNode(0));
        Connect<Ptr<const Packet>, const Address&>(
            sink.Get(0),
            "Rx",
            [this](const Ptr<const Packet>& data, const Address&) { Received(data->GetSize()); });
        BulkSendHelper sender("ns3::TcpSocketFactory", ServerAddress(false));
        sender.SetAttribute("SendSize", segment);
        sender.Install(Bed().GetNode(1));
    }

    void Keyed() override
    {
        // By then TCP has given up.
        m_deadline = Simulator::Schedule(Minutes(10), [this] { Finish("no data arrived"); });
    }

    /// The clock starts with the first data, which it does not count.
    void Received(uint32_t bytes)
    {
        if (std::exchange(m_flowing, true))
        {
            m_bytes += bytes;
            return;
        }
        m_deadline.Cancel();
        Bed().RestartClock();
        Simulator::Schedule(m_duration, [this] {
            m_bytes > 0 ? Finish() : Finish("only the first segment arrived within duration");
        });
    }

    void AddColumns(Record& record, bool ok) const override
    {
        const double mbps = static_cast<double>(m_bytes) * 8e-6 / m_duration.GetSeconds();
        record.Add("goodput_mbps", ok ? std::optional(mbps) : std::nullopt);
        record.Add("delivered_bytes", m_bytes).Add("segment_bytes", SegmentBytes(GetSettings()));
    }

    Time m_duration;
    EventId m_deadline;
    bool m_flowing = false;
    uint64_t m_bytes = 0;
};

} // namespace

Result
RunThroughput(const Settings& settings, const RunOptions& options)
{
    return Throughput(settings, options).Run();
}

} // namespace ns3::hipsec
