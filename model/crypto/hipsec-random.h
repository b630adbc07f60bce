// SPDX-License-Identifier: GPL-2.0-only

#ifndef HIPSEC_RANDOM_H
#define HIPSEC_RANDOM_H

#include "ns3/hipsec-bytes.h"

namespace ns3::hipsec
{

/// Where a provider takes its random bytes.
class RandomSource
{
  public:
    virtual ~RandomSource() = default;
    virtual void Fill(std::span<uint8_t> out) = 0;

    Bytes Take(size_t count);
};

/// SplitMix64: repeatable and small, for simulation. It is no source of real secrets.
class SeededRandom : public RandomSource
{
  public:
    explicit SeededRandom(uint64_t seed);
    /// Seeded with a digest of the label.
    explicit SeededRandom(ByteView label);

    void Fill(std::span<uint8_t> out) override;
    uint64_t Next();
    /// Uniform, and neither 0 nor 1.
    double Uniform();

  private:
    uint64_t m_state;
};

/// The operating system's generator.
class SystemRandom : public RandomSource
{
  public:
    void Fill(std::span<uint8_t> out) override;
};

} // namespace ns3::hipsec

#endif // HIPSEC_RANDOM_H
