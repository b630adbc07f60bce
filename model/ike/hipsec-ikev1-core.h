// SPDX-License-Identifier: GPL-2.0-only

#ifndef HIPSEC_IKEV1_CORE_H
#define HIPSEC_IKEV1_CORE_H

#include "hipsec-ikev1-auth.h"

#include "ns3/hipsec-core.h"

namespace ns3::hipsec::ike
{

struct Config
{
    Authenticator self;
    std::vector<Suite> suites; ///< in order of preference
    RetransmitPolicy retransmit;
    Duration lifetime = std::chrono::hours(8);
    /// How many exchanges that others began may be unfinished at once.
    size_t halfOpenLimit = 65536;
    /// Whether this identity may be the peer at this address. Without it, any proven one may.
    std::function<bool(const Identity&, const IpAddress&, bool weInitiated)> authorise;
};

/// RFC 2408 section 3.14.1.
enum class Notice : uint16_t
{
    NoProposalChosen = 14,
    AuthenticationFailed = 24,
};

struct IsakmpSa
{
    bool initiator{};
    /// The number of the main-mode message that it waits for, or ESTABLISHED.
    unsigned awaiting{};
    static constexpr unsigned ESTABLISHED = 7;

    /// When it began and when it was established, as counts of the core's established SAs.
    uint64_t begun{};
    uint64_t established{};

    Path path;
    Phase1 phase1;
    Duration lifetime{};
    KexKey ownKey;
    Bytes peerCertificatelessKey;
    Identity peerIdentity;

    Request request;
    Bytes answered; ///< the last request from the peer, and what answered it
    Datagram answer;

    TimerId Id(Timer timer) const
    {
        return {path.remote.address, phase1.initiator.cookie, timer};
    }
};

/// IKEv1 (RFC 2407 to 2409). The initiator retransmits; the responder repeats its answers.
class Ikev1Core : public Core
{
  public:
    Ikev1Core(Config config, Meter& meter);

    /// The newest established SA with the peer, or null.
    const IsakmpSa* Find(const IpAddress& peer) const;

    IpAddress PeerOf(const Datagram& datagram) const override;
    void HandleTimer(Duration now, const TimerId& id) override;
    void Connect(Duration now, const IpAddress& peer, const Path& path) override;
    void Close(const IpAddress& peer) override;
    void Forget(const IpAddress& peer) override;
    size_t Size() const override;

  protected:
    void Receive(Duration now, const Datagram& datagram) override;

  private:
    /// The peer's address and the initiator's cookie.
    using Key = std::pair<IpAddress, uint64_t>;

    // hipsec-ikev1-main-mode.cc
    void ReceiveOffer(const Message& message, const Datagram& datagram);
    void ReceiveChoice(IsakmpSa& sa, const Message& message);
    void ReceiveKeyExchange(IsakmpSa& sa, const Message& message, const Datagram& datagram);
    void ReceiveProof(Duration now, IsakmpSa& sa, const Message& message, const Datagram& datagram);
    Proposal Offer() const;
    Payloads KeyExchangePayloads(ByteView publicValue, Contribution& own);
    Message Proof(IsakmpSa& sa);
    void SendRequest(IsakmpSa& sa, const Message& message);
    void SendAnswer(IsakmpSa& sa, const Message& message, const Datagram& request);
    void Establish(IsakmpSa& sa);

    // hipsec-ikev1-informational.cc
    void ReceiveInformational(IsakmpSa& sa, const Message& message);
    void SendNotice(const IsakmpSa& sa, Notice notice);
    void SendDelete(const IsakmpSa& sa);
    void SendInformational(const IsakmpSa& sa, const Payload& payload, std::string_view name);

    // hipsec-ikev1-core.cc
    std::vector<IsakmpSa*> SasWith(const IpAddress& peer);
    /// Removes the SA, as Closed if it was established and else as Failed.
    void End(IsakmpSa& sa, const std::string& reason);
    void Remove(IsakmpSa& sa);
    uint64_t NewCookie();
    static std::string_view MainModeName(unsigned number);

    Config m_config;
    Meter& m_meter;
    std::map<Key, IsakmpSa> m_sas;
    size_t m_halfOpen = 0;
    uint64_t m_established = 0;
};

} // namespace ns3::hipsec::ike

#endif // HIPSEC_IKEV1_CORE_H
