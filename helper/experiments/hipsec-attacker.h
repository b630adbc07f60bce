// SPDX-License-Identifier: GPL-2.0-only

#ifndef HIPSEC_ATTACKER_H
#define HIPSEC_ATTACKER_H

#include "hipsec-settings.h"

#include "ns3/hipsec-hip-message.h"
#include "ns3/hipsec-key-manager.h"

namespace ns3::hipsec
{

/// A simulated node that floods a responder. Of its own work, only solving puzzles takes time.
class Attacker
{
  public:
    /// Under IKE the node runs the protocol, whose first message it copies.
    Attacker(const Settings& settings,
             const Ptr<Node>& node,
             const Path& path,
             const IpAddress& target);

    /// Sends first messages from now on, as a Poisson process.
    void Start(double perSecond);
    uint64_t Sent() const;

  private:
    void Open();
    void Send(const Bytes& message);
    void AnswerR1(const Bytes& bytes);
    void AnswerEasiest();
    Bytes ForgeI2(const hip::Message& r1);
    Bytes MakeInit(uint64_t spi, ByteView cookieNotice) const;
    void ReturnCookie(const Bytes& bytes);

    const Settings& m_settings;
    Ptr<Node> m_node;
    Path m_path;
    IpAddress m_target;
    bool m_hip;
    unsigned m_version;
    Meter m_meter;
    SeededRandom m_gaps;
    size_t m_replyBytes{}; ///< of the key exchange
    double m_perSecond = 0;
    PublicKey m_staticKey; ///< in HIP DEX, whose HITs have to match one
    Bytes m_firstMessage;
    std::optional<UdpPort> m_port;
    uint64_t m_sent = 0;
    std::multimap<uint8_t, hip::Message> m_inHand; ///< R1s, by difficulty
    bool m_working = false;
};

} // namespace ns3::hipsec

#endif // HIPSEC_ATTACKER_H
