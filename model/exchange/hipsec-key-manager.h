// SPDX-License-Identifier: GPL-2.0-only

#ifndef HIPSEC_KEY_MANAGER_H
#define HIPSEC_KEY_MANAGER_H

#include "hipsec-core.h"
#include "hipsec-directory.h"

#include "ns3/hipsec-credentials.h"
#include "ns3/hipsec-esp.h"
#include "ns3/node.h"
#include "ns3/packet.h"

namespace ns3
{

/**
 * Connects a protocol core to a node: every input becomes a job on the node's CPU, and the core's
 * outputs leave when the CPU has spent what the job's cryptography costs.
 */
class KeyManager : public Object
{
  public:
    /// One job: what caused it, what it cost and what it sent.
    struct Step
    {
        std::string_view trigger; ///< a message's name, "connect", "close" or "timeout"
        bool dropped;
        std::vector<std::string_view> sent;
        DeviceCpu::Report report;
    };

    using PeerCallback = void (*)(const Address& peer);
    using ReasonCallback = void (*)(const Address& peer, const std::string& reason);
    using TxCallback = void (*)(Ptr<const Packet> message,
                                const std::string& name,
                                bool retransmission);
    using StepCallback = void (*)(const Step& step);
    using KeyCallback = void (*)(const std::string& table, const std::string& line);

    static TypeId GetTypeId();

    /// Makes the node's identity and starts to listen. The helpers call it. Throws InputError.
    void Install(Ptr<Node> node);
    /// Uses one stream, for nonces, exchange keys and puzzles. Identities depend on node ids only.
    int64_t AssignStreams(int64_t stream);

    /// Gets keys for ESP now, as the first packet would. The peer is a HIT in HIP, an IP address in
    /// IKE.
    void Connect(const Address& peer);
    /// Ends the association and tells the peer.
    void Close(const Address& peer);
    /// Loses all state about the peer without a word, as a restart would.
    void Forget(const Address& peer);

    /// What peers pass to Connect.
    Address GetName() const;
    /// The addresses that applications use, which stay the same when the node moves: in HIP its
    /// LSI and its HIT. In IKE's transport mode there are none, and these are unspecified.
    Ipv4Address GetInnerIpv4() const;
    Ipv6Address GetInnerIpv6() const;
    /// How many associations it holds state for, finished or not.
    size_t GetAssociationCount() const;
    /// Of the weaker of its identity and its first-choice key exchange.
    uint32_t GetSecurityBits() const;
    /// Whether its first-choice algorithms all have standard code points in the protocol.
    virtual bool IsStandard() const = 0;

  protected:
    /// The settings that all protocols have, checked.
    struct Choices
    {
        const hipsec::Algorithm* identity{};
        hipsec::Algorithms groups;
        hipsec::Algorithms espSuites;
        hipsec::Algorithms controlCiphers; ///< AES-256 first if ESP prefers it, and always AES-128
        hipsec::RetransmitPolicy retransmit;
        std::optional<hipsec::EspMode> mode; ///< empty for the protocol's own
        bool pfs{};
    };

    struct Setup
    {
        std::unique_ptr<hipsec::Core> core;
        hipsec::Directory::Entry entry;
    };

    void DoDispose() override;

    /// Builds the core and hooks it into the node's stack.
    virtual Setup Start(hipsec::Meter& meter) = 0;
    /// How to reach a peer; empty if it is unknown or there is no route.
    virtual std::optional<hipsec::Path> PathTo(const hipsec::IpAddress& peer) const = 0;
    virtual void Transmit(Ptr<Packet> message, const hipsec::Path& path) = 0;
    /// The protection that a flow needs by the protocol's own policy.
    virtual std::optional<hipsec::Protection> Resolve(const hipsec::Flow& flow) const = 0;
    /// What Connect asks for.
    virtual hipsec::Protection ProtectionFor(const hipsec::IpAddress& peer) const = 0;
    /// As Esp::Keying::alias.
    virtual std::optional<hipsec::Selector> AliasOf(const hipsec::Protection& protection) const;
    /// Adds what a job costs beyond its cryptography.
    virtual void AddOverhead(hipsec::Workload& work) const;
    /// What "auto" means for the KeyExchange and Cipher attributes.
    virtual std::pair<std::string, std::string> Defaults() const;

    void Deliver(const Ptr<const Packet>& message, const hipsec::Path& path);
    Ptr<Node> GetNode() const;
    /// Null unless it carries traffic.
    Ptr<Esp> GetEsp() const;
    hipsec::Directory::Entry& GetEntry() const;
    const Choices& GetChoices() const;
    hipsec::Surroundings GetSurroundings(uint8_t protocol) const;
    /// Runs an input to the core as a job on the CPU. It returns false if it had nothing to do.
    bool Submit(const hipsec::IpAddress& peer,
                std::string_view trigger,
                bool essential,
                std::function<bool()> input);
    static hipsec::Duration Clock();
    /// "node-00007.hipsec.test": of one length, so that packet sizes do not depend on the node.
    std::string HostName() const;
    /// A new key, bound to this identity if it is certificateless.
    hipsec::Credentials MakeCredentials(hipsec::ByteView identity) const;
    /// Adds a certificate and the CAs, if the Certificates attribute says so.
    void Certify(hipsec::Credentials& credentials,
                 std::vector<hipsec::AltName> names,
                 bool protocolNeedsOne) const;

  private:
    enum class Certificates : uint8_t
    {
        Auto,
        Yes,
        No,
    };

    struct RunningTimer
    {
        EventId event;
        uint64_t serial;
    };

    void ReadChoices();
    void ConnectEsp();
    void Acquire(const hipsec::Protection& protection, bool forTraffic);
    void Apply(const hipsec::Output& output);
    void Change(const hipsec::TimerChange& change);
    void Raise(const hipsec::Event& event);

    std::string m_identity;
    std::string m_keyExchange;
    std::string m_cipher;
    std::string m_provider;
    std::string m_mode;
    bool m_cachedKeys{};
    bool m_pfs{};
    bool m_carryTraffic{};
    Certificates m_certificates{};
    Time m_timeout;
    double m_backoff{};
    uint32_t m_tries{};

    Ptr<Node> m_node;
    Ptr<DeviceCpu> m_cpu;
    Choices m_choices;
    std::unique_ptr<hipsec::Meter> m_meter;
    std::unique_ptr<hipsec::Core> m_core;
    Ptr<Esp> m_esp;
    hipsec::Directory::Entry* m_entry{};
    std::map<hipsec::TimerId, RunningTimer> m_timers;
    uint64_t m_timerSerial = 0;

    TracedCallback<const Address&> m_establishedTrace;
    TracedCallback<const Address&> m_readyTrace;
    TracedCallback<const Address&> m_movedTrace;
    TracedCallback<const Address&> m_closedTrace;
    TracedCallback<const Address&, const std::string&> m_failedTrace;
    TracedCallback<const Address&, const std::string&> m_dropTrace;
    TracedCallback<const Address&, const std::string&> m_notifiedTrace;
    TracedCallback<Ptr<const Packet>, const std::string&, bool> m_txTrace;
    TracedCallback<const Step&> m_stepTrace;
    TracedCallback<const std::string&, const std::string&> m_keyTrace;
};

} // namespace ns3

#endif // HIPSEC_KEY_MANAGER_H
