// SPDX-License-Identifier: GPL-2.0-only

#ifndef HIPSEC_STOPWATCH_H
#define HIPSEC_STOPWATCH_H

#include "ns3/hipsec-meter.h"

namespace ns3::hipsec
{

/// Times the real provider on this machine, by the CPU time of the calling thread.
class Stopwatch
{
  public:
    struct Timing
    {
        Operation operation;
        size_t bytes; ///< 0 for an operation without a size
        std::vector<double> milliseconds;
    };

    Stopwatch();

    /// Those that it can time.
    static Algorithms Timeable();

    /// The libraries, with their versions.
    static std::string Libraries();

    /// Each operation, for about so long and at least once.
    std::vector<Timing> Time(const Algorithm& algorithm, double seconds);

  private:
    /// Each sample is the mean of a batch of calls.
    void Repeat(Operation operation, size_t bytes, size_t batch, const std::function<void()>& call);
    void TimeSignature(const Algorithm& algorithm);
    void TimeKeyExchange(const Algorithm& group);
    void TimeSymmetric(const Algorithm& algorithm, size_t bytes);
    void TimePuzzle(const Algorithm& hash);

    Meter m_meter;
    double m_seconds{};
    std::vector<Timing> m_timings;
    std::map<const Algorithm*, KeyPair> m_keys;
};

} // namespace ns3::hipsec

#endif // HIPSEC_STOPWATCH_H
