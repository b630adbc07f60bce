// SPDX-License-Identifier: GPL-2.0-only

#ifndef HIPSEC_HIP_CORE_H
#define HIPSEC_HIP_CORE_H

#include "hipsec-hip-keymat.h"
#include "hipsec-hip-r1.h"

namespace ns3::hipsec::hip
{

/// RFC 7401 section 4.4.2. UNASSOCIATED is the absence of an association.
enum class State : uint8_t
{
    I1Sent,
    I2Sent,
    R2Sent,
    Established,
    Closing,
    Closed,
    Failed,
};

struct Association
{
    State state = State::I1Sent;
    Hit peer;
    Path path;

    PublicKey peerKey;
    Bytes peerHostId; ///< the whole parameter from R1, until R2 has been checked
    uint64_t r1Counter = 0;
    KeySource source;
    SessionKeys keys;
    const Algorithm* espSuite{};
    uint32_t inboundSpi = 0;
    uint32_t outboundSpi = 0;

    /// Puzzles given out before this one belong to an earlier exchange with the peer.
    std::optional<uint32_t> firstFreshPuzzle;
    Request request;
    Bytes answered; ///< the last request from the peer, and what answered it
    Datagram answer;
    Bytes closeEcho;
    std::string lastNotice;
};

/// HIPv2 (RFC 7401, 7402) or HIPv1 (RFC 5201, 5202) for one host identity.
class HipCore : public Core
{
  public:
    HipCore(Config config, Meter& meter);

    const Hit& GetHit() const;
    /// Null in UNASSOCIATED.
    const Association* Find(const Hit& peer) const;

    IpAddress PeerOf(const Datagram& datagram) const override;
    void HandleTimer(Duration now, const TimerId& id) override;
    void Connect(Duration now, const Hit& peer, const Path& path) override;
    void Close(const Hit& peer) override;
    void Forget(const Hit& peer) override;
    size_t Size() const override;

  protected:
    void Receive(Duration now, const Datagram& datagram) override;

  private:
    // hipsec-hip-initiator.cc
    void ReceiveR1(Duration now, const Message& r1, const Path& path);
    const Algorithm& ChooseGroup(const Message& r1, DhValue& value) const;
    void AnswerR1(Duration now, const Message& r1, Association& next);
    void ReceiveR2(const Message& r2);

    // hipsec-hip-responder.cc
    void ReceiveI1(Duration now, const Message& i1, const Path& path);
    void ReceiveI2(Duration now, const Message& i2, const Datagram& datagram);
    Association AcceptI2(Duration now, const Message& i2, const R1Maker::Solved& solved);

    // hipsec-hip-close.cc
    void ReceiveClose(const Message& close, const Datagram& datagram);
    void ReceiveCloseAck(const Message& ack);

    // hipsec-hip-core.cc
    void Dispatch(Duration now, const Message& message, const Datagram& datagram);
    void ReceiveNotify(const Message& notify);
    void SendNotify(const Hit& peer, const Path& path, const Refusal& refusal);
    Message NewMessage(Type type, const Hit& peer) const;
    static Datagram Seal(const Message& message, const Path& path);
    /// The association with the sender, if it is in one of the states. Throws Malformed.
    Association& Expect(const Message& message, std::initializer_list<State> states);
    /// Adds, or checks, the MAC and the signature of a message within an association.
    void Protect(Message& message, const Association& association);
    void Authenticate(const Message& message, const Association& association, ByteView hostId = {});
    /// Sends the cached answer if the packet is the request that it answered.
    bool AnswerDuplicate(const Datagram& datagram);
    /// In place of any earlier one with that peer.
    Association& Store(Association association);
    void Enter(Association& association, State state);
    void SendRequest(Association& association, const Message& message);
    void Fail(Association& association, const std::string& reason);
    uint32_t NewSpi();

    Config m_config;
    Meter& m_meter;
    Hit m_hit;
    R1Maker m_r1;
    std::map<Hit, Association> m_associations;
};

} // namespace ns3::hipsec::hip

#endif // HIPSEC_HIP_CORE_H
