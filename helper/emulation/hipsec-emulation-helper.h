// SPDX-License-Identifier: GPL-2.0-only

#ifndef HIPSEC_EMULATION_HELPER_H
#define HIPSEC_EMULATION_HELPER_H

#include "hipsec-tap-device.h"
#include "hipsec-workspace.h"

#include "ns3/node.h"

namespace ns3
{

/**
 * Runs a simulation in real time, joined to real hosts. Make one before any HIP or IKE helper:
 * from then on keys come from the operating system, and the provider must be `real`.
 */
class EmulationHelper
{
  public:
    /// Where a node meets the real world.
    struct Lan
    {
        std::string address; ///< the node's, such as "10.10.0.1/24"
        std::string nextHop; ///< the real host, or a real router
    };

    /// Events that are later than the limit count as behind. Throws InputError.
    explicit EmulationHelper(Time lagLimit = MilliSeconds(20));
    ~EmulationHelper();
    EmulationHelper(const EmulationHelper&) = delete;
    EmulationHelper& operator=(const EmulationHelper&) = delete;

    /// Makes a host in a namespace of its own, at the next hop, whose router is the node.
    void AddHost(const Ptr<Node>& node,
                 const std::string& host,
                 const Lan& lan,
                 unsigned mtu = 1500);
    /// These two use what is there, and change nothing of it.
    void AttachTap(const Ptr<Node>& node, const std::string& name, const Lan& lan);
    void AttachInterface(const Ptr<Node>& node, const std::string& name, const Lan& lan);

    /// Ten times a second while the simulation runs; it stops on false, as on Ctrl-C.
    void SetHeartbeat(std::function<bool()> beat);
    /// Simulates until a command on a host has ended, and returns its exit status.
    int Run(const std::string& host, const std::vector<std::string>& command);

    const hipsec::Workspace& GetWorkspace() const;
    const hipsec::RealClock& GetClock() const;
    /// Of all its taps and interfaces.
    hipsec::TapDevice::Counts GetCounts() const;

  private:
    void Attach(const Ptr<Node>& node, const Lan& lan, const std::function<int()>& open);
    void Beat();

    hipsec::Workspace m_workspace;
    hipsec::RealClock m_clock;
    std::vector<Ptr<hipsec::TapDevice>> m_devices;
    std::function<bool()> m_beat;
};

} // namespace ns3

#endif // HIPSEC_EMULATION_HELPER_H
